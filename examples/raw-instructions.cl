/*!
[config]
name: raw SPIR-V instructions

[test]
name: a color is packed, and one channel taken out
kernel_name: pack
global_size: 1 0 0
arg_in: 1 float4 0 0.2 1 7
arg_out: 0 buffer uint[2] 0xffff3300 0x33
!*/
__attribute__((const, spirv_ext_inst("GLSL.std.450", 55))) uint pack_unorm(float4 color);
__attribute__((const, spirv_op(203))) uint bit_field(uint base, uint offset, uint count);

kernel void pack(global uint *out, float4 color) {
    out[0] = pack_unorm(color);
    out[1] = bit_field(out[0], 8, 8);
}
