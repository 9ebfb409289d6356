/* Independent iterations that hold what no compiler vectorizes: loops, calls and scattered elements. */
#include "case.h"

long escape_times(int n, int *times)
{
    long total = 0;
    for (int i = 0; i < n; i++) { /* expect: vectors along i, in lockstep */
        double cr = -2 + 2.5 * i / n, a = 0, b = 0;
        int rounds = 0;
        while (rounds < 200 && a * a + b * b < 4) {
            double next = a * a - b * b + cr;
            b = 2 * a * b + 0.3;
            a = next;
            rounds++;
        }
        times[i] = rounds;
        total += rounds;
    }
    return total;
}

void roots(int n, double *y, const double *x)
{
    for (int i = 0; i < n; i++) { /* expect: vectors along i, in lockstep */
        double guess[2] = {1, 1};
        if (x[i] > 0.1)
            for (int round = 0; round < 40; round++) {
                double step = (guess[0] * guess[0] * guess[0] - x[i]) / (3 * guess[0] * guess[0]);
                if (round == 3)
                    continue;
                guess[1] = guess[0];
                guess[0] -= step / (1 + step * step) / sqrt(1 + step * step);
                if (fabs(step) < 1e-9)
                    break;
            }
        y[i] = guess[0] - guess[1] + guess[0];
    }
}

void best_choice(int n, double *value, int *choice, const double *cash, const double *cost)
{
    for (int i = 0; i < n; i++) { /* expect: vectors along i, in lockstep */
        double best = -1e30;
        for (int k = 0; k < 200; k++) {
            double left = cash[i] - 0.004 * k - 0.001 * cost[k];
            if (left <= 0)
                break;
            double worth = -1 / left + sqrt(cost[k + 200] + k);
            if (worth > best)
                best = worth, choice[i] = k;
        }
        value[i] = best;
    }
}

void profile(int n, double *y, double centre, double width)
{
    for (int k = 0; k < n; k++) { /* expect: vectors along k, in lockstep */
        double x = (0.01 * k - centre) / width, shape = 0.3 / (3.14 * (1 + x * x));
        if (fabs(x) < 6)
            shape += 0.4 * exp(-0.7 * x * x) * log(6 - fabs(x));
        y[k] += 2 * shape / width / sqrt(2 + x * x);
    }
}

typedef struct {
    double x, y, z, mass, charge, speed, spin;
} particle;

void kick(int n, particle *p, const int *partner, const double *pull)
{
    for (int i = 0; i < n; i++) { /* expect: vectors along i, in lockstep */
        double r = sqrt(p[i].x * p[i].x + p[i].y * p[i].y + 1), s = r / (1 + sqrt(r)) / (2 + r * r);
        double t = pull[partner[i]] / s / sqrt(s + r) + (s - 1) / (s + 1) + (r - 1) / (r + 1);
        p[i].speed += t / (1 + t * t) / sqrt(1 + s * s);
    }
}

static double length(const double *v) { return sqrt(v[0] * v[0] + v[1] * v[1]); }

static void helpers_with_vectors(int n, double *restrict out, const double *x)
{
    for (int i = 0; i < n; i++) { /* expect: threads over i */
        double sum = 0;
        for (int k = 0; k < (int)(8 * x[i]); k++) {
            double step[2] = {x[i], x[i] + k};
            sum += length(step);
        }
        out[i] = sum;
    }
}

struct star {
    double mass, at[3], pull[3];
};

static void pulls(int n, struct star *s)
{
    for (int i = 0; i < n; i++) /* expect: vectors along i */
        for (int j = 0; j < n; j++) {
            if (j == i)
                continue;
            double d[3], square = 0.01;
            for (int k = 0; k < 3; k++)
                d[k] = s[j].at[k] - s[i].at[k];
            for (int k = 0; k < 3; k++)
                square += d[k] * d[k];
            for (int k = 0; k < 3; k++)
                s[i].pull[k] += s[j].mass * d[k] / (sqrt(square) * sqrt(s[i].mass));
        }
}

static void widen(int n, double (*restrict top)[4], const double *x)
{
    for (int i = 0; i < n; i++) /* expect: vectors along i */
        for (int j = 0; j < n; j++) {
            double gap = (x[i] - x[j]) / (2 + x[j] * x[j]);
            if (gap > top[i][0])
                top[i][0] = gap;
        }
}

static void harmonics(int n, double *out, const double *x, double tilt)
{
    for (int h = 0; h < 5; h++) { /* expect: vectors along i, in lockstep */
        double re = 0, im = 0;
        for (int i = 0; i < n; i++)
            if (x[i] > 0.1) {
                re += cos(h * x[i]) * cos(tilt);
                im += sin(h * x[i]);
            }
        out[h] = re * im;
    }
}

int main(void)
{
    enum { LONGEST = 1003 };
    FILLED(double, x, 7 * LONGEST, 0, 1);
    FILLED(double, y, LONGEST, 0, 1);
    FILLED(int, times, LONGEST, 0, 1);
    static const int sizes[] = {1, 31, 32, 33, LONGEST};
    for (int size = 0; size < 5; size++) {
        int n = unknown(sizes[size]);
        printf("%ld\n", escape_times(n, times));
        roots(n, y, x);
        SHOW(y, LONGEST);
        best_choice(n, y, times, x, x + LONGEST);
        SHOW(y, LONGEST);
        helpers_with_vectors(n, y, x);
        SHOW(y, LONGEST);
        harmonics(n, y, x, 0.1 * n);
        SHOW(y, LONGEST);
        static const double never_passed[LONGEST][4] = {[0 ... LONGEST - 1] = {INFINITY}};
        widen(n, (void *)never_passed, x);
        pulls(n, (void *)x);
        profile(n, y, 3, 0.2);
        kick(n, (void *)x, times, y);
        SHOW(x, 7 * LONGEST), SHOW(y, LONGEST), SHOW(times, LONGEST);
    }
    free(x), free(y), free(times);
}
