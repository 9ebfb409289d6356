// Steady heat flow in a plate with fixed edge temperatures, by 5-point Jacobi iteration.
// Usage: heat_2d [nx [ny [max_steps [tolerance]]]]; ny defaults to nx.
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

static void *allocate(size_t bytes)
{
    void *p = malloc(bytes);
    if (!p) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return p;
}

// One sweep over the interior. Returns the largest change.
static double relax(int nx, int ny, double u[nx][ny], double v[nx][ny])
{
    double largest = 0.0;
    for (int i = 1; i < nx - 1; i++) {
        for (int j = 1; j < ny - 1; j++) {
            v[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
            double change = fabs(v[i][j] - u[i][j]);
            if (change > largest)
                largest = change;
        }
    }
    return largest;
}

int main(int argc, char **argv)
{
    int nx = argc > 1 ? atoi(argv[1]) : 3000;
    int ny = argc > 2 ? atoi(argv[2]) : nx;
    int max_steps = argc > 3 ? atoi(argv[3]) : 100;
    double tolerance = argc > 4 ? atof(argv[4]) : 1e-4;
    if (nx < 1 || ny < 1 || max_steps < 0) {
        fprintf(stderr, "usage: %s [nx >= 1 [ny >= 1 [max_steps >= 0 [tolerance]]]]\n", argv[0]);
        return 1;
    }
    double (*u)[ny] = allocate(sizeof(double) * nx * ny);
    double (*v)[ny] = allocate(sizeof(double) * nx * ny);

    double start = now();
    // Sweeps never write the edges, so both buffers need them.
    for (int i = 0; i < nx; i++) {
        for (int j = 0; j < ny; j++) {
            u[i][j] = (double)i / nx + ((3 * i + 5 * j) % 37) / 37.0;
            v[i][j] = u[i][j];
        }
    }

    int steps = 0;
    double change = 0.0;
    while (steps < max_steps) {
        change = relax(nx, ny, u, v);
        double (*swap)[ny] = u;
        u = v;
        v = swap;
        steps++;
        if (change < tolerance)
            break;
    }

    double checksum = 0.0;
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            checksum += u[i][j];
    double seconds = now() - start;

    printf("steps %d\n", steps);
    printf("change %.17g\n", change);
    printf("centre %.17g\n", u[nx / 2][ny / 2]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(u);
    free(v);
    return 0;
}
