/* Launching a region, on rank 0
 *
 * Whether it is spread changes no result, so that can depend on the clock. A region keeps an account of what
 * spreading it gains, and is charged for the data that moves. While it runs alone it is credited with a
 * part of what it forgoes, so that one which is called again and again comes to afford sending its data. */

static const double FORGONE_SHARE = 0.25, LEAST_RENT = 1e-3, LARGEST_CHARGE = 5e-5;
static const long LARGEST_TABLE = 1L << 37; /* rows that lie further apart are in different parts of the heap */
enum {
    SCALAR_BYTES = 16,
    MOST_FORCED_CALLS = 1000, /* under HEDDLE_FORCE, millions of tiny calls must still end */
};

static struct {
    struct heddle_region *region;
    const char *name, *file;
    int line, error;
    enum heddle_wish wish;
    unsigned long classes;
    double seconds, gain, started;
} call;

/* Where the choice shows in the results, estimates alone make it, so that it is the same in every run. */
static _Bool is_timed(void) { return !&heddle_rounds_otherwise; }

/* The region that ran on the ranks last, and so pays for data that has to come home. */
static struct heddle_region *debtor;
static struct record *debtor_record;

static _Thread_local int holds;

void heddle_hold(int change) { holds += change; }

/* Asking again and again for a little data costs time even where nothing has to move. Once that is more than
 * bringing all of it home would, with no region spread meanwhile, it all comes home. */
static double rent;

static void pay_rent(double seconds, unsigned long classes)
{
    double bytes = 0;
    EACH(each, objects)
        bytes += (*each)->classes & classes && (*each)->state->copied ? (double)((*each)->end - (*each)->first) : 0;
    /* One long wait says more of the machine than of the program. */
    if ((rent += !is_timed() ? LAUNCH_SECONDS : seconds < LARGEST_CHARGE ? seconds : LARGEST_CHARGE) > LEAST_RENT + bytes / BYTES_PER_SECOND) {
        rent = 0;
        heddle_reclaim_classes(classes);
    }
}

_Bool heddle_open(struct heddle_region *region, const char *name, const char *file, int line, unsigned long classes,
                  enum heddle_wish wish, double seconds, double shared, double phases, double bytes)
{
    if (!in_command)
        return 0;
    static int cores;
    cores = is_timed() ? omp_get_max_threads() : cores ? cores : omp_get_num_procs();
    call = (__typeof__(call)){region, name, file, line, errno, wish, classes, seconds / cores, 0, now()};
    double others = share_of_others(), alone = call.seconds * (region->pace > 0 ? region->pace : 1);
    call.gain = (alone * shared - bytes / BYTES_PER_SECOND) * others - LAUNCH_SECONDS - phases * PHASE_SECONDS;
    if (wish != HEDDLE_NEVER && forced && region->calls++ < MOST_FORCED_CALLS)
        call.wish = HEDDLE_ALWAYS;
    if ((others == 0 && (ON_DEVICES || call.wish != HEDDLE_ALWAYS)) || holds > 0 || traps_enabled() || (ON_DEVICES && fegetround() != FE_TONEAREST))
        call.wish = HEDDLE_NEVER;
    if (!(heddle_copied & classes) && (call.wish == HEDDLE_NEVER || (call.wish == HEDDLE_IF_FASTER && call.gain <= 0)))
        return 0;
    drop_bases();
    inputs.count = links.count = set_sizes.count = 0;
    return 1;
}

/* Other ranks can find only the code that is linked into the program itself. */
static _Bool is_in_program(const void *code)
{
    Dl_info own = {0}, other = {0};
    dladdr(heddle_ranks, &own);
    dladdr(code, &other);
    return !code || own.dli_fbase == other.dli_fbase;
}

void heddle_pass_code(const void *function)
{
    static const void *last_found;
    if (function == last_found || is_in_program(function))
        last_found = function;
    else
        call.wish = HEDDLE_NEVER;
    PUSH(inputs, offset_of_code(function));
}

static void issue_for_host(void)
{
    double started = now();
    struct report report = issue();
    if (debtor)
        debtor->credit -= is_timed() ? now() - started : LAUNCH_SECONDS + (double)report.bytes / BYTES_PER_SECOND;
    if (debtor_record)
        debtor_record->bytes += report.bytes;
}

static void satisfy_host(void)
{
    begin_command(SATISFY);
    APPEND_LIST(claim_list);
    issue_for_host();
}

static void free_on_ranks(long first, long end)
{
    begin_command(FREE);
    append(&command, HEDDLE_LIST(first, end), 2);
    issue();
}

/* Gives the temporaries addresses, which the region keeps for its next call. */
static _Bool place_temporaries(struct heddle_region *region)
{
    long bytes = 0;
    EACH(base, bases)
        bytes += base->temporary ? ceil_div(base->extent, PAGE) * PAGE : 0;
    if (!affordable((double)bytes / ranks))
        return 0;
    if (bytes > region->scratch_bytes) {
        if (region->scratch) {
            free_on_ranks((long)region->scratch, (long)region->scratch + region->scratch_bytes);
            munmap(region->scratch, (size_t)region->scratch_bytes);
        }
        region->scratch = reserve(bytes);
        region->scratch_bytes = region->scratch ? bytes : 0;
    }
    long at = (long)region->scratch;
    EACH(base, bases)
        if (base->temporary) {
            base->first = base->pointer = at;
            base->end = at + base->extent;
            at += ceil_div(base->extent, PAGE) * PAGE;
        }
    return bytes <= region->scratch_bytes;
}

/* Says whether rank 0 may act on its claims as things are. It counts the bytes that it lacks, and those that only it has. */
static _Bool is_settled(double *away, double *unsent)
{
    const struct claim *first = claim_list.item, *end = first + claim_list.count;
    _Bool settled = 1;
    EACH(each, objects) {
        const struct object *object = *each;
        int dimensions = dimensions_of(object);
        struct map *read = object->state->copied ? claimed(first, end, object, HEDDLE_READS, 0) : NULL;
        struct map *written = object->state->copied ? claimed(first, end, object, HEDDLE_WRITES, 0) : NULL;
        if (!read && !written)
            continue;
        struct map *lacked = missing(object->state, read, 0, dimensions), *private = matching(object->state->owner, HOME, dimensions);
        change(&private, OUTSIDE, object->state->everywhere, dimensions);
        for (int r = 1; r < ranks; r++)
            change(&private, OUTSIDE, object->state->copies[r], dimensions);
        change(&written, INSIDE, object->state->owner, dimensions);
        change(&written, OUTSIDE, private, dimensions);
        change(&read, INSIDE, object->state->owner, dimensions);
        change(&read, OUTSIDE, private, dimensions);
        settled = settled && !lacked && !written;
        *away += (double)volume_of(lacked, dimensions);
        *unsent -= (double)volume_of(read, dimensions) / (share_of_others() > 0 ? share_of_others() : 1);
        release(read);
        release(written);
        release(lacked);
        release(private);
    }
    return settled;
}

static double bytes_read(void)
{
    double bytes = 0;
    EACH(base, bases) {
        struct object object = {.first = base->first, .end = base->end, .grid = grid_of(base)};
        struct map *read = claimed(claim_list.item, claim_list.item + claim_list.count, &object, HEDDLE_READS, 0);
        bytes += (double)volume_of(read, dimensions_of(&object));
        release(read);
    }
    return bytes;
}

static _Bool pays(struct heddle_region *region, double away, double unsent)
{
    double gain = call.gain, sending = unsent > 0 ? unsent * share_of_others() / BYTES_PER_SECOND : 0;
    /* What is sent may well have to come back. */
    _Bool spread = region->credit + gain + away / BYTES_PER_SECOND > 2 * sending + seconds_to_wake() && (gain > 0 || away > 0);
    double forgone = gain + away / BYTES_PER_SECOND;
    region->credit = spread ? region->credit + gain - sending : forgone > 0 ? region->credit + FORGONE_SHARE * forgone : 0;
    return spread;
}

void *__asan_get_current_fake_stack(void) __attribute__((weak));
void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **first, void **end) __attribute__((weak));

static _Bool is_on_stack(long address)
{
    return (!SIMULATED && address >= (long)__builtin_frame_address(0)) ||
           (__asan_get_current_fake_stack && __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), (void *)address, NULL, NULL));
}

static void note_change(long first, long end)
{
    EACH_OVERLAPPING(at, first, end)
        objects.item[at]->edition = 0;
}

/* Forgets the editions of the objects that the claims write, and of those with no copies, whose writes the program's own code does not report. */
static void note_changes(void)
{
    EACH(each, objects)
        (*each)->edition = (*each)->state->copied ? (*each)->edition : 0;
    EACH(claim, claim_list)
        if (claim->use & HEDDLE_WRITES)
            note_change(claim->slab.address, end_of(&claim->slab));
}

static long edition_of(const struct base *base)
{
    static long editions;
    long at = object_after(base->first);
    struct object *object = at < objects.count ? objects.item[at] : NULL;
    if (!object || object->first > base->first || object->end < base->end)
        return ++editions;
    if (!object->edition)
        object->edition = ++editions;
    return object->edition;
}

/* An update that a condition never allows may be of constant memory, to which nothing can come home. */
static _Bool may_update(void)
{
    EACH(base, bases) {
        long at = object_after(base->first);
        if (base->extent == HEDDLE_ON_HEAP || (at < objects.count && objects.item[at]->first <= base->first && objects.item[at]->state->scattered))
            continue;
        EACH(claim, claim_list)
            if (claim->use == HEDDLE_UPDATES && base->first <= claim->slab.address && claim->slab.address < base->end) {
                /* The kernel adds 0 to a word, or says why it cannot. */
                if (syscall(SYS_futex, &(int){0}, FUTEX_WAKE_OP_PRIVATE, 0, 0L, claim->slab.address & ~3L, FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) < 0 &&
                    errno == EFAULT)
                    return 0;
                break;
            }
    }
    return 1;
}

/* Returns 0 if the region was not run after all. Its data is then at home. */
static _Bool spread(void (*phases)(void), unsigned long fetched, unsigned long dropped)
{
    /* The program's own code does not ask before it uses a scalar or an automatic variable. */
    EACH(base, bases) {
        base->steers = base->steers ? edition_of(base) : 0;
        base->fetched = (base->classes & fetched) != 0;
        base->dropped = !base->classes || base->classes & dropped || base->end - base->first <= SCALAR_BYTES ||
                        is_on_stack(base->end - 1);
    }
    double started = now();
    compose_run(phases);
    struct report report = issue();
    if (share_of_others() == 0 && ON_DEVICES)
        return 0;
    if (report.raised & ~fetestexcept(FE_ALL_EXCEPT))
        feraiseexcept(report.raised & ~fetestexcept(FE_ALL_EXCEPT));
    call.error = report.error ? report.error : call.error;
    debtor = call.region;
    rent = 0;
    if ((debtor_record = counting ? count_call(call.name, call.file, call.line, 1) : NULL)) {
        count_run(debtor_record, now() - started);
        debtor_record->bytes += report.bytes;
    }
    return 1;
}

_Bool heddle_launch(void (*phases)(void), unsigned long fetched, unsigned long dropped)
{
    struct heddle_region *region = call.region;
    _Bool possible = call.wish != HEDDLE_NEVER && (region->located = region->located || is_in_program(phases));
    EACH(base, bases)
        if (!base->temporary)
            possible &= measure(base) && (base->depth == 0 || base->end - base->first < LARGEST_TABLE);
    claim_uses();
    possible = possible && may_update();
    EACH(base, bases)
        if (possible && set_sizes.count > 0 && is_member(base))
            claim_home(base->first, base->end, base->written);
    note_changes();
    double away = 0, unsent = possible ? bytes_read() : 0;
    _Bool settled = is_settled(&away, &unsent);
    _Bool on_mesh = set_sizes.count > 0, always = call.wish == HEDDLE_ALWAYS;
    _Bool spreads = possible && !on_mesh && (always || pays(region, away, unsent)) && wake() && place_temporaries(region);
    if (!spreads && !settled)
        satisfy_host();
    /* A mesh starts from rank 0, and ends there. */
    if (possible && on_mesh)
        spreads = count_nodes() && partition(region, always ? INFINITY : call.gain) && place_temporaries(region);
    if (!(spreads = spreads && spread(phases, fetched, dropped)))
        pay_rent(now() - call.started, call.classes);
    call.started = now();
    errno = call.error;
    return spreads;
}

/* A region that is spread is timed no more, so one short run that has lost its core must not decide. */
void heddle_ran_alone(void)
{
    static const double LONGEST_STALL = 0.05;
    if (!in_command || call.seconds <= 0 || !is_timed())
        return;
    struct heddle_region *region = call.region;
    double seconds = now() - call.started, pace = seconds / call.seconds;
    region->pace = seconds > LONGEST_STALL || pace < region->latest_pace ? pace : region->latest_pace;
    region->latest_pace = pace;
}
