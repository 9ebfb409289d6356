/* The Monte Carlo price of an Asian call, under a volatility that varies with time and price. */
#include "monte_carlo_option.h"

static real average_price(int steps, double dt, const real *market, const double *normals) {
    double root_dt = sqrt(dt);
    real log_return = 0.0, sum = 0.0;
    for (int t = 0; t < steps; t++) {
        real volatility = market[VOLATILITIES + t] * exp(market[SKEW] * log_return);
        log_return += (market[RATE] - 0.5 * volatility * volatility) * dt + volatility * root_dt * normals[t];
        sum += market[SPOT] * exp(log_return);
    }
    return sum / steps;
}

void objective(const struct problem *p, const real *x, real *y) {
    double dt = p->maturity / p->steps;
    real payoff = 0.0;
    for (int path = 0; path < p->paths; path++) {
        real average = average_price(p->steps, dt, x, p->normals + path * p->steps);
        if (average > p->strike)
            payoff += average - p->strike;
    }
    *y = exp(-x[RATE] * p->maturity) * payoff / p->paths;
}
