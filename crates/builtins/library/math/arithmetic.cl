// Division, square roots and fma, from operations that Vulkan makes exact and rough float seeds.
//
// `mad` may or may not be fused, so a product is relied on to be exact only when its factors are short.

// x rounded to `count` significant bits. The product of two such numbers is exact if both counts fit.
gentype __leading_bits(gentype x, int count) {
    ugentype half_unit = (ugentype)1 << (__FRACTION_BITS - count);
    return as_gentype((as_ugentype(x) + half_unit) & -2 * half_unit);
}

gentype __leading_half(gentype x) { return __leading_bits(x, (__FRACTION_BITS + 1) / 2); }

// a * b - product exactly, where the product is a * b rounded (Dekker).
gentype __product_error(gentype a, gentype b, gentype product) {
    if (__FUSED_FMA) return native_fma(a, b, -product);
    gentype a_head = __leading_half(a), a_tail = a - a_head;
    gentype b_head = __leading_half(b), b_tail = b - b_head;
    return mad(a_tail, b_tail, mad(a_tail, b_head, mad(a_head, b_tail, mad(a_head, b_head, -product))));
}

// a + b - sum exactly, where the sum is a + b rounded (Knuth).
gentype __sum_error(gentype a, gentype b, gentype sum) {
    gentype b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
}

// c - a * b with one rounding, where the two nearly cancel.
gentype __residual(gentype c, gentype a, gentype b) {
    if (__FUSED_FMA) return native_fma(-a, b, c);
    gentype product = a * b;
    return (c - product) - __product_error(a, b, product);
}

// 1 / x to 2.5 ulp, for |x| within 2^-126 to 2^126.
gentype __rough_reciprocal(gentype x) {
    if (__IEEE_DIVIDE_SQRT) return 1 / x;
    gentype seed = 1.0f / (float)x;
    if (sizeof(gentype) == 4) return seed;
    gentype error = mad(-x, seed, 1);
    return mad(seed, mad(error, error, error), seed);
}

// a / b to 1.5 ulp (half an ulp if mad fuses), for a finite quotient and b as above.
gentype __quotient(gentype a, gentype b) {
    if (__IEEE_DIVIDE_SQRT) return a / b;
    gentype inverse = __rough_reciprocal(b), q = a * inverse;
    return mad(mad(-b, q, a), inverse, q);
}

gentype __reciprocal(gentype x) { return __quotient((gentype)1, x); }

// Whether x is so far inside the range that no step of a division overflows or underflows.
bool __is_moderate(gentype x) {
    gentype bound = sizeof(gentype) == 4 ? 0x1p40f : 0x1p120f;
    uint low = 2 * __top_word(1 / bound);
    return 2 * __top_word(x) - low < 2 * __top_word(bound) - low;
}

// a / b correctly rounded, for moderate numbers. Given the correctly rounded reciprocal, one fused step is
// enough (Markstein). Newton's step gives that reciprocal unless every bit of b is set, when it is odd.
// Otherwise the exact remainder says whether a neighbour of the quotient is nearer.
gentype __moderate_divide(gentype a, gentype b) {
    if (sizeof(gentype) == 8 && __FUSED_FMA) {
        gentype inverse = __rough_reciprocal(b);
        inverse = native_fma(native_fma(-b, inverse, 1), inverse, inverse);
        inverse = as_gentype(as_ugentype(inverse) | (~as_ugentype(b) << 12 == 0));
        gentype q = a * inverse;
        return native_fma(native_fma(-b, q, a), inverse, q);
    }
    gentype q = __quotient(fabs(a), fabs(b)), rest = __residual(fabs(a), q, fabs(b));
    gentype next = as_gentype(as_igentype(q) + (rest > 0 ? 1 : -1));
    return __times_sign(__times_sign(2 * fabs(rest) > fabs((next - q) * b) ? next : q, a), b);
}

gentype __rounded_divide(gentype x, gentype y) {
    if (__is_moderate(x) & __is_moderate(y)) return __moderate_divide(x, y);
    gentype a = __mantissa(x), b = __mantissa(y), q = __moderate_divide(a, b), rest = __residual(a, q, b);
    q = __round_scaled(q, (rest > 0) - (rest < 0), __exponent(x) - __exponent(y));
    bool huge = isinf(x) | __is_zero(y), tiny = __is_zero(x) | isinf(y);
    q = __times_sign(__times_sign(huge ? __INFINITY : tiny ? 0 : q, x), y);
    return isnan(x) | isnan(y) | (huge & tiny) ? __NAN : q;
}

double __divide(double x, double y) { return __IEEE_DIVIDE_SQRT ? x / y : __rounded_divide(x, y); }

float __divide(float x, float y) {
    if (__IEEE_DIVIDE_SQRT) return x / y;
    if (__CORRECTLY_ROUNDED) return __rounded_divide(x, y);
    if (__RELAXED_MATH) return x / y;
    // Brings the divisor into the range where the hardware is accurate.
    float factor = fabs(y) > 0x1p126f ? 0.25f : 1.0f;
    if (!__FLUSH_DENORMALS && fabs(y) < 0x1p-126f) factor = 0x1p24f;
    return (x * factor) / (y * factor);
}

// A positive x is m * 4^n with m in [1, 4). This is n, as the bits to add to a number to multiply it by 2^n.
igentype __root_scale(gentype x) {
    return (__normal_bits(x) - as_igentype((gentype)1)) >> (__FRACTION_BITS + 1) << __FRACTION_BITS;
}

gentype __root_mantissa(gentype x) { return as_gentype(__normal_bits(x) - 2 * __root_scale(x)); }

// 1 / sqrt(m) for m in [1, 4). The seed's square is exact in double.
gentype __reduced_rsqrt(gentype m) {
    gentype seed = native_rsqrt((float)m);
    if (sizeof(gentype) == 4) return seed;
    gentype error = mad(-m, seed * seed, 1);
    return mad(seed * error, mad(error, 0.375f, 0.5f), seed);
}

// Correctly rounded, for a positive x: m lies between (root - ulp/2)^2 and (root + ulp/2)^2.
gentype __rounded_sqrt(gentype x) {
    gentype m = __root_mantissa(x), inverse = __reduced_rsqrt(m), root = m * inverse;
    root = max(mad(mad(-root, root, m), 0.5f * inverse, root), 1);
    gentype rest = __residual(m, root, root), bound = __times_power_of_two(root, -__FRACTION_BITS);
    return as_gentype(as_igentype(root) + (rest > bound) - (rest <= -bound) + __root_scale(x));
}

// sqrt of what is not a positive number, which includes a denormal that is being flushed.
gentype __sqrt_of_special(gentype x) {
    bool zero = __FLUSH_DENORMALS && sizeof(gentype) == 4 ? __magnitude(x) < 0x00800000 : __is_zero(x);
    gentype signed_zero = copysign((gentype)0, x);
    return zero ? signed_zero : as_igentype(x) < 0 ? __NAN : x;
}

double __sqrt(double x) {
    if (__IEEE_DIVIDE_SQRT) return native_sqrt(x);
    if (!__is_positive(x)) return __sqrt_of_special(x);
    return __rounded_sqrt(x);
}

// Vulkan's own sqrt may be 4.5 ulp out, so this takes one Newton step from rsqrt.
float __sqrt(float x) {
    if (__IEEE_DIVIDE_SQRT) return native_sqrt(x);
    if (__CORRECTLY_ROUNDED) return __is_positive(x) ? __rounded_sqrt(x) : __sqrt_of_special(x);
    float inverse = native_rsqrt(x), root = x * inverse;
    root = mad(root, mad(-root, 0.5f * inverse, 0.5f), root);
    if (!__is_positive_normal(x)) {
        root = __FINITE_MATH ? 0 : __sqrt_of_special(x);
        if (!__FLUSH_DENORMALS && as_uint(x) - 1 < 0x007fffff) root = __rounded_sqrt(x);
    }
    return root;
}

gentype __rsqrt(gentype x) {
    if (__IEEE_DIVIDE_SQRT) return 1 / native_sqrt(x);
    gentype inverse = sizeof(gentype) == 4 && __FLUSH_DENORMALS
        ? native_rsqrt((float)x)
        : as_gentype(as_igentype(__reduced_rsqrt(__root_mantissa(x))) - __root_scale(x));
    bool positive = sizeof(gentype) == 4 && __FLUSH_DENORMALS ? __is_positive_normal(x) : __is_positive(x);
    if (!__FINITE_MATH && !positive) {
        // Zero and infinity change places.
        gentype root = __sqrt_of_special(x);
        inverse = isnan(root) ? root : as_gentype(as_igentype(root) ^ as_igentype((gentype)__INFINITY));
    }
    return inverse;
}

// a + b rounded to odd, which a second and coarser rounding treats as it would the exact sum.
gentype __sum_to_odd(gentype a, gentype b) {
    gentype sum = a + b, error = __sum_error(a, b, sum);
    igentype toward_zero = as_igentype(sum) - signbit(__times_sign(error, sum));
    return error == 0 ? sum : as_gentype(toward_zero | 1);
}

// Boldo and Melquiond's algorithm on the mantissas. An addend far below the product only breaks ties.
gentype __emulated_fma(gentype x, gentype y, gentype z) {
    if (!(__is_ordinary(x) && __is_ordinary(y))) {
        bool zero_product = isfinite(x) && isfinite(y);
        if (zero_product && !__is_zero(z)) return z;
        gentype a = __is_ordinary(x) ? copysign((gentype)1, x) : x;
        gentype b = __is_ordinary(y) ? copysign((gentype)1, y) : y;
        return a * b + z;
    }
    int exponent = __exponent(x) + __exponent(y), gap = __exponent(z) - exponent;
    if (!isfinite(z) || (!__is_zero(z) && gap > __FRACTION_BITS + 4)) return z;
    gentype a = __times_sign(__mantissa(x), x), b = __times_sign(__mantissa(y), y);
    gentype c = __times_power_of_two(__times_sign(__mantissa(z), z), max(gap, -2 * __FRACTION_BITS - 6));
    if (__is_zero(z)) c = 0;
    gentype product = a * b, head = product + c;
    gentype tail = __sum_to_odd(__sum_error(product, c, head), __product_error(a, b, product));
    gentype sum = head + tail, error = __times_sign(__sum_error(head, tail, sum), sum);
    return sum == 0 ? 0 : __round_scaled(sum, (error > 0) - (error < 0), exponent);
}

// Most devices fuse, and each treats all exact Fma instructions alike, so one of them is tried on a
// value that no compiler can fold. It depends on no argument: a kernel tries it once.
gentype __fma(gentype x, gentype y, gentype z) {
    if (__FUSED_FMA) return native_fma(x, y, z);
    gentype probe = as_gentype(as_ugentype((gentype)1) + 1 + ((uint)get_local_id(0) & 2));
    if (native_fma(probe, probe, -(probe * probe)) > 0) return native_fma(x, y, z);
    return __emulated_fma(x, y, z);
}
