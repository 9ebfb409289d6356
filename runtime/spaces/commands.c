/* Commands, which every rank carries out, rank 0 included */

static longs command, inputs;
/* What is left of the command in hand. */
static const long *unread;

static void begin_command(enum command kind)
{
    command.count = 0;
    append(&command, HEDDLE_LIST(0, kind), 2);
}

static void take(void *to, long words)
{
    if (words > 0)
        memcpy(to, unread, (size_t)words * sizeof *unread);
    unread += words;
}

#define APPEND_LIST(list) (PUSH(command, (list).count), append(&command, (list).item, (list).count * WORDS(*(list).item)))
#define TAKE_LIST(list) ((list).count = 0, MAKE_ROOM(list, *unread), (list).count = *unread++, take((list).item, (list).count * WORDS(*(list).item)))

/* Code is named by its distance from the runtime's own, which is the same in every process. */
static long offset_of_code(const void *code) { return code ? (long)code - (long)heddle_ranks : LONG_MIN; }

void heddle_pass_integer(long value) { PUSH(inputs, value); }
void heddle_pass_real(double value) { append(&inputs, &value, WORDS(value)); }
void heddle_pass_complex(double _Complex value) { append(&inputs, &value, WORDS(value)); }

long heddle_take_integer(void) { return *unread++; }

double heddle_take_real(void)
{
    double value;
    take(&value, WORDS(value));
    return value;
}

double _Complex heddle_take_complex(void)
{
    double _Complex value;
    take(&value, WORDS(value));
    return value;
}

void *heddle_take_code(void)
{
    long offset = *unread++;
    return offset == LONG_MIN ? NULL : (void *)((long)heddle_ranks + offset);
}

/* A table is sent as runs of rows at equal distances: the first, that distance, and how many. */
static void append_rows(const struct base *base)
{
    for (long first = 0, end, count = row_count(base, 0) * row_count(base, 1); first < count; first = end) {
        end = end_of_run(base->rows, first, count);
        append(&command, HEDDLE_LIST(base->rows[first], pitch_at(base->rows, first, count), end - first), 3);
    }
}

static void take_rows(struct base *base)
{
    long count = row_count(base, 0) * row_count(base, 1);
    base->rows = resized(NULL, count * (long)sizeof(long));
    for (long *row = base->rows; row < base->rows + count; unread += 3)
        for (long r = 0; r < unread[2]; r++)
            *row++ = unread[0] + r * unread[1];
}

union environment {
    fenv_t environment;
    long words[WORDS(fenv_t)];
};

static void compose_run(void (*phases)(void))
{
    union environment caller = {0};
    begin_command(RUN);
    PUSH(command, offset_of_code(phases));
    APPEND_LIST(views);
    APPEND_LIST(set_sizes);
    PUSH(command, bases.count);
    EACH(base, bases) {
        append(&command, base, offsetof(struct base, rows) / sizeof(long));
        append_rows(base);
    }
    fegetenv(&caller.environment);
    append(&command, caller.words, WORDS(fenv_t));
    append(&command, inputs.item, inputs.count);
}

/* Claims the whole of some memory for rank 0. */
static void claim_home(long first, long end, _Bool dropping)
{
    if (first < end)
        PUSH(claim_list, (struct claim){{.address = first, .bytes = end - first}, 0, dropping ? HEDDLE_UPDATES : HEDDLE_READS});
}

/* Every command goes through all the objects, so once there are many, the small ones go home and are forgotten. */
static void thin_out(void)
{
    enum { FEW_OBJECTS = 128, SMALL_OBJECT = 1 << 20 };
    static long kept;
    if (objects.count < FEW_OBJECTS + 2 * kept)
        return;
    claim_list.count = 0;
    EACH(each, objects)
        if ((*each)->end - (*each)->first < SMALL_OBJECT)
            claim_home((*each)->first, (*each)->end, 0);
    satisfy(claim_list.item, claim_list.count);
    for (long at = objects.count - 1; at >= 0; at--)
        if (objects.item[at]->end - objects.item[at]->first < SMALL_OBJECT)
            remove_object(at);
    kept = objects.count;
}

static struct report run_region(void)
{
    union environment caller;
    const long *description = unread;
    thin_out();
    void (*phases)(void) = heddle_take_code();
    drop_bases();
    TAKE_LIST(views);
    TAKE_LIST(set_sizes);
    for (long count = *unread++; bases.count < count;) {
        struct base base = {0};
        take(&base, offsetof(struct base, rows) / sizeof(long));
        take_rows(&base);
        PUSH(bases, base);
        if (base.first < base.end)
            cover(base.first, base.end, grid_of(&bases.item[bases.count - 1]), base.classes);
    }
    /* Devices that have run out of memory have given everything back. */
    if (share_of_others() == 0 && ON_DEVICES)
        return (struct report){0};
    region_key = mix_all(0, description, unread - description);
    claim_list.count = 0;
    EACH(base, bases) {
        localize(base);
        if (base->steers)
            claim_home(base->first, base->end, 0);
    }
    satisfy(claim_list.item, claim_list.count);
    take(caller.words, WORDS(fenv_t));
    if (rank > 0)
        fesetenv(&caller.environment);
    surplus = kernel_error = 0;
    /* The program's own functions that the kernels call must not ask for data: theirs is there. */
    in_command = 0;
    heddle_away = heddle_copied = 0;
    if (set_sizes.count > 0)
        open_mesh();
    phases();
    if (set_sizes.count > 0)
        close_mesh();
    in_command = rank == 0;

    claim_list.count = 0;
    EACH(base, bases)
        if (base->temporary)
            forget(base->first, base->end, 0);
        else if (base->fetched || base->dropped)
            claim_home(base->first, base->end, base->dropped);
    satisfy(claim_list.item, claim_list.count);
    return (struct report){.error = kernel_error, .raised = fetestexcept(FE_ALL_EXCEPT)};
}

static void bring_classes_home(unsigned long classes, _Bool dropping)
{
    claim_list.count = 0;
    EACH(each, objects)
        if ((*each)->classes & classes)
            claim_home((*each)->first, (*each)->end, dropping);
    satisfy(claim_list.item, claim_list.count);
    EACH(each, objects)
        if (dropping && (*each)->classes & classes)
            (*each)->classes = 0;
}

static struct report obey(void)
{
    struct report report = {0};
    unread = command.item + 2;
    switch ((enum command)command.item[1]) {
    case RUN:
        report = run_region();
        break;
    case SATISFY:
        TAKE_LIST(claim_list);
        satisfy(claim_list.item, claim_list.count);
        break;
    case FETCH_CLASSES:
    case RECLAIM_CLASSES:
        bring_classes_home((unsigned long)*unread, command.item[1] == RECLAIM_CLASSES);
        break;
    case WAKE:
        wake_for(heddle_take_code());
        break;
    case LEAVE:
        leave_spaces();
        break;
    case FREE:
        forget(unread[0], unread[1], 1);
        end_work();
        return report;
    case STOP:
        return report;
    }
    end_work();
    report.bytes = bytes_sent;
    bytes_sent = 0;
    return add_up(report);
}

/* Held during a command, since any thread may end the program. */
static pthread_mutex_t commanding = PTHREAD_MUTEX_INITIALIZER;

/* On rank 0, has every rank carry out the command. */
static struct report issue(void)
{
    int error = errno;
    pthread_mutex_lock(&commanding);
    send_down(&command);
    struct report report = obey();
    publish();
    pthread_mutex_unlock(&commanding);
    errno = error;
    return report;
}

__attribute__((unused)) static void tell_all(enum command kind, const void *about)
{
    begin_command(kind);
    PUSH(command, offset_of_code(about));
    issue();
}
