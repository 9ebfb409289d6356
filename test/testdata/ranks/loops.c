/* Each way to deal out a loop. */
#include "../case.h"

static void stencils(int n, int steps)
{
    FILLED(double, u, n * n, 0, 1);
    FILLED(double, v, n * n, 0, 1);
    for (int t = 0; t < steps; t++) { /* expect: a block of i for each rank, cut along j too */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                v[i * n + j] = (u[(i - 1) * n + j - 1] + u[(i + 1) * n + j + 1] + u[i * n + j]) / 3;
        double *old = u;
        u = v;
        v = old;
    }
    SHOW(u, n * n);
    for (int t = 0; t < steps; t++) { /* expect: a block of i for each rank */
        for (int i = 0; i < n * n; i++)
            v[i] = u[(i + n * n - 1) % (n * n)] - u[(i + 1) % (n * n)];
        for (int i = 0; i < n * n; i++)
            u[i] += 0.1 * v[i];
    }
    SHOW(u, n * n);
    for (int i = 1; i < n; i++) /* expect: in a wavefront along j */
        for (int j = 1; j < n; j++)
            u[i * n + j] = 0.3 * (u[(i - 1) * n + j] + u[i * n + j - 1]) + v[i * n + j];
    SHOW(u, n * n);
    for (int i = n - 2; i >= 0; i--) /* expect: in a wavefront along j */
        for (int j = n - 2; j >= 0; j--)
            v[i * n + j] += 0.3 * (v[(i + 1) * n + j] + v[i * n + j + 1]);
    SHOW(v, n * n);
    free(u);
    free(v);
}

static void narrow_blocks(int n, int steps)
{
    FILLED(double, e, n * n, 0, 1);
    FILLED(double, h, n * n, 0, 1);
    for (int t = 0; t < steps; t++) { /* expect: deeper halos if blocks are small */
        const double rate = 0.1;
        for (int i = 2; i < n * n - 2; i++)
            e[i] += rate * (h[i - 2] - h[i + 1]);
        for (int i = 0; i < n * n - 1; i++)
            if (e[i + 1] > e[i])
                h[i] -= 0.1 * e[i + 1];
    }
    for (int t = 0; t < steps; t++) { /* expect: repeated on every rank */
        double rate = 0.1 / (t + 1);
        for (int i = 1; i < n * n; i++)
            e[i] += rate * h[i - 1];
        for (int i = 1; i < n * n; i++)
            h[i - 1] -= rate * e[i];
    }
    for (int t = 0; t < steps; t++) { /* expect: several steps at once if blocks are large */
        for (int j = 0; j < n; j++)
            e[j] = t;
        for (int i = 1; i < n; i++)
            for (int j = 1; j < n; j++)
                e[i * n + j] -= 0.2 * (h[i * n + j] - h[(i - 1) * n + j - 1]);
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < n - 1; j++)
                h[i * n + j] -= 0.2 * (e[(i + 1) * n + j] - e[i * n + j + 1]);
    }
    SHOW(e, n * n);
    SHOW(h, n * n);
    free(e);
    free(h);
}

static void triangles(int n)
{
    FILLED(double, a, n * n, 0, 1);
    FILLED(double, c, n * n, 0, 1);
    for (int i = 0; i < n; i++) /* expect: blocks of i dealt round the ranks */
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * a[j * n + k];
    SHOW(c, n * n);
    for (int i = 0; i < n; i++)
        a[i * n + i] += n + 0 * next_random();
    for (int k = 0; k < n; k++) /* expect: dealt round the ranks */
        for (int i = k + 1; i < n; i++) {
            a[i * n + k] /= a[k * n + k];
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= a[i * n + k] * a[k * n + j];
        }
    SHOW(a, n * n);
    free(a);
    free(c);
}

static void reductions(int n)
{
    FILLED(double, x, n, -1, 2);
    FILLED(int, bin, n, 0, 9);
    long counts[10] = {0};
    double least = 2, sum = 0;
    int at = -1, negatives = 0;
    for (int i = 0; i < n; i++) /* expect: for each rank */
        x[i] = floor(8 * x[i]) * 0.1;
    puts("reductions");
    for (int i = 0; i < n; i++) { /* expect: `least` reduced rank by rank */
        negatives += x[i] < 0;
        if (x[i] < least) {
            least = x[i];
            at = i;
        }
    }
    printf("%a %d %d\n", least, at, negatives);
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank, in turn */
        sum += x[i];
    printf("%a\n", sum);
    for (int i = 0; i < n; i++) /* expect: for each rank */
        counts[bin[i]] += x[i] > 0;
    SHOW(counts, 10);
    free(x);
    free(bin);
}

static void rows(int n)
{
    double **a = malloc(sizeof *a * (size_t)(n + 1)), **b = malloc(sizeof *b * (size_t)(n + 1));
    for (int i = 0; i < n; i++) {
        a[i] = calloc((size_t)n + next_random() % 3, sizeof(double));
        b[i] = calloc((size_t)n, sizeof(double));
    }
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        for (int j = 0; j < n; j++)
            a[i][j] = i * 0.5 - j;
    for (int i = 0; i < n; i++) /* expect: a block of i for each rank */
        for (int j = 0; j < n; j++)
            b[i][j] = a[j][i] + a[i][j];
    for (int i = 0; i < n; i++) {
        SHOW(b[i], n);
        free(a[i]);
        free(b[i]);
    }
    free(a);
    free(b);
}

static void stages(int n)
{
    FILLED(double, x, n, 0, 1);
    FILLED(double, y, n, 0, 1);
    double first = 0, second = 0;
    for (int i = 0; i < n; i++) { /* expect: ranks in a pipeline of stages, along i */
        first = sin(first + x[i]) + exp(-first);
        second = cos(second + first) + log(2 + second * second);
        y[i] = second;
    }
    SHOW(y, n);
    for (int i = 0; i < n; i++) /* expect: ^a block of i for each rank;.*in turn */
        first += exp(-i * 0.01) * sin(i);
    printf("%a\n", first);
    for (int i = 0; i < n / 9; i++) /* expect: ^a block of i for each rank.*in turn */
        for (int j = 0; j < n / 9; j++)
            second += 1 / sqrt(1 + x[i] * y[j] * y[j]) + exp(x[j] - y[i]);
    printf("%a\n", second);
    for (int i = 1; i < n; i++) /* expect: one of 2 tasks */
        x[i] = sin(x[i - 1]) + exp(-x[i]);
    for (int i = 1; i < n; i++) /* expect: one of 2 tasks */
        y[i] = cos(y[i - 1]) + exp(-y[i]);
    SHOW(x, n);
    SHOW(y, n);
    free(x);
    free(y);
}

int main(void)
{
    static const int sizes[] = {0, 1, 3, 37, 130};
    for (int s = 0; s < unknown(5); s++) {
        stencils(sizes[s], unknown(5));
        narrow_blocks(sizes[s], unknown(sizes[s] == 37 ? 45 : 3));
        triangles(sizes[s]);
        reductions(9 * sizes[s]);
        rows(sizes[s]);
        stages(9 * sizes[s]);
    }
}
