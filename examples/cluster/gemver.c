// Rounds of GEMVER: A += u1*v1^T + u2*v2^T, x += beta*A^T*y, x += z, w += alpha*A*x.
// Usage: gemver [n [rounds]]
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

static void gemver(int n, double alpha, double beta, double A[n][n], const double *u1, const double *v1,
                   const double *u2, const double *v2, double *w, double *x, const double *y, const double *z)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            A[i][j] += u1[i] * v1[j] + u2[i] * v2[j];

    // The transposed product goes row by row, since that is how A is stored.
    for (int i = 0; i < n; i++) {
        double weight = beta * y[i];
        for (int j = 0; j < n; j++)
            x[j] += weight * A[i][j];
    }

    for (int j = 0; j < n; j++)
        x[j] += z[j];

    for (int i = 0; i < n; i++) {
        double sum = 0.0;
        for (int j = 0; j < n; j++)
            sum += A[i][j] * x[j];
        w[i] += alpha * sum;
    }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 4000;
    int rounds = argc > 2 ? atoi(argv[2]) : 40;
    if (n < 1 || rounds < 0) {
        fprintf(stderr, "usage: %s [n >= 1 [rounds >= 0]]\n", argv[0]);
        return 1;
    }
    double alpha = 1.5 / n, beta = 1.2 / n;
    double (*A)[n] = allocate(sizeof(double) * n * n);
    double *u1 = allocate(sizeof(double) * n), *v1 = allocate(sizeof(double) * n);
    double *u2 = allocate(sizeof(double) * n), *v2 = allocate(sizeof(double) * n);
    double *w = allocate(sizeof(double) * n), *x = allocate(sizeof(double) * n);
    double *y = allocate(sizeof(double) * n), *z = allocate(sizeof(double) * n);

    double start = now();
    for (int i = 0; i < n; i++) {
        u1[i] = (i % 7 + 1) / 70.0;
        v1[i] = (i % 11 - 4) / 110.0;
        u2[i] = (i % 13 - 6) / 130.0;
        v2[i] = (i % 5 + 1) / 50.0;
        w[i] = 0.0;
        x[i] = 0.0;
        y[i] = (i + 1.0) / n;
        z[i] = (i % 19 + 1) / 19.0;
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            A[i][j] = ((3 * i + 5 * j) % 17 + 1) / 17.0;

    for (int r = 0; r < rounds; r++) {
        // Damping x and w, and keeping y within (-1, 1), stops the values from growing exponentially.
        for (int i = 0; i < n; i++) {
            x[i] *= 0.5;
            w[i] *= 0.5;
        }
        gemver(n, alpha, beta, A, u1, v1, u2, v2, w, x, y, z);
        for (int i = 0; i < n; i++)
            y[i] = w[i] / (1.0 + fabs(w[i]));
    }

    double checksum = 0.0;
    for (int i = 0; i < n; i++)
        checksum += w[i];
    double seconds = now() - start;

    printf("x_middle %.17g\n", x[n / 2]);
    printf("w_last %.17g\n", w[n - 1]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(A);
    free(u1);
    free(v1);
    free(u2);
    free(v2);
    free(w);
    free(x);
    free(y);
    free(z);
    return 0;
}
