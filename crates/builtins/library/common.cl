// The common functions that are too rare to expand in place.

// Half computes in float, where the factor is accurate enough for one rounding to decide the result.
half __degrees(half x) { return (half)degrees((float)x); }
float __degrees(float x) { return x * 0x1.ca5dc2p+5f; }
double __degrees(double x) { return x * 0x1.ca5dc1a63c1f8p+5; }

half __radians(half x) { return (half)radians((float)x); }
float __radians(float x) { return x * 0x1.1df46ap-6f; }
double __radians(double x) { return x * 0x1.1df46a2529d39p-6; }

gentype __sign(gentype x) {
    gentype magnitude = as_ugentype(fabs(x)) == 0 ? (gentype)0 : (gentype)1;
    return isnan(x) ? (gentype)0 : copysign(magnitude, x);
}

gentype __smoothstep(gentype edge0, gentype edge1, gentype x) {
    gentype t = clamp((x - edge0) / (edge1 - edge0), (gentype)0, (gentype)1);
    return t * t * mad((gentype)-2, t, (gentype)3);
}
