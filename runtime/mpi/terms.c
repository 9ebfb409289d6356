/* The spaces are MPI's ranks */
#ifdef HEDDLE_METIS
#include <metis.h>
#endif

enum { ON_DEVICES = 0 };
static const double PHASE_SECONDS = 2e-6, LAUNCH_SECONDS = 8e-6, BYTES_PER_SECOND = 3e9;

/* The part of a region's work, and of its data, that leaves rank 0. */
static double share_of_others(void) { return 1 - 1.0 / ranks; }

/* The ranks are ready from the start. */
static double seconds_to_wake(void) { return 0; }
static _Bool wake(void) { return 1; }
static void wake_for(void *module) { (void)module; }
static void leave_spaces(void) {}

static _Bool acts_for(long space) { return space == rank; }

/* Where a rank has a stretch of rank 0's addresses, and the distance to it. */
struct mirror {
    long first, end, shift;
};
