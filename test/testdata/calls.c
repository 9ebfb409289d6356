#include <string.h>

#include "case.h"

typedef struct {
    double re, im;
} number;

struct summary {
    int length;
    double peak;
};

static double weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static int calls;

static number power(number z, int exponent)
{
    if (exponent == 0)
        return (number){weights[0], 0};
    number rest = power(z, exponent - 1);
    return (number){rest.re * z.re + rest.im, rest.im * z.im + 1};
}

static void walk(const int *from, struct summary *out)
{
    if (*from == 0) {
        out->length = 0;
        return;
    }
    walk(from + 1, out);
    out->length++;
    out->peak = out->peak > *from ? out->peak : *from;
}

static int counted(int depth)
{
    calls++;
    return depth ? counted(depth - 1) : calls;
}

static double weighted(int depth)
{
    double rest = depth ? weighted(depth - 1) : 0;
    return rest + weights[depth % 8];
}

static double moduli[900];
static struct summary summaries[900];
static int digits[1000];

static void string_lengths(int n, double *out)
{
    static char text[64][8];
    for (int i = 0; i < 64; i++)
        snprintf(text[i], sizeof text[i], "%d", i * i * i);
    for (int i = 0; i < n; i++) /* expect: threads over i */
        out[i] = sin((double)strlen(text[i % 64])) + (strcmp(text[i % 64], text[9]) < 0);
    /* Each iteration shortens what the next one measures. */
    char *own = calloc((size_t)n + 1, 1);
    memset(own, 'a', (size_t)n);
    for (int i = 0; i < n; i++) {
        out[i] += (double)strlen(own);
        own[n - 1 - i] = 0;
    }
    free(own);
}

int main(void)
{
    int n = unknown(900);
    for (int i = 0; i < 999; i++)
        digits[i] = unknown(i % 13);
    for (int i = 0; i < n; i++) { /* expect: threads over i */
        number z = power((number){i / 900.0, 0.5}, i % 9);
        moduli[i] = z.re * z.re + z.im * z.im;
    }
    SHOW(moduli, n);
    for (int i = 0; i < n; i++) /* expect: threads over i */
        walk(&digits[i], &summaries[i]);
    SHOW(summaries, n);
    for (int i = 0; i < n; i++) /* expect: kept as it is: it calls `counted`, which writes `calls` */
        moduli[i] = counted(i % 5);
    SHOW(moduli, n);
    for (int i = 0; i < n / 113; i++) /* expect: kept as it is: .*`weights` */
        weights[i] = weighted(9);
    SHOW(weights, 8);
    string_lengths(n, moduli);
    SHOW(moduli, n);
}
