/*!
[config]
name: shuffles
global_size: 1 0 0

[test]
name: only the low bits of a mask count
kernel_name: shuffles
arg_in: 1 int4 10 11 12 13
arg_in: 2 uint4 3 6 8 0xfffffffd
arg_out: 0 buffer int4[4] 13 12 10 11   13 -12 10 -11   -13 11 -10 10   3 6 8 29
!*/
kernel void shuffles(global int4 *out, int4 x, uint4 mask) {
    out[0] = shuffle(x, mask);
    out[1] = shuffle2(x, -x, mask);
    out[2] = shuffle2(x, -x, (uint4)(7, 9, 4, 0));
    char16 low = (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    out[3] = convert_int4(shuffle2(low, low + (char)16, convert_uchar4(mask)));
}
