/* gauss_elimination with its kernel replaced by dgetrf. */
#include "../programs/bench.h"

void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);

/* LAPACK sees the transpose, which is diagonally dominant too, so it exchanges no rows. Its unit
   diagonal lands in our upper factor; rescaling moves it to the lower one, in O(n^2) time. */
static void eliminate(int n, double *a) {
    int *pivots = bench_alloc(n * sizeof *pivots);
    double *inverse = bench_alloc(n * sizeof *inverse);
    int info;

    dgetrf_(&n, &n, a, &n, pivots, &info);
    if (info != 0) {
        fprintf(stderr, "dgetrf failed with info %d\n", info);
        exit(EXIT_FAILURE);
    }
    for (int i = 0; i < n; i++) {
        double diagonal = a[i * n + i];
        inverse[i] = 1.0 / diagonal;
        for (int j = 0; j < i; j++)
            a[i * n + j] *= inverse[j];
        for (int j = i + 1; j < n; j++)
            a[i * n + j] *= diagonal;
    }
    free(pivots);
    free(inverse);
}

#define BENCH_OPENBLAS
#include "../programs/gauss_elimination.c"
