/* What every objective is: a scalar function of the parameters x, given a problem's fixed data.

   Whatever depends on x has the type real, so that the same source compiles as C++ for ADOL-C. */
#ifndef OBJECTIVE_H
#define OBJECTIVE_H

#include <math.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <adolc/adouble.h>
typedef adouble real;
#define NEW_REALS(count) (new real[count])
#define FREE_REALS(array) (delete[] (array))
#else
typedef double real;
#define NEW_REALS(count) malloc((count) * sizeof(real))
#define FREE_REALS(array) free(array)
#endif

struct problem;

void objective(const struct problem *p, const real *x, real *y);

#endif
