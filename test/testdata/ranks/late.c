/* Data that is needed where no statement can go in front, or by code in a region. */
#include "../case.h"

enum { N = 3000, ROWS = 9 };

static double a[N], b[N], c[N], grid[ROWS][N];

static int advance(int n, double *x)
{
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        x[i] = x[i] * 0.5 + i;
    return n - 1;
}

static int bump(void)
{
    int n = unknown(N);
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        c[i] += 1;
    return 1;
}

__attribute__((noinline)) static double spread_of(int n, const double *x)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[n - 1 - i];
    return sum;
}

static void scale_rows(int rows, double *from, double (*to)[N])
{
    for (int r = 0; r < rows; r++) { /* expect: for each rank */
        advance(N, to[r]);
        to[r][N - 1] += from[r];
    }
}

int main(void)
{
    int n = unknown(N);
    printf("%a\n", a[advance(n, a)]);
    b[advance(n, b)] = 7;
    advance(n, b);
    for (int turns = 0; c[N - 1] < 4; turns++) {
        bump();
        if (turns % 2)
            continue;
        bump();
    }
    printf("%a %a\n", b[N - 1], c[N - 1]);
    scale_rows(unknown(ROWS), a, grid);
    scale_rows(unknown(ROWS), grid[0] + N - 3, grid);
    for (int r = 0; r < unknown(1) * ROWS; r++)
        printf("%a\n", spread_of(n, grid[r]));
}
