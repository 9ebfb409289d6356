/* The misfit of Burgers' equation after very many steps on a small 1-D grid. The state is 80 KB,
   and storing every step of it takes 8 GB. */
#include "long_run.h"
#include "misfit.h"

static void step(int cells, double viscosity, const real *u, real *next) {
    for (int i = 1; i < cells - 1; i++) {
        real advection = 0.25 * (u[i + 1] * u[i + 1] - u[i - 1] * u[i - 1]);
        next[i] = u[i] - advection + viscosity * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
    }
}

void objective(const struct problem *p, const real *x, real *y) {
    real *u = NEW_REALS(p->cells);
    real *next = NEW_REALS(p->cells);
    for (int i = 0; i < p->cells; i++) {
        u[i] = x[i];
        next[i] = x[i];
    }

    for (int t = 0; t < p->steps; t++) {
        step(p->cells, p->viscosity, u, next);
        real *old = u;
        u = next;
        next = old;
    }
    *y = misfit(p->cells, u, p->observed);

    FREE_REALS(next);
    FREE_REALS(u);
}
