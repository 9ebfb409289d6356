#define LATER(a, b) (apply(a, b, panicked, FROM_SOURCES) > 0)

/* How many of the first `taken` elements of a merge come from the left. */
FUNCTION long heddle_split(GLOBAL const element *left, long lefts, long rights, long taken, int *panicked, SOURCES)
{
    long low = heddle_max(0, taken - rights), high = heddle_min(taken, lefts);
    while (low < high) {
        const long middle = (low + high) / 2;
        if (LATER(left[middle], left[lefts + taken - 1 - middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Merges sorted stretches of a width in pairs. Each thread finds where its few elements of the result come from. */
KERNEL_OF(256) heddle_merge(COMMON, GLOBAL element *RESTRICT to, GLOBAL const element *RESTRICT from, long from_first, long width, long each)
{
    const long start = THREAD(x) * each, pair = start & -(2 * width);
    if (start >= count)
        return;
    int failed = 0, *panicked = &failed;
    GLOBAL const element *left = from + from_first + pair;
    const long lefts = heddle_min(width, count - pair), rights = heddle_min(width, count - pair - lefts), end = heddle_min(start + each, count) - pair;
    long i = heddle_split(left, lefts, rights, start - pair, panicked, FROM_SOURCES);
    for (long k = start - pair; k < end; k++)
        to[pair + k] = i == lefts || (k - i < rights && LATER(left[i], left[lefts + k - i])) ? left[lefts + k - i] : left[i++];
    /* With a comparison that is no order, threads could take one element twice and lose another. */
    failed |= i != heddle_split(left, lefts, rights, end, panicked, FROM_SOURCES);
    REPORT(failed);
}
