/*!
[config]
name: Unsigned arithmetic that wraps on its way to an index
clc_version_min: 11
dimensions: 1
global_size: 1 0 0

[test]
name: A tag is shifted out of a byte offset
kernel_name: tagged
arg_out: 0 buffer uint[4] 12 22 32 0
arg_in: 0 buffer uint[4] 0 0 0 0
arg_in: 1 buffer uint[4] 10 11 12 13
arg_in: 2 uint 0x40000002

[test]
name: An exact division by a modular inverse
kernel_name: inverse
arg_out: 0 buffer uint[4] 0 7 11 0
arg_in: 0 buffer uint[4] 0 0 0 0
arg_in: 1 buffer uint[4] 10 11 12 13
arg_in: 2 uint 3

[test]
name: A tag is multiplied out of the index of four neighbours
kernel_name: neighbours
arg_out: 0 buffer uint[1] 26
arg_in: 1 buffer uint[12] 1 2 3 4 5 6 7 8 9 10 11 12
arg_in: 2 uint 0x40000001
!*/

constant uint table[4] = {20, 21, 22, 23};

kernel void tagged(global uint *out, global const uint *in, uint handle) {
    uint own[4] = {30, 31, 32, 33};
    out[0] = *(global const uint *)((global const char *)in + (handle << 2));
    out[1] = *(constant uint *)((constant char *)table + (handle << 2));
    out[2] = *(uint *)((char *)own + (handle << 2));
}

kernel void inverse(global uint *out, global const uint *in, uint thrice) {
    out[thrice * 0xaaaaaaabu] = 7;
    out[2] = in[thrice * 0xaaaaaaabu];
}

kernel void neighbours(global uint *out, global const uint *in, uint handle) {
    global const uint *row = in + handle * 4;
    *out = row[0] + row[1] + row[2] + row[3];
}
