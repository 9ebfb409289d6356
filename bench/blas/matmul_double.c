/* matmul_double with its kernel replaced by dgemm. */
#include "../programs/bench.h"

#include <cblas.h>

static void matmul(int m, int n, int p, double a[m][p], double b[p][n], double c[m][n]) {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1.0, a[0], p, b[0], n, 0.0,
                c[0], n);
}

#define BENCH_OPENBLAS
#include "../programs/matmul_double.c"
