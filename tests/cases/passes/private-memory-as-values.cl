/*!
[config]
name: private memory as values
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: union in a loop
kernel_name: union_in_a_loop
arg_in: 1 uint 0x11223344
arg_in: 2 int 3
arg_out: 0 buffer uint[1] 3466447916
[test]
name: structs swapped
kernel_name: structs_swapped
arg_in: 1 int 3
arg_out: 0 buffer int[2] 123 456
[test]
name: triangular loops
kernel_name: triangular_loops
arg_in: 1 buffer int[4] -5 1 7 2
arg_in: 2 int -5
arg_out: 0 buffer int[4] 1 3 -5 11
[test]
name: aliases between loads
kernel_name: aliases_between_loads
arg_in: 1 int 0
arg_out: 0 buffer int[5] 258 2 258 6 5
!*/
// Exercises: splitting through unions, copies and pointers, unrolling, and forwarding beside aliases.
typedef struct { char tag; global int *to; short pair[2]; } Link;

kernel void union_in_a_loop(global uint *out, uint seed, int turns) {
    union { uint word; uchar bytes[4]; } u = {seed};
    for (int i = 0; i < turns; i++) {
        u.bytes[1] += u.bytes[3];
        u.word *= 3;
    }
    out[0] = u.word;
}

kernel void structs_swapped(global int *out, int turns) {
    Link a = {1, out, {2, 3}}, b = {4, out + 1, {5, 6}};
    for (int i = 0; i < turns; i++) {
        Link held = a;
        a = b;
        b = held;
    }
    *a.to = a.tag * 100 + a.pair[0] * 10 + a.pair[1];
    *b.to = b.tag * 100 + b.pair[0] * 10 + b.pair[1];
}

constant uchar order[4] = {2, 0, 3, 1};

kernel void triangular_loops(global int *out, global const int *in, int stop) {
    int v[4];
    for (int i = 0; i < 4; i++) v[order[i]] = in[i];
    for (int i = 0; i < 4; i++) {
        if (v[i] == stop) break;
        for (int j = 3; j > i; j--) {
            if (v[j] < 0) continue;
            v[j] += v[i];
        }
    }
    int i = 0;
    do out[i] = v[i];
    while (++i != 4);
}

kernel void aliases_between_loads(global int *out, int zero) {
    global int *alias = out + zero;
    out[0] = 1;
    *alias = 2;
    out[1] = out[0];
    ((global char *)out)[zero + 1] = 1;
    out[2] = out[0];
    out[3] = 5;
    out[4] = alias[3];
    out[3] = 6;
}
