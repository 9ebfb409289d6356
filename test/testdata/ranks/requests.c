/* Pragmas that say where loops and statements run. */
#include "../case.h"

static void blur(int n, const double *from, double *to)
{
    for (int i = 1; i < n - 1; i++)
        to[i] = from[i - 1] + from[i + 1];
}

static void loops(int n, int steps)
{
    FILLED(double, a, n * n, 0, 1);
    FILLED(double, b, n * n, 0, 1);
#pragma clang loop distribute(worker)
    for (int i = 0; i < n * n; i++) /* expect: ^a block of i for each rank */
        a[i] += b[i];
#pragma clang loop distribute(master)
    for (int i = 0; i < n * n; i++) /* expect: ^a task on rank 0 */
        b[i] *= a[i];
    SHOW(b, n * n);
    for (int i = 0; i < n; i++) /* expect: ^a block of j for each rank */
#pragma clang loop distribute(worker)
        for (int j = 0; j < n; j++)
            a[i * n + j] -= b[i * n + j];
    SHOW(a, n * n);
#pragma clang loop distribute(worker)
    for (int i = 0; i < n; i++) /* expect: ^a grid of ranks over i and j */
#pragma clang loop distribute(worker)
        for (int j = 0; j < n; j++)
            b[i * n + j] += a[j * n + i];
    SHOW(b, n * n);
    for (int t = 0; t < steps; t++) { /* expect: a block of i for each rank.*a task on rank 0 */
#pragma clang loop distribute(worker)
        for (int i = 1; i < n * n; i++)
            a[i] = b[i - 1] / 2;
#pragma clang loop distribute(master)
        for (int i = 0; i < n * n; i++)
            b[i] += a[i];
    }
    SHOW(b, n * n);
#pragma clang loop distribute(worker)
    for (int i = 1; i < n * n; i++) /* expect: in turn */
        a[i] += a[i - 1];
    SHOW(a, n * n);
    free(a);
    free(b);
}

static void tasks(int n)
{
    FILLED(double, a, n, 0, 1);
    FILLED(double, b, n, 0, 1);
    FILLED(double, c, n, 0, 1);
    double scale, sum = 0;
#pragma distributed on_cluster = 1
    blur(n, a, b); /* expect: a task on rank 1 */
#pragma distributed on_cluster 9
    { /* expect: a task on rank 9 */
        blur(n, a, c);
        for (int i = 0; i < n; i++)
            sum += c[i];
    }
#pragma distributed on_cluster=2
    scale = sum / 2;
#pragma distributed on_cluster = 0
    for (int i = 0; i < n; i++) /* expect: a task on rank 0 */
        a[i] = scale * b[i] + c[i];
    SHOW(a, n);
    free(a);
    free(b);
    free(c);
}

int main(void)
{
    static const int sizes[] = {0, 2, 41};
    for (int s = 0; s < unknown(3); s++) {
        loops(sizes[s], unknown(3));
        tasks(sizes[s]);
    }
}
