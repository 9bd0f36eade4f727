// Kernels as a first draft writes them.

kernel void triad(global float *out, global const float *a, global const float *b, float scale) {
    size_t i = get_global_id(0);
    out[i] = a[i] + scale * b[i];
}

kernel void multiply(global float *out, global const float *a, global const float *b, int depth) {
    int column = get_global_id(0), row = get_global_id(1), columns = get_global_size(0);
    float sum = 0;
    for (int i = 0; i < depth; i++) sum += a[row * depth + i] * b[i * columns + column];
    out[row * columns + column] = sum;
}

// Each work-group's running sums.
kernel void scan(global uint *out, global const uint *in, local uint *sums) {
    uint lane = get_local_id(0), sum = in[get_global_id(0)];
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        sums[lane] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane >= step) sum += sums[lane - step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}

// Each work-item sorts a run of 16 keys in private memory.
kernel void sort_runs(global uint *out, global const uint *in) {
    size_t first = get_global_id(0) * 16;
    uint keys[16];
    for (int i = 0; i < 16; i++) keys[i] = in[first + i];
    for (int round = 0; round < 16; round++)
        for (int i = round % 2; i < 15; i += 2) {
            uint low = min(keys[i], keys[i + 1]);
            keys[i + 1] = max(keys[i], keys[i + 1]);
            keys[i] = low;
        }
    for (int i = 0; i < 16; i++) out[first + i] = keys[i];
}

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// One radix-4 pass of Stockham's FFT, which joins transforms of `done` points.
kernel void fft_pass(global float2 *out, global const float2 *in, global const float2 *twiddles, uint done) {
    uint i = get_global_id(0), quarter = get_global_size(0), k = i & (done - 1);
    float2 v[4];
    for (uint j = 0; j < 4; j++) v[j] = times(in[i + j * quarter], twiddles[j * k]);
    float2 even = v[0] + v[2], odd = v[1] + v[3], difference = v[0] - v[2];
    float2 turned = (v[1] - v[3]).yx * (float2)(1, -1);
    out += (i - k) * 4 + k;
    out[0] = even + odd;
    out[done] = difference + turned;
    out[2 * done] = even - odd;
    out[3 * done] = difference - turned;
}

kernel void multiply_in_place(global float *product, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    product[row * n + column] = 0;
    for (int k = 0; k < n; k++) product[row * n + column] += a[row * n + k] * b[k * n + column];
}

kernel void diffuse(global float *next, global const float *now, int n) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2), at = (z * n + y) * n + x;
    if (min(x, min(y, z)) == 0 || max(x, max(y, z)) == n - 1) {
        next[at] = now[at];
        return;
    }
    float around = now[at - 1] + now[at + 1] + now[at - n] + now[at + n] + now[at - n * n] + now[at + n * n];
    next[at] = 0.4f * now[at] + 0.1f * around;
}

kernel void count_values(global uint *counts, global const uint *values) {
    atomic_inc(counts + values[get_global_id(0)]);
}
