/* The main function for a `step` over POINTS doubles, which passes over memory PASSES times. */
#define STEPS 10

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
    bench_roof_bytes(2.0 * STEPS * PASSES * sizeof *u * POINTS);

    bench_add_doubles(u, POINTS);
    bench_report();
    return 0;
}
