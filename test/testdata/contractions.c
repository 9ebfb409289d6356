#include "case.h"

void into_array(int n, int m, int p, double c[n][m], double a[n][p], double b[p][m])
{
    for (int k = 0; k < p; k++) /* expect: register tile on packed panels updates `c`; order over k kept */
        for (int j = 0; j < m; j++)
            for (int i = 0; i < n; i++)
                c[i][j] -= 0.3 * a[i][k] * b[k][j];
}

void into_scalar(size_t n, size_t m, size_t p, float *c, const float *a, const float *bt)
{
    float sum;
    for (size_t i = 0; i < n; i++) /* expect: register tile on packed panels updates `sum` */
        for (size_t j = 0; j < m; j++) {
            sum = 0;
            for (size_t k = 0; k < p; k++)
                sum += a[i * p + k] * bt[j * p + k];
            c[i * m + j] = 2 * sum + c[i * m + j];
        }
}

void through_temporary(int n, double *c, const double *a, const double *b)
{
    for (int i = 0; i < n; i++) /* expect: register tile */
        for (int k = n - 1; k >= 0; k--) {
            double scale = a[i * n + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += scale * b[k * n + j];
        }
}

void narrow_integers(int n, int *c, const signed char *a, const unsigned char *b)
{
    for (int i = 0; i < n; i++) /* expect: register tile */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void min_plus(int n, float *d, const float *w)
{
    for (int i = 0; i < n; i++) /* expect: register tile */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                if (w[i * n + k] + w[k * n + j] < d[i * n + j])
                    d[i * n + j] = w[i * n + k] + w[k * n + j];
}

void triangular(int n, double c[n][n], double a[n][n], double b[n][n])
{
    for (int i = 0; i < n; i++) /* expect: register tile */
        for (int j = 0; j <= i; j++)
            for (int k = j; k <= i; k++)
                c[i][j] += a[i][k] * b[k][j];
}

#define AT(t, p, q, r, s) t[(((p) * n + (q)) * n + (r)) * n + (s)]

void four_indices(unsigned n, double *r, const double *t, const double *v)
{
    for (unsigned a = 0; a < n; a++) /* expect: order over e and f kept */
        for (unsigned b = 0; b < n; b++)
            for (unsigned c = 0; c < n; c++)
                for (unsigned d = 0; d < n; d++)
                    for (unsigned e = 0; e < n; e++)
                        for (unsigned f = 0; f < n; f++)
                            AT(r, a, b, c, d) += AT(t, a, e, c, f) * AT(v, f, b, e, d);
}

void batched(int count, int n, double *c, const double *a, const double *b)
{
    for (int m = 0; m < count; m++) /* expect: threads over m, i and j; a .* register tile */
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                for (int k = 0; k < n; k++)
                    c[(m * n + i) * n + j] += a[(m * n + i) * n + k] * b[(m * n + k) * n + j];
}

void eliminate(int n, double a[n][n])
{
    for (int k = 0; k < n; k++) /* expect: pipeline of tiles .* register tile */
        for (int i = k + 1; i < n; i++) {
            a[i][k] /= a[k][k];
            for (int j = k + 1; j < n; j++)
                a[i][j] -= a[i][k] * a[k][j];
        }
}

int main(void)
{
    enum { CELLS = 301 * 301 };
    FILLED(double, a, CELLS, -1, 2);
    FILLED(double, b, CELLS, -1, 2);
    FILLED(double, c, CELLS, -1, 2);
    FILLED(float, x, CELLS, 0, 9);
    FILLED(float, y, CELLS, 0, 9);
    FILLED(float, z, CELLS, 0, 9);
    FILLED(signed char, s, CELLS, -100, 200);
    FILLED(unsigned char, u, CELLS, 0, 255);
    FILLED(int, sums, CELLS, 0, 9);
    static const int sizes[] = {0, 1, 7, 67, 301};
    for (int size = 0; size < 5; size++) {
        int n = unknown(sizes[size]), m = unknown(n - n / 5), p = unknown(n - n / 9);
        if (n > 0) {
            into_array(n, m, p, (void *)c, (void *)a, (void *)b);
            triangular(n, (void *)c, (void *)a, (void *)b);
        }
        into_scalar((size_t)n, (size_t)m, (size_t)p, z, x, y);
        through_temporary(n, c, a, b);
        narrow_integers(n, sums, s, u);
        min_plus(n, y, x);
        four_indices((unsigned)n % 16, c, a, b);
        batched(unknown(3), n / 2, c, a, b);
        SHOW(c, CELLS), SHOW(y, CELLS), SHOW(z, CELLS), SHOW(sums, CELLS);
    }
    for (int i = 0; i < 301; i++)
        a[i * 302] += unknown(300);
    eliminate(unknown(301), (void *)a);
    SHOW(a, CELLS);
    free(a), free(b), free(c), free(x), free(y), free(z), free(s), free(u), free(sums);
}
