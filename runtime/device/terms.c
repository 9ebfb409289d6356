/* The spaces are the host and its devices */

enum { ON_DEVICES = 1, BLOCK_THREADS = 256 };
/* Guesses for a GPU on PCIe. */
static const double PHASE_SECONDS = 5e-6, LAUNCH_SECONDS = 1e-5, BYTES_PER_SECOND = 1e10, WAKING_SECONDS = 0.2, SAVED_SHARE = 0.9;

/* Devices are left alone until a region is worth waking them. */
static enum { ASLEEP, AWAKE, GIVEN_UP } devices_are;

static double share_of_others(void) { return devices_are == GIVEN_UP ? 0 : SAVED_SHARE; }
static double seconds_to_wake(void) { return devices_are == ASLEEP ? WAKING_SECONDS : 0; }
static _Bool wake(void);

/* Space 0 is the host of the first process. This one's device d is the space `first_space` + d. */
static int devices, first_space = 1;
static longs process_of_space;

static _Bool acts_for(long space) { return space == 0 ? rank == 0 : first_space <= space && space < first_space + devices; }

/* Each device's buffer for a stretch of the host's addresses, and the number of its latest launch that has used that. No process needs a shift. */
struct mirror {
    long first, end, shift;
    void *buffer[HEDDLE_MOST_DEVICES];
    long launch[HEDDLE_MOST_DEVICES];
};

/* Where some rows of bytes start in a device's buffer or in the host's memory, and how far apart. */
struct rows {
    char *memory;
    size_t offset, pitch;
};

struct extent {
    size_t bytes, rows;
};

/* What one process sends to another. */
struct parcel {
    char *data;
    long bytes, used;
};

/* A device has a queue for kernels and one for copies, which run side by side. */
enum queue { WORK, COPY, QUEUES };

/* The latest call to the driver that has failed. */
static const char *failed_call;
static int failed_status;

static _Bool succeeds(int status, const char *call)
{
    if (status != 0) {
        failed_call = call;
        failed_status = status;
    }
    return status == 0;
}

/* The driver is loaded at run time, so that a program starts where there is none. */
static void *driver;

/* A tool that has been preloaded comes first, as it would for a linked library. */
static void *entry_point(void **found, const char *name)
{
    if (!*found && !(*found = dlsym(RTLD_DEFAULT, name)))
        *found = dlsym(driver, name);
    return *found;
}

/* Calls a function of the driver with the given types of parameters. */
#define CALL(result, name, types, ...) \
    __extension__({ static void *found; ((result(*) types)entry_point(&found, #name))(__VA_ARGS__); })
#define TRY(name, types, ...) succeeds(CALL(int, name, types, __VA_ARGS__), #name)

/* Once a region is under way, there is no going back to the CPU. */
static void must(_Bool succeeded)
{
    if (succeeded)
        return;
    fflush(NULL);
    dprintf(STDERR_FILENO, "heddle: a device has failed: %s returned %d\n", failed_call, failed_status);
    end_in_failure();
}

/* Has what is put in one queue from now on wait for all that is in another so far. */
static _Bool follow(int d, enum queue queue, int other, enum queue leading);
