#ifndef MONTE_CARLO_OPTION_H
#define MONTE_CARLO_OPTION_H

#include "objective.h"

/* Where each parameter is in x. There is a volatility for each step. */
enum { SPOT, RATE, SKEW, VOLATILITIES };

struct problem {
    int paths, steps;
    double maturity, strike;
    const double *normals; /* paths by steps */
};

#endif
