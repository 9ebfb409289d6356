/* The misfit along a trajectory of the stiff system u' = A u - u^3 + f cos t. Each backward Euler
   step is solved by Newton's method, with a pivoted LU factorization. */
#include "implicit_ode.h"
#include "misfit.h"

static void swap(real *a, real *b) {
    real old = *a;
    *a = *b;
    *b = old;
}

static void lu_factor(int n, real *a, int *pivot) {
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int i = k + 1; i < n; i++)
            if (fabs(a[i * n + k]) > fabs(a[best * n + k]))
                best = i;
        pivot[k] = best;
        if (best != k)
            for (int j = 0; j < n; j++)
                swap(&a[k * n + j], &a[best * n + j]);

        for (int i = k + 1; i < n; i++) {
            real multiplier = a[i * n + k] / a[k * n + k];
            a[i * n + k] = multiplier;
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= multiplier * a[k * n + j];
        }
    }
}

/* Overwrites b with the solution. */
static void lu_solve(int n, const real *lu, const int *pivot, real *b) {
    for (int i = 0; i < n; i++) {
        swap(&b[i], &b[pivot[i]]);
        for (int j = 0; j < i; j++)
            b[i] -= lu[i * n + j] * b[j];
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++)
            b[i] -= lu[i * n + j] * b[j];
        b[i] /= lu[i * n + i];
    }
}

static void find_residual(int n, double dt, double drive, const real *coupling, const real *forcing,
                          const real *previous, const real *u, real *residual) {
    for (int i = 0; i < n; i++) {
        real slope = drive * forcing[i] - u[i] * u[i] * u[i];
        for (int j = 0; j < n; j++)
            slope += coupling[i * n + j] * u[j];
        residual[i] = u[i] - previous[i] - dt * slope;
    }
}

static void find_jacobian(int n, double dt, const real *coupling, const real *u, real *jacobian) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            jacobian[i * n + j] = -dt * coupling[i * n + j];
        jacobian[i * n + i] += 1.0 + 3.0 * dt * u[i] * u[i];
    }
}

void objective(const struct problem *p, const real *x, real *y) {
    int n = p->unknowns;
    const real *coupling = x;
    const real *forcing = coupling + n * n;
    const real *initial = forcing + n;

    real *u = NEW_REALS(n);
    real *previous = NEW_REALS(n);
    real *correction = NEW_REALS(n);
    real *jacobian = NEW_REALS(n * n);
    int *pivot = (int *)malloc(n * sizeof(int));
    for (int i = 0; i < n; i++)
        u[i] = initial[i];

    real total = 0.0;
    for (int t = 0; t < p->steps; t++) {
        double drive = cos((t + 1) * p->dt);
        for (int i = 0; i < n; i++)
            previous[i] = u[i];

        for (int iteration = 0; iteration < p->max_iterations; iteration++) {
            find_residual(n, p->dt, drive, coupling, forcing, previous, u, correction);
            find_jacobian(n, p->dt, coupling, u, jacobian);
            lu_factor(n, jacobian, pivot);
            lu_solve(n, jacobian, pivot, correction);

            real change = 0.0;
            for (int i = 0; i < n; i++) {
                u[i] -= correction[i];
                change += correction[i] * correction[i];
            }
            if (change < p->tolerance * p->tolerance)
                break;
        }
        total += misfit(n, u, p->observed + t * n);
    }
    *y = total;

    free(pivot);
    FREE_REALS(jacobian);
    FREE_REALS(correction);
    FREE_REALS(previous);
    FREE_REALS(u);
}
