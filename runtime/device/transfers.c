/* The devices' mirrors, and what moves between them and the host. Space s is device s - 1. */

static long bytes_sent;

/* The devices' copies of the tables of the region in hand. */
struct table {
    int base, device;
    void *buffer;
};

static LIST(struct table) tables;

/* Once a region is under way, there is no going back to the CPU. */
static void must(_Bool succeeded)
{
    if (succeeded)
        return;
    fflush(NULL);
    dprintf(STDERR_FILENO, "heddle: a device has failed: %s returned %d\n", failed_call, failed_status);
    _exit(EXIT_FAILURE);
}

static void leave_devices(void)
{
    claims all = {0};
    EACH(each, objects)
        PUSH(all, (struct claim){{.address = (*each)->first, .bytes = (*each)->end - (*each)->first}, 0, HEDDLE_UPDATES});
    satisfy(all.item, all.count);
    free(all.item);
    devices_are = GIVEN_UP;
}

static void give_up_devices(const char *why)
{
    if (failed_call)
        dprintf(STDERR_FILENO, "heddle: %s (%s returned %d), so the program runs on the CPU\n", why, failed_call, failed_status);
    else
        dprintf(STDERR_FILENO, "heddle: %s, so the program runs on the CPU\n", why);
    leave_devices();
}

static void fill_mirror(struct mirror *mirror)
{
    for (int d = 0; d < ranks - 1 && devices_are == AWAKE; d++)
        if (!allocate_buffer(d, (size_t)(mirror->end - mirror->first), &mirror->buffer[d]))
            give_up_devices("a device has too little memory");
}

static void drop_mirror(const struct mirror *mirror)
{
    for (int d = 0; d < ranks - 1; d++)
        must(!mirror->buffer[d] || free_buffer(d, mirror->buffer[d]));
}

static void move_mirror(const struct object *new, const struct object *old)
{
    for (int d = 0; d < ranks - 1 && old->state->copied; d++)
        must(copy_within(d, new->mirror.buffer[d], (size_t)(old->first - new->mirror.first), old->mirror.buffer[d],
                         (size_t)(old->first - old->mirror.first), (size_t)(old->end - old->first)));
}

/* The host knows of every copy, so each reader gets just what it lacks. */
static struct map *plan_reads(struct plan *plan, const struct object *object, struct state *state, const struct claim *claim, const struct claim *end)
{
    int dimensions = dimensions_of(object);
    for (; claim < end; claim = next_rank(claim, end)) {
        int reader = (int)claim->rank;
        struct map *set = claimed(claim, next_rank(claim, end), object, HEDDLE_READS, 0), *lacked = missing(state, set, reader, dimensions);
        boxes list = boxes_of(lacked, dimensions);
        EACH(box, list)
            PUSH(plan->transfers, (struct transfer){slab_of(box, &object->grid), RECEIVED, (int)box->value - 1, reader, plan->transfers.count, object});
        change(&set, INSIDE, lacked, dimensions);
        change(&state->copies[reader], OVERLAID, set, dimensions);
        free(list.item);
        release(lacked);
        release(set);
    }
    return NULL;
}

static void copy_slab(const struct slab *slab, const struct mirror *mirror, int d, _Bool to_device)
{
    /* Drivers take pitches as ints. */
    if (slab->dimensions > 1 || (slab->dimensions == 1 && slab->stride[0] > INT_MAX)) {
        for (long c = 0; c < slab->count[0]; c++) {
            struct slab part = slice(slab, c, c + 1);
            copy_slab(&part, mirror, d, to_device);
        }
        return;
    }
    struct rows rows = {mirror->buffer[d], (void *)slab->address, (size_t)(slab->address - mirror->first), (size_t)slab->bytes, 1, (size_t)slab->bytes};
    if (slab->dimensions == 1) {
        rows.count = (size_t)slab->count[0];
        rows.pitch = (size_t)slab->stride[0];
    }
    must(copy_rows(d, to_device, rows));
    bytes_sent += bytes_in(slab);
}

/* What goes from one device to another passes through the host's own array, which has no other valid value for it. */
static void start_transfers(const struct plan *plan)
{
    EACH(transfer, plan->transfers) {
        if (transfer->peer > 0)
            copy_slab(&transfer->slab, &transfer->object->mirror, transfer->peer - 1, 0);
        if (transfer->party > 0)
            copy_slab(&transfer->slab, &transfer->object->mirror, transfer->party - 1, 1);
    }
}

/* Transfers are over when they return, and there is no other process to tell of anything. */
static void advance_transfers(void) {}
static void finish_transfers(void) {}
static void send_down(longs *command) { (void)command; }
static void broadcast(void *data, long bytes) { (void)data, (void)bytes; }

/* A kernel's fault shows here at the latest. */
static struct report sum_up(struct report report)
{
    for (int d = 0; d < ranks - 1; d++)
        must(await_device(d));
    EACH(table, tables)
        must(free_buffer(table->device, table->buffer));
    tables.count = 0;
    report.bytes = bytes_sent;
    bytes_sent = 0;
    return report;
}
