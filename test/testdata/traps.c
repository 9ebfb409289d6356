/* Loops on which a shortcut would go wrong. Each must be transformed rightly, or kept. */
#include "case.h"

#include <limits.h>

enum { N = 3000 };
static int keys[N], table[256], found[N];
static long wide[N];
static double values[N];

struct cursor {
    int *at;
};

void store_through_member(int n)
{
    for (int i = 0; i < n; i++) { /* expect: kept as it is: it keeps a value of `keys` while it writes that */
        struct cursor c;
        c.at = keys + i;
        int key = keys[i];
        *c.at += 7;
        found[i] = table[key & 255];
    }
}

void store_through_alias(int n)
{
    int i, *alias;
    for (alias = keys, i = 0; i < n; i++) { /* expect: kept as it is: it keeps a value of `keys` while it writes that */
        int key = keys[i];
        alias[i] += 7;
        found[i] += table[key & 255];
    }
}

static struct link {
    struct link *next;
    int key;
} links[N], blank[N];

void store_of_whole(int n)
{
    for (int i = 0; i < n; i++) {
        int key = blank[i].key;
        blank[i] = links[i];
        found[i] += table[key & 255];
    }
}

void copy_moves_its_source(int n)
{
    for (int i = 0; i < n; i++) { /* expect: kept as it is */
        struct link here = links[i];
        here = *here.next;
        found[i] += here.key;
    }
}

void wide_choices(int n)
{
    for (int i = 0; i < n; i++) /* expect: threads over i */
        wide[i] = (keys[i] & 1 ? 100000L : 1L) * (keys[i] & 2 ? 100000L : 1L) + ((keys[i] & 4 ? 1L : 0L) << 40);
}

void local_union(int n)
{
    for (int i = 0; i < n; i++) /* expect: kept as it is */
        if (values[i] > 0.5) {
            union {
                float real;
                int bits;
            } u;
            u.real = (float)values[i];
            found[i] = u.bits;
        }
}

struct mixed {
    union {
        double real;
        float single;
    } unused;
    double total;
};

__attribute__((noinline)) static struct mixed halving(int k)
{
    struct mixed result;
    result.total = k;
    if (k > 0)
        result = halving(k / 2);
    result.total += 1;
    return result;
}

void union_in_result(int n)
{
    for (int i = 0; i < n; i++) /* expect: kept as it is */
        if (keys[i] & 1) {
            struct mixed result = halving(i);
            values[i] = result.total;
        }
}

void huge_start(size_t from, size_t n, const double *offset)
{
    for (size_t j = from; j < n; j++) /* expect: threads over j */
        values[j] = values[j] * 2 + *offset;
}

void skipped_sentinel(int n, double *y, const double *x)
{
    for (int i = 0; i < n; i++) /* expect: threads over i.*; sometimes declines */
        if (wide[i] != LONG_MAX)
            y[i] = x[wide[i]] + 1;
}

void label_under_test(int n)
{
    for (int i = 1; i < n; i++) /* expect: kept as it is: a switch can jump into it */
        switch (keys[i] & 1) {
        case 0:
            if (i == 0) {
                __attribute__((fallthrough));
            case 1:
                values[i] = values[i - 1] + 1;
            }
        }
}

int trapping_companion(int n)
{
    int best = -1, share = 0;
    for (int i = 0; i < n; i++) /* expect: kept as it is */
        if (n - i > best) {
            best = n - i;
            share = 1000 / (i == 0);
        }
    return best + share;
}

void rows_never_reached(int n, double **rows, const int *length)
{
    for (int i = 0; i < n; i++) /* expect: kept as it is: which rows of `rows` are used depends on data */
        for (int j = 0; j < length[i]; j++)
            values[i] += rows[i][j];
}

void capped_gather(int n, const int *start, const int *index, int cap, double *y, const double *x)
{
    for (int i = 0; i < n; i++) /* expect: kept as it is */
        for (int k = start[i]; k < start[i + 1]; k++)
            if (k < cap)
                y[i] += x[index[k]];
}

static void twice(double *p, double *q, int depth)
{
    *p += depth, *q *= 3;
    if (depth > 0)
        twice(p, q, depth - 1);
}

void one_output_twice(int n)
{
    for (int i = 0; i < n; i++) { /* expect: threads over i */
        double x = 1;
        twice(&x, &x, i % 4);
        values[i] += x;
    }
}

void zeroed_beside_loops(int n)
{
    for (int round = 0; round < 2; round++) {
        double moments[20][20] = {{0}}, sums[20] = {0};
        for (int k = 0; k < n - 20; k++) /* expect: threads over */
            for (int i = 0; i < 20; i++)
                for (int j = 0; j < 20; j++)
                    moments[i][j] += values[k + i] * values[k + j];
        SHOW(moments[round], 20), SHOW(sums, 20);
    }
}

void large_scratch(void)
{
    static float image[1100][1000];
    for (int frame = 0; frame < 8; frame++) { /* expect: kept as it is: each thread would need a large copy of `image` */
        for (int y = 0; y < 1100; y++) /* expect: threads over */
            for (int x = 0; x < 1000; x++)
                image[y][x] = (float)(x * frame + y);
        for (int y = 0; y < 300; y++)
            values[300 * frame + y] = image[y][y] + image[1099 - y][999 - y];
    }
    SHOW(values, N);
}

#define WRAP(i) (((i) + n) % n)

void wrapped_everywhere(int n, const double *from, double *to)
{
    for (int i = 0; i < n; i++) /* expect: threads over i */
        to[WRAP(i)] = from[WRAP(i - 1)] + from[WRAP(i + 1)] - from[i % n] * from[(i + n + 1) % (n + 1)];
}

void blocked_across_views(int n, int m, double *a)
{
    for (int t = 0; t < m; t++) { /* expect: kept as it is: each iteration may read the `a` */
        double s = 0;
        for (int k = 0; k < m; k++)
            s = s * 0.5 + a[k];
        a[t * n + t] = s;
    }
}

int main(void)
{
    FILLED(double, pool, 2 * N, 0, 1);
    int n = unknown(N);
    for (int i = 0; i < N; i++) {
        keys[i] = (int)next_random(), table[i & 255] = i, values[i] = pool[i];
        links[i].next = &links[(i + 1) % N], links[i].key = i;
    }
    store_through_member(n), store_through_alias(n), store_of_whole(n), copy_moves_its_source(n);
    SHOW(found, N);
    wide_choices(n), local_union(n), union_in_result(n);
    SHOW(found, N), SHOW(wide, N);
    double *volatile nowhere = NULL;
    huge_start((size_t)unknown(-1), (size_t)n, nowhere);
    huge_start((size_t)unknown(1), (size_t)n, pool);
    static int no_lengths[N];
    int *volatile no_index = NULL;
    capped_gather(1, (int[]){0, 50}, no_index, 0, pool, pool + unknown(9));
    label_under_test(n), rows_never_reached(n, (double **)nowhere, no_lengths), one_output_twice(n);
    printf("%d\n", trapping_companion(n));
    SHOW(values, N);
    wrapped_everywhere(n, pool, values), blocked_across_views(unknown(50), unknown(40), values);
    SHOW(values, N);
    zeroed_beside_loops(n), large_scratch();
    for (int i = 0; i < N; i++)
        wide[i] = unknown(i / 2);
    skipped_sentinel(n, pool + N, pool);
    wide[0] = LONG_MAX;
    skipped_sentinel(n, pool + 1, pool);
    SHOW(pool, 2 * N);
    free(pool);
}
