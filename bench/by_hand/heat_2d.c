// MPI version of examples/cluster/heat_2d.c, with the same output under -ffp-contract=off.
// The plate is split by rows, with one halo row on each side that arrives while the inner rows are swept.
// Usage: heat_2d [nx [ny [max_steps [tolerance]]]]; ny defaults to nx.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "blocks.h"

// Starts the exchange of halos for a block whose own rows are 1..count, each of `size` values.
static void start_halos(int count, int size, double u[][size], int below, int above, MPI_Request requests[4])
{
    MPI_Irecv(u[0], size, MPI_DOUBLE, below, TAG_HALO, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(u[count + 1], size, MPI_DOUBLE, above, TAG_HALO, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(u[1], size, MPI_DOUBLE, below, TAG_HALO, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(u[count], size, MPI_DOUBLE, above, TAG_HALO, MPI_COMM_WORLD, &requests[3]);
}

static void initialize(int first, int rows, int nx, int ny, double u[][ny], double v[][ny])
{
    for (int i = 1; i <= rows; i++) {
        int global = first + i - 1;
        for (int j = 0; j < ny; j++) {
            u[i][j] = (double)global / nx + ((3 * global + 5 * j) % 37) / 37.0;
            v[i][j] = u[i][j];
        }
    }
}

// Sweeps local rows from..to inclusive. Returns the largest change.
static double relax(int from, int to, int ny, double u[][ny], double v[][ny])
{
    double largest = 0.0;
    for (int i = from; i <= to; i++) {
        for (int j = 1; j < ny - 1; j++) {
            v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
            double change = fabs(v[i][j] - u[i][j]);
            if (change > largest)
                largest = change;
        }
    }
    return largest;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int nx = argc > 1 ? atoi(argv[1]) : 3000;
    int ny = argc > 2 ? atoi(argv[2]) : nx;
    int max_steps = argc > 3 ? atoi(argv[3]) : 100;
    double tolerance = argc > 4 ? atof(argv[4]) : 1e-4;
    if (nx < 1 || ny < 1 || max_steps < 0) {
        if (rank == 0)
            fprintf(stderr, "usage: %s [nx >= 1 [ny >= 1 [max_steps >= 0 [tolerance]]]]\n", argv[0]);
        MPI_Finalize();
        return 1;
    }
    int first = block_start(nx, rank), rows = block_start(nx, rank + 1) - first;
    int below = rows > 0 && first > 0 ? rank - 1 : MPI_PROC_NULL;
    int above = first + rows < nx ? rank + 1 : MPI_PROC_NULL;
    double (*u)[ny] = allocate(sizeof(double) * (rows + 2) * ny);
    double (*v)[ny] = allocate(sizeof(double) * (rows + 2) * ny);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    initialize(first, rows, nx, ny, u, v);

    int steps = 0;
    double change = 0.0;
    while (steps < max_steps) {
        MPI_Request requests[4];
        start_halos(rows, ny, u, below, above, requests);
        change = relax(2, rows - 1, ny, u, v);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        // An outer row with no neighbour beyond it is an edge of the plate, and stays fixed.
        if (below != MPI_PROC_NULL && (rows > 1 || above != MPI_PROC_NULL))
            change = fmax(change, relax(1, 1, ny, u, v));
        if (above != MPI_PROC_NULL && rows > 1)
            change = fmax(change, relax(rows, rows, ny, u, v));
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        double (*swap)[ny] = u;
        u = v;
        v = swap;
        steps++;
        if (change < tolerance)
            break;
    }

    double checksum = ordered_sum((size_t)rows * ny, (double *)(u + 1));
    double seconds = MPI_Wtime() - start;

    double centre = fetch(nx, nx / 2, ny, ny / 2, (double *)(u + 1));
    if (rank == 0) {
        printf("steps %d\n", steps);
        printf("change %.17g\n", change);
        printf("centre %.17g\n", centre);
        printf("checksum %.17g\n", checksum);
        fprintf(stderr, "seconds %.6f\n", seconds);
    }
    free(u);
    free(v);
    MPI_Finalize();
    return 0;
}
