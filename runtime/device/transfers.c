/* The devices' mirrors, and what moves between the spaces */

static void leave_devices(void)
{
    claims all = {0};
    EACH(each, objects)
        PUSH(all, (struct claim){{.address = (*each)->first, .bytes = (*each)->end - (*each)->first}, 0, HEDDLE_UPDATES});
    satisfy(all.item, all.count);
    free(all.item);
    devices_are = GIVEN_UP;
}

enum problem { NO_PROBLEM, LITTLE_MEMORY, REJECTED_KERNELS, CLOSED_DEVICE, UNKNOWN_NUMBER, NO_DEVICE, NO_DRIVER, OTHER_KIND };

/* If any process has a problem, all give their devices up, and the host says why. */
static _Bool go_on_despite(enum problem own)
{
    static const char *const texts[] = {
        [LITTLE_MEMORY] = "a device has too little memory",
        [REJECTED_KERNELS] = "a device does not accept the kernels",
        [CLOSED_DEVICE] = "a device cannot be opened",
        [UNKNOWN_NUMBER] = "HEDDLE_DEVICE names a device that is not there",
        [NO_DEVICE] = "there is no usable device for %s",
        [NO_DRIVER] = "there is no driver for %s",
        [OTHER_KIND] = "HEDDLE_DEVICE is neither cpu nor %s, for which the program was built",
    };
    char why[100], detail[100] = "";
    enum problem worst = (enum problem)worst_of_all(own);
    if (worst == NO_PROBLEM)
        return 1;
    snprintf(why, sizeof why, texts[worst], KIND);
    if (failed_call && own == worst)
        snprintf(detail, sizeof detail, " (%s returned %d)", failed_call, failed_status);
    if (rank == 0)
        dprintf(STDERR_FILENO, "heddle: %s%s, so the program runs on the CPU\n", why, detail);
    leave_devices();
    return 0;
}

static void fill_mirror(struct mirror *mirror)
{
    _Bool filled = 1;
    for (int d = 0; d < devices && devices_are == AWAKE; d++)
        filled = filled && allocate_buffer(d, (size_t)(mirror->end - mirror->first), &mirror->buffer[d]);
    if (devices_are == AWAKE)
        go_on_despite(filled ? NO_PROBLEM : LITTLE_MEMORY);
}

static void drop_mirror(const struct mirror *mirror)
{
    for (int d = 0; d < devices; d++)
        must(!mirror->buffer[d] || free_buffer(d, mirror->buffer[d]));
}

/* Readies device d's part of a mirror for a copy. */
static struct rows rows_in(const struct mirror *mirror, int d, long address, size_t pitch)
{
    before_copy(d, mirror->launch[d]);
    return (struct rows){mirror->buffer[d], (size_t)(address - mirror->first), pitch};
}

static void move_mirror(const struct object *new, const struct object *old)
{
    size_t bytes = (size_t)(old->end - old->first);
    for (int d = 0; d < devices && old->state->copied; d++)
        must(copy_across(d, rows_in(&new->mirror, d, old->first, bytes), d, rows_in(&old->mirror, d, old->first, bytes), (struct extent){bytes, 1}));
}

/* Every process knows of every copy, so each reader gets just what it lacks. */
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

/* Copies some of a transfer. If only one of its ends is in this process, the other is the next part of a parcel. */
static void copy_slab(const struct transfer *transfer, const struct slab *slab, struct parcel *parcel)
{
    /* Drivers take pitches as ints. */
    if (slab->dimensions > 1 || (slab->dimensions == 1 && slab->stride[0] > INT_MAX)) {
        for (long c = 0; c < slab->count[0]; c++) {
            struct slab part = slice(slab, c, c + 1);
            copy_slab(transfer, &part, parcel);
        }
        return;
    }
    struct extent e = {(size_t)slab->bytes, slab->dimensions ? (size_t)slab->count[0] : 1};
    size_t pitch = slab->dimensions ? (size_t)slab->stride[0] : e.bytes;
    struct rows ends[2];
    int on[2];
    for (int side = 0; side < 2; side++) {
        int space = side ? transfer->party : transfer->peer;
        on[side] = space > 0 && acts_for(space) ? space - first_space : -1;
        ends[side] = on[side] >= 0     ? rows_in(&transfer->object->mirror, on[side], slab->address, pitch)
                     : acts_for(space) ? (struct rows){(char *)slab->address, 0, pitch}
                                       : (struct rows){parcel->data, (size_t)parcel->used, e.bytes};
    }
    if (on[0] >= 0 && on[1] >= 0)
        must(copy_across(on[1], ends[1], on[0], ends[0], e));
    else if (on[0] >= 0)
        stage(on[0], 0, ends[0], ends[1], e);
    else if (on[1] >= 0)
        stage(on[1], 1, ends[1], ends[0], e);
    else
        copy_on_host(ends[1], ends[0], e);
    parcel->used += bytes_in(slab);
}

/* What goes to another process is packed into one parcel, in an order that both know. */
static void start_transfers(const struct plan *plan)
{
    if (plan->transfers.count == 0)
        return;
    struct parcel *outgoing = zeroed(2L * processes * (long)sizeof *outgoing), *incoming = outgoing + processes;
    EACH(transfer, plan->transfers)
        if (acts_for(transfer->peer) && !acts_for(transfer->party))
            outgoing[process_of_space.item[transfer->party]].bytes += bytes_in(&transfer->slab);
        else if (!acts_for(transfer->peer) && acts_for(transfer->party))
            incoming[process_of_space.item[transfer->peer]].bytes += bytes_in(&transfer->slab);
    for (int p = 0; p < 2 * processes; p++)
        outgoing[p].data = outgoing[p].bytes ? resized(NULL, outgoing[p].bytes) : NULL;
    EACH(transfer, plan->transfers)
        if (acts_for(transfer->peer)) {
            copy_slab(transfer, &transfer->slab, &outgoing[process_of_space.item[transfer->party]]);
            bytes_sent += bytes_in(&transfer->slab);
        }
    end_downloads();
    exchange(outgoing, incoming);
    EACH(transfer, plan->transfers)
        if (!acts_for(transfer->peer) && acts_for(transfer->party))
            copy_slab(transfer, &transfer->slab, &incoming[process_of_space.item[transfer->peer]]);
    for (int p = 0; p < 2 * processes; p++)
        free(outgoing[p].data);
    free(outgoing);
}

/* What is still under way is ahead of the kernels in their queues. */
static void advance_transfers(void) {}
static void finish_transfers(void) {}
