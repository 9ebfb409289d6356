/* Each block copies the marked elements of a chunk to where that chunk's start. It lists a tile's first, so that its writes are neighbours. */
KERNEL_OF(256) heddle_compact(GLOBAL element *RESTRICT out, GLOBAL const element *RESTRICT in, GLOBAL const unsigned char *RESTRICT keep,
        GLOBAL const long *RESTRICT starts, long first, long count, long chunk)
{
    SHARED unsigned sums[273];
    SHARED unsigned short chosen[256 * 16];
    const long end = heddle_min((BLOCK(x) + 1) * chunk, count);
    long written = starts[BLOCK(x)];
    for (long tile = BLOCK(x) * chunk; tile < end; tile += 256 * 16) {
        unsigned marks = 0;
        for (int k = 0; k < 16; k++)
            marks |= (tile + 16 * LANE + k < end && keep[tile + 16 * LANE + k]) << k;
        unsigned place = heddle_sum_before(heddle_ones(marks), sums);
        for (int k = 0; k < 16; k++)
            if (marks >> k & 1)
                chosen[place++] = 16 * LANE + k;
        BARRIER();
        for (unsigned k = LANE; k < sums[256]; k += 256)
            out[written + k] = in[first + tile + chosen[k]];
        written += sums[256];
    }
}
