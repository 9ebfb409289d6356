KERNEL_OF(256) heddle_map(COMMON, GLOBAL element *RESTRICT out)
{
    const long start = BLOCK(x) * (256 * STEPS) + LANE;
    if (start >= count)
        return;
    int panicked = 0;
    element made[STEPS];
    /* A step past the end makes the last element again, so that no load waits behind a branch. */
    UNROLL
    for (int step = 0; step < STEPS; step++)
        made[step] = element_at(first + heddle_min(start + 256 * step, count - 1), &panicked, FROM_SOURCES);
    UNROLL
    for (int step = 0; step < STEPS; step++)
        if (start + 256 * step < count)
            out[start + 256 * step] = made[step];
    REPORT(panicked);
}
