/*!
[config]
name: pointer through integer arithmetic
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: pointer through integer arithmetic
kernel_name: k
arg_in: 1 buffer uchar[16] 0 10 20 30 40 50 60 70 80 90 100 110 120 130 140 150
arg_in: 2 int 3
arg_out: 0 buffer int[3] 80 81 82
!*/
// Exercises: private, local and global pointers are rounded up as integers and used again.
#define ROUND_UP(type, p) ((type)(((uintptr_t)(p) + 7) & ~(uintptr_t)7))
kernel void k(global int *out, global const uchar *in, int skip) {
    local uchar shared[16] __attribute__((aligned(8)));
    uchar own[16] __attribute__((aligned(8)));
    for (int i = 0; i < 16; i++) {
        shared[i] = in[i] + 1;
        own[i] = in[i] + 2;
    }
    out[0] = *ROUND_UP(global const uchar *, in + skip);
    out[1] = *ROUND_UP(local uchar *, shared + skip);
    out[2] = *ROUND_UP(uchar *, own + skip);
}
