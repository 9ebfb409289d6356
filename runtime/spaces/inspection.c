/* Inspections: what tiles read through index arrays */

enum {
    LINE_BYTES = 1 << HEDDLE_LINE_SHIFT,
    LONGEST_GAP = 4, /* lines that are sent unasked, to keep the runs few */
    INSPECTIONS = 64,
};

/* Every rank keeps the same findings, under the key of their round. */
static struct inspection {
    unsigned long key;
    claims found;
} inspections[INSPECTIONS], *inspection;
static _Bool inspecting;
static unsigned char *marks;

void heddle_steers(void) { bases.item[bases.count - 1].steers = 1; }

long heddle_digest(double _Complex value)
{
    long words[WORDS(value)];
    return (long)mix_all(0, memcpy(words, &value, sizeof value), WORDS(value));
}

/* Begins a round that has an inspection, and says whether that is new. */
static _Bool recall_inspection(unsigned long key)
{
    inspection = &inspections[key % INSPECTIONS];
    if ((inspecting = inspection->key != key))
        inspection->found.count = 0;
    inspection->key = key;
    return inspecting;
}

_Bool heddle_inspects(void) { return inspecting && rank == 0; }

static long first_line(const struct base *base) { return base->first >> HEDDLE_LINE_SHIFT; }
static long lines_of(const struct base *base) { return (base->end >> HEDDLE_LINE_SHIFT) + 1 - first_line(base); }

unsigned char *heddle_marks(int view)
{
    const struct base *base = &bases.item[views.item[view].base];
    if (!(marks = calloc((size_t)lines_of(base), 1)))
        heddle_exhausted();
    return (unsigned char *)((unsigned long)marks - (unsigned long)first_line(base));
}

void heddle_marked(int view)
{
    const struct base *base = &bases.item[views.item[view].base];
    const unsigned char *at = marks, *end = marks + lines_of(base);
    while ((at = memchr(at, 1, (size_t)(end - at)))) {
        const unsigned char *first = at, *last = at;
        for (; at < end && at <= last + LONGEST_GAP; at++)
            last = *at ? at : last;
        /* An element may start in one line and end in the next. */
        long from = heddle_max((first_line(base) + (first - marks)) * LINE_BYTES, base->first);
        long to = heddle_min((first_line(base) + (last - marks) + 1) * LINE_BYTES + views.item[view].size - 1, base->end);
        if (from < to)
            PUSH(inspection->found, (struct claim){{.address = from, .bytes = to - from}, user, HEDDLE_READS});
    }
    free(marks);
}

/* Adds what the round's inspection has found, if it has one, to the claims. */
static void claim_inspected(void)
{
    if (!inspection)
        return;
    if (inspecting) {
        long count = inspection->found.count;
        broadcast(&count, sizeof count);
        MAKE_ROOM(inspection->found, count - inspection->found.count);
        inspection->found.count = count;
        broadcast(inspection->found.item, count * (long)sizeof(struct claim));
    }
    EACH(claim, inspection->found)
        PUSH(claim_list, *claim);
}
