/* Each block sums a chunk. Its stack holds a sum for each bit that is set in the number of tiles so far. */
KERNEL_OF(LANES) heddle_reduce(COMMON, GLOBAL element *RESTRICT sums, long chunk)
{
    SHARED element tile[SLOT(TILE)];
    SHARED element tree[LANES];
    SHARED element stack[33];
    int failed = 0, *panicked = &failed, depth = 0;
    const long start = BLOCK(x) * chunk, length = heddle_min(chunk, count - start);
    for (long done = 0; done < length; done += TILE) {
        const int runs = heddle_sum_tile(tile, tree, first + start + done, heddle_min(TILE, length - done), panicked, FROM_SOURCES);
        if (LANE == 0) {
            element sum = heddle_total(tree, runs, panicked, FROM_SOURCES);
            const bool last = done + TILE >= length;
            for (long before = done / TILE; last ? depth > 0 : before & 1; before /= 2)
                sum = APPLY(stack[--depth], sum);
            stack[depth++] = sum;
        }
    }
    if (LANE == 0)
        sums[BLOCK(x)] = stack[0];
    REPORT(failed);
}
