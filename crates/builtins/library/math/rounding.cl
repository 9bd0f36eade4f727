// Rounding to integers, and choosing between two numbers. All are exact.

double __trunc(double x) { return copysign(floor(fabs(x)), x); }

double __rint(double x) { return fabs(x) < 0x1p52 ? copysign((fabs(x) + 0x1p52) - 0x1p52, x) : x; }

gentype __round(gentype x) {
    gentype whole = trunc(x);
    return copysign(fabs(whole) + (fabs(x - whole) >= 0.5f ? 1.0f : 0.0f), x);
}

gentype __modf(gentype x, gentype *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - *whole, x);
}

// Written for half too: the bound below 1 belongs to the type.
gentype __fract(gentype x, gentype *whole) {
    *whole = floor(x);
    gentype part = min(x - *whole, as_gentype((igentype)(as_igentype((gentype)1) - 1)));
    if (__FINITE_MATH) return part;
    gentype zero = as_gentype((igentype)(as_igentype(x) & ~((ugentype)-1 >> 1)));
    return isnan(x) ? x : isinf(x) || x == 0 ? zero : part;
}

gentype __fdim(gentype x, gentype y) {
    gentype excess = x > y ? x - y : 0;
    if (__FINITE_MATH) return excess;
    return isnan(x) || isnan(y) ? (gentype)__NAN : excess;
}

gentype __maxmag(gentype x, gentype y) {
    igentype a = __magnitude(x), b = __magnitude(y);
    return isnan(x) ? y : isnan(y) || a > b || (a == b && signbit(y)) ? x : y;
}

// NaN has the greatest magnitude, so it loses without a test.
gentype __minmag(gentype x, gentype y) {
    igentype a = __magnitude(x), b = __magnitude(y);
    return a < b || (a == b && signbit(x)) ? x : y;
}
