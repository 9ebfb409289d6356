#include "setup.h"

#include "../finite_volume.h"

/* The mesh is a periodic grid of jittered squares, each cut along a random diagonal. Square s holds
   cell 2s, which has its bottom side, and cell 2s + 1, which has its top. */
enum { NX = BENCH_SIZE(7, 50, 140, 251), NY = BENCH_SIZE(5, 40, 120, 221), SQUARES = NX * NY };

struct vertex {
    double x, y;
};

static int square_at(int i, int j) {
    return (j + NY) % NY * NX + (i + NX) % NX;
}

static struct vertex vertex_at(const double *jitter, int i, int j) {
    const double *shift = jitter + 2 * square_at(i, j);
    return (struct vertex){i + shift[0], j + shift[1]};
}

/* Left and right are as seen going from a to b. */
static struct edge edge_between(struct vertex a, struct vertex b, int left, int right) {
    double length = hypot(b.x - a.x, b.y - a.y);
    return (struct edge){left, right, (b.y - a.y) / length, (a.x - b.x) / length, length};
}

static double area_of(struct vertex a, struct vertex b, struct vertex c) {
    return 0.5 * fabs((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y));
}

static void make_mesh(struct edge *edge, double *area) {
    double *jitter = new_uniform(2 * SQUARES, -0.15, 0.15);
    int *rising = new_indices(SQUARES, 2); /* whether the diagonal starts at the south-west corner */
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++) {
            int s = square_at(i, j), south = square_at(i, j - 1), west = square_at(i - 1, j);
            struct vertex sw = vertex_at(jitter, i, j), se = vertex_at(jitter, i + 1, j);
            struct vertex nw = vertex_at(jitter, i, j + 1), ne = vertex_at(jitter, i + 1, j + 1);
            *edge++ = edge_between(sw, se, 2 * s, 2 * south + 1);
            *edge++ = edge_between(nw, sw, 2 * s + rising[s], 2 * west + !rising[west]);
            *edge++ = edge_between(rising[s] ? ne : se, rising[s] ? sw : nw, 2 * s, 2 * s + 1);
            area[2 * s] = area_of(sw, se, rising[s] ? ne : nw);
            area[2 * s + 1] = area_of(ne, nw, rising[s] ? sw : se);
        }
    free(rising);
    free(jitter);
}

struct instance set_up(void) {
    static struct problem p = {
        .cells = 2 * SQUARES,
        .edges = 3 * SQUARES,
        .steps = BENCH_SIZE(5, 40, 45, 71),
        .dt = 0.02,
        .gravity = 9.81,
    };
    struct edge *edge = bench_alloc(p.edges * sizeof *edge);
    double *area = new_doubles(p.cells);
    make_mesh(edge, area);
    p.edge = edge;
    p.area = area;
    p.observed = new_uniform(3 * p.cells, 0.0, 1.0);

    double *x = new_uniform(1 + p.cells, 0.7, 1.3);
    x[0] = 0.1;
    return (struct instance){&p, x, 1 + p.cells};
}
