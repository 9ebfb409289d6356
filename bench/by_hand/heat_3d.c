// MPI version of examples/cluster/heat_3d.c, with the same output under -ffp-contract=off.
// The box is split into slabs along x, which keeps the halos contiguous and the checksum in index order. One halo
// plane on each side arrives while the inner planes are advanced.
// Usage: heat_3d [nx [ny [nz [steps]]]]; ny and nz default to nx.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "blocks.h"

// Starts the exchange of halos for a block whose own planes are 1..count, each of `size` values.
static void start_halos(int count, int size, double u[][size], int below, int above, MPI_Request requests[4])
{
    MPI_Irecv(u[0], size, MPI_DOUBLE, below, TAG_HALO, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(u[count + 1], size, MPI_DOUBLE, above, TAG_HALO, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(u[1], size, MPI_DOUBLE, below, TAG_HALO, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(u[count], size, MPI_DOUBLE, above, TAG_HALO, MPI_COMM_WORLD, &requests[3]);
}

static void initialize(int first, int planes, int nx, int ny, int nz, double u[][ny][nz], double v[][ny][nz])
{
    for (int i = 1; i <= planes; i++) {
        int global = first + i - 1;
        for (int j = 0; j < ny; j++) {
            for (int k = 0; k < nz; k++) {
                u[i][j][k] = (double)global / nx + ((3 * global + 5 * j + 2 * k) % 37) / 37.0;
                v[i][j][k] = u[i][j][k];
            }
        }
    }
}

// Advances local planes from..to inclusive.
static void advance(int from, int to, int ny, int nz, double u[][ny][nz], double v[][ny][nz])
{
    const double r = 0.125;
    for (int i = from; i <= to; i++) {
        for (int j = 1; j < ny - 1; j++) {
            for (int k = 1; k < nz - 1; k++) {
                double around = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k]
                              + u[i][j][k - 1] + u[i][j][k + 1];
                v[i][j][k] = u[i][j][k] + r * (around - 6.0 * u[i][j][k]);
            }
        }
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int nx = argc > 1 ? atoi(argv[1]) : 256;
    int ny = argc > 2 ? atoi(argv[2]) : nx;
    int nz = argc > 3 ? atoi(argv[3]) : nx;
    int steps = argc > 4 ? atoi(argv[4]) : 40;
    if (nx < 1 || ny < 1 || nz < 1 || steps < 0) {
        if (rank == 0)
            fprintf(stderr, "usage: %s [nx >= 1 [ny >= 1 [nz >= 1 [steps >= 0]]]]\n", argv[0]);
        MPI_Finalize();
        return 1;
    }
    int first = block_start(nx, rank), planes = block_start(nx, rank + 1) - first, area = ny * nz;
    int below = planes > 0 && first > 0 ? rank - 1 : MPI_PROC_NULL;
    int above = first + planes < nx ? rank + 1 : MPI_PROC_NULL;
    double (*u)[ny][nz] = allocate(sizeof(double) * (planes + 2) * area);
    double (*v)[ny][nz] = allocate(sizeof(double) * (planes + 2) * area);

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    initialize(first, planes, nx, ny, nz, u, v);

    for (int step = 0; step < steps; step++) {
        MPI_Request requests[4];
        start_halos(planes, area, (double (*)[area])u, below, above, requests);
        // Large messages advance only inside MPI calls, hence a test after each plane until they are through.
        int done = 0;
        for (int i = 2; i < planes; i++) {
            advance(i, i, ny, nz, u, v);
            if (!done)
                MPI_Testall(4, requests, &done, MPI_STATUSES_IGNORE);
        }
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        // An outer plane with no neighbour beyond it is a wall, and stays fixed.
        if (below != MPI_PROC_NULL && (planes > 1 || above != MPI_PROC_NULL))
            advance(1, 1, ny, nz, u, v);
        if (above != MPI_PROC_NULL && planes > 1)
            advance(planes, planes, ny, nz, u, v);
        double (*swap)[ny][nz] = u;
        u = v;
        v = swap;
    }

    double checksum = ordered_sum((size_t)planes * area, (double *)(u + 1));
    double seconds = MPI_Wtime() - start;

    double centre = fetch(nx, nx / 2, area, ny / 2 * nz + nz / 2, (double *)(u + 1));
    if (rank == 0) {
        printf("centre %.17g\n", centre);
        printf("checksum %.17g\n", checksum);
        fprintf(stderr, "seconds %.6f\n", seconds);
    }
    free(u);
    free(v);
    MPI_Finalize();
    return 0;
}
