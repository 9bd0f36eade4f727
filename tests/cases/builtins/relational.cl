/*!
[config]
name: relational functions
require_device_extensions: cl_khr_fp64 cl_khr_fp16
global_size: 1 0 0

[test]
name: classes of floats, halves and doubles
kernel_name: classes
# One, minus zero, the largest subnormal, the smallest normal, the largest number, minus infinity, two NaNs.
arg_in: 1 uint8 0x3f800000 0x80000000 0x7fffff 0x800000 0x7f7fffff 0xff800000 0x7f800001 0xffc00000
arg_in: 2 ushort8 0x3c00 0x8000 0x3ff 0x400 0x7bff 0xfc00 0x7c01 0xfe00
arg_in: 3 ulong8 0x3ff0000000000000 0x8000000000000000 0xfffffffffffff 0x10000000000000 \
                 0x7fefffffffffffff 0xfff0000000000000 0x7ff0000000000001 0xfff8000000000000
arg_out: 0 buffer int8[15] repeat -1 -1 -1 -1 -1 0 0 0   0 0 0 0 0 -1 0 0   0 0 0 0 0 0 -1 -1 \
                                  -1 0 0 -1 -1 0 0 0   0 -1 0 0 0 -1 0 -1

[test]
name: scalar comparisons give one, and NaN is unordered
kernel_name: comparisons
global_size: 4 0 0
arg_in: 1 buffer float2[4] 1 2   2 1   0 -0.0   nan 1
arg_out: 0 buffer int[36] 0 1 0 0 1 1 1 1 0   0 1 1 1 0 0 1 1 0   1 0 0 1 0 1 0 1 0   0 1 0 0 0 0 0 0 1

[test]
name: vectors choose by the top bit, and scalars by any bit
kernel_name: choices
arg_in: 1 int4 0 1 -1 -2147483648
arg_out: 0 buffer int4[4] 10 10 20 20   10 20 20 20   1 0 0 1   0x0f 0x0e 0xf0 0x0f
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CLASSIFY(x)                    \
    *out++ = convert_int8(isfinite(x)); \
    *out++ = convert_int8(isinf(x));    \
    *out++ = convert_int8(isnan(x));    \
    *out++ = convert_int8(isnormal(x)); \
    *out++ = convert_int8(signbit(x))

kernel void classes(global int8 *out, uint8 f, ushort8 h, ulong8 d) {
    CLASSIFY(as_float8(f));
    CLASSIFY(as_half8(h));
    CLASSIFY(as_double8(d));
}

kernel void comparisons(global int *out, global const float2 *in) {
    float x = in[get_global_id(0)].x, y = in[get_global_id(0)].y;
    out += 9 * get_global_id(0);
    vstore8((int8)(isequal(x, y), isnotequal(x, y), isgreater(x, y), isgreaterequal(x, y), isless(x, y),
                   islessequal(x, y), islessgreater(x, y), isordered(x, y)), 0, out);
    out[8] = isunordered(x, y);
}

kernel void choices(global int4 *out, int4 c) {
    out[0] = convert_int4(select((float4)10, (float4)20, as_uint4(c)));
    out[1] = (int4)(select(10, 20, c.x), select(10, 20, c.y), select(10, 20, c.z), select(10, 20, c.w));
    out[2] = (int4)(any(c), any(c.xy), all(c), all(c.zw));
    out[3] = bitselect((int4)0x0f, (int4)0xf0, c);
}
