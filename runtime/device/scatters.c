/* The iterations of a scatter, by their keys */

/* Those of key k are `iterations`[`starts`[k - first]] up to those of the next. */
struct heddle_lists {
    unsigned long hash;
    long first, end;
    void *starts, *iterations;
};

static longs noted_keys, noted_iterations;

_Bool heddle_unlisted(int keys, const long *key)
{
    struct heddle_lists *lists = launch.kernel->lists = launch.kernel->lists ? launch.kernel->lists : zeroed(sizeof *lists);
    unsigned long hash = mix_all(region_key, key, keys), old = lists->hash;
    return (lists->hash = hash) != old;
}

void heddle_note_key(long key, long iteration)
{
    PUSH(noted_keys, key);
    PUSH(noted_iterations, iteration);
}

void heddle_list_iterations(void)
{
    struct heddle_lists *lists = launch.kernel->lists;
    long first = noted_keys.count ? LONG_MAX : 0, end = noted_keys.count ? LONG_MIN : 0, listed = 0;
    EACH(key, noted_keys) {
        first = heddle_min(first, *key);
        end = heddle_max(end, *key + 1);
    }
    long *starts = zeroed((end - first + 2) * (long)sizeof(long)), *iterations = resized(NULL, noted_keys.count * (long)sizeof(long));
    EACH(key, noted_keys)
        starts[*key - first + 2]++;
    for (long k = 2; k < end - first + 2; k++)
        starts[k] += starts[k - 1];
    for (long n = 0; n < noted_keys.count; n++)
        iterations[starts[noted_keys.item[n] - first + 1]++] = noted_iterations.item[n];
    /* A thread makes all of an iteration's updates with its key at once. */
    for (long k = 0, n = 0; k < end - first; starts[++k] = listed)
        for (long own = listed; n < starts[k + 1]; n++)
            if (listed == own || iterations[listed - 1] != iterations[n])
                iterations[listed++] = iterations[n];
    must(!lists->starts || (free_buffer(launch.device, lists->starts) && free_buffer(launch.device, lists->iterations)));
    *lists = (struct heddle_lists){lists->hash, first, end, uploaded(launch.device, starts, (size_t)(end - first + 1) * sizeof(long)),
                                   uploaded(launch.device, iterations, (size_t)listed * sizeof(long))};
    free(starts);
    free(iterations);
    free(noted_keys.item);
    free(noted_iterations.item);
    noted_keys = noted_iterations = (longs){0};
}

long heddle_first_key(void) { return launch.kernel->lists->first; }
long heddle_end_key(void) { return launch.kernel->lists->end; }
void heddle_starts_argument(void) { pass_buffer(launch.kernel->lists->starts, -heddle_first_key() * (long)sizeof(long)); }
void heddle_iterations_argument(void) { pass_buffer(launch.kernel->lists->iterations, 0); }
