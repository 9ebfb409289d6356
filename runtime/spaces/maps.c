/* Maps
 *
 * A map gives a value to the points of some boxes. It is a sorted list of entries: the first and the end
 * of a stretch along one dimension, the length of what follows, and that, which is a value or a list for
 * the other dimensions. Equal neighbours are joined, so equal maps are spelled alike, on every rank.
 * Maps never change, and the empty one is a null pointer. A set is a map whose values are 1. */

enum { FIRST, END, LENGTH, HEAD };

struct map {
    long references, length;
    unsigned long hash;
    long word[];
};

struct box {
    long first[HEDDLE_MOST_DIMENSIONS + 1], end[HEDDLE_MOST_DIMENSIONS + 1], value;
};

typedef LIST(struct box) boxes;

/* How two maps are combined. */
enum combination {
    OVERLAID, /* the second's values, and elsewhere the first's */
    INSIDE,   /* the first's, where the second has any */
    OUTSIDE,  /* the first's, where the second has none */
    MATCHING, /* the set where the first has a given value */
};

static struct map *shared(struct map *map)
{
    if (map)
        map->references++;
    return map;
}

static void release(struct map *map)
{
    if (map && --map->references == 0)
        free(map);
}

static void replace(struct map **place, struct map *map)
{
    release(*place);
    *place = map;
}

static unsigned long hash_of(struct map *map)
{
    if (map && !map->hash)
        map->hash = mix_all(0, map->word, map->length);
    return map ? map->hash : 0;
}

struct entries {
    const long *at, *end;
};

static struct entries entries_of(const struct map *map)
{
    return map ? (struct entries){map->word, map->word + map->length} : (struct entries){0};
}

static struct entries within(const long *entry) { return (struct entries){entry + HEAD, entry + HEAD + entry[LENGTH]}; }

/* The entries of the stretch that starts at `at`, which is cut short at `end` if they end or begin there. */
static struct entries at_stretch(struct entries list, long at, long *end)
{
    if (list.at == list.end)
        return (struct entries){0};
    *end = heddle_min(*end, list.at[list.at[FIRST] <= at ? END : FIRST]);
    return list.at[FIRST] <= at ? within(list.at) : (struct entries){0};
}

static void merge(longs *out, struct entries a, struct entries b, int dimensions, enum combination how, long wanted)
{
    if (!b.at && how != MATCHING) {
        append(out, a.at, how == INSIDE ? 0 : a.end - a.at);
        return;
    }
    if (dimensions == 0) {
        if (how != OUTSIDE && (how != MATCHING || *a.at == wanted))
            PUSH(*out, how == MATCHING ? 1 : how == OVERLAID ? *b.at : *a.at);
        return;
    }
    for (long at = LONG_MIN, previous = -1; a.at != a.end || (b.at != b.end && how == OVERLAID);) {
        long end = LONG_MAX, entry = out->count;
        struct entries x = at_stretch(a, at, &end), y = at_stretch(b, at, &end);
        if (x.at || (y.at && how == OVERLAID)) {
            append(out, HEDDLE_LIST(at, end, 0), HEAD);
            merge(out, x.at ? x : y, x.at ? y : x, dimensions - 1, how, wanted);
            long *own = out->item + entry, *before = out->item + heddle_max(previous, 0);
            own[LENGTH] = out->count - entry - HEAD;
            if (previous >= 0 && before[END] == at && before[LENGTH] == own[LENGTH] &&
                memcmp(before + HEAD, own + HEAD, (size_t)own[LENGTH] * sizeof *own) == 0) {
                before[END] = end;
                out->count = entry;
            } else if (own[LENGTH] == 0) {
                out->count = entry;
            } else {
                previous = entry;
            }
        }
        at = end;
        if (x.at && a.at[END] == end)
            a.at = x.end;
        if (y.at && b.at[END] == end)
            b.at = y.end;
    }
}

static struct map *map_of_words(const long *words, long length)
{
    if (length == 0)
        return NULL;
    struct map *map = resized(NULL, (long)sizeof *map + length * (long)sizeof *words);
    *map = (struct map){1, length, 0};
    memcpy(map->word, words, (size_t)length * sizeof *words);
    return map;
}

static struct map *merged(struct map *a, struct map *b, int dimensions, enum combination how, long wanted)
{
    static longs out;
    if (!a || (!b && how != MATCHING))
        return shared(how == OVERLAID && !a ? b : how == INSIDE ? NULL : a);
    out.count = 0;
    merge(&out, entries_of(a), entries_of(b), dimensions, how, wanted);
    return map_of_words(out.item, out.count);
}

static struct map *combined(struct map *a, enum combination how, struct map *b, int dimensions)
{
    return merged(a, b, dimensions, how, 0);
}

static struct map *matching(struct map *map, long value, int dimensions) { return merged(map, NULL, dimensions, MATCHING, value); }

static void change(struct map **map, enum combination how, struct map *other, int dimensions)
{
    replace(map, combined(*map, how, other, dimensions));
}

/* Where boxes overlap, the later one counts. */
static struct map *map_of_boxes(const struct box *box, long count, int dimensions)
{
    if (count > 1) {
        struct map *map = map_of_boxes(box, count / 2, dimensions), *later = map_of_boxes(box + count / 2, count - count / 2, dimensions);
        change(&map, OVERLAID, later, dimensions);
        release(later);
        return map;
    }
    long words[HEAD * (HEDDLE_MOST_DIMENSIONS + 1) + 1], *word = words;
    for (int d = 0; d < dimensions && count > 0; d++) {
        *word++ = box->first[d];
        *word++ = box->end[d];
        *word++ = HEAD * (dimensions - d - 1) + 1;
    }
    if (count > 0)
        *word++ = box->value;
    return map_of_words(words, word - words);
}

static void list_entries(boxes *list, struct entries entries, struct box *box, int d, int dimensions)
{
    if (d == dimensions) {
        box->value = *entries.at;
        PUSH(*list, *box);
        return;
    }
    for (const long *entry = entries.at; entry != entries.end; entry = within(entry).end) {
        box->first[d] = entry[FIRST];
        box->end[d] = entry[END];
        list_entries(list, within(entry), box, d + 1, dimensions);
    }
}

/* The caller frees the list. */
static boxes boxes_of(const struct map *map, int dimensions)
{
    boxes list = {0};
    list_entries(&list, entries_of(map), &(struct box){0}, 0, dimensions);
    return list;
}

static long volume_of_entries(struct entries entries, int dimensions)
{
    long volume = dimensions == 0;
    for (const long *entry = entries.at; dimensions > 0 && entry != entries.end; entry = within(entry).end)
        volume += (entry[END] - entry[FIRST]) * volume_of_entries(within(entry), dimensions - 1);
    return volume;
}

static long volume_of(const struct map *map, int dimensions) { return volume_of_entries(entries_of(map), dimensions); }
