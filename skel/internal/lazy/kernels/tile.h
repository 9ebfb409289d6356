/* A block holds a tile of LANES runs. A gap after each keeps the lanes in different banks. */
#define TILE (LANES * RUN)
#define SLOT(k) ((k) + (k) / RUN)
#define APPLY(a, b) apply(a, b, panicked, FROM_SOURCES)

/* Makes n elements from start on, leaves a Fenwick tree of their runs' sums, and returns the number of runs. */
FUNCTION int heddle_sum_tile(LOCAL element *tile, LOCAL element *tree, long start, int n, int *panicked, SOURCES)
{
    BARRIER();
#if STEPS > 1
    UNROLL
#endif
    for (int step = 0; step < RUN; step++) {
        const int k = step * LANES + LANE;
        if (STEPS > 1 || k < n)
            tile[SLOT(k)] = element_at(start + (k < n ? k : n - 1), panicked, FROM_SOURCES);
    }
    BARRIER();
    const int runs = (n + RUN - 1) / RUN;
    if (LANE < runs) {
        element sum = tile[SLOT(LANE * RUN)];
        for (int k = 1; k < RUN; k++)
            if (LANE * RUN + k < n)
                sum = APPLY(sum, tile[SLOT(LANE * RUN) + k]);
        tree[LANE] = sum;
    }
    for (int span = 1; span < LANES; span *= 2) {
        BARRIER();
        const int i = 2 * span * (LANE + 1) - 1;
        if (i < runs)
            tree[i] = APPLY(tree[i - span], tree[i]);
    }
    BARRIER();
    return runs;
}

FUNCTION element heddle_total(LOCAL element *tree, int runs, int *panicked, SOURCES)
{
    element sum = tree[runs - 1];
    for (int end = runs & (runs - 1); end > 0; end &= end - 1)
        sum = APPLY(tree[end - 1], sum);
    return sum;
}
