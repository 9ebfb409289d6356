/* With no memory for its packed panels, a kernel leaves the work to the original loops. */
#include "../case.h"

#include <sys/resource.h>

enum { N = 120 };
static double a[N * N], b[N * N], c[N * N];

void multiply(int n, double *product, const double *left, const double *right)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                product[i * n + j] += left[i * n + k] * right[k * n + j];
}

int main(void)
{
    for (int i = 0; i < N * N; i++)
        a[i] = next_random() % 7, b[i] = next_random() % 5;
    printf("start\n");
    setrlimit(RLIMIT_DATA, &(struct rlimit){1, RLIM_INFINITY});
    multiply(unknown(N), c, a, b);
    SHOW(c, N * N);
}
