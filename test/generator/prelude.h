#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define SUPPORT static __attribute__((noinline, unused))

enum contents { VALUES, SMALL_VALUES, TIES };

/* The memory that the current call can reach. */
static struct block { char *memory; long count, size; int real, allocated; } blocks[256];
static int block_count;
static uint64_t seed, hash;

SUPPORT long below(long limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (long)((seed >> 11) % (uint64_t)limit);
}

SUPPORT void keep_integer(uint64_t bits) {
    hash = (hash ^ bits) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 29;
}

/* All NaNs hash alike. The test is on the bits, since -ffast-math removes isnan. */
SUPPORT void keep_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    keep_integer(bits << 1 > 0xffe0000000000000u ? 1 : bits);
}

/* Fills memory now and hashes it after the call. Integers are at most 15 in magnitude. */
SUPPORT void *watch(void *memory, long count, long size, int real, enum contents contents) {
    blocks[block_count++] = (struct block){memory, count, size, real, 0};
    for (long i = 0; i < count; i++) {
        long whole = contents == TIES ? below(5) - 2 : below(31) - 15;
        double value = contents == TIES ? whole * (below(2) ? 0.5 : -0.5) : below(1L << 53) * 0x1p-52 - 1;
        if (contents == SMALL_VALUES) value /= 32;
        if (real && size == 8) ((double *)memory)[i] = value;
        else if (real) ((float *)memory)[i] = (float)value;
        else if (size == 8) ((long *)memory)[i] = whole;
        else if (size == 4) ((int *)memory)[i] = (int)whole;
        else if (size == 2) ((short *)memory)[i] = (short)whole;
        else ((signed char *)memory)[i] = (signed char)whole;
    }
    return memory;
}

/* There is no slack, so that the address sanitizer sees the first stray element. */
SUPPORT void *allocate(long count, long size, int real, enum contents contents) {
    void *memory = watch(malloc(count * size), count, size, real, contents);
    blocks[block_count - 1].allocated = 1;
    return memory;
}

/* Indices in [0, last]: random ones, or a reversal, which has no duplicates where it fits. */
SUPPORT int *indices(long count, long last) {
    int *index = allocate(count, sizeof(int), 0, VALUES), reversal = below(3) == 0;
    for (long i = 0; i < count; i++) index[i] = (int)(reversal ? last - i % (last + 1) : below(last + 1));
    return index;
}

/* The starts of compressed rows that hold up to four entries each. */
SUPPORT int *offsets(long count) {
    int *start = allocate(count, sizeof(int), 0, VALUES);
    for (long i = 0; i < count; i++) start[i] = i ? start[i - 1] + (int)below(5) : 0;
    return start;
}

/* A table of rows, in either order. With `aliased`, one row may appear twice. */
SUPPORT void *row_table(void *memory, long count, long row_bytes, long aliased) {
    char *table = malloc(count * sizeof(char *));
    long backwards = below(2), repeated = aliased ? below(count + 1) : count;
    blocks[block_count++] = (struct block){table, 0, 0, 0, 1};
    for (long i = 0; i < count; i++) {
        char *row = (char *)memory + (i == repeated ? count / 2 : backwards ? count - 1 - i : i) * row_bytes;
        memcpy(table + i * sizeof row, &row, sizeof row);
    }
    return table;
}

/* Where a second array starts within a first: a negative shift counts from the end. */
SUPPORT long start_within(long count, long shift) { return shift < 0 ? MAX(count + 1 + shift, 0) : shift; }

struct call { long size[5], padding, aliased, shift; };

/* Prints a line per call. The data depend only on the two numbers, so a kernel behaves alike alone. */
SUPPORT void run(int kernel, void (*driver)(const volatile struct call *), const struct call *calls, int count) {
    for (int call = 0; call < count; call++) {
        seed = hash = 100 * kernel + call + 1;
        driver(&calls[call]);
        while (block_count > 0) {
            struct block b = blocks[--block_count];
            for (long i = 0; i < b.count; i++) {
                uint64_t bits = 0;
                if (b.real) keep_real(b.size == 8 ? ((double *)b.memory)[i] : ((float *)b.memory)[i]);
                else memcpy(&bits, b.memory + i * b.size, b.size), keep_integer(bits);
            }
            if (b.allocated) free(b.memory);
        }
        printf("kernel%d call %d %016llx\n", kernel, call, (unsigned long long)hash);
        fflush(stdout);
    }
}
