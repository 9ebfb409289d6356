/* Stands in for the functions that a device's library may round otherwise, so that whole outputs can be compared. */
#include <math.h>

#define STAND_IN(name, value)                                    \
    static inline double exact_##name(double x) { return value; } \
    static inline float exact_##name##f(float x) { return (float)(value); }

STAND_IN(sin, x / (1 + x * x))
STAND_IN(cos, 1 / (1 + x * x))
STAND_IN(exp, x > 0 ? 1 + x : 1 / (1 - x))
STAND_IN(log, (x - 1) / (1 + fabs(x)))
STAND_IN(tanh, x / (1 + fabs(x)))
STAND_IN(erfc, 1 - x / (1 + fabs(x)))
STAND_IN(cbrt, x / 3)
static inline double exact_pow(double x, double y) { return x / (1 + fabs(y)); }

#define sin(x) exact_sin(x)
#define sinf(x) exact_sinf(x)
#define cos(x) exact_cos(x)
#define cosf(x) exact_cosf(x)
#define exp(x) exact_exp(x)
#define expf(x) exact_expf(x)
#define log(x) exact_log(x)
#define logf(x) exact_logf(x)
#define tanh(x) exact_tanh(x)
#define tanhf(x) exact_tanhf(x)
#define erfc(x) exact_erfc(x)
#define erfcf(x) exact_erfcf(x)
#define cbrt(x) exact_cbrt(x)
#define cbrtf(x) exact_cbrtf(x)
#define pow(x, y) exact_pow(x, y)
#define powf(x, y) (float)exact_pow(x, y)
