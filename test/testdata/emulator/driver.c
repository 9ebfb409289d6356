/* Takes the place of CUDA's driver, and is compiled against its real header. EMULATED_DEVICES says how many there are,
   EMULATED_BYTES limits each allocation, and EMULATED_FAULT makes every launch fail when it is awaited. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A buffer starts with its context, which must be the current one when it is freed. */
enum { HEADER = 256 };
static CUcontext current;
static _Bool launched;

static long setting(const char *name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = (int)setting("EMULATED_DEVICES", 1), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int number) { return *device = number, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = (CUcontext)(1L + device), CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }
CUresult cuCtxSynchronize(void) { return launched && setting("EMULATED_FAULT", 0) ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }

CUresult cuModuleLoadData(CUmodule *module, const void *path)
{
    return (*module = dlopen(path, RTLD_NOW)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    char launcher[1000];
    snprintf(launcher, sizeof launcher, "launch_%s", name);
    return (*function = dlsym(module, launcher)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    return *value = 1024, function && attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* Fresh memory holds NaNs, so that a missing transfer shows. */
CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes)
{
    char *block = bytes <= (size_t)setting("EMULATED_BYTES", 1L << 40) ? malloc(HEADER + bytes) : NULL;
    if (!block)
        return CUDA_ERROR_OUT_OF_MEMORY;
    memset(block, 0xff, HEADER + bytes);
    *(CUcontext *)block = current;
    return *pointer = (CUdeviceptr)block + HEADER, CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr pointer)
{
    CUcontext *block = (CUcontext *)(pointer - HEADER), owner = *block;
    free(block);
    return owner == current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) { return memcpy((void *)to, from, bytes), CUDA_SUCCESS; }
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) { return memcpy(to, (void *)from, bytes), CUDA_SUCCESS; }
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) { return memcpy((void *)to, (void *)from, bytes), CUDA_SUCCESS; }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy)
{
    char *to = copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost : (char *)copy->dstDevice;
    const char *from = copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost : (char *)copy->srcDevice;
    if (copy->srcMemoryType + copy->dstMemoryType != CU_MEMORYTYPE_HOST + CU_MEMORYTYPE_DEVICE || copy->WidthInBytes > copy->srcPitch ||
        copy->srcXInBytes || copy->srcY || copy->dstXInBytes || copy->dstY)
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t row = 0; row < copy->Height; row++)
        memcpy(to + row * copy->dstPitch, from + row * copy->srcPitch, copy->WidthInBytes);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned shared_bytes, CUstream stream, void **arguments, void **extra)
{
    if (!x || !y || !z || y > 65535 || z > 65535 || block_x * block_y * block_z > 1024 || shared_bytes || stream || extra)
        return CUDA_ERROR_INVALID_VALUE;
    ((void (*)(const unsigned *, void **))function)((unsigned[]){x, y, z, block_x, block_y, block_z}, arguments);
    launched = 1;
    return CUDA_SUCCESS;
}
