// Draws a Julia set. Run it with: spiracl run examples/julia.cl picture=720x360 --save picture=julia.png

float escape_time(float2 z) {
    const float2 c = (float2)(-0.79f, 0.15f);
    for (int turn = 0; turn < 400; turn++) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        if (dot(z, z) > 256)
            return turn + 2 - log2(log2(length(z)));
    }
    return 400;
}

kernel void julia(write_only image2d_t picture) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(picture));
    float depth = sqrt(fmax(escape_time((convert_float2(pixel) - size / 2) * (3.4f / size.x)), 0) / 400);
    float3 colour = depth * (1.1f + 0.6f * cos(7 * depth + (float3)(2.6f, 1.6f, 0.0f)));
    write_imagef(picture, pixel, (float4)(colour, 1));
}
