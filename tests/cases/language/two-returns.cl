/*!
[config]
name: a return ends one work-item
clc_version_min: 12
dimensions: 1
global_size: 4 0 0
local_size: 2 0 0
[test]
name: the others of its group go on
kernel_name: k
arg_in: 0 buffer int[4] 9 9 7 9
arg_out: 0 buffer int[4] 0 1 -1 3
!*/
// Exercises: a kernel with two returns, which a runtime that loops over work-items must treat alike.
__attribute__((noinline)) int place(int first) { return first + get_local_id(0); }

kernel void k(global int *out) {
    size_t id = get_global_id(0);
    if (out[id] == 7) {
        out[id] = -1;
        return;
    }
    out[id] = place(get_group_id(0) * 2);
}
