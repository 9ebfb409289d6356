/* The log-likelihood of points under a mixture of Gaussians with full covariances. */
#include "gaussian_mixture.h"
#include "log_sum_exp.h"

/* Fills the lower triangle of a square matrix, and returns the logarithm of its determinant. */
static real unpack_factor(int d, const real *packed, real *factor) {
    real log_determinant = 0.0;
    int next = 0;
    for (int i = 0; i < d; i++) {
        for (int j = 0; j < i; j++)
            factor[i * d + j] = packed[next++];
        factor[i * d + i] = exp(packed[next]);
        log_determinant += packed[next++];
    }
    return log_determinant;
}

static real whitened_square(int d, const real *factor, const real *v) {
    real square = 0.0;
    for (int i = 0; i < d; i++) {
        real z = 0.0;
        for (int j = 0; j <= i; j++)
            z += factor[i * d + j] * v[j];
        square += z * z;
    }
    return square;
}

void objective(const struct problem *p, const real *x, real *y) {
    const double log_two_pi = 1.8378770664093453;
    int d = p->dimensions, components = p->components;
    const real *log_weights = x;
    const real *means = log_weights + components;
    const real *packed = means + components * d;

    real *factors = NEW_REALS(components * d * d);
    real *log_scales = NEW_REALS(components);
    real *log_densities = NEW_REALS(components);
    real *centred = NEW_REALS(d);

    for (int k = 0; k < components; k++)
        log_scales[k] = log_weights[k] + unpack_factor(d, packed + k * (d * (d + 1) / 2), factors + k * d * d);

    real likelihood = 0.0;
    for (int n = 0; n < p->points; n++) {
        for (int k = 0; k < components; k++) {
            for (int i = 0; i < d; i++)
                centred[i] = p->data[n * d + i] - means[k * d + i];
            log_densities[k] = log_scales[k] - 0.5 * whitened_square(d, factors + k * d * d, centred);
        }
        likelihood += log_sum_exp(components, log_densities);
    }
    *y = likelihood - p->points * (log_sum_exp(components, log_weights) + 0.5 * d * log_two_pi);

    FREE_REALS(centred);
    FREE_REALS(log_densities);
    FREE_REALS(log_scales);
    FREE_REALS(factors);
}
