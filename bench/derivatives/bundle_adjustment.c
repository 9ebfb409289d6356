/* The weighted reprojection error of points seen by cameras with radial distortion. */
#include "bundle_adjustment.h"

static real dot(const real a[3], const real b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const real a[3], const real b[3], real out[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[2] = a[0] * b[1] - a[1] * b[0];
}

/* Rodrigues' formula, for a rotation given as its axis times its angle. */
static void rotate(const real rotation[3], const real v[3], real out[3]) {
    real normal[3];
    cross(rotation, v, normal);
    real angle_squared = dot(rotation, rotation);
    if (angle_squared < 1e-16) {
        /* To first order, since the axis is undefined. */
        for (int i = 0; i < 3; i++)
            out[i] = v[i] + normal[i];
        return;
    }
    real angle = sqrt(angle_squared);
    real cosine = cos(angle);
    real across = sin(angle) / angle;
    real along = (1.0 - cosine) * dot(rotation, v) / angle_squared;
    for (int i = 0; i < 3; i++)
        out[i] = cosine * v[i] + across * normal[i] + along * rotation[i];
}

static void project(const real *camera, const real point[3], real image[2]) {
    real local[3];
    rotate(camera + ROTATION, point, local);
    for (int i = 0; i < 3; i++)
        local[i] += camera[TRANSLATION + i];

    real u = local[0] / local[2], v = local[1] / local[2];
    real r2 = u * u + v * v;
    real scale = camera[FOCAL_LENGTH] * (1.0 + r2 * (camera[DISTORTION] + r2 * camera[DISTORTION + 1]));
    image[0] = scale * u;
    image[1] = scale * v;
}

void objective(const struct problem *p, const real *x, real *y) {
    const real *cameras = x;
    const real *points = cameras + p->cameras * CAMERA_SIZE;

    real error = 0.0;
    for (int k = 0; k < p->observations; k++) {
        real image[2];
        project(&cameras[p->camera[k] * CAMERA_SIZE], &points[3 * p->point[k]], image);
        real du = image[0] - p->seen[2 * k], dv = image[1] - p->seen[2 * k + 1];
        error += p->weight[k] * (du * du + dv * dv);
    }
    *y = 0.5 * error;
}
