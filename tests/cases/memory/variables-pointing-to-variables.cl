/*!
[config]
name: variables pointing to variables
clc_version_min: 20
build_options: -cl-std=CL2.0
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: variables pointing to variables
kernel_name: k
arg_in: 1 int 1
arg_out: 0 buffer int[2] 25 34
!*/
// Exercises: program-scope pointers start at a variable and at a constant, and are changed.
constant int primes[3] = { 2, 3, 5 };
global int counts[3] = { 10, 20, 30 };
global int *global cursor = &counts[1];
constant int *global choice = primes + 2;
kernel void k(global int *out, int step) {
    out[0] = *cursor + *choice;
    cursor += step;
    choice -= step;
    *cursor += 1;
    out[1] = counts[2] + *choice;
}
