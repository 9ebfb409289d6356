/* How a program's set-up hands its inputs to the driver. */
#ifndef INSTANCE_H
#define INSTANCE_H

#include <stddef.h>

struct instance {
    const struct problem *problem;
    const double *x;
    size_t parameters; /* the length of x */
};

struct instance set_up(void);

/* The one that the driver is running. */
extern struct instance instance;

#endif
