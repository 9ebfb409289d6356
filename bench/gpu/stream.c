/* A loop that reads two arrays and writes one. */
#include "../programs/bench.h"

#define N BENCH_SIZE(1000, 1 << 20, 1 << 26, 1 << 26)
#define POINTS ((long)N)
#define STEPS 10

static void step(long n, const double *u, double *v) {
    for (long i = 0; i < n; i++)
        v[i] = 0.5 * v[i] + 0.4 * u[i];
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
    bench_roof_bytes(2.0 * STEPS * 3 * sizeof *u * POINTS);

    bench_add_doubles(u, POINTS);
    bench_report();
    return 0;
}
