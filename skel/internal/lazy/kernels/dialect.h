/* What the skeletons need beyond the dialects' own macros. */
#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define LOCAL_ADD(at, term) atomic_add(at, term)
#define PEEK(at) atomic_or(at, 0u)
#define POST(at, value) atomic_xchg(at, value)
#define BITS_OF(to, name, value) as_##to(value)
#define COUNT_ONES(x) popcount(x)
#define LEADING_ZEROS(x) clz(x)
#else
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define UNROLL _Pragma("unroll")
#define LOCAL_ADD(at, term) atomicAdd(at, term)
#define PEEK(at) (*(volatile unsigned *)(at))
#define POST(at, value) (PEEK(at) = (value))
#define BITS_OF(to, name, value) name(value)
#define COUNT_ONES(x) __popcll(x)
#define LEADING_ZEROS(x) __clzll(x)
FUNCTION float heddle_divide(float a, float b) { return a / b; }
FUNCTION float heddle_root(float x) { return sqrtf(x); }
/* NVRTC reads no header. */
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#define INFINITY __int_as_float(0x7f800000)
#endif
#endif

#define GIVEN(type, offset) (*(GLOBAL const type *)(given + (offset)))
#define REPORT(panicked) if (panicked) POST((GLOBAL unsigned *)status, 1u)

/* Returns the sum of the terms of the lanes before this one, of 256, and leaves that of all in sums[256]. sums has 273 places. */
FUNCTION unsigned heddle_sum_before(unsigned term, LOCAL unsigned *sums)
{
    LOCAL unsigned *groups = sums + 257;
    BARRIER();
    sums[LANE] = term;
    BARRIER();
    if (LANE < 16) {
        unsigned sum = 0;
        for (int k = 0; k < 16; k++)
            sum += sums[16 * LANE + (k + LANE) % 16];
        groups[LANE] = sum;
    }
    BARRIER();
    unsigned before = 0;
    for (int k = 0; k < 15; k++)
        before += (k < LANE / 16 ? groups[k] : 0) + (k < LANE % 16 ? sums[LANE / 16 * 16 + k] : 0);
    if (LANE == 255)
        sums[256] = before + term;
    BARRIER();
    return before;
}

/* Where the window around element i is: in the shard from first to end, or in its padded copy. */
struct heddle_place { bool inside; long centre, stride, radius; };

FUNCTION struct heddle_place heddle_locate(long i, long first, long end, long columns, long radius, long beside)
{
    const long row = columns == 1 ? i : i / columns, column = i - row * columns, reach = radius * columns + beside;
    struct heddle_place place = {column >= beside && column < columns - beside && i - reach >= first && i + reach < end, i - first, columns, radius};
    if (!place.inside) {
        place.stride = columns + 2 * beside;
        place.centre = (row - first / columns + radius) * place.stride + column + beside;
    }
    return place;
}
