/* Setting up, ahead of the program's constructors and of an MPI rank's wait for regions */

/* OpenMP's threads do not survive a fork. */
static void after_fork(void) { in_forked_child = 1; }

static int widest_vectors(void)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return 64;
    if (__builtin_cpu_supports("avx2"))
        return 32;
#endif
    return 16;
}

__attribute__((constructor(101))) static void set_up(void)
{
    const char *limit = getenv("HEDDLE_VECTOR_BYTES");
    heddle_vector_bytes = (int)heddle_min(widest_vectors(), limit && *limit ? atoi(limit) : INT_MAX);
    forced = is_set("HEDDLE_FORCE");
    if (forced)
        heddle_min_work = -__builtin_inf();
    pthread_atfork(NULL, NULL, after_fork);
}
