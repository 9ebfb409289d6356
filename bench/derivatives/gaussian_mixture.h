#ifndef GAUSSIAN_MIXTURE_H
#define GAUSSIAN_MIXTURE_H

#include "objective.h"

/* x holds the components' log weights, then their means, then the lower triangles of the Cholesky
   factors of their inverse covariances, packed by rows, with logarithms on the diagonal. */
struct problem {
    int dimensions, components, points;
    const double *data; /* points by dimensions */
};

#endif
