// The error function and the gamma function.

// erfc(a) for a >= 1/2. (1 + 2a) e^(a^2) erfc(a) stays near 1, and is one polynomial in (a - 3) / (a + 3)
// (Shepherd and Laframboise).
gentype __large_erfc(gentype a) {
    a = min(a, sizeof(gentype) == 4 ? 10.5f : 27.5f);
    gentype scaled = __quotient(__erfc_series(__quotient(a - 3, a + 3)), mad(a, 2, 1)), square = a * a;
    return scaled * __exp_scaled(-square, -__product_error(a, a, square), -0.0f);
}

gentype __small_erf(gentype x) { return x * __erf_series(x * x); }

// 1 - erfc needs erfc only to an absolute error, which the hardware's exp2 has for floats.
gentype __erf(gentype x) {
    gentype a = fabs(x), result;
    if (a < 1) result = __small_erf(a);
    else if (sizeof(gentype) == 4) result = 1 - native_exp2(__erfc_log2_series(min((float)a, 4.0f) - 1));
    else result = 1 - __large_erfc(a);
    return __unless_nan(x, copysign(result, x));
}

gentype __erfc(gentype x) {
    if (fabs(x) < 0.5f) return 1 - __small_erf(x);
    gentype result = __large_erfc(fabs(x));
    return __unless_nan(x, signbit(x) ? 2 - result : result);
}

// Gamma(x) for |x| < 12: the recurrence leads to 1 + r with |r| <= 1/2, by factors that are all exact.
gentype __small_gamma(gentype x) {
    gentype n = rint(x), r = x - n, product = 1;
    for (int k = min((int)n, 1); k < max((int)n, 1); k++) product *= r + k;
    gentype inverse = mad(r, __inverse_gamma_series(r), 1);
    return __divide(n > 0 ? product : 1, n > 0 ? inverse : inverse * product);
}

// What Stirling's formula, reflected for a negative x, has beside |x|^x e^-x / sqrt|x|. For |x| >= 12.
gentype __stirling_factor(gentype x) {
    gentype series = __stirling_series(__rough_reciprocal(min(fabs(x), 0x1p60f)));
    return x > 0 ? series : __quotient((gentype)__PI, series * __sinpi(x));
}

bool __is_gamma_pole(gentype x) { return x <= 0 && floor(x) == x; }

gentype __tgamma(gentype x) {
    if (isnan(x)) return x;
    if (__is_gamma_pole(x)) return x == 0 ? copysign((gentype)__INFINITY, x) : __NAN;
    if (fabs(x) < 12) return __small_gamma(x);
    // Beyond these bounds the result has left the range; within them half of the power is inside it.
    gentype bounded = sizeof(gentype) == 4 ? clamp(x, -44, 36) : clamp(x, -190, 180);
    gentype root = __precise_power(bounded, 0.5f * bounded, 0);
    gentype factor = __stirling_factor(x) * __rsqrt(fabs(bounded));
    return root * __exp_scaled(-bounded, -0.0f, -0.0f) * factor * root;
}

gentype __lgamma_r(gentype x, int *sign) {
    gentype a = fabs(x), n = rint(x);
    bool pole = __is_gamma_pole(x) && !isnan(x);
    *sign = pole ? 0 : x < 0 && 2 * floor(0.5f * x) != floor(x) ? -1 : 1;
    if (pole || !isfinite(x)) return isnan(x) ? x : __INFINITY;
    if (n == 1 || n == 2) {
        // Gamma(x) - 1 without cancellation, for the zeros at 1 and 2.
        gentype r = x - n, series = __inverse_gamma_series(r);
        return r == 0 ? 0 : __log1p_scaled(__quotient(r * ((n - 1) - series), mad(r, series, 1)), 0);
    }
    if (a < 0x1p-60f) return -__log(a);
    if (a < 12) return __log(fabs(__small_gamma(x)));
    return mad(x - 0.5f, __log(a) - 1, __log(fabs(__stirling_factor(x))) - 0.5f);
}

gentype __lgamma(gentype x) {
    int sign;
    return __lgamma_r(x, &sign);
}
