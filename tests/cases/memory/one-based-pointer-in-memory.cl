/*!
[config]
name: one based pointer in memory
clc_version_min: 12
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
[test]
name: one based pointer in memory
kernel_name: k
arg_in: 1 buffer int[4] 1 2 3 4
arg_in: 2 buffer int[4] 10 20 30 40
arg_in: 3 int 0
arg_out: 0 buffer int[4] 1 20 3 40
!*/
// Exercises: a pointer just before its array is stored, loaded and moved back into it.
typedef struct { global const int *base; } View;
kernel void k(global int *out, global const int *a, global const int *b, int zero) {
    int g = get_global_id(0);
    View views[2] = { { a - 1 }, { b - 1 } };
    out[g] = views[(g & 1) + zero].base[g + 1];
}
