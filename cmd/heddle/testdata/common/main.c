#include <stdio.h>

#include "product.h"

enum { N = 37 };
static double a[N * N], c[N * N];

/* Recursion, so that this file has no loop of its own. */
static double visit(int i)
{
    if (i == N * N)
        return 0;
    a[i] = 1.0 / (i + 1);
    return c[i] + visit(i + 1) / 2;
}

int main(void)
{
    visit(0);
    product(N, a, a, c);
    printf("%a %a\n", visit(0), c[N * N - 1]);
    return 0;
}
