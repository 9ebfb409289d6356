#ifndef NEURAL_NETWORK_H
#define NEURAL_NETWORK_H

#include "objective.h"

/* x holds each layer's weights, a row for each output, and then its biases. */
struct problem {
    int layers, batch;
    const int *width;    /* of the input, then of each layer's output */
    const double *input; /* batch by width[0] */
    const int *label;    /* for each sample */
};

#endif
