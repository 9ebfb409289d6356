#include "case.h"

#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Its parts overflow, though the running total never does. */
int integer_sum(int n, const int *x)
{
    int total = -2000000000;
    for (int i = 0; i < n; i++) /* expect: `total` reduced */
        total += x[i];
    return total;
}

int argmin(int n, const double *x)
{
    double best = x[0];
    int where = 0;
    for (int i = 0; i < n; i++) /* expect: `best` reduced */
        if (x[i] < best) {
            best = x[i];
            where = i;
        }
    return where;
}

int last_argmax(int n, const double *x)
{
    double best = -1;
    int where = -1;
    for (int i = 0; i < n; i++) /* expect: `best` reduced */
        if (best <= x[i]) {
            where = i;
            best = x[i];
        }
    return where;
}

double macro_max(int n, const double *x)
{
    double most = 0;
    for (int i = 0; i < n; i++) /* expect: `most` reduced */
        most = MAX(most, x[i]);
    return most;
}

double library_max(int n, const double *x)
{
    double most = 0;
    for (int i = 0; i < n; i++) /* expect: `most` reduced */
        most = fmax(most, fabs(x[i]));
    return most;
}

void histogram(int n, const unsigned char *pixel, long *counts)
{
    for (int i = 0; i < n; i++) /* expect: `counts` reduced */
        counts[pixel[i]]++;
}

void clamped_bins(int n, const double *x, int bins, unsigned short *counts)
{
    for (int i = 0; i < n; i++) { /* expect: `counts` reduced */
        int bin = (int)(x[i] * 3) - 2;
        if (bin < 0)
            bin = 0;
        if (bin >= bins)
            bin = bins - 1;
        counts[bin] += 3;
    }
}

int main(void)
{
    enum { N = 5000 };
    FILLED(int, large, N, 700000, 100);
    FILLED(double, x, N, 0, 9);
    FILLED(unsigned char, pixel, N, 0, 255);
    FILLED(long, counts, 256, 0, 0);
    FILLED(unsigned short, bins, 16, 65000, 9);
    int n = unknown(N);
    printf("%d\n", integer_sum(n, large));
    histogram(n, pixel, counts);
    clamped_bins(n, x, unknown(16), bins);
    SHOW(counts, 256), SHOW(bins, 16);
    /* Ties, zeros of both signs and NaNs, in different tiles. */
    x[10] = x[3000] = 9.5, x[700] = -0.0, x[4000] = 0.0;
    for (int round = 0; round < 3; round++) {
        printf("%d %d %a %a\n", argmin(n, x), last_argmax(n, x), macro_max(n, x), library_max(n, x));
        x[round ? 0 : 4500] = NAN;
    }
    free(large), free(x), free(pixel), free(counts), free(bins);
}
