static inline long heddle_larger(long a, long b) { return a > b ? a : b; }

/* Whether two arrays share a byte. Each counts as having one at least. */
static inline int heddle_overlap(const void *a, long a_bytes, const void *b, long b_bytes)
{
    uintptr_t gap = (uintptr_t)b - (uintptr_t)a;
    return a && b && (gap == 0 || (a_bytes > 0 && gap < (uintptr_t)a_bytes) || (b_bytes > 0 && -gap < (uintptr_t)b_bytes));
}

/* Whether two arrays are as far apart as their derivatives, each of whose numbers is `width` side by side. */
static inline int heddle_in_step(const void *a, const void *b, const void *a_twin, const void *b_twin, long width)
{
    return ((uintptr_t)b - (uintptr_t)a) * (uintptr_t)width == (uintptr_t)b_twin - (uintptr_t)a_twin;
}

/* The size of an array that has so many bytes at least, and goes as far as `end`. */
static inline long heddle_reach(long bytes, const void *start, const void *end) { return heddle_larger(bytes, (long)((uintptr_t)end - (uintptr_t)start)); }
