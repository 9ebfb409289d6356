#ifndef LONG_RUN_H
#define LONG_RUN_H

#include "objective.h"

/* x holds the initial velocity, with its fixed ends. Cells and steps have unit length. */
struct problem {
    int cells, steps;
    double viscosity;
    const double *observed; /* the final velocity */
};

#endif
