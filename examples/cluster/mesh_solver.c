// Explicit edge-based diffusion on an unstructured triangle mesh of side x side nodes, numbered without locality.
// Usage: mesh_solver [side [steps]]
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

// Fisher-Yates with a generator of its own, so that the mesh is the same with every C library.
static int *permutation(int n, unsigned long long state)
{
    int *p = allocate(sizeof(int) * n);
    for (int i = 0; i < n; i++)
        p[i] = i;
    for (int i = n - 1; i > 0; i--) {
        state = state * 6364136223846793005ULL + 1442695040888963407ULL;
        int j = (int)((state >> 33) % (i + 1));
        int swap = p[i];
        p[i] = p[j];
        p[j] = swap;
    }
    return p;
}

// A jittered grid of unit spacing, each cell cut into two triangles by one of its diagonals.
static void build_mesh(int side, int edges, double *x, double *y, int *from, int *to)
{
    int *node = permutation(side * side, 1), *edge = permutation(edges, 2);
    int e = 0;
    for (int i = 0; i < side; i++) {
        for (int j = 0; j < side; j++) {
            int p = i * side + j;
            x[node[p]] = j + ((7 * i + 3 * j) % 11 - 5) * 0.04;
            y[node[p]] = i + ((5 * i + 9 * j) % 13 - 6) * 0.03;
            if (j + 1 < side) {
                from[edge[e]] = node[p];
                to[edge[e++]] = node[p + 1];
            }
            if (i + 1 < side) {
                from[edge[e]] = node[p];
                to[edge[e++]] = node[p + side];
            }
            if (i + 1 < side && j + 1 < side) {
                int flip = (i * j + i + 2 * j) % 7 < 3;
                from[edge[e]] = node[p + flip];
                to[edge[e++]] = node[p + side + 1 - flip];
            }
        }
    }
    free(node);
    free(edge);
}

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 1000;
    int steps = argc > 2 ? atoi(argv[2]) : 100;
    // The upper limit keeps edge numbers within an int.
    if (side < 2 || side > 26000 || steps < 0) {
        fprintf(stderr, "usage: %s [side in 2..26000 [steps >= 0]]\n", argv[0]);
        return 1;
    }
    int nodes = side * side, edges = (side - 1) * (3 * side - 1);
    const double dt = 0.05; // Stable: a node has at most 8 edges, each of conductance below 1/0.6.
    double *x = allocate(sizeof(double) * nodes), *y = allocate(sizeof(double) * nodes);
    double *u = allocate(sizeof(double) * nodes), *inflow = allocate(sizeof(double) * nodes);
    int *from = allocate(sizeof(int) * edges), *to = allocate(sizeof(int) * edges);
    double *conductance = allocate(sizeof(double) * edges);
    build_mesh(side, edges, x, y, from, to);

    double start = now();
    for (int e = 0; e < edges; e++) {
        double dx = x[to[e]] - x[from[e]], dy = y[to[e]] - y[from[e]];
        conductance[e] = 1.0 / sqrt(dx * dx + dy * dy);
    }
    for (int i = 0; i < nodes; i++) {
        double dx = x[i] / side - 0.4, dy = y[i] / side - 0.6;
        u[i] = 1.0 / (1.0 + 50.0 * (dx * dx + dy * dy)) + 0.01 * (i % 7);
        inflow[i] = 0.0;
    }

    for (int step = 0; step < steps; step++) {
        for (int e = 0; e < edges; e++) {
            int a = from[e], b = to[e];
            double flux = conductance[e] * (u[b] - u[a]);
            inflow[a] += flux;
            inflow[b] -= flux;
        }
        for (int i = 0; i < nodes; i++) {
            u[i] += dt * inflow[i];
            inflow[i] = 0.0;
        }
    }

    // The scheme conserves the sum of u, so the sum of squares is what shows the diffusion.
    double checksum = 0.0, squares = 0.0;
    for (int i = 0; i < nodes; i++) {
        checksum += u[i];
        squares += u[i] * u[i];
    }
    double seconds = now() - start;

    printf("nodes %d edges %d\n", nodes, edges);
    printf("first %.17g\n", u[0]);
    printf("squares %.17g\n", squares);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(x);
    free(y);
    free(u);
    free(inflow);
    free(from);
    free(to);
    free(conductance);
    return 0;
}
