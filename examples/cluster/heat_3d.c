// The heat equation in a box with fixed wall temperatures, by explicit steps of a 7-point stencil.
// Usage: heat_3d [nx [ny [nz [steps]]]]; ny and nz default to nx.
#define _POSIX_C_SOURCE 200809L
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

static void advance(int nx, int ny, int nz, double u[nx][ny][nz], double v[nx][ny][nz])
{
    const double r = 0.125; // The scheme is stable up to 1/6.
    for (int i = 1; i < nx - 1; i++) {
        for (int j = 1; j < ny - 1; j++) {
            for (int k = 1; k < nz - 1; k++) {
                double around = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k]
                              + u[i][j][k - 1] + u[i][j][k + 1];
                v[i][j][k] = u[i][j][k] + r * (around - 6.0 * u[i][j][k]);
            }
        }
    }
}

int main(int argc, char **argv)
{
    int nx = argc > 1 ? atoi(argv[1]) : 256;
    int ny = argc > 2 ? atoi(argv[2]) : nx;
    int nz = argc > 3 ? atoi(argv[3]) : nx;
    int steps = argc > 4 ? atoi(argv[4]) : 40;
    if (nx < 1 || ny < 1 || nz < 1 || steps < 0) {
        fprintf(stderr, "usage: %s [nx >= 1 [ny >= 1 [nz >= 1 [steps >= 0]]]]\n", argv[0]);
        return 1;
    }
    double (*u)[ny][nz] = allocate(sizeof(double) * nx * ny * nz);
    double (*v)[ny][nz] = allocate(sizeof(double) * nx * ny * nz);

    double start = now();
    // Steps never write the walls, so both buffers need them.
    for (int i = 0; i < nx; i++) {
        for (int j = 0; j < ny; j++) {
            for (int k = 0; k < nz; k++) {
                u[i][j][k] = (double)i / nx + ((3 * i + 5 * j + 2 * k) % 37) / 37.0;
                v[i][j][k] = u[i][j][k];
            }
        }
    }

    for (int step = 0; step < steps; step++) {
        advance(nx, ny, nz, u, v);
        double (*swap)[ny][nz] = u;
        u = v;
        v = swap;
    }

    double checksum = 0.0;
    for (int i = 0; i < nx; i++)
        for (int j = 0; j < ny; j++)
            for (int k = 0; k < nz; k++)
                checksum += u[i][j][k];
    double seconds = now() - start;

    printf("centre %.17g\n", u[nx / 2][ny / 2][nz / 2]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(u);
    free(v);
    return 0;
}
