/* The start and the end of the job */

static pid_t commander;

/* Starting MPI with no launcher takes long, and may fail. A child that this program starts is no rank either. */
static _Bool was_launched(void)
{
    static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMI_RANK", "PMI_FD", "PMI_PORT", "PMIX_RANK", "PALS_RANKID"};
    _Bool launched = SIMULATED;
    for (size_t s = 0; s < sizeof signs / sizeof *signs; s++)
        launched = launched || getenv(signs[s]);
    return launched && (SIMULATED || !getenv("HEDDLE_INSIDE_JOB"));
}

/* The ranks of one node share its cores, unless the user has said how many threads each gets. */
static void share_cores(void)
{
    MPI_Comm node;
    cpu_set_t own, all;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_rank(node, &neighbour);
    MPI_Allreduce(&own, &all, sizeof own / sizeof(long), MPI_UNSIGNED_LONG, MPI_BOR, node);
    MPI_Comm_free(&node);
    on_one_node = neighbours == processes;
    crowded = neighbours > CPU_COUNT(&all);
    if (!getenv("OMP_NUM_THREADS"))
        omp_set_num_threads((int)heddle_max(heddle_min(CPU_COUNT(&own), CPU_COUNT(&all) / neighbours), 1));
    MPI_Allreduce(&(int){omp_get_max_threads()}, &most_threads, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

/* If a region is under way and does not finish, the launcher ends the other ranks. */
static void end_job(void)
{
    long stop[] = {0, STOP};
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (commander != getpid() || pthread_mutex_timedlock(&commanding, &deadline) != 0)
        return;
    commander = in_command = 0;
    send_down(&(longs){stop, 2, 2});
    MPI_Finalize();
}

/* Under another MPI's launcher every process is a rank 0, and would repeat all that the program does. */
static void check_launcher(void)
{
    const char *size = getenv("OMPI_COMM_WORLD_SIZE") ? getenv("OMPI_COMM_WORLD_SIZE") : getenv("PMI_SIZE");
    if (processes == 1 && size && atoi(size) > 1) {
        dprintf(STDERR_FILENO, "heddle: this launcher belongs to another MPI than the one that the program was built with (see HEDDLE_MPICC)\n");
        _exit(EXIT_FAILURE);
    }
}

static void start_mpi(void)
{
    int provided;
    /* Later, MPI's threads may be reading the environment. */
    setenv("HEDDLE_INSIDE_JOB", "1", 1);
    /* Under this name, so that the linked program shows whether its own code starts MPI. */
    PMPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &processes);
    ranks = ON_DEVICES ? 1 : processes;
    check_launcher();
    commander = rank == 0 ? getpid() : 0;
    if (!SIMULATED)
        share_cores();
}

/* Returns on rank 0, and on the others once the program has ended. */
static void join_job(void)
{
    int error = errno;
    take_command();
    if (was_launched())
        SIMULATED ? start_mpi() : call_library(start_mpi);
    while (rank > 0 && (command.count == 0 || command.item[1] != STOP)) {
        receive_command(&command);
        obey();
    }
    if (rank > 0)
        MPI_Finalize();
    errno = error;
}

#if SIMULATED
int heddle_program(int argc, char **argv);

int main(int argc, char **argv)
{
    join_job();
    int status = rank == 0 ? heddle_program(argc, argv) : 0;
    if (rank == 0)
        end_job();
    return status;
}
#elif !defined HEDDLE_ALONE
/* These run before the program's own constructors, and after its destructors. */
__attribute__((constructor(102))) static void start(void)
{
    join_job();
    if (rank > 0)
        _exit(EXIT_SUCCESS);
}

__attribute__((destructor(102))) static void stop(void)
{
    fflush(NULL);
    end_job();
}

/* The program's own calls come here: to a launcher, an end with no MPI_Finalize is a failure. They may come
   from a signal's handler, in which MPI could wait for ever. */
__attribute__((weak, visibility("hidden"))) void _exit(int status)
{
    if (status == EXIT_SUCCESS && commander == getpid()) {
        signal(SIGALRM, SIG_DFL);
        alarm(30);
        end_job();
    }
    for (;;)
        syscall(SYS_exit_group, status);
}

__attribute__((weak, visibility("hidden"))) void _Exit(int status) { _exit(status); }
#endif
