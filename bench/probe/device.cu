/* Prints the best rates of cuBLAS's product in float without tensor cores, of a copy within the device, and of CUB's sort. */
#include <cub/device/device_radix_sort.cuh>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 4096, COPIED_BYTES = 1 << 30, TRIALS = 10 };

#define CHECK(call) \
    if (int status = (int)(call)) \
        fprintf(stderr, "%s returned %d\n", #call, status), exit(EXIT_FAILURE)

template <class Work> static double least_seconds(Work work)
{
    cudaEvent_t start, stop;
    float least = 1e9f, milliseconds;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (int trial = 0; trial < TRIALS; trial++) {
        CHECK(cudaEventRecord(start));
        work();
        CHECK(cudaEventRecord(stop));
        CHECK(cudaEventSynchronize(stop));
        CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
        least = milliseconds < least ? milliseconds : least;
    }
    return least / 1e3;
}

/* The keys that bench/skel sorts. */
static __global__ void hash(int *keys)
{
    unsigned long i = 1ul * blockIdx.x * blockDim.x + threadIdx.x;
    keys[i] = (int)(i * 0x9e3779b97f4a7c15 >> 32);
}

static double sorted_each_second(int *keys, int *sorted)
{
    const int count = COPIED_BYTES / sizeof(int), lanes = 256;
    void *scratch = nullptr;
    size_t bytes = 0;
    hash<<<count / lanes, lanes>>>(keys);
    CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count));
    CHECK(cudaMalloc(&scratch, bytes));
    return count / least_seconds([&] { CHECK(cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, sorted, count)); });
}

int main()
{
    float *from, *to, one = 1, zero = 0;
    cublasHandle_t blas;
    CHECK(cudaMalloc(&from, COPIED_BYTES));
    CHECK(cudaMalloc(&to, COPIED_BYTES));
    CHECK(cudaMemset(from, 0x3d, COPIED_BYTES));
    CHECK(cublasCreate(&blas));
    /* In the default mode a product in float may use no less than float's precision, which rules out tensor cores. */
    CHECK(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH));
    double product = least_seconds([&] {
        CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, from, SIDE, from + SIDE * SIDE, SIDE, &zero, to, SIDE));
    });
    double copy = least_seconds([&] { CHECK(cudaMemcpyAsync(to, from, COPIED_BYTES, cudaMemcpyDeviceToDevice)); });
    /* As on the CPU, the rate in float is taken to be twice what is printed. */
    printf("flops %.0f\nbandwidth %.0f\n", 1.0 * SIDE * SIDE * SIDE / product, 2.0 * COPIED_BYTES / copy);
    printf("sorting %.0f\n", sorted_each_second((int *)from, (int *)to));
}
