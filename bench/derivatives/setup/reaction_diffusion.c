#include "setup.h"

#include "../reaction_diffusion.h"

struct instance set_up(void) {
    static struct problem p = {
        .rows = BENCH_SIZE(13, 150, 500, 901),
        .columns = BENCH_SIZE(17, 150, 480, 851),
        .steps = BENCH_SIZE(9, 250, 300, 351),
        .dt = 0.02,
    };
    int cells = p.rows * p.columns;
    p.observed = new_uniform(cells, -1.0, 1.0);

    double *x = new_uniform(2 + cells, -1.0, 1.0);
    x[0] = 1.0;
    x[1] = 0.5;
    return (struct instance){&p, x, 2 + cells};
}
