/* The mean cross-entropy of a fully connected classifier over a batch. */
#include "neural_network.h"
#include "log_sum_exp.h"

static void dense(int batch, int inputs, int outputs, const real *weights, const real *bias, const real *in,
                  real *out) {
    for (int b = 0; b < batch; b++)
        for (int i = 0; i < outputs; i++) {
            real sum = bias[i];
            for (int j = 0; j < inputs; j++)
                sum += weights[i * inputs + j] * in[b * inputs + j];
            out[b * outputs + i] = sum;
        }
}

static void activate(int n, const real *sums, real *activations) {
    for (int i = 0; i < n; i++)
        activations[i] = tanh(sums[i]);
}

static real cross_entropy(int batch, int classes, const real *scores, const int *label) {
    real loss = 0.0;
    for (int b = 0; b < batch; b++)
        loss += log_sum_exp(classes, scores + b * classes) - scores[b * classes + label[b]];
    return loss / batch;
}

void objective(const struct problem *p, const real *x, real *y) {
    int widest = 0;
    for (int l = 0; l <= p->layers; l++)
        if (p->width[l] > widest)
            widest = p->width[l];
    real *activations = NEW_REALS(p->batch * widest);
    real *sums = NEW_REALS(p->batch * widest);

    for (int i = 0; i < p->batch * p->width[0]; i++)
        activations[i] = p->input[i];

    const real *weights = x;
    for (int l = 0; l < p->layers; l++) {
        int inputs = p->width[l], outputs = p->width[l + 1];
        const real *bias = weights + outputs * inputs;
        dense(p->batch, inputs, outputs, weights, bias, activations, sums);
        if (l < p->layers - 1)
            activate(p->batch * outputs, sums, activations);
        weights = bias + outputs;
    }
    *y = cross_entropy(p->batch, p->width[p->layers], sums, p->label);

    FREE_REALS(sums);
    FREE_REALS(activations);
}
