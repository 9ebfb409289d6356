/* The parts of Go that C has no operator or function for. Files that heddle skel has written call them by these names. */
FUNCTION unsigned long heddle_float64_bits(double x) { return BITS_OF(long, __double_as_longlong, x); }
FUNCTION double heddle_float64_from(unsigned long bits) { return BITS_OF(double, __longlong_as_double, (long)bits); }
FUNCTION unsigned heddle_float32_bits(float x) { return BITS_OF(int, __float_as_int, x); }
FUNCTION float heddle_float32_from(unsigned bits) { return BITS_OF(float, __int_as_float, (int)bits); }
FUNCTION long heddle_ones(unsigned long x) { return COUNT_ONES(x); }
FUNCTION long heddle_bit_length(unsigned long x) { return 64 - LEADING_ZEROS(x); }
FUNCTION long heddle_trailing_zeros(unsigned long x, long width) { return x ? heddle_ones(~x & (x - 1)) : width; }

/* A NaN wins, and -0 is less than 0. */
FUNCTION double heddle_least(double a, double b) { return a == b ? heddle_float64_from(heddle_float64_bits(a) | heddle_float64_bits(b)) : a < b || a != a ? a : b; }
FUNCTION double heddle_greatest(double a, double b) { return -heddle_least(-a, -b); }
FUNCTION float heddle_least_float(float a, float b) { return a == b ? heddle_float32_from(heddle_float32_bits(a) | heddle_float32_bits(b)) : a < b || a != a ? a : b; }
FUNCTION float heddle_greatest_float(float a, float b) { return -heddle_least_float(-a, -b); }

/* A conversion to an integer of so many bits. What does not fit gives what the host's processor makes of it. */
FUNCTION long heddle_to_integer_amd64(double x, int bits, bool is_signed)
{
    if (bits < 32 || (bits == 32 && is_signed))
        return x > -2147483649.0 && x < 2147483648.0 ? (int)x : -2147483647 - 1;
    const unsigned long top = 1ul << 63;
    if (bits == 64 && !is_signed && x >= 9223372036854775808.0)
        return x < 18446744073709551616.0 ? (unsigned long)x : top;
    return x >= -9223372036854775808.0 && x < 9223372036854775808.0 ? (unsigned long)(long)x : top;
}

FUNCTION long heddle_to_integer_arm64(double x, int bits, bool is_signed)
{
    const unsigned long greatest = ~0ul >> ((bits < 64 ? 32 : 0) + (is_signed || bits < 32));
    const long least = is_signed || bits < 32 ? ~greatest : 0;
    return x != x ? 0 : x >= (double)greatest ? greatest : x <= (double)least ? least : x < 0 ? (long)x : (unsigned long)x;
}

FUNCTION double heddle_unit_if_infinite(double x) { return copysign(fabs(x) == (double)INFINITY ? 1.0 : 0.0, x); }

/* (a + bi) / (c + di), by Smith's method, with the zeros and infinities of C99's annex G. */
FUNCTION double heddle_complex_quotient(double a, double b, double c, double d, double *im)
{
    const double infinity = INFINITY;
    const bool wide = fabs(c) >= fabs(d);
    const double ratio = wide ? d / c : c / d, scale = wide ? c + ratio * d : d + ratio * c;
    const double re = (wide ? a + b * ratio : a * ratio + b) / scale;
    *im = (wide ? b - a * ratio : b * ratio - a) / scale;
    if (re == re || *im == *im)
        return re;
    double factor;
    if (c == 0 && d == 0 && (a == a || b == b)) {
        *im = copysign(infinity, c) * b;
        return copysign(infinity, c) * a;
    } else if ((fabs(a) == infinity || fabs(b) == infinity) && fabs(c) < infinity && fabs(d) < infinity) {
        a = heddle_unit_if_infinite(a), b = heddle_unit_if_infinite(b), factor = infinity;
    } else if ((fabs(c) == infinity || fabs(d) == infinity) && fabs(a) < infinity && fabs(b) < infinity) {
        c = heddle_unit_if_infinite(c), d = heddle_unit_if_infinite(d), factor = 0;
    } else {
        return re;
    }
    *im = factor * (b * c - a * d);
    return factor * (a * c + b * d);
}
