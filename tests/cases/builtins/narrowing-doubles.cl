/*!
[config]
name: doubles at the edges of narrower types
require_device_extensions: cl_khr_fp64 cl_khr_fp16

[test]
name: a cast to half rounds once, and overflows to infinity
kernel_name: to_half
global_size: 5 0 0
arg_in: 1 buffer double[5] 0x1.0020000000001p0 0x1.002p0 -0x1.fffffffffffffp1023 0x1.ffdffffffffffp15 0x1.0000000000001p-25
arg_out: 0 buffer ushort[5] 0x3c01 0x3c00 0xfc00 0x7bff 0x0001

[test]
name: a denormal rounds away from zero
kernel_name: to_integer
arg_in: 1 buffer ulong4[1] 1 0x800fffffffffffff 0 0x8000000000000000
global_size: 1 0 0
arg_out: 0 buffer int4[2] 1 0 0 0   0 -1 0 0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void to_half(global ushort *out, global const double *in) {
    half narrow = in[get_global_id(0)];
    out[get_global_id(0)] = as_ushort(narrow);
}

kernel void to_integer(global int4 *out, global const double4 *in) {
    out[0] = convert_int4_rtp(*in);
    out[1] = convert_int4_sat_rtn(*in);
}
