/*!
[config]
name: generic pointer to three spaces
clc_version_min: 20
build_options: -cl-std=CL2.0
dimensions: 1
global_size: 3 0 0
local_size: 3 0 0
[test]
name: generic pointer to three spaces
kernel_name: k
arg_in: 1 buffer int[3] 1 2 3
arg_out: 1 buffer int[3] 1 2 -1
arg_out: 0 buffer int[3] 105100 205010 8001
!*/
// Exercises: one generic pointer is private, local or global, and is cast back to each.
kernel void k(global int *out, global int *in) {
    local int shared[3];
    int g = get_global_id(0), own = 100;
    shared[g] = 200;
    int *p = g == 0 ? &own : g == 1 ? (int *)&shared[g] : (int *)&in[g];
    *p += 5;
    out[g] = *p * 1000 + (to_private(p) != 0) * 100 + (to_local(p) != 0) * 10 + (to_global(p) != 0);
    if (to_global(p))
        *to_global(p) = -1;
}
