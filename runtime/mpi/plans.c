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
    int peer;
    long order;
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
    _Bool overlaps; /* the interior of this rank's tile needs none of the transfers */
};

enum {
    REPEATS = 16,           /* the use of bytes that a rank works out, as their new owner does */
    INTERIOR = -1,          /* stands for a rank in the claims of that interior */
    FEWEST_COLLECTIVE = 5,  /* ranks for which MPI's collectives beat plain messages */
    LARGEST_GATHER = 1 << 28,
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

static void add_transfers(struct plan *plan, const struct object *object, const struct map *set, enum direction direction, int peer)
{
    boxes list = boxes_of(set, dimensions_of(object));
    EACH(box, list) {
        struct transfer transfer = {slab_of(box, &object->grid), direction, peer, plan->transfers.count};
        transfer.slab.address += object->shift;
        PUSH(plan->transfers, transfer);
    }
    free(list.item);
}

static int by_value(const void *a, const void *b)
{
    const struct box *x = a, *y = b;
    return (x->value > y->value) - (x->value < y->value);
}

/* Adds a transfer from the owner of each part of a map. Several broadcasts become one gather, if that is small enough. */
static void add_from_owners(struct plan *plan, const struct object *object, const struct map *owners, enum direction direction)
{
    int dimensions = dimensions_of(object);
    boxes list = boxes_of(owners, dimensions);
    if (list.count == 0)
        return;
    qsort(list.item, (size_t)list.count, sizeof *list.item, by_value);
    if (direction == BROADCAST && list.item[0].value != list.item[list.count - 1].value && volume_of(owners, dimensions) < LARGEST_GATHER)
        direction = ALL_GATHERED;
    for (long first = 0, end = 0; first < list.count; first = end) {
        long owner = list.item[first].value;
        for (; end < list.count && list.item[end].value == owner; end++)
            list.item[end].value = 1;
        /* The owner spells the same set in the same boxes. */
        struct map *set = map_of_boxes(list.item + first, end - first, dimensions);
        add_transfers(plan, object, set, direction, (int)owner - 1);
        release(set);
    }
    free(list.item);
}

static const struct claim *next_rank(const struct claim *claim, const struct claim *end)
{
    for (long own = claim->rank; claim < end && claim->rank == own;)
        claim++;
    return claim;
}

/* The set that every rank reads of an object, if they all read the same. */
static struct map *read_by_all(const struct claim *claim, const struct claim *end, const struct object *object)
{
    struct map *set = NULL;
    int readers = 0;
    for (; claim < end && ranks >= FEWEST_COLLECTIVE; claim = next_rank(claim, end), readers++) {
        struct map *own = claimed(claim, next_rank(claim, end), object, HEDDLE_READS, 0);
        _Bool same = own && (!set || hash_of(own) == hash_of(set));
        replace(&set, own);
        if (!same)
            break;
    }
    if (readers < ranks)
        replace(&set, NULL);
    return set;
}

/* Plans the transfers for the reads, and returns what this rank receives. */
static struct map *plan_reads(struct plan *plan, const struct object *object, struct state *state, const struct claim *claim, const struct claim *end)
{
    int dimensions = dimensions_of(object);
    struct map *common = read_by_all(claim, end, object), *arriving = NULL;
    if (common) {
        arriving = combined(state->owner, INSIDE, common, dimensions);
        change(&arriving, OUTSIDE, state->everywhere, dimensions);
        add_from_owners(plan, object, arriving, BROADCAST);
        change(&common, INSIDE, state->owner, dimensions);
        change(&state->everywhere, OVERLAID, common, dimensions);
        release(common);
        return arriving;
    }
    struct map *own = matching(state->owner, rank + 1, dimensions);
    for (; claim < end; claim = next_rank(claim, end)) {
        int reader = (int)claim->rank;
        struct map *set = own || reader == rank ? claimed(claim, next_rank(claim, end), object, HEDDLE_READS, 0) : NULL;
        if (reader == rank) {
            arriving = missing(state, set, rank, dimensions);
            add_from_owners(plan, object, arriving, RECEIVED);
            change(&set, INSIDE, arriving, dimensions);
        } else {
            change(&set, INSIDE, own, dimensions);
            change(&set, OUTSIDE, state->everywhere, dimensions);
            change(&set, OUTSIDE, state->copies[reader], dimensions);
            add_transfers(plan, object, set, SENT, reader);
        }
        change(&state->copies[reader], OVERLAID, set, dimensions);
        release(set);
    }
    release(own);
    return arriving;
}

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
