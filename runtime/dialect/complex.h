/* C's complex arithmetic. In a product, an infinity wins over a NaN. */
#define HEDDLE_COMPLEX(T, f, divide) \
    typedef struct { T re, im; } heddle_complex##f; \
    FUNCTION heddle_complex##f heddle_cmake##f(T re, T im) { heddle_complex##f z = {re, im}; return z; } \
    FUNCTION T heddle_creal##f(heddle_complex##f z) { return z.re; } \
    FUNCTION T heddle_cimag##f(heddle_complex##f z) { return z.im; } \
    FUNCTION bool heddle_ceq##f(heddle_complex##f z, heddle_complex##f w) { return z.re == w.re && z.im == w.im; } \
    FUNCTION bool heddle_cne##f(heddle_complex##f z, heddle_complex##f w) { return !heddle_ceq##f(z, w); } \
    FUNCTION heddle_complex##f heddle_cneg##f(heddle_complex##f z) { return heddle_cmake##f(-z.re, -z.im); } \
    FUNCTION heddle_complex##f heddle_conj##f(heddle_complex##f z) { return heddle_cmake##f(z.re, -z.im); } \
    FUNCTION heddle_complex##f heddle_cadd##f(heddle_complex##f z, heddle_complex##f w) { return heddle_cmake##f(z.re + w.re, z.im + w.im); } \
    FUNCTION heddle_complex##f heddle_csub##f(heddle_complex##f z, heddle_complex##f w) { return heddle_cmake##f(z.re - w.re, z.im - w.im); } \
    FUNCTION heddle_complex##f heddle_cadd_real##f(heddle_complex##f z, T x) { return heddle_cmake##f(z.re + x, z.im); } \
    FUNCTION heddle_complex##f heddle_csub_real##f(heddle_complex##f z, T x) { return heddle_cmake##f(z.re - x, z.im); } \
    FUNCTION heddle_complex##f heddle_cmul_real##f(heddle_complex##f z, T x) { return heddle_cmake##f(z.re * x, z.im * x); } \
    FUNCTION heddle_complex##f heddle_cdiv_real##f(heddle_complex##f z, T x) { return heddle_cmake##f(divide(z.re, x), divide(z.im, x)); } \
    FUNCTION T heddle_tamed##f(T x, bool infinite) { return infinite || x != x ? copysign((T)(isinf(x) != 0), x) : x; } \
    FUNCTION heddle_complex##f heddle_cmul##f(heddle_complex##f z, heddle_complex##f w) \
    { \
        T a = z.re, b = z.im, c = w.re, d = w.im, re = a * c - b * d, im = a * d + b * c; \
        if (re == re || im == im) \
            return heddle_cmake##f(re, im); \
        bool left = isinf(a) || isinf(b), right = isinf(c) || isinf(d); \
        if (!left && !right && !isinf(a * c) && !isinf(b * d) && !isinf(a * d) && !isinf(b * c)) \
            return heddle_cmake##f(re, im); \
        a = heddle_tamed##f(a, left), b = heddle_tamed##f(b, left), c = heddle_tamed##f(c, right), d = heddle_tamed##f(d, right); \
        return heddle_cmake##f(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c)); \
    }
#define HEDDLE_OVER(a, b) ((a) / (b))
#define HEDDLE_OVER_IN_DOUBLE(a, b) (float)((double)(a) / (b))
HEDDLE_COMPLEX(double, , HEDDLE_OVER)
HEDDLE_COMPLEX(float, f, HEDDLE_OVER_IN_DOUBLE)
FUNCTION heddle_complex heddle_cconvert(heddle_complexf z) { return heddle_cmake(z.re, z.im); }
FUNCTION heddle_complexf heddle_cconvertf(heddle_complex z) { return heddle_cmakef((float)z.re, (float)z.im); }
