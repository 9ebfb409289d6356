/* These lose their gotos. */

long test_first(int n, int m, long *a)
{
    int i = 0;
    top: if (i >= n) goto done;
    a[i] = m; i++;
    goto top;
    done: return i;
}

long test_last(int n, int m, long *a)
{
    again: a[m] = n;
    if (++m < n) goto again;
    return m;
}

long body_in_branch(int n, int m, long *a)
{
    top: if (m < n) { long v = a[m]; a[m] = v * v; m++; goto top; }
    return m;
}

long entered_at_test(int n, int m, long *a)
{
    goto test;
    body: a[m] = 1; m++;
    test: if (m < n) goto body;
    return m;
}

long nested(int n, int m, long *a)
{
    int i = 0, j;
    rows: if (i >= n) goto done;
    j = 0;
    columns: if (j >= m) goto next;
    if (a[j] > 5) goto skip;
    a[i * 12 + j] += j;
    skip: j++;
    goto columns;
    next: i++;
    goto rows;
    done: return i;
}

long as_continue(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (i == m) goto next; long v = a[i]; if (v > 5) goto next; a[i] = -v; next:; }
    return 0;
}

long as_else(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { if (a[i] > m) goto other; a[i] = 1; goto both; other: a[i] = 2; both: a[i] *= i; }
    return 0;
}

/* These keep some. */

long entered_in_the_middle(int n, int m, long *a)
{
    if (m > 1) goto middle;
    top: a[m] = 1;
    middle: a[m]++;
    if (++m < n) goto top;
    return m;
}

long declares_for_later(int n, int m, long *a)
{
    top: a[m] = 1;
    long last = m;
    if (++m < n) goto top;
    return last;
}

long declares_a_type(int n, int m, long *a)
{
    top: a[m] = 1;
    typedef long word;
    if (++m < n) goto top;
    return (word)m;
}

long breaks_the_outer_loop(int n, int m, long *a)
{
    for (int i = 0; i < 3; i++) { top: if (a[m] == 9) break; a[m] = i; if (++m < n) goto top; }
    return m;
}

long exit_goes_further(int n, int m, long *a)
{
    top: if (m >= n) goto done;
    a[m++] = 1;
    goto top;
    unused: m = 99;
    done: return m;
}

long skips_a_declaration(int n, int m, long *a)
{
    if (n > m) goto later;
    long v;
    a[0] = 1;
    later: v = m;
    return v;
}

long leaves_an_inner_loop(int n, int m, long *a)
{
    for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++) if (a[j] == i) goto next; a[i] = 0; next:; }
    return 0;
}
