// The parts of a floating-point number, and the functions that only move them.
//
// Special values are tested on the bits, because a driver may fold comparisons with NaN and ignore the
// sign of zero. Denormals are read and made without denormal arithmetic, which a device may flush.

constant float __INFINITY = __builtin_inff();
constant float __NAN = __builtin_nanf("");

// The bits of |x|, which order as the values do.
igentype __magnitude(gentype x) { return as_igentype(x) & (ugentype)-1 >> 1; }

// The sign, the exponent and the leading bits. GPUs compute in words, and a double takes two.
uint __top_word(gentype x) { return as_ugentype(x) >> (8 * sizeof(gentype) - 32); }

bool __is_zero(gentype x) { return as_ugentype(x) << 1 == 0; }

// Whether x is above zero and finite.
bool __is_positive(gentype x) { return as_ugentype(x) - 1 < as_ugentype((gentype)__INFINITY) - 1; }

// Whether it is normal too.
bool __is_positive_normal(gentype x) {
    uint least = 1 << __FRACTION_BITS % 32;
    return __top_word(x) - least < __top_word((gentype)__INFINITY) - least;
}

// Whether |x| is below a bound that has few bits. NaN is not.
bool __is_below(gentype x, gentype bound) { return (__top_word(x) & 0x7fffffff) < __top_word(bound); }

// Whether x is finite and not zero.
bool __is_ordinary(gentype x) { return __is_positive(as_gentype(__magnitude(x))); }

// x, negated if y is negative.
gentype __times_sign(gentype x, gentype y) {
    return as_gentype(as_ugentype(x) ^ (as_ugentype(y) & ~((ugentype)-1 >> 1)));
}

// The bits of |x|, with a denormal normalised so that its exponent field is zero or negative.
igentype __normal_bits(gentype x) {
    igentype bits = as_igentype(x) & (ugentype)-1 >> 1;
    gentype fraction = as_gentype(bits | as_igentype((gentype)1)) - 1;
    return bits >> __FRACTION_BITS ? bits : as_igentype(fraction) - as_igentype((gentype)0.5f);
}

// An ordinary |x| is __mantissa(x) * 2^__exponent(x), with the mantissa in [1, 2).
int __exponent(gentype x) { return (int)(__normal_bits(x) >> __FRACTION_BITS) - __BIAS; }

gentype __mantissa(gentype x) { return as_gentype(__significand(x) + as_igentype((gentype)0.5f)); }

// The mantissa as an integer.
igentype __significand(gentype x) {
    igentype unit = (igentype)1 << __FRACTION_BITS;
    return (__normal_bits(x) & (unit - 1)) | unit;
}

// x * 2^n, for |n| < __BIAS.
gentype __times_power_of_two(gentype x, int n) {
    return x * as_gentype((igentype)(n + __BIAS) << __FRACTION_BITS);
}

// v * 2^n correctly rounded, where the ordinary x is v rounded and `side` is the sign of |v| - |x|.
gentype __round_scaled(gentype x, int side, int n) {
    int field = __exponent(x) + __BIAS + n;
    igentype bits = __significand(x);
    if (field > 0) {
        bits += (igentype)(min(field, 2 * __BIAS) - 1) << __FRACTION_BITS;
    } else {
        int dropped = min(3 - field, __FRACTION_BITS + 5);
        bits = 4 * bits + side;
        bits = (bits + ((igentype)1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    }
    return __times_sign(field > 2 * __BIAS ? __INFINITY : as_gentype(bits), x);
}

gentype __ldexp(gentype x, int n) {
    uint field = __top_word(x) >> __FRACTION_BITS % 32 & (2 * __BIAS + 1);
    gentype result = as_gentype(as_ugentype(x) + ((ugentype)n << __FRACTION_BITS));
    if (max(field - 1, field - 1 + n) >= 2 * __BIAS)
        result = __is_ordinary(x) ? __round_scaled(x, 0, clamp(n, -4 * __BIAS, 4 * __BIAS)) : x;
    return result;
}

gentype __frexp(gentype x, int *exponent) {
    bool ordinary = __is_ordinary(x);
    *exponent = ordinary ? __exponent(x) + 1 : 0;
    return ordinary ? __times_sign(0.5f * __mantissa(x), x) : x;
}

int __ilogb(gentype x) {
    return __is_ordinary(x) ? __exponent(x) : __is_zero(x) ? -0x7fffffff - 1 : 0x7fffffff;
}

gentype __logb(gentype x) {
    return __is_ordinary(x) ? (gentype)__exponent(x) : __is_zero(x) ? -__INFINITY : fabs(x);
}

// Written for half too, whose integers are promoted: hence the casts.
gentype __nextafter(gentype x, gentype y) {
    igentype from = as_igentype(x), to = as_igentype(y), mask = (ugentype)-1 >> 1;
    bool outward = (from ^ to) >= 0 && (from & mask) < (to & mask);
    igentype next = from & mask ? from + (outward ? 1 : -1) : (to & ~mask) | 1;
    if (from == to || ((from | to) & mask) == 0) next = to;
    return isnan(x) || isnan(y) ? (gentype)__NAN : as_gentype(next);
}

half __nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }
float __nan(uint code) { return as_float(code | 0x7fc00000); }
double __nan(ulong code) { return as_double(code | 0x7ff8000000000000UL); }
