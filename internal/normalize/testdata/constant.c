int putchar(int);
static const int verbose = 0;
static _Bool tracing;
static int stride = 2, level;
static long scaled(long x, int loud) { if (loud) putchar('a'); return 3 * x; }
static long shifted(long x, int loud) { if (loud > 1) putchar('b'); return x + loud; }

/* These lose a call, or gain a constant step. */

long constant_flag(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (verbose && i % 2 == 0) putchar('c'); a[i] = m; }
    return 0;
}

long unwritten_flag(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) if (tracing) putchar('d'); else a[i] = m;
    return 0;
}

long decided_by_range(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (i < 0) return -1; a[i] = m; }
    return 0;
}

long same_at_every_call(int n, int m, long *a)
{
    int quiet = 0;
    for (int i = 0; i < n; i++) a[i] = scaled(a[i], quiet);
    return 0;
}

long constant_argument(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) a[i] = shifted(a[i], 1);
    return 0;
}

long known_steps(int n, int m, long *a)
{
    int back = 3;
    for (int i = 0; i < n; i += stride) a[i] = m;
    for (long i = n; i > 0; i -= back) a[i]++;
    return 0;
}

/* These do not. */

long written_flag(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (level) putchar('e'); level = a[i] > 5; }
    return 0;
}

long argument_that_calls(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) a[i] = shifted(a[i], 2);
    return 0;
}

long entered_by_label(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (i == m) goto loud; if (verbose) { loud: putchar('f'); } }
    return 0;
}

long step_set_in_a_loop(int n, int m, long *a)
{
    int s = 2;
    for (int i = 0; i < m; i++) s = 2;
    for (int i = 0; i < n; i += s) a[i] = 1;
    return 0;
}
