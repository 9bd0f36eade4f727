/*!
[config]
name: vector loads and stores
global_size: 1 0 0

[test]
name: three lanes are packed, at any element's address
kernel_name: packed
arg_in: 1 buffer short[8] 0 1 2 3 4 5 6 7
arg_in: 0 buffer short[8] repeat -1
arg_out: 0 buffer short[8] -1 -1 -1 4 5 6 -1 -1

[test]
name: halves load exactly, and three aligned ones take the room of four
kernel_name: load_halves
arg_in: 1 buffer ushort[8] 0x3c00 0x0001 0xfc00 0x7bff 0x83ff 0x4000 0x3555 0x7e00
arg_out: 0 buffer float[10] 0x1p-24   65504 -0x3ffp-24 2   -0x3ffp-24 2 0x1.554p-2   0x1.554p-2 nan   -inf

[test]
name: stores of halves leave their neighbours alone
kernel_name: store_halves
arg_in: 1 float4 1 2 -0x1p-24 65520
arg_in: 0 buffer ushort[16] repeat 7
arg_out: 0 buffer ushort[16] 7 0x7bff 7 7   0x3c00 0x4000 0x8001 7   7 0x3c00 0x4000 0x8001   7 7 0x8001 0x7c00

[test]
name: clspv's loads of halves from words
kernel_name: load_words
arg_in: 1 buffer uint[4] 0 0x40003c00 0x4400c200 0x3800bc00
arg_out: 0 buffer float[6] -3 4 -1 0.5 1 2
!*/
kernel void packed(global short *out, constant short *in) { vstore3(vload3(1, in + 1), 1, out); }

kernel void load_halves(global float *out, global const half *in) {
    out[0] = vload_half(1, in);
    vstore3(vload_half3(1, in), 0, out + 1);
    vstore3(vloada_half3(1, in), 0, out + 4);
    vstore2(vloada_half2(3, in), 0, out + 7);
    out[9] = vload_half2(0, in + 1).y;
}

kernel void store_halves(global half *out, float4 x) {
    vstore_half_rtz(x.w, 1, out);
    vstorea_half3(x.xyz, 1, out);
    vstore_half3(x.xyz, 3, out);
    vstorea_half2(x.zw, 7, out);
}

kernel void load_words(global float *out, global const uint *in) {
    vstore4(__clspv_vloada_half4(1, (global const uint2 *)in), 0, out);
    vstore2(__clspv_vloada_half2(1, in), 2, out);
}
