/* A rank's mirrors are addresses, of which it touches only its own part */

/* What can be done to the runs of a slab at this rank's own addresses. */
enum errand { PACK, UNPACK, SHIFT, CLEAR, TEST_FOR_ZEROS };

/* `other` is a buffer's address, which advances, or the distance to shift by. Returns 0 if a test fails. */
static _Bool each_run(const struct slab *slab, long d, char *at, enum errand errand, long *other)
{
    size_t bytes = (size_t)slab->bytes;
    if (d < slab->dimensions) {
        for (long c = 0; c < slab->count[d]; c++)
            if (!each_run(slab, d + 1, at + c * slab->stride[d], errand, other))
                return 0;
        return 1;
    }
    switch (errand) {
    case PACK:
    case UNPACK:
        memcpy(errand == PACK ? (char *)*other : at, errand == PACK ? at : (char *)*other, bytes);
        *other += slab->bytes;
        return 1;
    case SHIFT:
        memcpy((char *)((long)at + *other), at, bytes);
        return 1;
    case CLEAR:
        memset(at, 0, bytes);
        return 1;
    default:
        return *at == 0 && memcmp(at, at + 1, bytes - 1) == 0;
    }
}

static _Bool visit(const struct slab *slab, enum errand errand, long *other)
{
    return each_run(slab, 0, (char *)slab->address, errand, other);
}

static void fill_mirror(struct mirror *mirror)
{
    char *pages = reserve(mirror->end - mirror->first);
    if (!pages)
        heddle_exhausted();
    mirror->shift = (long)pages - mirror->first;
}

static void drop_mirror(const struct mirror *mirror) { munmap((void *)(mirror->first + mirror->shift), (size_t)(mirror->end - mirror->first)); }

static void move_mirror(const struct object *new, const struct object *old)
{
    int dimensions = dimensions_of(old);
    struct map *lacked = missing(old->state, old->state->owner, rank, dimensions);
    struct map *held = combined(old->state->owner, OUTSIDE, lacked, dimensions);
    boxes list = boxes_of(held, dimensions);
    EACH(box, list) {
        struct slab slab = slab_of(box, &old->grid);
        slab.address += old->mirror.shift;
        visit(&slab, SHIFT, &(long){new->mirror.shift - old->mirror.shift});
    }
    free(list.item);
    release(held);
    release(lacked);
}
