/*!
[config]
name: Neighbouring accesses, which become wider ones
clc_version_min: 11
dimensions: 1
global_size: 1 0 0

[test]
name: Fields of several types
kernel_name: fields
arg_out: 0 buffer uint[8] 0x00030201 0x40200000 9 8 0x00030102 0x40a00000 8 9
arg_in: 0 buffer uint[8] 0x00030201 0x40200000 9 8 0 0 0 0

[test]
name: A load does not pass a store that it may see
kernel_name: through_store
arg_out: 0 buffer int[8] 1 2 50 4 1 2 50 4
arg_in: 0 buffer int[8] 1 2 3 4 0 0 0 0
arg_in: 1 int 2

[test]
name: A store is not put off past a load that may see it
kernel_name: past_load
arg_out: 0 buffer int[8] 10 11 3 4 4 3 10 8
arg_in: 0 buffer int[8] 1 2 3 4 5 6 7 8
arg_in: 1 int 0

[test]
name: A gap keeps its bytes
kernel_name: gap
arg_out: 0 buffer uchar[8] 1 2 77 4 5 6 7 77
arg_in: 0 buffer uchar[8] 77 77 77 77 77 77 77 77

[test]
name: A counter that starts aligned and does not stay so
kernel_name: stepping
arg_out: 0 buffer int[1] 21
arg_in: 1 buffer int[8] 1 2 4 3 2 1 5 4
arg_in: 2 int 7
!*/

typedef struct { uchar a, b; ushort c; float d; uint e, f; } Record;

kernel void fields(global Record *records) {
    Record in = records[0];
    global Record *out = records + 1;
    out->f = in.e, out->e = in.f, out->d = 2 * in.d, out->c = in.c, out->a = in.b, out->b = in.a;
}

kernel void through_store(global int *data, int at) {
    int a = data[0], b = data[1];
    data[at] = 50;
    int c = data[2], d = data[3];
    data[4] = a, data[5] = b, data[6] = c, data[7] = d;
}

kernel void past_load(global int *data, int at) {
    data[0] = 10;
    int first = data[3], second = data[2];
    data[1] = 11;
    int third = data[at];
    data[4] = first, data[5] = second, data[6] = third;
}

kernel void gap(global uchar *data) {
    data[0] = 1, data[1] = 2, data[3] = 4, data[4] = 5, data[5] = 6, data[6] = 7;
}

kernel void stepping(global int *out, global const int *data, int end) {
    int sum = 0;
    for (int i = 0; i < end; i += 3)
        sum += data[i] + data[i + 1] + (i == 0) * 4;
    *out = sum;
}
