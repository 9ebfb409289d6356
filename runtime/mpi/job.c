/* The processes are those of an MPI job */
#include <mpi.h>

/* A simulator has its own clock, and a main function that it calls for each rank. */
#ifdef SMPI_SAMPLE_GLOBAL
#define SIMULATED 1
#else
#define SIMULATED 0
#endif

static _Noreturn void end_in_failure(void)
{
    if (processes > 1)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

void heddle_exhausted(void)
{
    dprintf(STDERR_FILENO, "heddle: rank %d is out of memory\n", rank);
    end_in_failure();
}
