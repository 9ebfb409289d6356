/* The Lennard-Jones and Coulomb energy of a cluster, over all pairs of atoms. */
#include "molecular_energy.h"

static real squared_distance(const real *a, const real *b) {
    real dx = a[0] - b[0], dy = a[1] - b[1], dz = a[2] - b[2];
    return dx * dx + dy * dy + dz * dz;
}

static real lennard_jones(double sigma, double epsilon, real inverse_square) {
    real s2 = sigma * sigma * inverse_square;
    real s6 = s2 * s2 * s2;
    return 4.0 * epsilon * s6 * (s6 - 1.0);
}

void objective(const struct problem *p, const real *x, real *y) {
    real energy = 0.0;
    for (int i = 0; i < p->atoms; i++)
        for (int j = i + 1; j < p->atoms; j++) {
            real inverse_square = 1.0 / squared_distance(&x[3 * i], &x[3 * j]);
            double sigma = p->radius[i] + p->radius[j], epsilon = p->root_depth[i] * p->root_depth[j];
            energy += lennard_jones(sigma, epsilon, inverse_square);
            energy += p->charge[i] * p->charge[j] * sqrt(inverse_square);
        }
    *y = energy;
}
