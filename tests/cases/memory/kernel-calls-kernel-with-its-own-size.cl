/*!
[config]
name: kernel calls kernel with its own size
clc_version_min: 12
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
[test]
name: kernel calls kernel with its own size
kernel_name: k
arg_out: 0 buffer int[4] 40 40 40 40
!*/
// Exercises: a kernel that requires a group size calls another, and they share a helper that reads it.
__attribute__((noinline)) int width(void) { return get_local_size(0); }
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void inner(global int *out, int scale) {
    out[get_global_id(0)] = width() * scale;
}
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global int *out) { inner(out, 10); }
