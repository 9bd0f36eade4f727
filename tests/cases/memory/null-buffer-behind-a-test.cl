/*!
[config]
name: null buffer behind a test
clc_version_min: 12
dimensions: 1
global_size: 2 0 0
local_size: 1 0 0
[test]
name: null buffer behind a test
kernel_name: k
arg_in: 1 buffer int[1] NULL
arg_in: 2 int 0
arg_out: 0 buffer int[2] 5 5
!*/
// Exercises: a null buffer is named, at the same address in every work-item, only in code that does not run.
kernel void k(global int *out, global const int *optional, int count) {
    int sum = optional ? *optional : 5;
    for (int i = 0; i < count; i++)
        sum += optional[i];
    out[get_global_id(0)] = sum;
}
