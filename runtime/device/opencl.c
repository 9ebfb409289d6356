/* OpenCL 1.2. Each function says whether it has succeeded. The numbers are those of CL/cl.h. */

static const char DRIVER[] = "libOpenCL.so.1", KIND[] = "opencl";

enum {
    CL_FALSE = 0, CL_TRUE = 1, CL_MEM_READ_WRITE = 1, CL_MEM_ALLOC_HOST_PTR = 16, CL_MAP_READ = 1, CL_MAP_WRITE = 2,
    CL_DEVICE_TYPE_CPU = 2, CL_DEVICE_TYPE_GPU = 4, CL_DEVICE_TYPE_ACCELERATOR = 8,
    CL_DEVICE_TYPE = 0x1000, CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002, CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_SINGLE_FP_CONFIG = 0x101B, CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032, CL_KERNEL_WORK_GROUP_SIZE = 0x11B0, CL_FP_DENORM = 1, CL_FP_INF_NAN = 2, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 128,
};

/* Calls a function that returns an object, and takes a place for its status last. */
#define CREATE(place, name, types, ...) \
    __extension__({ int status = 0; place = CALL(void *, name, types, __VA_ARGS__, &status); succeeds(status, #name); })

static void *found_device[HEDDLE_MOST_DEVICES];
/* One context has them all, so that they can wait for one another. */
static void *context;
static struct { void *id, *queue[QUEUES]; } device[HEDDLE_MOST_DEVICES];

static unsigned long property_of(void *id, unsigned property)
{
    unsigned long value = 0;
    return TRY(clGetDeviceInfo, (void *, unsigned, size_t, void *, size_t *), id, property, sizeof value, &value, NULL) ? value : 0;
}

static _Bool has_bits(void *id, unsigned property, unsigned long wanted) { return (property_of(id, property) & wanted) == wanted; }

/* Counts those of the fastest kind that round as the host does, on the first platform that has any. */
static int count_devices(void)
{
    static const unsigned long kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
    void *platform[HEDDLE_MOST_DEVICES], *id[HEDDLE_MOST_DEVICES];
    unsigned platforms = 0, ids;
    int count = 0;
    if (!TRY(clGetPlatformIDs, (unsigned, void **, unsigned *), HEDDLE_MOST_DEVICES, platform, &platforms))
        return 0;
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds && count == 0; k++)
        for (unsigned p = 0; p < platforms && p < HEDDLE_MOST_DEVICES && count == 0; p++) {
            if (!TRY(clGetDeviceIDs, (void *, unsigned long, unsigned, void **, unsigned *), platform[p], kinds[k], HEDDLE_MOST_DEVICES, id, &ids))
                continue;
            for (unsigned d = 0; d < ids && d < HEDDLE_MOST_DEVICES && count < HEDDLE_MOST_DEVICES; d++)
                if (property_of(id[d], CL_DEVICE_MAX_WORK_GROUP_SIZE) >= BLOCK_THREADS && has_bits(id[d], CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_DENORM) &&
                    has_bits(id[d], CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM | CL_FP_INF_NAN))
                    found_device[count++] = id[d];
        }
    failed_call = NULL;
    return count;
}

static _Bool join_devices(const long *numbers, int count)
{
    void *ids[HEDDLE_MOST_DEVICES];
    for (int d = 0; d < count; d++)
        ids[d] = found_device[numbers[d]];
    return CREATE(context, clCreateContext, (void *, unsigned, void **, void *, void *, int *), NULL, (unsigned)count, ids, NULL, NULL);
}

/* OpenCL has no current device. */
static void leave_driver(void) {}

static _Bool open_device(int d, int number, int *multiprocessors)
{
    device[d].id = found_device[number];
    _Bool opened = TRY(clGetDeviceInfo, (void *, unsigned, size_t, void *, size_t *), device[d].id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(int), multiprocessors, NULL);
    for (int q = 0; q < QUEUES; q++)
        opened = opened && CREATE(device[d].queue[q], clCreateCommandQueue, (void *, void *, unsigned long, int *), context, device[d].id, 0);
    return opened;
}

static _Bool load_module(int d, const char *code, void **module)
{
    char options[100];
    snprintf(options, sizeof options, "-w %s %s", has_bits(device[d].id, CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU) ? "-DHEDDLE_ON_CPU" : "",
             has_bits(device[d].id, CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) ? "-cl-fp32-correctly-rounded-divide-sqrt -DHEDDLE_EXACT_FLOATS" : "");
    return CREATE(*module, clCreateProgramWithSource, (void *, unsigned, const char **, size_t *, int *), context, 1, &code, NULL) &&
           TRY(clBuildProgram, (void *, unsigned, void **, const char *, void *, void *), *module, 1, &device[d].id, options, NULL, NULL);
}

static _Bool load_kernel(int d, void *module, const char *name, void **kernel)
{
    (void)d;
    return CREATE(*kernel, clCreateKernel, (void *, const char *, int *), module, name);
}

static _Bool await_queue(int d, enum queue queue) { return TRY(clFinish, (void *), device[d].queue[queue]); }

static _Bool set_mark(int d, enum queue queue, void **mark)
{
    return (!*mark || TRY(clReleaseEvent, (void *), *mark)) &&
           TRY(clEnqueueMarkerWithWaitList, (void *, unsigned, void *, void **), device[d].queue[queue], 0, NULL, mark) && TRY(clFlush, (void *), device[d].queue[queue]);
}

static _Bool await_mark(void *mark) { return TRY(clWaitForEvents, (unsigned, void **), 1, &mark); }

static _Bool follow_mark(int d, enum queue queue, void *mark)
{
    return TRY(clEnqueueBarrierWithWaitList, (void *, unsigned, void **, void *), device[d].queue[queue], 1, &mark, NULL);
}

#define ORIGIN(offset) (size_t[]){offset, 0, 0}
#define REGION(e) (size_t[]){(e).bytes, (e).rows, 1}

static _Bool copy_rows(int d, _Bool to_device, struct rows there, char *packed, struct extent e)
{
#define PLAIN (void *, void *, unsigned, size_t, size_t, void *, unsigned, void *, void *), \
    device[d].queue[COPY], there.memory, CL_FALSE, there.offset, e.bytes, packed, 0, NULL, NULL
#define RECT (void *, void *, unsigned, size_t *, size_t *, size_t *, size_t, size_t, size_t, size_t, void *, unsigned, void *, void *), \
    device[d].queue[COPY], there.memory, CL_FALSE, ORIGIN(there.offset), ORIGIN(0), REGION(e), there.pitch, 0, e.bytes, 0, packed, 0, NULL, NULL
#define EXPANDED(name, ...) TRY(name, __VA_ARGS__)
    if (e.rows == 1)
        return to_device ? EXPANDED(clEnqueueWriteBuffer, PLAIN) : EXPANDED(clEnqueueReadBuffer, PLAIN);
    return to_device ? EXPANDED(clEnqueueWriteBufferRect, RECT) : EXPANDED(clEnqueueReadBufferRect, RECT);
}

static _Bool create_buffer(unsigned long flags, size_t bytes, void **buffer)
{
    return CREATE(*buffer, clCreateBuffer, (void *, unsigned long, size_t, void *, int *), context, CL_MEM_READ_WRITE | flags, bytes, NULL);
}

/* A buffer may get its memory only when it is first used. */
static _Bool allocate_buffer(int d, size_t bytes, void **buffer)
{
    return create_buffer(0, bytes, buffer) && copy_rows(d, 1, (struct rows){*buffer, 0, 1}, &(char){0}, (struct extent){1, 1}) && await_queue(d, COPY);
}

static _Bool allocate_pinned(int d, size_t bytes, char **memory)
{
    void *buffer;
    return create_buffer(CL_MEM_ALLOC_HOST_PTR, bytes, &buffer) &&
           CREATE(*memory, clEnqueueMapBuffer, (void *, void *, unsigned, unsigned long, size_t, size_t, unsigned, void *, void *, int *), device[d].queue[COPY],
                  buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL);
}

static _Bool free_buffer(int d, void *buffer)
{
    (void)d;
    return TRY(clReleaseMemObject, (void *), buffer);
}

static _Bool copy_within(int d, struct rows to, struct rows from, struct extent e)
{
    if (e.rows == 1)
        return TRY(clEnqueueCopyBuffer, (void *, void *, void *, size_t, size_t, size_t, unsigned, void *, void *), device[d].queue[COPY], from.memory, to.memory,
                   from.offset, to.offset, e.bytes, 0, NULL, NULL);
    return TRY(clEnqueueCopyBufferRect, (void *, void *, void *, size_t *, size_t *, size_t *, size_t, size_t, size_t, size_t, unsigned, void *, void *),
               device[d].queue[COPY], from.memory, to.memory, ORIGIN(from.offset), ORIGIN(to.offset), REGION(e), from.pitch, 0, to.pitch, 0, 0, NULL, NULL);
}

/* A driver moves a buffer whole to the device that uses it, so only a small one in between is used by both. */
static _Bool copy_across(int d, struct rows to, int source, struct rows from, struct extent e)
{
    void *relay;
    if (d == source)
        return copy_within(d, to, from, e);
    return create_buffer(0, e.bytes * e.rows, &relay) && copy_within(source, (struct rows){relay, 0, e.bytes}, from, e) && follow(d, COPY, source, COPY) &&
           copy_within(d, to, (struct rows){relay, 0, e.bytes}, e) && free_buffer(d, relay);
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
    return TRY(clEnqueueNDRangeKernel, (void *, void *, unsigned, void *, size_t *, const size_t *, unsigned, void *, void *), device[d].queue[WORK], kernel, 3,
               NULL, all, block, 0, NULL, NULL) && TRY(clFlush, (void *), device[d].queue[WORK]);
}
