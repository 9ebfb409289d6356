/* What the processes of a job tell one another about their devices */

static int worst_of_all(int problem)
{
    MPI_Request request;
    if (processes > 1) {
        MPI_Iallreduce(MPI_IN_PLACE, &problem, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
        finish(request);
    }
    return problem;
}

static void share_counts(int own, int *counts)
{
    counts[rank] = own;
    if (processes > 1)
        MPI_Allgather(&own, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD);
}

/* Each byte is 0 in all processes but one. */
static void merge_on_host(void *data, long bytes)
{
    MPI_Request request;
    if (processes > 1) {
        MPI_Ireduce(rank == 0 ? MPI_IN_PLACE : data, rank == 0 ? data : NULL, (int)bytes, MPI_BYTE, MPI_BOR, 0, MPI_COMM_WORLD, &request);
        finish(request);
    }
}

/* Both lists have a parcel for each process. */
static void exchange(const struct parcel *outgoing, const struct parcel *incoming)
{
    static LIST(MPI_Request) requests;
    static LIST(MPI_Status) statuses;
    requests.count = statuses.count = 0;
    for (int p = 0; p < 2 * processes; p++) {
        const struct parcel *parcel = p < processes ? &incoming[p] : &outgoing[p - processes];
        for (long at = 0; at < parcel->bytes; at += LARGEST_MESSAGE) {
            int count = (int)heddle_min(parcel->bytes - at, LARGEST_MESSAGE);
            PUSH(requests, MPI_REQUEST_NULL);
            PUSH(statuses, (MPI_Status){0});
            if (p < processes)
                MPI_Irecv(parcel->data + at, count, MPI_BYTE, p, DATA_TAG, MPI_COMM_WORLD, &requests.item[requests.count - 1]);
            else
                MPI_Isend(parcel->data + at, count, MPI_BYTE, p - processes, DATA_TAG, MPI_COMM_WORLD, &requests.item[requests.count - 1]);
        }
    }
    if (requests.count > 0)
        wait_for(requests.item, requests.count, statuses.item);
}
