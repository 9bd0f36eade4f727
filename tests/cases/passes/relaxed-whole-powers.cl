/*!
[config]
name: relaxed whole powers
clc_version_min: 12
build_options: -cl-fast-relaxed-math
dimensions: 1
global_size: 5 0 0
[test]
name: an odd power keeps the sign, and the power 0 is 1
kernel_name: k
arg_in: 1 buffer float[5] -2 -2 3 0 -0.5
arg_in: 2 buffer int[5] 3 4 0 0 -3
arg_out: 0 buffer int2[5] -8 -8 16 16 1 1 1 1 -8 -8
!*/
// Exercises: pown, and pow of a rounded exponent, where they go by way of a logarithm.
kernel void k(global int2 *out, global const float *x, global const int *n) {
    size_t i = get_global_id(0);
    out[i] = convert_int2_rte((float2)(pown(x[i], n[i]), pow(x[i], floor(n[i] + 0.5f))));
}
