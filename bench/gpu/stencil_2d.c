/* A five-point stencil, on a grid far larger than any cache. */
#include "../programs/bench.h"

#define N BENCH_SIZE(40, 1024, 8192, 8191)
#define POINTS ((long)N * N)
#define STEPS 10

static void step(long n, const double *u, double *v) {
    for (long i = 1; i < n - 1; i++)
        for (long j = 1; j < n - 1; j++)
            v[i * n + j] = 0.2 * (u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]);
}

int main(void) {
    double *u = bench_alloc(sizeof *u * POINTS), *v = bench_alloc(sizeof *v * POINTS);
    for (long i = 0; i < POINTS; i++)
        u[i] = v[i] = bench_random();

    bench_start();
    for (int t = 0; t < STEPS; t++) {
        step(N, u, v);
        step(N, v, u);
    }
    bench_stop();
    bench_roof_bytes(2.0 * STEPS * 2 * sizeof *u * POINTS);

    bench_add_doubles(u, POINTS);
    bench_report();
    return 0;
}
