/* One pass sorts by 8 bits, and keeps the order of equal ones. Each block has a chunk of the keys, and each lane looks after one digit. */
#define EACH (sizeof(word) == 8 ? 8 : 16)
#define TILE ((int)(256 * EACH))
#define SLOT(k) ((k) + (k) / 32)
#define KEYS GLOBAL const word *RESTRICT from, GLOBAL long *RESTRICT places, long first, long count, long chunk, long shift

FUNCTION unsigned heddle_digit(word x, long shift)
{
    return (word)((x ^ FLIP ^ (x & FLIP ? NEGATIVE : 0)) + OFFSET) >> shift & 255;
}

KERNEL_OF(256) heddle_count_digits(KEYS)
{
    SHARED unsigned counts[256];
    counts[LANE] = 0;
    BARRIER();
    const long end = heddle_min((BLOCK(x) + 1) * chunk, count);
    for (long start = BLOCK(x) * chunk + LANE; start < end; start += TILE) {
        word keys[EACH];
        UNROLL
        for (int k = 0; k < EACH; k++)
            keys[k] = from[first + heddle_min(start + 256 * k, end - 1)];
        UNROLL
        for (int k = 0; k < EACH; k++)
            if (start + 256 * k < end)
                LOCAL_ADD(counts + heddle_digit(keys[k], shift), 1u);
    }
    BARRIER();
    places[256 * (BLOCK(x) + 1) + LANE] = counts[LANE];
}

/* Turns each chunk's counts into those of the chunks before, and leaves where each digit starts ahead of them. */
KERNEL_OF(256) heddle_place_digits(GLOBAL long *places, long chunks)
{
    SHARED long totals[256];
    long total = 0, start = 0;
    for (long chunk = 1; chunk <= chunks; chunk += 16) {
        long counts[16];
        UNROLL
        for (int k = 0; k < 16; k++)
            counts[k] = places[256 * heddle_min(chunk + k, chunks) + LANE];
        UNROLL
        for (int k = 0; k < 16; k++)
            if (chunk + k <= chunks) {
                places[256 * (chunk + k) + LANE] = total;
                total += counts[k];
            }
    }
    totals[LANE] = total;
    BARRIER();
    for (int digit = 0; digit < LANE; digit++)
        start += totals[digit];
    places[LANE] = start;
}

/* Sorts a tile by four bits. Each lane counts its own keys, and a sum over digits and then lanes gives every key its place. */
FUNCTION void heddle_sort_tile(LOCAL word *tile, LOCAL unsigned short *counts, LOCAL unsigned *sums, long shift, int low)
{
    word keys[EACH];
    unsigned short rank[EACH];
    UNROLL
    for (int digit = 0; digit < 16; digit++)
        counts[SLOT(256 * digit + LANE)] = 0;
    UNROLL
    for (int k = 0; k < EACH; k++) {
        keys[k] = tile[SLOT(LANE * EACH + k)];
        rank[k] = counts[SLOT(256 * (heddle_digit(keys[k], shift) >> low & 15) + LANE)]++;
    }
    BARRIER();
    unsigned sum = 0;
    UNROLL
    for (int k = 0; k < 16; k++)
        sum += counts[SLOT(16 * LANE + k)];
    sum = heddle_sum_before(sum, sums);
    UNROLL
    for (int k = 0; k < 16; k++) {
        const unsigned own = counts[SLOT(16 * LANE + k)];
        counts[SLOT(16 * LANE + k)] = sum;
        sum += own;
    }
    BARRIER();
    UNROLL
    for (int k = 0; k < EACH; k++) {
        const int place = counts[SLOT(256 * (heddle_digit(keys[k], shift) >> low & 15) + LANE)] + rank[k];
        tile[SLOT(place)] = keys[k];
    }
    BARRIER();
}

/* A tile is sorted in shared memory first, so that neighbouring lanes write neighbouring keys. */
KERNEL_OF(256) heddle_deal_digits(KEYS, GLOBAL word *RESTRICT to)
{
    SHARED word tile[SLOT(TILE)];
    SHARED unsigned short counts[SLOT(16 * 256)];
    SHARED unsigned sums[273];
    /* Where each digit's next key goes, less its place in the tile while that is being written. */
    SHARED long next[256];
    next[LANE] = places[LANE] + places[256 * (BLOCK(x) + 1) + LANE];
    const long end = heddle_min((BLOCK(x) + 1) * chunk, count);
    /* The greatest key fills the last tile, and stays at its end. */
    const word greatest = (word)(~0ul - OFFSET) ^ FLIP;
    for (long start = BLOCK(x) * chunk; start < end; start += TILE) {
        const int n = heddle_min(TILE, end - start);
        UNROLL
        for (int k = 0; k < EACH; k++) {
            const word key = from[first + heddle_min(start + 256 * k + LANE, end - 1)];
            tile[SLOT(256 * k + LANE)] = 256 * k + LANE < n ? key : greatest;
        }
        BARRIER();
        for (int low = 0; low < 8; low += 4)
            heddle_sort_tile(tile, counts, sums, shift, low);
        for (int k = LANE; k < n; k += 256)
            if (k > 0 && heddle_digit(tile[SLOT(k)], shift) != heddle_digit(tile[SLOT(k - 1)], shift))
                next[heddle_digit(tile[SLOT(k)], shift)] -= k;
        BARRIER();
        for (int k = LANE; k < n; k += 256)
            to[next[heddle_digit(tile[SLOT(k)], shift)] + k] = tile[SLOT(k)];
        BARRIER();
        for (int k = LANE; k < n; k += 256)
            if (k == n - 1 || heddle_digit(tile[SLOT(k)], shift) != heddle_digit(tile[SLOT(k + 1)], shift))
                next[heddle_digit(tile[SLOT(k)], shift)] += k + 1;
        BARRIER();
    }
}
