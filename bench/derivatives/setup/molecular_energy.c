#include "setup.h"

#include "../molecular_energy.h"

struct instance set_up(void) {
    static struct problem p = {.atoms = BENCH_SIZE(23, 1200, 3700, 7501)};
    p.charge = new_uniform(p.atoms, -0.5, 0.5);
    p.radius = new_uniform(p.atoms, 0.4, 0.5);
    p.root_depth = new_uniform(p.atoms, 0.8, 1.2);

    /* A jittered lattice, so that no two atoms overlap. */
    double *x = new_uniform(3 * p.atoms, -0.1, 0.1);
    int side = (int)ceil(cbrt(p.atoms));
    for (int i = 0; i < p.atoms; i++) {
        x[3 * i] += 1.1 * (i % side);
        x[3 * i + 1] += 1.1 * (i / side % side);
        x[3 * i + 2] += 1.1 * (i / side / side);
    }
    return (struct instance){&p, x, 3 * p.atoms};
}
