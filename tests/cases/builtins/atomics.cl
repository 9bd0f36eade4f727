/*!
[config]
name: atomics
clc_version_min: 20
require_device_extensions: cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
global_size: 64 0 0
local_size: 16 0 0

[test]
name: OpenCL 1.x, with and without a sign
kernel_name: legacy
arg_in: 0 buffer int[10] 0 0 0 0 0 0 -1 0 0 0
arg_out: 0 buffer int[10] 2016 -2016 64 -64 -5 -1 0xffff 0xff 64 4

[test]
name: 64 bits
kernel_name: wide
arg_in: 0 buffer long[3] 0 0 0
arg_out: 0 buffer long[3] 0x3fffffffc0 -0x3f00000000 0x3f00000000

[test]
name: a lock made of a flag, and a compare-exchange loop
kernel_name: exchanges
local_size: 1 0 0
arg_in: 0 buffer int[3] 0 0 0
arg_out: 0 buffer int[3] 0 64 192

[test]
name: a failed compare-exchange reports what it found, bit for bit
kernel_name: failure
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[4] 0x80000000 0 0 0
arg_out: 0 buffer uint[4] 0x40000000 0 0x80000000 1
!*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void legacy(global int *p) {
    local int turn;
    int id = get_global_id(0);
    if (get_local_id(0) == 0) turn = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(p + 0, id);
    atomic_sub(p + 1, id);
    atomic_inc(p + 2);
    atomic_dec(p + 3);
    atomic_min(p + 4, id - 5);
    atomic_max((global uint *)p + 5, (uint)(id - 5));
    atomic_and(p + 6, ~(0x10000 << id % 16));
    atomic_or(p + 7, 1 << id % 8);
    atomic_xor(p + 8, id + 1);
    if (atomic_cmpxchg(&turn, 0, 1) == 0) atomic_inc(p + 9);
}

kernel void wide(global long *p) {
    long high = (long)get_global_id(0) << 32;
    atom_add(p, 0xffffffffL);
    atom_min(p + 1, -high);
    atomic_fetch_max_explicit((global atomic_long *)p + 2, high, memory_order_relaxed, memory_scope_device);
}

kernel void exchanges(global int *p) {
    global atomic_flag *lock = (global atomic_flag *)p;
    for (bool done = false; !done;) {
        if (!atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {
            atomic_store((global atomic_int *)p + 1, atomic_load((global atomic_int *)p + 1) + 1);
            atomic_flag_clear_explicit(lock, memory_order_release);
            done = true;
        }
    }
    int seen = -1;
    while (!atomic_compare_exchange_weak((global atomic_int *)p + 2, &seen, seen + 3)) {}
}

kernel void failure(global uint *p) {
    float expected = 0;
    p[1] = atomic_compare_exchange_strong((global atomic_float *)p, &expected, 1.0f);
    p[2] = as_uint(expected);
    p[3] = atomic_compare_exchange_strong((global atomic_float *)p, &expected, 2.0f);
}
