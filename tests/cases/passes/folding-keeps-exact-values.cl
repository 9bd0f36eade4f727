/*!
[config]
name: folding keeps exact values
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: integers
kernel_name: integers
arg_out: 0 buffer long[12] -3 -3 2147483644 -4 2 -268435456 400 144 -56 3 25769803785 1
[test]
name: floats
kernel_name: floats
arg_in: 1 buffer float[2] 0 inf
arg_out: 0 buffer uint[8] 1050253722 2147483648 1568669697 2147483648 1 1 1 4294967294
[test]
name: promotions
kernel_name: promotions
arg_in: 1 buffer uchar[2] 200 100
arg_out: 0 buffer uint[5] 150 96 242 157286400 1
!*/
// Exercises: constants that only splitting reveals, and identities that do not hold for zeros and NaNs.
kernel void integers(global long *out) {
    int least = INT_MIN, minus = -7, count = 33;
    uchar byte = 200;
    long big = 0x100000003L;
    long values[] = {minus / 2,   minus % 4,     (uint)minus / 2,     minus >> 1, 1 << count, least / 8,
                     byte + byte, (uchar)(byte + byte), (char)byte, (int)big,   big * big,  (uint)minus > 5};
    for (int i = 0; i < 12; i++) out[i] = values[i];
}

kernel void floats(global uint *out, global const float *in) {
    float zero = 0.0f, tenth = 0.1f, minus_zero = -in[0], infinity = in[1];
    long halfway = (1L << 60) + (1L << 36) + 1;
    out[0] = as_uint(tenth * 3.0f);
    out[1] = as_uint(-zero);
    out[2] = as_uint((float)halfway);
    out[3] = as_uint(minus_zero - zero);
    out[4] = isnan(infinity * zero);
    out[5] = zero / zero != zero / zero;
    out[6] = !(zero / zero < tenth) && !(zero / zero >= tenth);
    out[7] = (int)(-tenth * 25);
}

kernel void promotions(global uint *out, global const uchar *in) {
    uchar a = in[0], b = in[1];
    out[0] = (uchar)((a + b) >> 1);
    out[1] = (uchar)(a * b + (a << 3));
    out[2] = (uchar)((char)a >> 2);
    out[3] = (uint)(((ulong)out[0] * 0x10000001u) >> 8);
    out[4] = (long)(char)a < (long)(uint)b;
}
