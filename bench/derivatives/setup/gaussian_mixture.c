#include "setup.h"

#include "../gaussian_mixture.h"

struct instance set_up(void) {
    static struct problem p = {
        .dimensions = BENCH_SIZE(5, 16, 32, 47),
        .components = BENCH_SIZE(3, 8, 16, 25),
        .points = BENCH_SIZE(37, 2800, 7000, 9901),
    };
    int d = p.dimensions;
    p.data = new_uniform(p.points * d, -1.0, 1.0);

    size_t parameters = p.components * (1 + d + d * (d + 1) / 2);
    return (struct instance){&p, new_uniform(parameters, -0.3, 0.3), parameters};
}
