/* What the program's own code asks for, on rank 0. Another thread finds nothing away that it may touch. */

enum { SINGLE_FETCHES = 16 };

_Thread_local int heddle_announced;

static void ask_for(long first, long end, _Bool dropping)
{
    long at = object_after(first);
    if (at == objects.count || objects.item[at]->first >= end)
        return;
    int error = errno;
    struct object *object = objects.item[at];
    EACH_OVERLAPPING(written, first, dropping ? end : LONG_MIN)
        objects.item[written]->edition = 0;
    if (end <= object->end && !(dropping ? object->state->copied : object->state->away))
        return;
    double started = now();
    claim_list.count = 0;
    claim_home(first, end, dropping);
    if (!is_settled(&(double){0}, &(double){0})) {
        /* A loop that goes on asking gets longer and longer stretches. */
        long misses = heddle_max(++object->misses - SINGLE_FETCHES, 0), window = 64 * misses * misses * misses;
        claim_home(heddle_max(first - window, object->first), heddle_min(end + window, object->end), dropping);
        begin_command(SATISFY);
        APPEND_LIST(claim_list);
        issue_for_host();
        /* Once little is left, one more message spares the loop all its other questions. */
        if (window > (object->end - object->first) / 64) {
            begin_command(SATISFY);
            claim_list.count = 0;
            claim_home(object->first, object->end, dropping);
            APPEND_LIST(claim_list);
            issue_for_host();
        }
    }
    pay_rent(now() - started, object->classes);
    errno = error;
}

void heddle_fetch(const volatile void *at, long bytes)
{
    if (in_command)
        ask_for((long)at, (long)at + bytes, 0);
}

void heddle_reclaim(const volatile void *at, long bytes)
{
    if (in_command)
        ask_for((long)at, (long)at + bytes, 1);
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
    if (needed)
        ask_for(first, end, 0);
    if (at < objects.count && objects.item[at]->first < end) {
        begin_command(FREE);
        append(&command, HEDDLE_LIST(first, end), 2);
        issue();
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
