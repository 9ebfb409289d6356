/* What all parts of the runtime for several memory spaces use. heddle_ranks.h describes the interface. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "heddle_ranks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <linux/futex.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* There are `ranks` spaces, and this process has the number `rank`. Where the other spaces are devices, each process acts for its own. */
static int rank, ranks = 1, processes = 1, most_threads = 1;
/* The processes on this node, and this one's number among them. */
static int neighbours = 1, neighbour __attribute__((unused));
static _Bool forced, on_one_node;
/* Set in the one thread that may command the other ranks. */
static _Thread_local _Bool in_command;

int heddle_ranks(void) { return ranks; }

static void *resized(void *block, long bytes)
{
    if (!(block = realloc(block, (size_t)bytes + 1)))
        heddle_exhausted();
    return block;
}

static void *zeroed(long bytes) { return memset(resized(NULL, bytes), 0, (size_t)bytes); }

/* Reserves addresses. Only the pages that are touched take memory. */
static char *reserve(long bytes)
{
    void *pages = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* A list that grows. It starts as {0}. */
#define LIST(type) struct { type *item; long count, capacity; }
#define MAKE_ROOM(list, more) \
    ((list).count + (more) > (list).capacity \
         ? (void)((list).item = resized((list).item, ((list).capacity = 2 * ((list).count + (more))) * (long)sizeof *(list).item)) \
         : (void)0)
#define PUSH(list, ...) (MAKE_ROOM(list, 1), (list).item[(list).count] = (__VA_ARGS__), (void)(list).count++)
#define EACH(each, list) for (__auto_type each = (list).item; each && each < (list).item + (list).count; each++)

typedef LIST(long) longs;

static void append(longs *list, const void *from, long count)
{
    MAKE_ROOM(*list, count);
    if (count > 0)
        memcpy(list->item + list->count, from, (size_t)count * sizeof(long));
    list->count += count;
}

#define WORDS(type) ((long)(sizeof(type) + sizeof(long) - 1) / (long)sizeof(long))

static unsigned long mix(unsigned long hash, unsigned long word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return (hash ^ hash >> 29) + 1;
}

static unsigned long mix_all(unsigned long hash, const long *words, long count)
{
    for (long w = 0; w < count; w++)
        hash = mix(hash, (unsigned long)words[w]);
    return hash;
}

static long ceil_div(long a, long b) { return -heddle_floor_div(-a, b); }
