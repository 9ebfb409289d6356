void *memset(void *, int, unsigned long), *memcpy(void *, const void *, unsigned long);

static long cursor;
static long run_length(long *p) { long *q = p; while (*q) q++; return q - p; }
static long *larger(long *p, long *q) { if (*p > *q) return p; return q; }
static long total(long *p, int n) { long s = 0; for (long *end = p + n; p < end; p++) s += *p; return s; }
static void wipe(long *p) { while (*p) *p++ = 0; }
static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static void put_fib(long *a, int i) { a[i] = fib(a[i]); }
static void fib_into(long *out, int n) { *out = fib(n) + fib(cursor); }
static void clear(long *p, int n) { memset(p, 0, n * sizeof *p); }

long calls_that_stay(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) {
        long *p = larger(a + i, a + m);
        a[100 + i] = *p + run_length(a + i);
    }
    return 0;
}

long calls_that_go(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) {
        a[100 + i] = total(a + i, m);
        put_fib(a, i);
        wipe(a + 200 + i);
    }
    return 0;
}

long inductions_around_calls(int n, int m, long *a)
{
    for (long *p = a; p < a + n; p++) fib_into(p, m);
    cursor = 0;
    for (int i = 0; i < n; i++) { fib_into(a + i, m); cursor++; }
    return 0;
}

long blocks(int n, int m, long *a)
{
    for (int i = 0; i < n && m > 0; i++) {
        long rows[30][4] = {0};
        memcpy(rows[1], a + i, sizeof rows[1]);
        memset(a + 20 * i, 0, sizeof *a * m);
        memcpy(a + 300, &a[a[300]], m * sizeof(long));
        memset(a + 400, 0, a[400] * 8ul);
        clear(a - 20, m);
        a[500 + i] = rows[1][2] + rows[2][1];
    }
    return 0;
}

long blocks_that_stay(int n, int m, long *a)
{
    long rows[4][2];
    double real = 1.5;
    memset(a, 0, 16);
    for (int i = 0; i < n; i++) {
        memset(a + i, 1, 16);
        memset(a + 20, 0, 12);
        memset(rows[0], 0, sizeof rows);
        memcpy(a + 30, &real, 8);
        a[40] = rows[3][1];
    }
    return 0;
}
