/*!
[config]
name: gotos around barriers
clc_version_min: 12
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
[test]
name: two entries
kernel_name: two_entries
arg_in: 1 int 3
arg_out: 0 buffer int[8] 84 172 100 188 116 140 68 156
[test]
name: uneven loop
kernel_name: uneven_loop
arg_out: 0 buffer int[8] 28 21 15 10 6 3 1 0
!*/
// Exercises: work-items that take different gotos meet again at the same barrier.
kernel void two_entries(global int *out, int turns) {
    local int ring[8];
    int l = get_local_id(0), value = l, turn = 0;
    if (l & 1) goto middle;
top:
    value += 10;
middle:
    ring[l] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(l + 1) & 7] * 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++turn < turns) goto top;
    out[l] = value;
}

kernel void uneven_loop(global int *out) {
    local int ring[8];
    int l = get_local_id(0), sum = 0, i = 0;
again:
    sum += i;
    if (i++ < l) goto again;
    ring[l] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = ring[7 - l];
}
