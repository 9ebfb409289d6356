/* Narrows the moves of the input, in its direction, within which `distance` does not reach 0 or, if periodic, a whole number. */
static void heddle_threshold(struct heddle_tape *tape, int periodic, double distance, double rate)
{
    if (periodic) {
        heddle_threshold(tape, 0, distance - floor(distance), rate);
        distance -= floor(distance) + 1;
    }
    double move = -distance / rate;
    if (rate != 0 && move >= 0)
        tape->greatest_move = fmin(tape->greatest_move, fabs(move));
    if (rate != 0 && move <= 0)
        tape->least_move = fmax(tape->least_move, -fabs(move));
}

static void heddle_validity(const struct heddle_tape *tape, double *moves)
{
    moves[0] = tape->least_move;
    moves[1] = tape->greatest_move;
}

static int heddle_exponent(double x)
{
    int exponent;
    frexp(x, &exponent);
    return exponent;
}

/* The derivative of lgamma of order + 1: by its recurrence up to a large argument, and there by its asymptotic series. */
static double heddle_polygamma(int order, double x)
{
    static const double bernoulli[] = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6};
    const double pi = 3.141592653589793, sign = order % 2 ? 1 : -1;
    if (x < -100 && order == 0)
        return heddle_polygamma(0, 1 - x) - pi / tan(pi * (x - floor(x)));
    if (!(x > -1e7))
        return NAN;
    double sum = 0, factorial = tgamma(order + 1);
    for (; x < 16 + order; x++)
        sum += factorial / (order ? pow(x, order + 1) : x);
    double term = factorial / (order ? pow(x, order) : 1);
    sum += (order ? term / order : -log(x)) + term / (2 * x);
    for (int k = 1; k <= 7; k++) {
        term *= (k > 1 ? 2 * k + order - 2 : 1) * (2 * k + order - 1) / (2.0 * k * (2 * k - 1) * x * x);
        sum += bernoulli[k - 1] * term;
    }
    return sign * sum;
}
