/*!
[config]
name: work-item functions
clc_version_min: 20

[test]
name: a dimension chosen at run time, and one out of range
kernel_name: dimensions
dimensions: 3
global_size: 4 6 2
local_size: 2 3 1
global_offset: 10 20 30
arg_out: 0 buffer uint8[4] 13 4 1 2 1 2 10 2   25 6 2 3 1 2 20 3   31 2 0 1 1 2 30 1   0 1 0 1 0 1 0 1

[test]
name: linear ids
kernel_name: linear
dimensions: 2
global_size: 4 2 0
local_size: 2 2 0
global_offset: 5 7 0
arg_out: 0 buffer uint[8] 200 201 200 201 202 203 202 203
!*/
kernel void dimensions(global uint8 *out) {
    if (get_global_linear_id() != 47) return;
    for (uint d = 0; d <= get_work_dim(); d++)
        out[d] = (uint8)(get_global_id(d), get_global_size(d), get_local_id(d), get_local_size(d),
                         get_group_id(d), get_num_groups(d), get_global_offset(d), get_enqueued_local_size(d));
}

kernel void linear(global uint *out) { out[get_global_linear_id()] = 100 * get_work_dim() + get_local_linear_id(); }
