// Logarithms and inverse hyperbolic functions. Each writes its argument as (1 + f) * 2^e with 1 + f in
// [sqrt(1/2), sqrt(2)), and adds f, which is exact, to the small rest of log(1 + f).

// Returns f, for a positive normal number, or for the __normal_bits of any other.
gentype __log_reduce(gentype normal, gentype *e) {
    ugentype least = as_ugentype(__leading_bits((gentype)__SQRT_HALF, 20));
    ugentype exponent = (as_ugentype(normal) - least) & (ugentype)-1 << __FRACTION_BITS;
    *e = (int)__top_word(as_gentype(exponent)) >> __FRACTION_BITS % 32;
    return as_gentype(as_ugentype(normal) - exponent) - 1;
}

// log(1 + f) - f.
float __log_rest(float f) { return f * f * __log_series(f); }

// log(1 + f) is 2 atanh(s) for s = f / (2 + f), and 2s is f - sf.
double __log_rest(double f) {
    double s = __IEEE_DIVIDE_SQRT ? f / (2 + f) : f * __rough_reciprocal(2 + f);
    double z = s * s, half_square = 0.5 * f * f;
    return mad(s, mad(z, __log_series(z), half_square), -half_square);
}

// The result if x is positive and finite, and else the special value that all logarithms share.
gentype __log_or_special(gentype x, gentype result) {
    if (__FINITE_MATH) return result;
    gentype special = __is_zero(x) ? -__INFINITY : as_igentype(x) < 0 ? __NAN : x;
    return __is_positive(x) ? result : special;
}

// Returns f for any x. Adding `special` to the logarithm that comes of it gives the right one.
gentype __log_reduce_any(gentype x, gentype *e, gentype *special) {
    *special = -0.0f;
    if (!__is_positive_normal(x)) {
        *special = __log_or_special(x, -0.0f);
        x = as_gentype(__normal_bits(x));
    }
    return __log_reduce(x, e);
}

gentype __log(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_log((float)x);
    gentype e, special, f = __log_reduce_any(x, &e, &special);
    return mad(e + special, (gentype)__LN2, f + __log_rest(f));
}

gentype __log2(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_log2((float)x);
    gentype e, special, f = __log_reduce_any(x, &e, &special);
    gentype rest = mad(f, (gentype)__LOG2_E_MINUS_1, __log_rest(f) * (gentype)__LOG2_E);
    return (e + special) + (f + rest);
}

gentype __log10(gentype x) {
    gentype e, special, f = __log_reduce_any(x, &e, &special);
    gentype reduced = mad(f, (gentype)__LOG10_E, __log_rest(f) * (gentype)__LOG10_E);
    return __plus_log10_2_times(reduced, e) + special;
}

// log((1 + x) * 2^doublings) for a finite x above -1. What the sum loses, divided by the sum, is added back.
gentype __log1p_scaled(gentype x, int doublings) {
    gentype sum = 1 + x, e, f = __log_reduce(sum, &e);
    gentype lost = __times_power_of_two(x - (sum - 1), -min((int)e, 64));
    return __plus_ln2_times(f + mad(lost, mad(f, f - 1, 1), __log_rest(f)), e + doublings);
}

gentype __log1p(gentype x) {
    gentype result = __is_below(x, 0x1p-60f) ? x : __log1p_scaled(x, 0);
    if (!__is_positive_normal(1 + x)) result = __log_or_special(1 + x, result);
    return result;
}

// Past 2^60 both asinh and acosh are log(2x), and below it the square is finite.
gentype __asinh(gentype x) {
    gentype a = fabs(x), square = a * a;
    bool huge = a > 0x1p60f;
    gentype above_one = huge ? a : a + __quotient(square, 1 + __sqrt(1 + square));
    return isfinite(x) && a > 0x1p-30f ? copysign(__log1p_scaled(above_one, huge), x) : x;
}

gentype __acosh(gentype x) {
    gentype d = x - 1;
    bool huge = x > 0x1p60f;
    gentype result = __log1p_scaled(huge ? x : d + __sqrt(mad(d, d, 2 * d)), huge);
    return as_igentype(x) < as_igentype((gentype)1) ? __NAN : isfinite(x) ? result : x;
}

gentype __atanh(gentype x) {
    gentype a = fabs(x), result = a < 0x1p-30f ? a : 0.5f * __log1p_scaled(__quotient(2 * a, 1 - a), 0);
    igentype beyond_one = __magnitude(x) - as_igentype((gentype)1);
    return copysign(beyond_one < 0 ? result : beyond_one == 0 ? __INFINITY : __NAN, x);
}
