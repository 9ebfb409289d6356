/* Commands go down a tree from rank 0, and reports come up it. */

enum { DATA_TAG = 1, COMMAND_TAG, REPORT_TAG };

enum {
    LARGEST_MESSAGE = 1 << 28, /* MPI counts in ints */
    POLLS = 2000,              /* before a wait yields the core */
    YIELDS = 20000,            /* before it sleeps */
};

/* Set where ranks outnumber cores, so that the one that is waited for may need this core. */
static _Bool crowded;

/* MPI's own waits spin, and would take a core from rank 0's threads or from another rank. */
static void pause_after(long *polls)
{
    if (++*polls > POLLS + YIELDS)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    else if (*polls > POLLS || crowded)
        sched_yield();
}

static void wait_for(MPI_Request *request, long count, MPI_Status *status)
{
    int done = 0;
    if (SIMULATED)
        MPI_Waitall((int)count, request, status);
    for (long polls = 0; !SIMULATED && (MPI_Testall((int)count, request, &done, status), !done);)
        pause_after(&polls);
}

static void finish(MPI_Request request) { wait_for(&request, 1, &(MPI_Status){0}); }

enum { BRANCHES = 4, SHORT_COMMAND = 480 };

static int parent(void) { return (rank - 1) / BRANCHES; }

#define EACH_CHILD(child) for (int child = BRANCHES * rank + 1; child <= BRANCHES * (rank + 1) && child < processes; child++)

static void send_to_children(const long *words, long count)
{
    MPI_Request request[BRANCHES];
    MPI_Status status[BRANCHES];
    int children = 0;
    EACH_CHILD(child)
        MPI_Isend(words, (int)count, MPI_LONG, child, COMMAND_TAG, MPI_COMM_WORLD, &request[children++]);
    if (children > 0)
        wait_for(request, children, status);
}

static void receive_from_parent(long *words, long most)
{
    MPI_Request request;
    MPI_Irecv(words, (int)most, MPI_LONG, parent(), COMMAND_TAG, MPI_COMM_WORLD, &request);
    finish(request);
}

/* A command starts with its length. What does not fit one short message follows in a second. */
static void send_down(longs *command)
{
    command->item[0] = command->count;
    send_to_children(command->item, heddle_min(command->count, SHORT_COMMAND));
    if (command->count > SHORT_COMMAND)
        send_to_children(command->item + SHORT_COMMAND, command->count - SHORT_COMMAND);
}

static void receive_command(longs *command)
{
    command->count = 0;
    MAKE_ROOM(*command, SHORT_COMMAND);
    receive_from_parent(command->item, SHORT_COMMAND);
    long count = command->item[0];
    MAKE_ROOM(*command, count);
    if ((command->count = count) > SHORT_COMMAND)
        receive_from_parent(command->item + SHORT_COMMAND, count - SHORT_COMMAND);
    send_down(command);
}

static struct report add_up(struct report report)
{
    MPI_Request request;
    EACH_CHILD(child) {
        struct report part;
        MPI_Irecv(&part, sizeof part, MPI_BYTE, child, REPORT_TAG, MPI_COMM_WORLD, &request);
        finish(request);
        report = (struct report){report.bytes + part.bytes, part.error ? part.error : report.error, report.raised | part.raised};
    }
    if (rank > 0) {
        MPI_Isend(&report, sizeof report, MPI_BYTE, parent(), REPORT_TAG, MPI_COMM_WORLD, &request);
        finish(request);
    }
    return report;
}

static void broadcast(void *data, long bytes)
{
    for (MPI_Request request; processes > 1 && bytes > 0; data = (char *)data + LARGEST_MESSAGE, bytes -= LARGEST_MESSAGE) {
        MPI_Ibcast(data, (int)heddle_min(bytes, LARGEST_MESSAGE), MPI_BYTE, 0, MPI_COMM_WORLD, &request);
        finish(request);
    }
}
