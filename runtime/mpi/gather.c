/* The parts of a reduction */

void *heddle_gather(const void *part, long bytes)
{
    char *parts = resized(NULL, 2L * ranks * bytes), *ordered = parts + ranks * bytes;
    MPI_Request request;
    PUSH(phase.gathered, parts);
    memcpy(parts, part, (size_t)bytes);
    if (ranks > 1) {
        MPI_Iallgather(part, (int)bytes, MPI_BYTE, parts, (int)bytes, MPI_BYTE, MPI_COMM_WORLD, &request);
        finish(request);
        bytes_sent += bytes * (ranks - 1);
    }
    for (long r = 0; r < ranks; r++)
        memcpy(ordered + r * bytes, parts + in_order(&phase.cut[0], r) * bytes, (size_t)bytes);
    return ordered;
}
