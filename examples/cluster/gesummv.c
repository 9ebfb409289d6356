// Power iteration built on GESUMMV: y = alpha*A*x + beta*B*x, with y normalized and fed back to x.
// Usage: gesummv [n [rounds]]
#define _POSIX_C_SOURCE 200809L
#include <math.h>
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

static void gesummv(int n, double alpha, double beta, double A[n][n], double B[n][n], const double *x, double *y)
{
    for (int i = 0; i < n; i++) {
        double ax = 0.0, bx = 0.0;
        for (int j = 0; j < n; j++) {
            ax += A[i][j] * x[j];
            bx += B[i][j] * x[j];
        }
        y[i] = alpha * ax + beta * bx;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 4000;
    int rounds = argc > 2 ? atoi(argv[2]) : 60;
    if (n < 1 || rounds < 0) {
        fprintf(stderr, "usage: %s [n >= 1 [rounds >= 0]]\n", argv[0]);
        return 1;
    }
    double (*A)[n] = allocate(sizeof(double) * n * n);
    double (*B)[n] = allocate(sizeof(double) * n * n);
    double *x = allocate(sizeof(double) * n);
    double *y = allocate(sizeof(double) * n);

    double start = now();
    // Heavy diagonals slow the convergence, so that every round still changes the result.
    for (int i = 0; i < n; i++) {
        x[i] = (i % 19 + 1) / 19.0;
        for (int j = 0; j < n; j++) {
            A[i][j] = ((3 * i + 5 * j) % 17 + 1) / (17.0 * n);
            B[i][j] = ((7 * i + 2 * j) % 23 + 1) / (23.0 * n);
        }
        A[i][i] += 10.0 + (double)i / n;
        B[i][i] += 5.0;
    }

    double eigenvalue = 0.0;
    for (int r = 0; r < rounds; r++) {
        gesummv(n, 1.5, 1.2, A, B, x, y);
        eigenvalue = 0.0;
        for (int i = 0; i < n; i++)
            if (fabs(y[i]) > eigenvalue)
                eigenvalue = fabs(y[i]);
        for (int i = 0; i < n; i++)
            x[i] = y[i] / eigenvalue;
    }

    double checksum = 0.0;
    for (int i = 0; i < n; i++)
        checksum += x[i];
    double seconds = now() - start;

    printf("eigenvalue %.17g\n", eigenvalue);
    printf("x_middle %.17g\n", x[n / 2]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(A);
    free(B);
    free(x);
    free(y);
    return 0;
}
