/*!
[config]
name: many escaping buffers
clc_version_min: 12
dimensions: 1
global_size: 6 0 0
local_size: 6 0 0
[test]
name: many escaping buffers
kernel_name: k
arg_in: 0 buffer int[2] 1 0
arg_in: 1 buffer int[2] 11 0
arg_in: 2 buffer int[2] 21 0
arg_in: 3 buffer int[2] 31 0
arg_in: 4 buffer int[2] 41 0
arg_in: 5 buffer int[2] 51 0
arg_in: 6 int 2
arg_out: 0 buffer int[2] 1 82
arg_out: 1 buffer int[2] 11 102
arg_out: 2 buffer int[2] 21 2
arg_out: 3 buffer int[2] 31 22
arg_out: 4 buffer int[2] 41 42
arg_out: 5 buffer int[2] 51 62
!*/
// Exercises: a table of pointers to six buffers is indexed at run time, for loads and stores.
kernel void k(global int *a, global int *b, global int *c, global int *d, global int *e, global int *f, int turn) {
    global int *table[6] = { a, b, c, d, e, f };
    int g = get_global_id(0);
    table[(g + turn) % 6][1] = table[g][0] * 2;
}
