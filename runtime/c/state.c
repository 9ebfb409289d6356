/* Teams of threads, their tiles, and statistics. heddle_runtime.h describes the interface. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "heddle_runtime.h"

#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TARGET "cpu"

enum {
    LINE = 64,              /* bytes in a cache line */
    MIN_WORK = 100000,      /* operations that pay for starting a team */
    MIN_STEP_WORK = 2000,   /* operations that pay for a step on one thread */
    TILE_WORK = 20000,      /* operations that pay for handing a tile to another thread */
    BATCH_WORK = 100000,    /* and for taking turns, while what a tile stores stays in the cache */
    FORCED_TILE_WORK = 50,  /* the same under HEDDLE_FORCE, where millions of tiny calls must still end */
    TILES_PER_THREAD = 4,   /* enough to even out uneven tiles and cores */
    REPEATABLE_THREADS = 8, /* what tiles are sized for when the real count must not show */
    PATIENCE = 64,          /* spins before taking a share that its owner has not begun */
    SPINS = 1000,           /* spins before a wait yields the core */
    YIELDS = 4000,          /* yields before it sleeps */
    LEAST_STALL_NS = 500000, /* a longer wait for a team than creating its threads takes */
    PAUSE_PER_STALL = 50,
    COLD_WORK = 50000000,   /* operations that pay for creating the threads, which can take */
    COLD_NS = 3000000,      /* this long */
    OPERATIONS_PER_NS = 40, /* about the most that a core does, */
    SCALAR_OPERATIONS_PER_NS = 8, /* and what it does without vectors */
    UNTIMED_SCALE = 1000,
    FEW_STEPS = 100,
    TEAMS_OF_A_TIME_LOOP = 16,
    LARGEST_KEPT = 30 << 20, /* bytes, just under the most that glibc learns from */
};

/* What belongs to one thread but is seen by all. */
struct seat {
    _Alignas(LINE) atomic_long claimed; /* the next tile of its share, counted from the region's first */
    _Alignas(LINE) atomic_long tile;    /* a pipeline tile, and */
    atomic_long position;               /* how far that has come */
    _Alignas(LINE) fenv_t environment;  /* the thread's own, while it has the caller's */
    int error;
};

struct heddle_team {
    _Alignas(LINE) atomic_long done; /* tiles complete, over all steps */
    _Alignas(LINE) int threads;
    int sized_for;
    _Bool cold; /* it would have more threads if they existed */
    _Bool timed; /* for a race */
    atomic_int raised, error;
    void *allocation;
    char *shared, *own;
    size_t own_bytes;
    struct record *record;
    double *lesson, work, scale; /* scale: by which the guesses at the steps' work are out */
    double started, busy; /* busy: the caller's own time in the parallel section */
    fenv_t environment;
    struct seat seat[]; /* one more than threads */
};

double heddle_min_work = MIN_WORK;
int heddle_vector_bytes;

static _Bool forced, in_forked_child;
static atomic_long crowded_work, crowded_until;
static atomic_long forgone_ns; /* time on one thread for want of others; they exist from COLD_NS on */

static long ceil_div(long a, long b) { return (a + b - 1) / b; }
static long round_up(long a, long b) { return ceil_div(a, b) * b; }
