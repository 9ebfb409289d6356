/* What the program's own code asks for, on rank 0. Another thread finds nothing away that it may touch. */

enum { SINGLE_FETCHES = 16, IDLE_QUESTIONS = 4096 };
static const double QUESTION_SECONDS = 5e-9;

_Thread_local int heddle_announced;

static _Bool is_home(long first, long end, _Bool dropping)
{
    claim_list.count = 0;
    claim_home(first, end, dropping);
    return is_settled(&(double){0}, &(double){0});
}

static void ask_for(unsigned long classes, long first, long end, _Bool dropping)
{
    static long idle_questions;
    long at = object_after(first);
    struct object *object = at < objects.count && objects.item[at]->first < end ? objects.item[at] : NULL;
    if (dropping)
        note_change(first, end);
    if (!object || (end <= object->end && !(dropping ? object->state->copied : object->state->away))) {
        if (++idle_questions % IDLE_QUESTIONS == 0)
            pay_rent(IDLE_QUESTIONS * QUESTION_SECONDS, classes);
        return;
    }
    int error = errno;
    double started = now();
    if (!is_home(first, end, dropping)) {
        /* A loop that goes on asking gets longer and longer stretches, and once those are long, all that is left. */
        long misses = heddle_max(++object->misses - SINGLE_FETCHES, 0), window = 64 * misses * misses * misses, size = object->end - object->first;
        window = window > size / 64 ? size : window;
        claim_home(heddle_max(first - window, object->first), heddle_min(end + window, object->end), dropping);
        satisfy_host();
    }
    pay_rent(now() - started, object->classes);
    errno = error;
}

void heddle_fetch(unsigned long classes, const volatile void *at, long bytes)
{
    if (in_command)
        ask_for(classes, (long)at, (long)at + bytes, 0);
}

void heddle_reclaim(unsigned long classes, const volatile void *at, long bytes)
{
    if (in_command)
        ask_for(classes, (long)at, (long)at + bytes, 1);
}

static void ask_for_classes(enum command kind, unsigned long classes)
{
    int error = errno;
    if (in_command && classes & (kind == FETCH_CLASSES ? heddle_away : heddle_copied)) {
        begin_command(kind);
        PUSH(command, (long)classes);
        issue_for_host();
    }
    errno = error;
}

void heddle_fetch_classes(unsigned long classes) { ask_for_classes(FETCH_CLASSES, classes); }
void heddle_reclaim_classes(unsigned long classes) { ask_for_classes(RECLAIM_CLASSES, classes); }

/* Sources with regions call these two for free and realloc. */

static void give_up(void *block, _Bool needed)
{
    if (!in_command || objects.count == 0 || !block)
        return;
    int error = errno;
    long first = (long)block, end = first + (long)malloc_usable_size(block), at = object_after(first);
    if (at == objects.count || objects.item[at]->first >= end)
        return;
    const struct object *object = objects.item[at];
    if (needed)
        ask_for(object->classes, first, end, 0);
    note_change(first, end);
    /* The other ranks need not hear of a small block of which they have nothing. */
    if (end - first >= PAGE || end > object->end || object->state->copied) {
        double started = now();
        if (end - first < PAGE && is_home(first, end, 1))
            pay_rent(now() - started, object->classes);
        else
            free_on_ranks(first, end);
    }
    errno = error;
}

void heddle_free(void *block)
{
    give_up(block, 0);
    free(block);
}

void *heddle_realloc(void *block, size_t bytes)
{
    give_up(block, 1);
    return realloc(block, bytes);
}

static void before_fork(void) { heddle_reclaim_classes(~0UL); }
static void in_child(void) { in_command = 0; }

/* Lets the calling thread spread regions. */
static void take_command(void)
{
    const char *device = getenv("HEDDLE_DEVICE");
    if (ON_DEVICES && device && strcmp(device, "cpu") == 0)
        return;
    pthread_key_t key;
    if (!SIMULATED && pthread_key_create(&key, after_main_thread) == 0)
        pthread_setspecific(key, &foreign_threads);
    forced = is_set("HEDDLE_FORCE");
    in_command = 1;
    pthread_atfork(before_fork, NULL, in_child);
}
