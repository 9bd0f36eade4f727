/*!
[config]
name: goto forms
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: goto forms
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 5 0
!*/
// Exercises: forward jumps that overlap or pass declarations, backward jumps, and jumps into blocks.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
int overlapping(int x) {
    int r = 0;
    if (x == 0) goto first;
    r += 1;
    if (x == 1) goto second;
    int late = 5;
    r += late;
first:
    late = 10;
    for (int i = 0; i < 3; i++)
        if (x == 2 && i == 1) goto third; else r += late;
second:
    r += 100;
unused: third:
    return r;
}
int backward(int x) {
    int r = 0;
again:;
    const int doubled = x * 2;
    r += doubled;
    if (--x > 0) goto again;
    return r;
}
int inward(int x) {
    int i = 0;
    if (x) goto middle;
    for (i = 1; i < 4; i++) {
        x += 10;
middle:
        x += i;
    }
    return x;
}
#define FIRST_OVER(p, limit) ({ __label__ found; int i = 0; for (; i < 8; i++) if (p[i] > limit) goto found; i = -1; found: i; })
int leaves(int x) { return 1 + ({ if (x) return 7; 2; }); }
kernel void k(global int *out, global const int *n) {
    CHECK(overlapping(n[0]) == 130 && overlapping(n[1]) == 101);
    CHECK(overlapping(n[2]) == 16 && overlapping(n[3]) == 136);
    CHECK(backward(n[3]) == 12 && inward(n[0]) == 36 && inward(n[1]) == 37);
    CHECK(FIRST_OVER(n, 4) * 10 + FIRST_OVER(n, 9) == 49 && leaves(n[0]) == 3 && leaves(n[1]) == 7);
    int turns = 0;
    do {
        if (++turns < n[3]) continue;
        turns += 10;
    } while (turns < n[2]);
    CHECK(turns == 2);
}
