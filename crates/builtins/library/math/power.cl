// Powers and roots. x^y is 2^(y log2 x), and the logarithm's error is magnified by up to the range of
// exponents, so it is kept as a head and a tail. Where mad may not fuse, heads are short, so that their
// products are exact.

// Returns the head of log2(1 + f), and gives its tail. The head is short.
gentype __short_log2(gentype f, gentype *tail) {
    // log(1 + f) = 2 atanh(s) + 2 atanh(d), where s is f / (2 + f) cut so short that its cube is exact.
    gentype f_head = __leading_half(f);
    gentype s = __leading_bits((gentype)((float)f / (float)(2 + f)), (__FRACTION_BITS + 1) / 3);
    gentype d = mad(s, f_head - f, mad(-s, f_head, f - 2 * s)) * __rough_reciprocal(mad(-f, s, 2 + f));
    gentype z = s * s, cube = z * s, rest = mad(cube * z, __pow_series(z), d * mad(d, d, 3));

    // 3s + s^3 + rest is 3/2 of log(1 + f).
    gentype sum_head = __leading_half(mad(s, 3, cube) + rest);
    gentype sum_tail = (mad(s, 3, -sum_head) + cube) + rest, factor = (gentype)__POW_FACTOR;
    *tail = mad(sum_tail, factor, sum_head * __pow_factor_tail(f));
    return sum_head * __leading_half(factor);
}

// The same where fma gives the error of any product, so that nothing need be short.
gentype __fused_log2(gentype f, gentype *tail) {
    gentype inverse = __rough_reciprocal(2 + f), s = f * inverse, z = s * s, cube = z * s;
    gentype s_error = native_fma(-s, f, native_fma(s, -2, f)) * inverse;
    gentype cube_error = mad(native_fma(s, s, -z), s, native_fma(z, s, -cube));
    gentype rest = mad(cube * z, __pow_series(z), mad(s_error, mad(z, mad(z, 3, 3), 3), cube_error));

    gentype sum_head = native_fma(s, 3, cube), sum_tail = (native_fma(s, 3, -sum_head) + cube) + rest;
    gentype factor = (gentype)__POW_FACTOR, head = sum_head * factor;
    gentype factor_error = (__leading_half(factor) - factor) + __pow_factor_tail(f);
    *tail = mad(sum_tail, factor, mad(sum_head, factor_error, native_fma(sum_head, factor, -head)));
    return head;
}

// |x|^(y + y_rest) for an ordinary x and a tiny rest.
gentype __precise_power(gentype x, gentype y, gentype y_rest) {
    // Beyond 2^70, y gives what an infinite y does.
    if (!(__is_positive_normal(x) & __is_below(y, 0x1p70f))) {
        x = as_gentype(__normal_bits(x));
        y = clamp(y, -0x1p70f, 0x1p70f);
    }
    gentype e, f = __log_reduce(x, &e), reduced_tail;
    gentype reduced = __FUSED_FMA ? __fused_log2(f, &reduced_tail) : __short_log2(f, &reduced_tail);
    gentype log_head = __FUSED_FMA ? e + reduced : __leading_half(e + reduced);
    gentype log_tail = ((e - log_head) + reduced) + reduced_tail;

    gentype y_head = __FUSED_FMA ? y : __leading_half(y), y_tail = __FUSED_FMA ? y_rest : (y - y_head) + y_rest;
    gentype tail = mad(y_tail, log_head, y * log_tail);
    gentype shifted = __shifted(mad(y_head, log_head, tail), 1), n = __unshifted(shifted);
    gentype r = (__FUSED_FMA ? native_fma(y, log_head, -n) : mad(y_head, log_head, -n)) + tail;
    return __reduced_exp(r * (gentype)__LN2, shifted);
}

gentype __ordinary_power(gentype x, gentype y, gentype y_rest) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_exp2((float)y * native_log2(fabs((float)x)));
    return __precise_power(x, y, y_rest);
}

// |x|^y for any x but NaN and a y that is not zero, given what it would be for an ordinary x.
gentype __magnitude_power(gentype x, gentype y, gentype ordinary) {
    bool zero = __is_zero(x), negative_y = signbit(y);
    if (__FINITE_MATH) return zero ? 0 : ordinary;
    return zero | isinf(x) ? (zero == negative_y ? __INFINITY : 0) : ordinary;
}

gentype __pow(gentype x, gentype y) {
    gentype result = __ordinary_power(x, y, 0);
    if (__is_positive_normal(x) & __is_below(y, 0x1p70f)) return result;
    gentype half_y = 0.5f * y;
    bool whole = trunc(y) == y, odd = whole & (trunc(half_y) != half_y);
    result = copysign(__magnitude_power(x, y, result), odd ? x : 0);
    if (__FINITE_MATH) return y == 0 ? 1 : result;
    bool invalid = isnan(x) | isnan(y) | (!whole & __is_positive(-x));
    bool one = ((y == 0) & !isnan(y)) | (as_igentype(x) == as_igentype((gentype)1));
    return one ? 1 : invalid ? __NAN : result;
}

gentype __powr(gentype x, gentype y) {
    gentype result = __ordinary_power(x, y, 0);
    if (__FINITE_MATH) return __magnitude_power(x, y, result);
    if (__is_positive_normal(x) & __is_below(y, 0x1p70f)) return result;
    bool invalid = isnan(x) | isnan(y) | (signbit(x) & !__is_zero(x));
    bool indeterminate = (__is_zero(y) & !__is_positive(x)) | ((x == 1) & isinf(y));
    return invalid | indeterminate ? __NAN : __magnitude_power(x, y, result);
}

// A float holds too few bits for n, but enough for n less its low byte.
gentype __pown(gentype x, int n) {
    gentype y = n, result = __magnitude_power(x, y, __ordinary_power(x, y, ((n & ~255) - y) + (n & 255)));
    return n == 0 ? 1 : copysign(__unless_nan(x, result), n & 1 ? x : 0);
}

gentype __rootn(gentype x, int n) {
    gentype y = __rough_reciprocal((gentype)n), result = __ordinary_power(x, y, __residual((gentype)1, y, n) * y);
    result = __unless_nan(x, __magnitude_power(x, y, result));
    bool invalid = (n == 0) | (signbit(x) & !__is_zero(x));
    return n & 1 ? copysign(result, x) : invalid ? __NAN : result;
}

// Newton steps on m in [1, 8), each of which gains as many bits as the hardware's m^(-1/3) has.
gentype __cbrt(gentype x) {
    int exponent = __exponent(x), third = (int)((uint)(exponent + 1200) * 43691 >> 17) - 400;
    gentype m = __times_power_of_two(__mantissa(x), exponent - 3 * third);
    gentype inverse = native_exp2(native_log2((float)m) * -0.33333334f), square = inverse * inverse;
    gentype root = m * square, slope = square * 0.33333334f;
    root = mad(mad(-root * root, root, m), slope, root);
    if (sizeof(gentype) == 8) root = mad(mad(-root * root, root, m), slope, root);
    return __is_ordinary(x) ? __times_sign(__times_power_of_two(root, third), x) : x;
}

gentype __hypot(gentype x, gentype y) {
    int field = (int)(max(__magnitude(x), __magnitude(y)) >> __FRACTION_BITS);
    int exponent = clamp(field - __BIAS, 1 - __BIAS, __BIAS - 1);
    gentype a = __times_power_of_two(x, -exponent), b = __times_power_of_two(y, -exponent);
    gentype result = __times_power_of_two(__sqrt(mad(a, a, b * b)), exponent);
    return !__FINITE_MATH && isinf(x) | isinf(y) ? __INFINITY : result;
}
