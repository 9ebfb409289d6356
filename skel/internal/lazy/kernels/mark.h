/* Each block tests the elements of a chunk, and counts those that pass. */
KERNEL_OF(256) heddle_mark(COMMON, GLOBAL unsigned char *RESTRICT keep, GLOBAL long *RESTRICT counts, long chunk)
{
    SHARED unsigned sums[273];
    int panicked = 0;
    unsigned passed = 0;
    const long end = heddle_min((BLOCK(x) + 1) * chunk, count);
    for (long i = BLOCK(x) * chunk + LANE; i < end; i += 256)
        passed += keep[i] = element_at(first + i, &panicked, FROM_SOURCES);
    heddle_sum_before(passed, sums);
    if (LANE == 0)
        counts[BLOCK(x)] = sums[256];
    REPORT(panicked);
}
