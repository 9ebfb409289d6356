/* Phases: which rank has which tile, and when */

enum {
    THINNEST = 16,          /* positions in a block, below which a second axis is cut too */
    LONGEST_CYCLIC = 192,   /* a multiple of every register tile's height */
    CYCLES = 4,             /* tiles that a rank should have of a cyclic axis */
    WAVES_PER_RANK = 8,     /* enough to keep a pipeline full for most of its time */
    WAVE_WORK = 400000,     /* operations that pay for a message */
    OVERLAP_WORK = 400000,  /* and for splitting the borders off a tile */
    SLICES = 4,             /* of the interior, between which MPI gets to run */
    NETWORK_WORK = 40000,   /* operations in the time that a message takes to arrive */
    NODE_WORK = 4000,       /* the same, through shared memory */
    DEEPEST = 16,           /* phases that one exchange of halos serves */
    THICK = 6,              /* times what it repeats, for a block that runs several steps at once */
    UNCACHED_WORK = 1000000, /* operations in a step, on more data than a core's cache holds */
    TEMPLATES = 16,
    PLANS = 1024,
};

struct cut {
    long first, end, shift, backwards, period, reach;
    /* There are `count` tiles: of `size` positions or, if that is 0, equal parts of [low, high). */
    long count, size, low, high;
    long repeated; /* positions of each neighbour that a tile takes in */
    long stripe;   /* tiles start at multiples of this from the first position */
};

struct tile {
    long from[2], to[2], rank;
    _Bool widened;
};

struct task {
    long rank, number;
    double work;
};

static struct {
    struct cut cut[2];
    int cuts;
    LIST(struct task) tasks;
    enum heddle_order order;
    double work;
    unsigned long key;
    long round, rounds;
    LIST(struct tile) tiles, own; /* all those of the round, and what this rank has still to run */
    long noted, begun, early;     /* early: own tiles that need not wait for the transfers */
    struct plan *plan;
    _Bool inspected, planned, dealt, running;
    LIST(void *) gathered;
} phase;

/* Time loops repeat their rounds, so plans are kept by all that they depend on. */
static struct plan plans[PLANS];
static unsigned long region_key, all_rounds;
/* What the kernels of this rank have done to errno. */
static int kernel_error;
/* The positions beyond its block for which a rank has kept its halos up to date by itself. */
static long surplus;

static void clear_phase(void)
{
    if (phase.rounds < 0)
        phase.tasks.count = phase.cuts = phase.rounds = 0;
}

void heddle_cut(long first, long end, long shift, _Bool backwards, long period, long reach)
{
    clear_phase();
    phase.cut[phase.cuts++] = (struct cut){first, heddle_max(first, end), shift, backwards, period, reach, 1, 0, first, end, 0, 1};
}

void heddle_task(long wanted, double work)
{
    clear_phase();
    for (long r = 0; r < ranks && wanted == HEDDLE_EVERY_RANK; r++)
        PUSH(phase.tasks, (struct task){r, 0, work});
    if (wanted != HEDDLE_EVERY_RANK)
        PUSH(phase.tasks, (struct task){wanted < 0 ? wanted : wanted % ranks, phase.tasks.count, work});
}

/* Devices share all the tiles, and leave the host only tasks. */
static long sharers(void) { return ranks - ON_DEVICES; }

static long length_of(const struct cut *cut) { return cut->end - cut->first; }

/* Loops over nearly the same range get the same blocks, so that no border moves between them. */
static void line_up(struct cut *cut)
{
    static long known[TEMPLATES][2], next;
    long low = cut->first + cut->shift, high = cut->end + cut->shift, slack = (high - low) / 32;
    for (int t = 0; t < TEMPLATES; t++)
        if (labs(known[t][0] - low) + labs(known[t][1] - high) <= heddle_min(slack, heddle_max(4, slack / cut->count))) {
            cut->low = known[t][0] - cut->shift;
            cut->high = known[t][1] - cut->shift;
            return;
        }
    known[next % TEMPLATES][0] = low;
    known[next++ % TEMPLATES][1] = high;
}

static void cut_evenly(struct cut *cut, long size)
{
    cut->size = size;
    cut->low = heddle_floor_div(cut->first + cut->shift, size) * size - cut->shift;
    cut->count = ceil_div(cut->end - cut->low, size);
}

static long edge_of(const struct cut *cut, long tile)
{
    long edge = cut->low + (cut->size ? tile * cut->size : (cut->high - cut->low) * tile / cut->count);
    if (cut->stripe > 1)
        edge = cut->first + (edge - cut->first + cut->stripe / 2) / cut->stripe * cut->stripe;
    return tile == 0 ? cut->first : tile == cut->count ? cut->end : heddle_min(heddle_max(edge, cut->first), cut->end);
}

/* The number of columns in the grid of ranks that has the shortest borders. */
static long best_columns(void)
{
    long rows = length_of(&phase.cut[0]), columns = length_of(&phase.cut[1]), best = 1;
    if (phase.order != HEDDLE_GRID && (rows >= THINNEST * (long)ranks || (ranks < FEWEST_COLLECTIVE - forced && rows >= ranks)))
        return 1;
    for (long c = 2; c <= ranks; c++)
        if (ranks % c == 0 && c <= columns && (ranks / best > rows || c * rows + ranks / c * columns < best * rows + ranks / best * columns))
            best = c;
    return best;
}

static void cut_axes(void)
{
    struct cut *across = &phase.cut[0], *along = &phase.cut[1];
    if (phase.cuts < 2)
        *along = (struct cut){.end = 1, .count = 1};
    if (across->period) {
        long size = LONGEST_CYCLIC;
        while (size > 1 && across->period < size * CYCLES * ranks)
            size /= 2;
        cut_evenly(across, size);
    } else {
        along->count = phase.cuts == 2 && phase.order != HEDDLE_WAVES ? best_columns() : 1;
        across->count = sharers() / along->count;
        line_up(across);
        if (along->count > 1)
            line_up(along);
    }
    if (phase.cuts == 2 && phase.order == HEDDLE_WAVES && ranks > 1) {
        double affordable = forced ? ranks : phase.work / (double)across->count / WAVE_WORK + 1;
        long waves = across->period ? across->count : WAVES_PER_RANK * (heddle_min(ranks, length_of(across)) - 1) + 1;
        long size = heddle_max(ceil_div(length_of(along), affordable < (double)waves ? (long)affordable : heddle_max(waves, 1)), 1);
        /* Square tiles keep the diagonal of a factorization whole. */
        long unit = across->period ? across->size : size > THINNEST ? THINNEST : 1;
        cut_evenly(along, ceil_div(size, unit) * unit);
    }
}

/* Where a layer of a block costs much less than a message, halos are sent several layers deep, and each phase uses up some. */
static void deepen(void)
{
    long reach = 0, room = LONG_MAX, depth = 1;
    double layer = 0, latency = on_one_node && !forced ? NODE_WORK : NETWORK_WORK;
    for (const struct cut *cut = phase.cut; cut < phase.cut + phase.cuts; cut++)
        if (cut->count > 1) {
            long block = length_of(cut) / cut->count;
            reach = heddle_max(reach, cut->reach);
            room = heddle_min(room, block / 2);
            layer += phase.work / ranks / (double)heddle_max(block, 1);
        }
    while (depth < DEEPEST && (depth + 1) * reach <= room && (double)((depth + 1) * (depth + 1) * reach) * layer < latency)
        depth++;
    surplus = heddle_min((surplus < reach ? depth * reach : surplus) - reach, room);
    for (int a = 0; a < phase.cuts; a++)
        phase.cut[a].repeated = phase.cut[a].count > 1 ? surplus : 0;
}

/* That pays where a block is too large for the cache, and thick beside what is repeated. The threads need two steps each. */
_Bool heddle_stretches(long positions, long reach, long all_steps, long steps, double work)
{
    if (ranks == 1 || all_steps < steps)
        return 0;
    if (forced)
        return positions / ranks > reach;
    return positions / ranks >= THICK * reach * heddle_min(ranks - 1, 2) && work / ranks > UNCACHED_WORK && 2 * most_threads <= steps;
}

void heddle_phase(enum heddle_order order, _Bool inspected, double work, int keys, const long *key)
{
    EACH(buffer, phase.gathered)
        free(*buffer);
    phase.gathered.count = 0;
    phase.order = order;
    phase.inspected = inspected;
    phase.work = work;
    phase.round = -1;
    phase.rounds = 1;
    phase.key = mix_all(region_key, key, keys);
    EACH(task, phase.tasks)
        phase.key = mix(phase.key, (unsigned long)task->work);
    if (phase.cuts == 0)
        return;
    cut_axes();
    if (order == HEDDLE_DEEPENED)
        deepen();
    if (order == HEDDLE_STRETCHED)
        phase.cut[0].repeated = phase.cut[0].reach;
    phase.key = mix_all(phase.key, (const long *)phase.cut, 2 * WORDS(struct cut));
    if (order == HEDDLE_WAVES)
        phase.rounds = phase.cut[0].count + phase.cut[1].count - 1;
}

static _Bool is_empty(const struct tile *tile) { return tile->from[0] >= tile->to[0] || tile->from[1] >= tile->to[1]; }

static _Bool is_deepened(void) { return phase.cuts > 0 && (phase.cut[0].repeated || phase.cut[1].repeated); }

static struct tile widened(struct tile tile)
{
    for (int a = 0; a < 2; a++) {
        tile.from[a] = heddle_max(tile.from[a] - phase.cut[a].repeated, phase.cut[a].first);
        tile.to[a] = heddle_min(tile.to[a] + phase.cut[a].repeated, phase.cut[a].end);
    }
    tile.widened = 1;
    return tile;
}

static void add_tile(long a, long b)
{
    const struct cut *across = &phase.cut[0], *along = &phase.cut[1];
    struct tile tile = {{edge_of(across, a), edge_of(along, b)}, {edge_of(across, a + 1), edge_of(along, b + 1)}, a, 0};
    if (across->period)
        tile.rank = (a + (across->low + across->shift) / across->size % ranks + ranks) % ranks;
    else if (phase.order != HEDDLE_WAVES)
        tile.rank = ON_DEVICES + a * along->count + b;
    if (!is_empty(&tile) || phase.order == HEDDLE_GATHERED)
        PUSH(phase.tiles, tile);
    if (!is_empty(&tile) && is_deepened())
        PUSH(phase.tiles, widened(tile));
}

static long in_order(const struct cut *cut, long nth) { return cut->backwards ? cut->count - 1 - nth : nth; }

/* Lists the tiles of the round: all of them, or perhaps only this rank's. */
static void list_tiles(_Bool all)
{
    const struct cut *across = &phase.cut[0], *along = &phase.cut[1];
    phase.tiles.count = 0;
    if (phase.cuts == 0) {
        for (long t = 0; t < phase.tasks.count; t++)
            PUSH(phase.tiles, (struct tile){{phase.tasks.item[t].number, 0}, {phase.tasks.item[t].number + 1, 1}, all ? t : phase.plan->task_ranks.item[t], 0});
    } else if (phase.order == HEDDLE_WAVES) {
        for (long a = heddle_max(phase.round - along->count + 1, 0); a < across->count && a <= phase.round; a++)
            add_tile(in_order(across, a), in_order(along, phase.round - a));
    } else if (!all && !across->period && !ON_DEVICES) {
        add_tile(rank / along->count, rank % along->count);
    } else {
        for (long t = 0; t < across->count * along->count; t++)
            add_tile(t / along->count, t % along->count);
    }
}

/* This rank's block without the borders that it shares with others, if it is worth splitting. */
static _Bool find_interior(struct tile *interior)
{
    /* An inspection serves all ranks, so it cannot take in the interior of one. */
    if (ON_DEVICES || phase.inspected || phase.cuts == 0 || phase.order > HEDDLE_GRID || phase.cut[0].period || is_deepened() ||
        (!forced && phase.work < (double)OVERLAP_WORK * ranks))
        return 0;
    long at[2] = {rank / phase.cut[1].count, rank % phase.cut[1].count}, trimmed = 0;
    interior->rank = INTERIOR;
    for (int a = 0; a < 2; a++) {
        const struct cut *cut = &phase.cut[a];
        long reach = cut->count > 1 ? cut->reach : 0;
        interior->from[a] = edge_of(cut, at[a]) + (at[a] > 0 ? reach : 0);
        interior->to[a] = edge_of(cut, at[a] + 1) - (at[a] + 1 < cut->count ? reach : 0);
        if (interior->to[a] - interior->from[a] < (forced ? 1 : 4 * reach))
            return 0;
        trimmed += reach;
    }
    return trimmed > 0;
}

_Bool heddle_round(void)
{
    if (++phase.round >= phase.rounds) {
        phase.rounds = -1;
        return 0;
    }
    unsigned long key = mix(phase.key, (unsigned long)phase.round);
    /* Ranks differ in which plans they have kept, but all take part in an inspection. */
    inspection = NULL;
    _Bool uninspected = phase.inspected && recall_inspection(key);
    key = mix(key, generation);
    EACH(base, bases)
        if (base->first < base->end)
            key = mix(key, objects.item[object_after(base->first)]->state->hash);
    /* Each plan has two places, since a loop that lost one of its plans would make it again and again. */
    struct plan *first = &plans[key % PLANS], *second = &plans[key / PLANS % PLANS];
    phase.plan = first->key != key && (second->key == key || second->last_use < first->last_use) ? second : first;
    phase.planned = phase.plan->key == key && !uninspected;
    phase.noted = phase.tiles.count = uses.count = phase.dealt = 0;
    if (!phase.planned) {
        struct tile interior = {0};
        clear_plan(phase.plan);
        phase.plan->key = key;
        list_tiles(1);
        if (find_interior(&interior))
            PUSH(phase.tiles, interior);
    }
    phase.plan->last_use = ++all_rounds;
    return 1;
}

static void give(const struct tile *tile, long *from, long *to)
{
    memcpy(from, tile->from, sizeof tile->from);
    memcpy(to, tile->to, sizeof tile->to);
}

_Bool heddle_unknown(long *from, long *to)
{
    _Bool is_wide = phase.noted < phase.tiles.count && phase.tiles.item[phase.noted].widened;
    writing = !is_wide ? HEDDLE_WRITES : phase.order == HEDDLE_DEEPENED ? REPEATS : 0;
    if (phase.noted == phase.tiles.count)
        return 0;
    user = phase.tiles.item[phase.noted].rank;
    give(&phase.tiles.item[phase.noted++], from, to);
    return 1;
}

/* The rank that owns the most of what a task uses. */
static long nearest_rank(long task)
{
    long *held = zeroed(ranks * (long)sizeof *held), nearest = 0;
    EACH(claim, claim_list) {
        if (claim->rank != task)
            continue;
        const struct object *object = objects.item[object_after(claim->slab.address)];
        struct map *owners = claimed(claim, claim + 1, object, 0, 0);
        replace(&owners, combined(object->state->owner, INSIDE, owners, dimensions_of(object)));
        boxes list = boxes_of(owners, dimensions_of(object));
        EACH(box, list) {
            struct slab slab = slab_of(box, &object->grid);
            /* A scalar says less of where the work belongs than an element of an array does. */
            held[box->value - 1] += bytes_in(&slab) * (object->state->scattered ? 4 : 1);
        }
        free(list.item);
        release(owners);
    }
    for (long r = 1; r < ranks; r++)
        nearest = held[r] > held[nearest] ? r : nearest;
    free(held);
    return nearest;
}

/* A list scheduler: the longest task that is left goes to its data, or to the rank with the least to do if that is much sooner. */
static void place_tasks(longs *placed)
{
    double *load = zeroed(ranks * (long)sizeof *load);
    EACH(task, phase.tasks) {
        PUSH(*placed, task->rank);
        if (task->rank >= 0)
            load[task->rank] += task->work;
    }
    for (;;) {
        long next = -1, idlest = 0;
        for (long t = 0; t < placed->count; t++)
            if (placed->item[t] < 0 && (next < 0 || phase.tasks.item[t].work > phase.tasks.item[next].work))
                next = t;
        if (next < 0)
            break;
        for (long r = 1; r < ranks; r++)
            idlest = load[r] < load[idlest] ? r : idlest;
        long nearest = nearest_rank(next);
        double work = phase.tasks.item[next].work, wait = load[nearest] - load[idlest];
        placed->item[next] = wait > 0 && (forced || (wait > WAVE_WORK && work > WAVE_WORK)) ? idlest : nearest;
        load[placed->item[next]] += work;
    }
    EACH(claim, claim_list)
        claim->rank = placed->item[claim->rank];
    free(load);
}

/* Replaces this rank's block by slices of its interior, and then its borders. */
static void split_off_borders(void)
{
    struct tile block = phase.own.item[0], inner = {0};
    find_interior(&inner);
    phase.own.count = 0;
    for (long s = 0, rows = inner.to[0] - inner.from[0]; s < SLICES; s++) {
        /* The first slices are short, since a long message needs a reply before its data can flow. */
        long first = s ? rows >> 2 * (SLICES - s) : 0, end = rows >> 2 * (SLICES - s - 1);
        PUSH(phase.own, (struct tile){{inner.from[0] + first, inner.from[1]}, {inner.from[0] + end, inner.to[1]}, rank, 0});
    }
    phase.early = SLICES;
    PUSH(phase.own, (struct tile){{block.from[0], block.from[1]}, {inner.from[0], block.to[1]}, rank, 0});
    PUSH(phase.own, (struct tile){{inner.to[0], block.from[1]}, {block.to[0], block.to[1]}, rank, 0});
    PUSH(phase.own, (struct tile){{inner.from[0], block.from[1]}, {inner.to[0], inner.from[1]}, rank, 0});
    PUSH(phase.own, (struct tile){{inner.from[0], inner.to[1]}, {inner.to[0], block.to[1]}, rank, 0});
}

/* Satisfies the claims of the ranks [first, end) in turn. */
static void take_turns(long first, long end)
{
    const struct claim *beyond = claim_list.item + claim_list.count;
    for (struct claim *claim = claim_list.item; claim < beyond; claim += next_rank(claim, beyond) - claim)
        if (first <= claim->rank && claim->rank < end)
            satisfy(claim, next_rank(claim, beyond) - claim);
}

/* What every rank updates alike cannot wait for turns. */
static void settle_agreed(void)
{
    claims agreed = {0};
    long others = 0;
    EACH(claim, claim_list)
        if (claim->use == HEDDLE_AGREES)
            PUSH(agreed, *claim);
        else
            claim_list.item[others++] = *claim;
    claim_list.count = others;
    satisfy(agreed.item, agreed.count);
    free(agreed.item);
}

static void replan_for_one_device(struct plan *plan)
{
    unsigned long key = plan->key;
    clear_plan(plan);
    EACH(claim, claim_list)
        claim->rank = claim->rank > 0;
    make_plan(plan, claim_list.item, claim_list.count);
    plan->key = key;
    plan->on_one_device = 1;
}

static void deal(void)
{
    struct plan *plan = phase.plan;
    if (!phase.planned) {
        claim_uses();
        claim_inspected();
        if (phase.cuts == 0)
            place_tasks(&plan->task_ranks);
        make_plan(plan, claim_list.item, claim_list.count);
        plan->clashes &= phase.order != HEDDLE_STRETCHED;
        if (plan->clashes && ON_DEVICES)
            replan_for_one_device(plan);
    }
    list_tiles(0);
    phase.own.count = phase.begun = phase.early = 0;
    EACH(tile, phase.tiles)
        if (acts_for(plan->on_one_device ? 1 : tile->rank) && tile->widened == (is_deepened() && !plan->clashes))
            PUSH(phase.own, *tile);
    if (plan->clashes) {
        plan->key = 0;
        EACH(claim, claim_list)
            claim->use &= ~REPEATS;
        settle_agreed();
        take_turns(0, rank + 1);
        return;
    }
    if (plan->overlaps)
        split_off_borders();
    start_transfers(plan);
    adopt(plan);
}

_Bool heddle_mine(long *from, long *to)
{
    if (phase.running && errno)
        kernel_error = errno;
    if (!phase.dealt)
        deal();
    phase.dealt = 1;
    while (phase.begun < phase.own.count && is_empty(&phase.own.item[phase.begun]))
        phase.begun++;
    if (phase.begun < phase.early)
        advance_transfers();
    else
        finish_transfers();
    if ((phase.running = phase.begun < phase.own.count))
        give(&phase.own.item[phase.begun++], from, to);
    else if (phase.plan->clashes)
        take_turns(rank + 1, ranks);
    errno = 0;
    return phase.running;
}

double heddle_portion(void)
{
    const struct tile *tile = &phase.own.item[phase.begun - 1];
    double portion = phase.cuts == 0 && phase.work > 0 ? phase.tasks.item[tile->from[0]].work / phase.work : 1;
    for (int a = 0; a < phase.cuts; a++)
        portion *= (double)(tile->to[a] - tile->from[a]) / (double)length_of(&phase.cut[a]);
    return portion;
}
