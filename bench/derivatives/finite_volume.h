#ifndef FINITE_VOLUME_H
#define FINITE_VOLUME_H

#include "objective.h"

struct edge {
    int left, right; /* cells */
    double nx, ny;   /* the unit normal, from left to right */
    double length;
};

/* x holds the friction coefficient, then each cell's initial depth. The mesh has no boundary. */
struct problem {
    int cells, edges, steps;
    double dt, gravity;
    const struct edge *edge;
    const double *area;
    const double *observed; /* each cell's final depth and momenta */
};

#endif
