/* A five-point stencil, on a grid far larger than any cache. */
#include "../programs/bench.h"

#define N BENCH_SIZE(40, 1024, 8192, 8191)
#define POINTS ((long)N * N)
#define PASSES 2

static void step(long n, const double *u, double *v) {
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            v[i * n + j] = 0.2 * (u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
}

#include "grid.h"
