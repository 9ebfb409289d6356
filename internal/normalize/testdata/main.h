#include <stdio.h>

/* A case may use a[-1024] to a[1023]. */
static void run_case(const char *name, long (*f)(int, int, long *))
{
    static const int sizes[] = {-3, 0, 1, 2, 7, 12};
    static long cells[2048];
    for (int x = 0; x < 6; x++)
        for (int y = 0; y < 6; y++) {
            for (int i = 0; i < 2048; i++)
                cells[i] = i * 37 % 11;
            long result = f(sizes[x], sizes[y], cells + 1024);
            unsigned long hash = 0;
            for (int i = 0; i < 2048; i++)
                hash = hash * 31 + cells[i];
            printf("%s(%d, %d) = %ld, %lx\n", name, sizes[x], sizes[y], result, hash);
            fflush(stdout);
        }
}

#define RUN(f) run_case(#f, f)
