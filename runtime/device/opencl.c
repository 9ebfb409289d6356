/* OpenCL 1.2. Each function says whether it has succeeded. The numbers are those of CL/cl.h. */

static const char DRIVER[] = "libOpenCL.so.1";

enum {
    CL_TRUE = 1, CL_MEM_READ_WRITE = 1, CL_DEVICE_TYPE_CPU = 2, CL_DEVICE_TYPE_GPU = 4, CL_DEVICE_TYPE_ACCELERATOR = 8,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, CL_KERNEL_WORK_GROUP_SIZE = 0x11B0,
    CL_FP_DENORM = 1, CL_FP_INF_NAN = 2, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128,
};

/* Calls a function that returns an object, and takes a place for its status last. */
#define CREATE(place, name, types, ...) \
    __extension__({ int status = 0; place = CALL(void *, name, types, __VA_ARGS__, &status); succeeds(status, #name); })

static void *found_device[HEDDLE_MOST_DEVICES];
static struct { void *id, *context, *queue; } device[HEDDLE_MOST_DEVICES];

static _Bool has_bits(void *id, unsigned property, unsigned long wanted)
{
    unsigned long bits = 0;
    return TRY(clGetDeviceInfo, (void *, unsigned, size_t, void *, size_t *), id, property, sizeof bits, &bits, NULL) && (bits & wanted) == wanted;
}

/* Counts those of the fastest kind that round as the host does. */
static int count_devices(void)
{
    static const unsigned long kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
    void *platform[HEDDLE_MOST_DEVICES], *id[HEDDLE_MOST_DEVICES];
    unsigned platforms = 0, ids;
    int count = 0;
    if (!TRY(clGetPlatformIDs, (unsigned, void **, unsigned *), HEDDLE_MOST_DEVICES, platform, &platforms))
        return 0;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds && count == 0; k++)
        for (unsigned p = 0; p < platforms && p < HEDDLE_MOST_DEVICES; p++) {
            if (!TRY(clGetDeviceIDs, (void *, unsigned long, unsigned, void **, unsigned *), platform[p], kinds[k], HEDDLE_MOST_DEVICES, id, &ids))
                continue;
            for (unsigned d = 0; d < ids && d < HEDDLE_MOST_DEVICES && count < HEDDLE_MOST_DEVICES; d++)
                if (has_bits(id[d], CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_DENORM) &&
                    has_bits(id[d], CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM | CL_FP_INF_NAN))
                    found_device[count++] = id[d];
        }
    failed_call = NULL;
    return count;
}

static _Bool open_device(int d, int number)
{
    device[d].id = found_device[number];
    return CREATE(device[d].context, clCreateContext, (void *, unsigned, void **, void *, void *, int *), NULL, 1, &device[d].id, NULL, NULL) &&
           CREATE(device[d].queue, clCreateCommandQueue, (void *, void *, unsigned long, int *), device[d].context, device[d].id, 0);
}

static _Bool load_module(int d, const char *code, void **module)
{
    _Bool exact = has_bits(device[d].id, CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    return CREATE(*module, clCreateProgramWithSource, (void *, unsigned, const char **, size_t *, int *), device[d].context, 1, &code, NULL) &&
           TRY(clBuildProgram, (void *, unsigned, void **, const char *, void *, void *), *module, 1, &device[d].id,
               exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt -DHEDDLE_EXACT_FLOATS" : "-w", NULL, NULL);
}

static _Bool load_kernel(int d, void *module, const char *name, void **kernel)
{
    (void)d;
    return CREATE(*kernel, clCreateKernel, (void *, const char *, int *), module, name);
}

static _Bool await_device(int d) { return TRY(clFinish, (void *), device[d].queue); }

static _Bool copy_rows(int d, _Bool to_device, struct rows r)
{
#define PLAIN (void *, void *, unsigned, size_t, size_t, void *, unsigned, void *, void *), device[d].queue, r.buffer, CL_TRUE, r.offset, r.bytes, r.host, 0, NULL, NULL
#define RECT (void *, void *, unsigned, size_t *, size_t *, size_t *, size_t, size_t, size_t, size_t, void *, unsigned, void *, void *), \
    device[d].queue, r.buffer, CL_TRUE, (size_t[]){r.offset, 0, 0}, (size_t[]){0, 0, 0}, (size_t[]){r.bytes, r.count, 1}, r.pitch, 0, r.pitch, 0, r.host, 0, NULL, NULL
#define EXPANDED(name, ...) TRY(name, __VA_ARGS__)
    if (r.count == 1)
        return to_device ? EXPANDED(clEnqueueWriteBuffer, PLAIN) : EXPANDED(clEnqueueReadBuffer, PLAIN);
    return to_device ? EXPANDED(clEnqueueWriteBufferRect, RECT) : EXPANDED(clEnqueueReadBufferRect, RECT);
}

/* A buffer may get its memory only when it is first used. */
static _Bool allocate_buffer(int d, size_t bytes, void **buffer)
{
    return CREATE(*buffer, clCreateBuffer, (void *, unsigned long, size_t, void *, int *), device[d].context, CL_MEM_READ_WRITE, bytes, NULL) &&
           copy_rows(d, 1, (struct rows){*buffer, &(char){0}, 0, 1, 1, 1});
}

static _Bool free_buffer(int d, void *buffer)
{
    (void)d;
    return TRY(clReleaseMemObject, (void *), buffer);
}

static _Bool copy_within(int d, void *to, size_t offset, void *from, size_t start, size_t bytes)
{
    return TRY(clEnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, unsigned, void *, void *), device[d].queue, from, to, start, offset, bytes, 0, NULL, NULL);
}

/* A buffer is no address, so an array is two arguments. */
static _Bool set_argument(void *kernel, unsigned *count, const void *value, size_t bytes)
{
    return TRY(clSetKernelArg, (void *, unsigned, size_t, const void *), kernel, (*count)++, bytes, value);
}

static _Bool set_array(void *kernel, unsigned *count, void *buffer, long offset)
{
    return set_argument(kernel, count, &buffer, sizeof buffer) && set_argument(kernel, count, &offset, sizeof offset);
}

static _Bool largest_block(int d, void *kernel, size_t *threads)
{
    return TRY(clGetKernelWorkGroupInfo, (void *, void *, unsigned, size_t, void *, size_t *), kernel, device[d].id, CL_KERNEL_WORK_GROUP_SIZE, sizeof *threads, threads, NULL);
}

static _Bool launch_kernel(int d, void *kernel, const size_t blocks[3], const size_t block[3])
{
    size_t all[3] = {blocks[0] * block[0], blocks[1] * block[1], blocks[2] * block[2]};
    return TRY(clEnqueueNDRangeKernel, (void *, void *, unsigned, void *, size_t *, const size_t *, unsigned, void *, void *), device[d].queue, kernel, 3, NULL, all, block, 0, NULL, NULL) &&
           TRY(clFlush, (void *), device[d].queue);
}
