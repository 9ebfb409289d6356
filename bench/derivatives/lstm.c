/* The cross-entropy of a long short-term memory network that labels each step of a sequence. */
#include "lstm.h"
#include "log_sum_exp.h"

static real sigmoid(real z) {
    return 1.0 / (1.0 + exp(-z));
}

static void affine(int rows, int columns, const real *weights, const real *bias, const real *in, real *out) {
    for (int i = 0; i < rows; i++) {
        real sum = bias[i];
        for (int j = 0; j < columns; j++)
            sum += weights[i * columns + j] * in[j];
        out[i] = sum;
    }
}

static void add_input(int rows, int columns, const real *weights, const double *input, real *out) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            out[i] += weights[i * columns + j] * input[j];
}

static void update_cells(int n, const real *gates, real *cell, real *hidden) {
    for (int i = 0; i < n; i++) {
        real admit = sigmoid(gates[i]);
        real keep = sigmoid(gates[n + i]);
        real emit = sigmoid(gates[2 * n + i]);
        cell[i] = keep * cell[i] + admit * tanh(gates[3 * n + i]);
        hidden[i] = emit * tanh(cell[i]);
    }
}

void objective(const struct problem *p, const real *x, real *y) {
    int n = p->hidden;
    const real *input_weights = x;
    const real *recurrent_weights = input_weights + 4 * n * p->inputs;
    const real *gate_bias = recurrent_weights + 4 * n * n;
    const real *output_weights = gate_bias + 4 * n;
    const real *output_bias = output_weights + p->classes * n;

    real *hidden = NEW_REALS(n);
    real *cell = NEW_REALS(n);
    real *gates = NEW_REALS(4 * n);
    real *scores = NEW_REALS(p->classes);
    for (int i = 0; i < n; i++) {
        hidden[i] = 0.0;
        cell[i] = 0.0;
    }

    real loss = 0.0;
    for (int t = 0; t < p->steps; t++) {
        affine(4 * n, n, recurrent_weights, gate_bias, hidden, gates);
        add_input(4 * n, p->inputs, input_weights, p->sequence + t * p->inputs, gates);
        update_cells(n, gates, cell, hidden);
        affine(p->classes, n, output_weights, output_bias, hidden, scores);
        loss += log_sum_exp(p->classes, scores) - scores[p->label[t]];
    }
    *y = loss / p->steps;

    FREE_REALS(scores);
    FREE_REALS(gates);
    FREE_REALS(cell);
    FREE_REALS(hidden);
}
