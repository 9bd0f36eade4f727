// The half_ functions: float, to 8192 ulp, with the special values of the full functions. The hardware's
// exp2 is good enough. Its logarithm near 1 and its sine near zero are not, as their errors are absolute.

float __half_exp2(float x) { return __unless_nan(x, x < 128 ? native_exp2(max(x, -200.0f)) : __INFINITY); }
float __half_exp(float x) { return __half_exp2(x * (float)__LOG2_E); }
float __half_exp10(float x) { return __half_exp2(x * (float)__LOG2_10); }

float __half_divide(float x, float y) { return __divide(x, y); }
float __half_powr(float x, float y) { return __powr(x, y); }
float __half_recip(float x) { return __divide(1.0f, x); }
float __half_cos(float x) { return __cos(x); }
float __half_log(float x) { return __log(x); }
float __half_log10(float x) { return __log10(x); }
float __half_log2(float x) { return __log2(x); }
float __half_rsqrt(float x) { return __rsqrt(x); }
float __half_sin(float x) { return __sin(x); }
float __half_sqrt(float x) { return __sqrt(x); }
float __half_tan(float x) { return __tan(x); }
