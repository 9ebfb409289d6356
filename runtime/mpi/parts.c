/* The parts of a mesh: handing them out, their overlaps, and taking them back */

typedef LIST(int) ints;

/* What a rank has of one set, by the elements' numbers in the whole mesh. Nodes of the overlap follow its `held` ones, by owner. */
struct part {
    ints elements;
    long held;
};

/* This rank's part of each set and, on rank 0, every rank's. */
static struct part *own_parts, *all_parts;

/* The overlap, as MPI_Alltoallv counts it: nodes that are wanted from each rank, and which of its own this one gives. */
static struct {
    int *wanted, *wanted_at, *given, *given_at, *giving;
} overlap;

static struct part *part_of(long holder, long set) { return &all_parts[holder * set_sizes.count + set]; }

/* Sends or receives a block, in this rank's own time. */
static void pass_block(void *block, long bytes, enum direction direction, int peer)
{
    struct transfer transfer = {.slab = {.address = (long)block, .bytes = bytes}, .direction = direction, .peer = peer};
    if (bytes > 0)
        post_direct(&transfer.slab, &transfer);
    finish_transfers();
}

/* The rank whose copy of an element counts. */
static int keeper_of(long set, long element)
{
    long node = set == 0 ? element : -1;
    for (long l = 0; l < links.count && node < 0; l++)
        node = linked_node(&links.item[l], set, element);
    return node < 0 ? 0 : owners[node];
}

static void hold_once(struct part *part, long element)
{
    if (part->held == 0 || part->elements.item[part->held - 1] != element) {
        PUSH(part->elements, (int)element);
        part->held++;
    }
}

static int by_owner(const void *a, const void *b)
{
    int x = *(const int *)a, y = *(const int *)b;
    return owners[x] != owners[y] ? owners[x] - owners[y] : x - y;
}

/* Adds the overlap to a rank's nodes, and sets `local` to the place of each among them. */
static void number_nodes(int holder, int *local)
{
    struct part *nodes = part_of(holder, 0);
    for (long set = 0; set < set_sizes.count; set++)
        for (long e = 0, node; e < part_of(holder, set)->held; e++)
            EACH(link, links)
                if ((node = linked_node(link, set, part_of(holder, set)->elements.item[e])) >= 0 && owners[node] != holder && local[node] != -1 - holder) {
                    local[node] = -1 - holder;
                    PUSH(nodes->elements, (int)node);
                }
    if (nodes->elements.count > nodes->held)
        qsort(nodes->elements.item + nodes->held, (size_t)(nodes->elements.count - nodes->held), sizeof(int), by_owner);
    for (long n = 0; n < nodes->elements.count; n++)
        local[nodes->elements.item[n]] = (int)n;
}

/* Copies a record between the program's array and a part's, as far as the region may touch it. */
static inline void copy_record(const struct base *base, long element, char *record, enum errand errand)
{
    long at = base->pointer + element * base->record, first = heddle_max(at, base->first), bytes = heddle_min(at + base->record, base->end) - first;
    void *whole = (void *)first, *part = record + (first - at);
    if (bytes == sizeof(long))
        memcpy(errand == PACK ? part : whole, errand == PACK ? whole : part, sizeof(long));
    else if (bytes == sizeof(int))
        memcpy(errand == PACK ? part : whole, errand == PACK ? whole : part, sizeof(int));
    else if (bytes > 0)
        memcpy(errand == PACK ? part : whole, errand == PACK ? whole : part, (size_t)bytes);
}

/* Makes the links in a part's record name the nodes by their `local` numbers or, with none, as the program does. */
static inline void renumber(const struct base *base, long element, char *record, const int *local)
{
    EACH(link, links) {
        long node = &bases.item[link->base] == base ? linked_node(link, base->set, element) : -1;
        if (node >= 0 && link->size == sizeof(int))
            memcpy(record + link->offset, &(int){local ? local[node] : (int)node}, sizeof(int));
        else if (node >= 0)
            memcpy(record + link->offset, &(long){local ? local[node] : node}, sizeof(long));
    }
}

static void send_part(int holder, const int *local)
{
    for (long set = 0; set < set_sizes.count && holder > 0; set++) {
        struct part *part = part_of(holder, set);
        pass_block(part, sizeof *part, SENT, holder);
        pass_block(part->elements.item, part->elements.count * (long)sizeof(int), SENT, holder);
    }
    const struct part *nodes = part_of(holder, 0);
    int *wanted = holder == 0 ? overlap.wanted : zeroed(ranks * (long)sizeof(int));
    for (long n = nodes->held; n < nodes->elements.count; n++)
        wanted[owners[nodes->elements.item[n]]]++;
    if (holder > 0) {
        pass_block(wanted, ranks * (long)sizeof(int), SENT, holder);
        free(wanted);
    }
    EACH(base, bases) {
        if (!is_member(base))
            continue;
        const ints *elements = &part_of(holder, base->set)->elements;
        char *copy = resized(NULL, elements->count * base->record);
        for (long e = 0; e < elements->count; e++) {
            copy_record(base, elements->item[e], copy + e * base->record, PACK);
            renumber(base, elements->item[e], copy + e * base->record, local);
        }
        if (holder == 0) {
            base->local = copy;
            continue;
        }
        pass_block(copy, elements->count * base->record, SENT, holder);
        free(copy);
    }
}

static void hand_out_parts(void)
{
    own_parts = all_parts = zeroed(ranks * set_sizes.count * (long)sizeof *all_parts);
    for (long set = 0; set < set_sizes.count; set++)
        for (long element = 0, node; element < set_sizes.item[set]; element++) {
            hold_once(part_of(keeper_of(set, element), set), element);
            for (long l = 0; l < links.count && set > 0; l++)
                if ((node = linked_node(&links.item[l], set, element)) >= 0)
                    hold_once(part_of(owners[node], set), element);
        }
    int *local = zeroed(set_sizes.item[0] * (long)sizeof(int));
    for (int holder = ranks - 1; holder >= 0; holder--) {
        number_nodes(holder, local);
        send_part(holder, local);
    }
    free(local);
}

static void receive_part(void)
{
    own_parts = zeroed(set_sizes.count * (long)sizeof *own_parts);
    for (struct part *part = own_parts; part < own_parts + set_sizes.count; part++) {
        pass_block(part, sizeof *part, RECEIVED, 0);
        part->elements.item = resized(NULL, part->elements.count * (long)sizeof(int));
        pass_block(part->elements.item, part->elements.count * (long)sizeof(int), RECEIVED, 0);
    }
    pass_block(overlap.wanted, ranks * (long)sizeof(int), RECEIVED, 0);
    EACH(base, bases)
        if (is_member(base)) {
            long bytes = own_parts[base->set].elements.count * base->record;
            pass_block(base->local = resized(NULL, bytes), bytes, RECEIVED, 0);
        }
}

long heddle_held(int set, long extent)
{
    long low = 0, high = own_parts[set].held;
    while (low < high) {
        long middle = (low + high) / 2;
        if (own_parts[set].elements.item[middle] < extent)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Tells each rank which of its nodes are in this one's overlap. */
static void agree_on_overlap(void)
{
    MPI_Request request;
    MPI_Ialltoall(overlap.wanted, 1, MPI_INT, overlap.given, 1, MPI_INT, MPI_COMM_WORLD, &request);
    finish(request);
    for (int r = 0; r < ranks; r++) {
        overlap.wanted_at[r + 1] = overlap.wanted_at[r] + overlap.wanted[r];
        overlap.given_at[r + 1] = overlap.given_at[r] + overlap.given[r];
    }
    overlap.giving = resized(NULL, overlap.given_at[ranks] * (long)sizeof(int));
    MPI_Ialltoallv(own_parts->elements.item + own_parts->held, overlap.wanted, overlap.wanted_at, MPI_INT,
                   overlap.giving, overlap.given, overlap.given_at, MPI_INT, MPI_COMM_WORLD, &request);
    finish(request);
    for (long n = 0; n < overlap.given_at[ranks]; n++)
        overlap.giving[n] = (int)heddle_held(0, overlap.giving[n]);
}

/* Gives this rank its part, and all of what is no part of the mesh. */
static void open_mesh(void)
{
    claim_list.count = 0;
    EACH(base, bases)
        for (int r = 0; r < ranks && !base->temporary && !is_member(base) && base->first < base->end; r++)
            PUSH(claim_list, (struct claim){{.address = base->first, .bytes = base->end - base->first}, r, base->written ? HEDDLE_AGREES : HEDDLE_READS});
    satisfy(claim_list.item, claim_list.count);
    int *counts = zeroed(4L * (ranks + 1) * (long)sizeof(int));
    overlap = (__typeof__(overlap)){counts, counts + ranks + 1, counts + 2 * (ranks + 1), counts + 3 * (ranks + 1), NULL};
    if (rank == 0)
        hand_out_parts();
    else
        receive_part();
    if (ranks > 1)
        agree_on_overlap();
    errno = 0;
}

void heddle_changed(int view) { bases.item[views.item[view].base].stale = 1; }

void heddle_refresh(int view)
{
    struct base *base = &bases.item[views.item[view].base];
    if (!base->stale || ranks == 1)
        return;
    int error = errno;
    long record = base->record;
    char *local = base->local, *given = resized(NULL, overlap.given_at[ranks] * record);
    for (long n = 0; n < overlap.given_at[ranks]; n++)
        memcpy(given + n * record, local + overlap.giving[n] * record, (size_t)record);
    struct transfer directions[2] = {{.direction = RECEIVED}, {.direction = SENT}};
    for (int r = 0; r < ranks; r++) {
        directions[0].peer = directions[1].peer = r;
        if (overlap.wanted[r])
            post_direct(&(struct slab){.address = (long)local + (own_parts->held + overlap.wanted_at[r]) * record, .bytes = overlap.wanted[r] * record}, &directions[0]);
        if (overlap.given[r])
            post_direct(&(struct slab){.address = (long)given + overlap.given_at[r] * record, .bytes = overlap.given[r] * record}, &directions[1]);
    }
    finish_transfers();
    free(given);
    base->stale = 0;
    errno = error;
}

/* On rank 0, puts back the records that count of a rank's copy of a base. */
static void take_back(const struct base *base, int holder)
{
    const struct part *part = part_of(holder, base->set);
    char *copy = holder == 0 ? base->local : resized(NULL, part->held * base->record);
    pass_block(copy, holder == 0 ? 0 : part->held * base->record, RECEIVED, holder);
    for (long e = 0; e < part->held; e++)
        if (keeper_of(base->set, part->elements.item[e]) == holder) {
            renumber(base, part->elements.item[e], copy + e * base->record, NULL);
            copy_record(base, part->elements.item[e], copy + e * base->record, UNPACK);
        }
    if (holder > 0)
        free(copy);
}

static void close_mesh(void)
{
    kernel_error = errno;
    EACH(base, bases) {
        if (!is_member(base))
            continue;
        for (int holder = 0; holder < ranks && rank == 0 && base->written; holder++)
            take_back(base, holder);
        if (rank > 0 && base->written)
            pass_block(base->local, own_parts[base->set].held * base->record, SENT, 0);
        free(base->local);
    }
    for (long p = 0; p < set_sizes.count * (rank == 0 ? ranks : 1); p++)
        free(own_parts[p].elements.item);
    free(own_parts);
    free(overlap.wanted);
    free(overlap.giving);
}
