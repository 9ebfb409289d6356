/* Complex arithmetic, which neither dialect has. */
#include "../../case.h"

#include <complex.h>

static void complex_numbers(int n, double complex turn)
{
    FILLED(double, x, n, -1, 2);
    double complex *z = calloc((size_t)n + 1, sizeof *z);
    float complex *w = calloc((size_t)n + 1, sizeof *w);
    for (int i = 0; i < n; i++) {
        z[i] += (1 - conj(x[i] * turn)) * (turn + I * i) / x[i];
        w[i] = z[i] != 0 ? -z[i] + cimag(z[i]) : 2;
    }
    SHOW(z, n);
    SHOW(w, n);
    free(x), free(z), free(w);
}

static void products(int n, const double complex *z, double complex *w)
{
    for (int i = 0; i < n * n; i++)
        w[i] = z[i / n] * z[i % n];
}

int main(void)
{
    complex_numbers(unknown(50), unknown(2) + 0.3 * I);
    static double complex z[25], w[25 * 25];
    volatile double parts[] = {0, -2, 1e300, INFINITY, NAN};
    for (int i = 0; i < 25; i++)
        z[i] = CMPLX(parts[i / 5], parts[i % 5]);
    products(unknown(25), z, w);
    for (int i = 0; i < 25 * 25; i++)
        printf("%a %a\n", isnan(creal(w[i])) ? 1 : creal(w[i]), isnan(cimag(w[i])) ? 1 : cimag(w[i]));
}
