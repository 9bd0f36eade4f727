/*!
[config]
name: common functions
global_size: 1 0 0

[test]
name: scalars stand for vectors
kernel_name: ranges
arg_in: 1 float4 -1 0.25 1 3
arg_out: 0 buffer float4[6] 0 0.25 1 2   0.5 0.5 1 3   -1 0.25 0.5 0.5   0 0 1 1   0 0.15625 1 1   0.25 1.1875 1.75 3.25

[test]
name: sign keeps a zero's sign and takes NaN to zero
kernel_name: signs
arg_in: 1 float8 -2.5 -0.0 0 1e-30 inf -inf nan 7
arg_out: 0 buffer uint8[1] 0xbf800000 0x80000000 0 0x3f800000 0x3f800000 0xbf800000 0 0x3f800000

[test]
name: angles
kernel_name: angles
arg_in: 1 float2 3.14159265358979 90
arg_out: 0 buffer float[2] 180 1.5707963267949 tolerance 2 ulp
!*/
kernel void ranges(global float4 *out, float4 x) {
    out[0] = clamp(x, 0.0f, 2.0f);
    out[1] = max(x, 0.5f);
    out[2] = min(x, 0.5f);
    out[3] = step(1.0f, x);
    out[4] = smoothstep(0.0f, 1.0f, x);
    out[5] = mix(x, (float4)4, 0.25f);
}

kernel void signs(global uint8 *out, float8 x) { *out = as_uint8(sign(x)); }

kernel void angles(global float *out, float2 x) {
    out[0] = degrees(x.x);
    out[1] = radians(x.y);
}
