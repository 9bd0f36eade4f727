/*!
[config]
name: powers under fast math
clc_version_min: 12
build_options: -cl-fast-relaxed-math
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: relaxed
kernel_name: relaxed
arg_in: 1 buffer float[2] 1.75 2.5
arg_in: 2 int 3
arg_out: 0 buffer float[16] 1.32287566 0.755928946 1.32287566 0.755928946 1.32287566 0.755928946 1 1.75 3.0625 0.571428571 -50.2650757 0.0348154255 4.0513067 3.83081621 15.5884573 -5.359375 tolerance 8192 ulp
!*/
// Exercises: the rules for pow, powr, pown and rootn that need fast math.
kernel void relaxed(global float *out, global const float *in, int n) {
    float x = in[0], y = in[1];
    float values[] = {pow(x, 0.5f),  pow(x, -0.5f), powr(x, 0.5f), powr(x, -0.5f),    rootn(x, 2),   rootn(x, -2),
                      powr(x, 0.0f), powr(x, 1.0f), powr(x, 2.0f), powr(x, -1.0f),    pown(-x, 7),   pow(-x, -6.0f),
                      powr(x, y),    pow(x, 2.4f),  pow(3.0f, y),  pow(-x, (float)n)};
    for (int i = 0; i < 16; i++) out[i] = values[i];
}
