/* The parts of reductions */

static struct {
    long pieces, count;
    struct accumulator {
        long all[HEDDLE_MOST_DEVICE_PARTS];
        void *buffer[HEDDLE_MOST_DEVICES];
        long bytes; /* of a part, while the next launch has it */
    } accumulator[HEDDLE_MOST_ACCUMULATORS];
} parts;

/* The number of the first part at or after a position. */
static long part_at(long position) { return ceil_div(position - phase.cut[0].first, phase.cut[0].stripe) * parts.pieces; }

void heddle_stripes(long stripe, long pieces, int accumulators)
{
    phase.cut[0].stripe = stripe;
    parts.pieces = pieces;
    parts.count = part_at(phase.cut[0].end);
    for (int a = 0; a < accumulators && processes > 1; a++)
        memset(parts.accumulator[a].all, 0, (size_t)parts.count * sizeof(long));
}

void heddle_parts_argument(int number, long bytes)
{
    struct accumulator *accumulator = &parts.accumulator[number];
    void **buffer = &accumulator->buffer[launch.device];
    must(*buffer || allocate_buffer(launch.device, sizeof accumulator->all, buffer));
    accumulator->bytes = bytes;
    pass_buffer(*buffer, 0);
}

static void fetch_parts(void)
{
    for (struct accumulator *a = parts.accumulator; a < parts.accumulator + HEDDLE_MOST_ACCUMULATORS; a++) {
        if (!a->bytes)
            continue;
        size_t first = (size_t)(part_at(tile_in_hand()->from[0]) * a->bytes), bytes = (size_t)(part_at(tile_in_hand()->to[0]) * a->bytes) - first;
        before_copy(launch.device, progress[launch.device].launched);
        stage(launch.device, 0, (struct rows){a->buffer[launch.device], first, bytes}, (struct rows){(char *)a->all, first, bytes}, (struct extent){bytes, 1});
        a->bytes = 0;
    }
}

void *heddle_all_parts(int number, long bytes)
{
    end_downloads();
    merge_on_host(parts.accumulator[number].all, parts.count * bytes);
    return parts.accumulator[number].all;
}

long heddle_part_count(void) { return rank == 0 ? parts.count : 0; }
