// A quantised matrix times a vector. A block holds 32 weights and their scale, and a work-group takes a row.

#define GROUP 32

typedef struct { ushort scale; uchar pairs[16]; } Block4;
typedef struct { ushort scale; char weights[32]; } Block8;

void store_total(global float *out, local float *sums, float sum) {
    uint lane = get_local_id(0);
    sums[lane] = sum;
    for (uint step = GROUP / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step) sums[lane] += sums[lane + step];
    }
    if (lane == 0) out[get_group_id(0)] = sums[0];
}

kernel void product4(global float *out, global const Block4 *matrix, global const float *vector, int blocks) {
    local float sums[GROUP];
    float sum = 0;
    for (int b = get_local_id(0); b < blocks; b += GROUP) {
        global const Block4 *block = matrix + get_group_id(0) * blocks + b;
        float part = 0;
        for (int i = 0; i < 16; i++) {
            int pair = block->pairs[i];
            part += ((pair & 15) - 8) * vector[b * 32 + i] + ((pair >> 4) - 8) * vector[b * 32 + i + 16];
        }
        sum += part * vload_half(0, (global const half *)&block->scale);
    }
    store_total(out, sums, sum);
}

kernel void product8(global float *out, global const Block8 *matrix, global const float *vector, int blocks) {
    local float sums[GROUP];
    float sum = 0;
    for (int b = get_local_id(0); b < blocks; b += GROUP) {
        global const Block8 *block = matrix + get_group_id(0) * blocks + b;
        float part = 0;
        for (int i = 0; i < 32; i++) part += block->weights[i] * vector[b * 32 + i];
        sum += part * vload_half(0, (global const half *)&block->scale);
    }
    store_total(out, sums, sum);
}
