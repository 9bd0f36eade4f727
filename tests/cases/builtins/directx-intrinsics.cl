/*!
[config]
name: the builtins that DirectX has an intrinsic for
clc_version_min: 12

[test]
name: position
kernel_name: position
dimensions: 2
global_size: 4 2 0
local_size: 2 2 0
global_offset: 10 0 0
arg_out: 0 buffer int[8] 10000 11001 12100 13101 10010 11011 12110 13111

[test]
name: all, any and isinf
kernel_name: tests
arg_in: 1 buffer float4[1] 1.0 inf -inf nan
arg_out: 0 buffer int[10] 0 -1 -1 0 0 1 1 0 1 0

[test]
name: clamps, fract and mix
kernel_name: ranges
arg_in: 2 buffer float4[1] -0.25 0.5 7.75 -1e-30
arg_in: 3 int -5
arg_out: 0 buffer float4[4] 0.0 0.5 1.0 0.0   -0.125 0.5 2.0 -1e-30   0.75 0.5 0.75 0x1.fffffep-1   1.0 4.0 33.0 2.0
arg_out: 1 buffer int[2] -3 9

[test]
name: dot products, length and normalize
kernel_name: vectors
arg_in: 1 buffer float4[2] 3.0 4.0 12.0 84.0   1.0 -2.0 0.5 2.0
arg_out: 0 buffer float[7] -5.0 1.0 169.0 85.0 13.0 0.6 0.8 tolerance 8 ulp

[test]
name: mad24, reciprocals and roots
kernel_name: arithmetic
arg_in: 2 int -3
arg_in: 3 float 16.0
arg_out: 0 buffer int[2] -2993 4003
arg_out: 1 buffer float[2] 0.0625 0.25 tolerance 0.001
!*/
kernel void position(global int *out) {
    size_t x = get_global_id(0), y = get_global_id(1);
    out[y * get_global_size(0) + x - get_global_offset(0)] =
        x * 1000 + get_group_id(0) * 100 + get_local_id(1) * 10 + get_local_id(0);
}

kernel void tests(global int *out, global const float4 *x) {
    int4 infinite = isinf(*x);
    vstore4(infinite, 0, out);
    vstore4((int4)(all(infinite), any(infinite), all(infinite.yz), any(infinite.xw)), 1, out);
    out[8] = isinf(x->z);
    out[9] = isinf(x->w);
}

kernel void ranges(global float4 *out, global int *whole, global const float4 *x, int n) {
    float4 below;
    out[0] = clamp(*x, 0.0f, 1.0f);
    out[1] = clamp(*x, -0.125f, 2.0f);
    out[2] = fract(*x, &below);
    out[3] = mix((float4)2.0f, (float4)6.0f, *x);
    whole[0] = clamp(n, -3, 9);
    whole[1] = clamp((uint)n, 3u, 9u);
}

kernel void vectors(global float *out, global const float4 *v) {
    out[0] = dot(v[0].xy, v[1].xy);
    out[1] = dot(v[0].xyz, v[1].xyz);
    out[2] = dot(v[0], v[1]);
    out[3] = length(v[0]);
    out[4] = length(v[0].xyz);
    vstore2(normalize(v[0].xy), 0, out + 5);
}

kernel void arithmetic(global int *whole, global float *out, int n, float x) {
    whole[0] = mad24(n, 1000, 7);
    whole[1] = mad24((uint)(n + 7), 1000u, 3u);
    out[0] = native_recip(x);
    out[1] = native_rsqrt(x);
}
