/* The transfers of a plan, as far as they concern this rank */

enum { LARGEST_GATHER = 1 << 28 };

static void add_transfers(struct plan *plan, const struct object *object, const struct map *set, enum direction direction, int peer)
{
    boxes list = boxes_of(set, dimensions_of(object));
    EACH(box, list) {
        struct transfer transfer = {slab_of(box, &object->grid), direction, peer, rank, plan->transfers.count, object};
        transfer.slab.address += object->mirror.shift;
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
