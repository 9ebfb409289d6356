/* Scatters */

void heddle_survey(struct heddle_worker *worker, struct heddle_axis *keys, long blocks, const long *least,
                   const long *greatest)
{
    report_done(worker);
    if (worker->team->threads > 1)
        wait_until_done(worker->team, worker->after);
    long first = LONG_MAX, last = LONG_MIN;
    double widths = 0;
    for (long block = 0; block < blocks; block++)
        if (least[block] <= greatest[block]) {
            first = heddle_min(first, least[block]);
            last = heddle_max(last, greatest[block]);
            widths += (double)(greatest[block] - least[block]);
        }
    /* A block is run by every tile that it reaches into, so a tile must be several blocks wide. */
    long multiple = forced ? 1 : round_up((long)(4 * widths / (double)blocks) + 1, LINE);
    *keys = first <= last ? (struct heddle_axis){.first = first, .end = last + 1, .multiple = multiple} : (struct heddle_axis){.multiple = 1};
}

void heddle_keys(struct heddle_worker *worker, const struct heddle_axis *keys)
{
    heddle_axis(worker, keys->first, keys->end, keys->multiple, keys->multiple, 0);
}
