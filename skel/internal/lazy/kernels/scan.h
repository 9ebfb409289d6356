/* One pass. The tiles' sums form a Fenwick tree in `nodes`, and each tile waits for the few nodes that cover those before it.
 * Tiles are numbered as they start, so what one waits for is running. A word of a node holds 16 of its bits and a mark, and so needs no fence. */
#define HALVES ((int)(sizeof(element) + 1) / 2)
#define POSTED 0x10000u

typedef union { element sum; unsigned short bits[HALVES]; } node;

/* Node number `level` before tile t is the one that ends where t's lowest `level` bits are cleared. */
FUNCTION void heddle_await(LOCAL node *seen, GLOBAL unsigned *nodes, long t, int from, int to)
{
    for (int w = from * HALVES + LANE; w < to * HALVES; w += LANES) {
        long end = t;
        for (int level = 0; level < w / HALVES; level++)
            end &= end - 1;
        unsigned word = 0;
        while (!(word & POSTED))
            word = PEEK(nodes + (end - 1) * HALVES + w % HALVES);
        seen[w / HALVES].bits[w % HALVES] = (unsigned short)word;
    }
    BARRIER();
}

KERNEL_OF(LANES) heddle_scan(COMMON, GLOBAL element *RESTRICT out, GLOBAL unsigned *nodes, long tiles_before)
{
    SHARED element tile[SLOT(TILE)];
    SHARED element tree[LANES];
    SHARED node seen[33];
    SHARED unsigned ticket[1];
    int failed = 0, *panicked = &failed;
    if (LANE == 0)
        ticket[0] = ATOMIC_ADD_32(status + 1, 1);
    BARRIER();
    const long t = tiles_before + ticket[0], start = (long)ticket[0] * TILE;
    const int n = heddle_min(TILE, count - start), runs = heddle_sum_tile(tile, tree, first + start, n, panicked, FROM_SOURCES);
    const int taken_in = heddle_trailing_zeros(~t, 64), all = heddle_ones(t);

    heddle_await(seen, nodes, t, 0, taken_in);
    if (LANE == 0) {
        node own;
        own.bits[HALVES - 1] = 0;
        own.sum = heddle_total(tree, runs, panicked, FROM_SOURCES);
        for (int level = 0; level < taken_in; level++)
            own.sum = APPLY(seen[level].sum, own.sum);
        for (int h = 0; h < HALVES; h++)
            POST(nodes + t * HALVES + h, POSTED | own.bits[h]);
    }
    heddle_await(seen, nodes, t, taken_in, all);

    if (LANE < runs) {
        element sum = INITIAL;
        for (int level = all - 1; level >= 0; level--)
            sum = APPLY(sum, seen[level].sum);
        for (int bit = LANES / 2; bit > 0; bit /= 2)
            if (LANE & bit)
                sum = APPLY(sum, tree[(LANE & -bit) - 1]);
        for (int k = 0; k < RUN; k++)
            if (LANE * RUN + k < n) {
                sum = APPLY(sum, tile[SLOT(LANE * RUN) + k]);
                tile[SLOT(LANE * RUN) + k] = sum;
            }
    }
    BARRIER();
    UNROLL
    for (int step = 0; step < RUN; step++)
        if (step * LANES + LANE < n)
            out[start + step * LANES + LANE] = tile[SLOT(step * LANES + LANE)];
    REPORT(failed);
}
