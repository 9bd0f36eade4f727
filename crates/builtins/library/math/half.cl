// The half type, through float, which holds every half as a normal number and has 13 bits to spare.
// fdim, fract and nextafter are not here: their templates serve half as they are.

half __acos(half x) { return __acos((float)x); }
half __acosh(half x) { return __acosh((float)x); }
half __acospi(half x) { return __acospi((float)x); }
half __asin(half x) { return __asin((float)x); }
half __asinh(half x) { return __asinh((float)x); }
half __asinpi(half x) { return __asinpi((float)x); }
half __atan(half x) { return __atan((float)x); }
half __atanh(half x) { return __atanh((float)x); }
half __atanpi(half x) { return __atanpi((float)x); }
half __cbrt(half x) { return __cbrt((float)x); }
half __cos(half x) { return __cos((float)x); }
half __cosh(half x) { return __cosh((float)x); }
half __cospi(half x) { return __cospi((float)x); }
half __erf(half x) { return __erf((float)x); }
half __erfc(half x) { return __erfc((float)x); }
half __expm1(half x) { return __expm1((float)x); }
half __lgamma(half x) { return __lgamma((float)x); }
half __log(half x) { return __log((float)x); }
half __log10(half x) { return __log10((float)x); }
half __log1p(half x) { return __log1p((float)x); }
half __log2(half x) { return __log2((float)x); }
half __logb(half x) { return __logb((float)x); }
half __round(half x) { return __round((float)x); }
half __rsqrt(half x) { return __rsqrt((float)x); }
half __sin(half x) { return __sin((float)x); }
half __sinh(half x) { return __sinh((float)x); }
half __sinpi(half x) { return __sinpi((float)x); }
half __sqrt(half x) { return __sqrt((float)x); }
half __tan(half x) { return __tan((float)x); }
half __tanh(half x) { return __tanh((float)x); }
half __tanpi(half x) { return __tanpi((float)x); }
half __tgamma(half x) { return __tgamma((float)x); }

half __atan2(half x, half y) { return __atan2((float)x, (float)y); }
half __atan2pi(half x, half y) { return __atan2pi((float)x, (float)y); }
half __fmod(half x, half y) { return __fmod((float)x, (float)y); }
half __hypot(half x, half y) { return __hypot((float)x, (float)y); }
half __maxmag(half x, half y) { return __maxmag((float)x, (float)y); }
half __minmag(half x, half y) { return __minmag((float)x, (float)y); }
half __pow(half x, half y) { return __pow((float)x, (float)y); }
half __powr(half x, half y) { return __powr((float)x, (float)y); }
half __remainder(half x, half y) { return __remainder((float)x, (float)y); }

half __ldexp(half x, int n) { return __ldexp((float)x, n); }
half __pown(half x, int n) { return __pown((float)x, n); }
half __rootn(half x, int n) { return __rootn((float)x, n); }

half __exp(half x) { return __half_exp((float)x); }
half __exp10(half x) { return __half_exp10((float)x); }
half __exp2(half x) { return __half_exp2((float)x); }
half __divide(half x, half y) { return (float)x / (float)y; }

int __ilogb(half x) { return __ilogb((float)x); }
half __frexp(half x, int *exponent) { return __frexp((float)x, exponent); }
half __lgamma_r(half x, int *sign) { return __lgamma_r((float)x, sign); }
half __remquo(half x, half y, int *quotient) { return __remquo((float)x, (float)y, quotient); }

half __modf(half x, half *whole) {
    float wide, part = __modf((float)x, &wide);
    *whole = wide;
    return part;
}

half __sincos(half x, half *cosine) {
    float wide, sine = __sincos((float)x, &wide);
    *cosine = wide;
    return sine;
}

// The product is exact in float.
half __fma(half x, half y, half z) {
    float product = (float)x * (float)y, sum = product + (float)z;
    return isfinite(sum) ? __sum_to_odd(product, (float)z) : sum;
}
