/* The spaces are MPI's ranks */
#ifdef HEDDLE_METIS
#include <metis.h>
#endif
#include <mpi.h>

#define TARGET "mpi"

/* A simulator has its own clock, and a main function that it calls for each rank. */
#ifdef SMPI_SAMPLE_GLOBAL
#define SIMULATED 1
#else
#define SIMULATED 0
#endif

enum { ON_DEVICES = 0 };
static const double PHASE_SECONDS = 2e-6, LAUNCH_SECONDS = 8e-6, BYTES_PER_SECOND = 3e9;

/* The part of a region's work, and of its data, that leaves rank 0. */
static double share_of_others(void) { return 1 - 1.0 / ranks; }

/* The ranks are ready from the start. */
static double seconds_to_wake(void) { return 0; }
static _Bool wake(void) { return 1; }

/* Where a rank has a stretch of rank 0's addresses, and the distance to it. */
struct mirror {
    long first, end, shift;
};

void heddle_exhausted(void)
{
    dprintf(STDERR_FILENO, "heddle: rank %d is out of memory\n", rank);
    if (ranks > 1)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}
