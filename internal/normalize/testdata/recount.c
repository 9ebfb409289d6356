/* These become counted loops. */

long pointer_below(int n, int m, long *a)
{
    long *p, *end = a + n;
    for (p = a; p < end; p++) *p += m;
    return p - a;
}

long pointer_unequal(int n, int m, long *a)
{
    long *p = a - 3;
    const long *end = a + n;
    while (p != end) { *p = m; p++; }
    return p - a;
}

long pointer_in_bytes(int n, int m, long *a)
{
    long *ends[2] = {a + m, a + n}, *p = ends[0], *end = ends[1];
    for (; p <= end; p += 3) *p = 1;
    return p - a;
}

long pointer_down(int n, int m, long *a)
{
    for (long *p = a + n; p >= a + m; p -= 2) *p = p[1];
    for (long *p = a + n; p-- > a;) *p += 2;
    return 0;
}

long pointer_offset(int n, int m, long *a)
{
    long *p = a;
    for (; p + 4 <= a + n; p += 4) p[0] = p[3];
    return p - a;
}

long pointer_rows(int n, int m, long *a)
{
    for (long *row = a; row < a + n * 4; row += 4)
        for (long *p = row; p < row + m; ++p) *p += 1;
    return 0;
}

long pointer_carried_on(int n, int m, long *a)
{
    long *p = a;
    for (int i = 0; i < n; i++) { long *end = p + m; while (p < end) *p++ = i; }
    return p - a;
}

long pointer_stride(int n, int m, long *a)
{
    long *p = a;
    for (int s = m + 4; p < a + n; p += s) *p = 1;
    return p - a;
}

long limit_shrinks(int n, int m, long *a)
{
    a[-1] = n;
    long *p = a;
    for (; p < a + a[-1]; p++) a[-1] -= *p > 5;
    return p - a;
}

long stale_end(int n, int m, long *a)
{
    long *p = a, *end = a + n;
    n = m;
    a++;
    while (p < end) *p++ = n;
    return p - a;
}

long post_decrement(int n, int m, long *a)
{
    n += 3;
    while (n--) *a++ = n;
    return n;
}

long post_decrement_positive(int n, int m, long *a)
{
    while (n-- > 0) a[n] = m;
    return n;
}

long down_to_zero(int n, int m, long *a)
{
    long *p = a;
    for (unsigned left = n + 3; left; left--, p++) *p = left;
    return p - a;
}

long pre_decrement(int n, int m, long *a)
{
    long i = n;
    while (--i >= m) a[i] = i;
    return i;
}

long unsigned_decrement(int n, int m, long *a)
{
    unsigned long i;
    for (i = n + 3; i-- > 0;) a[i] = i;
    unsigned char c = m;
    while (c--) a[c] += 1;
    return i + c;
}

long until_wrapped(int n, int m, long *a)
{
    unsigned long size = n + 3, i;
    for (i = size - 1; i < size; i--) a[i] = i;
    unsigned j = m;
    for (; j < n + 3u; j--) a[j]++;
    j = m;
    for (; j <= n + 3u; j--) a[j]++;
    return i + j;
}

long test_last(int n, int m, long *a)
{
    int i = m;
    do { a[i] = i; i++; } while (i < n);
    do a[m] += 2; while (m++ < n);
    return i + m;
}

long test_last_wrapping(int n, int m, long *a)
{
    unsigned char c = n;
    do a[c]++; while (--c);
    return c;
}

long test_last_unsigned_limit(int n, int m, long *a)
{
    int i = 0;
    do a[i] = m; while (++i < n + 3ul);
    return i;
}

long variable_step(int n, int m, long *a)
{
    int i, s = m + 4;
    for (i = -2; i < n; i += s) a[i] = i;
    long j;
    for (j = n; j >= -2; j -= s) a[j]++;
    return i * 100 + j;
}

long huge_step(int n, int m, long *a)
{
    long s = 9223372036854775807 - (m + 3), i;
    for (i = 0; i < n; i += s) a[i] = 1;
    return i;
}

long distant_limit(int n, int m, long *a)
{
    long i = n + 4, least = -9223372036854775807;
    do a[i] = 1; while (++i < least);
    return i;
}

long step_of_another_type(int n, int m, long *a)
{
    int i;
    for (i = m; i < n; i += 2L) a[i] = i;
    for (int j = n; j > m; j -= 3u) a[j]++;
    return i;
}

long step_that_wraps(int n, int m, long *a)
{
    int i;
    for (i = 2147483640; i > n; i += 3L) a[i & 7]++;
    return i;
}

/* These get no new counter. */

long leaves_early(int n, int m, long *a)
{
    while (n--) if (a[n & 63] == 9) break;
    return n;
}

long end_moves(int n, int m, long *a)
{
    for (long *p = a, *end = a + n; p < end; p++) end -= *p > 5;
    return 0;
}

long pointer_skips(int n, int m, long *a)
{
    for (long *p = a; p < a + n; p++) if (*p > 5) p++;
    return 0;
}

long test_stores(int n, int m, long *a)
{
    a[0] = n;
    for (long *p = a + 1; a[0]--, p < a + a[0]; p++) *p = 0;
    return 0;
}

long limit_not_yet_readable(int n, int m, long *a)
{
    long *limit[1] = {0};
    do limit[0] = a; while (++m < *limit[0]);
    return m;
}

long unsigned_variable_step(int n, int m, long *a)
{
    unsigned s = m - 13;
    for (unsigned i = 40; i < n + 50u; i += s) a[i] = 1;
    return 0;
}
