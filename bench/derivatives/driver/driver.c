/* Times or checks the objective and derivatives that it is linked with. From bench/derivatives:

     heddle ad --mode=tangent --head 'objective(y)/(x)' -o lstm_d.c lstm.c
     heddle ad --mode=adjoint --head 'objective(y)/(x)' -o lstm_b.c lstm.c
     gcc -O3 -DBENCH_SCALE=1 driver/driver.c setup/lstm.c lstm.c lstm_d.c lstm_b.c -lm
     ./a.out function|tangent|gradient|check

   A timed run prints what bench.h does, and "resident BYTES" to stderr. */
#include "../../programs/bench.h"

#include <stdbool.h>
#include <string.h>

#include "../objective.h"
#include "instance.h"

/* Weak, so that a build needs only the derivatives that it runs. */
__attribute__((weak)) void objective_d(const struct problem *p, const double *x, const double *xd, double *y,
                                       double *yd);
__attribute__((weak)) void objective_b(const struct problem *p, const double *x, double *xb, double *y, double *yb);

enum { EXIT_MISMATCH = 3 }; /* the runner knows it */

#define DOT_TOLERANCE 1e-9
#define DIFFERENCE_TOLERANCE 1e-4 /* rounding and kinks leave differences of long sums good to 1e-5 */

struct instance instance;
static double *direction, *gradient;

static double value_at(const double *x) {
    double y = 0.0;
    objective(instance.problem, x, &y);
    return y;
}

static double value(void) {
    return value_at(instance.x);
}

static double tangent(void) {
    double y = 0.0, yd = 0.0;
    objective_d(instance.problem, instance.x, direction, &y, &yd);
    return yd;
}

/* Returns what the adjoint left of its seed. */
static double add_gradient(double seed) {
    double y = 0.0;
    objective_b(instance.problem, instance.x, gradient, &y, &seed);
    return seed;
}

static void clear_gradient(void) {
    memset(gradient, 0, instance.parameters * sizeof *gradient);
}

/* Both timers warm up first, since an optimizer calls these many times. */

static void time_scalar(double (*compute)(void)) {
    compute();
    bench_start();
    double result = compute();
    bench_stop();
    bench_add_doubles(&result, 1);
}

static void time_gradient(void) {
    add_gradient(1.0);
    clear_gradient();
    bench_start();
    add_gradient(1.0);
    bench_stop();

    bench_add_doubles(gradient, instance.parameters);
    /* The checksum is of absolute values, so the positive entries count again to expose a wrong sign. */
    for (size_t i = 0; i < instance.parameters; i++) {
        double positive = gradient[i] > 0.0 ? gradient[i] : 0.0;
        bench_add_doubles(&positive, 1);
    }
}

/* getrusage would count the parent's memory too, as its peak survives exec. */
static void report_peak_memory(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (status == NULL)
        return;
    char line[256];
    double kilobytes;
    while (fgets(line, sizeof line, status) != NULL)
        if (sscanf(line, "VmHWM: %lf", &kilobytes) == 1)
            fprintf(stderr, "resident %.0f\n", 1024 * kilobytes);
    fclose(status);
}

static bool is_close(double got, double want, double tolerance) {
    return isfinite(want) && fabs(got - want) <= tolerance * fabs(want);
}

static bool compare(const char *what, double got, double want, double tolerance) {
    bool close = is_close(got, want, tolerance);
    fprintf(stderr, "%s: %s: %.17g, want %.17g\n", close ? "ok" : "WRONG", what, got, want);
    return close;
}

static double gradient_along_direction(void) {
    double sum = 0.0;
    for (size_t i = 0; i < instance.parameters; i++)
        sum += gradient[i] * direction[i];
    return sum;
}

static double value_along_direction(double distance) {
    double *x = bench_alloc(instance.parameters * sizeof *x);
    for (size_t i = 0; i < instance.parameters; i++)
        x[i] = instance.x[i] + distance * direction[i];
    double y = value_at(x);
    free(x);
    return y;
}

/* No one step suits every objective: long ones cross kinks, and short ones drown in rounding. */
static bool matches_difference(const char *what, double slope) {
    double nearest = NAN;
    for (double step = 1e-4; step > 5e-9 && !is_close(slope, nearest, DIFFERENCE_TOLERANCE); step /= 10) {
        double difference = (value_along_direction(step) - value_along_direction(-step)) / (2 * step);
        if (isnan(nearest) || fabs(difference - slope) < fabs(nearest - slope))
            nearest = difference;
    }
    return compare(what, slope, nearest, DIFFERENCE_TOLERANCE);
}

/* Checks whichever derivatives are linked in. */
static bool check(void) {
    bool right = true;
    double slope = NAN;
    if (objective_d) {
        slope = tangent();
        right &= matches_difference("tangent against a central difference", slope);
    }
    if (objective_b) {
        right &= compare("yb after the adjoint", add_gradient(1.0), 0.0, 0.0);
        double once = gradient_along_direction();
        right &= objective_d ? compare("gradient against the tangent", once, slope, DOT_TOLERANCE)
                             : matches_difference("gradient against a central difference", once);
        add_gradient(2.0);
        right &= compare("xb after a second call with yb = 2", gradient_along_direction(), 3 * once, DOT_TOLERANCE);
    }
    return right;
}

static void prepare(void) {
    instance = set_up();
    gradient = bench_alloc(instance.parameters * sizeof *gradient);
    clear_gradient();

    /* The set-up drew x from the first seed, and the direction must not follow x. */
    bench_seed = 2;
    direction = bench_alloc(instance.parameters * sizeof *direction);
    for (size_t i = 0; i < instance.parameters; i++)
        direction[i] = 2.0 * bench_random() - 1.0;
}

int main(int argc, char **argv) {
    const char *mode = argc == 2 ? argv[1] : "";
    prepare();
    if (strcmp(mode, "check") == 0 && (objective_d || objective_b))
        return check() ? EXIT_SUCCESS : EXIT_MISMATCH;

    if (strcmp(mode, "function") == 0) {
        time_scalar(value);
    } else if (strcmp(mode, "tangent") == 0 && objective_d) {
        time_scalar(tangent);
    } else if (strcmp(mode, "gradient") == 0 && objective_b) {
        time_gradient();
    } else {
        fprintf(stderr, "usage: %s function|tangent|gradient|check, with the derivatives for it linked in\n", argv[0]);
        return EXIT_FAILURE;
    }
    bench_roof_latency(); /* derivatives are measured against the function, not against a roof */
    report_peak_memory();
    bench_report();
    return EXIT_SUCCESS;
}
