#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL __kernel void
#define KERNEL_OF(threads) __attribute__((reqd_work_group_size(threads, 1, 1))) KERNEL
#define FUNCTION
#undef NAN
#define NAN as_float(0x7fc00000)
#define _Static_assert(holds, why) struct heddle_unchecked

/* For a CPU, unrolling between barriers takes long and gains little. */
#ifdef HEDDLE_ON_CPU
#define UNROLL _Pragma("unroll 1")
#else
#define UNROLL _Pragma("unroll")
#endif

/* This thread's place along an axis of the grid, and the number of threads along it. Likewise its block's. */
enum { heddle_x, heddle_y, heddle_z };
#define THREAD(axis) ((long)get_global_id(heddle_##axis))
#define THREADS(axis) ((long)get_global_size(heddle_##axis))
#define BLOCK(axis) ((long)get_group_id(heddle_##axis))
#define BLOCKS(axis) ((long)get_num_groups(heddle_##axis))

/* The threads of a block. With no warps, 32 of them pass values through the kernel's heddle_lanes. */
#define LANE ((int)get_local_id(0))
#define SHARED __local __attribute__((aligned(16)))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SHUFFLE_DOWN(to, value, distance) \
    do { \
        for (int heddle_byte = 0; heddle_byte < sizeof(value); heddle_byte++) \
            heddle_lanes[LANE][heddle_byte] = ((char *)&(value))[heddle_byte]; \
        BARRIER(); \
        for (int heddle_byte = 0; heddle_byte < sizeof(value); heddle_byte++) \
            ((char *)(to))[heddle_byte] = heddle_lanes[(LANE + (distance)) % 32][heddle_byte]; \
        BARRIER(); \
    } while (0)

#define ATOMIC_ADD_32(at, term) atomic_add((__global unsigned *)(at), (unsigned)(term))
#define ATOMIC_ADD_64(at, term) atom_add((__global ulong *)(at), (ulong)(term))

/* OpenCL lets these be inexact in float. Rounding the result in double gives the exact one. */
#ifdef HEDDLE_EXACT_FLOATS
float heddle_divide(float a, float b) { return a / b; }
float heddle_root(float x) { return sqrt(x); }
#else
float heddle_divide(float a, float b) { return (float)((double)a / b); }
float heddle_root(float x) { return (float)sqrt((double)x); }
#endif
