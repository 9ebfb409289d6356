#include "setup.h"

#include "../lstm.h"

struct instance set_up(void) {
    static struct problem p = {
        .inputs = BENCH_SIZE(5, 32, 64, 99),
        .hidden = BENCH_SIZE(7, 64, 128, 201),
        .classes = BENCH_SIZE(3, 16, 32, 45),
        .steps = BENCH_SIZE(11, 200, 600, 1101),
    };
    p.sequence = new_uniform(p.steps * p.inputs, -1.0, 1.0);
    p.label = new_indices(p.steps, p.classes);

    size_t parameters = 4 * p.hidden * (p.inputs + p.hidden + 1) + p.classes * (p.hidden + 1);
    double bound = 2.0 / sqrt(p.hidden);
    return (struct instance){&p, new_uniform(parameters, -bound, bound), parameters};
}
