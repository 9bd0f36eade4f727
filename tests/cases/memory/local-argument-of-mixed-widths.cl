/*!
[config]
name: local argument of mixed widths
clc_version_min: 12
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
[test]
name: local argument of mixed widths
kernel_name: k
arg_in: 1 buffer uchar[8] NULL
arg_out: 0 buffer uint[2] 67308040 134679048
!*/
// Exercises: a local argument is written as bytes and read as words and vectors.
kernel void k(global uint *out, local uchar *bytes) {
    int l = get_local_id(0);
    bytes[l] = l + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 2)
        out[l] = ((local uint *)bytes)[l] + ((local ushort2 *)bytes)[1 - l].y;
}
