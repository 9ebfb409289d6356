// What the MPI versions share: arrays that are spread over the ranks in blocks.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAG_SUM, TAG_FETCH, TAG_HALO };

static int rank, ranks;

static void *allocate(size_t bytes)
{
    void *p = malloc(bytes ? bytes : 1); // A rank may own nothing.
    if (!p) {
        fprintf(stderr, "out of memory\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return p;
}

// Where rank r's block of n items starts. Low ranks take the remainder, so any empty blocks come last.
static int block_start(int n, int r)
{
    return r * (n / ranks) + (r < n % ranks ? r : n % ranks);
}

// The sum passes from rank to rank, because a reduction would round differently. Rank 0 gets the total.
static inline double ordered_sum(size_t count, const double *values)
{
    double sum = 0.0;
    if (rank > 0)
        MPI_Recv(&sum, 1, MPI_DOUBLE, rank - 1, TAG_SUM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    if (ranks > 1) {
        MPI_Send(&sum, 1, MPI_DOUBLE, (rank + 1) % ranks, TAG_SUM, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Recv(&sum, 1, MPI_DOUBLE, ranks - 1, TAG_SUM, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return sum;
}

// Brings rank 0 the value at `offset` in item i, out of n items of `stride` values each that are spread in blocks.
static inline double fetch(int n, int i, size_t stride, size_t offset, const double *block)
{
    int owner = 0;
    while (block_start(n, owner + 1) <= i)
        owner++;
    double value = rank == owner ? block[(i - block_start(n, owner)) * stride + offset] : 0.0;
    if (owner != 0 && rank == owner)
        MPI_Send(&value, 1, MPI_DOUBLE, 0, TAG_FETCH, MPI_COMM_WORLD);
    if (owner != 0 && rank == 0)
        MPI_Recv(&value, 1, MPI_DOUBLE, owner, TAG_FETCH, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return value;
}
