static int shared, bound;
static void peek(long *a) { a[0] += shared; }
static void shrink(void) { bound--; }
static void unrelated(long *a) { a[1]++; }

/* These become counted loops. */

long up(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) a[i] = i;
    return 0;
}

long down_mirrored(int n, int m, long *a)
{
    int i;
    for (i = n; 0 <= i; i -= 2) a[i] = i;
    return i;
}

long narrow_wrapping(int n, int m, long *a)
{
    unsigned char j;
    for (j = 250; j != (unsigned char)n; j++) a[j] += j;
    return j;
}

long narrow_down(int n, int m, long *a)
{
    for (short j = n; j > -5; j -= 3) a[j] = j;
    return 0;
}

long unsigned_down(int n, int m, long *a)
{
    for (unsigned long i = n + 3; i > 0; --i) a[i] = 1;
    return 0;
}

long wide_limit(int n, int m, long *a)
{
    for (int i = 0; i < 2L * n; i += m * m + 1) a[i] = 1;
    return 0;
}

long offset(int n, int m, long *a)
{
    for (int i = 0; i + 2 <= n; i++) a[i] = 1;
    for (int i = 0; i - m < n; i++) a[i]++;
    return 0;
}

long unsigned_offset(int n, int m, long *a)
{
    for (unsigned i = 0; i + 1 < n + 3u; i++) a[i] = 1;
    return 0;
}

long two_variables(int n, int m, long *a)
{
    for (int i = 0, k = m; i < n; i++, k += 2) a[k] = i;
    return 0;
}

long dependent_inits(int n, int m, long *a)
{
    int i, k;
    for (i = m, k = i + 1; i < n; k += i, i++) a[i] = k;
    return i + k;
}

long start_changed_later(int n, int m, long *a)
{
    int i;
    for (i = m, m = 2; i < n; i++) a[i] = m;
    return i;
}

long plain_while(int n, int m, long *a)
{
    while (m < n) { a[m] = 1; m++; }
    return m;
}

long update_among_others(int n, int m, long *a)
{
    long *p = a;
    while (m < n) { *p = m; m++; p++; }
    return p - a + m;
}

long limit_in_memory(int n, int m, long *a)
{
    a[0] = n;
    for (int i = 0; i < a[0]; i++) a[i] = 3;
    return 0;
}

long static_counter(int n, int m, long *a)
{
    for (shared = 0; shared < n; shared++) unrelated(a);
    return shared;
}

long continues(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { a[i]++; if (i == m) continue; if (a[i] > 5) { a[i] = 0; continue; } else a[i]--; a[i] *= 2; }
    return 0;
}

long continue_kept(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (i > 2) { if (a[i] > 5) continue; a[i]++; } a[i] *= 2; }
    return 0;
}

long continue_in_while(int n, int m, long *a)
{
    int i = 0;
    while (i < n) { if (a[i] > 5) { a[i] -= 5; continue; } i++; }
    return i;
}

long jumps_inside(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (i == m) goto next; if (a[i] == 9) break; a[i] = 0; next:; }
    return 0;
}

long runs_once(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) do { a[i] = m; } while (0);
    return 0;
}

long read_after_update(int n, int m, long *a)
{
    while (m < n) { m++; a[m] = 1; }
    return 0;
}

long post_reads_new_counter(int n, int m, long *a)
{
    for (int i = 0; i < n; i++, m += i) a[i] = m;
    return 0;
}

long test_last(int n, int m, long *a)
{
    do a[m] = 1; while (++m < n);
    return 0;
}

/* These stay as they are. */

long counter_assigned(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) if (a[i] > 5) i++;
    return 0;
}

long limit_assigned(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) n -= a[i] > 5;
    return n;
}

long step_assigned(int n, int m, long *a)
{
    for (int i = 0, s = 1; i < n; i += s) s++, a[i] = s;
    return 0;
}

long step_in_memory(int n, int m, long *a)
{
    for (long i = 0; i < n; i += a[0]) a[0] = i + 1;
    return 0;
}

long counter_exposed(int n, int m, long *a)
{
    int i, *p = &i;
    for (i = 0; i < n; i++) *p += 1;
    return i;
}

long callee_reads_counter(int n, int m, long *a)
{
    for (shared = 0; shared < n; shared++) peek(a);
    return 0;
}

long callee_writes_limit(int n, int m, long *a)
{
    bound = n;
    for (int i = 0; i < bound; i++) shrink();
    return bound;
}

long counter_in_limit(int n, int m, long *a)
{
    for (int i = 0; i < n - i; i++) a[i] = 1;
    return 0;
}

long continue_and_two_updates(int n, int m, long *a)
{
    for (int i = 0; i < n; i++, m++) { if (i > 2) { if (a[i] > 5) continue; } a[i] = m; }
    return 0;
}

long entered_by_goto(int n, int m, long *a)
{
    int i = 5;
    if (m) goto inside;
    for (i = 0; i < n; i++) { inside: a[i] = 1; }
    return 0;
}

long entered_by_switch(int n, int m, long *a)
{
    int i = 0;
    switch (m) { case 0: for (; i < n; i++) { a[i]++; case 1: a[i] *= 2; } }
    return 0;
}

long wrapping_offset(int n, int m, long *a)
{
    for (unsigned i = m; i + 4 < 9; i++) a[(int)i] = 1;
    return 0;
}

long float_limit(int n, int m, long *a)
{
    for (int i = 0; i < n * 0.5; i++) a[i] = 1;
    return 0;
}
