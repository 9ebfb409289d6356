/* The directory
 *
 * An object is a stretch of rank 0's memory that regions have used. Each other rank has a mirror of it, and
 * touches only the pages of its own part. All ranks make the same changes to the directory in the same
 * order, so none has to ask another where anything is. */

/* Who holds what. A state never changes once an object has it. */
struct state {
    long references;
    unsigned long hash;
    _Bool scattered, away, copied; /* another rank: has written some; alone has some; has any */
    struct map *owner;             /* one more than the last writer of each byte */
    struct map *everywhere;
    /* What each rank has been sent since then. Of other ranks' copies, only those of this one's bytes are known. */
    struct map *copies[];
};

struct object {
    long first, end;
    unsigned long classes;
    struct grid grid;
    struct state *state;
    struct mirror mirror;
    long edition; /* on rank 0: 0 once its contents may have changed */
    long misses;  /* single elements fetched since a region used it */
};

enum { HOME = 1, PAGE = 1 << 16 };

/* Sorted and disjoint. */
static LIST(struct object *) objects;
/* Counts the changes to the objects themselves, after which no earlier plan is valid. */
static unsigned long generation;

volatile unsigned long heddle_away, heddle_copied;

/* Each kind of space has its own way to give a mirror memory, to move this rank's data to a larger one, and to release one. */
static void fill_mirror(struct mirror *mirror);
static void move_mirror(const struct object *new, const struct object *old);
static void drop_mirror(const struct mirror *mirror);

static int dimensions_of(const struct object *object) { return (int)object->grid.dimensions; }

/* Returns a state like `from`, or an empty one, to be changed and then given to an object. */
static struct state *draft(const struct state *from)
{
    struct state *state = zeroed((long)sizeof *state + ranks * (long)sizeof *state->copies);
    state->references = 1;
    if (from) {
        state->owner = shared(from->owner);
        state->everywhere = shared(from->everywhere);
        for (int r = 0; r < ranks; r++)
            state->copies[r] = shared(from->copies[r]);
    }
    return state;
}

static void release_state(struct state *state)
{
    if (!state || --state->references > 0)
        return;
    release(state->owner);
    release(state->everywhere);
    for (int r = 0; r < ranks; r++)
        release(state->copies[r]);
    free(state);
}

/* The part of a set of which `holder` has no valid copy, with the owner of each byte. */
static struct map *missing(const struct state *state, struct map *set, int holder, int dimensions)
{
    struct map *lacked = combined(state->owner, INSIDE, set, dimensions);
    struct map *own = matching(lacked, holder + 1, dimensions);
    change(&lacked, OUTSIDE, own, dimensions);
    change(&lacked, OUTSIDE, state->everywhere, dimensions);
    change(&lacked, OUTSIDE, state->copies[holder], dimensions);
    release(own);
    return lacked;
}

static void set_state(struct object *object, struct state *state)
{
    int dimensions = dimensions_of(object);
    struct map *home = matching(state->owner, HOME, dimensions);
    struct map *away = rank == 0 ? missing(state, state->owner, 0, dimensions) : NULL;
    state->away = away;
    state->scattered = hash_of(home) != hash_of(state->owner);
    state->copied = state->scattered || state->everywhere;
    state->hash = mix(mix(0, hash_of(state->owner)), hash_of(state->everywhere));
    for (int r = 0; r < ranks; r++)
        if (state->copies[r]) {
            state->hash = mix(mix(state->hash, (unsigned long)r), hash_of(state->copies[r]));
            state->copied = 1;
        }
    release(home);
    release(away);
    release_state(object->state);
    object->state = state;
}

/* Records that some bytes have new owners, and so no copies. */
static void overwrite(struct state *state, struct map *owners, int dimensions)
{
    struct map *known = combined(owners, INSIDE, state->owner, dimensions);
    change(&state->owner, OVERLAID, known, dimensions);
    change(&state->everywhere, OUTSIDE, known, dimensions);
    for (int r = 0; r < ranks; r++)
        if (state->copies[r])
            change(&state->copies[r], OUTSIDE, known, dimensions);
    release(known);
}

static struct map *stretch_of(const struct grid *grid, long first, long end)
{
    boxes list = {0};
    add_slab(&list, grid, &(struct slab){.address = first, .bytes = end - first}, HOME);
    return collect(&list, grid);
}

/* The index of the first object that ends after an address. */
static long object_after(long address)
{
    long low = 0, high = objects.count;
    while (low < high) {
        long middle = (low + high) / 2;
        if (objects.item[middle]->end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define EACH_OVERLAPPING(at, from, to) for (long at = object_after(from); at < objects.count && objects.item[at]->first < (to); at++)

static void remove_object(long at)
{
    struct object *object = objects.item[at];
    if (object->mirror.end > object->mirror.first)
        drop_mirror(&object->mirror);
    release_state(object->state);
    free(object);
    memmove(&objects.item[at], &objects.item[at + 1], (size_t)(--objects.count - at) * sizeof object);
    generation++;
}

/* Gives a new object a mirror: that of `old` if it is large enough, or one with room to grow. */
static void mirror(struct object *object, struct object *old)
{
    if (rank == 0 && !ON_DEVICES)
        return;
    if (old && old->mirror.first <= object->first && object->end <= old->mirror.end) {
        object->mirror = old->mirror;
        old->mirror.end = old->mirror.first;
        return;
    }
    long room = (object->end - object->first) / 16;
    object->mirror.first = heddle_floor_div(object->first - room, PAGE) * PAGE;
    object->mirror.end = ceil_div(object->end + room, PAGE) * PAGE;
    fill_mirror(&object->mirror);
}

static void add_regridded(struct map **to, const struct map *map, const struct object *old, const struct object *new)
{
    struct map *moved = regridded(map, &old->grid, &new->grid);
    change(to, OVERLAID, moved, dimensions_of(new));
    release(moved);
}

/* Takes what is known of an old object, and this rank's data, into one that covers it. */
static void absorb(struct object *new, struct state *state, const struct object *old)
{
    add_regridded(&state->owner, old->state->owner, old, new);
    add_regridded(&state->everywhere, old->state->everywhere, old, new);
    for (int r = 0; r < ranks; r++)
        add_regridded(&state->copies[r], old->state->copies[r], old, new);
    new->classes |= old->classes;
    if (old->mirror.end > old->mirror.first)
        move_mirror(new, old);
}

static _Bool has_strides(const struct grid *grid, const struct grid *wanted)
{
    long found = 0;
    for (long d = 0; d < grid->dimensions && found < wanted->dimensions; d++)
        found += grid->stride[d] == wanted->stride[found];
    return found == wanted->dimensions;
}

/* Makes one object cover [first, end), under the given grid unless data lies about under a finer one. */
static void cover(long first, long end, struct grid grid, unsigned long classes)
{
    long at = object_after(first), beyond = at;
    struct object *largest = NULL;
    for (; beyond < objects.count && objects.item[beyond]->first < end; beyond++)
        if (!largest || objects.item[beyond]->end - objects.item[beyond]->first > largest->end - largest->first)
            largest = objects.item[beyond];
    if (largest) {
        if (has_strides(&largest->grid, &grid) || (largest->state->scattered && largest->grid.dimensions >= grid.dimensions))
            grid = largest->grid;
        largest->classes |= classes;
        largest->misses = 0;
        if (largest->first <= first && end <= largest->end && memcmp(&grid, &largest->grid, sizeof grid) == 0)
            return;
        first = heddle_min(first, objects.item[at]->first);
        end = heddle_max(end, objects.item[beyond - 1]->end);
    }
    struct object *object = zeroed(sizeof *object);
    struct state *state = draft(NULL);
    *object = (struct object){.first = first, .end = end, .classes = classes, .grid = grid};
    state->owner = stretch_of(&grid, first, end);
    mirror(object, largest);
    while (beyond-- > at) {
        absorb(object, state, objects.item[beyond]);
        remove_object(beyond);
    }
    set_state(object, state);
    PUSH(objects, object);
    memmove(&objects.item[at + 1], &objects.item[at], (size_t)(objects.count - 1 - at) * sizeof object);
    objects.item[at] = object;
    generation++;
}

/* Records that nothing in [first, end) is needed any more. If it is `freed`, the mirrors give their pages back. */
static void forget(long first, long end, _Bool freed)
{
    EACH_OVERLAPPING(at, first, end) {
        struct object *object = objects.item[at];
        if (freed && first <= object->first && object->end <= end) {
            remove_object(at--);
            continue;
        }
        object->edition = 0;
        struct state *state = draft(object->state);
        struct map *set = stretch_of(&object->grid, first, end);
        overwrite(state, set, dimensions_of(object));
        set_state(object, state);
        release(set);
        long low = ceil_div(heddle_max(first, object->first), PAGE) * PAGE, high = heddle_min(end, object->end) / PAGE * PAGE;
        if (freed && object->mirror.shift && low < high)
            madvise((void *)(low + object->mirror.shift), (size_t)(high - low), MADV_DONTNEED);
    }
}

/* Tells the program's own code which classes of data it must ask for. */
static void publish(void)
{
    unsigned long away = 0, copied = 0;
    EACH(each, objects) {
        struct object *object = *each;
        away |= object->state->away ? object->classes : 0;
        copied |= object->state->copied ? object->classes : 0;
    }
    heddle_away = away;
    heddle_copied = copied;
}
