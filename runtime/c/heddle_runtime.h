/* The runtime of Heddle's kernels.
 *
 * A region is a series of steps, and a step is a set of tiles. Every thread walks through the same
 * steps and claims tiles from them; no tile starts before the earlier steps are complete. There are
 * no barriers, so a thread that loses its core holds up the others only while it has a tile.
 *
 * This header includes no other, so that no library macro can capture one of the user's names. */
#ifndef HEDDLE_RUNTIME_H
#define HEDDLE_RUNTIME_H

#define HEDDLE_API extern
#define HEDDLE_INLINE static inline __attribute__((always_inline, unused))
#define HEDDLE_APART static __attribute__((noinline))

/* Keeps the loop that it is in from being vectorized. */
#define HEDDLE_NO_VECTORS() __asm__ volatile("")

/* Asks for a line to be brought into the second-level cache. */
#define HEDDLE_PREFETCH(address) __builtin_prefetch(address, 0, 2)

/* A loop that is marked for vectors is correct without them. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

/* When it splits a loop, gcc 12 can clear an array before that is read. */
#ifndef __clang__
#pragma GCC optimize("no-tree-loop-distribution")
#endif

/* A kernel calls the user's functions with its own, equivalent, definitions of their types. */
#ifdef __clang__
#define HEDDLE_CALLS_BACK static __attribute__((no_sanitize("function")))
#else
#define HEDDLE_CALLS_BACK static
#endif

/* gcc 12's vectorizer drops a conversion of two doubles to floats and back, and fuses complex
 * products even with contraction off. Either would make a loop's remainder round unlike the rest.
 * Where sums may be regrouped that is harmless, because tiles do not depend on the threads. */
#if __GNUC__ == 12 && !defined __ASSOCIATIVE_MATH__
#define HEDDLE_KEEP_ROUNDINGS __attribute__((optimize("no-tree-loop-vectorize", "no-tree-slp-vectorize")))
#define HEDDLE_KEEP_NARROWING __attribute__((optimize("no-tree-slp-vectorize")))
#define HEDDLE_ROUNDED(product) __builtin_assoc_barrier(product)
#else
#define HEDDLE_KEEP_ROUNDINGS
#define HEDDLE_KEEP_NARROWING
#define HEDDLE_ROUNDED(product) (product)
#endif
#ifdef __FP_FAST_FMA
#define HEDDLE_KEEP_UNFUSED HEDDLE_KEEP_ROUNDINGS
#else
#define HEDDLE_KEEP_UNFUSED
#endif

/* Where the flags name no processor, kernels come in versions for wider vectors. heddle_vector_bytes
 * says how wide this processor's are. Neither version fuses, since the plain build cannot. */
#ifdef __x86_64__
#define HEDDLE_AVX2 __attribute__((target("avx2")))
#ifdef __clang__
#define HEDDLE_AVX512 __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw"), min_vector_width(512)))
#else
#define HEDDLE_AVX512 __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,prefer-vector-width=512")))
#endif
#else
#define HEDDLE_AVX2
#define HEDDLE_AVX512
#endif
HEDDLE_API int heddle_vector_bytes;

enum {
    HEDDLE_MOST_AXES = 3,
    /* The most tiles in a step whose axes set no largest size. */
    HEDDLE_MOST_PARTS = 1024,
};

struct heddle_team;

/* A range of loop iterations, cut into `count` tiles of `size`. */
struct heddle_axis {
    long first, end, multiple, grain, size, count;
};

/* One thread's place in a region. Only the runtime looks inside. */
struct heddle_worker {
    struct heddle_team *team;
    char *shared, *own;     /* unused scratch memory */
    long before, after;     /* tiles in the earlier steps, and in those and this one */
    long tile, unreported;  /* the tile held, or -1; tiles finished but not yet counted as done */
    int id, tried, ordered, alone; /* tried: the shares of this step found empty */
    int axes, axes_added;
    struct heddle_axis axis[HEDDLE_MOST_AXES];
};

/* The bytes [first, end), which are a row or part of an ordinary array. */
struct heddle_span {
    long first, end;
    _Bool written, row;
};

/* The memory that a region with tables of pointers to rows touches. Starts as {0}. */
struct heddle_spans {
    struct heddle_span *span, latest;
    long count, capacity;
    _Bool out_of_memory;
};

/* Moves the latest span to the list. */
HEDDLE_API void heddle_file_span(struct heddle_spans *spans);

/* Adds a span. Rows that follow one another closely, as malloc tends to place them, become one. */
HEDDLE_INLINE void heddle_note(struct heddle_spans *spans, long first, long end, _Bool written, _Bool row)
{
    struct heddle_span *latest = &spans->latest;
    if (first >= end)
        return;
    if (!row || !latest->row || latest->written != written || first < latest->end ||
        first - latest->end > (end - first) / 4) {
        heddle_file_span(spans);
        *latest = (struct heddle_span){first, end, written, row};
    }
    latest->end = end;
}

/* Says whether no row overlaps another span with either of them written, and frees the spans. */
HEDDLE_API _Bool heddle_apart(struct heddle_spans *spans);

/* How many threads this many operations can keep busy. */
HEDDLE_API int heddle_threads_for(double work);

/* A region with fewer operations than this runs the original loops. */
HEDDLE_API double heddle_min_work;

/* Whether that much work pays for so many steps. */
HEDDLE_API _Bool heddle_pays(double work, double steps);

/* How a kernel's results can differ from the original loops', which limits what may depend on the machine. */
enum heddle_results {
    HEDDLE_IDENTICAL, /* not at all, so the faster of the two may run */
    HEDDLE_OWN,       /* in which operations are fused; or they are not worth a race */
    HEDDLE_REGROUPED, /* by its tiles too, so those must not depend on the number of threads */
};

/* Starts a region and returns its team, or a null pointer if the original loops must run: because a
 * guard failed (`safe` is 0), its `work` is too few operations for its `steps`, memory is short, or
 * they are faster. `lesson` is where the region keeps how far out `work` has been, which decides
 * nothing but the threads. It starts at 1, or at HEDDLE_GUESSED if `work` is only a guess.
 * A rank's part of a region has no `name`, and is declined only for memory. */
#define HEDDLE_GUESSED 0.0
HEDDLE_API struct heddle_team *heddle_start(const char *name, const char *file, int line, _Bool safe,
                                            enum heddle_results results, double work, double *lesson,
                                            double steps, double shared_bytes, double bytes_per_thread);

/* After heddle_start has declined: -1 if heddle_stop_clock must follow the original loops, or else 0. */
HEDDLE_API int heddle_declined(void);
HEDDLE_API void heddle_stop_clock(void);

HEDDLE_API int heddle_threads(const struct heddle_team *team);
HEDDLE_API void heddle_finish(struct heddle_team *team);

/* Each thread calls these first and last in the team's parallel section. */
HEDDLE_API void heddle_join(struct heddle_worker *worker, struct heddle_team *team);
HEDDLE_API void heddle_leave(struct heddle_worker *worker);

/* These carve the memory that heddle_start reserved; each piece is aligned to, and may waste, 64
 * bytes. All threads ask for shared pieces in the same order, and so get the same ones. */
HEDDLE_API void *heddle_shared(struct heddle_worker *worker, long bytes);
HEDDLE_API void *heddle_own(struct heddle_worker *worker, long bytes);

/* Adds the axis [first, end) to the next step. Its tiles are a multiple of `multiple` long and at
 * most `largest`, if that is not 0. The axis with the most `grain`s in a tile is cut first. */
HEDDLE_API void heddle_axis(struct heddle_worker *worker, long first, long end, long multiple,
                            long grain, long largest);

/* Begins a step of independent tiles with `work` operations in all. With no axis it is one tile. */
HEDDLE_API void heddle_spread(struct heddle_worker *worker, double work);

/* After a step that has found the least and greatest key in each block of a scatter, heddle_survey
 * decides how the keys may be cut into tiles. heddle_keys adds them as an axis of the next step. */
HEDDLE_API void heddle_survey(struct heddle_worker *worker, struct heddle_axis *keys, long blocks,
                              const long *least, const long *greatest);
HEDDLE_API void heddle_keys(struct heddle_worker *worker, const struct heddle_axis *keys);

/* Begins a step with one axis, whose tiles each move along a second one, behind the tile before. */
HEDDLE_API void heddle_pipeline(struct heddle_worker *worker);

/* How many iterations, each of `work` operations, make a tile that pays for taking turns. */
HEDDLE_API long heddle_batch(double work, long multiple);

/* Finishes the tile held, if any, and takes another of this step: [from[a], to[a]) on each axis. */
HEDDLE_API _Bool heddle_claim(struct heddle_worker *worker, long *from, long *to);

/* The number of the tile held, and the number of tiles in the step. */
HEDDLE_API long heddle_part(const struct heddle_worker *worker);
HEDDLE_API long heddle_parts(const struct heddle_worker *worker);

/* In a pipeline: how far to move at a time; waiting until the tile before has passed `position`;
 * and telling the next one that this one has. */
HEDDLE_API long heddle_pace(const struct heddle_worker *worker, long extent, long grain, long largest);
HEDDLE_API void heddle_await(struct heddle_worker *worker, long position);
HEDDLE_API void heddle_passed(struct heddle_worker *worker, long position);

/* Square roots that compilers can vectorize, since they leave errno alone. A negative operand makes
 * `negative` so too, which heddle_report_roots then acts on. */
#ifndef __clang__
double __builtin_sqrt(double) __attribute__((const));
float __builtin_sqrtf(float) __attribute__((const));
#define HEDDLE_ROOT(name, x) name(x)
#elif __has_builtin(__builtin_elementwise_sqrt)
#define HEDDLE_ROOT(name, x) __builtin_elementwise_sqrt(x)
#else
#define HEDDLE_ROOT(name, x) name(x)
#endif
HEDDLE_API void heddle_report_roots(long negative);

/* The sign bit survives unless x is -0 or a NaN. A comparison would become a branch. */
HEDDLE_INLINE double heddle_sqrt(double x, long *negative)
{
    unsigned long bits = (union { double real; unsigned long bits; }){x}.bits;
    *negative |= (long)(bits & (bits - 1) & (bits + 0xfffffffffffff));
    return HEDDLE_ROOT(__builtin_sqrt, x);
}

HEDDLE_INLINE float heddle_sqrtf(float x, long *negative)
{
    unsigned bits = (union { float real; unsigned bits; }){x}.bits;
    *negative |= (int)(bits & (bits - 1) & (bits + 0x7fffff));
    return HEDDLE_ROOT(__builtin_sqrtf, x);
}

/* 1 << lane. Compilers do not vectorize the shift. */
#define HEDDLE_BITS(n) 1ul << n, 2ul << n, 4ul << n, 8ul << n, 16ul << n, 32ul << n, 64ul << n, 128ul << n
static const unsigned long heddle_lane_bit[64] __attribute__((unused)) = {
    HEDDLE_BITS(0),  HEDDLE_BITS(8),  HEDDLE_BITS(16), HEDDLE_BITS(24),
    HEDDLE_BITS(32), HEDDLE_BITS(40), HEDDLE_BITS(48), HEDDLE_BITS(56)};

/* These give the C library's own results for 1 to 64 lanes, of which only those with a bit in `active`
 * matter. The arrays are distinct, and padded to a multiple of 8. */
#define HEDDLE_ALL_LANES (~0ul)
HEDDLE_API void heddle_cexp_lanes(long count, unsigned long active, double _Complex *y, const double _Complex *x);
HEDDLE_API void heddle_exp_lanes(long count, unsigned long active, double *y, const double *x);
HEDDLE_API void heddle_log_lanes(long count, unsigned long active, double *y, const double *x);
HEDDLE_API void heddle_sin_lanes(long count, unsigned long active, double *y, const double *x);
HEDDLE_API void heddle_cos_lanes(long count, unsigned long active, double *y, const double *x);
HEDDLE_API void heddle_pow_lanes(long count, unsigned long active, double *y, const double *x, const double *exponent);
HEDDLE_API void heddle_sincos_lanes(long count, unsigned long active, double *y, double *cosine, const double *x);

/* With -ffast-math, gcc may use the C library's vector versions of these, as <math.h> would let it. */
#if defined __FAST_MATH__ && defined __x86_64__ && !defined __clang__ && __has_include(<bits/libm-simd-decl-stubs.h>)
__attribute__((simd("notinbranch"))) double exp(double), log(double), sin(double), cos(double), pow(double, double);
__attribute__((simd("notinbranch"))) float expf(float), logf(float), sinf(float), cosf(float), powf(float, float);
#endif

/* On x86, gcc calls the library for these. They choose as that does, with a constant second, where gcc puts it. */
#if defined __x86_64__ && !defined __clang__ && !__FINITE_MATH_ONLY__
#define HEDDLE_EXTREME(name, x, op, y) \
    (__builtin_constant_p(x) ? (y op x || x != x ? y : x) : (x op y || y != y ? x : y))
#else
#define HEDDLE_EXTREME(name, x, op, y) name(x, y)
#endif
HEDDLE_INLINE double heddle_fmin(double x, double y) { return HEDDLE_EXTREME(__builtin_fmin, x, <, y); }
HEDDLE_INLINE double heddle_fmax(double x, double y) { return HEDDLE_EXTREME(__builtin_fmax, x, >, y); }
HEDDLE_INLINE float heddle_fminf(float x, float y) { return HEDDLE_EXTREME(__builtin_fminf, x, <, y); }
HEDDLE_INLINE float heddle_fmaxf(float x, float y) { return HEDDLE_EXTREME(__builtin_fmaxf, x, >, y); }

#define HEDDLE_PRODUCT(fma, x, y) \
    __builtin_complex(fma(__real__(x), __real__(y), -(__imag__(x) * __imag__(y))), fma(__real__(x), __imag__(y), __imag__(x) * __real__(y)))
HEDDLE_INLINE double _Complex heddle_cmul(double _Complex x, double _Complex y) { return HEDDLE_PRODUCT(__builtin_fma, x, y); }
HEDDLE_INLINE float _Complex heddle_cmulf(float _Complex x, float _Complex y) { return HEDDLE_PRODUCT(__builtin_fmaf, x, y); }

HEDDLE_INLINE long heddle_min(long a, long b) { return a < b ? a : b; }
HEDDLE_INLINE long heddle_max(long a, long b) { return a > b ? a : b; }
HEDDLE_INLINE int heddle_min_int(int a, int b) { return a < b ? a : b; }
HEDDLE_INLINE int heddle_max_int(int a, int b) { return a > b ? a : b; }
HEDDLE_INLINE long heddle_floor_div(long a, long b) { return a / b - (a % b < 0); }

#endif
