// Sine, cosine and tangent. Each writes |x| as a number of quarter turns plus r with |r| near or below
// pi / 4. Modest arguments subtract pi / 2 in parts whose multiples are exact (Cody and Waite); the others
// multiply, in integers, by just those bits of 2 / pi that matter at their exponent (Payne and Hanek).

// Reduces a, given four words of 2 / pi from `shift` bits before the one that is worth 2 quarter turns.
gentype __reduce_with_bits(gentype a, ugentype w0, ugentype w1, ugentype w2, ugentype w3, int shift,
                           int *quarters) {
    int width = 8 * sizeof(gentype), back = width - 1 - shift;
    w0 = w0 << shift | w1 >> 1 >> back;
    w1 = w1 << shift | w2 >> 1 >> back;
    w2 = w2 << shift | w3 >> 1 >> back;
    ugentype unit = (ugentype)1 << __FRACTION_BITS, m = (as_ugentype(a) & (unit - 1)) | unit;
    ugentype below = mul_hi(m, w2), low = m * w1 + below;
    // Both words are read as signed, so each rounds the one above it.
    ugentype high = m * w0 + mul_hi(m, w1) + (low < below) + (low >> (width - 1));
    *quarters = (int)(((high >> (width - 3)) + 1) >> 1);
    igentype fraction = (igentype)(high << 2) >> 2;
    gentype word = sizeof(gentype) == 4 ? 0x1p-32f : 0x1p-64f, head = __leading_half((gentype)fraction);
    gentype tail = mad((gentype)(igentype)low, word, (gentype)(fraction - (igentype)head));
    gentype rest = mad(tail, (gentype)__HALF_PI, head * __half_pi_tail(a));
    return mad(head, __leading_half((gentype)__HALF_PI), rest) * (4 * word);
}

// The tables begin at the bit that 2^12 needs.
float __reduce_large(float a, int *quarters) {
    int first = (as_int(a) >> 23) - (127 + 12);
    uint4 words = __two_over_pi_words(first >> 5);
    return __reduce_with_bits(a, words.x, words.y, words.z, words.w, first & 31, quarters);
}

double __reduce_large(double a, int *quarters) {
    int first = (int)(as_long(a) >> 52) - (1023 + 12);
    constant ulong *words = __TWO_OVER_PI_BITS + (first >> 6);
    return __reduce_with_bits(a, words[0], words[1], words[2], words[3], first & 63, quarters);
}

// Returns r for |x|, or NaN if x is not finite. Only the low two bits of the quarter turns count.
gentype __reduce_angle(gentype x, int *quarters) {
    gentype a = fabs(x), shifted = __shifted(a, __TWO_OVER_PI);
    gentype limit = sizeof(gentype) == 4 ? (__FUSED_FMA ? 0x1p17f : 0x1.8p12f)
                                         : (__FUSED_FMA ? 0x1p30f : 0x1.8p22f);
    gentype r = __FUSED_FMA
        ? __fused_minus_half_pi_times(a, __unshifted(shifted))
        : __minus_half_pi_times(a, __unshifted(shifted));
    *quarters = (int)as_igentype(shifted);
    if (as_igentype(a) >= as_igentype(limit)) {
        r = __reduce_large(a, quarters);
        if (!isfinite(x)) r = __NAN;
    }
    return r;
}

// The same for the angle |x| * pi. Taking out whole turns and then quarter turns is exact.
gentype __reduce_half_turns(gentype x, int *quarters) {
    gentype a = fabs(x);
    a = mad(floor(0.5f * a), -2, a);
    gentype shifted = __shifted(a, 2);
    *quarters = (int)as_igentype(shifted);
    return isfinite(x) ? mad(__unshifted(shifted), -0.5f, a) * (gentype)__PI : __NAN;
}

// sin(r + quarters * pi / 2).
gentype __reduced_sin(gentype r, int quarters) {
    gentype z = r * r, sine = mad(r * z, __sin_series(z), r), cosine = mad(z, __cos_series(z), 1);
    gentype sign = as_gentype((ugentype)quarters << (8 * sizeof(gentype) - 2));
    return __times_sign(quarters & 1 ? cosine : sine, sign);
}

// tan(r + quarters * pi / 2), where r is not zero at a pole.
gentype __reduced_tan(gentype r, int quarters) {
    gentype z = r * r, tangent = mad(r * z, __tan_series(z), r), cotangent = __reciprocal(tangent);
    return quarters & 1 ? -cotangent : tangent;
}

gentype __sin(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_sin((float)x);
    int quarters;
    gentype r = __reduce_angle(x, &quarters);
    return __times_sign(__reduced_sin(r, quarters), x);
}

gentype __cos(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return native_cos((float)x);
    int quarters;
    gentype r = __reduce_angle(x, &quarters);
    return __reduced_sin(r, quarters + 1);
}

gentype __sincos(gentype x, gentype *cosine) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) {
        *cosine = __cos(x);
        return __sin(x);
    }
    int quarters;
    gentype r = __reduce_angle(x, &quarters);
    *cosine = __reduced_sin(r, quarters + 1);
    return __times_sign(__reduced_sin(r, quarters), x);
}

gentype __tan(gentype x) {
    if (__RELAXED_MATH && sizeof(gentype) == 4) return __sin(x) / __cos(x);
    int quarters;
    gentype r = __reduce_angle(x, &quarters);
    return __times_sign(__reduced_tan(r, quarters), x);
}

gentype __positive_if_zero(gentype x) { return __is_zero(x) ? 0 : x; }

gentype __sinpi(gentype x) {
    int quarters;
    gentype r = __reduce_half_turns(x, &quarters);
    return __times_sign(__positive_if_zero(__reduced_sin(r, quarters)), x);
}

gentype __cospi(gentype x) {
    int quarters;
    gentype r = __reduce_half_turns(x, &quarters);
    return __positive_if_zero(__reduced_sin(r, quarters + 1));
}

gentype __tanpi(gentype x) {
    int quarters;
    gentype r = __reduce_half_turns(x, &quarters), result = __reduced_tan(r, quarters);
    if (__is_zero(r)) result = __times_sign((gentype)(quarters & 1 ? __INFINITY : 0), quarters & 2 ? -1 : 1);
    return __times_sign(result, x);
}
