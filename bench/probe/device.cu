/* Prints the best rates of cuBLAS's product in float without tensor cores, and of a copy within the device. */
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
}
