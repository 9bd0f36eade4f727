/*!
[config]
name: address-space functions
clc_version_min: 20
clc_version_max: 20

[test]
name: a generic pointer converts only to its own space
kernel_name: spaces
global_size: 3 0 0
local_size: 3 0 0
arg_out: 0 buffer int4[3] 1 0 0 0   0 1 0 1   0 0 1 0
!*/
kernel void spaces(global int4 *out) {
    local int shared;
    int own;
    size_t id = get_global_id(0);
    int *p = id == 0 ? (int *)out : id == 1 ? (int *)&shared : &own;
    out[id] = (int4)(to_global(p) != NULL, to_local(p) != NULL, to_private(p) != NULL,
                     get_fence(p) == CLK_LOCAL_MEM_FENCE);
}
