/* A plain product in float, of the size at which cuBLAS is timed. */
#include "../programs/bench.h"

#define N BENCH_SIZE(40, 512, 4096, 4096)
#define ROUNDS 3

static void accumulate(int n, const float *a, const float *b, float *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    float *a = bench_alloc(sizeof *a * N * N), *b = bench_alloc(sizeof *b * N * N), *c = bench_alloc(sizeof *c * N * N);
    for (int i = 0; i < N * N; i++)
        a[i] = b[i] = c[i] = (float)bench_random() - 0.4f;

    bench_start();
    for (int round = 0; round < ROUNDS; round++)
        accumulate(N, a, round % 2 ? a : b, c);
    bench_stop();
    bench_roof_float_flops(2.0 * N * N * N * ROUNDS);

    bench_add_floats(c, N * N);
    bench_report();
    return 0;
}
