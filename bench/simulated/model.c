/* Lets one machine simulate a large job: the linker puts these in place of the functions without the __wrap_.
   Tiles take the time that their work would, and are not run. Huge arrays all share a little memory. */
#include <mpi.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

/* Of Heddle's own count, at which a step of a 7-point stencil on 128 x 128 x 128 points takes 1.6 ms. */
static const double OPERATIONS_PER_SECOND = 22e9;

enum { HUGE_BYTES = 1 << 23, SHARED_BYTES = 1 << 20, MOST_FOLDED = 8 };

void __real_heddle_phase(int order, _Bool inspected, double work, int keys, const long *key);
_Bool __real_heddle_mine(long *from, long *to);
double heddle_portion(void);
void *__real_malloc(size_t bytes);
size_t __real_malloc_usable_size(void *block);
void __real_free(void *block);
void *__real_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset);
int __real_munmap(void *at, size_t bytes);

static double phase_work;
static struct { void *start; size_t bytes; } folded[MOST_FOLDED];
static int folded_count;

void __wrap_heddle_phase(int order, _Bool inspected, double work, int keys, const long *key)
{
    phase_work = work;
    __real_heddle_phase(order, inspected, work, keys, key);
}

_Bool __wrap_heddle_mine(long *from, long *to)
{
    while (__real_heddle_mine(from, to))
        smpi_execute_benched(phase_work * heddle_portion() / OPERATIONS_PER_SECOND);
    return 0;
}

/* Zeros would be sent as empty messages. */
void *__wrap_malloc(size_t bytes)
{
    if (bytes < HUGE_BYTES || folded_count == MOST_FOLDED)
        return __real_malloc(bytes);
    folded[folded_count].bytes = bytes;
    return folded[folded_count++].start = memset(SMPI_SHARED_MALLOC(bytes), 1, SHARED_BYTES);
}

static size_t folded_bytes(const void *block)
{
    for (int f = 0; f < folded_count; f++)
        if (folded[f].start == block)
            return folded[f].bytes;
    return 0;
}

size_t __wrap_malloc_usable_size(void *block) { return folded_bytes(block) ? folded_bytes(block) : __real_malloc_usable_size(block); }

void __wrap_free(void *block)
{
    if (!folded_bytes(block))
        __real_free(block);
}

/* The other ranks' mirrors of those arrays are all one block, which is large enough for any. */
void *__wrap_mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    if (bytes < HUGE_BYTES)
        return __real_mmap(at, bytes, protection, flags, file, offset);
    if (!smpi_shared_known_call("mmap", ""))
        smpi_shared_set_call("mmap", "", __wrap_malloc(bytes + HUGE_BYTES));
    return smpi_shared_get_call("mmap", "");
}

int __wrap_munmap(void *at, size_t bytes) { return bytes < HUGE_BYTES ? __real_munmap(at, bytes) : 0; }
