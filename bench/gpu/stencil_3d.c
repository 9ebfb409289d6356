/* A seven-point stencil, on a grid far larger than any cache. */
#include "../programs/bench.h"

#define N BENCH_SIZE(12, 100, 416, 401)
#define POINTS ((long)N * N * N)
#define PASSES 2

#define AT(k, j, i) (((k) * n + (j)) * n + (i))

static void step(long n, const double *u, double *v) {
    for (long k = 1; k < n - 1; k++)
        for (long j = 1; j < n - 1; j++)
            for (long i = 1; i < n - 1; i++)
                v[AT(k, j, i)] = 0.4 * u[AT(k, j, i)] + 0.1 * (u[AT(k - 1, j, i)] + u[AT(k + 1, j, i)] + u[AT(k, j - 1, i)] +
                                                               u[AT(k, j + 1, i)] + u[AT(k, j, i - 1)] + u[AT(k, j, i + 1)]);
}

#include "grid.h"
