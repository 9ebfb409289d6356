/* The services of bench.h as external functions, for the Fortran programs. bench.fi declares them.
   They follow gfortran's convention: a trailing underscore, and arguments by reference. */
#include "../programs/bench.h"

double bench_random_(void) { return bench_random(); }
int bench_random_below_(const int *n) { return bench_random_below(*n); }

void bench_start_(void) { bench_start(); }
void bench_stop_(void) { bench_stop(); }

void bench_roof_double_flops_(const double *operations) { bench_roof_double_flops(*operations); }
void bench_roof_float_flops_(const double *operations) { bench_roof_float_flops(*operations); }
void bench_roof_bytes_(const double *bytes) { bench_roof_bytes(*bytes); }
void bench_roof_latency_(void) { bench_roof_latency(); }

void bench_add_doubles_(const double *a, const int *count) { bench_add_doubles(a, (size_t)*count); }
void bench_add_floats_(const float *a, const int *count) { bench_add_floats(a, (size_t)*count); }
void bench_add_ints_(const int *a, const int *count) { bench_add_ints(a, (size_t)*count); }

void bench_report_(void) { bench_report(); }
