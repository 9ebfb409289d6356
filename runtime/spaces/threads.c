/* The threads that MPI or a driver starts. They must not take the program's signals, nor outlive its own threads. */

static longs foreign_threads;

static _Bool is_among(const longs *list, long wanted)
{
    EACH(each, *list)
        if (*each == wanted)
            return 1;
    return 0;
}

/* The caller frees the list. */
static longs all_threads(void)
{
    longs list = {0};
    DIR *folder = opendir("/proc/self/task");
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (atol(entry->d_name) > 0)
            PUSH(list, atol(entry->d_name));
    if (folder)
        closedir(folder);
    return list;
}

/* Runs code that may start such threads, or a compiler that raises floating-point flags. */
static void call_library(void (*work)(void))
{
    sigset_t all, mask;
    fenv_t environment;
    longs before = all_threads();
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    fegetenv(&environment);
    work();
    fesetenv(&environment);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    longs after = all_threads();
    EACH(thread, after)
        if (!is_among(&before, *thread))
            PUSH(foreign_threads, *thread);
    free(before.item);
    free(after.item);
}

static void *await_own_threads(void *unused)
{
    for (long own = 1; own > 0; nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL)) {
        longs threads = all_threads();
        own = 0;
        EACH(thread, threads)
            own += *thread != getpid() && *thread != syscall(SYS_gettid) && !is_among(&foreign_threads, *thread);
        free(threads.item);
    }
    exit(EXIT_SUCCESS);
    return unused;
}

/* After pthread_exit in main, the program ends with the last of its own threads. */
static void after_main_thread(void *unused)
{
    pthread_t watcher;
    heddle_reclaim_classes(~0UL);
    if (foreign_threads.count > 0)
        pthread_create(&watcher, NULL, await_own_threads, unused);
}
