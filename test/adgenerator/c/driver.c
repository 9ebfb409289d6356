/* Checks each function in HEADS. It prints a verdict for one that passes, and the reason for one
 * that fails on stderr. DERIVATIVES selects what is linked: 0 for the functions alone, 1 for their
 * tangents and adjoints too, and 2 for the vector modes as well. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_N = 9, MAX_SIZE = 3 * (MAX_N * MAX_N + 2) + 2, DIRECTIONS = 3, POINTS = 3, APART = 99 };
static const double UNWRITTEN = 1234.5;

typedef double Function(int n, const double *x, double *s, double a, const double *c, double *y);
typedef double Tangent(int n, const double *x, const double *xd, double *s, double *sd, double a, double ad,
                       const double *c, double *y, double *yd, double *value);
typedef void Adjoint(int n, const double *x, double *xb, double *s, double *sb, double a, double *ab,
                     const double *c, double *y, double *yb, double resultb);
typedef void Tangents(int n, const double *x, const double *xd, double *s, double *sd, double a, const double *ad,
                      const double *c, double *y, double *yd, double *value, double *valued, int nbdirs);
typedef void Adjoints(int n, const double *x, double *xb, double *s, double *sb, double a, double *ab,
                      const double *c, double *y, double *yb, double *resultb, int nbdirs);

#define DECLARE(f, has_float) Function f; Tangent f##_d; Adjoint f##_b; Tangents f##_dv; Adjoints f##_bv;
#if DERIVATIVES == 0
#define ENTRY(f, has_float) {#f, has_float, f, NULL, NULL, NULL, NULL},
#elif DERIVATIVES == 1
#define ENTRY(f, has_float) {#f, has_float, f, f##_d, f##_b, NULL, NULL},
#else
#define ENTRY(f, has_float) {#f, has_float, f, f##_d, f##_b, f##_dv, f##_bv},
#endif
HEADS(DECLARE)

static const struct head {
    const char *name;
    bool has_float;
    Function *function;
    Tangent *tangent;
    Adjoint *adjoint;
    Tangents *tangents;
    Adjoints *adjoints;
} heads[] = {HEADS(ENTRY)}, *head;

/* Unless they are APART, s starts shift elements after x. */
static const struct shape { int n, shift; } shapes[] = {
    {1, APART}, {1, 0}, {2, APART}, {2, -1}, {4, APART}, {4, 0}, {5, APART}, {5, 2}, {MAX_N, APART}, {MAX_N, 1},
}, *shape;

/* A state is x and s, then a, y and the result: values, or their derivatives. The inputs end where y starts. */
typedef struct { double at[MAX_SIZE]; } State;
static int cells, x_at, s_at, a_at, y_at, result_at, size;
static double *passive;
static uint64_t seed;
static bool failed;

static double uniform(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (double)(seed >> 11) * 0x1p-52 - 1;
}

static State random_state(void) {
    State state = {{0}};
    for (int i = 0; i < size; i++) state.at[i] = uniform();
    return state;
}

static void place_arguments(void) {
    cells = shape->n * shape->n + 2;
    int shift = shape->shift == APART ? cells : shape->shift;
    x_at = shift < 0 ? -shift : 0;
    s_at = x_at + shift;
    a_at = cells + abs(shift);
    y_at = a_at + 1;
    result_at = y_at + cells;
    size = result_at + 1;
}

/* Reports the first failure of a head. The element is -1 if the failure is not of one element. */
static void fail(const char *what, int i, double got, double want) {
    if (failed) return;
    failed = true;
    fprintf(stderr, "%s: %s", head->name, what);
    if (i == result_at || i == a_at) fprintf(stderr, " at %s", i == a_at ? "a" : "the result");
    else if (i >= y_at) fprintf(stderr, " at y[%d]", i - y_at);
    else if (i >= s_at && i < s_at + cells) fprintf(stderr, " at s[%d]", i - s_at);
    else if (i >= 0) fprintf(stderr, " at x[%d]", i - x_at);
    fprintf(stderr, ": got %.17g, want %.17g (n = %d, ", got, want, shape->n);
    if (shape->shift == APART) fprintf(stderr, "x and s apart)\n");
    else fprintf(stderr, "s = x + %d)\n", shape->shift);
}

/* Each argument has an allocation of its exact size, so that the sanitizer sees any access beyond it. */
typedef struct { double *x, *s, *a, *y, *result, *shared; } Arguments;

static double *gather(const State *states, int width, int first, int count) {
    double *memory = malloc(sizeof(double) * count * width);
    for (int i = 0; i < count * width; i++) memory[i] = states[i % width].at[first + i / width];
    return memory;
}

static void scatter(State *states, int width, int first, int count, double *memory) {
    for (int i = 0; i < count * width; i++) states[i % width].at[first + i / width] = memory[i];
    free(memory);
}

static Arguments lend(const State *states, int width) {
    double *shared = shape->shift == APART ? NULL : gather(states, width, 0, a_at);
    return (Arguments){
        shared ? shared + x_at * width : gather(states, width, x_at, cells),
        shared ? shared + s_at * width : gather(states, width, s_at, cells),
        gather(states, width, a_at, 1), gather(states, width, y_at, cells), gather(states, width, result_at, 1), shared};
}

static void take_back(State *states, int width, Arguments lent) {
    if (lent.shared) {
        scatter(states, width, 0, a_at, lent.shared);
    } else {
        scatter(states, width, x_at, cells, lent.x);
        scatter(states, width, s_at, cells, lent.s);
    }
    scatter(states, width, a_at, 1, lent.a);
    scatter(states, width, y_at, cells, lent.y);
    scatter(states, width, result_at, 1, lent.result);
}

static State run_function(State state) {
    Arguments v = lend(&state, 1);
    *v.result = head->function(shape->n, v.x, v.s, *v.a, passive, v.y);
    take_back(&state, 1, v);
    return state;
}

/* These two return the values, and update the derivatives in place. A width above 1 selects the vector mode. */
static State run_tangent(State state, State *tangents, int width) {
    Arguments v = lend(&state, 1), d = lend(tangents, width);
    if (width == 1) *d.result = head->tangent(shape->n, v.x, d.x, v.s, d.s, *v.a, *d.a, passive, v.y, d.y, v.result);
    else head->tangents(shape->n, v.x, d.x, v.s, d.s, *v.a, d.a, passive, v.y, d.y, v.result, d.result, width);
    take_back(&state, 1, v);
    take_back(tangents, width, d);
    return state;
}

static void copy_arguments(Arguments to, Arguments from) {
    memmove(to.x, from.x, cells * sizeof(double));
    memmove(to.s, from.s, cells * sizeof(double));
    memmove(to.y, from.y, cells * sizeof(double));
    *to.a = *from.a;
}

/* If first is given, it gets the result of an earlier call on the same arrays, with the same seeds. */
static State run_adjoint(State state, State *adjoints, int width, State *first) {
    Arguments v = lend(&state, 1), b = lend(adjoints, width);
    if (first) {
        Arguments seeds = lend(adjoints, 1), results = lend(adjoints, 1);
        head->adjoint(shape->n, v.x, b.x, v.s, b.s, *v.a, b.a, passive, v.y, b.y, *b.result);
        copy_arguments(results, b);
        copy_arguments(b, seeds);
        take_back(first, 1, seeds);
        take_back(first, 1, results);
    }
    if (width == 1) head->adjoint(shape->n, v.x, b.x, v.s, b.s, *v.a, b.a, passive, v.y, b.y, *b.result);
    else head->adjoints(shape->n, v.x, b.x, v.s, b.s, *v.a, b.a, passive, v.y, b.y, b.result, width);
    take_back(&state, 1, v);
    take_back(adjoints, width, b);
    return state;
}

/* Clears the derivatives of the elements of y that the function does not write, which mean nothing. */
static State where_written(State derivatives, const State *output) {
    for (int i = y_at; i < result_at; i++)
        if (output->at[i] == UNWRITTEN) derivatives.at[i] = 0;
    return derivatives;
}

static double largest(const State *state, int first, int end) {
    double most = 0;
    for (int i = first; i < end; i++)
        if (state->at[i] != UNWRITTEN) most = fmax(most, fabs(state->at[i]));
    return most;
}

/* Returns the first element before end that differs or is not finite, or -1. */
static int mismatch(const State *got, const State *want, int end, double tolerance) {
    double allowed = tolerance * (1 + largest(want, 0, end));
    for (int i = 0; i < end; i++)
        if (!isfinite(want->at[i]) || !(fabs(got->at[i] - want->at[i]) <= allowed)) return i;
    return -1;
}

static void expect(const char *what, State got, State want, int end, double tolerance) {
    int i = mismatch(&got, &want, end, tolerance);
    if (i >= 0) fail(what, i, got.at[i], want.at[i]);
}

static double rounding(void) { return head->has_float ? 1e-4 : 1e-9; }
static double value_rounding(void) { return rounding() / 100; }
static double truncation(void) { return head->has_float ? 5e-3 : 2e-7; }

/* Updates the adjoints, which start as the seeds, and checks them against a tangent. */
static void check_adjoint(State input, State output, State direction, State tangent, State *adjoints) {
    State seeds = *adjoints, again = seeds;
    expect("the adjoint changed an input", run_adjoint(input, adjoints, 1, &again), input, y_at, 0);
    double forward = 0, backward = 0, scale = 0;
    for (int i = 0; i < size; i++) {
        double out = seeds.at[i] * tangent.at[i], in = i < y_at ? adjoints->at[i] * direction.at[i] : 0;
        if (!isfinite(in)) fail("the adjoint is not finite", i, adjoints->at[i], 0);
        forward += out;
        backward += in;
        scale += fabs(out) + fabs(in);
    }
    if (!(fabs(forward - backward) <= rounding() * scale / sqrt(size)))
        fail("the adjoint's dot product differs from the tangent's", -1, backward, forward);
    for (int i = y_at; i < result_at; i++)
        if (output.at[i] != UNWRITTEN && adjoints->at[i] != 0) fail("the adjoint left a seed", i, adjoints->at[i], 0);
    for (int i = 0; i < result_at; i++)
        if (memcmp(&again.at[i], &adjoints->at[i], sizeof(double)))
            fail("a second call of the adjoint differs", i, again.at[i], adjoints->at[i]);
}

static void check_vector_modes(State input, State output) {
    State tangents[DIRECTIONS], adjoints[DIRECTIONS], tangent[DIRECTIONS], adjoint[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++) {
        tangents[k] = tangent[k] = random_state();
        adjoints[k] = adjoint[k] = random_state();
        run_tangent(input, &tangent[k], 1);
        run_adjoint(input, &adjoint[k], 1, NULL);
    }
    expect("the vector tangent's value differs", run_tangent(input, tangents, DIRECTIONS), output, size, value_rounding());
    expect("the vector adjoint changed an input", run_adjoint(input, adjoints, DIRECTIONS, NULL), input, y_at, 0);
    for (int k = 0; k < DIRECTIONS; k++) {
        expect("the vector tangent differs from the scalar one", where_written(tangents[k], &output),
               where_written(tangent[k], &output), size, rounding());
        expect("the vector adjoint differs from the scalar one", where_written(adjoints[k], &output),
               where_written(adjoint[k], &output), result_at, rounding());
    }
}

static State central_difference(State input, State direction, double step) {
    State above = input, below = input;
    for (int i = 0; i < y_at; i++) {
        above.at[i] += step * direction.at[i];
        below.at[i] -= step * direction.at[i];
    }
    above = run_function(above);
    below = run_function(below);
    for (int i = 0; i < size; i++) above.at[i] = (above.at[i] - below.at[i]) / (2 * step);
    return above;
}

enum outcome { AGREES, FLAT, DISAGREES, UNSETTLED, OUTCOMES };

/* The last tangent that finite differences contradicted, and what they gave. */
static State disputed_tangent, disputed_estimate;

/* Differences count against a tangent only if two steps give the same, since a branch may flip within
 * one step. Without a tangent, that they give the same is all there is to check. */
static enum outcome compare_with_differences(State input, State direction, const State *tangent) {
    enum outcome outcome = UNSETTLED;
    State previous;
    double step = head->has_float ? 1e-2 : 1e-4;
    for (int attempt = 0; attempt < 4; attempt++, step /= head->has_float ? 4 : 10) {
        State estimate = central_difference(input, direction, step);
        bool settled = attempt > 0 && mismatch(&estimate, &previous, size, truncation() / 4) < 0;
        if (tangent ? mismatch(tangent, &estimate, size, truncation()) < 0 : settled)
            return largest(&estimate, y_at, size) > 1e-4 ? AGREES : FLAT;
        if (settled) {
            outcome = DISAGREES;
            disputed_tangent = *tangent;
            disputed_estimate = estimate;
        }
        previous = estimate;
    }
    return outcome;
}

static enum outcome check_point(void) {
    State input = random_state(), direction = random_state();
    for (int i = y_at; i < size; i++) input.at[i] = UNWRITTEN;
    State output = run_function(input);
    expect("the function is not finite, or not repeatable", run_function(input), output, size, 0);
    if (!head->tangent) return compare_with_differences(input, direction, NULL);

    State tangent = direction, adjoints = random_state();
    expect("the tangent's value differs", run_tangent(input, &tangent, 1), output, size, value_rounding());
    tangent = where_written(tangent, &output);
    expect("the tangent is not finite", tangent, tangent, size, 0);
    check_adjoint(input, output, direction, tangent, &adjoints);
    if (head->tangents) check_vector_modes(input, output);
    return compare_with_differences(input, direction, &tangent);
}

static void check_head(void) {
    int points = 0, agreements = 0, disagreements = 0;
    failed = false;
    for (shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes && !failed; shape++) {
        int counts[OUTCOMES] = {0};
        place_arguments();
        for (int point = 0; point < POINTS; point++) {
            seed = (uint64_t)++points * 0x9e3779b97f4a7c15u;
            State constants = random_state();
            passive = gather(&constants, 1, 0, cells);
            counts[check_point()]++;
            free(passive);
        }
        if (2 * counts[DISAGREES] > POINTS)
            expect("the tangent differs from finite differences", disputed_tangent, disputed_estimate, size, truncation());
        agreements += counts[AGREES];
        disagreements += counts[DISAGREES];
    }
    if (failed) return;
    printf("%s %s\n", head->name, disagreements ? "disputed" : 2 * agreements > points ? "confirmed" : "unconfirmed");
    fflush(stdout); /* A later head may crash. */
}

int main(void) {
    int status = 0;
    for (head = heads; head < heads + sizeof heads / sizeof *heads; head++) {
        check_head();
        status |= failed;
    }
    return status;
}
