/* Races
 *
 * A cost model can be wrong. Where the kernel and the original loops give the same bits, a region
 * that is called often times a few calls of each, and then runs the faster until the next race. */

enum {
    RACES = 64,       /* regions that are kept track of */
    FIRST_RACE = 128, /* calls, enough that a slow original costs little */
    HEATS = 4,        /* calls of each contender */
};

struct race {
    const char *region;
    long calls, next;     /* next: the call that begins a race */
    double work, started; /* of the call being timed */
    double best[2];       /* seconds for an operation: the kernel's, and the original's */
    _Bool original_won;
};

/* Only the first thread to ask holds races. */
static struct race races[RACES];
/* The other threads go by its verdicts. */
static const char *_Atomic losers[RACES];
static atomic_bool has_judge;
static _Thread_local _Bool is_judge, last_start_timed;
static _Thread_local struct race *being_timed;

static size_t place_of(const char *region) { return (size_t)region / 4 % RACES; }

static _Bool is_known_to_lose(const char *region) { return region && losers[place_of(region)] == region; }

static struct race *race_of(const char *region)
{
    if (!is_judge && (has_judge || !(is_judge = !atomic_exchange(&has_judge, 1))))
        return NULL;
    struct race *race = &races[place_of(region)];
    if (race->region != region && race != being_timed)
        *race = (struct race){.region = region, .next = FIRST_RACE};
    return race->region == region ? race : NULL;
}

/* Counts a call, and says whether the original loops should make it. One call is timed at a time. */
static _Bool original_runs(struct race *race, double work)
{
    long heat = race->calls - race->next;
    if (heat >= 0 && being_timed)
        return race->original_won;
    race->calls++;
    if (heat < 0)
        return race->original_won;
    if (heat % HEATS == 0)
        race->best[heat / HEATS] = __builtin_inf();
    being_timed = race;
    race->work = work;
    race->started = now();
    return heat >= HEATS;
}

void heddle_stop_clock(void)
{
    struct race *race = being_timed;
    long heat = race->calls - 1 - race->next;
    double pace = (now() - race->started) / race->work, *best = &race->best[heat / HEATS];
    being_timed = NULL;
    if (pace < *best)
        *best = pace;
    /* The original's first call finds the data in other cores' caches, which explains only so much. */
    if (heat == 2 * HEATS - 1 || (heat >= HEATS && race->best[1] > 2 * race->best[0])) {
        race->original_won = race->best[1] < 0.97 * race->best[0];
        losers[race - races] = race->original_won ? race->region : NULL;
        race->next = race->original_won ? 3 * race->calls / 2 : 8 * race->calls;
    }
}
