/* The runtime of regions that run in several memory spaces: MPI ranks, or a host and its devices.
 *
 * The program runs on rank 0, and the other ranks wait for its regions. A region is a series of phases,
 * and a phase is a set of tiles, each of which belongs to one rank. Before a phase, every rank works out
 * what all the tiles use. A directory says who holds a valid copy of that, and so what has to be sent. */
#ifndef HEDDLE_RANKS_H
#define HEDDLE_RANKS_H

#include "heddle_runtime.h"

enum { HEDDLE_MOST_DIMENSIONS = 6 };

#define HEDDLE_LIST(...) (const long[]){__VA_ARGS__}
/* How many numbers there are, which may be none, and where. */
#define HEDDLE_COUNTED(...) (int)(sizeof HEDDLE_LIST(0, __VA_ARGS__) / sizeof(long)) - 1, HEDDLE_LIST(0, __VA_ARGS__) + 1

/* What a region keeps between calls. Starts as {0}. */
struct heddle_region {
    double credit;            /* seconds that spreading it has gained */
    double pace, latest_pace; /* those on rank 0 alone, over the estimate */
    char *scratch;
    long scratch_bytes, calls;
    int *owners; /* of the nodes of its mesh, for as long as the links have this hash */
    unsigned long links;
    long nodes;
    _Bool located;
};

/* Describing a region, on rank 0
 *
 * heddle_open says whether to go on: that is not needed if the region will not be spread, and no other rank
 * has data of its `classes`. Then come its memory, its uses of that and its inputs, and heddle_launch.
 *
 * A call is expected to take `seconds` on one core, of which ranks can divide the part `shared`. It has
 * so many `phases`, between which `bytes` cross again and again. */
enum heddle_wish { HEDDLE_NEVER, HEDDLE_IF_FASTER, HEDDLE_ALWAYS };
_Bool heddle_open(struct heddle_region *region, const char *name, const char *file, int line, unsigned long classes,
                  enum heddle_wish wish, double seconds, double shared, double phases, double bytes);

/* Each of these adds a base: memory that is reached through one pointer, which has `extent` bytes after
 * it; rows behind `depth` levels of pointers; or a temporary. Bases are numbered from 0. */
enum { HEDDLE_UNKNOWN_EXTENT = 0, HEDDLE_ON_HEAP = -1 };
void heddle_base(const void *pointer, unsigned long classes, long extent);
void heddle_table(const void *pointer, unsigned long classes, int depth);
void heddle_temporary(double bytes);

/* Adds a view of the latest base: elements of `size` bytes, from `offset` on, with a stride for each
 * subscript. Those that choose a row of a table have none. Views are numbered from 0. */
void heddle_view(long offset, long size, int dimensions, const long *strides);
#define HEDDLE_VIEW(offset, size, ...) heddle_view(offset, size, HEDDLE_COUNTED(__VA_ARGS__))

/* Says that inspectors read the latest base. */
void heddle_steers(void);

void heddle_pass_integer(long value);
void heddle_pass_real(double value);
void heddle_pass_complex(double _Complex value);
void heddle_pass_code(const void *function);

/* Runs `phases` on every rank and returns 1, or else brings home what the region uses. Data of the classes
 * `fetched` comes home afterwards in any case, and no copy is left of that of the classes `dropped`. */
_Bool heddle_launch(void (*phases)(void), unsigned long fetched, unsigned long dropped);

/* Follows a run on rank 0 alone. */
void heddle_ran_alone(void);

/* Bring home the data of some classes, the latter leaving no copy. */
void heddle_fetch_classes(unsigned long classes);
void heddle_reclaim_classes(unsigned long classes);
/* While the `change`s add up to more than 0, no region that this thread calls is spread. */
void heddle_hold(int change);

/* Uses */

enum heddle_use {
    HEDDLE_READS = 1,
    HEDDLE_WRITES = 2,  /* every element, so that the old values are not needed */
    HEDDLE_UPDATES = 3,
    HEDDLE_AGREES = 7,  /* every rank makes the same update */
    HEDDLE_COMBINES = 5, /* the host makes the update, from what the tiles leave */
    HEDDLE_SURELY = 8,  /* the elements are known to exist */
};

/* Notes a box of a view, given as the first and the end of each subscript; or the whole of its base. */
void heddle_use(int view, int use, const long *edges);
#define HEDDLE_USE(view, use, ...) heddle_use(view, use, HEDDLE_LIST(0, __VA_ARGS__) + 1)
void heddle_use_all(int view, int use);

/* Reads whose subscripts depend on data are found by going through them, if heddle_inspects says so: on
 * rank 0, once for as long as that data stays as it is. Each marks a line of its view's memory. */
enum { HEDDLE_LINE_SHIFT = 6 };
_Bool heddle_inspects(void);
unsigned char *heddle_marks(int view);
void heddle_marked(int view);

HEDDLE_INLINE void heddle_mark(unsigned char *marks, const void *element)
{
    *(unsigned char *)((unsigned long)marks + ((unsigned long)element >> HEDDLE_LINE_SHIFT)) = 1;
}

/* Phases, on every rank */

/* These return the inputs in the order in which they were passed, and this rank's pointer for a base. */
long heddle_take_integer(void);
double heddle_take_real(void);
double _Complex heddle_take_complex(void);
void *heddle_take_code(void);
void *heddle_local(int base);

/* Adds the axis [first, end) to the next phase. Position p of it is near element p + `shift` of its
 * arrays, by which the blocks of different phases are lined up. Tiles that follow one another do so from
 * the end if it runs `backwards`. If `period` is not 0, the axis is dealt out round and round, in tiles
 * that suit so many positions. A tile reads no further than `reach` beyond its own. */
void heddle_cut(long first, long end, long shift, _Bool backwards, long period, long reach);

/* Adds a task to the next phase, for rank `rank` modulo their number, or for one that suits.
 * One that every rank repeats has its phase to itself. */
enum { HEDDLE_ANY_RANK = -1, HEDDLE_EVERY_RANK = -2 };
void heddle_task(long rank, double work);

enum heddle_order {
    HEDDLE_TOGETHER, /* the tiles are independent */
    HEDDLE_DEEPENED, /* and a rank may repeat the borders of its neighbours', to need fewer messages in later phases */
    HEDDLE_GRID,     /* or both axes are cut, even where one would do */
    HEDDLE_GATHERED, /* or each rank has one, for heddle_gather */
    HEDDLE_WAVES,    /* each follows its neighbours along both axes */
    HEDDLE_STRETCHED, /* each is widened by the cut's reach, and what it writes there is thrown away */
};

/* Says whether a stencil should run so many of its `steps` in one phase, for which it must `reach` beyond each block. Each step has `work`. */
_Bool heddle_stretches(long positions, long reach, long all_steps, long steps, double work);

/* Begins a phase with `work` operations, some of whose reads may be `inspected`. `key` lists all else that the
 * tiles' uses depend on. */
void heddle_phase(enum heddle_order order, _Bool inspected, double work, int keys, const long *key);
#define HEDDLE_PHASE(order, inspected, work, ...) heddle_phase(order, inspected, work, HEDDLE_COUNTED(__VA_ARGS__))
/* Stands for a number that is not an integer, in a key. */
long heddle_digest(double _Complex value);

/* A phase has rounds. In each, heddle_unknown gives the tiles whose uses must be noted, and then heddle_mine
 * gives this rank's, once their data has come: [from[a], to[a]) on each axis, or the number of a task. */
_Bool heddle_round(void);
_Bool heddle_unknown(long *from, long *to);
_Bool heddle_mine(long *from, long *to);

/* The part of the phase's work that is in the tile in hand. */
double heddle_portion(void);

/* Returns every rank's `part`, in the order of their tiles. It lasts until the next phase. */
void *heddle_gather(const void *part, long bytes);
int heddle_ranks(void);

/* Meshes
 *
 * A region on a mesh has no tiles. Each rank gets a copy of its own nodes, of the other elements that are
 * linked to any of those, and of the overlap: the other nodes that these are linked to. Set 0 is the nodes. */

/* On rank 0, these say that the latest base has a `record` for each element of a set, or else is needed whole by
 * every rank; that there is the number of a node in that record; and that a sweep goes over `extent` elements. */
enum { HEDDLE_NO_SET = -1 };
void heddle_member(int set, long record, _Bool written);
void heddle_link(long offset, long size);
void heddle_elements(int set, long extent);

/* How many of the first `extent` elements of a set this rank works on. They come first in its copies, in order. */
long heddle_held(int set, long extent);

/* The overlap of a view's base is exchanged only where it is needed after a change. */
void heddle_changed(int view);
void heddle_refresh(int view);

/* Devices
 *
 * Where the other spaces are devices, rank 0 is the host, and each process acts for its own devices. For each tile
 * that heddle_mine gives it, it chooses a kernel, passes the arguments, and runs it. */

/* A unit's kernels, as source or PTX. */
enum { HEDDLE_MOST_DEVICES = 16 };
struct heddle_module {
    const char *code;
    void *loaded[HEDDLE_MOST_DEVICES];
};

/* A kernel may need just so many threads in a `block`. If not, `shape` has a block's threads along x and y, and the
 * length of a thread's strip along the last of its `axes`. With no threads given, the runtime fits all three to the device. */
struct heddle_kernel {
    const char *name;
    int axes, shape[3], block;
    /* The rest starts as 0. */
    void *loaded[HEDDLE_MOST_DEVICES];
    struct heddle_lists *lists;
    double seconds;
};

/* Part of a region's description. */
void heddle_needs(struct heddle_module *module);
/* A unit defines this if a device may round otherwise than the host. No choice between them then depends on the clock. */
extern const _Bool heddle_rounds_otherwise __attribute__((weak));

void heddle_choose(struct heddle_kernel *kernel);
void heddle_argument(const void *value, long bytes);
#define HEDDLE_ARGUMENT(variable) heddle_argument(&(variable), sizeof(variable))
void heddle_array_argument(int base);
/* For a table, the element of that array at which each row starts. */
void heddle_rows_argument(int base);
/* There is work for so many threads along each axis, or if the kernel has a `block`, for so many of those. */
void heddle_run(long x, long y, long z);

/* Reductions leave, for each of some accumulators, so many `pieces` for each `stripe` of the latest cut. After
 * the last tile, the host has them all, and for any other process their count is 0. */
enum { HEDDLE_MOST_DEVICE_PARTS = 8192, HEDDLE_MOST_ACCUMULATORS = 16 };
void heddle_stripes(long stripe, long pieces, int accumulators);
void heddle_parts_argument(int accumulator, long bytes);
void *heddle_all_parts(int accumulator, long bytes);
long heddle_part_count(void);

/* A scatter needs a list of the iterations that have each key. `key` is all that they depend on, besides the
 * bases that steer. If the chosen kernel has none for that, the keys of every iteration must be noted, in order. */
_Bool heddle_unlisted(int keys, const long *key);
#define HEDDLE_UNLISTED(...) heddle_unlisted(HEDDLE_COUNTED(__VA_ARGS__))
void heddle_note_key(long key, long iteration);
void heddle_list_iterations(void);
long heddle_first_key(void);
long heddle_end_key(void);
void heddle_starts_argument(void);
void heddle_iterations_argument(void);

/* Ends the job, for want of memory. */
_Noreturn void heddle_exhausted(void);

#endif
