#include "setup.h"

#include "../neural_network.h"

enum { LAYERS = 4, CLASSES = 10 };

struct instance set_up(void) {
    static const int width[LAYERS + 1] = {
        BENCH_SIZE(6, 64, 196, 401), BENCH_SIZE(9, 128, 256, 385), BENCH_SIZE(7, 96, 192, 301),
        BENCH_SIZE(5, 64, 128, 199), CLASSES,
    };
    static struct problem p = {.layers = LAYERS, .batch = BENCH_SIZE(11, 160, 320, 501), .width = width};
    p.input = new_uniform(p.batch * width[0], -1.0, 1.0);
    p.label = new_indices(p.batch, CLASSES);

    size_t parameters = 0;
    for (int l = 0; l < LAYERS; l++)
        parameters += width[l + 1] * (width[l] + 1);
    double *x = new_doubles(parameters), *next = x;
    for (int l = 0; l < LAYERS; l++) {
        double bound = sqrt(3.0 / width[l]);
        next = fill_uniform(next, width[l + 1] * (width[l] + 1), -bound, bound);
    }
    return (struct instance){&p, x, parameters};
}
