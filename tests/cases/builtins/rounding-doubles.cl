/*!
[config]
name: rounding doubles to integers
require_device_extensions: cl_khr_fp64
kernel_name: k
global_size: 8 0 0

[test]
name: floor, ceil, trunc and rint, each followed by the sign bits
arg_in: 2 buffer double[8] 0.3 -0.3 -0.7 2.5 -3.5 4503599627370495.5 9007199254740994.0 -inf
arg_out: 0 buffer double4[8] 0.0 1.0 0.0 0.0   -1.0 -0.0 -0.0 -0.0   -1.0 -0.0 -0.0 -1.0   2.0 3.0 2.0 2.0 \
    -4.0 -3.0 -3.0 -4.0   4503599627370495.0 4503599627370496.0 4503599627370495.0 4503599627370496.0 \
    9007199254740994.0 9007199254740994.0 9007199254740994.0 9007199254740994.0   -inf -inf -inf -inf
arg_out: 1 buffer int[8] 0 4 4 0 4 0 0 4
!*/
kernel void k(global double4 *out, global int *negatives, global const double *x) {
    size_t i = get_global_id(0);
    double4 rounded = (double4)(floor(x[i]), ceil(x[i]), trunc(x[i]), rint(x[i]));
    long4 signs = signbit(rounded);
    out[i] = rounded;
    negatives[i] = -(signs.x + signs.y + signs.z + signs.w);
}
