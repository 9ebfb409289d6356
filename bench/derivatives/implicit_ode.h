#ifndef IMPLICIT_ODE_H
#define IMPLICIT_ODE_H

#include "objective.h"

/* x holds the square coupling matrix, the amplitudes of the forcing, and the initial state. */
struct problem {
    int unknowns, steps, max_iterations;
    double dt, tolerance;
    const double *observed; /* steps by unknowns */
};

#endif
