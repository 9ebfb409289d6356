/* Partitioning a mesh, on rank 0 */

struct link {
    long base, offset, size;
};

static LIST(struct link) links;
static longs set_sizes;

/* The owner of each node. */
static const int *owners;

void heddle_member(int set, long record, _Bool written)
{
    struct base *base = &bases.item[bases.count - 1];
    base->set = set;
    base->record = record;
    base->written = written;
}

void heddle_link(long offset, long size) { PUSH(links, (struct link){bases.count - 1, offset, size}); }

void heddle_elements(int set, long extent)
{
    while (set_sizes.count <= set)
        PUSH(set_sizes, 0);
    set_sizes.item[set] = heddle_max(set_sizes.item[set], extent);
}

static _Bool is_member(const struct base *base) { return !base->temporary && base->set != HEDDLE_NO_SET; }

/* The node that a link of an element names, or -1. */
static inline long linked_node(const struct link *link, long set, long element)
{
    const struct base *base = &bases.item[link->base];
    long at = base->pointer + element * base->record + link->offset, wide;
    int narrow;
    if (base->set != set || at < base->first || at + link->size > base->end)
        return -1;
    if (link->size == sizeof narrow) {
        memcpy(&narrow, (void *)at, sizeof narrow);
        wide = narrow;
    } else {
        memcpy(&wide, (void *)at, sizeof wide);
    }
    return wide >= 0 && wide < set_sizes.item[0] ? wide : -1;
}

/* Runs a statement for each `node` that an element joins to its `first` one. A node is its own first. */
#define EACH_PAIR(first, node) \
    for (long set = 0; set < set_sizes.count; set++) \
        for (long element = 0, node; element < set_sizes.item[set]; element++) \
            for (long l = 0, first = set == 0 ? element : -1; l < links.count; l++) \
                if ((node = linked_node(&links.item[l], set, element)) >= 0 && (first = first < 0 ? node : first) != node)

/* Settles the number of nodes, and says whether the numbers of all elements are small enough. */
static _Bool count_nodes(void)
{
    _Bool plain = 1;
    heddle_elements(0, 0);
    EACH(base, bases)
        if (is_member(base) && base->first < base->end && (plain &= base->record > 0 && base->first >= base->pointer) && base->set == 0)
            heddle_elements(0, ceil_div(base->end - base->pointer, base->record));
    EACH(size, set_sizes)
        plain &= *size < INT_MAX / heddle_max(2 * links.count, 1);
    return plain;
}

#ifdef HEDDLE_METIS
static int cluster_of(int *parent, long node)
{
    while (parent[node] >= 0)
        node = parent[node];
    return (int)node;
}

/* METIS takes a microsecond or so for each link, so it is given small clusters of nodes. Returns how many, and sets each node's. */
static idx_t find_clusters(int *cluster)
{
    enum { CLUSTERS_PER_RANK = 2000, LARGEST_CLUSTER = 64 };
    long nodes = set_sizes.item[0], largest = heddle_min(nodes / ranks / CLUSTERS_PER_RANK, LARGEST_CLUSTER);
    int *parent = memset(resized(NULL, nodes * (long)sizeof(int)), -1, (size_t)nodes * sizeof(int)); /* or minus the size */
    idx_t count = 0;
    EACH_PAIR(first, node) {
        int a = cluster_of(parent, first), b = cluster_of(parent, node), size = -parent[a] - parent[b];
        if (a != b && size <= largest) {
            int larger = parent[a] <= parent[b] ? a : b;
            parent[a + b - larger] = larger;
            parent[larger] = -size;
        }
    }
    for (long node = 0; node < nodes; node++)
        if (parent[node] < 0)
            cluster[node] = (int)count++;
    for (long node = 0; node < nodes; node++)
        cluster[node] = cluster[cluster_of(parent, node)];
    free(parent);
    return count;
}

/* Merges the repeats in each vertex's list of neighbours into weights. */
static void merge_neighbours(idx_t count, idx_t *start, idx_t *neighbour, idx_t *weight)
{
    idx_t *place = zeroed(count * (long)sizeof(idx_t)), kept = 0; /* one more than where each was last put */
    for (idx_t v = 0, at = 0; v < count; v++) {
        for (start[v] = kept; at < start[v + 1]; at++) {
            idx_t other = neighbour[at];
            if (place[other] <= start[v]) {
                neighbour[kept] = other;
                weight[kept] = 0;
                place[other] = ++kept;
            }
            weight[place[other] - 1]++;
        }
    }
    start[count] = kept;
    free(place);
}

static void partition_graph(int *owner)
{
    long nodes = set_sizes.item[0], word = sizeof(idx_t);
    int *cluster = resized(NULL, nodes * (long)sizeof(int));
    idx_t count = find_clusters(cluster), constraints = 1, parts = ranks, cut;
    idx_t *start = zeroed((count + 2) * word), *size = zeroed(count * word), *part = zeroed(count * word);
    LIST(idx_t) ends = {0};
    for (long node = 0; node < nodes; node++)
        size[cluster[node]]++;
    EACH_PAIR(first, node)
        if (cluster[first] != cluster[node]) {
            PUSH(ends, cluster[first]);
            PUSH(ends, cluster[node]);
        }
    EACH(end, ends)
        start[*end + 2]++;
    for (idx_t v = 2; v < count + 2; v++)
        start[v] += start[v - 1];
    idx_t *neighbour = resized(NULL, ends.count * word);
    for (long e = 0; e < ends.count; e++)
        neighbour[start[ends.item[e] + 1]++] = ends.item[e ^ 1];
    merge_neighbours(count, start, neighbour, ends.item);

    /* METIS seeds and draws from the generator behind the program's own rand. */
    long borrowed[32];
    char *own = initstate(1, (char *)borrowed, sizeof borrowed);
    if (ends.count > 0 && count >= 2 * parts &&
        METIS_PartGraphKway(&count, &constraints, start, neighbour, size, NULL, ends.item, &parts, NULL, NULL, NULL, &cut, part) == METIS_OK)
        for (long node = 0; node < nodes; node++)
            owner[node] = (int)part[cluster[node]];
    setstate(own);
    void *blocks[] = {cluster, start, size, part, neighbour, ends.item};
    for (size_t b = 0; b < sizeof blocks / sizeof *blocks; b++)
        free(blocks[b]);
}
#endif

/* Gives the region's nodes their owners, and says whether that and copying the mesh cost less than `seconds`. */
static _Bool partition(struct heddle_region *region, double seconds)
{
    static const double SECONDS_PER_BYTE = 1e-9, SECONDS_PER_LINK = 25e-9, FEW_CUT = 0.05;
    long nodes = set_sizes.item[0], pairs = 0, cut = 0;
    EACH(base, bases)
        seconds -= is_member(base) ? SECONDS_PER_BYTE * (double)(base->end - base->first) : 0;
    if (seconds <= 0)
        return 0;
    unsigned long hash = mix_all(0, set_sizes.item, set_sizes.count);
    long block = heddle_max(ceil_div(nodes, ranks), 1);
    EACH_PAIR(first, node) {
        hash = hash * 0x9e3779b97f4a7c15 + (unsigned long)(first << 32 | node);
        pairs++;
        cut += (int)first / (int)block != (int)node / (int)block;
    }
    /* A stale partition would be slower, but never wrong. */
    if (region->owners && region->links == hash && region->nodes == nodes)
        return (owners = region->owners);
    _Bool numbered_well = (double)cut <= FEW_CUT * (double)pairs && !forced;
    if (!numbered_well && seconds < SECONDS_PER_LINK * (double)pairs)
        return 0;
    owners = region->owners = resized(region->owners, nodes * (long)sizeof(int));
    region->links = hash;
    region->nodes = nodes;
    for (long node = 0; node < nodes; node++)
        region->owners[node] = (int)(node / block);
#ifdef HEDDLE_METIS
    if (!numbered_well && ranks > 1)
        partition_graph(region->owners);
#endif
    return 1;
}
