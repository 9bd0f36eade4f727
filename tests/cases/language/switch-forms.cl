/*!
[config]
name: switch forms
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: switch forms
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 8 0
!*/
// Exercises: fallthrough around a default, ranges, declarations, and cases inside other statements.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
int joined(int x) {
    int r = 0;
    switch (x) {
        int passed;
    case 0: r += 1;
    case 1: case 2: passed = 10; r += passed; if (x == 2) break;
    default: r += 100;
    case 3: { r += 1000; }
    case 4: return r + 5;
    case 5: if (r) return 1; else { r = 7; break; }
    case 6: ;
    }
    return r;
}
int ranged(long x) {
    switch (x) {
    case -5 ... 5: return 1;
    case 1L << 40 ... 1L << 50: return 2;
    case 6: return 3;
    }
    return 0;
}
int unrolled(int count) {
    int steps = 0, turns = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { steps++;
    case 3:      steps++;
    case 2:      steps++;
    case 1:      steps++;
            } while (--turns > 0);
    }
    return steps;
}
int crossing(int x) {
    switch (x) {
    case 0: goto shared;
    case 1: x = 10; break;
    case 2: x = 20;
    shared: x += 3; break;
    default: if (x > 5) case 3: x = -1;
    }
    return x;
}
kernel void k(global int *out, global const int *n) {
    CHECK(joined(n[0]) == 1116 && joined(n[1]) == 1115 && joined(n[2]) == 10 && joined(n[3]) == 1005);
    CHECK(joined(n[4]) == 5 && joined(n[5]) == 7 && joined(n[6]) == 0 && joined(n[7]) == 1105);
    CHECK(joined(2) == 10 && joined(7) == 1105);
    CHECK(ranged(-n[5]) == 1 && ranged(n[6]) == 3 && ranged(n[7]) == 0 && ranged((long)n[1] << 45) == 2);
    CHECK(unrolled(n[1]) == 1 && unrolled(n[4]) == 4 && unrolled(n[7]) == 7);
    CHECK(crossing(n[0]) == 3 && crossing(n[1]) == 10 && crossing(n[2]) == 23);
    CHECK(crossing(n[3]) == -1 && crossing(n[4]) == 4 && crossing(n[6]) == -1);
    int total = 0;
    for (int i = 0; i < n[6]; i++) {
        switch ((uchar)(i + 256)) {
        case 1: continue;
        case 2: switch (n[1]) default: total += 100;
        case 3: break;
        case 257: total = -1000;
        }
        total += i;
    }
    CHECK(total == 114);
}
