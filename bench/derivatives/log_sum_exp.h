#ifndef LOG_SUM_EXP_H
#define LOG_SUM_EXP_H

#include "objective.h"

/* Subtracting the largest term keeps the exponentials from overflowing. */
static real log_sum_exp(int n, const real *terms) {
    real largest = terms[0];
    for (int i = 1; i < n; i++)
        if (terms[i] > largest)
            largest = terms[i];
    real sum = 0.0;
    for (int i = 0; i < n; i++)
        sum += exp(terms[i] - largest);
    return largest + log(sum);
}

#endif
