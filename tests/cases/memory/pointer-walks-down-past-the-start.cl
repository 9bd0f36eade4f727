/*!
[config]
name: pointer walks down past the start
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: pointer walks down past the start
kernel_name: k
arg_in: 1 buffer int[4] 1 2 3 4
arg_in: 2 int 4
arg_out: 0 buffer int[1] 4321
!*/
// Exercises: a descending loop ends with its pointer one element before the array.
kernel void k(global int *out, global const int *in, int n) {
    int digits = 0;
    for (global const int *p = in + n - 1; p >= in; p--)
        digits = digits * 10 + *p;
    out[0] = digits;
}
