/*!
[config]
name: math on constants and pairs
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: constants
kernel_name: constants
arg_out: 0 buffer float[44] 1.26610367 0.96242365 0.304692654 1.44363548 1.10714872 2.67794504 0.309519604 1.70997595 2 -2 1 -0.416146837 3.76219569 0.520499878 0.479500122 7.3890561 31.6227766 2.82842712 0.284025417 2 -2 2 1 -1 3.60555128 48 1.09861229 0.477121255 0.223143551 1.5849625 -3.375 7.59375 2.75567596 2 3 0.577350269 0.909297427 3.62686041 1.73205081 -2.18503986 0.462117157 -2 0.75 0.25 tolerance 16 ulp
[test]
name: sine and cosine
kernel_name: sine_and_cosine
arg_in: 1 buffer float[3] 0.5 1 1.25
arg_out: 0 buffer float[8] 0.479425539 0.877582562 0.540302306 0.841470985 0.315322362 1.83643364 2.22324428 2.2132916 tolerance 8 ulp
!*/
// Exercises: math builtins on constants, and the sine and cosine of one value.
kernel void constants(global float *out) {
    out[0] = acos(0.3f);
    out[1] = acosh(1.5f);
    out[2] = asin(0.3f);
    out[3] = asinh(2.0f);
    out[4] = atan(2.0f);
    out[5] = atan2(1.0f, -2.0f);
    out[6] = atanh(0.3f);
    out[7] = cbrt(5.0f);
    out[8] = ceil(1.25f);
    out[9] = copysign(2.0f, -1.0f);
    out[10] = cos(0.0f);
    out[11] = cos(2.0f);
    out[12] = cosh(2.0f);
    out[13] = erf(0.5f);
    out[14] = erfc(0.5f);
    out[15] = exp(2.0f);
    out[16] = exp10(1.5f);
    out[17] = exp2(1.5f);
    out[18] = expm1(0.25f);
    out[19] = fabs(-2.0f);
    out[20] = floor(-1.25f);
    out[21] = fmax(1.0f, 2.0f);
    out[22] = fmin(1.0f, 2.0f);
    out[23] = fmod(-7.0f, 3.0f);
    out[24] = hypot(2.0f, 3.0f);
    out[25] = ldexp(3.0f, 4);
    out[26] = log(3.0f);
    out[27] = log10(3.0f);
    out[28] = log1p(0.25f);
    out[29] = log2(3.0f);
    out[30] = pow(-1.5f, 3.0f);
    out[31] = pown(1.5f, 5);
    out[32] = powr(1.5f, 2.5f);
    out[33] = rint(2.5f);
    out[34] = round(2.5f);
    out[35] = rsqrt(3.0f);
    out[36] = sin(2.0f);
    out[37] = sinh(2.0f);
    out[38] = sqrt(3.0f);
    out[39] = tan(2.0f);
    out[40] = tanh(0.5f);
    out[41] = trunc(-2.75f);
    out[42] = native_divide(3.0f, 4.0f);
    out[43] = native_recip(4.0f);
}

kernel void sine_and_cosine(global float *out, global const float *in) {
    float a = in[0], b = in[1], c = in[2];
    out[0] = sin(a);
    out[1] = cos(a);
    out[2] = cos(b);
    if (a > 0) out[3] = sin(b);
    if (a < 0) out[4] = sin(c);
    out[4] = cos(c);
    float3 v = (float3)(a, b, c);
    vstore3(cos(v) + 2 * sin(v), 0, out + 5);
}
