/* Statistics */

struct record {
    struct record *next;
    const char *name, *file;
    int line;
    long calls, ran, guard_failures, bytes;
    double seconds;
};

static _Bool counting;
static struct record *records;
static pthread_mutex_t records_lock = PTHREAD_MUTEX_INITIALIZER;

static void leave_to_parent(void) { counting = 0; }

__attribute__((constructor(101))) static void start_counting(void)
{
    counting = is_set("HEDDLE_STATS");
    pthread_atfork(NULL, NULL, leave_to_parent);
}

static struct record *count_call(const char *name, const char *file, int line, _Bool safe)
{
    pthread_mutex_lock(&records_lock);
    struct record **link = &records;
    while (*link && (*link)->name != name)
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (struct record){.name = name, .file = file, .line = line};
    struct record *record = *link;
    if (record) {
        record->calls++;
        record->guard_failures += !safe;
    }
    pthread_mutex_unlock(&records_lock);
    return record;
}

static void count_run(struct record *record, double seconds)
{
    pthread_mutex_lock(&records_lock);
    record->ran++;
    record->seconds += seconds;
    pthread_mutex_unlock(&records_lock);
}

__attribute__((destructor)) static void report(void)
{
    if (!counting)
        return;
    pthread_mutex_lock(&records_lock);
    for (const struct record *r = records; r; r = r->next) {
        /* Whole numbers, because the user's locale may have a decimal comma. */
        long micros = (long)(r->seconds * 1e6);
        dprintf(STDERR_FILENO,
                "heddle: region %s (%s:%d) target=" TARGET " calls=%ld ran=%ld guard_failures=%ld"
                " seconds=%ld.%06ld bytes_moved=%ld\n",
                r->name, r->file, r->line, r->calls, r->ran, r->guard_failures, micros / 1000000,
                micros % 1000000, r->bytes);
    }
    pthread_mutex_unlock(&records_lock);
}
