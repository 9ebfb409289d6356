#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define MAX_N 9
/* The length of each array that a head is given. */
#define CELLS (n * n + 2)
