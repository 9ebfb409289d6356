/* The program's own code, between regions that leave their data on other ranks. */
#include "../case.h"
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 3000 };

static double shared[N];
static struct field { int n; double *values, inside[N]; } field;

static int advance(int n, double *x)
{
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        x[i] = x[i] * 0.5 + i;
    return n - 1;
}

static double last(const double *x, int n) { return x[n - 1]; }

static int by_size(const void *a, const void *b) { return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b); }

static void *in_thread(void *x)
{
    advance(N, x);
    printf("%a %a\n", ((double *)x)[N - 1], shared[N - 1]);
    return NULL;
}

static void statements(int n)
{
    double *x = calloc((size_t)n, sizeof *x), copy[4];
    advance(n, x);
    if (x[n - 1] > 0)
        x[n - 2] = -1;
    else
        x[n - 3] = -2;
    advance(n, x);
    printf("%a %a\n", x[n - 2], last(x, n));
    do
        advance(n, x);
    while (x[n - 1] < 1.99 * (n - 1));
    switch (advance(n, x) % 2) {
    case 1:
        memcpy(copy, x + n - 4, sizeof copy);
        printf("%a\n", copy[3]);
        __attribute__((fallthrough));
    default:
        memset(x + n / 2, 0, sizeof *x * (size_t)(n / 4));
    }
    advance(n, x);
    for (int i = 0; i < n; i += 97)
        printf("%a\n", x[i]);
    x = realloc(x, 3 * sizeof *x * (size_t)n);
    advance(n, x);
    printf("%a\n", x[n - 1]);
    free(x);
    /* This is likely to be the same memory. */
    x = malloc(3 * sizeof *x * (size_t)n);
    for (int i = 0; i < n; i++)
        x[i] = next_random();
    advance(n, x);
    printf("%a\n", x[n - 1]);
    free(x);
}

static void others(int n)
{
    double *x = calloc((size_t)n, sizeof *x);
    pthread_t thread;
    advance(n, x);
    qsort(x, (size_t)n, sizeof *x, by_size);
    advance(n, x);
    advance(n, shared);
    pthread_create(&thread, NULL, in_thread, x);
    pthread_join(thread, NULL);
    advance(n, x);
    fflush(stdout);
    if (fork() == 0) {
        advance(n, x);
        printf("child %a\n", x[n - 1]);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    errno = 0;
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        x[i] = log(n - 2 - i) > 1;
    printf("%d\n", errno != 0);
    free(x);
}

static void members(struct field *f)
{
    for (int round = 0; round < unknown(3); round++) {
        for (int i = 0; i < f->n; i++) /* expect: a block of i for each rank */
            f->inside[i] += f->values[i] + i;
        f->n -= 100;
        f->values = round % 2 ? shared : f->values + 1;
        f->inside[f->n - 1] *= 2;
    }
    SHOW(f->inside, N);
}

__attribute__((pure, noinline)) static long positives(void)
{
    long count = 0;
    for (int i = 0; i < N; i++) /* expect: a block of i for each rank */
        count += shared[i] > 0;
    return count;
}

static void clamp(int n, double *x)
{
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        if (x[i] < 0)
            x[i] = 0;
}

static void oddities(void)
{
    static const double constants[N] = {1, [N - 1] = 2};
    static struct { int letters; } words[N];
    double *vectors[300], copy[N] = {-1};
    long before = positives();
    shared[N - 1] = -1;
    printf("%ld\n", before - positives());
    clamp(N, copy);
    clamp(N, (double *)constants);
    for (int i = 0; i < N; i++) /* expect: a block of i for each rank */
        words[i].letters = 0x636261 + i % 4;
    printf("%s %g\n", (char *)&words[N - 1], copy[0]);
    /* These are more than the directory keeps. */
    for (int v = 0; v < 300; v++)
        advance(40 + v, vectors[v] = calloc((size_t)(40 + v), sizeof(double)));
    for (int v = 0; v < 300; v++) {
        printf("%g\n", vectors[v][39 + v]);
        free(vectors[v]);
    }
}

/* What is gathered depends on a real. */
static void gather(int n, double *y, const double *x, double scale)
{
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        y[i] += x[(int)(scale * field.inside[i])];
}

static void gathers(int n)
{
    double *x = calloc((size_t)n, sizeof *x), *y = calloc((size_t)n, sizeof *y);
    for (int i = 0; i < n; i++)
        field.inside[i] = i;
    for (int round = 1; round <= unknown(4); round++) {
        advance(n, x);
        gather(n, y, x, 0.25 * round);
    }
    SHOW(y, n);
    free(x);
    free(y);
}

int main(void)
{
    statements(unknown(N));
    others(unknown(N));
    field.n = N - 10;
    field.values = shared;
    members(&field);
    oddities();
    gathers(unknown(N));
}
