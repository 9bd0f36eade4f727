/*!
[config]
name: async copies
dimensions: 2
global_size: 2 2 0
local_size: 2 2 0

[test]
name: more elements than work-items, gathered with a stride
kernel_name: gather
arg_in: 1 buffer uchar[14] 1 2 3 4 5 6 7 8 9 10 11 12 13 14
arg_in: 0 buffer uchar[8] repeat 99
arg_out: 0 buffer uchar[8] 1 3 5 7 9 11 13 99

[test]
name: three lanes are copied as four, and scattered with a stride
kernel_name: scatter
arg_in: 1 buffer int4[2] 1 2 3 4 5 6 7 8
arg_in: 0 buffer int3[3] repeat 0
arg_out: 0 buffer int3[3] 1 2 3 0 0 0 5 6 7
!*/
kernel void gather(global uchar *out, global const uchar *in) {
    local uchar tile[7];
    prefetch(in, 14);
    event_t event = async_work_group_strided_copy(tile, in, 7, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(out, tile, 7, 0);
    wait_group_events(1, &event);
}

kernel void scatter(global int3 *out, global const int3 *in) {
    local int3 tile[2];
    event_t event = async_work_group_copy(tile, in, 1, 0);
    event = async_work_group_copy(tile + 1, in + 1, 1, event);
    wait_group_events(1, &event);
    event = async_work_group_strided_copy(out, tile, 2, 2, 0);
    wait_group_events(1, &event);
}
