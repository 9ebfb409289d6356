/* CUDA's driver API. Each function says whether it has succeeded. The numbers and layouts are those of cuda.h. */

static const char DRIVER[] = "libcuda.so.1";

enum { CU_MEMORYTYPE_HOST = 1, CU_MEMORYTYPE_DEVICE = 2, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0 };

static void *context[HEDDLE_MOST_DEVICES];

/* The arguments of the next launch. */
static longs argument_values;

static int count_devices(void)
{
    int count = 0;
    return TRY(cuInit, (unsigned), 0) && TRY(cuDeviceGetCount, (int *), &count) ? count : 0;
}

static _Bool open_device(int d, int number)
{
    int id;
    return TRY(cuDeviceGet, (int *, int), &id, number) && TRY(cuDevicePrimaryCtxRetain, (void **, int), &context[d], id);
}

static _Bool enter(int d) { return TRY(cuCtxSetCurrent, (void *), context[d]); }

static _Bool load_module(int d, const char *code, void **module) { return enter(d) && TRY(cuModuleLoadData, (void **, const void *), module, code); }

static _Bool load_kernel(int d, void *module, const char *name, void **kernel)
{
    return enter(d) && TRY(cuModuleGetFunction, (void **, void *, const char *), kernel, module, name);
}

static _Bool await_device(int d) { return enter(d) && TRY(cuCtxSynchronize, (void), ); }

static _Bool copy_rows(int d, _Bool to_device, struct rows r)
{
    char *at = (char *)r.buffer + r.offset;
    struct side {
        size_t x, y;
        int kind;
        void *host, *device, *array;
        size_t pitch;
    } here = {.kind = CU_MEMORYTYPE_HOST, .host = r.host, .pitch = r.pitch}, there = {.kind = CU_MEMORYTYPE_DEVICE, .device = at, .pitch = r.pitch};
    struct {
        struct side from, to;
        size_t bytes, count;
    } copy = {to_device ? here : there, to_device ? there : here, r.bytes, r.count};
    if (!enter(d))
        return 0;
    if (r.count > 1)
        return TRY(cuMemcpy2DUnaligned_v2, (const void *), &copy);
    return to_device ? TRY(cuMemcpyHtoD_v2, (void *, void *, size_t), at, r.host, r.bytes) : TRY(cuMemcpyDtoH_v2, (void *, void *, size_t), r.host, at, r.bytes);
}

static _Bool allocate_buffer(int d, size_t bytes, void **buffer) { return enter(d) && TRY(cuMemAlloc_v2, (void **, size_t), buffer, bytes); }

static _Bool free_buffer(int d, void *buffer) { return await_device(d) && TRY(cuMemFree_v2, (void *), buffer); }

static _Bool copy_within(int d, void *to, size_t offset, void *from, size_t start, size_t bytes)
{
    return enter(d) && TRY(cuMemcpyDtoD_v2, (void *, void *, size_t), (char *)to + offset, (char *)from + start, bytes);
}

static _Bool set_argument(void *kernel, unsigned *count, const void *value, size_t bytes)
{
    (void)kernel;
    argument_values.count = (*count)++;
    PUSH(argument_values, 0);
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
                           (unsigned)blocks[0], (unsigned)blocks[1], (unsigned)blocks[2], (unsigned)block[0], (unsigned)block[1], (unsigned)block[2], 0, NULL, arguments, NULL);
}
