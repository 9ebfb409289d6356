#include "setup.h"

#include "../implicit_ode.h"

struct instance set_up(void) {
    static struct problem p = {
        .unknowns = BENCH_SIZE(6, 20, 40, 67),
        .steps = BENCH_SIZE(7, 550, 1000, 1401),
        .max_iterations = 20,
        .dt = 0.5,
        .tolerance = 1e-9,
    };
    int n = p.unknowns;
    p.observed = new_uniform(p.steps * n, -1.0, 1.0);

    size_t parameters = n * n + 2 * n;
    double *x = new_uniform(parameters, -1.0, 1.0);
    /* Damping plus a skew-symmetric part: stable, and far enough from diagonal that rows get swapped. */
    for (int i = 0; i < n; i++) {
        x[i * n + i] = -0.2;
        for (int j = 0; j < i; j++) {
            x[i * n + j] = uniform(-4.0, 4.0);
            x[j * n + i] = -x[i * n + j];
        }
    }
    return (struct instance){&p, x, parameters};
}
