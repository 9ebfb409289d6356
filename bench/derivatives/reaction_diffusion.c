/* The misfit of the Allen-Cahn equation's final state, after explicit steps on a 2-D grid. */
#include "reaction_diffusion.h"
#include "misfit.h"

static void step(int rows, int columns, double dt, real diffusivity, real rate, const real *u, real *next) {
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++) {
            int at = i * columns + j;
            real laplacian = u[at - columns] + u[at - 1] + u[at + 1] + u[at + columns] - 4.0 * u[at];
            real reaction = u[at] * (1.0 - u[at] * u[at]);
            next[at] = u[at] + dt * (diffusivity * laplacian + rate * reaction);
        }
}

void objective(const struct problem *p, const real *x, real *y) {
    int cells = p->rows * p->columns;
    real diffusivity = x[0], rate = x[1];
    const real *initial = x + 2;

    real *u = NEW_REALS(cells);
    real *next = NEW_REALS(cells);
    for (int i = 0; i < cells; i++) {
        u[i] = initial[i];
        next[i] = initial[i];
    }

    for (int t = 0; t < p->steps; t++) {
        step(p->rows, p->columns, p->dt, diffusivity, rate, u, next);
        real *old = u;
        u = next;
        next = old;
    }
    *y = misfit(cells, u, p->observed);

    FREE_REALS(next);
    FREE_REALS(u);
}
