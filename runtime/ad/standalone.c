/* With this in front, the other parts need no header, and can be translated to Fortran. Each thread has its own tapes there. */
typedef unsigned long size_t, uintptr_t, uint64_t;
#define NULL ((void *)0)
#define SIZE_MAX 18446744073709551615ul
#define UINT64_MAX 18446744073709551615ul
#define HUGE_VAL __builtin_huge_val()
#define NAN __builtin_nan("")
#define _Atomic
#define atomic_load_explicit(place, order) (*(place))
#define atomic_exchange(place, value) heddle_exchange(place, value)
#define atomic_compare_exchange_strong(place, expected, value) (!*(place) && (*(place) = (value)))
#define fprintf(...)
#define abort()
void *realloc(void *, size_t), free(void *), *memset(void *, int, size_t), *memcpy(void *, const void *, size_t);
double fmin(double, double), fmax(double, double), fabs(double), floor(double), ceil(double);
double log(double), tan(double), pow(double, double), tgamma(double), frexp(double, int *);

struct heddle_tape;

static struct heddle_tape *heddle_exchange(struct heddle_tape **place, struct heddle_tape *value)
{
    struct heddle_tape *old = *place;
    *place = value;
    return old;
}
