/*!
[config]
name: local atomics of two widths
clc_version_min: 12
require_device_extensions: cl_khr_int64_base_atomics
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
[test]
name: local atomics of two widths
kernel_name: k
arg_out: 0 buffer long[3] 34359738368 -28 -43
!*/
// Exercises: 32- and 64-bit atomics update one local struct.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef struct { ulong wide; int low, high; } Totals;
kernel void k(global long *out) {
    local Totals totals;
    int l = get_local_id(0);
    if (l == 0)
        totals = (Totals){ 0, 0, -100 };
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&totals.wide, 1ul << 32);
    atomic_sub(&totals.low, l);
    atomic_max(&totals.high, l - 50);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) {
        out[0] = totals.wide;
        out[1] = totals.low;
        out[2] = totals.high;
    }
}
