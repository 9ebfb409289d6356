#include "case.h"

void rows(int n, double **c, double **a)
{
    for (int i = 1; i < n - 1; i++) /* expect: threads over i.*; sometimes declines */
        for (int j = 0; j < n; j++)
            if (a[i - 1][j] > a[i + 1][j])
                c[i][j] = a[i - 1][j] * 2;
            else
                c[i][j] = 0;
}

void uncertain_rows(int n, double **c, const double *flag)
{
    for (int i = 0; i < n; i++) /* expect: kept as it is: which rows of `c` are used depends on data */
        if (flag[i] > 2)
            c[i][0] = 1;
}

struct grid {
    int width, height;
    double *in, *out, gain;
};

static inline int wrap(int at, int size) { return (at + size) % size; }

void periodic(struct grid *g)
{
    for (int y = 0; y < g->height; y++) /* expect: threads over y.*; sometimes declines */
        for (int x = 0; x < g->width; x++) {
            int right = x == g->width - 1 ? 0 : x + 1;
            g->out[y * g->width + x] = g->gain * (g->in[wrap(y - 1, g->height) * g->width + x] + g->in[y * g->width + right]);
        }
}

typedef struct {
    double x, y;
} point;

struct body {
    char kind;
    point at, speed;
};

static point moved(point p, point by, double t)
{
    point result = {p.x + t * by.x, p.y + t * by.y};
    return result;
}

void structures(int n, struct body *bodies)
{
    for (struct body *b = bodies; b < bodies + n; b++) /* expect: threads over */
        b->at = moved(b->at, b->speed, 0.1 * b->kind);
}

struct tagged {
    union {
        double real;
        void *pointer;
    } value;
    unsigned flag : 3;
    unsigned char tag;
};

void tags(int n, struct tagged *items)
{
    for (int i = 0; i < n; i++) /* expect: threads over i */
        items[i].tag = (unsigned char)i;
}

void walks(double *out, const double *in, int n)
{
    static const double taps[6] = {1, 2, 3, 4, 5, 6};
    for (int i = 0; i < n; i++) { /* expect: threads over i */
        const double *tap = taps + i % 3;
        double sum = in[i];
        while (tap != taps + 6 && sum < 9)
            sum += *tap++;
        *out++ = sum;
        *out++ = (double)(tap - taps);
    }
}

void sparse(int n, const int *start, const int *column, const double *value, const double *x, double *y)
{
    for (int i = 0; i < n; i++) { /* expect: threads over i; sometimes declines */
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

void spills_over(int n, int span, double *a)
{
    for (int i = 0; i < n; i++) /* expect: threads over i.*; sometimes declines */
        for (int j = 0; j < span; j++)
            a[i * n + j] = a[i * n + j] * 0.5 + i;
}

void two_views(int steps, int n, int cells, double *a, double *b)
{
    for (int t = 0; t < steps; t++) { /* expect: threads over i.*threads over k */
        for (int i = 1; i < n; i++)
            for (int j = 0; j < n; j++)
                b[i * n + j] = a[(i - 1) * n + j] + 1;
        for (int k = 0; k < cells; k++)
            a[k] = 0.5 * b[k];
    }
}

void wraps(unsigned char first, unsigned char end, int n, double *a)
{
    for (int i = 0; i < n; i++) /* expect: threads over i.*; sometimes declines */
        for (unsigned char j = first; j != end; j++)
            a[i * 256 + j] += j;
}

int global_size;
double global_last;

void globals(double *a)
{
    for (int i = 0; i < global_size; i++) { /* expect: threads over i.*; sometimes declines */
        global_last = a[i] + 1;
        a[i] = global_last * global_last;
    }
}

int main(void)
{
    enum { N = 61, CELLS = N * 256 };
    FILLED(double, a, CELLS, 0, 1);
    FILLED(double, b, CELLS, 0, 1);
    FILLED(int, column, 3 * N, 0, N - 1);
    int n = unknown(N), start[N + 1];
    double *from[N], *to[N];
    for (int i = 0; i < N; i++)
        from[i] = a + i * 7 % N * N, to[i] = b + i * N;
    rows(n, to, from);
    to[5] = from[9] + 3;
    rows(n, to, from);
    uncertain_rows(n, NULL, a + N * N);
    struct grid g = {n, n + 2, a, b, 0.4};
    periodic(&g);
    g.out = a + 1;
    periodic(&g);
    SHOW(a, CELLS), SHOW(b, CELLS);

    static struct body bodies[N];
    for (int i = 0; i < N; i++)
        bodies[i].kind = (char)unknown(i), bodies[i].speed.x = a[i], bodies[i].speed.y = b[i];
    structures(n, bodies);
    show("bodies", bodies, sizeof bodies);

    walks(b, a, n);
    static struct tagged items[N];
    tags(n, items);
    show("items", items, sizeof items);

    for (int i = 0; i <= N; i++)
        start[i] = unknown(3 * i - i % 3);
    sparse(n, start, column, a, b, b + N);
    sparse(n, start, column, a, b, b + 5);
    spills_over(n, n, a), spills_over(n, n + 1, a);
    two_views(unknown(5), n, n * n, a, b);
    wraps(3, 200, n, b), wraps(200, 3, n, b);
    global_size = n;
    globals(a);
    global_size = unknown(1);
    globals(&global_last);
    printf("%a\n", global_last);
    SHOW(a, CELLS), SHOW(b, CELLS);
    free(a), free(b), free(column);
}
