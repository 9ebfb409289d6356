/* The spaces are the host and its devices */

#define SIMULATED 0

enum { ON_DEVICES = 1 };
/* Guesses for a GPU on PCIe. */
static const double PHASE_SECONDS = 5e-6, LAUNCH_SECONDS = 1e-5, BYTES_PER_SECOND = 1e10, WAKING_SECONDS = 0.2, SAVED_SHARE = 0.9;

/* Devices are left alone until a region is worth waking them. */
static enum { ASLEEP, AWAKE, GIVEN_UP } devices_are;

static double share_of_others(void) { return devices_are == GIVEN_UP ? 0 : SAVED_SHARE; }
static double seconds_to_wake(void) { return devices_are == ASLEEP ? WAKING_SECONDS : 0; }
static _Bool wake(void);

/* Each device's buffer for a stretch of the host's addresses. The host itself needs no shift. */
struct mirror {
    long first, end, shift;
    void *buffer[HEDDLE_MOST_DEVICES];
};

/* Some rows of bytes, at the same pitch in a buffer and on the host. */
struct rows {
    void *buffer, *host;
    size_t offset, bytes, count, pitch;
};

void heddle_exhausted(void)
{
    dprintf(STDERR_FILENO, "heddle: out of memory\n");
    _exit(EXIT_FAILURE);
}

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
