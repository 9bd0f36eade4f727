// Remainders, exactly: long division of the significands, many bits at a step. Floating point guesses
// each digit to within one, and wrapping integer arithmetic gives the signed remainder that it leaves.

// x - n * y, where n is x / y rounded to nearest (ties to even) or else toward zero.
gentype __remainder_by(gentype x, gentype y, bool nearest, int *quotient) {
    *quotient = 0;
    if (!isfinite(x) || isnan(y) || __is_zero(y)) return __NAN;
    // The divisor has one more bit, so that an x between y / 2 and y needs no case of its own.
    int exponent = __exponent(y) - 1, places = __exponent(x) - exponent;
    if (places < 0 || __is_zero(x) || isinf(y)) return x;
    igentype rest = __significand(x), divisor = 2 * __significand(y);
    gentype inverse = __rough_reciprocal((gentype)divisor);
    ugentype n = 0;
    do {
        int step = min(places, __FRACTION_BITS - 4);
        ugentype digit = (igentype)rint(__times_power_of_two((gentype)rest * inverse, step));
        rest = ((ugentype)rest << step) - digit * divisor;
        n = (n << step) + digit;
        places -= step;
    } while (places > 0);
    if (rest < 0) {
        rest += divisor;
        n--;
    }
    if (nearest && 2 * rest + (igentype)(n & 1) > divisor) {
        rest -= divisor;
        n++;
    }
    int low_bits = n & 127;
    *quotient = signbit(x) == signbit(y) ? low_bits : -low_bits;
    return __times_sign(__ldexp((gentype)rest, exponent - __FRACTION_BITS), x);
}

// Where fma is fused, a small quotient that is near enough leaves an exact remainder in one step.
gentype __fmod(gentype x, gentype y) {
    if (__FUSED_FMA) {
        gentype a = fabs(x), b = fabs(y), n = __unshifted(__shifted(a, __rough_reciprocal(b)));
        if (native_fma(-n, b, a) < 0) n -= 1;
        bool small = __is_below(n, (igentype)1 << (__FRACTION_BITS - 4));
        if (small & __is_moderate(x) & __is_moderate(y)) return copysign(native_fma(-n, b, a), x);
    }
    int quotient;
    return __remainder_by(x, y, false, &quotient);
}

gentype __remainder(gentype x, gentype y) {
    int quotient;
    return __remainder_by(x, y, true, &quotient);
}

gentype __remquo(gentype x, gentype y, int *quotient) { return __remainder_by(x, y, true, quotient); }
