/* What the program's own code calls before it touches data that other ranks may have. Each bit of a
   set of classes stands for some of the program's variables and allocations. */
/* Volatile, because a function that the program declares pure may change them. */
extern volatile unsigned long heddle_away, heddle_copied;
extern __thread int heddle_announced;
void heddle_fetch(unsigned long, const volatile void *, long);
void heddle_reclaim(unsigned long, const volatile void *, long);
void heddle_fetch_classes(unsigned long);
void heddle_reclaim_classes(unsigned long);
void heddle_hold(int);

static __inline__ __attribute__((__unused__)) void
heddle_will_read(unsigned long heddle_classes, const volatile void *heddle_at, long heddle_bytes)
{
    if (__builtin_expect((heddle_away & heddle_classes) != 0, 0))
        heddle_fetch(heddle_classes, heddle_at, heddle_bytes);
}

static __inline__ __attribute__((__unused__)) void
heddle_will_write(unsigned long heddle_classes, const volatile void *heddle_at, long heddle_bytes)
{
    if (__builtin_expect((heddle_copied & heddle_classes) != 0, 0))
        heddle_reclaim(heddle_classes, heddle_at, heddle_bytes);
}

static __inline__ __attribute__((__unused__)) void heddle_may_read(unsigned long heddle_classes)
{
    if (__builtin_expect((heddle_away & heddle_classes) != 0, 0))
        heddle_fetch_classes(heddle_classes);
}

static __inline__ __attribute__((__unused__)) void heddle_may_write(unsigned long heddle_classes)
{
    if (__builtin_expect((heddle_copied & heddle_classes) != 0, 0))
        heddle_reclaim_classes(heddle_classes);
}

/* A caller that makes these calls itself sets heddle_announced just before. For any other, data comes home on return. */
static __inline__ __attribute__((__unused__)) unsigned long heddle_enter(unsigned long heddle_classes)
{
    int heddle_was_announced = heddle_announced;
    heddle_announced = 0;
    return heddle_was_announced ? 0 : heddle_classes;
}

static __inline__ __attribute__((__unused__)) void heddle_return(const unsigned long *heddle_classes)
{
    heddle_may_write(*heddle_classes);
}

#pragma redefine_extname free heddle_free
#pragma redefine_extname realloc heddle_realloc
