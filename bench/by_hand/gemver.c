// MPI version of examples/cluster/gemver.c, with the same output under -ffp-contract=off.
// A, u1, u2, w and y are split by rows; v1, v2, x and z are whole on every rank. Only x travels.
// Usage: gemver [n [rounds]]
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "blocks.h"

static void initialize_rows(int first, int rows, int n, double A[][n], double *u1, double *u2, double *w, double *y)
{
    for (int i = 0; i < rows; i++) {
        int global = first + i;
        u1[i] = (global % 7 + 1) / 70.0;
        u2[i] = (global % 13 - 6) / 130.0;
        w[i] = 0.0;
        y[i] = (global + 1.0) / n;
        for (int j = 0; j < n; j++)
            A[i][j] = ((3 * global + 5 * j) % 17 + 1) / 17.0;
    }
}

static void initialize_columns(int n, double *v1, double *v2, double *x, double *z)
{
    for (int j = 0; j < n; j++) {
        v1[j] = (j % 11 - 4) / 110.0;
        v2[j] = (j % 5 + 1) / 50.0;
        x[j] = 0.0;
        z[j] = (j % 19 + 1) / 19.0;
    }
}

static void halve(int n, double *v)
{
    for (int i = 0; i < n; i++)
        v[i] *= 0.5;
}

static void add(int n, double *x, const double *z)
{
    for (int j = 0; j < n; j++)
        x[j] += z[j];
}

static void squash(int rows, const double *w, double *y)
{
    for (int i = 0; i < rows; i++)
        y[i] = w[i] / (1.0 + fabs(w[i]));
}

static void rank_two_update(int rows, int n, double A[][n], const double *u1, const double *v1, const double *u2,
                            const double *v2)
{
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < n; j++)
            A[i][j] += u1[i] * v1[j] + u2[i] * v2[j];
}

static void add_transposed_product(int rows, int n, int from, int to, double beta, double A[][n], const double *y,
                                   double *x)
{
    for (int i = 0; i < rows; i++) {
        double weight = beta * y[i];
        for (int j = from; j < to; j++)
            x[j] += weight * A[i][j];
    }
}

static void add_product(int rows, int n, double alpha, double A[][n], const double *x, double *w)
{
    for (int i = 0; i < rows; i++) {
        double sum = 0.0;
        for (int j = 0; j < n; j++)
            sum += A[i][j] * x[j];
        w[i] += alpha * sum;
    }
}

// Each x[j] must take its terms in row order, so x passes down the ranks, in chunks that keep them all busy.
static void pipelined_transposed_product(int rows, int n, double beta, double A[][n], const double *y, double *x)
{
    enum { MAX_CHUNKS = 64, MIN_WIDTH = 256 }; // Narrower chunks defeat the prefetcher.
    int chunks = ranks == 1 ? 1 : (n + MIN_WIDTH - 1) / MIN_WIDTH;
    if (chunks > MAX_CHUNKS)
        chunks = MAX_CHUNKS;
    int previous = rank > 0 ? rank - 1 : MPI_PROC_NULL, next = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    int edge[MAX_CHUNKS + 1];
    MPI_Request receives[MAX_CHUNKS], sends[MAX_CHUNKS];
    for (int c = 0; c <= chunks; c++)
        edge[c] = (int)((long)n * c / chunks);
    for (int c = 0; c < chunks; c++)
        MPI_Irecv(x + edge[c], edge[c + 1] - edge[c], MPI_DOUBLE, previous, TAG_HALO, MPI_COMM_WORLD, &receives[c]);
    for (int c = 0; c < chunks; c++) {
        MPI_Wait(&receives[c], MPI_STATUS_IGNORE);
        add_transposed_product(rows, n, edge[c], edge[c + 1], beta, A, y, x);
        MPI_Isend(x + edge[c], edge[c + 1] - edge[c], MPI_DOUBLE, next, TAG_HALO, MPI_COMM_WORLD, &sends[c]);
    }
    MPI_Waitall(chunks, sends, MPI_STATUSES_IGNORE);
    MPI_Bcast(x, n, MPI_DOUBLE, ranks - 1, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int n = argc > 1 ? atoi(argv[1]) : 4000;
    int rounds = argc > 2 ? atoi(argv[2]) : 40;
    if (n < 1 || rounds < 0) {
        if (rank == 0)
            fprintf(stderr, "usage: %s [n >= 1 [rounds >= 0]]\n", argv[0]);
        MPI_Finalize();
        return 1;
    }
    int first = block_start(n, rank), rows = block_start(n, rank + 1) - first;
    double alpha = 1.5 / n, beta = 1.2 / n;
    double (*A)[n] = allocate(sizeof(double) * rows * n);
    double *u1 = allocate(sizeof(double) * rows), *v1 = allocate(sizeof(double) * n);
    double *u2 = allocate(sizeof(double) * rows), *v2 = allocate(sizeof(double) * n);
    double *w = allocate(sizeof(double) * rows), *x = allocate(sizeof(double) * n);
    double *y = allocate(sizeof(double) * rows), *z = allocate(sizeof(double) * n);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    initialize_rows(first, rows, n, A, u1, u2, w, y);
    initialize_columns(n, v1, v2, x, z);

    for (int r = 0; r < rounds; r++) {
        if (rank == 0)
            halve(n, x); // The others receive x through the pipeline.
        halve(rows, w);
        rank_two_update(rows, n, A, u1, v1, u2, v2);
        pipelined_transposed_product(rows, n, beta, A, y, x);
        add(n, x, z);
        add_product(rows, n, alpha, A, x, w);
        squash(rows, w, y);
    }

    double checksum = ordered_sum(rows, w);
    double seconds = MPI_Wtime() - start;

    double w_last = fetch(n, n - 1, 1, 0, w);
    if (rank == 0) {
        printf("x_middle %.17g\n", x[n / 2]);
        printf("w_last %.17g\n", w_last);
        printf("checksum %.17g\n", checksum);
        fprintf(stderr, "seconds %.6f\n", seconds);
    }
    free(A);
    free(u1);
    free(v1);
    free(u2);
    free(v2);
    free(w);
    free(x);
    free(y);
    free(z);
    MPI_Finalize();
    return 0;
}
