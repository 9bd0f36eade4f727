// Exponentials and hyperbolic functions. Each writes its argument as n * ln 2 + r with |r| <= ln 2 / 2,
// takes e^r from one polynomial, and scales by 2^n.

// x * factor plus a number so large that the sum is rounded to an integer, which lies in its low bits.
gentype __shifted(gentype x, gentype factor) {
    return mad(x, factor, sizeof(gentype) == 4 ? 0x1.8p23f : 0x1.8p52f);
}

gentype __unshifted(gentype shifted) { return shifted - (sizeof(gentype) == 4 ? 0x1.8p23f : 0x1.8p52f); }

int __shifted_integer(gentype shifted) {
    return (int)as_igentype(shifted) - (sizeof(gentype) == 4 ? 0x4b400000 : 0);
}

// e^r - 1 for a reduced r.
gentype __reduced_expm1(gentype r) { return mad(r * r, __exp_series(r), r); }

// e^r * 2^n for a reduced r and the n of `shifted`, if that is normal.
gentype __normal_exp(gentype r, gentype shifted) {
    return as_gentype(as_ugentype(1 + __reduced_expm1(r)) + (as_ugentype(shifted) << __FRACTION_BITS));
}

// The same for any n, or NaN. Two factors overflow and underflow as the device does; beyond them r is not used.
gentype __reduced_exp(gentype r, gentype shifted) {
    gentype result = __normal_exp(r, shifted), n = __unshifted(shifted);
    if (!__is_below(n, __BIAS - 1)) {
        int whole = __shifted_integer(shifted);
        result = __times_power_of_two(1 + __reduced_expm1(r), whole >> 1);
        result = __times_power_of_two(result, whole - (whole >> 1));
        if (!__is_below(n, 1.5f * __BIAS)) result = __unless_nan(n, signbit(n) ? 0 : __INFINITY);
    }
    return result;
}

// e^(x + rest) * 2^doublings, for a tiny rest. A rest of -0 costs nothing, as adding it changes no number.
gentype __exp_scaled(gentype x, gentype rest, gentype doublings) {
    gentype shifted = __shifted(x, __LOG2_E);
    return __reduced_exp(__minus_ln2_times(x, __unshifted(shifted)) + rest, shifted + doublings);
}

// The result, or x if that is NaN.
gentype __unless_nan(gentype x, gentype result) { return !__FINITE_MATH && isnan(x) ? x : result; }

// Near zero OpenCL's relaxed limit is a little tighter than what Vulkan promises of the hardware.
gentype __relaxed_exp(gentype r, gentype hardware) {
    gentype near_zero = 1 + __reduced_expm1(r);
    return fabs(r) < 0.3467f ? near_zero : hardware;
}

gentype __exp(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return __relaxed_exp(x, native_exp((float)x));
    return __exp_scaled(x, -0.0f, -0.0f);
}

gentype __exp2(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4)
        return __relaxed_exp(x * (gentype)__LN2, native_exp2((float)x));
    gentype shifted = __shifted(x, 1);
    return __reduced_exp((x - __unshifted(shifted)) * (gentype)__LN2, shifted);
}

gentype __exp10(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_exp2((float)x * (float)__LOG2_10);
    gentype shifted = __shifted(x, __LOG2_10);
    return __reduced_exp(__minus_log10_2_times(x, __unshifted(shifted)) * (gentype)__LN10, shifted);
}

// 2^n (e^r - 1) + (2^n - 1), formed at half its size so that 2^n may be just out of range.
gentype __expm1(gentype x) {
    gentype a = clamp(x, -40, sizeof(gentype) == 4 ? 89 : 710);
    gentype shifted = __shifted(a, __LOG2_E);
    gentype reduced = __reduced_expm1(__minus_ln2_times(a, __unshifted(shifted)));
    int n = __shifted_integer(shifted);
    gentype power = __times_power_of_two((gentype)1, n - 1);
    return __unless_nan(x, copysign(n == 0 ? reduced : 2 * mad(power, reduced, power - 0.5f), x));
}

// e^a / 2, which is finite a little further than e^a.
gentype __half_of_exp(gentype a) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_exp2(mad((float)a, (float)__LOG2_E, -1.0f));
    return __exp_scaled(a, -0.0f, -1);
}

gentype __cosh(gentype x) {
    gentype h = __half_of_exp(fabs(x));
    return mad(__reciprocal(min(h, 0x1p60f)), 0.25f, h);
}

gentype __sinh(gentype x) {
    gentype a = fabs(x), z = a * a, h = __half_of_exp(a);
    gentype small = mad(a * z, __sinh_series(z), a);
    gentype large = mad(__rough_reciprocal(min(h, 0x1p60f)), -0.25f, h);
    return __unless_nan(x, copysign(a < 1 ? small : large, x));
}

gentype __tanh(gentype x) {
    gentype a = min(fabs(x), 20), z = a * a;
    gentype small = mad(a * z, __tanh_series(z), a);
    gentype shifted = __shifted(2 * a, __LOG2_E);
    gentype growth = __RELAXED_MATH && sizeof(gentype) == 4
        ? native_exp2((float)a * (float)(2 * __LOG2_E))
        : __normal_exp(__minus_ln2_times(2 * a, __unshifted(shifted)), shifted);
    gentype large = mad(__rough_reciprocal(growth + 1), -2, 1);
    return __unless_nan(x, copysign(a < 0.625f ? small : large, x));
}
