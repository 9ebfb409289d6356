// What CUDA's kernels need on a CPU. The threads run one after another, from the last.
#include <math.h>
#include <utility>

#define __global__
#define __device__
#define __forceinline__ inline

static struct { unsigned x, y, z; } gridDim, blockDim, blockIdx, threadIdx;

template <class... Types, size_t... at>
static void call(void (*kernel)(Types...), void **arguments, std::index_sequence<at...>)
{
    kernel(*(Types *)arguments[at]...);
}

#define EACH(index, count) \
    for (index.z = count.z; index.z--;) for (index.y = count.y; index.y--;) for (index.x = count.x; index.x--;)

template <class... Types> static void launch(void (*kernel)(Types...), const unsigned *shape, void **arguments)
{
    gridDim = {shape[0], shape[1], shape[2]};
    blockDim = {shape[3], shape[4], shape[5]};
    EACH(blockIdx, gridDim)
        EACH(threadIdx, blockDim)
            call(kernel, arguments, std::index_sequence_for<Types...>());
}

#define LAUNCHER(kernel) \
    extern "C" void launch_##kernel(const unsigned *shape, void **arguments) { launch(kernel, shape, arguments); }
