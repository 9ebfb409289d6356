enum { ZERO, CLAMP, WRAP, MIRROR };

/* The one of n that stands for index i, or -1 for a zero. */
FUNCTION long heddle_border(long i, long n, long border)
{
    if (i >= 0 && i < n)
        return i;
    if (border == ZERO)
        return -1;
    if (border == CLAMP || n == 1)
        return i < 0 ? 0 : n - 1;
    if (border == WRAP)
        return (i % n + n) % n;
    i = heddle_max(i, -i) % (2 * n - 2);
    return heddle_min(i, 2 * n - 2 - i);
}

/* Fills the cells of a shard's padded copy that its outer windows cover: whole rows at the top and bottom, and the ends of the others.
 * `halo` has the rows that are not all in the shard. */
KERNEL_OF(256) heddle_pad(GLOBAL element *padded, GLOBAL const element *shard, GLOBAL const element *halo,
        long first, long end, long rows, long columns, long radius, long beside, long border)
{
    const long top = first / columns - radius, height = (end - 1) / columns + radius + 1 - top, width = columns + 2 * beside;
    const long band = 3 * radius + 2, whole = heddle_min(height, 2 * band), ends = heddle_min(width, 6 * beside);
    for (long k = THREAD(x); k < whole * width + (height - whole) * ends; k += THREADS(x)) {
        long r = k / width, c = k % width;
        if (r >= whole) {
            r = band + (k - whole * width) / ends;
            c = (k - whole * width) % ends;
            c += c < 3 * beside ? 0 : width - ends;
        } else if (r >= band) {
            r += height - whole;
        }
        const long row = heddle_border(top + r, rows, border), column = heddle_border(c - beside, columns, border), i = row * columns + column;
        element cell = {{0}};
        if (row >= 0 && column >= 0 && i >= first && i < end)
            cell = shard[i - first];
        else if (row >= 0 && column >= 0)
            cell = halo[(r <= radius ? r : r - heddle_max(0, height - 2 * radius - 2)) * columns + column];
        padded[r * width + c] = cell;
    }
}
