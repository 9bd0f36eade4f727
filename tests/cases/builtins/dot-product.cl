/*!
[config]
name: integer dot products
build_options: -cl-arm-integer-dot-product
global_size: 1 0 0

[test]
name: each pair of signs, packed or not, with saturation
kernel_name: dots
# The bytes 1 2 255 128, and 3 254 2 127.
arg_in: 1 uint 0x80ff0201
arg_in: 2 uint 0x7f02fe03
arg_out: 0 buffer int4[5] 17277 -16259 16765 -15747   17277 -16259 16765 -15747 \
                          -1 -2147483648 2147483647 -15746   -1 -2147483648 2147483647 -15746 \
                          -16259 17278 -1057388799 -2147483648
!*/
kernel void dots(global int4 *out, uint a, uint b) {
    uchar4 ua = as_uchar4(a), ub = as_uchar4(b);
    char4 sa = as_char4(a), sb = as_char4(b);
    out[0] = (int4)(dot(ua, ub), dot(sa, sb), dot(ua, sb), dot(sa, ub));
    out[1] = (int4)(dot_4x8packed_uu_uint(a, b), dot_4x8packed_ss_int(a, b), dot_4x8packed_us_int(a, b),
                    dot_4x8packed_su_int(a, b));
    out[2] = (int4)(dot_acc_sat(ua, ub, UINT_MAX - 9), dot_acc_sat(sa, sb, INT_MIN + 9),
                    dot_acc_sat(ua, sb, INT_MAX - 9), dot_acc_sat(sa, ub, 1));
    out[3] = (int4)(dot_acc_sat_4x8packed_uu_uint(a, b, UINT_MAX - 9), dot_acc_sat_4x8packed_ss_int(a, b, INT_MIN + 9),
                    dot_acc_sat_4x8packed_us_int(a, b, INT_MAX - 9), dot_acc_sat_4x8packed_su_int(a, b, 1));
    out[4] = (int4)(arm_dot(sa, sb), arm_dot_acc(ua, ub, 1u), arm_dot_acc(as_short2(a), as_short2(b), 0),
                    arm_dot_acc_sat(sa, sb, INT_MIN));
}
