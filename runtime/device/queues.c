/* The order of kernels and copies
 *
 * The host runs ahead of its devices. A copy waits for kernels only if one of them uses its buffer, so the data for one
 * kernel moves while another runs. The host's side of a copy is a ring of pinned slots, which its threads fill and empty meanwhile. */

enum { SLOTS = 16, SLOT_BYTES = 1 << 21, LEAST_THREADED = 1 << 19 };

static struct progress {
    int multiprocessors;
    long launched, followed; /* kernels so far, and those that copies come after */
    _Bool copied;            /* since the latest kernel */
    void *mark[QUEUES];
    char *pinned;
    long next;
    struct slot {
        void *mark;
        _Bool busy;
        struct rows home; /* of what is coming, if anything is */
        struct extent extent;
    } slot[SLOTS];
} progress[HEDDLE_MOST_DEVICES];

static _Bool follow(int d, enum queue queue, int other, enum queue leading)
{
    void **mark = &progress[other].mark[leading];
    return (d == other && queue == leading) || (set_mark(other, leading, mark) && follow_mark(d, queue, *mark));
}

/* Precedes a copy to or from a buffer that the launch of that number has used. */
static void before_copy(int d, long launch)
{
    if (launch > progress[d].followed) {
        must(follow(d, COPY, d, WORK));
        progress[d].followed = progress[d].launched;
    }
    progress[d].copied = 1;
}

static void before_launch(int d)
{
    must(!progress[d].copied || follow(d, WORK, d, COPY));
    progress[d].copied = 0;
    progress[d].launched++;
}

static void copy_on_host(struct rows to, struct rows from, struct extent e)
{
    size_t pieces = e.rows > 1 ? e.rows : (e.bytes + PAGE - 1) / PAGE;
#pragma omp parallel for if (e.bytes * e.rows >= LEAST_THREADED)
    for (size_t p = 0; p < pieces; p++)
        if (e.rows > 1)
            memcpy(to.memory + to.offset + p * to.pitch, from.memory + from.offset + p * from.pitch, e.bytes);
        else
            memcpy(to.memory + to.offset + p * PAGE, from.memory + from.offset + p * PAGE, (size_t)heddle_min((long)(e.bytes - p * PAGE), PAGE));
}

static char *memory_of(int d, const struct slot *slot) { return progress[d].pinned + (slot - progress[d].slot) * SLOT_BYTES; }

static void empty_slot(int d, struct slot *slot)
{
    must(!slot->busy || await_mark(slot->mark));
    if (slot->home.memory)
        copy_on_host(slot->home, (struct rows){memory_of(d, slot), 0, slot->extent.bytes}, slot->extent);
    *slot = (struct slot){.mark = slot->mark};
}

/* Starts a copy. The host's rows are free again on return if it goes to the device, and otherwise are filled by end_downloads. */
static void stage(int d, _Bool to_device, struct rows there, struct rows here, struct extent e)
{
    size_t most_rows = e.bytes >= SLOT_BYTES ? 1 : SLOT_BYTES / heddle_max((long)e.bytes, 1);
    for (size_t row = 0; row < e.rows; row += most_rows)
        for (size_t at = 0; at < e.bytes; at += SLOT_BYTES) {
            struct extent piece = {(size_t)heddle_min((long)(e.bytes - at), SLOT_BYTES), (size_t)heddle_min((long)(e.rows - row), (long)most_rows)};
            struct rows home = {here.memory, here.offset + row * here.pitch + at, here.pitch};
            struct slot *slot = &progress[d].slot[progress[d].next++ % SLOTS];
            empty_slot(d, slot);
            if (to_device)
                copy_on_host((struct rows){memory_of(d, slot), 0, piece.bytes}, home, piece);
            else
                slot->home = home;
            must(copy_rows(d, to_device, (struct rows){there.memory, there.offset + row * there.pitch + at, there.pitch}, memory_of(d, slot), piece) &&
                 set_mark(d, COPY, &slot->mark));
            slot->extent = piece;
            slot->busy = 1;
        }
}

static void end_downloads(void)
{
    for (int d = 0; d < devices; d++)
        for (long s = progress[d].next; s < progress[d].next + SLOTS; s++)
            if (progress[d].slot[s % SLOTS].home.memory)
                empty_slot(d, &progress[d].slot[s % SLOTS]);
}

/* Returns a new buffer with a copy of some bytes. */
static void *uploaded(int d, void *data, size_t bytes)
{
    void *buffer;
    must(allocate_buffer(d, bytes + 1, &buffer));
    before_copy(d, 0);
    stage(d, 1, (struct rows){buffer, 0, bytes}, (struct rows){data, 0, bytes}, (struct extent){bytes, 1});
    return buffer;
}
