/*!
[config]
name: Work and memory that move out of a loop
clc_version_min: 11
dimensions: 1
global_size: 1 0 0

[test]
name: A sum in memory, in a nest
kernel_name: nest
arg_out: 0 buffer int[2] 112 224
arg_in: 0 buffer int[2] 100 200
arg_in: 1 buffer int[3] 1 2 3
arg_in: 2 int 3

[test]
name: A loop that is never entered touches nothing
kernel_name: unentered
arg_out: 0 buffer int[1] 7
arg_in: 0 buffer int[1] 7
arg_in: 1 int 0
arg_in: 2 int 400000000

[test]
name: Another index reaches the same word
kernel_name: shared_word
arg_out: 0 buffer int[3] 1 9 3
arg_in: 0 buffer int[3] 1 2 3
arg_in: 1 int 3

[test]
name: A return from the loop keeps the sum so far
kernel_name: leaving
arg_out: 0 buffer int[2] 3 0
arg_in: 0 buffer int[2] 0 0
arg_in: 1 int 10

[test]
name: A store that only one work-item makes
kernel_name: one_writer
global_size: 4 0 0
arg_out: 0 buffer int[5] 6 0 0 0 0
arg_in: 0 buffer int[5] 0 9 9 9 9
arg_in: 1 int 4
!*/

kernel void nest(global int *sums, global const int *terms, int count) {
    for (int row = 0; row < count - 1; row++)
        for (int again = 0; again < count - 1; again++)
            for (int i = 0; i < count; i++)
                sums[row] += terms[i] * (row + count / 3);
}

kernel void unentered(global int *data, int count, int far) {
    for (int i = 0; i < count; i++)
        data[far] += i + far / count;
}

kernel void shared_word(global int *data, int count) {
    for (int i = 0; i < count; i++)
        data[1] += data[i];
}

kernel void leaving(global int *data, int count) {
    for (int i = 0; i < count; i++) {
        data[0] += i;
        if (i * 5 == count)
            return;
    }
    data[1] = 1;
}

kernel void one_writer(global int *data, int count) {
    for (int i = 0; i < count; i++)
        if (get_global_id(0) == 0)
            data[0] += i;
    data[1 + get_global_id(0)] = 0;
}
