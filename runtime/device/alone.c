/* What processes would tell one another */

static void send_down(longs *command) { (void)command; }
static void broadcast(void *data, long bytes) { (void)data, (void)bytes; }
static struct report add_up(struct report report) { return report; }
static int worst_of_all(int problem) { return problem; }
static void share_counts(int own, int *counts) { *counts = own; }
static void merge_on_host(void *data, long bytes) { (void)data, (void)bytes; }
static void exchange(const struct parcel *outgoing, const struct parcel *incoming) { (void)outgoing, (void)incoming; }
