/* Each of OpenMP's constructs that can move to a device, and some that cannot. Every sum is exact, so that its order does not show. */
#include "../../case.h"

#include <omp.h>

static double smooth(double left, double middle, double right)
{
    if (middle > 50)
        return middle;
    return (left + 2 * middle + right) / 4;
}

static void orphaned(int n, double *a, const double *b)
{
#pragma omp for schedule(guided)
    for (int i = 1; i < n - 1; i++)
        a[i] = smooth(b[i - 1], b[i], b[i + 1]);
#pragma omp single
    a[0] = 7;
}

static void loops(int n, int chunk)
{
    FILLED(int, whole, n * n, -50, 100);
    FILLED(double, a, n * n, 0, 100);
    FILLED(double, b, n * n, 0, 100);
    int i = -1, j = -2, *place = malloc(sizeof *place * (size_t)(n * n + 1));
    double t = 3, scale = 2, last = 0, row[3], weights[2] = {0.5, 4};
#pragma omp parallel for collapse(2) schedule(dynamic, chunk) default(none) shared(a, b, n, chunk) private(t, row) firstprivate(scale, weights) lastprivate(last)
    for (i = 0; i < n; i++) /* expect: i along the grid's y; j along the grid's x */
        for (j = 0; j < n; j++) {
            t = scale * b[i * n + j];
            for (int k = 0; k < 3; k++)
                row[k] = t + k;
            last = a[i * n + j] = row[(i + j) % 3] * weights[j % 2];
        }
    printf("%d %d %a %a\n", i, j, t, n ? last : 0);
    SHOW(a, n * n);
    for (i = 0; i < n * n; i++)
        place[i] = n * n - 1 - i;
    SHOW(place, n * n);
#pragma omp parallel for num_threads(omp_get_max_threads())
    for (int k = 0; k < n * n; k++) /* expect: k along the grid's x$ */
        b[place[k]] = b[place[k]] / 3 + k;
    SHOW(b, n * n);
#pragma omp parallel
    orphaned(n * n, a, b); /* expect: i along the grid's x */
    SHOW(a, n * n);
    double sum = 0.5, most = -3;
    long product = 3, bits = 0, counts[10] = {0};
    int all = 1;
#pragma omp parallel for reduction(+ : sum) reduction(max : most) reduction(*: product) reduction(^ : bits) reduction(&&: all)
    for (int k = 0; k < n * n; k++) { /* expect: `sum` reduced in a fixed tree */
        sum += whole[k] / 4.0;
        most = most < whole[k] ? whole[k] : most;
        product *= whole[k] < 0 ? -1 : 1;
        bits ^= whole[k];
        if (whole[k] == 49)
            all = 0;
    }
    printf("%a %a %ld %ld %d\n", sum, most, product, bits, all);
#pragma omp parallel for simd reduction(+ : counts[:10])
    for (int k = 0; k < n * n; k++) /* expect: `counts` counted with atomic additions */
        counts[(unsigned)whole[k] % 10]++;
    SHOW(counts, 10);
    free(whole), free(a), free(b), free(place);
}

static void teams(int n, int steps)
{
    FILLED(int, whole, n, 0, 100);
    FILLED(double, a, n, 0, 100);
    FILLED(double, b, n, 0, 100);
    FILLED(double, c, n, 0, 100);
    double total = 1, shift = 0, peak = 0, bins[100] = {0};
    int rounds = 0, hits = 0, i;
#pragma omp parallel private(i)
    for (int t = 0; t < steps; t++) { /* expect: on the host; a kernel */
#pragma omp single
        shift = t + a[n / 2];
#pragma omp for nowait
        for (i = 0; i < n; i++)
            b[i] = a[i] / 3 + shift;
#pragma omp for schedule(static) nowait
        for (i = 0; i < n; i++)
            c[i] -= a[i];
#pragma omp barrier
#pragma omp for
        for (i = 1; i < n; i++)
            a[i] = b[i - 1] + c[i];
#pragma omp master
        rounds++;
    }
    SHOW(a, n);
#pragma omp parallel
    { /* expect: `own` reduced in a fixed tree */
        double own = 0;
#pragma omp for
        for (int k = 0; k < n; k++)
            own += whole[k];
#pragma omp critical(totals)
        total += own;
    }
    printf("%d %a\n", rounds, total);
#pragma omp parallel for
    for (int k = 0; k < n; k++) { /* expect: `hits` reduced in a fixed tree */
        if (whole[k] > 20) {
#pragma omp atomic
            hits++;
        }
#pragma omp critical
        if (c[k] > peak)
            peak = c[k];
    }
    printf("%d %a\n", hits, peak);
#pragma omp parallel for
    for (int k = 0; k < n; k++) { /* expect: a thread for each element of `bins` */
#pragma omp atomic update
        bins[whole[k]] += k / 2.0;
    }
    SHOW(bins, 100);
#pragma omp parallel sections
    { /* expect: a kernel */
        for (int k = 0; k < n; k++)
            a[k] += whole[k];
#pragma omp section
        for (int k = 0; k < n; k++)
            b[k] *= c[k];
    }
    SHOW(a, n);
    SHOW(b, n);
    free(whole), free(a), free(b), free(c);
}

/* Where trust must end. */
static void limits(int n, int in_place)
{
    FILLED(int, whole, n, 0, 4);
    FILLED(double, v, 4 * n, 0, 100);
    long counts[4] = {5, 5, 5, 5};
    for (int t = 1; t < 3 + in_place; t++) /* expect: ^a kernel, with a block of i for each device; i along the grid's x$ */
#pragma omp parallel for
        for (int i = n - 2; i >= 0; i--)
            v[t * n + i] = v[(t - 1) * n + i] + v[(t - 1) * n + i + 1];
    SHOW(v, 4 * n);
#pragma omp parallel reduction(+ : counts[:4])
#pragma omp for
    for (int i = 0; i < n; i++) /* expect: `counts` counted with atomic additions */
        counts[whole[i] & 3]++;
#pragma omp parallel for reduction(+ : counts[:4]) num_threads(2)
    for (int i = 0; i < 4; i++) /* expect: does more than fold values into its copy of `counts` */
        counts[i] = i;
    SHOW(counts, 4);
#pragma omp parallel for if (!in_place)
    for (int i = 1; i < n; i++) /* expect: cannot move to a device */
        v[i] += v[i - in_place];
    SHOW(v, n);
    int threads = 0, sum = 0;
#pragma omp parallel reduction(+ : sum, threads) num_threads(3)
    {
        threads += 1;
#pragma omp for
        for (int i = 0; i < n; i++) /* expect: every thread of its team writes `threads` */
            sum += whole[i];
    }
    printf("%d %d\n", threads, sum);
    free(whole), free(v);
}

static void on_host(int n)
{
    FILLED(double, a, n, 0, 100);
    int threads = 0;
    for (int k = 0; k < n; k++) /* expect: a kernel */
        a[k] /= 3;
#pragma omp parallel num_threads(3)
    {
#pragma omp atomic
        threads++;
#pragma omp for
        for (int k = 0; k < n; k++) /* expect: cannot move to a device .every thread of its team writes `threads` */
            a[k] += 1;
    }
#pragma omp parallel for schedule(static, 1) num_threads(2)
    for (int k = 0; k < n; k++) /* expect: cannot move to a device .it calls `omp_get_thread_num` */
        a[k] += omp_get_thread_num();
#pragma omp parallel for ordered
    for (int k = 1; k < n; k++) { /* expect: cannot move to a device .it has `ordered` */
#pragma omp ordered
        a[k] += a[k - 1];
    }
    printf("%d\n", threads);
    SHOW(a, n);
    free(a);
}

int main(void)
{
    static const int sizes[] = {0, 1, 37};
    for (int s = 0; s < unknown(3); s++) {
        loops(sizes[s], s + 1);
        teams(sizes[s] * 30, s);
        limits(sizes[s] * 10, unknown(1));
        on_host(sizes[s]);
    }
}
