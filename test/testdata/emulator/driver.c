/* Takes the place of CUDA's driver, and is compiled against its real header. A stream does its work only when something
   waits for it, so that a missing wait shows. EMULATED_DEVICES says how many there are, EMULATED_BYTES limits each
   allocation, and EMULATED_FAULT makes every launch fail. */
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void launcher(const unsigned *shape, void **arguments, long *copies);

/* A launch, a copy, or a wait until another stream has done so many tasks. */
struct task {
    struct task *next;
    launcher *kernel;
    unsigned shape[6];
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, bytes, rows;
    struct CUevent_st { CUstream stream; long count; } awaited;
    long arguments[];
};

struct CUstream_st {
    CUcontext context;
    struct task *first, *last;
    long queued, done;
};

/* A buffer starts with its context, which must be the current one when it is freed. */
enum { HEADER = 256, MOST_ARGUMENTS = 256, MOST_QUEUED = 4096 };
static __thread CUcontext current;
static _Atomic CUresult fault;
/* A kernel keeps its threads and its shared memory in static variables. */
static pthread_mutex_t running = PTHREAD_MUTEX_INITIALIZER;

static long setting(const char *name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

static CUresult run_until(CUstream stream, long count)
{
    while (stream && stream->done < count) {
        struct task *task = stream->first;
        run_until(task->awaited.stream, task->awaited.count);
        if (task->kernel && !(fault = setting("EMULATED_FAULT", 0) ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS)) {
            pthread_mutex_lock(&running);
            task->kernel(task->shape, NULL, task->arguments);
            pthread_mutex_unlock(&running);
        }
        for (size_t row = 0; row < task->rows; row++)
            memcpy(task->to + row * task->to_pitch, task->from + row * task->from_pitch, task->bytes);
        stream->first = task->next;
        stream->done++;
        free(task);
    }
    return fault;
}

static CUresult enqueue(CUstream stream, struct task like)
{
    if (stream->context != current)
        return CUDA_ERROR_INVALID_HANDLE;
    run_until(stream, stream->queued - MOST_QUEUED);
    struct task *task = malloc(sizeof *task + (like.kernel ? 2 * MOST_ARGUMENTS * sizeof(long) : 0));
    *task = like;
    *(stream->first ? &stream->last->next : &stream->first) = task;
    stream->last = task;
    stream->queued++;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = (int)setting("EMULATED_DEVICES", 1), CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int number) { return *device = number, CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int room, CUdevice device) { return snprintf(name, room, "Emulator %d", device), CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = (CUcontext)(1L + device), CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = current, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { return peer == current || flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = 9, CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = 0, CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    (*stream = calloc(1, sizeof **stream))->context = current;
    return flags == CU_STREAM_NON_BLOCKING ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return *event = calloc(1, sizeof **event), flags == CU_EVENT_DISABLE_TIMING ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamSynchronize(CUstream stream) { return run_until(stream, stream->queued); }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) { return enqueue(stream, (struct task){.awaited = *event}); }
CUresult cuEventRecord(CUevent event, CUstream stream) { return *event = (struct CUevent_st){stream, stream->queued}, CUDA_SUCCESS; }
CUresult cuEventSynchronize(CUevent event) { return run_until(event->stream, event->count); }

CUresult cuModuleLoadData(CUmodule *module, const void *path)
{
    return (*module = dlopen(path, RTLD_NOW)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    char symbol[1000];
    snprintf(symbol, sizeof symbol, "launch_%s", name);
    return (*function = dlsym(module, symbol)) ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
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

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) { return *memory = malloc(bytes), CUDA_SUCCESS; }

static CUresult copy(CUstream stream, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes, size_t rows)
{
    if (bytes > to_pitch || bytes > from_pitch)
        return CUDA_ERROR_INVALID_VALUE;
    return enqueue(stream, (struct task){.to = to, .from = from, .to_pitch = to_pitch, .from_pitch = from_pitch, .bytes = bytes, .rows = rows});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) { return copy(stream, (void *)to, bytes, from, bytes, bytes, 1); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) { return copy(stream, to, bytes, (void *)from, bytes, bytes, 1); }

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t bytes, CUstream stream)
{
    return to_context == current && from_context ? copy(stream, (void *)to, bytes, (void *)from, bytes, bytes, 1) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *c, CUstream stream)
{
    if (c->srcMemoryType + c->dstMemoryType != CU_MEMORYTYPE_HOST + CU_MEMORYTYPE_DEVICE || c->srcXInBytes || c->srcY || c->dstXInBytes || c->dstY)
        return CUDA_ERROR_INVALID_VALUE;
    return copy(stream, c->dstMemoryType == CU_MEMORYTYPE_HOST ? c->dstHost : (void *)c->dstDevice, c->dstPitch,
                c->srcMemoryType == CU_MEMORYTYPE_HOST ? c->srcHost : (void *)c->srcDevice, c->srcPitch, c->WidthInBytes, c->Height);
}

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *c, CUstream stream)
{
    if (c->srcMemoryType != CU_MEMORYTYPE_DEVICE || c->dstMemoryType != CU_MEMORYTYPE_DEVICE || c->dstContext != current || !c->srcContext || c->Depth != 1 ||
        c->srcHeight < c->Height || c->dstHeight < c->Height)
        return CUDA_ERROR_INVALID_VALUE;
    return copy(stream, (void *)c->dstDevice, c->dstPitch, (void *)c->srcDevice, c->srcPitch, c->WidthInBytes, c->Height);
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x, unsigned block_y, unsigned block_z,
                        unsigned shared_bytes, CUstream stream, void **arguments, void **extra)
{
    if (!x || !y || !z || y > 65535 || z > 65535 || block_x * block_y * block_z > 1024 || shared_bytes || extra)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult status = enqueue(stream, (struct task){.kernel = (launcher *)function, .shape = {x, y, z, block_x, block_y, block_z}});
    if (status == CUDA_SUCCESS)
        stream->last->kernel(NULL, arguments, stream->last->arguments);
    return status;
}
