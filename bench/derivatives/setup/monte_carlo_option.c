#include "setup.h"

#include "../monte_carlo_option.h"

/* The Box-Muller transform. */
static double normal(void) {
    double radius = sqrt(-2.0 * log(1.0 - bench_random()));
    return radius * cos(TWO_PI * bench_random());
}

struct instance set_up(void) {
    static struct problem p = {
        .paths = BENCH_SIZE(37, 3200, 11000, 25001),
        .steps = BENCH_SIZE(7, 52, 120, 251),
        .maturity = 1.0,
        .strike = 1.0,
    };
    double *normals = new_doubles(p.paths * p.steps);
    for (int i = 0; i < p.paths * p.steps; i++)
        normals[i] = normal();
    p.normals = normals;

    double *x = new_uniform(VOLATILITIES + p.steps, 0.15, 0.3);
    x[SPOT] = 1.02;
    x[RATE] = 0.03;
    x[SKEW] = -0.4;
    return (struct instance){&p, x, VOLATILITIES + p.steps};
}
