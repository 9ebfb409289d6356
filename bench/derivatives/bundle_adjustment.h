#ifndef BUNDLE_ADJUSTMENT_H
#define BUNDLE_ADJUSTMENT_H

#include "objective.h"

/* Where each of a camera's parameters starts. */
enum { ROTATION = 0, TRANSLATION = 3, FOCAL_LENGTH = 6, DISTORTION = 7, CAMERA_SIZE = 9 };

/* x holds the cameras, then three coordinates for each point. */
struct problem {
    int cameras, points, observations;
    const int *camera, *point; /* which saw which, for each observation */
    const double *seen;        /* observations by 2, in the image plane */
    const double *weight;
};

#endif
