// Powers and roots. x^y is 2^(y log2 x), and the logarithm's error is magnified by up to the range of
// exponents, so it is kept as a short head and a tail. Products of heads are exact without a fused mad.

// |x|^(y + y_rest) for an ordinary x and a tiny rest.
gentype __precise_power(gentype x, gentype y, gentype y_rest) {
    // log(1 + f) = 2 atanh(s) + 2 atanh(d), where s is f / (2 + f) cut so short that its cube is exact.
    gentype e, f = __log_reduce(x, &e), f_head = __leading_half(f);
    gentype s = __leading_bits((gentype)((float)f / (float)(2 + f)), (__FRACTION_BITS + 1) / 3);
    gentype d = mad(s, f_head - f, mad(-s, f_head, f - 2 * s)) * __rough_reciprocal(mad(-f, s, 2 + f));
    gentype z = s * s, cube = z * s, rest = mad(cube * z, __pow_series(z), d * mad(d, d, 3));

    // 3s + s^3 + rest is 3/2 of log(1 + f).
    gentype sum_head = __leading_half(mad(s, 3, cube) + rest);
    gentype sum_tail = (mad(s, 3, -sum_head) + cube) + rest;
    gentype factor = (gentype)__POW_FACTOR, reduced_head = sum_head * __leading_half(factor);
    gentype reduced_tail = mad(sum_tail, factor, sum_head * __pow_factor_tail(x));
    gentype log_head = __leading_half(e + reduced_head);
    gentype log_tail = ((e - log_head) + reduced_head) + reduced_tail;

    // Beyond 2^70, y gives what an infinite y does.
    y = clamp(y, -0x1p70f, 0x1p70f);
    gentype y_head = __leading_half(y), head = y_head * log_head;
    gentype tail = mad((y - y_head) + y_rest, log_head, y * log_tail);
    gentype shifted = __shifted(clamp(head + tail, -1.5f * __BIAS, 1.5f * __BIAS), 1);
    gentype r = clamp((head - __unshifted(shifted)) + tail, -1, 1);
    return __reduced_exp(r * (gentype)__LN2, __shifted_integer(shifted));
}

// The same for any x but NaN, and a y that is not zero.
gentype __magnitude_power(gentype x, gentype y, gentype y_rest) {
    gentype result = __RELAXED_MATH && sizeof(gentype) == 4
        ? native_exp2((float)y * native_log2(fabs((float)x)))
        : __precise_power(x, y, y_rest);
    bool zero = __is_zero(x), negative_y = signbit(y);
    if (__FINITE_MATH) return zero ? 0 : result;
    return zero | isinf(x) ? (zero == negative_y ? __INFINITY : 0) : result;
}

// A rest of -0 costs nothing, as adding it changes no number.
gentype __pow(gentype x, gentype y) {
    gentype half_y = 0.5f * y;
    bool whole = trunc(y) == y, odd = whole & (trunc(half_y) != half_y);
    gentype result = copysign(__magnitude_power(x, y, -0.0f), odd ? x : 0);
    if (__FINITE_MATH) return y == 0 ? 1 : result;
    bool invalid = isnan(x) | isnan(y) | (!whole & __is_positive(-x));
    bool one = ((y == 0) & !isnan(y)) | (as_igentype(x) == as_igentype((gentype)1));
    return one ? 1 : invalid ? __NAN : result;
}

gentype __powr(gentype x, gentype y) {
    gentype result = __magnitude_power(x, y, -0.0f);
    if (__FINITE_MATH) return result;
    bool invalid = isnan(x) | isnan(y) | (signbit(x) & !__is_zero(x));
    bool indeterminate = (__is_zero(y) & !__is_positive(x)) | ((x == 1) & isinf(y));
    return invalid || indeterminate ? __NAN : result;
}

// A float holds too few bits for n, but enough for n less its low byte.
gentype __pown(gentype x, int n) {
    gentype y = n, result = __unless_nan(x, __magnitude_power(x, y, ((n & ~255) - y) + (n & 255)));
    return n == 0 ? 1 : copysign(result, n & 1 ? x : 0);
}

gentype __rootn(gentype x, int n) {
    gentype y = __rough_reciprocal((gentype)n);
    gentype result = __unless_nan(x, __magnitude_power(x, y, __residual((gentype)1, y, n) * y));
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
