// Harris corner detector whose stages are placed on ranks 0, 1 and 2 by pragmas (gcc: -Wno-unknown-pragmas).
// Usage: harris_tasks [height [width]]; width defaults to 59/60 of height.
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

static void sobel_x(int h, int w, float in[h][w], float out[h][w])
{
    for (int i = 1; i < h - 1; i++)
        for (int j = 1; j < w - 1; j++)
            out[i][j] = (in[i - 1][j + 1] + 2.0f * in[i][j + 1] + in[i + 1][j + 1]
                         - in[i - 1][j - 1] - 2.0f * in[i][j - 1] - in[i + 1][j - 1]) * 0.125f;
}

static void sobel_y(int h, int w, float in[h][w], float out[h][w])
{
    for (int i = 1; i < h - 1; i++)
        for (int j = 1; j < w - 1; j++)
            out[i][j] = (in[i + 1][j - 1] + 2.0f * in[i + 1][j] + in[i + 1][j + 1]
                         - in[i - 1][j - 1] - 2.0f * in[i - 1][j] - in[i - 1][j + 1]) * 0.125f;
}

static void product(int h, int w, float a[h][w], float b[h][w], float out[h][w])
{
    for (int i = 1; i < h - 1; i++)
        for (int j = 1; j < w - 1; j++)
            out[i][j] = a[i][j] * b[i][j];
}

// A 3 x 3 binomial filter. Its input lacks a border of one pixel, so its output lacks two.
static void smooth(int h, int w, float in[h][w], float out[h][w])
{
    for (int i = 2; i < h - 2; i++)
        for (int j = 2; j < w - 2; j++)
            out[i][j] = (in[i - 1][j - 1] + 2.0f * in[i - 1][j] + in[i - 1][j + 1]
                         + 2.0f * in[i][j - 1] + 4.0f * in[i][j] + 2.0f * in[i][j + 1]
                         + in[i + 1][j - 1] + 2.0f * in[i + 1][j] + in[i + 1][j + 1]) * 0.0625f;
}

int main(int argc, char **argv)
{
    int h = argc > 1 ? atoi(argv[1]) : 6000;
    int w = argc > 2 ? atoi(argv[2]) : h - h / 60;
    if (h < 5 || w < 5) {
        fprintf(stderr, "usage: %s [height >= 5 [width >= 5]]\n", argv[0]);
        return 1;
    }
    const float sensitivity = 0.04f, threshold = 1e-3f;
    size_t bytes = sizeof(float) * h * w;
    float (*image)[w] = allocate(bytes), (*response)[w] = allocate(bytes);
    float (*Ix)[w] = allocate(bytes), (*Iy)[w] = allocate(bytes);
    float (*Ixx)[w] = allocate(bytes), (*Iyy)[w] = allocate(bytes), (*Ixy)[w] = allocate(bytes);
    float (*Sxx)[w] = allocate(bytes), (*Syy)[w] = allocate(bytes), (*Sxy)[w] = allocate(bytes);

    double start = now();
    // A chequerboard supplies the corners, and a faint texture keeps its squares from being flat.
    for (int i = 0; i < h; i++)
        for (int j = 0; j < w; j++)
            image[i][j] = 0.8f * ((i / 12 + j / 16) % 2) + 0.005f * ((3 * i + 5 * j) % 17);

    // Rank 0 follows the xx chain and rank 1 the yy chain; rank 2 takes the mixed term and combines the three.
#pragma distributed on_cluster = 0
    sobel_x(h, w, image, Ix);
#pragma distributed on_cluster = 1
    sobel_y(h, w, image, Iy);

#pragma distributed on_cluster = 0
    product(h, w, Ix, Ix, Ixx);
#pragma distributed on_cluster = 1
    product(h, w, Iy, Iy, Iyy);
#pragma distributed on_cluster = 2
    product(h, w, Ix, Iy, Ixy);

#pragma distributed on_cluster = 0
    smooth(h, w, Ixx, Sxx);
#pragma distributed on_cluster = 1
    smooth(h, w, Iyy, Syy);
#pragma distributed on_cluster = 2
    smooth(h, w, Ixy, Sxy);

#pragma distributed on_cluster = 2
    for (int i = 2; i < h - 2; i++) {
        for (int j = 2; j < w - 2; j++) {
            float determinant = Sxx[i][j] * Syy[i][j] - Sxy[i][j] * Sxy[i][j];
            float trace = Sxx[i][j] + Syy[i][j];
            response[i][j] = determinant - sensitivity * trace * trace;
        }
    }

    long corners = 0;
#pragma distributed on_cluster = 2
    for (int i = 2; i < h - 2; i++)
        for (int j = 2; j < w - 2; j++)
            if (response[i][j] > threshold)
                corners++;

    double checksum = 0.0;
#pragma distributed on_cluster = 2
    for (int i = 2; i < h - 2; i++)
        for (int j = 2; j < w - 2; j++)
            checksum += response[i][j];
    double seconds = now() - start;

    printf("corners %ld\n", corners);
    printf("centre %.17g\n", response[h / 2][w / 2]);
    printf("checksum %.17g\n", checksum);
    fprintf(stderr, "seconds %.6f\n", seconds);
    free(image);
    free(response);
    free(Ix);
    free(Iy);
    free(Ixx);
    free(Iyy);
    free(Ixy);
    free(Sxx);
    free(Syy);
    free(Sxy);
    return 0;
}
