/*!
[config]
name: A short else-if chain of arithmetic, which becomes selects
clc_version_min: 11
kernel_name: k
dimensions: 1
global_size: 5 0 0

[test]
name: Each arm, and none
arg_out: 0 buffer uint[5] 0x55667788 0x66778811 0x77881122 0x88112233 9
arg_in: 1 uint 0x11223344
arg_in: 2 uint 0x55667788
!*/

kernel void k(global uint *out, uint low, uint high) {
    uint bytes = get_global_id(0), word = 9;
    if (bytes == 0)
        word = high;
    else if (bytes == 1)
        word = high << 8 | low >> 24;
    else if (bytes == 2)
        word = high << 16 | low >> 16;
    else if (bytes == 3)
        word = high << 24 | low >> 8;
    out[bytes] = word;
}
