/*!
[config]
name: addressing and filtering
clc_version_min: 12
need_image_support: true
global_size: 4 0 0

[test]
name: clamped to the edge
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] -3.0 1.0 2.99 9.0
arg_in: 3 sampler normalized_coords 0 addressing_mode clamp_to_edge filter_mode nearest
arg_out: 0 buffer float[4] 1.0 2.0 3.0 4.0

[test]
name: clamped to the border
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] -0.5 0.0 3.5 4.0
arg_in: 3 sampler normalized_coords 0 addressing_mode clamp filter_mode nearest
arg_out: 0 buffer float[4] 0.0 1.0 4.0 0.0

[test]
name: repeated
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] -0.1 0.3 1.1 2.6
arg_in: 3 sampler normalized_coords 1 addressing_mode repeat filter_mode nearest
arg_out: 0 buffer float[4] 4.0 2.0 1.0 3.0

[test]
name: mirrored
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] -0.1 0.3 1.1 2.6
arg_in: 3 sampler normalized_coords 1 addressing_mode mirrored_repeat filter_mode nearest
arg_out: 0 buffer float[4] 1.0 2.0 4.0 3.0

[test]
name: filtered
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] 0.0 1.0 2.25 9.0
arg_in: 3 sampler normalized_coords 0 addressing_mode clamp_to_edge filter_mode linear
arg_out: 0 buffer float[4] 1.0 1.5 2.75 4.0 tolerance 0.01

[test]
name: filtered and repeated
kernel_name: floats
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] 0.0 0.25 0.5 1.375
arg_in: 3 sampler normalized_coords 1 addressing_mode repeat filter_mode linear
arg_out: 0 buffer float[4] 2.5 1.5 2.5 2.0 tolerance 0.01

[test]
name: filtered by a literal sampler
kernel_name: literal
arg_in: 1 image float4 1 0 0 0  2 0 0 0  3 0 0 0  4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] 0.5 1.0 2.25 9.0
arg_out: 0 buffer float[4] 1.0 1.5 2.75 4.0 tolerance 0.01

[test]
name: a volume's filter takes in only the two texels around a point, though 6.5 / 11 * 11 < 6.5
kernel_name: volume
arg_in: 1 image float4 1 0 0 0  1 0 0 0  1 0 0 0  1 0 0 0  1 0 0 0  1e30 0 0 0 \
        2 0 0 0  2 0 0 0  4 0 0 0  4 0 0 0  8 0 0 0 \
        image_type 3d image_width 11 image_height 1 image_depth 1 image_channel_order RGBA image_channel_data_type FLOAT
arg_in: 2 buffer float[4] 6.5 7.75 10 99
arg_in: 3 sampler normalized_coords 0 addressing_mode clamp_to_edge filter_mode linear
arg_out: 0 buffer float[4] 2 2.5 6 8 tolerance 0.02

[test]
name: integers, mirrored
kernel_name: integers
arg_in: 1 image int4 -1 0 0 0  -2 0 0 0  -3 0 0 0  -4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT32
arg_in: 2 buffer float[4] -0.1 0.3 1.1 2.6
arg_in: 3 sampler normalized_coords 1 addressing_mode mirrored_repeat filter_mode nearest
arg_out: 0 buffer int[4] -1 -2 -4 -3

[test]
name: sizes, formats, and reads and writes with no sampler
kernel_name: copy
arg_in: 1 image int4 -1 0 0 0  -2 0 0 0  -3 0 0 0  -4 0 0 0 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT32
arg_out: 0 image int4 -4 4 1 1  -3 4 1 1  -2 4 1 1  -1 4 1 1 \
        image_type 2d image_width 4 image_height 1 image_channel_order RGBA image_channel_data_type SIGNED_INT32
!*/
kernel void floats(global float *out, read_only image2d_t image, global const float *x, sampler_t sampler) {
    out[get_global_id(0)] = read_imagef(image, sampler, (float2)(x[get_global_id(0)], 0.5f)).x;
}

kernel void literal(global float *out, read_only image2d_t image, global const float *x) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    out[get_global_id(0)] = read_imagef(image, sampler, (float2)(x[get_global_id(0)], 0.5f)).x;
}

kernel void volume(global float *out, read_only image3d_t image, global const float *x, sampler_t sampler) {
    out[get_global_id(0)] = read_imagef(image, sampler, (float4)(x[get_global_id(0)], 0.5f, 0.5f, 0)).x;
}

kernel void integers(global int *out, read_only image2d_t image, global const float *x, sampler_t sampler) {
    out[get_global_id(0)] = read_imagei(image, sampler, (float2)(x[get_global_id(0)], 0.5f)).x;
}

kernel void copy(write_only image2d_t to, read_only image2d_t from) {
    int x = get_global_id(0);
    int is_as_made =
        get_image_channel_order(from) == CLK_RGBA && get_image_channel_data_type(to) == CLK_SIGNED_INT32;
    int mirrored = read_imagei(from, (int2)(get_image_width(to) - 1 - x, 0)).x;
    write_imagei(to, (int2)(x, 0), (int4)(mirrored, get_image_dim(from), is_as_made));
}
