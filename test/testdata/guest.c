/* A kernel must leave the program around it as the original loop would. */
#define _GNU_SOURCE
#include "case.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 4000, CALLERS = 3 };

__attribute__((noinline)) void thirds(int n, double *y, const double *x)
{
    for (int i = 0; i < n; i++) /* expect: threads over i.*; sometimes declines */
        y[i] = x[i] / 3 + 0.1;
}

__attribute__((noinline)) void logarithms(int n, double *y, const double *x)
{
    for (int i = 0; i < n; i++) /* expect: threads over i */
        y[i] = log(x[i]) > 0;
}

static double *input, output[CALLERS][N];

static void *caller(void *row)
{
    for (int repeat = 0; repeat < unknown(20); repeat++)
        thirds(unknown(N), row, input);
    return NULL;
}

int main(void)
{
    FILLED(double, x, N, 1, 2);
    double *y = output[0];
    int n = unknown(N);
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    for (int mode = 0; mode < 4; mode++) {
        fesetround(modes[mode]);
        thirds(n, y, x);
        printf("mode kept %d\n", fegetround() == modes[mode]);
        SHOW(y, N);
    }

    errno = ENOENT;
    logarithms(n, y, x);
    printf("errno kept %d\n", errno == ENOENT);
    x[N - 1] = -1;
    feclearexcept(FE_ALL_EXCEPT);
    logarithms(n, y, x);
    printf("errno set %d, invalid raised %d\n", errno == EDOM, fetestexcept(FE_INVALID) != 0);

    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO);
    thirds(n, y, x);
    fedisableexcept(FE_DIVBYZERO);

    input = x;
    pthread_t callers[CALLERS];
    for (int c = 0; c < CALLERS; c++)
        pthread_create(&callers[c], NULL, caller, output[c]);
    for (int c = 0; c < CALLERS; c++)
        pthread_join(callers[c], NULL);
    SHOW(y, CALLERS * N);

    fflush(stdout);
    if (fork() == 0) {
        thirds(n, x, y);
        SHOW(x, N);
        fflush(stdout);
        _exit(0);
    }
    wait(NULL);
    free(x);
}
