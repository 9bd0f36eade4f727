/*!
[config]
name: An atomic load that no work-item reaches is not made
clc_version_min: 20
build_options: -cl-std=CL2.0
kernel_name: k
dimensions: 1
global_size: 4 0 0

[test]
name: A wild address behind a test
arg_out: 0 buffer int[4] 7 8 9 10
arg_in: 1 buffer int[1] 5
arg_in: 2 long 1125899906842624
arg_in: 3 int 0

[test]
name: The branch is taken
arg_out: 0 buffer int[4] 6 7 8 9
arg_in: 1 buffer int[2] 5 6
arg_in: 2 long 1
arg_in: 3 int 1
!*/

kernel void k(global int *out, global atomic_int *in, long index, int wanted) {
    global atomic_int *counter = in + index;
    int value = 7;
    if (wanted)
        value = atomic_load_explicit(counter, memory_order_relaxed);
    out[get_global_id(0)] = value + get_global_id(0);
}
