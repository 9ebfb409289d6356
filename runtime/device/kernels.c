/* Launching kernels */

enum {
    WARP = 32, MOST_BLOCKS = 65535,
    RESIDENT_THREADS = 2048, /* on one multiprocessor */
};

static struct {
    struct heddle_kernel *kernel;
    void *loaded;
    int device;
    unsigned arguments;
} launch;

/* The devices' copies of the tables of the region in hand. */
struct table {
    int base, device;
    void *buffer;
};

static LIST(struct table) tables;

static const struct tile *tile_in_hand(void) { return &phase.own.item[phase.begun - 1]; }

void heddle_choose(struct heddle_kernel *kernel)
{
    int d = phase.plan->on_one_device ? 0 : (int)tile_in_hand()->rank - first_space;
    must(kernel->loaded[d] || load_kernel(d, module->loaded[d], kernel->name, &kernel->loaded[d]));
    launch = (__typeof__(launch)){kernel, kernel->loaded[d], d, 0};
}

void heddle_argument(const void *value, long bytes) { must(set_argument(launch.loaded, &launch.arguments, value, (size_t)bytes)); }

/* `offset` is the distance to its element 0. */
static void pass_buffer(void *buffer, long offset) { must(set_array(launch.loaded, &launch.arguments, buffer, offset)); }

static struct mirror *mirror_of(const struct base *base)
{
    static struct mirror none;
    return base->first < base->end ? &objects.item[object_after(base->first)]->mirror : &none;
}

void heddle_array_argument(int number)
{
    const struct base *base = &bases.item[number];
    struct mirror *mirror = mirror_of(base);
    mirror->launch[launch.device] = progress[launch.device].launched + 1;
    pass_buffer(mirror->buffer[launch.device], base->depth || !mirror->end ? 0 : base->pointer - mirror->first);
}

void heddle_rows_argument(int number)
{
    const struct base *base = &bases.item[number];
    long rows = row_count(base, 0), size = 1;
    void *buffer = NULL;
    EACH(table, tables)
        buffer = table->base == number && table->device == launch.device ? table->buffer : buffer;
    EACH(view, views)
        size = view->base == number ? view->size : size;
    if (!buffer && rows > 0) {
        long *starts = resized(NULL, rows * (long)sizeof *starts);
        for (long r = 0; r < rows; r++)
            starts[r] = (base->rows[r] - mirror_of(base)->first) / size;
        PUSH(tables, (struct table){number, launch.device, buffer = uploaded(launch.device, starts, (size_t)rows * sizeof *starts)});
        free(starts);
    }
    pass_buffer(buffer, -base->row_first[0] * (long)sizeof(long));
}

/* The model of a device: it wants every multiprocessor to have blocks, and twice the threads that it can hold. A
 * block lies along x, where neighbours share lines of memory, and fills up along y. Turns `extent` into threads. */
static void fit_block(long extent[3], long block[3])
{
    const struct heddle_kernel *kernel = launch.kernel;
    size_t most;
    must(largest_block(launch.device, launch.loaded, &most));
    long multiprocessors = progress[launch.device].multiprocessors, threads = BLOCK_THREADS, strip = heddle_max(kernel->shape[2], 1);
    double all = (double)extent[0] * (double)extent[1] * (double)extent[2];
    _Bool given = kernel->shape[0] > 0 && (size_t)(kernel->shape[0] * kernel->shape[1]) <= most;
    while (!given && strip > 1 + forced && all < 2.0 * (double)(strip * multiprocessors * RESIDENT_THREADS))
        strip /= 2;
    extent[kernel->axes - 1] = ceil_div(extent[kernel->axes - 1], strip);
    while (threads > (long)most || (threads > WARP && all < 2.0 * (double)(strip * threads * multiprocessors)))
        threads /= 2;
    block[0] = extent[1] > 1 && (kernel->axes > 2 || !kernel->shape[2]) ? heddle_min(threads, 2 * WARP) : threads;
    while (block[0] >= 2 * extent[0] && extent[1] > 1)
        block[0] /= 2;
    block[1] = threads / block[0];
    if (given) {
        block[0] = kernel->shape[0];
        block[1] = kernel->shape[1];
    }
}

/* For heddle tune, each kernel is timed by itself. */
static LIST(struct heddle_kernel *) timed;

static double time_when_idle(void)
{
    must(await_queue(launch.device, WORK));
    return now();
}

__attribute__((destructor)) static void report_kernels(void)
{
    EACH(each, timed)
        dprintf(STDERR_FILENO, "heddle: kernel %s shape=%d,%d,%d nanoseconds=%ld\n", (*each)->name, (*each)->shape[0], (*each)->shape[1], (*each)->shape[2],
                (long)((*each)->seconds * 1e9));
}

static void fetch_parts(void);

void heddle_run(long x, long y, long z)
{
    static int timing = -1;
    long extent[3] = {heddle_max(x, 1), heddle_max(y, 1), heddle_max(z, 1)}, shape[3] = {1, 1, 1};
    size_t block[3], blocks[3];
    fenv_t environment;
    fegetenv(&environment);
    if (!launch.kernel->block)
        fit_block(extent, shape);
    for (int a = 0; a < 3; a++) {
        blocks[a] = (size_t)heddle_min(ceil_div(extent[a], shape[a]), a == 0 ? INT_MAX / shape[a] / BLOCK_THREADS : MOST_BLOCKS);
        block[a] = (size_t)(a == 0 && launch.kernel->block ? launch.kernel->block : shape[a]);
    }
    before_launch(launch.device);
    timing = timing < 0 ? is_set("HEDDLE_TIME_KERNELS") : timing;
    double started = timing ? time_when_idle() : 0;
    must(launch_kernel(launch.device, launch.loaded, blocks, block));
    if (timing && launch.kernel->seconds == 0)
        PUSH(timed, launch.kernel);
    if (timing)
        launch.kernel->seconds += time_when_idle() - started;
    fetch_parts();
    fesetenv(&environment);
    errno = 0;
}

/* A kernel's fault shows here at the latest. */
static void end_work(void)
{
    for (int d = 0; d < devices; d++)
        must(await_queue(d, WORK) && await_queue(d, COPY));
    EACH(table, tables)
        must(free_buffer(table->device, table->buffer));
    tables.count = 0;
    leave_driver();
}

/* Meshes are not partitioned among devices. */
static longs set_sizes, links;
#define is_member(base) 0
#define count_nodes() 0
#define partition(region, seconds) 0
#define open_mesh() (void)0
#define close_mesh() (void)0
