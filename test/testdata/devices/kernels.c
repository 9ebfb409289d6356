/* Each way to run on a device, and to stay off one. */
#include "../case.h"

struct particle { double x, half; _Bool alive; float class[3]; struct particle *next; };

static void layouts(int n, int global)
{
    FILLED(double, flat, n * n * 3, 0, 1);
    double (*cube)[n + 1][3] = calloc((size_t)(n + 1), sizeof *cube);
    struct particle *this = calloc((size_t)n + 1, sizeof *this);
    for (int i = 0; i < n; i++) /* expect: a kernel, with a block of i for each device */
        for (int j = 0; j < n; j++)
            for (int k = 0; k < 3; k++)
                cube[i][j][k] = flat[(i * n + j) * 3 + k] + global;
    SHOW(cube, n + 1);
    for (int j = n - 1; j >= 0; j--) /* expect: j along the grid's x */
        for (int i = 0; i <= j; i++)
            flat[i * n + j] = abs(i - 2 * j) / sqrt(cube[i][j][1]);
    SHOW(flat, n * n);
    for (int i = 0; i < n; i++) { /* expect: a kernel */
        float window[4];
        for (int k = 0; k < 4; k++)
            window[k] = (float)flat[(i + k) % n] / 3;
        this[i].half = fmaxf(window[i % 4], 0.1f);
        this[i].class[2] = global > 2 ? window[0] : -INFINITY;
    }
    SHOW(this, n);
    free(flat);
    free(cube);
    free(this);
}

static void mixed(int n, int steps)
{
    FILLED(double, a, n * n, 0, 1);
    FILLED(double, b, n * n, 0, 1);
    FILLED(int, index, n, 0, n);
    for (int t = 0; t < steps; t++) { /* expect: on the host; a kernel */
        double scale = 1 / (1 + a[n * n / 2]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                b[i * n + j] = scale * (a[(i - 1) * n + j] + a[(i + 1) * n + j]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 0; j < n; j++)
                a[i * n + j] = b[i * n + j] / 2;
    }
    SHOW(a, n * n);
    for (int i = 0; i < n; i++) /* expect: in registers */
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * a[k * n + j];
            b[i * n + j] = sum;
        }
    printf("%a\n", b[n * n / 3]);
    for (int i = 0; i < n; i++) /* expect: a kernel */
        a[i] = b[index[i]];
    SHOW(a, n);
    free(a);
    free(b);
    free(index);
}

static void rows(int n)
{
    float **a = malloc(sizeof *a * (size_t)(n + 1)), **b = malloc(sizeof *b * (size_t)(n + 1));
    for (int i = n; i >= 0; i--) {
        FILLED(float, row, n + i % 3, 1, 1);
        a[i] = row;
        b[i] = calloc((size_t)n + 1, sizeof **b);
    }
    for (int t = 0; t < unknown(2); t++)
        for (int i = 2; i < n; i++) /* expect: a kernel */
            for (int j = 0; j < n; j++)
                b[i][j] += a[i - 1][j] / a[j][i];
    for (int i = 0; i <= n; i++) {
        SHOW(b[i], n);
        free(a[i]);
        free(b[i]);
    }
    free(a);
    free(b);
}

static double powers[3000];

static void carré(int INTTYPE)
{
    for (int i = 0; i < INTTYPE; i++)
        powers[i] = i % 100 ? pow(i * 0.37, 2) + pow(i * 0.11, -1) : NAN;
}

/* The driver may have gone by now. */
static void at_exit(void)
{
    SHOW(powers, 3000);
    for (int i = 0; i < 3000; i++)
        powers[i] = i / 3.0;
    SHOW(powers, 3000);
}

int main(void)
{
    atexit(at_exit);
    carré(unknown(3000));
    static const int sizes[] = {0, 1, 3, 37, 70};
    for (int s = 0; s < unknown(5); s++) {
        layouts(sizes[s], s);
        mixed(sizes[s], unknown(3));
        rows(sizes[s]);
    }
}
