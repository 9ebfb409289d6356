/* Plans
 *
 * A round is some claims on memory by ranks that then run at the same time. Its plan says what this rank
 * sends and receives first, and what the directory holds afterwards. */

struct claim {
    struct slab slab;
    long rank, use;
};

typedef LIST(struct claim) claims;

enum direction { SENT, RECEIVED, BROADCAST, ALL_GATHERED };

/* A slab at this rank's own addresses. For the last two directions, `peer` is its owner. */
struct transfer {
    struct slab slab;
    enum direction direction;
    int peer, party; /* the party is this rank, or a space that it acts for */
    long order;
    const struct object *object;
};

struct outcome {
    struct object *object;
    struct state *state;
};

struct plan {
    unsigned long key, last_use;
    LIST(struct transfer) transfers;
    LIST(struct outcome) outcomes;
    longs task_ranks;
    _Bool clashes;  /* two ranks may write the same bytes, so they must take turns */
    _Bool on_one_device;
    _Bool overlaps; /* the interior of this rank's tile needs none of the transfers */
};

enum {
    REPEATS = 16,           /* the use of bytes that a rank works out, as their new owner does */
    INTERIOR = -1,          /* stands for a rank in the claims of that interior */
    FEWEST_COLLECTIVE = 5,  /* ranks for which MPI's collectives beat plain messages */
};

static void clear_plan(struct plan *plan)
{
    EACH(outcome, plan->outcomes)
        release_state(outcome->state);
    free(plan->transfers.item);
    free(plan->outcomes.item);
    free(plan->task_ranks.item);
    *plan = (struct plan){0};
}

static _Bool concerns(const struct claim *claim, const struct object *object)
{
    return claim->slab.address < object->end && object->first < end_of(&claim->slab);
}

/* What the claims that have all the bits of `use` take of an object, as a set or with one more than each one's rank. */
static struct map *claimed(const struct claim *claim, const struct claim *end, const struct object *object, long use, _Bool by_rank)
{
    boxes list = {0};
    for (; claim < end; claim++)
        if ((claim->use & use) == use && concerns(claim, object))
            add_slab(&list, &object->grid, &claim->slab, by_rank && (claim->use & HEDDLE_AGREES) != HEDDLE_AGREES ? claim->rank + 1 : 1);
    return collect(&list, &object->grid);
}

static const struct claim *next_rank(const struct claim *claim, const struct claim *end)
{
    for (long own = claim->rank; claim < end && claim->rank == own;)
        claim++;
    return claim;
}

/* Plans the transfers for the reads, and returns what this rank receives. */
static struct map *plan_reads(struct plan *plan, const struct object *object, struct state *state, const struct claim *claim, const struct claim *end);

static void plan_writes(struct plan *plan, const struct object *object, struct state *state, const struct claim *first, const struct claim *end)
{
    int dimensions = dimensions_of(object);
    struct map *owners = claimed(first, end, object, HEDDLE_WRITES, 1), *agreed = claimed(first, end, object, HEDDLE_AGREES, 0);
    long excess = volume_of(agreed, dimensions) - volume_of(owners, dimensions);
    for (const struct claim *claim = first; owners && claim < end; claim = next_rank(claim, end)) {
        struct map *set = claimed(claim, next_rank(claim, end), object, HEDDLE_WRITES, 0);
        change(&set, OUTSIDE, agreed, dimensions);
        excess += volume_of(set, dimensions);
        release(set);
    }
    plan->clashes |= excess != 0;
    overwrite(state, owners, dimensions);
    change(&state->everywhere, OVERLAID, agreed, dimensions);
    release(owners);
    release(agreed);
}

/* What a rank works out for itself is as good as a copy. */
static void plan_repeats(const struct object *object, struct state *state, const struct claim *claim, const struct claim *end)
{
    int dimensions = dimensions_of(object);
    for (; claim < end; claim = next_rank(claim, end)) {
        struct map *set = claimed(claim, next_rank(claim, end), object, REPEATS, 0);
        struct map *own = set ? matching(state->owner, rank + 1, dimensions) : NULL;
        change(&set, claim->rank == rank ? OUTSIDE : INSIDE, own, dimensions);
        change(&state->copies[claim->rank], OVERLAID, set, dimensions);
        release(own);
        release(set);
    }
}

static void plan_object(struct plan *plan, struct object *object, const struct claim *first, const struct claim *end)
{
    const struct claim *interior = first;
    while (first < end && first->rank == INTERIOR)
        first++;
    struct object after = *object;
    struct state *state = draft(object->state);
    struct map *arriving = plan_reads(plan, object, state, first, end), *early = claimed(interior, first, object, 0, 0);
    change(&early, INSIDE, arriving, dimensions_of(object));
    plan->overlaps &= !early;
    release(early);
    release(arriving);
    plan_writes(plan, object, state, first, end);
    plan_repeats(object, state, first, end);
    after.state = NULL;
    set_state(&after, state);
    PUSH(plan->outcomes, (struct outcome){object, state});
}

static int by_rank(const void *a, const void *b)
{
    const struct claim *x = a, *y = b;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

/* Both ends of a message list its slabs in one order. */
static int by_message(const void *a, const void *b)
{
    const struct transfer *x = a, *y = b;
    if (x->direction != y->direction)
        return (int)x->direction - (int)y->direction;
    return x->peer != y->peer ? x->peer - y->peer : (x->order > y->order) - (x->order < y->order);
}

/* Fills in a plan, and sorts the claims by rank. */
static void make_plan(struct plan *plan, struct claim *first, long count)
{
    if (count == 0)
        return;
    qsort(first, (size_t)count, sizeof *first, by_rank);
    plan->overlaps = first->rank == INTERIOR;
    _Bool *concerned = zeroed(objects.count);
    for (const struct claim *claim = first; claim < first + count; claim++)
        EACH_OVERLAPPING(at, claim->slab.address, end_of(&claim->slab))
            concerned[at] |= claim->rank != INTERIOR;
    for (long at = 0; at < objects.count; at++)
        if (concerned[at])
            plan_object(plan, objects.item[at], first, first + count);
    free(concerned);
    if (plan->transfers.count)
        qsort(plan->transfers.item, (size_t)plan->transfers.count, sizeof *plan->transfers.item, by_message);
    plan->overlaps &= plan->transfers.count > 0;
}

static void adopt(const struct plan *plan)
{
    EACH(outcome, plan->outcomes) {
        outcome->state->references++;
        release_state(outcome->object->state);
        outcome->object->state = outcome->state;
    }
}

static void start_transfers(const struct plan *plan);
static void finish_transfers(void);

/* Runs a round that has no work of its own. */
static void satisfy(struct claim *first, long count)
{
    struct plan plan = {0};
    make_plan(&plan, first, count);
    start_transfers(&plan);
    finish_transfers();
    adopt(&plan);
    clear_plan(&plan);
}

enum command { RUN, SATISFY, FETCH_CLASSES, RECLAIM_CLASSES, FREE, WAKE, LEAVE, STOP };

static long bytes_sent;

/* What a region did besides its stores. */
struct report {
    long bytes;
    int error, raised;
};
