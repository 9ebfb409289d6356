/* gram_matrix with its kernel replaced by dsyrk and a copy to the other triangle. */
#include "../programs/bench.h"

#include <cblas.h>

static void gram(size_t n, size_t dim, const double *x, double *g) {
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, (int)n, (int)dim, 1.0, x, (int)dim, 0.0, g,
                (int)n);
    for (size_t i = 0; i < n; i++)
        for (size_t j = i + 1; j < n; j++)
            g[i * n + j] = g[j * n + i];
}

#define BENCH_OPENBLAS
#include "../programs/gram_matrix.c"
