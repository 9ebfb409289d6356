/* The misfit of the shallow-water equations' final state, on an unstructured mesh of triangles. */
#include "finite_volume.h"
#include "misfit.h"

enum { DEPTH, MOMENTUM_X, MOMENTUM_Y, FIELDS };

/* Finds one cell's flux through an edge, and returns the speed of its fastest wave. */
static real normal_flux(double gravity, const struct edge *edge, const real *q, real *flux) {
    real velocity = (q[MOMENTUM_X] * edge->nx + q[MOMENTUM_Y] * edge->ny) / q[DEPTH];
    real pressure = 0.5 * gravity * q[DEPTH] * q[DEPTH];
    flux[DEPTH] = q[DEPTH] * velocity;
    flux[MOMENTUM_X] = q[MOMENTUM_X] * velocity + pressure * edge->nx;
    flux[MOMENTUM_Y] = q[MOMENTUM_Y] * velocity + pressure * edge->ny;
    return fabs(velocity) + sqrt(gravity * q[DEPTH]);
}

/* Rusanov's scheme. */
static void sum_fluxes(const struct problem *p, const real *q, real *inflow) {
    for (int i = 0; i < FIELDS * p->cells; i++)
        inflow[i] = 0.0;

    for (int e = 0; e < p->edges; e++) {
        const struct edge *edge = &p->edge[e];
        int left = FIELDS * edge->left, right = FIELDS * edge->right;
        real left_flux[FIELDS], right_flux[FIELDS];
        real left_speed = normal_flux(p->gravity, edge, q + left, left_flux);
        real right_speed = normal_flux(p->gravity, edge, q + right, right_flux);
        real speed = fmax(left_speed, right_speed);
        for (int f = 0; f < FIELDS; f++) {
            real flux = 0.5 * edge->length * (left_flux[f] + right_flux[f] - speed * (q[right + f] - q[left + f]));
            inflow[left + f] -= flux;
            inflow[right + f] += flux;
        }
    }
}

static void update(const struct problem *p, real friction, const real *inflow, real *q) {
    real damping = 1.0 - p->dt * friction;
    for (int c = 0; c < p->cells; c++) {
        double rate = p->dt / p->area[c];
        for (int f = 0; f < FIELDS; f++)
            q[FIELDS * c + f] += rate * inflow[FIELDS * c + f];
        q[FIELDS * c + MOMENTUM_X] *= damping;
        q[FIELDS * c + MOMENTUM_Y] *= damping;
    }
}

void objective(const struct problem *p, const real *x, real *y) {
    real friction = x[0];
    const real *depth = x + 1;

    real *q = NEW_REALS(FIELDS * p->cells);
    real *inflow = NEW_REALS(FIELDS * p->cells);
    for (int c = 0; c < p->cells; c++) {
        q[FIELDS * c + DEPTH] = depth[c];
        q[FIELDS * c + MOMENTUM_X] = 0.0;
        q[FIELDS * c + MOMENTUM_Y] = 0.0;
    }

    for (int t = 0; t < p->steps; t++) {
        sum_fluxes(p, q, inflow);
        update(p, friction, inflow, q);
    }
    *y = misfit(FIELDS * p->cells, q, p->observed);

    FREE_REALS(inflow);
    FREE_REALS(q);
}
