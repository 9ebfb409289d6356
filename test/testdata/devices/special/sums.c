/* Sums whose last bits show the tree that they were added in. */
#include "../../case.h"

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static float norm(int n, int m, const double *x)
{
    float sum = 1;
    for (int i = n - 1; i >= 0; i--)
        for (int j = 0; j < m; j++)
            sum += (float)fabs(x[i * m + j]);
    return sum;
}

int main(void)
{
    int n = unknown(7), m = unknown(1013);
    FILLED(double, x, n * m, -1, 2);
    FILLED(double, y, n * m, -1, 2);
    volatile double products = 0, sizes = 1;
    for (int i = 0; i < n * m; i++) {
        products += x[i] * y[i];
        sizes += fabs(x[i]);
    }
    double first = dot(n * m, x, y), second = norm(n, m, x);
    printf("%a %a %s\n", first, second, fabs(first - products) < 1e-9 && fabs(second - sizes) < 1e-2 ? "right" : "wrong");
}
