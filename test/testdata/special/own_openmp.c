/* A kernel that is called inside the user's own parallel section. */
#include "../case.h"

enum { N = 3000, ROWS = 6 };
static double table[ROWS][N];

__attribute__((noinline)) void ramp(int n, double *row, double slope)
{
    for (int i = 0; i < n; i++)
        row[i] = slope * i;
}

int main(void)
{
    int n = unknown(N);
#pragma omp parallel for num_threads(3)
    for (int r = 0; r < ROWS; r++)
        ramp(n, table[r], r / 7.0);
    show("table", table, sizeof table);
}
