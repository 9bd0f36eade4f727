/*!
[config]
name: a loop up to n - 1 stops there
clc_version_min: 12
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
[test]
name: each work-item has its own count
kernel_name: fill
arg_in: 0 buffer int[24] repeat -1
arg_in: 1 buffer int[4] 0 1 3 5
arg_out: 0 buffer int[24] -1 -1 -1 -1 -1 -1  0 -1 -1 -1 -1 -1  0 1 2 -1 -1 -1  0 1 2 3 4 -1
[test]
name: one count for all
kernel_name: fill_to
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer int[40] repeat -1
arg_in: 1 int 10
arg_out: 0 buffer int[40] 0 1 2 3 4 5 6 7 8 9 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1
!*/
// Exercises: a bound that another compiler gets right only if it is told that the counter cannot overflow.
kernel void fill(global int *out, global const int *counts) {
    int n = counts[get_global_id(0)];
    for (int i = 0; i <= n - 1; i++) out[6 * get_global_id(0) + i] = i;
}

kernel void fill_to(global int *out, int n) {
    for (int i = 0, at = 0; i <= n - 1; i++) out[at++] = i;
}
