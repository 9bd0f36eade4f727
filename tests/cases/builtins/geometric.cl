/*!
[config]
name: geometric functions
require_device_extensions: cl_khr_fp64 cl_khr_fp16
global_size: 1 0 0

[test]
name: products
kernel_name: products
arg_in: 1 float4 1 2 3 4
arg_in: 2 float4 5 -6 7 8
arg_out: 0 buffer float4[2] 32 8 -16 0   46 14 -7 5

[test]
name: length neither overflows nor underflows
kernel_name: lengths
global_size: 6 0 0
arg_in: 1 buffer float2[6] 3 4   0x3p125 -0x4p125   0x3p-120 0x4p-120   0 0   inf 1   nan 1
arg_out: 0 buffer float2[6] 5 5   0x5p125 0x5p125   0x5p-120 0x5p-120   0 0   inf inf   nan nan tolerance 3 ulp

[test]
name: nor does it for doubles
kernel_name: double_lengths
global_size: 3 0 0
arg_in: 1 buffer double2[3] 3 4   0x3p1020 0x4p1020   0x3p-1000 0x4p-1000
arg_out: 0 buffer double[3] 5 0x5p1020 0x5p-1000 tolerance 3 ulp

[test]
name: nor for halves
kernel_name: half_length
arg_in: 1 float2 3000 4000
arg_out: 0 buffer float[3] 5000 0.6 0.8 tolerance 0.001

[test]
name: normalize, with zeros, infinities and NaN
kernel_name: directions
global_size: 7 0 0
arg_in: 1 buffer float2[7] 3 -4   0x3p125 0x4p125   0x3p-120 0x4p-120   0 0   -inf 7   inf -inf   nan 1
arg_out: 0 buffer float2[7] 0.6 -0.8   0.6 0.8   0.6 0.8   0 0   -1 0   0.70710678 -0.70710678   nan nan tolerance 4 ulp

[test]
name: normalize keeps a lane that is barely normal in the result
kernel_name: directions
global_size: 3 0 0
arg_in: 1 buffer float2[3] 0x1p61 0x1.234568p-64   0x1p127 0x1.234568p2   0x1p-126 0
arg_out: 0 buffer float2[3] 1 0x1.234568p-125   1 0x1.234568p-125   1 0 tolerance 4 ulp

[test]
name: fast forms
kernel_name: fast
arg_in: 1 float2 3 4
arg_out: 0 buffer float2[3] 5 10   0.6 0.8   0 0 tolerance 8192 ulp
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void products(global float4 *out, float4 a, float4 b) {
    out[0] = cross(a, b);
    out[1] = (float4)(dot(a, b), dot(a.xyz, b.xyz), dot(a.xy, b.xy), dot(a.x, b.x));
}

kernel void lengths(global float2 *out, global const float2 *in) {
    float2 v = in[get_global_id(0)];
    out[get_global_id(0)] = (float2)(length(v), distance((float3)(v.x, 0, 1), (float3)(0, v.y, 1)));
}

kernel void double_lengths(global double *out, global const double2 *in) {
    out[get_global_id(0)] = length(in[get_global_id(0)]);
}

kernel void half_length(global float *out, float2 v) {
    out[0] = length(convert_half2(v));
    vstore2(convert_float2(normalize(convert_half2(v))), 0, out + 1);
}

kernel void directions(global float2 *out, global const float2 *in) {
    out[get_global_id(0)] = normalize(in[get_global_id(0)]);
}

kernel void fast(global float2 *out, float2 v) {
    out[0] = (float2)(fast_length(v), fast_distance(v, -v));
    out[1] = fast_normalize(v);
    out[2] = fast_normalize(v - v);
}
