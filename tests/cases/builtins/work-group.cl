/*!
[config]
name: work-group collectives
clc_version_min: 20

[test]
name: scans and reductions, with their identities
kernel_name: scans
global_size: 5 0 0
local_size: 5 0 0
arg_in: 1 buffer int[5] 3 -1 4 -5 2
arg_out: 0 buffer int8[5] 3 0 2147483647 -2147483648 -1 3 -5 4    2 3 3 3 3 3 -5 4    6 2 -1 3 3 3 -5 4 \
                          1 6 -1 4 3 3 -5 4    3 1 -5 4 3 3 -5 4

[test]
name: floats start from infinity
kernel_name: float_scans
global_size: 3 0 0
local_size: 3 0 0
arg_in: 1 buffer float[3] 0.5 -2 1
arg_out: 0 buffer float4[3] inf -inf 0.5 -0.5   0.5 0.5 -1.5 -0.5   -2 0.5 -0.5 -0.5

[test]
name: a group of 600 in two dimensions
kernel_name: large
dimensions: 2
global_size: 40 30 0
local_size: 20 30 0
arg_out: 0 buffer int8[1200] repeat 0 0 179700 47 1 0 1 0
!*/
kernel void scans(global int8 *out, global const int *in) {
    int x = in[get_global_id(0)];
    out[get_global_id(0)] = (int8)(work_group_scan_inclusive_add(x), work_group_scan_exclusive_add(x),
                                   work_group_scan_exclusive_min(x), work_group_scan_exclusive_max(x),
                                   work_group_scan_exclusive_min((uint)x), work_group_reduce_add(x),
                                   work_group_reduce_min(x), work_group_reduce_max((long)x));
}

kernel void float_scans(global float4 *out, global const float *in) {
    float x = in[get_global_id(0)];
    out[get_global_id(0)] = (float4)(work_group_scan_exclusive_min(x), work_group_scan_exclusive_max(x),
                                     work_group_scan_inclusive_add(x), work_group_reduce_add(x));
}

kernel void large(global int8 *out) {
    int id = get_local_linear_id();
    out[get_global_linear_id()] = (int8)(work_group_scan_inclusive_add(id) - id * (id + 1) / 2,
                                         work_group_scan_exclusive_add(1) - id, work_group_reduce_add(id),
                                         work_group_broadcast(id, 7, 2), work_group_any(id == 599) != 0,
                                         work_group_any(id == 600), work_group_all(id + 2) != 0, work_group_all(id));
}
