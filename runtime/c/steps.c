/* Steps */

static void relax(int *waited)
{
    if (*waited < SPINS) {
#if defined __x86_64__
        __builtin_ia32_pause();
#elif defined __aarch64__
        __asm__ volatile("yield");
#endif
    } else if (*waited < SPINS + YIELDS) {
        sched_yield();
    } else {
        int error = errno;
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
        errno = error;
        return;
    }
    ++*waited;
}

static long tiles_done(const struct heddle_team *team)
{
    return atomic_load_explicit(&team->done, memory_order_acquire);
}

static void wait_until_done(const struct heddle_team *team, long tiles)
{
    for (int waited = 0; tiles_done(team) < tiles;)
        relax(&waited);
}

/* Cuts the axis into at most `count` tiles, as equal as its multiple allows. */
static void cut(struct heddle_axis *axis, long count)
{
    long extent = axis->end - axis->first;
    axis->size = count == 1 ? extent : round_up(ceil_div(extent, count), axis->multiple);
    axis->count = count == 1 ? 1 : ceil_div(extent, axis->size);
}

void heddle_axis(struct heddle_worker *worker, long first, long end, long multiple, long grain,
                 long largest)
{
    struct heddle_axis *axis = &worker->axis[worker->axes_added++];
    *axis = (struct heddle_axis){first, end, multiple, grain, multiple, 0};
    if (first < end)
        cut(axis, largest ? ceil_div(end - first, largest) : 1);
}

static long tile_count(const struct heddle_worker *worker)
{
    long tiles = 1;
    for (int a = 0; a < worker->axes_added; a++)
        tiles *= worker->axis[a].count;
    return tiles;
}

static void report_done(struct heddle_worker *worker)
{
    if (worker->unreported)
        atomic_fetch_add_explicit(&worker->team->done, worker->unreported, memory_order_release);
    worker->unreported = 0;
}

/* A step of one tile is the first thread's alone, so a run of them passes no message between cores. */
static void begin_step(struct heddle_worker *worker, _Bool ordered)
{
    worker->before = worker->after;
    worker->after += tile_count(worker);
    worker->axes = worker->axes_added;
    worker->axes_added = worker->tried = 0;
    worker->ordered = ordered;
    worker->tile = -1;
    _Bool alone = !ordered && heddle_parts(worker) <= 1;
    if (worker->team->threads > 1 && (!alone || (worker->id == 0 && !worker->alone))) {
        report_done(worker);
        wait_until_done(worker->team, worker->before);
    }
    worker->alone = alone;
}

/* Doubles the tiles along the coarsest axis that can still be cut, if there is one. Only to give an
 * idle thread work do tiles shrink below their grain. */
static _Bool refine(struct heddle_worker *worker, _Bool idle_threads)
{
    struct heddle_axis *coarsest = NULL;
    for (struct heddle_axis *axis = worker->axis; axis < worker->axis + worker->axes_added; axis++)
        if (axis->size > axis->multiple && (idle_threads || axis->size >= 2 * axis->grain) &&
            (!coarsest || axis->size * coarsest->grain > coarsest->size * axis->grain))
            coarsest = axis;
    if (!coarsest)
        return 0;
    long size = coarsest->size;
    for (long count = 2 * coarsest->count; coarsest->size == size; count *= 2)
        cut(coarsest, count);
    return 1;
}

void heddle_spread(struct heddle_worker *worker, double work)
{
    int threads = worker->team->sized_for;
    work *= worker->team->scale;
    long wanted = threads == 1 ? 1 : heddle_min(TILES_PER_THREAD * (long)threads, HEDDLE_MOST_PARTS / 4);
    if (!forced && work < (double)wanted * TILE_WORK)
        wanted = (long)(work / TILE_WORK);
    for (long tiles = tile_count(worker); tiles > 0 && tiles < wanted; tiles = tile_count(worker))
        if (!refine(worker, forced || tiles % threads != 0))
            break;
    begin_step(worker, 0);
}

long heddle_pace(const struct heddle_worker *worker, long extent, long grain, long largest)
{
    int threads = worker->team->sized_for;
    if (threads == 1)
        return largest;
    /* Threads stand idle while the pipeline fills and drains, for about one tile each. */
    long size = ceil_div(extent, 2 * TILES_PER_THREAD * (long)threads);
    return heddle_min(largest, round_up(heddle_max(size, 1), forced ? 1 : grain));
}

long heddle_batch(double work, long multiple)
{
    return round_up(work > BATCH_WORK ? 1 : (long)(BATCH_WORK / (work > 1 ? work : 1)), multiple);
}

void heddle_pipeline(struct heddle_worker *worker)
{
    struct heddle_axis *axis = worker->axis;
    long extent = axis->end - axis->first;
    if (extent > 0)
        cut(axis, ceil_div(extent, heddle_pace(worker, extent, axis->grain, axis->size)));
    begin_step(worker, 1);
}

/* Takes the next of the `count` tiles in a seat's share, and returns its number there, or -1. */
static long take(const struct heddle_worker *worker, struct seat *seat, long count)
{
    long seen = atomic_load_explicit(&seat->claimed, memory_order_relaxed);
    for (long next; (next = heddle_max(seen, worker->before)) < worker->before + count;)
        if (atomic_compare_exchange_weak(&seat->claimed, &seen, next + 1))
            return next - worker->before;
    return -1;
}

/* A thread has the same share of every step, so that its data stays in its cache, and then helps the
 * others with theirs. */
static long claim_any(struct heddle_worker *worker)
{
    struct heddle_team *team = worker->team;
    long tiles = heddle_parts(worker);
    for (; worker->tried < team->threads; worker->tried++) {
        int owner = (worker->id + worker->tried) % team->threads;
        long first = ceil_div(tiles * owner, team->threads), end = ceil_div(tiles * (owner + 1), team->threads);
        struct seat *seat = &team->seat[owner];
        if (worker->tried > 0) {
            report_done(worker);
            for (int waited = 0; first < end && waited < PATIENCE && seat->claimed <= worker->before;)
                relax(&waited);
            if (tiles_done(team) >= worker->after)
                break;
        }
        long taken = take(worker, seat, end - first);
        if (taken >= 0)
            return first + taken;
    }
    report_done(worker);
    return -1;
}

/* Pipeline tiles finish in order, and each thread holds one, so threads + 1 seats never collide. */
static struct seat *seat_of(const struct heddle_worker *worker, long tile)
{
    return &worker->team->seat[(worker->before + tile) % (worker->team->threads + 1)];
}

static long claim_next(struct heddle_worker *worker)
{
    if (worker->tile >= 0)
        wait_until_done(worker->team, worker->before + worker->tile);
    report_done(worker);
    long tile = take(worker, &worker->team->seat[0], heddle_parts(worker));
    if (tile >= 0) {
        seat_of(worker, tile)->position = LONG_MIN;
        seat_of(worker, tile)->tile = worker->before + tile;
    }
    return tile;
}

_Bool heddle_claim(struct heddle_worker *worker, long *from, long *to)
{
    if (worker->team->threads == 1) {
        worker->tile = worker->tile + 1 < heddle_parts(worker) ? worker->tile + 1 : -1;
    } else if (worker->alone) {
        worker->unreported += worker->tile >= 0;
        worker->tile = worker->id == 0 && worker->tile + 1 < heddle_parts(worker) ? 0 : -1;
    } else {
        worker->unreported += worker->tile >= 0;
        worker->tile = worker->ordered ? claim_next(worker) : claim_any(worker);
    }
    if (worker->tile < 0)
        return 0;
    long rest = worker->tile;
    for (int a = worker->axes - 1; a >= 0; a--) {
        const struct heddle_axis *axis = &worker->axis[a];
        from[a] = axis->first + (a == 0 ? rest : rest % axis->count) * axis->size;
        to[a] = heddle_min(from[a] + axis->size, axis->end);
        if (a > 0)
            rest /= axis->count;
    }
    return 1;
}

long heddle_part(const struct heddle_worker *worker) { return worker->tile; }
long heddle_parts(const struct heddle_worker *worker) { return worker->after - worker->before; }

void heddle_await(struct heddle_worker *worker, long position)
{
    if (worker->tile == 0 || worker->team->threads == 1)
        return;
    const struct seat *ahead = seat_of(worker, worker->tile - 1);
    long own = worker->before + worker->tile;
    for (int waited = 0;
         !(ahead->tile == own - 1 && ahead->position >= position) && tiles_done(worker->team) < own;)
        relax(&waited);
}

void heddle_passed(struct heddle_worker *worker, long position)
{
    if (worker->team->threads > 1)
        atomic_store_explicit(&seat_of(worker, worker->tile)->position, position, memory_order_release);
}
