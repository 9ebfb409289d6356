#ifndef MISFIT_H
#define MISFIT_H

#include "objective.h"

/* Half the squared distance from a state to its observation. */
static real misfit(int n, const real *state, const double *observed) {
    real sum = 0.0;
    for (int i = 0; i < n; i++) {
        real error = state[i] - observed[i];
        sum += error * error;
    }
    return 0.5 * sum;
}

#endif
