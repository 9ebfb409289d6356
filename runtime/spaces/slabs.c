/* Slabs and grids
 *
 * Memory is named by its addresses on rank 0. A slab is a run of bytes that repeats at some strides. A
 * grid gives addresses coordinates, under which the slabs of an array's own shape are single boxes. */

struct slab {
    long address, bytes, dimensions;
    long count[HEDDLE_MOST_DIMENSIONS], stride[HEDDLE_MOST_DIMENSIONS]; /* the longest stride first */
};

typedef LIST(struct slab) slabs;

/* Each stride divides the one before, and the last is 1. */
struct grid {
    long origin, dimensions, stride[HEDDLE_MOST_DIMENSIONS + 1];
};

/* Repeats a slab `count` times, and keeps it in its simplest form. */
static void repeat(struct slab *slab, long count, long stride)
{
    if (count == 1 || stride == 0)
        return;
    if (stride < 0) {
        slab->address += (count - 1) * stride;
        stride = -stride;
    }
    long d = slab->dimensions++;
    for (; d > 0 && slab->stride[d - 1] < stride; d--) {
        slab->count[d] = slab->count[d - 1];
        slab->stride[d] = slab->stride[d - 1];
    }
    slab->count[d] = count;
    slab->stride[d] = stride;
    for (d = slab->dimensions - 1; d >= 0 && slab->stride[d] <= slab->bytes; d--) {
        slab->bytes += (slab->count[d] - 1) * slab->stride[d];
        slab->dimensions--;
    }
}

static long end_of(const struct slab *slab)
{
    long end = slab->address + slab->bytes;
    for (long d = 0; d < slab->dimensions; d++)
        end += (slab->count[d] - 1) * slab->stride[d];
    return end;
}

static long bytes_in(const struct slab *slab)
{
    long bytes = slab->bytes;
    for (long d = 0; d < slab->dimensions; d++)
        bytes *= slab->count[d];
    return bytes;
}

/* The repeats [first, end) along a slab's longest stride, or those bytes of a single run. */
static struct slab slice(const struct slab *slab, long first, long end)
{
    if (slab->dimensions == 0)
        return (struct slab){.address = slab->address + first, .bytes = end - first};
    struct slab part = {.address = slab->address + first * slab->stride[0], .bytes = slab->bytes};
    for (long d = slab->dimensions - 1; d >= 0; d--)
        repeat(&part, d == 0 ? end - first : slab->count[d], slab->stride[d]);
    return part;
}

static void halve(const struct slab *slab, struct slab half[2])
{
    long count = slab->dimensions ? slab->count[0] : slab->bytes;
    half[0] = slice(slab, 0, count / 2);
    half[1] = slice(slab, count / 2, count);
}

/* Adds the part of a slab that lies in [first, end). */
static void add_clipped(slabs *list, const struct slab *slab, long first, long end)
{
    struct slab half[2];
    if (slab->address >= end || end_of(slab) <= first)
        return;
    if (slab->address >= first && end_of(slab) <= end) {
        PUSH(*list, *slab);
    } else if (slab->dimensions == 0) {
        PUSH(*list, slice(slab, heddle_max(first - slab->address, 0), heddle_min(end - slab->address, slab->bytes)));
    } else {
        halve(slab, half);
        add_clipped(list, &half[0], first, end);
        add_clipped(list, &half[1], first, end);
    }
}

/* Adds a stride to a grid, if it fits among the others. */
static void refine(struct grid *grid, long stride)
{
    long d = 0;
    while (d < grid->dimensions && grid->stride[d] > stride)
        d++;
    if (d == grid->dimensions || grid->dimensions > HEDDLE_MOST_DIMENSIONS || stride == grid->stride[d] ||
        stride % grid->stride[d] != 0 || (d > 0 && grid->stride[d - 1] % stride != 0))
        return;
    memmove(&grid->stride[d + 1], &grid->stride[d], (size_t)(grid->dimensions++ - d) * sizeof stride);
    grid->stride[d] = stride;
}

static long extent_along(const struct grid *grid, long d) { return d == 0 ? LONG_MAX : grid->stride[d - 1] / grid->stride[d]; }

/* Adds the boxes of the bytes [first, end) of a cell whose coordinates before `d` are in `box`. */
static void add_run(boxes *list, const struct grid *grid, struct box box, long d, long first, long end)
{
    long stride = grid->stride[d], low = ceil_div(first, stride), high = heddle_floor_div(end, stride);
    for (long at = first, cell; at < end; at = box.end[d] * stride) {
        box.first[d] = cell = heddle_floor_div(at, stride);
        if (cell < low || cell >= high) {
            box.end[d] = cell + 1;
            add_run(list, grid, box, d + 1, at - cell * stride, heddle_min(end - cell * stride, stride));
            continue;
        }
        box.end[d] = high;
        for (long inner = d + 1; inner < grid->dimensions; inner++) {
            box.first[inner] = 0;
            box.end[inner] = extent_along(grid, inner);
        }
        PUSH(*list, box);
    }
}

/* Stretches a box over a slab's repeats, if it stays a box. */
static _Bool stretch(struct box *box, const struct grid *grid, const struct slab *slab)
{
    for (long s = 0, d = 0; s < slab->dimensions; s++) {
        while (grid->stride[d] > slab->stride[s])
            d++;
        if (grid->stride[d] != slab->stride[s] || box->end[d] != box->first[d] + 1 ||
            box->first[d] + slab->count[s] > extent_along(grid, d))
            return 0;
        box->end[d] = box->first[d] + slab->count[s];
    }
    return 1;
}

static void add_slab(boxes *list, const struct grid *grid, const struct slab *slab, long value)
{
    long before = list->count, offset = slab->address - grid->origin;
    add_run(list, grid, (struct box){.value = value}, 0, offset, offset + slab->bytes);
    for (long b = before; b < list->count; b++)
        if (!stretch(&list->item[b], grid, slab)) {
            struct slab half[2];
            list->count = before;
            halve(slab, half);
            add_slab(list, grid, &half[0], value);
            add_slab(list, grid, &half[1], value);
            return;
        }
}

/* Makes a map of the boxes, and empties the list. */
static struct map *collect(boxes *list, const struct grid *grid)
{
    struct map *map = map_of_boxes(list->item, list->count, (int)grid->dimensions);
    free(list->item);
    *list = (boxes){0};
    return map;
}

static struct slab slab_of(const struct box *box, const struct grid *grid)
{
    struct slab slab = {.address = grid->origin, .bytes = 1};
    for (long d = grid->dimensions - 1; d >= 0; d--) {
        slab.address += box->first[d] * grid->stride[d];
        repeat(&slab, box->end[d] - box->first[d], grid->stride[d]);
    }
    return slab;
}

static struct map *regridded(const struct map *map, const struct grid *from, const struct grid *to)
{
    boxes old = boxes_of(map, (int)from->dimensions), new = {0};
    EACH(box, old) {
        struct slab slab = slab_of(box, from);
        add_slab(&new, to, &slab, box->value);
    }
    free(old.item);
    return collect(&new, to);
}
