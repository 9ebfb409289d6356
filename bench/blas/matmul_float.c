/* matmul_float with its kernel replaced by sgemm. */
#include "../programs/bench.h"

#include <cblas.h>

static void matmul(const float *a, const float *b, float *c, int n) {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1.0f, a, n, b, n, 0.0f, c, n);
}

#define BENCH_OPENBLAS
#include "../programs/matmul_float.c"
