/* Reductions, counts, scatters, wavefronts and streamed stencils. */
#include "../case.h"

static void reductions(int n, int m)
{
    FILLED(double, a, n * m, -1, 2);
    FILLED(int, whole, n * m, -50, 100);
    for (int i = 3; i < n * m; i += 7)
        a[i] = i % 2 ? -0.0 : i % 3 ? 0.0 : i % 5 ? -1 : NAN;
    long sum = 5, bins[100] = {0};
    int least = 7, at = -1, last = -1;
    double most = 0.5, low = 1e9, high = -1;
    for (int i = 0; i < n; i++) /* expect: warps over i and j; `sum` reduced in a fixed tree */
        for (int j = 0; j <= i && j < m; j++) {
            sum += whole[i * m + j];
            least = whole[i * m + j] < least ? whole[i * m + j] : least;
        }
    printf("%ld %d\n", sum, least);
    for (int i = n * m - 1; i >= 0; i--) /* expect: `low` reduced in a fixed tree */
        if (a[i] < low) {
            low = a[i];
            at = i;
        }
    printf("%a %d\n", low, at);
    for (int i = 0; i < n; i++) /* expect: `most` reduced in a fixed tree */
        for (int j = 0; j < m; j++) {
            most = most > a[i * m + j] ? most : a[i * m + j];
            high = fmax(high, a[i * m + j]);
            if (whole[i * m + j] == 3)
                last = j;
        }
    printf("%a %a %d\n", most != most ? 0 : most, high, last);
    for (int i = 0; i < n * m; i++) /* expect: `bins` counted with atomic additions */
        bins[(unsigned)whole[i] % 100] += i;
    SHOW(bins, 100);
    free(a), free(whole);
}

static void scatters(int nodes, int edges)
{
    FILLED(int, from, edges, 0, nodes);
    FILLED(int, to, edges, 0, nodes);
    FILLED(double, value, nodes, 0, 1);
    FILLED(double, flux, nodes, 0, 1);
    for (int round = 0; round < unknown(3); round++) {
        for (int e = 0; e < edges; e++) { /* expect: a thread for each element of `flux`, for which an inspector lists the iterations of e */
            double f = value[from[e]] / 3 - value[to[e]];
            flux[from[e]] -= f;
            flux[to[e]] += f / 7;
        }
        SHOW(flux, nodes);
        if (round == 1 && edges > 0)
            from[0] = to[edges - 1];
    }
    free(from), free(to), free(value), free(flux);
}

static void grids(int n, int steps)
{
    FILLED(double, a, n * n, 0, 1);
    FILLED(float, u, n * n * n, 0, 1);
    FILLED(float, v, n * n * n, 0, 1);
    for (int t = 0; t < steps; t++) /* expect: a kernel for each wavefront */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                a[i * n + j] = (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]) / 3;
    SHOW(a, n * n);
    for (int k = n - 2; k >= 1; k--) /* expect: `u` streamed through registers along k */
        for (int j = 1; j < n - 1; j++)
            for (int i = 1; i <= j; i++)
                v[(k * n + j) * n + i] = u[((k - 1) * n + j) * n + i] + u[((k + 1) * n + j) * n + i] / 3 + u[(k * n + j) * n + i - 1] - u[(k * n + j) * n + i];
    SHOW(v, n * n * n);
    double *carry = malloc(sizeof *carry * (size_t)(n + 1));
    for (int t = 0; t < steps; t++) /* expect: c along the grid's x */
        for (int c = 0; c < n; c++) {
            carry[0] = 1;
            for (int i = 0; i < n; i++)
                carry[i + 1] = a[i * n + c] / (2 + carry[i]);
            for (int i = n - 1; i >= 0; i--)
                a[i * n + c] += carry[n - i];
        }
    SHOW(a, n * n);
    free(a), free(u), free(v);
}

int main(void)
{
    static const int sizes[][2] = {{0, 3}, {1, 1}, {3, 600}, {21, 19}};
    for (int s = 0; s < unknown(4); s++) {
        reductions(sizes[s][0], sizes[s][1]);
        scatters(sizes[s][1], sizes[s][0] * 9);
        grids(sizes[s][0], s);
    }
}
