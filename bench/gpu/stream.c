/* A loop that reads two arrays and writes one. */
#include "../programs/bench.h"

#define N BENCH_SIZE(1000, 1 << 20, 1 << 26, 1 << 26)
#define POINTS ((long)N)
#define PASSES 3

static void step(long n, const double *u, double *v) {
    for (long i = 0; i < n; i++)
        v[i] = 0.5 * v[i] + 0.4 * u[i];
}

#include "grid.h"
