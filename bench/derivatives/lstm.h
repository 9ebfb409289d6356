#ifndef LSTM_H
#define LSTM_H

#include "objective.h"

/* x holds the input weights, recurrent weights and biases of the four gates, then the weights and
   biases of the output layer. */
struct problem {
    int inputs, hidden, classes, steps;
    const double *sequence; /* steps by inputs */
    const int *label;       /* for each step */
};

#endif
