/*!
[config]
name: A load that no work-item reaches is not made, though its address is wild and the same for all
clc_version_min: 11
dimensions: 1
global_size: 4 0 0

[test]
name: In a short branch
kernel_name: branch
local_size: 4 0 0
arg_out: 0 buffer int[4] 7 8 9 10
arg_in: 1 buffer int[1] 5
arg_in: 2 long 1125899906842624
arg_in: 3 int 0

[test]
name: In a short branch, with one work-item in a group
kernel_name: branch
local_size: 1 0 0
arg_out: 0 buffer int[4] 7 8 9 10
arg_in: 1 buffer int[1] 5
arg_in: 2 long 1125899906842624
arg_in: 3 int 0

[test]
name: In a branch that is taken
kernel_name: branch
local_size: 4 0 0
arg_out: 0 buffer int[4] 6 7 8 9
arg_in: 1 buffer int[2] 5 6
arg_in: 2 long 1
arg_in: 3 int 1

[test]
name: In a loop that never runs
kernel_name: loop
local_size: 4 0 0
arg_out: 0 buffer int[4] 7 8 9 10
arg_in: 1 buffer int[1] 5
arg_in: 2 long 1125899906842624
arg_in: 3 int 0
!*/

kernel void branch(global int *out, global const int *in, long index, int wanted) {
    int value = 7;
    if (wanted)
        value = in[index];
    out[get_global_id(0)] = value + get_global_id(0);
}

kernel void loop(global int *out, global const int *in, long first, int count) {
    int sum = 7;
    for (int i = 0; i < count; i++)
        sum += in[first + i];
    out[get_global_id(0)] = sum + get_global_id(0);
}
