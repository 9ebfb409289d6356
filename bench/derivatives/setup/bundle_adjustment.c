#include "setup.h"

#include "../bundle_adjustment.h"

enum { VIEWS = 5 }; /* of each point */

struct instance set_up(void) {
    static struct problem p = {
        .cameras = BENCH_SIZE(4, 50, 300, 1001),
        .points = BENCH_SIZE(13, 28000, 200000, 950001),
    };
    p.observations = VIEWS * p.points;
    int *point = bench_alloc(p.observations * sizeof *point);
    for (int k = 0; k < p.observations; k++)
        point[k] = k / VIEWS;
    p.point = point;
    p.camera = new_indices(p.observations, p.cameras);
    p.seen = new_uniform(2 * p.observations, -0.3, 0.3);
    p.weight = new_uniform(p.observations, 0.5, 1.5);

    size_t parameters = CAMERA_SIZE * p.cameras + 3 * p.points;
    double *x = new_doubles(parameters), *next = x;
    for (int c = 0; c < p.cameras; c++) {
        /* The first camera fixes the frame, and so takes the branch for no rotation. */
        double turn = c == 0 ? 0.0 : 1.0;
        next = fill_uniform(next, 3, -turn, turn);
        next = fill_uniform(next, 2, -0.5, 0.5);
        next = fill_uniform(next, 1, 4.0, 6.0); /* far enough back to have every point in front */
        next = fill_uniform(next, 1, 0.8, 1.2);
        next = fill_uniform(next, 2, -0.1, 0.1);
    }
    fill_uniform(next, 3 * p.points, -1.0, 1.0);
    return (struct instance){&p, x, parameters};
}
