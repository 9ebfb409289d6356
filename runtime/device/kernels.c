/* Waking the devices, and launching kernels */

enum { BLOCK_THREADS = 256, WARP = 32, MOST_BLOCKS = 65535 };

/* That of the region in hand. */
static struct heddle_module *module;

void heddle_needs(struct heddle_module *needed) { module = needed; }

/* HEDDLE_DEVICE is a kind, perhaps followed by a colon and the numbers of some devices. */
static const char *open_devices(const char *wanted)
{
    size_t length = strcspn(wanted, ":");
    if (length > 0 && (length != strlen(TARGET) || strncmp(wanted, TARGET, length) != 0))
        return "HEDDLE_DEVICE is neither cpu nor " TARGET ", for which the program was built";
    if (!(driver = dlopen(DRIVER, RTLD_NOW)))
        return "there is no driver for " TARGET;
    int count = count_devices();
    if (count == 0)
        return "there is no usable device for " TARGET;
    for (const char *next = wanted + length; ranks <= HEDDLE_MOST_DEVICES && (wanted[length] ? *next != 0 : ranks <= count); ranks++) {
        char *end = NULL;
        long number = wanted[length] ? strtol(next + 1, &end, 10) : ranks - 1;
        if (number < 0 || number >= count || (end && (end == next + 1 || (*end && *end != ','))))
            return "HEDDLE_DEVICE names a device that is not there";
        if (!open_device(ranks - 1, (int)number))
            return "a device cannot be opened";
        next = end;
    }
    return NULL;
}

/* glibc calls a thread's destructors ahead of all the handlers for exit, among which the driver's may precede the program's. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *object) __attribute__((weak));

static void before_exit(void *unused)
{
    (void)unused;
    if (!in_command)
        return;
    leave_devices();
    while (objects.count > 0)
        remove_object(objects.count - 1);
    publish();
}

static void load_on_devices(void)
{
    const char *wanted = getenv("HEDDLE_DEVICE"), *problem = NULL;
    if (devices_are == ASLEEP && (problem = open_devices(wanted ? wanted : "")))
        ranks = 1;
    if (devices_are == ASLEEP && __cxa_thread_atexit_impl)
        __cxa_thread_atexit_impl(before_exit, NULL, &module);
    devices_are = AWAKE;
    for (int d = 0; d < ranks - 1 && !problem; d++)
        if (!load_module(d, module->code, &module->loaded[d]))
            problem = "a device does not accept the kernels";
    if (problem)
        give_up_devices(problem);
}

static _Bool wake(void)
{
    if (!module->loaded[0])
        call_library(load_on_devices);
    return devices_are == AWAKE;
}

static struct {
    void *kernel;
    int device;
    unsigned arguments;
} launch;

void heddle_choose(struct heddle_kernel *kernel)
{
    int d = phase.plan->on_one_device ? 0 : (int)phase.own.item[phase.begun - 1].rank - 1;
    must(kernel->loaded[d] || load_kernel(d, module->loaded[d], kernel->name, &kernel->loaded[d]));
    launch = (__typeof__(launch)){kernel->loaded[d], d, 0};
}

void heddle_argument(const void *value, long bytes) { must(set_argument(launch.kernel, &launch.arguments, value, (size_t)bytes)); }

static const struct mirror *mirror_of(const struct base *base)
{
    static const struct mirror none;
    return base->first < base->end ? &objects.item[object_after(base->first)]->mirror : &none;
}

void heddle_array_argument(int number)
{
    const struct base *base = &bases.item[number];
    const struct mirror *mirror = mirror_of(base);
    must(set_array(launch.kernel, &launch.arguments, mirror->buffer[launch.device], base->depth || !mirror->end ? 0 : base->pointer - mirror->first));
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
        size_t bytes = (size_t)rows * sizeof *starts;
        for (long r = 0; r < rows; r++)
            starts[r] = (base->rows[r] - mirror_of(base)->first) / size;
        must(allocate_buffer(launch.device, bytes, &buffer) && copy_rows(launch.device, 1, (struct rows){buffer, starts, 0, bytes, 1, bytes}));
        PUSH(tables, (struct table){number, launch.device, buffer});
        free(starts);
    }
    must(set_array(launch.kernel, &launch.arguments, buffer, -base->row_first[0] * (long)sizeof(long)));
}

/* A block has a warp along x, where neighbours share lines of memory, and fills up along the other axes. A
 * kernel's loops stride over the grid, so any grid gives the same results. */
void heddle_run(long x, long y, long z)
{
    size_t most, block[3] = {1, 1, 1}, blocks[3];
    long extent[3] = {x, y, z};
    fenv_t environment;
    fegetenv(&environment);
    must(largest_block(launch.device, launch.kernel, &most));
    most = (size_t)heddle_min((long)most, BLOCK_THREADS);
    block[1] = y > 1 && most >= BLOCK_THREADS ? BLOCK_THREADS / WARP : 1;
    block[0] = most / block[1];
    for (int a = 0; a < 3; a++)
        blocks[a] = (size_t)heddle_min(ceil_div(heddle_max(extent[a], 1), (long)block[a]), MOST_BLOCKS);
    must(launch_kernel(launch.device, launch.kernel, blocks, block));
    fesetenv(&environment);
    errno = 0;
}

/* Meshes are not partitioned among devices. */
static longs set_sizes, links;
#define is_member(base) 0
#define count_nodes() 0
#define partition(region, seconds) 0
#define open_mesh() (void)0
#define close_mesh() (void)0
