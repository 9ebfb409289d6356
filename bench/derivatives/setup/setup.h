/* Random inputs for the set-ups. Include it first.

   Set-ups are translation units of their own, so an objective learns its sizes only at run time.
   Under gcc -O3 an objective takes about 2 to 5 ms, 20 to 50 ms and 0.1 to 0.2 s at the three sizes. */
#ifndef SETUP_H
#define SETUP_H

#include "../../programs/bench.h"
#include "../driver/instance.h"

#define TWO_PI 6.283185307179586

static inline double uniform(double low, double high) {
    return low + (high - low) * bench_random();
}

/* Returns the end of what it filled, where the next block of parameters starts. */
static inline double *fill_uniform(double *array, size_t count, double low, double high) {
    for (size_t i = 0; i < count; i++)
        array[i] = uniform(low, high);
    return array + count;
}

static inline double *new_doubles(size_t count) {
    return bench_alloc(count * sizeof(double));
}

static inline double *new_uniform(size_t count, double low, double high) {
    double *array = new_doubles(count);
    fill_uniform(array, count, low, high);
    return array;
}

/* Integers in [0, limit). */
static inline int *new_indices(size_t count, int limit) {
    int *array = bench_alloc(count * sizeof *array);
    for (size_t i = 0; i < count; i++)
        array[i] = bench_random_below(limit);
    return array;
}

#endif
