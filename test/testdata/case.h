/* What every case uses: sizes that no compiler can know, data, and a hash of results. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int unknown(int value)
{
    volatile int hidden = value;
    return hidden;
}

static inline unsigned next_random(void)
{
    static volatile unsigned state = 1;
    state = state * 1664525u + 1013904223u;
    return state >> 8;
}

/* An array of `count` values of `type` between `least` and `least + spread`. */
#define FILLED(type, name, count, least, spread)              \
    type *name = malloc(sizeof(type) * (size_t)((count) + 1)); \
    for (long at = 0; at <= (count); at++)                     \
    name[at] = (type)((least) + (spread) * (next_random() / 16777216.0))

#define SHOW(name, count) show(#name, name, sizeof *name * (size_t)(count))

static inline void show(const char *name, const volatile void *data, size_t bytes)
{
    uint64_t hash = 14695981039346656037u;
    for (size_t at = 0; at < bytes; at++)
        hash = (hash ^ ((const volatile unsigned char *)data)[at]) * 1099511628211u;
    printf("%s %016llx\n", name, (unsigned long long)hash);
}
