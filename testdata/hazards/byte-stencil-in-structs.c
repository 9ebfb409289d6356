// Hazard: gcc -O3 would jam the rows of this stencil's kernel, against a dependence between members of one byte.
#include <stdio.h>
struct cell { unsigned char x, y, z; };
static volatile int rows = 39, columns = 32;
static struct cell first[39 * 32], second[39 * 32];

__attribute__((noinline)) void diffuse(int steps, int n, int m, struct cell *a, struct cell *b) {
    for (int t = 0; t < steps; t++) {
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < m - 1; k++)
                b[j * m + k].y = a[(j - 1) * m + k + 1].z + a[(j + 1) * m + k + 1].z + a[(j - 1) * m + k].z + a[(j + 1) * m + k - 1].y;
        for (int j = 1; j < n - 1; j++)
            for (int k = 1; k < m - 1; k++)
                a[j * m + k].y = b[j * m + k].y;
    }
}

int main(void) {
    unsigned hash = 0;
    for (int at = 0; at < 39 * 32; at++) first[at] = (struct cell){at, at * 7 % 31, at * 5 % 29};
    diffuse(rows / 30, rows, columns, first, second);
    for (int at = 0; at < 39 * 32; at++) hash = hash * 31 + first[at].y;
    printf("%u\n", hash);
}
