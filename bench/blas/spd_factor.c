/* spd_factor with its kernel replaced by dpotrf. */
#include "../programs/bench.h"

void dpotrf_(const char *uplo, const int *n, double *a, const int *lda, int *info, size_t uplo_len);

/* LAPACK is column-major, so its upper triangle is our lower one. */
static void factor(int n, double a[n][n]) {
    int info;

    dpotrf_("U", &n, a[0], &n, &info, 1);
    if (info != 0) {
        fprintf(stderr, "dpotrf failed with info %d\n", info);
        exit(EXIT_FAILURE);
    }
}

#define BENCH_OPENBLAS
#include "../programs/spd_factor.c"
