// A two-layer perceptron (ReLU, softmax, cross-entropy) trained by minibatch gradient descent on synthetic data.
// Usage: neural_network [samples [epochs [batch [inputs [hidden [classes]]]]]]
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void *allocate(size_t bytes)
{
    void *p = malloc(bytes);
    if (!p) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return p;
}

// A hash of two indices into [-1, 1), standing in for random numbers.
static double noise(unsigned i, unsigned j)
{
    unsigned h = (i + 1) * 2654435761u + (j + 1) * 40503u;
    h = (h ^ (h >> 15)) * 2246822519u;
    return (h >> 8) / 8388608.0 - 1.0;
}

static void forward(int rows, int m, int n, double in[rows][m], double W[m][n], double *bias, double out[rows][n])
{
    for (int s = 0; s < rows; s++) {
        for (int j = 0; j < n; j++)
            out[s][j] = bias[j];
        for (int k = 0; k < m; k++)
            for (int j = 0; j < n; j++)
                out[s][j] += in[s][k] * W[k][j];
    }
}

// Returns the summed loss, and replaces the scores by its gradient.
static double cross_entropy(int rows, int n, const int *label, double score[rows][n])
{
    double loss = 0.0;
    for (int s = 0; s < rows; s++) {
        double top = score[s][0], sum = 0.0; // Subtracting the top score keeps exp from overflowing.
        for (int j = 1; j < n; j++)
            top = fmax(top, score[s][j]);
        for (int j = 0; j < n; j++)
            sum += exp(score[s][j] - top);
        loss += log(sum) + top - score[s][label[s]];
        for (int j = 0; j < n; j++)
            score[s][j] = exp(score[s][j] - top) / sum - (j == label[s]);
    }
    return loss;
}

static void backward(int rows, int m, int n, double act[rows][m], double W[m][n], double dout[rows][n],
                     double din[rows][m])
{
    for (int s = 0; s < rows; s++) {
        for (int k = 0; k < m; k++) {
            double sum = 0.0;
            for (int j = 0; j < n; j++)
                sum += dout[s][j] * W[k][j];
            din[s][k] = act[s][k] > 0.0 ? sum : 0.0;
        }
    }
}

static void descend(int rows, int m, int n, double in[rows][m], double dout[rows][n], double W[m][n], double *bias)
{
    double rate = 0.1 / rows;
    for (int k = 0; k < m; k++)
        for (int s = 0; s < rows; s++)
            for (int j = 0; j < n; j++)
                W[k][j] -= rate * in[s][k] * dout[s][j];
    for (int s = 0; s < rows; s++)
        for (int j = 0; j < n; j++)
            bias[j] -= rate * dout[s][j];
}

int main(int argc, char **argv)
{
    int samples = argc > 1 ? atoi(argv[1]) : 4096, epochs = argc > 2 ? atoi(argv[2]) : 3;
    int batch = argc > 3 ? atoi(argv[3]) : 512, inputs = argc > 4 ? atoi(argv[4]) : 256;
    int hidden = argc > 5 ? atoi(argv[5]) : 512, classes = argc > 6 ? atoi(argv[6]) : 10;
    if (samples < 1 || epochs < 1 || batch < 1 || inputs < 1 || hidden < 1 || classes < 1) {
        fprintf(stderr, "usage: %s [samples [epochs [batch [inputs [hidden [classes]]]]]], all >= 1\n", argv[0]);
        return 1;
    }
    int *label = allocate(sizeof(int) * samples);
    double (*X)[inputs] = allocate(sizeof *X * samples), (*score)[classes] = allocate(sizeof *score * batch);
    double (*W1)[hidden] = allocate(sizeof *W1 * inputs), *b1 = allocate(sizeof(double) * hidden);
    double (*W2)[classes] = allocate(sizeof *W2 * hidden), *b2 = allocate(sizeof(double) * classes);
    double (*H)[hidden] = allocate(sizeof *H * batch), (*dH)[hidden] = allocate(sizeof *dH * batch);

    double start = now();
    for (int s = 0; s < samples; s++) {
        label[s] = s % classes;
        for (int k = 0; k < inputs; k++)
            X[s][k] = 0.4 * noise(label[s], k) + noise(classes + s, k);
    }
    for (int k = 0; k < inputs; k++)
        for (int j = 0; j < hidden; j++)
            W1[k][j] = noise(k, inputs + j) * sqrt(6.0 / inputs);
    for (int k = 0; k < hidden; k++) {
        b1[k] = 0.0;
        for (int j = 0; j < classes; j++)
            W2[k][j] = noise(k, inputs + hidden + j) * sqrt(1.0 / hidden);
    }
    for (int j = 0; j < classes; j++)
        b2[j] = 0.0;

    for (int epoch = 1; epoch <= epochs; epoch++) {
        double loss = 0.0;
        for (int first = 0; first < samples; first += batch) {
            int rows = samples - first < batch ? samples - first : batch;
            forward(rows, inputs, hidden, X + first, W1, b1, H);
            for (int s = 0; s < rows; s++)
                for (int j = 0; j < hidden; j++)
                    H[s][j] = H[s][j] > 0.0 ? H[s][j] : 0.0;
            forward(rows, hidden, classes, H, W2, b2, score);
            loss += cross_entropy(rows, classes, label + first, score);
            backward(rows, hidden, classes, H, W2, score, dH);
            descend(rows, hidden, classes, H, score, W2, b2);
            descend(rows, inputs, hidden, X + first, dH, W1, b1);
        }
        printf("epoch %d loss %.17g\n", epoch, loss / samples);
    }

    double checksum = 0.0;
    for (int k = 0; k < inputs; k++)
        for (int j = 0; j < hidden; j++)
            checksum += W1[k][j];
    double seconds = now() - start;

    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(label), free(X), free(score), free(H), free(dH);
    free(W1), free(b1), free(W2), free(b2);
    return 0;
}
