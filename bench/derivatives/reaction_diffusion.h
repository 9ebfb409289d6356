#ifndef REACTION_DIFFUSION_H
#define REACTION_DIFFUSION_H

#include "objective.h"

/* x holds the diffusivity, the reaction rate, and the initial field with its fixed boundary. */
struct problem {
    int rows, columns, steps;
    double dt;
    const double *observed; /* the final field */
};

#endif
