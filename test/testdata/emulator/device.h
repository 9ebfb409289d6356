// What CUDA's kernels need on a CPU. The threads of a block take turns, from the last, each up to its next barrier.
#undef _FORTIFY_SOURCE
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(threads, blocks)
#define __shared__ static
#define __align__(bytes)

namespace emulator {
struct index { unsigned x, y, z; };
enum { MOST_THREADS = 1024, STACK_BYTES = 1 << 17 };
static struct { jmp_buf resume; bool made, done; } thread[MOST_THREADS];
static jmp_buf scheduler;
static unsigned current;
static void (*job)();

static void yield()
{
    if (!_setjmp(thread[current].resume))
        _longjmp(scheduler, 1);
}

static void live()
{
    for (;; yield()) {
        job();
        thread[current].done = true;
    }
}

static void resume()
{
    static ucontext_t start;
    if (_setjmp(scheduler))
        return;
    if (thread[current].made)
        _longjmp(thread[current].resume, 1);
    thread[current].made = true;
    getcontext(&start);
    start.uc_stack = {malloc(STACK_BYTES), 0, STACK_BYTES};
    makecontext(&start, live, 0);
    setcontext(&start);
}
}

static emulator::index gridDim, blockDim, blockIdx, threadIdx;

static void __syncthreads() { emulator::yield(); }

template <class T> static T __shfl_down_sync(unsigned, T value, int distance)
{
    static T lanes[32];
    lanes[threadIdx.x] = value;
    __syncthreads();
    value = threadIdx.x + distance < 32 ? lanes[threadIdx.x + distance] : value;
    __syncthreads();
    return value;
}

template <class T> static T atomicAdd(T *at, T term) { return (*at += term) - term; }

static int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
static int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
static long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
static double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
static int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
static float __int_as_float(int x) { return __builtin_bit_cast(float, x); }

namespace emulator {
#define EACH(index, count) \
    for (index.z = count.z; index.z--;) for (index.y = count.y; index.y--;) for (index.x = count.x; index.x--;)

static void run_block(unsigned threads)
{
    for (unsigned done = 0; done < threads;) {
        current = 0;
        EACH(threadIdx, blockDim) {
            thread[current].done = false;
            resume();
            done += thread[current++].done;
        }
        if (done != 0 && done != threads)
            fputs("only some threads have reached a barrier\n", stderr), abort();
    }
}

template <class... Types, size_t... at>
static void launch(void (*kernel)(Types...), bool meets, const unsigned *shape, const long *arguments, std::index_sequence<at...>)
{
    static void (*chosen)(Types...);
    static const long *given;
    chosen = kernel;
    given = arguments;
    job = [] { chosen(*(Types *)&given[2 * at]...); };
    gridDim = {shape[0], shape[1], shape[2]};
    blockDim = {shape[3], shape[4], shape[5]};
    EACH(blockIdx, gridDim)
        if (meets)
            run_block(shape[3] * shape[4] * shape[5]);
        else
            EACH(threadIdx, blockDim)
                job();
}

// A launch runs later, so the driver copies its arguments, two words each.
template <class... Types> static void copy(void (*)(Types...), void **arguments, long *copies)
{
    ((memcpy(copies, *arguments++, sizeof(Types)), copies += 2), ...);
}

template <class... Types> static auto count(void (*)(Types...)) { return std::index_sequence_for<Types...>(); }
}
#undef EACH

#define LAUNCHER(kernel, meets) \
    extern "C" void launch_##kernel(const unsigned *shape, void **arguments, long *copies) \
    { \
        arguments ? emulator::copy(kernel, arguments, copies) : emulator::launch(kernel, meets, shape, copies, emulator::count(kernel)); \
    }
