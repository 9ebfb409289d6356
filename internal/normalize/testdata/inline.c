static int calls, level;
static int idx(int i, int j, int n) { return i * n + j; }
static long sq(long x) { return x * x; }
static long norm(long x, long y) { return sq(x) + sq(y); }
static int clamp(int x, int lo, int hi) { if (x < lo) return lo; if (x > hi) return hi; return x; }
static void swap(long *p, long *q) { long t = *p; *p = *q; *q = t; }
static void add_to(long *sum, long x) { *sum += x; }
static long countdown(int n) { long s = 0; while (n > 0) s += n--; return s; }
static void fill(int n, long *a, long v) { if (v == 3) return; for (int i = 0; i < n; i++) a[i] = v; }
static long raise(int old) { level++; return old; }
static long overwrite(long *p, long old) { *p = 0; return old; }
static long cell(int w, long g[][w], int i, int j) { return g[i][j]; }
static int positive(long x) { calls++; return x > 0; }
static int first(int x, long ignored) { return x; }
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
static int ticket(void) { static int next; return next++; }
static int find(int n, long *a) { for (int i = 0; i < n; i++) if (a[i] == 9) return i; return -1; }
static int jumps(int x) { if (x) goto out; x = 4; out: return x; }
static int outer(int n) { return factorial(n) + 1; }

/* These are inlined. */

long expression(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[idx(i, j, m)] = sq(a[i - 20]);
    return 0;
}

long nested(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { const long r = norm(a[i], i + 1); a[i] = r; }
    return 0;
}

long early_returns(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) m = clamp(m + i, 2, 9);
    return m;
}

long pointers(int n, int m, long *a)
{
    long sum = 0;
    for (int i = 0; i < n; i++) { swap(&a[i], &a[m]); add_to(&sum, a[i]); }
    return sum;
}

long assigned_parameter(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) a[i] = countdown(i);
    return 0;
}

long callee_with_loop(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) fill(m, a + i * 12, a[i]);
    return 0;
}

long argument_changes(int n, int m, long *a)
{
    level = m;
    for (int i = 0; i < n; i++) { a[i] = raise(level); a[i + 20] = overwrite(&a[i], a[i]); }
    return level;
}

long other_row_length(int n, int m, long *a)
{
    long (*g)[4] = (long (*)[4])a;
    for (int i = 0; i < n; i++) a[-i - 1] = cell(m + 4, g, i, 1);
    return 0;
}

long in_conditions(int n, int m, long *a)
{
    calls = 0;
    for (int i = 0; i < clamp(n, 0, 9); i++) if (i > m && positive(a[i])) a[i] = 0;
    return calls;
}

long result_unused(int n, int m, long *a)
{
    calls = 0;
    for (int i = 0; i < n; i++) { positive(i); sq(i); }
    return calls;
}

long argument_unused(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) a[i] = first(i, a[m]);
    return 0;
}

/* These stay as they are. */

long outside_loops(int n, int m, long *a)
{
    return sq(n);
}

long refused_callees(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) {
        m = factorial(i);
        a[0] += m;
        a[1] += ticket();
        a[2] += find(i, a);
        a[3] += jumps(i);
        m = outer(i);
        a[4] += m;
    }
    return 0;
}
