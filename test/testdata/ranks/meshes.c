/* Loops through index arrays. */
#include "../case.h"

struct edge { int ends[2]; float weight; double flux; };

static void edges(int nodes, int count, int steps)
{
    struct edge *edge = calloc((size_t)count + 1, sizeof *edge);
    FILLED(double, u, 2 * nodes, 0, 1);
    FILLED(double, gain, 2 * nodes, 0, 0);
    FILLED(int, wall, nodes / 3, 0, nodes);
    for (int e = 0; e < count; e++) {
        int from = (int)(next_random() % (unsigned)nodes);
        edge[e] = (struct edge){{from, next_random() % 9 ? (from + 1 + (int)(next_random() % 20)) % nodes : -1}, 0.01f * (float)(e % 7), 0};
    }
    int walls = nodes / 3;
    double dt = 0.1;
    for (int t = 0; t < steps; t++) { /* expect: e over each rank's part of a mesh.*repeated on every rank */
        for (int e = 0; e < count; e++)
            if (edge[e].ends[1] >= 0)
                edge[e].flux = edge[e].weight * (u[2 * edge[e].ends[1]] - u[2 * edge[e].ends[0] + 1]);
        for (int e = 0; e < count; e++) {
            gain[2 * edge[e].ends[0]] += edge[e].flux;
            if (edge[e].ends[1] >= 0)
                gain[2 * edge[e].ends[1] + 1] -= edge[e].flux;
        }
        for (int w = 0; w < walls; w++)
            gain[2 * wall[w]] = 0.25;
        for (int n = 0; n < nodes; n++)
            for (int k = 0; k < 2; k++) {
                u[2 * n + k] += dt * gain[2 * n + k];
                gain[2 * n + k] = 0;
            }
        dt *= 0.9;
    }
    printf("%a %d\n", dt, rand());
    SHOW(u, 2 * nodes);
    SHOW(edge, count);
    free(edge);
    free(u);
    free(gain);
    free(wall);
}

static void neighbours(int nodes, int steps)
{
    FILLED(long, table, 3 * nodes, 0, nodes);
    FILLED(float, u, nodes, 0, 1);
    FILLED(float, v, nodes, 0, 1);
    long (*next)[3] = (long (*)[3])table;
    for (int t = 0; t < steps; t++) { /* expect: n over each rank's part of a mesh */
        for (int n = 0; n < nodes; n++)
            v[n] = (u[next[n][0]] + u[next[n][1]] + u[next[n][2]]) / 3;
        float *old = u;
        u = v;
        v = old;
    }
    SHOW(u, nodes);
    puts("numbers as values");
    for (int t = 0; t < steps; t++) { /* expect: a block of n for each rank */
        for (int n = 0; n < nodes; n++)
            v[n] = u[next[n][0]] + (float)next[n][1];
        for (int n = 0; n < nodes; n++)
            u[n] = v[n] / (float)(n + 1);
    }
    SHOW(u, nodes);
    free(table);
    free(u);
    free(v);
}

static void multiply(int rows, const int *start, const int *column, const double *value, const double *x, double *y)
{
    for (int i = 0; i < rows; i++) { /* expect: a block of i for each rank */
        double sum = 0;
        for (int k = start[i]; k < start[i + 1]; k++)
            sum += value[k] * x[column[k]];
        y[i] = sum;
    }
}

/* What an inspection has found must not outlive the indices. */
static void sparse(int rows)
{
    int *start = malloc(sizeof *start * (size_t)(rows + 1)), *column = malloc(sizeof *column * (size_t)(3 * rows + 1));
    FILLED(double, value, 3 * rows, 0, 0.6);
    FILLED(double, x, rows, 0, 1);
    FILLED(double, y, rows, 0, 1);
    for (int i = 0; i <= rows; i++)
        start[i] = 3 * i;
    for (int k = 0; k < 3 * rows; k++)
        column[k] = (k / 3 + k % 3) % rows;
    double sum = 0;
    for (int round = 0; round < unknown(12) && rows > 0; round++) {
        multiply(rows, start, column, value, x, y);
        multiply(rows, start, column, value, y, x);
        if (round == 4)
            column[0] = rows - 1;
        if (round == 8)
            for (int k = 0; k < 3 * rows; k++)
                column[k] = rows - 1 - column[k];
        sum += x[0];
    }
    for (int i = 0; i < rows; i++)
        sum += x[i];
    printf("%a\n", sum);
    free(start);
    free(column);
    free(value);
    free(x);
    free(y);
}

int main(void)
{
    static const int sizes[] = {1, 5, 900, 13000};
    for (int s = 0; s < unknown(4); s++) {
        edges(sizes[s], 3 * sizes[s] - 3, unknown(4));
        neighbours(sizes[s], unknown(5));
        sparse(sizes[s]);
    }
}
