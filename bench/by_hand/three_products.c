// MPI version of examples/cluster/three_products.c, with the same output under -ffp-contract=off.
// Matrices are split by rows, and each row starts on one rank, as real data would. The right factors are gathered:
// D and B at once, and F = C*D while E = A*B is computed.
// Usage: three_products [n]
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "blocks.h"

static void initialize(int first, int rows, int n, double A[][n], double B[][n], double C[][n], double D[][n])
{
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++) {
            A[i][j] = ((3 * (first + i) + 5 * j) % 17 + 1) / 17.0;
            B[i][j] = ((7 * (first + i) + 2 * j) % 23 - 10) / 23.0;
            C[i][j] = ((first + i + 11 * j) % 29 + 1) / (29.0 * n);
            D[i][j] = ((5 * (first + i) + j) % 13) / 13.0;
        }
    }
}

static void multiply(int rows, int n, double X[][n], double Y[][n], double Z[][n])
{
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < n; j++)
            Z[i][j] = 0.0;
        for (int k = 0; k < n; k++) {
            double x = X[i][k];
            for (int j = 0; j < n; j++)
                Z[i][j] += x * Y[k][j];
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int n = argc > 1 ? atoi(argv[1]) : 1200;
    if (n < 1) {
        if (rank == 0)
            fprintf(stderr, "usage: %s [n >= 1]\n", argv[0]);
        MPI_Finalize();
        return 1;
    }
    int *starts = allocate(sizeof(int) * ranks), *counts = allocate(sizeof(int) * ranks);
    for (int r = 0; r < ranks; r++) {
        starts[r] = block_start(n, r);
        counts[r] = block_start(n, r + 1) - starts[r];
    }
    int first = starts[rank], rows = counts[rank];
    double (*A)[n] = allocate(sizeof(double) * rows * n);
    double (*B)[n] = allocate(sizeof(double) * n * n);
    double (*C)[n] = allocate(sizeof(double) * rows * n);
    double (*D)[n] = allocate(sizeof(double) * n * n);
    double (*E)[n] = allocate(sizeof(double) * rows * n);
    double (*F)[n] = allocate(sizeof(double) * n * n);
    double (*G)[n] = allocate(sizeof(double) * rows * n);
    MPI_Datatype row;
    MPI_Type_contiguous(n, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    initialize(first, rows, n, A, B + first, C, D + first);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, D, counts, starts, row, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, B, counts, starts, row, MPI_COMM_WORLD);

    multiply(rows, n, C, D, F + first);
    MPI_Request gather;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, F, counts, starts, row, MPI_COMM_WORLD, &gather);
    // The gather advances only inside MPI calls, so E is computed in strips with a test after each.
    const int strip = 192;
    for (int i = 0; i < rows; i += strip) {
        multiply(rows - i < strip ? rows - i : strip, n, A + i, B, E + i);
        int done;
        MPI_Test(&gather, &done, MPI_STATUS_IGNORE);
    }
    MPI_Wait(&gather, MPI_STATUS_IGNORE);
    multiply(rows, n, E, F, G);

    double checksum = ordered_sum((size_t)rows * n, (double *)G);
    double seconds = MPI_Wtime() - start;

    double last = fetch(n, n - 1, n, n - 1, (double *)G);
    if (rank == 0) {
        printf("first %.17g\n", G[0][0]);
        printf("last %.17g\n", last);
        printf("checksum %.17g\n", checksum);
        fprintf(stderr, "seconds %.6f\n", seconds);
    }
    MPI_Type_free(&row);
    free(starts);
    free(counts);
    free(A);
    free(B);
    free(C);
    free(D);
    free(E);
    free(F);
    free(G);
    MPI_Finalize();
    return 0;
}
