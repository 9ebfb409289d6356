#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL __kernel void
#define FUNCTION
#undef NAN
#define NAN as_float(0x7fc00000)
#define _Static_assert(holds, why) struct heddle_unchecked

/* This thread's place along an axis of the grid, and the number of threads along it. */
enum { heddle_x, heddle_y, heddle_z };
#define THREAD(axis) ((long)get_global_id(heddle_##axis))
#define THREADS(axis) ((long)get_global_size(heddle_##axis))

/* OpenCL lets these be inexact in float. Rounding the result in double gives the exact one. */
#ifdef HEDDLE_EXACT_FLOATS
float heddle_divide(float a, float b) { return a / b; }
float heddle_root(float x) { return sqrt(x); }
#else
float heddle_divide(float a, float b) { return (float)((double)a / b); }
float heddle_root(float x) { return (float)sqrt((double)x); }
#endif
