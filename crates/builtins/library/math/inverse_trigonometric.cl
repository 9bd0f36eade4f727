// Inverse sine, cosine and tangent, in radians and in half turns. The helpers take the unit as the size
// of a radian and of a right angle in it, so that right angles come out exact in half turns.

// For a in [0, 1]: asin(a) if a is small, and else acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
gentype __reduced_asin(gentype a, bool small) {
    gentype z = small ? a * a : mad(a, -0.5f, 0.5f), root = __sqrt(z), s = small ? a : root;
    return mad(s * z, __asin_series(z), s);
}

gentype __nan_beyond_one(gentype x, gentype result) {
    return !__FINITE_MATH && __magnitude(x) > as_igentype((gentype)1) ? __NAN : result;
}

gentype __asin_in(gentype x, gentype radian, gentype right_angle) {
    bool small = fabs(x) < 0.5625f;
    gentype angle = __reduced_asin(fabs(x), small);
    return __nan_beyond_one(x, copysign(small ? angle * radian : mad(angle, -2 * radian, right_angle), x));
}

gentype __acos_in(gentype x, gentype radian, gentype right_angle) {
    bool small = fabs(x) < 0.5625f;
    gentype angle = __times_sign(__reduced_asin(fabs(x), small), x);
    gentype start = small ? right_angle : signbit(x) ? 2 * right_angle : 0;
    return __nan_beyond_one(x, mad(angle, small ? -radian : 2 * radian, start));
}

// atan(t) for t in [0, 1], or atan(1 / t) if steep.
gentype __reduced_atan(gentype t, bool steep, gentype radian, gentype right_angle) {
    gentype z = t * t, angle = mad(t * z, __atan_series(z), t) * radian;
    return steep ? right_angle - angle : angle;
}

gentype __atan_in(gentype x, gentype radian, gentype right_angle) {
    gentype a = min(fabs(x), 0x1p60f), inverse = __rough_reciprocal(a);
    return __unless_nan(x, copysign(__reduced_atan(a > 1 ? inverse : a, a > 1, radian, right_angle), x));
}

gentype __atan2_in(gentype y, gentype x, gentype radian, gentype right_angle) {
    bool steep = __magnitude(y) > __magnitude(x);
    gentype near = fabs(steep ? x : y), far = fabs(steep ? y : x);
    // A device may flush a denormal divisor. The bits of two denormals have the ratio of their values.
    if (__top_word(far) >> __FRACTION_BITS % 32 == 0) {
        near = __magnitude(steep ? x : y);
        far = __magnitude(steep ? y : x);
    }
    gentype angle = __reduced_atan(__divide(near, far), steep, radian, right_angle);
    if (__magnitude(x) == __magnitude(y)) angle = 0.5f * right_angle;
    if (__is_zero(far)) angle = 0;
    if (signbit(x)) angle = 2 * right_angle - angle;
    return __unless_nan(x, __unless_nan(y, copysign(angle, y)));
}

gentype __asin(gentype x) { return __asin_in(x, 1, __HALF_PI); }
gentype __acos(gentype x) { return __acos_in(x, 1, __HALF_PI); }
gentype __atan(gentype x) { return __atan_in(x, 1, __HALF_PI); }
gentype __atan2(gentype y, gentype x) { return __atan2_in(y, x, 1, __HALF_PI); }

gentype __asinpi(gentype x) { return __asin_in(x, __ONE_OVER_PI, 0.5f); }
gentype __acospi(gentype x) { return __acos_in(x, __ONE_OVER_PI, 0.5f); }
gentype __atanpi(gentype x) { return __atan_in(x, __ONE_OVER_PI, 0.5f); }
gentype __atan2pi(gentype y, gentype x) { return __atan2_in(y, x, __ONE_OVER_PI, 0.5f); }
