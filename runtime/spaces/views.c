/* A region's memory, as its code describes it */

struct base {
    long pointer, extent, depth;
    unsigned long classes;
    long first, end;               /* the bytes that the region may touch */
    long row_first[2], row_end[2]; /* the subscripts of a table that it uses */
    long temporary, fetched, dropped;
    long set, record, written;     /* in a mesh */
    long steers; /* if not 0, it differs whenever the contents may */
    /* Each rank works these out for itself. */
    long *rows, *local_table;
    void *local;
    _Bool stale; /* its overlap */
};

struct view {
    long base, offset, size, dimensions, stride[HEDDLE_MOST_DIMENSIONS];
};

struct use {
    long view, use, rank, edge[2 * HEDDLE_MOST_DIMENSIONS];
    _Bool whole;
};

static LIST(struct base) bases;
static LIST(struct view) views;
static LIST(struct use) uses;
static claims claim_list;
/* The rank, or the task, whose uses are being noted. */
static long user;
/* What a write counts as. That differs for a tile that is widened by what its neighbours own. */
static int writing = HEDDLE_WRITES;

void heddle_base(const void *pointer, unsigned long classes, long extent)
{
    PUSH(bases, (struct base){.pointer = (long)pointer, .classes = classes, .extent = extent});
}

void heddle_table(const void *pointer, unsigned long classes, int depth)
{
    PUSH(bases, (struct base){.pointer = (long)pointer, .classes = classes, .depth = depth});
}

void heddle_temporary(double bytes)
{
    PUSH(bases, (struct base){.extent = bytes < 0x1p50 ? (long)bytes : 1L << 50, .temporary = 1});
}

void heddle_view(long offset, long size, int dimensions, const long *strides)
{
    struct view view = {bases.count - 1, offset, size, dimensions, {0}};
    for (int d = 0; d < dimensions; d++)
        view.stride[d] = strides[d];
    PUSH(views, view);
}

void heddle_use(int view, int use, const long *edges)
{
    struct use noted = {.view = view, .use = use & HEDDLE_WRITES ? (use & ~HEDDLE_WRITES) | writing : use, .rank = user};
    if (use == HEDDLE_COMBINES)
        noted = (struct use){.view = view, .use = HEDDLE_UPDATES};
    for (long d = 0; d < views.item[view].dimensions; d++) {
        if (edges[2 * d] >= edges[2 * d + 1])
            return;
        noted.edge[2 * d] = edges[2 * d];
        noted.edge[2 * d + 1] = edges[2 * d + 1];
    }
    PUSH(uses, noted);
}

void heddle_use_all(int view, int use) { PUSH(uses, (struct use){.view = view, .use = use, .rank = user, .whole = 1}); }

void *heddle_local(int base) { return bases.item[base].local; }

static struct base *base_of(const struct use *use) { return &bases.item[views.item[use->view].base]; }

/* The range of a use along level `level` of a table, which is [0, 1) if there is no such level. */
static long row_edge(const struct use *use, int level, int side) { return level < base_of(use)->depth ? use->edge[2 * level + side] : side; }

static long row_count(const struct base *base, int level) { return base->row_end[level] - base->row_first[level]; }

static long *row_at(const struct base *base, long i, long j)
{
    return &base->rows[(i - base->row_first[0]) * row_count(base, 1) + j - base->row_first[1]];
}

/* A use of one row, or of memory that has no rows, which starts at `start`. */
static struct slab slab_from(long start, const struct use *use)
{
    const struct view *view = &views.item[use->view];
    struct slab slab = {.address = start + view->offset, .bytes = view->size};
    for (long d = view->dimensions - 1; d >= base_of(use)->depth; d--) {
        slab.address += use->edge[2 * d] * view->stride[d];
        repeat(&slab, use->edge[2 * d + 1] - use->edge[2 * d], view->stride[d]);
    }
    return slab;
}

static long pitch_at(const long *row, long first, long count) { return first + 1 < count ? row[first + 1] - row[first] : 0; }

/* Where the rows stop following one another at equal distances, as malloc tends to place them. */
static long end_of_run(const long *row, long first, long count)
{
    long end = first + 1;
    while (end < count && row[end] - row[end - 1] == pitch_at(row, first, count))
        end++;
    return end;
}

static void add_rows(slabs *list, const struct use *use, const long *row, long count)
{
    for (long first = 0, end; first < count; first = end) {
        end = end_of_run(row, first, count);
        struct slab slab = slab_from(row[first], use);
        repeat(&slab, end - first, pitch_at(row, first, count));
        PUSH(*list, slab);
    }
}

static void add_slabs_of(slabs *list, const struct use *use)
{
    const struct base *base = base_of(use);
    if (use->whole) {
        if (base->first < base->end)
            PUSH(*list, (struct slab){.address = base->first, .bytes = base->end - base->first});
    } else if (base->depth == 0) {
        struct slab slab = slab_from(base->pointer, use);
        add_clipped(list, &slab, base->first, base->end);
    } else if (base->depth == 1) {
        add_rows(list, use, row_at(base, use->edge[0], 0), use->edge[1] - use->edge[0]);
    } else {
        for (long i = use->edge[0]; i < use->edge[1]; i++)
            add_rows(list, use, row_at(base, i, use->edge[2]), use->edge[3] - use->edge[2]);
    }
}

/* Turns the uses into claims. */
static void claim_uses(void)
{
    static slabs list;
    claim_list.count = 0;
    EACH(use, uses) {
        list.count = 0;
        add_slabs_of(&list, use);
        EACH(slab, list)
            PUSH(claim_list, (struct claim){*slab, use->rank, use->use & ~HEDDLE_SURELY});
    }
}

/* On rank 0, reads the entries of a table that the uses go through. */
static void read_table(struct base *base)
{
    for (int level = 0; level < 2; level++) {
        base->row_first[level] = LONG_MAX;
        base->row_end[level] = LONG_MIN;
        EACH(use, uses)
            if (base_of(use) == base) {
                base->row_first[level] = heddle_min(base->row_first[level], row_edge(use, level, 0));
                base->row_end[level] = heddle_max(base->row_end[level], row_edge(use, level, 1));
            }
        if (base->row_first[level] > base->row_end[level])
            base->row_first[level] = base->row_end[level] = 0;
    }
    base->rows = zeroed(row_count(base, 0) * row_count(base, 1) * (long)sizeof(long));
    EACH(use, uses)
        for (long i = row_edge(use, 0, 0); base_of(use) == base && i < row_edge(use, 0, 1); i++)
            for (long j = row_edge(use, 1, 0); j < row_edge(use, 1, 1); j++)
                *row_at(base, i, j) = base->depth == 1 ? (long)((void **)base->pointer)[i] : (long)((void ***)base->pointer)[i][j];
}

/* On rank 0, finds the bytes of a base that the whole region may touch, and says whether they are known to exist. */
static _Bool measure(struct base *base)
{
    static slabs list;
    long first = LONG_MAX, end = LONG_MIN, sure_first = LONG_MAX, sure_end = LONG_MIN;
    _Bool whole = 0;
    if (base->depth > 0)
        read_table(base);
    base->first = LONG_MIN;
    base->end = LONG_MAX;
    EACH(use, uses) {
        list.count = 0;
        whole |= base_of(use) == base && use->whole;
        if (base_of(use) == base && !use->whole)
            add_slabs_of(&list, use);
        EACH(slab, list) {
            first = heddle_min(first, slab->address);
            end = heddle_max(end, end_of(slab));
            sure_first = use->use & HEDDLE_SURELY ? heddle_min(sure_first, slab->address) : sure_first;
            sure_end = use->use & HEDDLE_SURELY ? heddle_max(sure_end, end_of(slab)) : sure_end;
        }
    }
    _Bool sure = !whole && first == sure_first && end == sure_end;
    if (!sure && base->extent == HEDDLE_UNKNOWN_EXTENT) {
        base->first = whole ? 0 : first;
        base->end = whole ? LONG_MAX : end;
        return 0;
    }
    if (!sure) {
        /* The source cannot reach what lies outside its object. A pointer that it does not follow may be null. */
        long extent = base->extent == HEDDLE_ON_HEAP ? (long)malloc_usable_size((void *)base->pointer) : base->pointer ? base->extent : 0;
        first = whole ? base->pointer : heddle_max(first, base->pointer);
        end = whole ? base->pointer + extent : heddle_min(end, base->pointer + extent);
    }
    base->first = first < end ? first : 0;
    base->end = first < end ? end : 0;
    return 1;
}

/* The grid under which a base's views are plainest. */
static struct grid grid_of(const struct base *base)
{
    struct grid grid = {base->depth ? base->first : base->pointer, 1, {1}};
    for (int level = 0; level < base->depth; level++) {
        long step = level == 0 ? row_count(base, 1) : 1, middle = row_count(base, level) / 2 * step;
        if (row_count(base, level) > 1)
            refine(&grid, labs(base->rows[middle] - base->rows[middle - step]));
    }
    EACH(view, views)
        for (long d = base->depth; d < view->dimensions && &bases.item[view->base] == base; d++)
            if (view->stride[d] > view->size)
                refine(&grid, view->stride[d]);
    return grid;
}

/* Gives this rank its pointer for a base, once every base has its object. */
static void localize(struct base *base)
{
    long shift = base->first < base->end ? objects.item[object_after(base->first)]->mirror.shift : 0;
    base->local = (void *)(base->pointer + shift);
    if (base->depth == 0 || rank == 0)
        return;
    long rows = row_count(base, 0) * row_count(base, 1);
    long *table = base->local_table = resized(NULL, (rows + row_count(base, 0)) * (long)sizeof(long));
    for (long r = 0; r < rows; r++)
        table[r] = base->rows[r] + shift;
    for (long i = 0; i < row_count(base, 0); i++)
        table[rows + i] = (long)table + (i * row_count(base, 1) - base->row_first[1]) * (long)sizeof(long);
    base->local = (void *)((long)(base->depth == 1 ? table : table + rows) - base->row_first[0] * (long)sizeof(long));
}

static void drop_bases(void)
{
    EACH(base, bases) {
        free(base->rows);
        free(base->local_table);
    }
    bases.count = views.count = uses.count = user = 0;
}
