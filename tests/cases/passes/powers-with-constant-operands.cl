/*!
[config]
name: powers with constant operands
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: small exponents
kernel_name: small_exponents
arg_in: 1 buffer float[1] 1.75
arg_out: 0 buffer float[12] 1 1.75 3.0625 0.571428571 1 1.75 3.0625 0.571428571 1.75 0.571428571 -1.20507113 -16.4130859 tolerance 16 ulp
[test]
name: constant bases
kernel_name: constant_bases
arg_in: 1 buffer float[2] 2.5 inf
arg_out: 0 buffer float[5] 5.65685425 316.227766 15.5884573 1 0.037037037 tolerance 16 ulp
[test]
name: special values
kernel_name: special_values
arg_in: 1 buffer float[4] 0 -inf -3 nan
arg_out: 0 buffer int[8] 0 0 0 1 1 1 1 1
!*/
// Exercises: each exact rule for pow, pown and rootn, at ordinary and special values.
kernel void small_exponents(global float *out, global const float *in) {
    float x = in[0];
    float values[] = {pow(x, 0.0f), pow(x, 1.0f), pow(x, 2.0f), pow(x, -1.0f), pown(x, 0),   pown(x, 1),
                      pown(x, 2),   pown(x, -1),  rootn(x, 1),  rootn(x, -1),  rootn(-x, 3), pow(-x, 5.0f)};
    for (int i = 0; i < 12; i++) out[i] = values[i];
}

kernel void constant_bases(global float *out, global const float *in) {
    out[0] = pow(2.0f, in[0]);
    out[1] = pow(10.0f, in[0]);
    out[2] = pow(3.0f, in[0]);
    out[3] = pow(1.0f, in[1]);
    out[4] = pow((float2)(in[0], 3.0f), (float2)(-3.0f)).y;
}

// Without fast math, none of these may become a product or a root.
kernel void special_values(global int *out, global const float *in) {
    float minus_zero = -in[0], minus_infinity = in[1], negative = in[2];
    out[0] = as_int(pow(minus_zero, 0.5f));
    out[1] = as_int(rootn(minus_zero, 2));
    out[2] = as_int(powr(minus_zero, 1.0f));
    out[3] = pow(minus_infinity, 0.5f) == INFINITY;
    out[4] = isnan(powr(negative, 2.0f));
    out[5] = isnan(powr(in[0], 0.0f));
    out[6] = pow(in[3], 0.0f) == 1.0f;
    out[7] = pow(negative + 2, (float)(16777217 + as_int(in[0]))) > 0;
}
