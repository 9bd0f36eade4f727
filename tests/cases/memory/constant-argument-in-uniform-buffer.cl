/*!
[config]
name: constant argument in uniform buffer
clc_version_min: 12
build_options: -profile=portable -constant-args-ubo
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
[test]
name: constant argument in uniform buffer
kernel_name: k
arg_in: 1 buffer uint[8] 256 512 768 1024 1280 1536 1792 2048
arg_out: 0 buffer ulong[4] 2199023257857 4398046513922 6597069769987 8796093026052
!*/
// Exercises: a constant argument in a uniform buffer is read at several widths.
kernel void k(global ulong *out, constant uint *table) {
    int g = get_global_id(0);
    out[g] = ((constant ulong *)table)[g] + ((constant uchar *)table)[4 * g + 1] + ((constant uint4 *)table)[1].w;
}
