/* What every target asks of the process */

static _Bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && strcmp(value, "1") == 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Kernels run operations in another order, and on padding, so a trap would fire at the wrong place. */
static _Bool traps_enabled(void)
{
#ifdef __GLIBC__
    return fegetexcept() > 0;
#else
    return 0;
#endif
}

/* malloc may promise memory that is not there, and touching that would kill the program. */
static _Bool affordable(double bytes)
{
    return bytes < 1e8 || bytes < (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 4;
}
