// Hazard: two loops of a product share an axis of its register tiles, inside tiles whose sides are skewed.
#include <stdio.h>
static volatile int size = 37;
static double a[80][40][80], b[40][41], c[40][41][42];

__attribute__((noinline)) double project(int n, int p, int q) {
    double sum = 0.5;
    for (int i = 0; i < p; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                sum = 0;
                for (int l = 0; l < q; l++)
                    sum -= a[k][j][l] * b[l][i];
                c[j][k][i] = sum + a[2 * i + 1][j][k];
            }
    return sum;
}

int main(void) {
    for (int at = 0; at < 80 * 40 * 80; at++)
        a[at / 3200][at / 80 % 40][at % 80] = 1.0 / (at % 97 + 1), b[at % 40][at % 41] = at % 13;
    double total = project(size, size - 4, size - 9);
    for (int at = 0; at < 40 * 41 * 42; at++)
        total = total * 0.999 + c[at / 1722][at / 42 % 41][at % 42];
    printf("%a\n", total);
}
