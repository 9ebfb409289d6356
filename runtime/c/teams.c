/* Teams */

/* OpenMP waits for every thread at both ends of a parallel section, which takes milliseconds when
 * another program has a thread's core. After such a stall, regions too short to make up for another
 * run on one thread for a while, which bounds the share of time lost. */
static void note_stall(double stall, double busy)
{
    if (stall > LEAST_STALL_NS * 1e-9 && stall > busy / 2) {
        crowded_work = (long)(stall * 1e9 * OPERATIONS_PER_NS);
        crowded_until = (long)((now() + PAUSE_PER_STALL * stall) * 1e9);
    }
}

static int threads_wanted(double work, double steps)
{
    /* Step after step, threads wait for the lines that others have written. */
    double busy = work / steps / (forced ? FORCED_TILE_WORK : steps > FEW_STEPS ? 4 * TILE_WORK : TILE_WORK);
    if (!(busy >= 2) || in_forked_child || omp_in_parallel())
        return 1;
    return busy >= omp_get_max_threads() ? omp_get_max_threads() : (int)busy;
}

static _Bool is_cold(void) { return !forced && forgone_ns < COLD_NS; }

/* Linux may start a thread on its creator's core, and leave the two to take turns for milliseconds while OpenMP
 * spins. With one thread more than there are cores it sleeps instead, and those that were misplaced move. */
static void create_threads(void)
{
    int threads = omp_get_max_threads(), home = sched_getcpu();
    cpu_set_t allowed, others;
    forgone_ns = COLD_NS;
    if (omp_get_proc_bind() != omp_proc_bind_false || home < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR(home, &others);
#pragma omp parallel num_threads(threads + (threads == CPU_COUNT(&allowed)))
    if (omp_get_thread_num() % threads != 0 && sched_getcpu() == home && sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static int threads_for(double work, double steps)
{
    int threads = threads_wanted(work, steps);
    if (threads == 1 || forced)
        return threads;
    if (is_cold() ? work < COLD_WORK : work < (double)crowded_work && now() * 1e9 < (double)crowded_until)
        return 1;
    if (is_cold())
        create_threads();
    return threads;
}

/* Short regions run alone until they have lost about what creating the threads costs. */
static void note_forgone(double seconds)
{
    if ((forgone_ns += (long)(seconds * 1e9)) >= COLD_NS)
        create_threads();
}

int heddle_threads_for(double work) { return threads_for(work, 1); }

static struct heddle_team *new_team(int threads, double shared_bytes, double bytes_per_thread)
{
    if (!affordable(shared_bytes + threads * bytes_per_thread))
        return NULL;
    size_t head = sizeof(struct heddle_team) + (size_t)(threads + 1) * sizeof(struct seat);
    size_t shared = (size_t)round_up((long)shared_bytes, LINE);
    size_t own = (size_t)round_up((long)bytes_per_thread, LINE);
    char *allocation = malloc(LINE + head + shared + (size_t)threads * own);
    if (!allocation)
        return NULL;
    char *memory = allocation + (LINE - (size_t)allocation % LINE);
    struct heddle_team *team = memset(memory, 0, threads > 1 ? head : sizeof *team);
    team->allocation = allocation;
    team->threads = threads;
    team->shared = memory + head;
    team->own = team->shared + shared;
    team->own_bytes = own;
    for (int s = 0; s <= threads && threads > 1; s++)
        atomic_init(&team->seat[s].tile, -1);
    if (threads > 1)
        fegetenv(&team->environment);
    return team;
}

/* Until a region has been timed, a guess is taken to be far too low: threads cost it little, once, unless its steps are many. */
static double scale_from(double *lesson, double steps)
{
    double scale;
    __atomic_load(lesson, &scale, __ATOMIC_RELAXED);
    if (scale != HEDDLE_GUESSED)
        return scale;
    return steps > FEW_STEPS ? 1 + UNTIMED_SCALE * FEW_STEPS / steps : UNTIMED_SCALE;
}

static void learn(const struct heddle_team *team)
{
    double seconds = team->threads > 1 ? team->busy * team->threads : now() - team->started;
    double scale = (seconds * 1e9 + 1) * SCALAR_OPERATIONS_PER_NS / team->work;
    __atomic_store(team->lesson, &scale, __ATOMIC_RELAXED);
}

_Bool heddle_pays(double work, double steps) { return forced || work >= steps * MIN_STEP_WORK; }

struct heddle_team *heddle_start(const char *name, const char *file, int line, _Bool safe,
                                 enum heddle_results results, double work, double *lesson, double steps,
                                 double shared_bytes, double bytes_per_thread)
{
    int error = errno;
    safe = safe && !traps_enabled();
    struct record *record = counting && name ? count_call(name, file, line, safe) : NULL;
    struct heddle_team *team = NULL;
    double scale = scale_from(lesson, steps);
    _Bool wanted = safe && (!name || heddle_pays(work, steps));
    _Bool cold = is_cold() && scale * work >= MIN_WORK && threads_wanted(scale * work, steps) > 1;
    _Bool may_race = wanted && results == HEDDLE_IDENTICAL && !forced && !cold;
    struct race *race = may_race ? race_of(name) : NULL;
    const struct race *timed_outside = being_timed;
    if (wanted && !(race ? original_runs(race, work) : may_race && is_known_to_lose(name)))
        team = new_team(forced || scale * work >= MIN_WORK ? threads_for(scale * work, steps) : 1, shared_bytes, bytes_per_thread);
    last_start_timed = being_timed != timed_outside;
    if (team) {
        /* A call that is short even by its count is not worth two looks at the clock. */
        team->lesson = work >= MIN_WORK || (work > 0 && scale > 1) ? lesson : NULL;
        team->work = work;
        team->scale = results == HEDDLE_REGROUPED ? 1 : scale;
        team->sized_for = results == HEDDLE_REGROUPED ? REPEATABLE_THREADS : team->threads;
        atomic_init(&team->error, error);
        team->record = record;
        team->cold = cold;
        team->timed = last_start_timed;
        team->started = record || team->lesson || team->threads > 1 || cold ? now() : 0;
    }
    errno = error;
    return team;
}

int heddle_declined(void) { return -last_start_timed; }

int heddle_threads(const struct heddle_team *team) { return team->threads; }

extern void *__libc_malloc(size_t) __attribute__((weak));
extern void __libc_free(void *) __attribute__((weak));

/* glibc gives large blocks back to the system as they are freed, so a program that allocates its temporaries in every
 * step faults them in again each time, and interrupts all its threads to do so. Once it has seen one block freed, it
 * keeps those that are smaller, unless the user has set its limits. */
static void keep_freed_memory(void)
{
    static atomic_int teams;
    if (teams < TEAMS_OF_A_TIME_LOOP && ++teams == TEAMS_OF_A_TIME_LOOP && __libc_malloc && __libc_free)
        __libc_free(__libc_malloc(LARGEST_KEPT));
}

void heddle_finish(struct heddle_team *team)
{
    int error = team->error, raised = team->raised ? team->raised & ~fetestexcept(FE_ALL_EXCEPT) : 0;
    if (raised)
        feraiseexcept(raised);
    if (team->record)
        count_run(team->record, now() - team->started);
    if (team->lesson)
        learn(team);
    if (team->threads > 1) {
        note_stall(now() - team->started - team->busy, team->busy);
        keep_freed_memory();
    }
    if (team->cold)
        note_forgone(now() - team->started);
    if (team->timed)
        heddle_stop_clock();
    free(team->allocation);
    errno = error;
}

void heddle_join(struct heddle_worker *worker, struct heddle_team *team)
{
    int id = team->threads > 1 ? omp_get_thread_num() : 0;
    *worker = (struct heddle_worker){
        .team = team, .id = id, .shared = team->shared, .own = team->own + (size_t)id * team->own_bytes};
    if (id != 0) {
        fegetenv(&team->seat[id].environment);
        fesetenv(&team->environment);
    } else if (team->threads > 1) {
        team->busy = -now();
    }
    team->seat[id].error = errno;
    errno = 0;
}

void heddle_leave(struct heddle_worker *worker)
{
    struct heddle_team *team = worker->team;
    if (errno)
        atomic_store_explicit(&team->error, errno, memory_order_relaxed);
    errno = team->seat[worker->id].error;
    if (worker->id != 0) {
        team->raised |= fetestexcept(FE_ALL_EXCEPT);
        fesetenv(&team->seat[worker->id].environment);
    } else if (team->threads > 1) {
        team->busy += now();
    }
}

void heddle_report_roots(long negative)
{
    if (negative < 0 && math_errhandling & MATH_ERRNO)
        errno = EDOM;
}

static void *carve(char **unused, long bytes)
{
    char *piece = *unused;
    *unused += round_up(bytes, LINE);
    return piece;
}

void *heddle_shared(struct heddle_worker *worker, long bytes) { return carve(&worker->shared, bytes); }
void *heddle_own(struct heddle_worker *worker, long bytes) { return carve(&worker->own, bytes); }
