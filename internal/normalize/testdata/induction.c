static int width;
static int *const width_at = &width;
static void touch(long *a) { a[0]++; }

/* These are substituted. */

long before_and_after(int n, int m, long *a)
{
    int k = m;
    for (int i = 0; i < n; i++) { a[k] = i; k += 2; a[k + 1] = k; }
    return k;
}

long pointer(int n, int m, long *a)
{
    long *p = a;
    for (int i = 1; i <= n; i++) *p++ = i;
    return p - a;
}

long pointer_stride(int n, int m, long *a)
{
    long *p = a;
    for (int i = n; i >= m; i--, p -= m) *p = i;
    return p - a;
}

long rectangle(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[k++] = i - j;
    return k;
}

long rectangle_of_pointers(int n, int m, long *a)
{
    long *p = a;
    for (int i = 0; i < n; i++) for (unsigned long j = 0; j < m + 3u; j++) *p++ = i;
    return p - a;
}

long triangle(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) a[k++] = j;
    return k;
}

long long_stride(int n, int m, long *a)
{
    int i, k = 0;
    for (i = m; i < n; i += 3) a[k++] = i;
    return 100 * i + k;
}

long long_stride_down(int n, int m, long *a)
{
    int k = 0;
    for (int i = n; i >= m; i -= 2) a[k--] = i;
    return k;
}

long start_changes(int n, int m, long *a)
{
    int k = m;
    while (m < n) { a[k] = m; k -= 2; m++; }
    return 100 * m + k;
}

long limit_changes(int n, int m, long *a)
{
    int k = 0;
    width = n;
    for (int i = 0; i < width; i++) { a[k++] = i; *width_at -= i == m; }
    return k;
}

long narrow_wraps(int n, int m, long *a)
{
    unsigned char k = 250;
    for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) { a[k] += j; k += 7; }
    return k;
}

long unsigned_wraps(int n, int m, long *a)
{
    unsigned k = 3;
    for (unsigned i = 0; i != n + 3u; i++) { a[i] = k; k--; }
    return k;
}

long spans_whole_type(int n, int m, long *a)
{
    int k = -2000000000;
    for (int i = 0; i < 2; i++) for (int j = 0; j < 2; j++) { a[2 * i + j] = k; k += 1000000000; }
    return k;
}

long between_neighbours(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) { a[i] = 1; k++; a[i + 20] = 2; if (k > m) a[k + 40] = 3; }
    return k;
}

/* These stay as they are. */

long conditional(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) if (a[i] > 5) a[k++] = i;
    return k;
}

long twice(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) { a[k++] = 1; a[k++] = 2; }
    return k;
}

long varying_amount(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) { a[k] = 1; k += i; }
    return k;
}

long amount_may_trap(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < m; i++) { a[k] = 1; k += n / m; }
    return k;
}

long exposed(int n, int m, long *a)
{
    int k = 0, *p = &k;
    for (int i = 0; i < n; i++) { k++; a[i] = *p; }
    return k;
}

long leaves_early(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) { if (i == m) break; a[k++] = 1; }
    return k;
}

long counter_wraps(int n, int m, long *a)
{
    int k = 0;
    for (unsigned char j = 250; j != (unsigned char)n; j++) a[k++] = j;
    return k;
}

long calls(int n, int m, long *a)
{
    int k = 0;
    for (int i = 0; i < n; i++) touch(&a[k++]);
    return k;
}
