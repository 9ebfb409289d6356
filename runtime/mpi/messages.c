/* Messages
 *
 * Large slabs go straight from one rank's array to another's, and the small ones for one peer are packed
 * together. A message that would hold only zeros, as a fresh array does, is sent empty. */

enum { LEAST_DIRECT_RUN = 1 << 13, LEAST_DIRECT_SLAB = 1 << 18 };

/* One slab with no buffer, or the transfers [first, end) with one. */
struct message {
    struct slab slab;
    const struct transfer *first, *end;
    char *buffer;
    int *counts; /* of a gather, followed by its offsets */
    _Bool arrives;
};

static LIST(struct message) messages;
static LIST(MPI_Request) requests;
static LIST(MPI_Status) statuses;

static MPI_Request *add_message(struct message message)
{
    PUSH(messages, message);
    PUSH(requests, MPI_REQUEST_NULL);
    PUSH(statuses, (MPI_Status){0});
    return &requests.item[requests.count - 1];
}

static _Bool is_outgoing(const struct transfer *transfer)
{
    return transfer->direction == SENT || (transfer->direction != RECEIVED && transfer->peer == rank);
}

static void post(struct message message, const struct transfer *like)
{
    const struct slab *slab = &message.slab;
    MPI_Datatype type = MPI_BYTE;
    int count = (int)slab->bytes;
    message.arrives = !is_outgoing(like);
    if (like->direction == SENT && visit(slab, TEST_FOR_ZEROS, NULL))
        count = 0;
    for (long d = slab->dimensions - 1; d >= 0 && count > 0; d--, count = 1) {
        MPI_Datatype inner = type;
        MPI_Type_create_hvector((int)slab->count[d], count, slab->stride[d], inner, &type);
        if (inner != MPI_BYTE)
            MPI_Type_free(&inner);
    }
    if (type != MPI_BYTE)
        MPI_Type_commit(&type);
    void *at = (void *)slab->address;
    MPI_Request *request = add_message(message);
    if (like->direction == SENT)
        MPI_Isend(at, count, type, like->peer, DATA_TAG, MPI_COMM_WORLD, request);
    else if (like->direction == RECEIVED)
        MPI_Irecv(at, count, type, like->peer, DATA_TAG, MPI_COMM_WORLD, request);
    else
        MPI_Ibcast(at, count, type, like->peer, MPI_COMM_WORLD, request);
    if (!message.arrives && count > 0)
        bytes_sent += bytes_in(slab) * (like->direction == SENT ? 1 : ranks - 1);
    if (type != MPI_BYTE)
        MPI_Type_free(&type);
}

static void post_direct(const struct slab *slab, const struct transfer *like)
{
    struct slab half[2];
    if (bytes_in(slab) <= LARGEST_MESSAGE) {
        post((struct message){.slab = *slab, .first = like, .end = like}, like);
        return;
    }
    halve(slab, half);
    post_direct(&half[0], like);
    post_direct(&half[1], like);
}

static _Bool is_packed(const struct transfer *transfer)
{
    return transfer->direction == ALL_GATHERED ||
           bytes_in(&transfer->slab) < (transfer->slab.dimensions ? LEAST_DIRECT_SLAB : LEAST_DIRECT_RUN);
}

/* Packs this rank's part of a message, or unpacks the others'. */
static void copy_parts(const struct message *message, enum errand errand)
{
    long at = (long)message->buffer;
    for (const struct transfer *transfer = message->first; transfer < message->end; transfer++)
        if (is_packed(transfer) && is_outgoing(transfer) == (errand == PACK))
            visit(&transfer->slab, errand, &at);
        else if (is_packed(transfer))
            at += bytes_in(&transfer->slab);
}

static void post_gather(struct message message)
{
    int *count = message.counts = zeroed(2L * ranks * (long)sizeof(int)), *offset = count + ranks;
    for (const struct transfer *transfer = message.first; transfer < message.end; transfer++)
        count[transfer->peer] += (int)bytes_in(&transfer->slab);
    for (int r = 1; r < ranks; r++)
        offset[r] = offset[r - 1] + count[r - 1];
    bytes_sent += (long)count[rank] * (ranks - 1);
    message.arrives = 1;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, message.buffer, count, offset, MPI_BYTE, MPI_COMM_WORLD, add_message(message));
}

static void start_transfers(const struct plan *plan)
{
    const struct transfer *next = plan->transfers.item;
    while (next && next < plan->transfers.item + plan->transfers.count) {
        struct message packed = {.first = next};
        for (; next < plan->transfers.item + plan->transfers.count && packed.slab.bytes < LARGEST_MESSAGE &&
               next->direction == packed.first->direction && (next->peer == packed.first->peer || next->direction == ALL_GATHERED);
             next++)
            if (is_packed(next))
                packed.slab.bytes += bytes_in(&next->slab);
            else
                post_direct(&next->slab, next);
        if (packed.slab.bytes == 0)
            continue;
        packed.end = next;
        packed.slab.address = (long)(packed.buffer = resized(NULL, packed.slab.bytes));
        copy_parts(&packed, PACK);
        if (packed.first->direction == ALL_GATHERED)
            post_gather(packed);
        else
            post(packed, packed.first);
    }
}

/* MPI moves long messages only while it is being called. */
static void advance_transfers(void)
{
    int done;
    for (long r = 0; r < requests.count && !SIMULATED; r++)
        MPI_Request_get_status(requests.item[r], &done, MPI_STATUS_IGNORE);
}

static void finish_transfers(void)
{
    if (messages.count > 0)
        wait_for(requests.item, requests.count, statuses.item);
    EACH(message, messages) {
        int count = 1;
        if (message->first->direction == RECEIVED)
            MPI_Get_count(&statuses.item[message - messages.item], MPI_BYTE, &count);
        if (count == 0)
            visit(&message->slab, CLEAR, NULL);
        if (message->arrives)
            copy_parts(message, UNPACK);
        free(message->buffer);
        free(message->counts);
    }
    messages.count = requests.count = statuses.count = 0;
}

/* A rank has done its work by the time it reports. */
static void end_work(void) {}
