/* CUDA's driver API. Each function says whether it has succeeded. The numbers and layouts are those of cuda.h. */

static const char DRIVER[] = "libcuda.so.1", KIND[] = "cuda";

enum {
    CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE = 2, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_STREAM_NON_BLOCKING = 1, CU_EVENT_DISABLE_TIMING = 2,
};

static struct { void *context, *stream[QUEUES]; } device[HEDDLE_MOST_DEVICES];

/* The arguments of the next launch. */
static LIST(struct argument { long words[2]; }) argument_values;

static int count_devices(void)
{
    int count = 0;
    return TRY(cuInit, (unsigned), 0) && TRY(cuDeviceGetCount, (int *), &count) ? count : 0;
}

/* Each device has a context of its own. */
static _Bool join_devices(const long *numbers, int count) { return (void)numbers, count > 0; }

/* The program may use CUDA itself, so it gets its context back. */
static void *programs_context;
static _Bool entered;

static _Bool enter(int d)
{
    entered = entered || TRY(cuCtxGetCurrent, (void **), &programs_context);
    return entered && TRY(cuCtxSetCurrent, (void *), device[d].context);
}

static void leave_driver(void)
{
    must(!entered || TRY(cuCtxSetCurrent, (void *), programs_context));
    entered = 0;
}

static _Bool open_device(int d, int number, int *multiprocessors)
{
    int id;
    _Bool opened = TRY(cuDeviceGet, (int *, int), &id, number) && TRY(cuDevicePrimaryCtxRetain, (void **, int), &device[d].context, id) && enter(d) &&
                   TRY(cuDeviceGetAttribute, (int *, int, int), multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, id);
    for (int q = 0; q < QUEUES; q++)
        opened = opened && TRY(cuStreamCreate, (void **, unsigned), &device[d].stream[q], CU_STREAM_NON_BLOCKING);
    /* Between devices that refuse this, the driver copies through the host. */
    for (int other = 0; other < 2 * d && opened; other++)
        if ((opened = enter(other < d ? d : other - d)))
            CALL(int, cuCtxEnablePeerAccess, (void *, unsigned), device[other < d ? other : d].context, 0);
    return opened;
}

static _Bool load_module(int d, const char *code, void **module) { return enter(d) && TRY(cuModuleLoadData, (void **, const void *), module, code); }

static _Bool load_kernel(int d, void *module, const char *name, void **kernel)
{
    return enter(d) && TRY(cuModuleGetFunction, (void **, void *, const char *), kernel, module, name);
}

static _Bool await_queue(int d, enum queue queue) { return enter(d) && TRY(cuStreamSynchronize, (void *), device[d].stream[queue]); }

static _Bool set_mark(int d, enum queue queue, void **mark)
{
    return enter(d) && (*mark || TRY(cuEventCreate, (void **, unsigned), mark, CU_EVENT_DISABLE_TIMING)) &&
           TRY(cuEventRecord, (void *, void *), *mark, device[d].stream[queue]);
}

static _Bool await_mark(void *mark) { return TRY(cuEventSynchronize, (void *), mark); }

static _Bool follow_mark(int d, enum queue queue, void *mark)
{
    return enter(d) && TRY(cuStreamWaitEvent, (void *, void *, unsigned), device[d].stream[queue], mark, 0);
}

static _Bool copy_rows(int d, _Bool to_device, struct rows there, char *packed, struct extent e)
{
    char *at = there.memory + there.offset;
    void *stream = device[d].stream[COPY];
    struct side {
        size_t x, y;
        int kind;
        void *host, *device, *array;
        size_t pitch;
    } near = {.kind = CU_MEMORYTYPE_HOST, .host = packed, .pitch = e.bytes}, far = {.kind = CU_MEMORYTYPE_DEVICE, .device = at, .pitch = there.pitch};
    struct {
        struct side from, to;
        size_t bytes, rows;
    } copy = {to_device ? near : far, to_device ? far : near, e.bytes, e.rows};
    if (!enter(d))
        return 0;
    if (e.rows > 1)
        return TRY(cuMemcpy2DAsync_v2, (const void *, void *), &copy, stream);
    return to_device ? TRY(cuMemcpyHtoDAsync_v2, (void *, void *, size_t, void *), at, packed, e.bytes, stream)
                     : TRY(cuMemcpyDtoHAsync_v2, (void *, void *, size_t, void *), packed, at, e.bytes, stream);
}

/* The copy is in the order of both devices' queues for copies. */
static _Bool copy_across(int d, struct rows to, int source, struct rows from, struct extent e)
{
    struct side {
        size_t x, y, z, level;
        int kind;
        void *host, *device, *array, *context;
        size_t pitch, height;
    };
    struct {
        struct side from, to;
        size_t bytes, rows, planes;
    } copy = {{.kind = CU_MEMORYTYPE_DEVICE, .device = from.memory + from.offset, .context = device[source].context, .pitch = from.pitch, .height = e.rows},
              {.kind = CU_MEMORYTYPE_DEVICE, .device = to.memory + to.offset, .context = device[d].context, .pitch = to.pitch, .height = e.rows}, e.bytes, e.rows, 1};
    void *stream = device[d].stream[COPY];
    return follow(d, COPY, source, COPY) && enter(d) &&
           (e.rows > 1 ? TRY(cuMemcpy3DPeerAsync, (const void *, void *), &copy, stream)
                       : TRY(cuMemcpyPeerAsync, (void *, void *, void *, void *, size_t, void *), copy.to.device, copy.to.context, copy.from.device,
                             copy.from.context, e.bytes, stream)) &&
           follow(source, COPY, d, COPY);
}

static _Bool allocate_buffer(int d, size_t bytes, void **buffer) { return enter(d) && TRY(cuMemAlloc_v2, (void **, size_t), buffer, bytes); }

static _Bool allocate_pinned(int d, size_t bytes, char **memory) { return enter(d) && TRY(cuMemHostAlloc, (char **, size_t, unsigned), memory, bytes, 0); }

static _Bool free_buffer(int d, void *buffer) { return await_queue(d, WORK) && await_queue(d, COPY) && TRY(cuMemFree_v2, (void *), buffer); }

static _Bool set_argument(void *kernel, unsigned *count, const void *value, size_t bytes)
{
    (void)kernel;
    argument_values.count = (*count)++;
    PUSH(argument_values, (struct argument){0});
    memcpy(&argument_values.item[argument_values.count - 1], value, bytes);
    return 1;
}

static _Bool set_array(void *kernel, unsigned *count, void *buffer, long offset) { return set_argument(kernel, count, &(long){(long)buffer + offset}, sizeof(long)); }

static _Bool largest_block(int d, void *kernel, size_t *threads)
{
    int most = 0;
    _Bool known = enter(d) && TRY(cuFuncGetAttribute, (int *, int, void *), &most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel);
    *threads = (size_t)most;
    return known;
}

static _Bool launch_kernel(int d, void *kernel, const size_t blocks[3], const size_t block[3])
{
    void *arguments[argument_values.count + 1];
    for (long a = 0; a < argument_values.count; a++)
        arguments[a] = &argument_values.item[a];
    return enter(d) && TRY(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **), kernel,
                           (unsigned)blocks[0], (unsigned)blocks[1], (unsigned)blocks[2], (unsigned)block[0], (unsigned)block[1], (unsigned)block[2], 0, device[d].stream[WORK],
                           arguments, NULL);
}
