/*!
[config]
name: atan2 of two denormals
require_device_extensions: cl_khr_fp64
kernel_name: k
global_size: 4 0 0

[test]
name: is the angle of their ratio, even on a device that flushes
arg_in: 2 buffer int2[4] 1 2   3 -1   0 -5   0 0
arg_out: 0 buffer double[4] 0.4636476090008061 1.892546881191539 3.141592653589793 0 tolerance 6 ulp
arg_out: 1 buffer float[4] 0.46364761 1.89254688 3.14159265 0 tolerance 6 ulp
!*/
kernel void k(global double *wide, global float *narrow, global const int2 *steps) {
    size_t i = get_global_id(0);
    int2 signs = steps[i] & INT_MIN;
    float2 f = as_float2(as_int2(abs(steps[i])) | signs);
    double2 d = as_double2(convert_long2(abs(steps[i])) | convert_long2(signs) << 32);
    wide[i] = atan2(d.x, d.y);
    narrow[i] = atan2(f.x, f.y);
}
