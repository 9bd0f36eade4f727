/*!
[config]
name: large struct copies
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
[test]
name: large struct copies
kernel_name: k
arg_in: 1 buffer int[151] repeat 9
arg_in: 2 int 140
arg_out: 0 buffer int[1] 576
!*/
// Exercises: a struct too large to copy inline goes from global to private to local memory and back.
typedef struct { int words[150]; char tail[3]; } Page;
kernel void k(global int *out, global Page *pages, int at) {
    local Page shared;
    Page own = { { 0 } };
    own.words[at] = 5;
    own.tail[2] = 6;
    pages[0] = own;
    shared = pages[0];
    shared.words[at + 1] = 7;
    own = shared;
    out[0] = own.words[at - 1] * 1000 + own.words[at] * 100 + own.words[at + 1] * 10 + own.tail[2];
}
