/* A plan reverses a time loop within a budget of memory. Steps are recorded for as long as they fit.
 * The rest run with snapshots now and then, and are run again to be recorded, a segment at a time.
 * Snapshots lie where they cause the fewest runs (Griewank's binomial schedule), or while the number
 * of steps is unknown, evenly, with every other one dropped when they run out. */
struct heddle_snapshot {
    long step;
    size_t pieces;
    struct heddle_chunk *values;
};

struct heddle_plan {
    struct heddle_tape *tape;
    /* All that the steps overwrite and read again. */
    struct heddle_log state;
    struct heddle_snapshot *snapshots;
    long taken, room, slots, least_slots, most_slots;
    /* Steps before `recorded` stay on the tape, and those from `on_tape` are there for now. */
    long count, step, recorded, on_tape, reversing;
    long segment, spacing, next_snapshot;
    size_t used_before;
    double budget, step_bytes;
    int turned;
};

/* The count is negative if it is unknown. A budget of 0 is the default, and so is 0 snapshots. */
static struct heddle_plan *heddle_plan_steps(struct heddle_tape *tape, long count, long budget, long snapshots)
{
    struct heddle_plan *plan = memset(heddle_push(tape, sizeof *plan), 0, sizeof *plan);
    double whole = budget ? (double)budget : 64.0 * 1048576;
    plan->tape = tape;
    plan->count = count;
    plan->used_before = heddle_stack_used(&tape->recorded);
    plan->budget = snapshots ? 0 : fmax(whole - (double)plan->used_before, whole / 4);
    /* By default a large state gets more memory, rather than a time that grows with the square of the steps. */
    plan->least_slots = snapshots ? snapshots : budget ? 2 : 12;
    plan->most_slots = snapshots ? snapshots : 1 << 20;
    return plan;
}

static double heddle_binomial(long snapshots, long runs)
{
    double steps = runs >= 0;
    for (long i = 1; i <= runs; i++)
        steps = steps * (double)(snapshots + i) / (double)i;
    return steps;
}

/* Chooses the next snapshot on the way from the latest one to the last segment before `end`. */
static void heddle_schedule(struct heddle_plan *plan, long end)
{
    long from = plan->snapshots[plan->taken - 1].step, spare = plan->slots - plan->taken, runs = 1;
    long segments = (end - from + plan->segment - 1) / plan->segment;
    plan->on_tape = from + (segments - 1) * plan->segment;
    plan->next_snapshot = -1;
    if (spare <= 0 || segments <= 2)
        return;
    while (heddle_binomial(spare + 1, runs) < (double)segments)
        runs++;
    double ahead = fmax(heddle_binomial(spare + 1, runs - 2), (double)segments - heddle_binomial(spare, runs));
    plan->next_snapshot = from + (long)fmax(1, ahead) * plan->segment;
}

/* Its memory waits for the next, since fresh pages cost more than the copy. */
static void heddle_drop_snapshot(struct heddle_plan *plan, long number)
{
    plan->snapshots[number].values->above = plan->tape->spare_snapshots;
    plan->tape->spare_snapshots = plan->snapshots[number].values;
}

static void heddle_take_snapshot(struct heddle_plan *plan)
{
    struct heddle_chunk *chunk = plan->tape->spare_snapshots;
    if (chunk)
        plan->tape->spare_snapshots = chunk->above;
    if (!chunk || chunk->size < plan->state.bytes) {
        chunk = heddle_resize(chunk, sizeof *chunk + plan->state.bytes);
        chunk->size = plan->state.bytes;
    }
    char *values = (char *)(chunk + 1);
    if (plan->taken == plan->room) {
        plan->room = 2 * plan->room + 16;
        plan->snapshots = heddle_resize(plan->snapshots, (size_t)plan->room * sizeof *plan->snapshots);
    }
    plan->snapshots[plan->taken++] = (struct heddle_snapshot){plan->step, plan->state.piece_count, chunk};
    for (size_t i = 0; i < plan->state.piece_count; values += plan->state.pieces[i++].size)
        memcpy(values, plan->state.pieces[i].start, plan->state.pieces[i].size);
}

/* Half of the budget is for snapshots, and half for one segment, which is no longer than it must be. */
static void heddle_share_budget(struct heddle_plan *plan, long steps)
{
    double slots = plan->budget / 2 / (double)(plan->state.bytes + 64);
    plan->slots = (long)fmin(fmax(slots, (double)plan->least_slots), (double)plan->most_slots);
    double enough = fmax(ceil((double)steps / (double)plan->slots), 262144 / fmax(plan->step_bytes, 1));
    plan->segment = (long)fmax(1, fmin(enough, plan->budget / 2 / fmax(plan->step_bytes, 1)));
}

static void heddle_advance(struct heddle_plan *plan)
{
    long unrecorded = plan->step - plan->recorded;
    plan->tape->noting = &plan->state;
    if (unrecorded == 0) {
        plan->budget = fmax(plan->budget - plan->step_bytes * (double)plan->recorded, plan->budget / 4);
        heddle_take_snapshot(plan);
    } else if (unrecorded == 1) {
        /* The size of the state is known now. */
        heddle_share_budget(plan, plan->count - plan->recorded);
        plan->spacing = plan->segment;
        plan->next_snapshot = plan->recorded + plan->spacing;
        if (plan->count >= 0)
            heddle_schedule(plan, plan->count);
    }
    if (unrecorded == 0 || plan->step != plan->next_snapshot)
        return;
    if (plan->count >= 0) {
        heddle_take_snapshot(plan);
        heddle_schedule(plan, plan->count);
        return;
    }
    if (4 * plan->taken >= 3 * plan->slots) {
        for (long i = 1; i < plan->taken; i++)
            if (i % 2)
                heddle_drop_snapshot(plan, i);
            else
                plan->snapshots[i / 2] = plan->snapshots[i];
        plan->taken = (plan->taken + 1) / 2;
        plan->spacing *= 2;
    }
    if (plan->taken < plan->slots)
        heddle_take_snapshot(plan);
    plan->next_snapshot = plan->step + plan->spacing;
}

static int heddle_has_room(struct heddle_plan *plan)
{
    double used = (double)(heddle_stack_used(&plan->tape->recorded) - plan->used_before);
    plan->step_bytes = plan->step ? used / (double)plan->step : 0;
    if (plan->count >= 0)
        return plan->step_bytes * (double)plan->count < plan->budget;
    return used + plan->step_bytes < plan->budget / 2;
}

/* Begins a step, and says whether it is to be recorded. */
static inline int heddle_records(struct heddle_plan *plan)
{
    int records = plan->turned ? plan->step >= plan->on_tape : plan->step == plan->recorded && heddle_has_room(plan);
    if (!plan->turned && records) {
        plan->recorded++;
    } else if (!plan->turned) {
        heddle_advance(plan);
    } else if (plan->step == plan->next_snapshot && !records) {
        heddle_take_snapshot(plan);
        heddle_schedule(plan, plan->reversing + 1);
    }
    plan->step++;
    return records;
}

/* Whether the step that has begun is the first that is not recorded. */
static inline int heddle_starts_noting(const struct heddle_plan *plan) { return !plan->turned && plan->step == plan->recorded + 1; }

/* What is about to be overwritten belongs in snapshots. If it is new to them, it has held this value since the first. */
static inline void heddle_note(struct heddle_tape *tape, const void *from, const void *to)
{
    if (tape->noting)
        heddle_log_save(tape->noting, from, to);
}

static void heddle_turn(struct heddle_plan *plan)
{
    plan->tape->noting = NULL;
    plan->turned = 1;
    plan->reversing = plan->on_tape = plan->step;
}

static inline int heddle_steps_left(struct heddle_plan *plan)
{
    if (plan->reversing-- > 0)
        return 1;
    while (plan->taken > 0)
        heddle_drop_snapshot(plan, --plan->taken);
    free(plan->snapshots);
    heddle_log_free(&plan->state);
    return 0;
}

/* Says whether the step to reverse must be recorded first, and if so goes back to a snapshot. */
static inline int heddle_rewind(struct heddle_plan *plan)
{
    if (plan->reversing < plan->recorded || plan->reversing >= plan->on_tape)
        return 0;
    while (plan->snapshots[plan->taken - 1].step > plan->reversing)
        heddle_drop_snapshot(plan, --plan->taken);
    const struct heddle_snapshot *latest = &plan->snapshots[plan->taken - 1];
    const char *values = (const char *)(latest->values + 1);
    for (size_t i = 0; i < plan->state.piece_count; i++) {
        const struct heddle_piece *piece = &plan->state.pieces[i];
        memcpy(piece->start, i < latest->pieces ? values : piece->first_value, piece->size);
        values += i < latest->pieces ? piece->size : 0;
    }
    if (plan->segment == 0)
        heddle_share_budget(plan, 1);
    plan->step = latest->step;
    plan->used_before = heddle_stack_used(&plan->tape->recorded);
    heddle_schedule(plan, plan->reversing + 1);
    return 1;
}

static inline int heddle_replays(struct heddle_plan *plan)
{
    if (plan->step <= plan->reversing)
        return 1;
    /* Later steps may record more than the first did. */
    double used = (double)(heddle_stack_used(&plan->tape->recorded) - plan->used_before);
    if (used > plan->budget && plan->segment > 1)
        plan->segment = (long)fmax(1, (double)plan->segment * plan->budget / 2 / used);
    return 0;
}
