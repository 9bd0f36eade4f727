/*!
[config]
name: float atomics
clc_version_min: 20
require_device_extensions: cl_ext_float_atomics cl_khr_fp64 cl_khr_fp16 cl_khr_int64_base_atomics
global_size: 64 0 0
local_size: 64 0 0

[test]
name: floats and doubles
kernel_name: wide
arg_in: 0 buffer float[4] 0.5 0 0 0
arg_in: 1 buffer double[2] 0 0
arg_out: 0 buffer float[4] 2016.5 -16 -5 58
arg_out: 1 buffer double[2] 0x1.000000001p+6 63

[test]
name: halves that share a word
kernel_name: narrow
arg_in: 0 buffer ushort[4] 0 0 0x1234 0
# 64, -32, untouched, 63
arg_out: 0 buffer ushort[4] 0x5400 0xd000 0x1234 0x53e0
!*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void wide(global atomic_float *f, global atomic_double *d) {
    local atomic_float sum;
    float id = get_global_id(0);
    if (id == 0) atomic_init(&sum, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(f, id);
    atomic_fetch_sub_explicit(&sum, 0.25f, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_min(f + 2, id - 5);
    atomic_fetch_max(f + 3, id - 5);
    atomic_fetch_add(d, 0x1.000000001p0);
    atomic_fetch_max(d + 1, (double)id);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_store(f + 1, atomic_load(&sum));
}

kernel void narrow(global atomic_half *h) {
    atomic_fetch_add(h, 1.0h);
    atomic_fetch_sub(h + 1, 0.5h);
    atomic_fetch_max(h + 3, (half)get_global_id(0));
}
