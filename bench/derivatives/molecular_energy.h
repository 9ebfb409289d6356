#ifndef MOLECULAR_ENERGY_H
#define MOLECULAR_ENERGY_H

#include "objective.h"

/* x holds three coordinates for each atom. */
struct problem {
    int atoms;
    const double *charge;
    const double *radius, *root_depth; /* a pair's sigma is the sum, and its epsilon the product */
};

#endif
