/*!
[config]
name: contraction
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: contraction
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 4 0
!*/
// Exercises: sums of products, with and without FP_CONTRACT.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
float exact(float a, float c) {
#pragma OPENCL FP_CONTRACT OFF
    return a * a - c;
}
kernel void k(global int *out, global const int *n) {
    float a = n[2], b = n[3], c = n[7], total = c;
    CHECK(a * b + c == 13 && a * b - c == -1 && c + a * b == 13 && c - a * b == 1);
    CHECK(a * b - b * c == -15 && a * b * c + a - b * b == 35 && -(a * b) + c == 1);
    total += a * b;
    total -= b * b;
    CHECK(total == 4 && ((float2)(a, b) * b - c).y == 2);
    // Rounding the product loses its last bit, which a fused operation would keep.
    float x = n[1] + 0x1p-12f;
    CHECK(exact(x, n[1] + 0x1p-11f) == 0);
}
