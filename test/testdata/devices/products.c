/* Contractions in shared memory and registers. */
#include "../case.h"

static void products(int n, int m, int depth)
{
    FILLED(float, a, n * depth, -1, 2);
    FILLED(float, b, depth * m, -1, 2);
    FILLED(float, c, n * m, -1, 2);
    FILLED(double, square, n * n, -1, 2);
    FILLED(double, lower, n * n, -1, 2);
    FILLED(int, cost, n * n, 0, 100);
    FILLED(int, path, n * n, 0, 100);
    for (int i = 0; i < n; i++) { /* expect: tiles over i and j update `c` in registers, from operands in shared memory; order over k kept$ */
        for (int j = 0; j < m; j++)
            c[i * m + j] *= -0.5f;
        for (int k = 0; k < depth; k++)
            for (int j = 0; j < m; j++)
                c[i * m + j] += 3 * a[i * depth + k] * b[k * m + j];
    }
    SHOW(c, n * m);
    for (int i = 0; i < n; i++) /* expect: update `sum` in registers */
        for (int j = 0; j <= i; j++) {
            double sum = -0.0;
            for (int k = j; k < i; k++)
                sum += square[k * n + i] * square[j * n + k];
            lower[i * n + j] = sum > 0 ? sum : sum / 3;
        }
    SHOW(lower, n * n);
    for (int k = n - 1; k >= 0; k--) /* expect: update `path` in registers */
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++)
                if (cost[i * n + k] + cost[k * n + j] < path[i * n + j])
                    path[i * n + j] = cost[i * n + k] + cost[k * n + j];
    SHOW(path, n * n);
    free(a), free(b), free(c), free(square), free(lower), free(cost), free(path);
}

static void convolve(int outs, int ins, int side)
{
    FILLED(float, in, ins * side * side, -1, 2);
    FILLED(float, weight, outs * ins * 9, -1, 2);
    FILLED(float, out, outs * side * side, -1, 2);
    for (int o = 0; o < outs; o++) /* expect: tiles over o, y and x update `out` */
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++)
                for (int i = 0; i < ins; i++)
                    for (int dy = 0; dy < 3; dy++)
                        for (int dx = 0; dx < 3; dx++)
                            if (y + dy >= 1 && y + dy <= side && x + dx >= 1 && x + dx <= side)
                                out[(o * side + y) * side + x] += weight[(o * ins + i) * 9 + dy * 3 + dx] * in[(i * side + y + dy - 1) * side + x + dx - 1];
    SHOW(out, outs * side * side);
    free(in), free(weight), free(out);
}

static void batches(int count, int n)
{
    FILLED(double, a, count * n * n, -1, 2);
    FILLED(double, c, count * n * n, -1, 2);
    for (int b = 0; b < count; b++) /* expect: tiles over b, i and j update `c` */
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++) {
                double factor = a[(b * n + i) * n + k] / 3;
                for (int j = 0; j < n; j++)
                    c[(b * n + i) * n + j] -= factor * a[(b * n + k) * n + j];
            }
    SHOW(c, count * n * n);
    free(a), free(c);
}

int main(void)
{
    static const int sizes[][3] = {{0, 3, 3}, {3, 2, 0}, {1, 1, 1}, {35, 131, 17}};
    for (int s = 0; s < unknown(4); s++) {
        products(sizes[s][0], sizes[s][1], sizes[s][2]);
        convolve(sizes[s][0], s, sizes[s][2] % 10);
        batches(s, sizes[s][2]);
    }
}
