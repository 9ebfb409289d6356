/* Gives the driver an objective that is written in Fortran. SIZES and SETTINGS list the members of the problem that it takes. */

void objective_(const int *, const double *, const double *, const double *, double *);
__attribute__((weak)) void objective_d_(const int *, const double *, const double *, const double *, const double *, double *, double *);
__attribute__((weak)) void objective_b_(const int *, const double *, const double *, const double *, double *, double *, double *);

#define PROBLEM (int[]){SIZES}, (double[]){SETTINGS}, p->observed

void objective(const struct problem *p, const double *x, double *y) { objective_(PROBLEM, x, y); }

void objective_d(const struct problem *p, const double *x, const double *xd, double *y, double *yd) { objective_d_(PROBLEM, x, xd, y, yd); }

void objective_b(const struct problem *p, const double *x, double *xb, double *y, double *yb) { objective_b_(PROBLEM, x, xb, y, yb); }
