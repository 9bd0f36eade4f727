/*!
[config]
name: conversions
global_size: 1 0 0

[test]
name: floats saturate, and NaN becomes zero
kernel_name: from_floats
arg_in: 1 float8 -0.5 2.5 255.5 -129 3e9 -inf nan 2147483520
arg_out: 0 buffer int8[4] 0 2 255 0 255 0 0 255   0 3 127 -128 127 -128 0 127 \
                          -1 2 255 -129 2147483647 -2147483648 0 2147483520   0 2 255 0 -1294967296 0 0 2147483520

[test]
name: integers saturate across signs
kernel_name: from_integers
arg_in: 1 int4 -1 70000 -70000 5
arg_out: 0 buffer int4[4] 0 65535 0 5   -1 32767 -32768 5   2147483647 70000 2147483647 5   -1 112 -112 5
!*/
kernel void from_floats(global int8 *out, float8 x) {
    out[0] = convert_int8(convert_uchar8_sat_rte(x));
    out[1] = convert_int8(convert_char8_sat_rtp(x));
    out[2] = convert_int8_sat_rtn(x);
    out[3] = as_int8(convert_uint8_sat(x));
}

kernel void from_integers(global int4 *out, int4 x) {
    out[0] = convert_int4(convert_ushort4_sat(x));
    out[1] = convert_int4(convert_short4_sat(x));
    out[2] = convert_int4_sat(as_uint4(x));
    out[3] = convert_int4(convert_char4(x));
}
