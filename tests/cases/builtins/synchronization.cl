/*!
[config]
name: barriers and fences
clc_version_min: 20
global_size: 64 0 0
local_size: 32 0 0

[test]
name: fence flags that are known only at run time
kernel_name: reverse
arg_in: 1 uint 3
arg_out: 0 buffer int[64] repeat 31

[test]
name: the last work-group to arrive sees what the others wrote
kernel_name: publish
arg_in: 0 buffer int[4] 0 0 0 0
arg_out: 0 buffer int[4] 10 11 2 21
!*/
kernel void reverse(global int *out, uint flags) {
    local int tile[32];
    int id = get_local_id(0);
    tile[id] = id;
    work_group_barrier(flags, memory_scope_device);
    out[get_global_id(0)] = id + tile[31 - id];
}

kernel void publish(volatile global int *p) {
    if (get_local_id(0) != 0) return;
    p[get_group_id(0)] = 10 + get_group_id(0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(p + 2) == 1) {
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
        p[3] = p[0] + p[1];
    }
}
