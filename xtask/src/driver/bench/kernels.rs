//! Small kernels of the usual kinds. Each is `k(out, in)`, over `ITEMS` floats in groups of `GROUP`.

pub const ITEMS: usize = 1024;
pub const GROUP: usize = 64;

pub struct Kernel {
    pub name: &'static str,
    pub source: &'static str,
    /// An element of the output, from the input and its index.
    pub expected: fn(&[f32], usize) -> f32,
}

pub const ALL: &[Kernel] = &[SCALE, REDUCE, MULTIPLY, WAVE];

pub const SCALE: Kernel = Kernel {
    name: "scale",
    source: "
        kernel void k(global float *out, global const float *in) {
            size_t i = get_global_id(0);
            out[i] = 2 * in[i] + 1;
        }",
    expected: |input, index| 2.0 * input[index] + 1.0,
};

const REDUCE: Kernel = Kernel {
    name: "reduce",
    source: "
        kernel void k(global float *out, global const float *in) {
            local float sums[64];
            int lane = get_local_id(0);
            sums[lane] = in[get_global_id(0)];
            for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (lane < step) sums[lane] += sums[lane + step];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = sums[0];
        }",
    expected: |input, index| input[index / GROUP * GROUP..][..GROUP].iter().sum(),
};

const MULTIPLY: Kernel = Kernel {
    name: "multiply",
    source: "
        kernel void k(global float *out, global const float *in) {
            int side = get_global_size(0) / 32;
            int row = get_global_id(0) / side, column = get_global_id(0) % side;
            float sum = 0;
            for (int i = 0; i < side; i++) sum += in[row * side + i] * in[i * side + column];
            out[row * side + column] = sum;
        }",
    expected: |input, index| (0..32).map(|i| input[index / 32 * 32 + i] * input[i * 32 + index % 32]).sum(),
};

const WAVE: Kernel = Kernel {
    name: "wave",
    source: "
        kernel void k(global float *out, global const float *in) {
            float x = in[get_global_id(0)];
            out[get_global_id(0)] = exp(-x) * cos(x) + sqrt(x) * log(1 + x);
        }",
    expected: |input, index| {
        let x = input[index];
        (-x).exp() * x.cos() + x.sqrt() * x.ln_1p()
    },
};
