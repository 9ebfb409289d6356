#include "setup.h"

#include "../long_run.h"

struct instance set_up(void) {
    static struct problem p = {
        .cells = BENCH_SIZE(41, 10000, 10000, 10000),
        .steps = BENCH_SIZE(301, 100000, 100000, 100000),
        .viscosity = 0.1,
    };
    p.observed = new_uniform(p.cells, -0.02, 0.02);

    /* Waves long enough to steepen into fronts before viscosity flattens them. */
    double *x = new_uniform(p.cells, -0.001, 0.001);
    for (int i = 0; i < p.cells; i++)
        x[i] += 0.02 * sin(2 * TWO_PI * i / (p.cells - 1));
    return (struct instance){&p, x, p.cells};
}
