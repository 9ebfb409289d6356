/* A hundred steps, each a call of its own, between code that runs on the host. */
#include "../case.h"

enum { N = 100 };

__attribute__((noinline)) static void step(int n, const double *u, double *v)
{
    for (int i = 1; i < n - 1; i++) /* expect: a kernel */
        for (int j = 1; j < n - 1; j++)
            v[i * n + j] = (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1]) / 4;
}

int main(void)
{
    int n = unknown(N);
    FILLED(double, u, n * n, 0, 1);
    FILLED(double, v, n * n, 0, 1);
    for (int t = 0; t < 50; t++) {
        step(n, u, v);
        step(n, v, u);
        if (t % 10 == 0)
            printf("step %d\n", t);
    }
    SHOW(u, n * n);
    SHOW(v, n * n);
    free(u);
    free(v);
}
