/* Waking the devices, and leaving them */

/* That of the region in hand. */
static struct heddle_module *module;

void heddle_needs(struct heddle_module *needed) { module = needed; }

/* HEDDLE_DEVICE is a kind, perhaps followed by a colon and the numbers of some devices. */
static enum problem find_devices(const char *wanted, longs *numbers)
{
    size_t length = strcspn(wanted, ":");
    if (length > 0 && (length != strlen(KIND) || strncmp(wanted, KIND, length) != 0))
        return OTHER_KIND;
    if (!(driver = dlopen(DRIVER, RTLD_NOW)))
        return NO_DRIVER;
    int count = count_devices();
    if (count == 0)
        return NO_DEVICE;
    for (const char *next = wanted + length; wanted[length] ? *next != 0 : numbers->count < count;) {
        char *end = NULL;
        long number = wanted[length] ? strtol(next + 1, &end, 10) : numbers->count;
        if (number < 0 || number >= count || (end && (end == next + 1 || (*end && *end != ','))))
            return UNKNOWN_NUMBER;
        PUSH(*numbers, number);
        next = end;
    }
    return NO_PROBLEM;
}

/* The processes of a node divide its devices, or share them if they are too few. */
static enum problem open_devices(void)
{
    const char *wanted = getenv("HEDDLE_DEVICE");
    longs numbers = {0};
    enum problem problem = find_devices(wanted ? wanted : "", &numbers);
    long first = numbers.count * neighbour / neighbours, end = heddle_max(numbers.count * (neighbour + 1) / neighbours, first + 1);
    end = heddle_min(end, first + HEDDLE_MOST_DEVICES);
    if (!problem && !join_devices(numbers.item + first, (int)(end - first)))
        problem = CLOSED_DEVICE;
    for (; !problem && first + devices < end; devices++)
        if (!open_device(devices, (int)numbers.item[first + devices], &progress[devices].multiprocessors) ||
            !allocate_pinned(devices, (size_t)SLOTS * SLOT_BYTES, &progress[devices].pinned))
            problem = CLOSED_DEVICE;
    free(numbers.item);
    return problem;
}

static void number_spaces(void)
{
    int *counts = zeroed(processes * (long)sizeof *counts);
    share_counts(devices, counts);
    PUSH(process_of_space, 0);
    for (int p = 0; p < processes; p++) {
        first_space = p == rank ? (int)process_of_space.count : first_space;
        while (counts[p]--)
            PUSH(process_of_space, p);
    }
    ranks = (int)process_of_space.count;
    free(counts);
}

static void load_on_devices(void)
{
    if (devices_are == ASLEEP && !go_on_despite(open_devices())) {
        devices = 0;
        return;
    }
    if (devices_are == ASLEEP)
        number_spaces();
    devices_are = AWAKE;
    _Bool loaded = 1;
    for (int d = 0; d < devices; d++)
        loaded = loaded && load_module(d, module->code, &module->loaded[d]);
    go_on_despite(loaded ? NO_PROBLEM : REJECTED_KERNELS);
}

static void wake_for(void *needed)
{
    module = needed;
    if (!module->loaded[0])
        call_library(load_on_devices);
}

static void leave_spaces(void)
{
    leave_devices();
    while (objects.count > 0)
        remove_object(objects.count - 1);
}

static void tell_all(enum command kind, const void *about);

/* glibc calls a thread's destructors ahead of all the handlers for exit, among which the driver's may precede the program's. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *object) __attribute__((weak));

static void before_exit(void *unused)
{
    if (in_command)
        tell_all(LEAVE, unused);
}

static _Bool wake(void)
{
    static const struct heddle_module *told;
    _Bool first = devices_are == ASLEEP;
    if (module != told)
        tell_all(WAKE, told = module);
    /* The driver may have destructors for this thread too, which must run later. */
    if (first && __cxa_thread_atexit_impl)
        __cxa_thread_atexit_impl(before_exit, NULL, &module);
    return devices_are == AWAKE;
}
