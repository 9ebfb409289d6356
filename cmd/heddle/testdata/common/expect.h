/* Checks for the programs that call derivatives. A failure is printed, and main returns `failed`. */
#include <math.h>
#include <stdio.h>

static int failed;

#define EXPECT(holds) ((holds) ? 0 : (failed = 1, printf("%s:%d: not so: %s\n", __FILE__, __LINE__, #holds)))
#define WITHIN(tolerance, got, want) expect_near(__FILE__, __LINE__, #got, got, want, tolerance)
#define NEAR(got, want) WITHIN(1e-12, got, want)

static inline void expect_near(const char *file, int line, const char *what, double got, double want, double tolerance)
{
    if (!(fabs(got - want) <= tolerance * fabs(want))) {
        printf("%s:%d: %s is %.17g, want %.17g\n", file, line, what, got, want);
        failed = 1;
    }
}
