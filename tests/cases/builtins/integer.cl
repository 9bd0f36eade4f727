/*!
[config]
name: integer functions
global_size: 1 0 0

[test]
name: narrow lanes count, rotate and saturate within their own width
kernel_name: narrow
arg_in: 1 char3 0 -127 100
arg_out: 0 buffer char3[7] 8 0 1   0 2 3   0 -64 50   100 -27 127   0 63 39   0 127 100   0 -5 5

[test]
name: wide lanes carry between their words
kernel_name: wide
arg_in: 1 ulong2 0x100000000 0xffffffffffffffff
arg_out: 0 buffer ulong2[5] 31 0   1 64   1 0xfffffffffffffffe   1 0xffffffffffffffff \
                            0x8000000080000000 0xffffffffffffffff

[test]
name: 24-bit products
kernel_name: short_products
arg_in: 1 int2 -8388608 3
arg_out: 0 buffer int2[2] -25165824 9   -25165817 16
!*/
kernel void narrow(global char3 *out, char3 x) {
    out[0] = clz(x);
    out[1] = popcount(x);
    out[2] = rotate(x, (char3)-1);
    out[3] = add_sat(x, (char3)100);
    out[4] = mul_hi(x, x);
    out[5] = as_char3(abs(x));
    out[6] = clamp(x, (char)-5, (char)5);
}

kernel void wide(global ulong2 *out, ulong2 x) {
    out[0] = clz(x);
    out[1] = popcount(x);
    out[2] = mul_hi(x, x);
    out[3] = rotate(x, (ulong2)96);
    out[4] = rhadd(x, (ulong2)ULONG_MAX);
}

kernel void short_products(global int2 *out, int2 x) {
    out[0] = mul24(x, (int2)3);
    out[1] = mad24(x, (int2)3, (int2)7);
}
