/* Where does a token end up on a circular board with slides? The chance of
 * each move is a matrix, and squaring it again and again looks 2, 4, 8, ...
 * turns ahead. */
#include <stdio.h>
#include <stdlib.h>

enum { SQUARES = 1000, SQUARINGS = 4 };

/* Short hops are likelier than long ones, and every 17th square is a slide. */
static void fill_moves(int n, double *p)
{
    for (int from = 0; from < n; from++) {
        double total = 0;
        for (int hop = 1; hop <= n; hop++) {
            int to = (from + hop) % n;
            if (to % 17 == 16)
                to /= 2;
            double weight = 1.0 / ((double)hop * hop);
            p[from * n + to] += weight;
            total += weight;
        }
        for (int to = 0; to < n; to++)
            p[from * n + to] /= total;
    }
}

static void multiply(int n, const double *a, const double *b, double *c)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : SQUARES;
    if (n < 1 || n > 20000) {
        fprintf(stderr, "usage: %s [squares, from 1 to 20000]\n", argv[0]);
        return 2;
    }
    double *p = calloc((size_t)n * n, sizeof *p);
    double *next = calloc((size_t)n * n, sizeof *next);
    if (!p || !next) {
        perror("calloc");
        return 1;
    }

    fill_moves(n, p);
    for (int step = 1; step <= SQUARINGS; step++) {
        multiply(n, p, p, next);
        double *old = p;
        p = next;
        next = old;

        double mean = 0;
        for (int to = 0; to < n; to++)
            mean += to * p[to];
        printf("after %2d turns: mean square %.17g, back at the start %.17g\n", 1 << step, mean, p[0]);
    }

    free(p);
    free(next);
    return 0;
}
