// Two chained matrix products, D = alpha*A*B*C + beta*D, on n x n matrices.
// Usage: two_products [n]
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void *allocate(size_t bytes)
{
    void *p = malloc(bytes);
    if (!p) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return p;
}

// The i, k, j loop order walks every matrix along its rows.
static void two_products(int n, double alpha, double beta, double A[n][n], double B[n][n], double C[n][n],
                         double D[n][n], double T[n][n])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            T[i][j] = 0.0;
        for (int k = 0; k < n; k++) {
            double a = alpha * A[i][k];
            for (int j = 0; j < n; j++)
                T[i][j] += a * B[k][j];
        }
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            D[i][j] *= beta;
        for (int k = 0; k < n; k++) {
            double t = T[i][k];
            for (int j = 0; j < n; j++)
                D[i][j] += t * C[k][j];
        }
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1200;
    if (n < 1) {
        fprintf(stderr, "usage: %s [n >= 1]\n", argv[0]);
        return 1;
    }
    double (*A)[n] = allocate(sizeof(double) * n * n);
    double (*B)[n] = allocate(sizeof(double) * n * n);
    double (*C)[n] = allocate(sizeof(double) * n * n);
    double (*D)[n] = allocate(sizeof(double) * n * n);
    double (*T)[n] = allocate(sizeof(double) * n * n);

    double start = now();
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            A[i][j] = ((3 * i + 5 * j) % 17 + 1) / 17.0;
            B[i][j] = ((7 * i + 2 * j) % 23 - 10) / 23.0;
            C[i][j] = ((i + 11 * j) % 29 + 1) / (29.0 * n);
            D[i][j] = ((5 * i + j) % 13) / 13.0;
        }
    }

    two_products(n, 1.5, 1.2, A, B, C, D, T);

    double checksum = 0.0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            checksum += D[i][j];
    double seconds = now() - start;

    printf("first %.17g\n", D[0][0]);
    printf("last %.17g\n", D[n - 1][n - 1]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(A);
    free(B);
    free(C);
    free(D);
    free(T);
    return 0;
}
