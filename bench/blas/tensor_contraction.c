/* tensor_contraction with its kernel replaced by one dgemm over pairs of indices. */
#include "../programs/bench.h"

#include <cblas.h>

static void add_ladder(long no, long nv, const double *t, const double *v, double *r) {
    int ij = (int)(no * no), ab = (int)(nv * nv);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ij, ab, ab, 0.5, t, ab, v, ab, 1.0, r,
                ab);
}

#define BENCH_OPENBLAS
#include "../programs/tensor_contraction.c"
