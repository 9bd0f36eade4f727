/*!
[config]
name: blocks
clc_version_min: 20
build_options: -cl-std=CL2.0
dimensions: 1
global_size: 1 0 0
[test]
name: blocks
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 14 0
!*/
// Exercises: block literals and variables, and what they capture and when.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
typedef int (^Map)(int);
typedef struct { short low; int items[2]; } Pair;
constant int base = 100;
int (^constant raised)(int) = ^(int x) { return base + x; };
int shifted(int by, int x) {
    const Map shift = ^int (int x) { return x << by; };
    by = 0;
    return shift(x) + shift(1);
}
int counted(int limit) {
    int total = 0;
again:;
    Map add = ^(int x) {
        int sum = x;
    again:
        if (++sum < x + limit) goto again;
        return sum;
    };
    limit--;
    total = add(total);
    if (limit) goto again;
    return total;
}
kernel void k(global int *out, global const int *n) {
    int scale = n[3];
    Map times = ^(int x) { return x * scale; };
    scale = n[5];
    CHECK(times(n[7]) == 21 && ^(int x) { return x * scale; }(n[7]) == 35);
    Map same = (int (^)(int))times;
    __auto_type deduced = ^ { return scale; };
    scale++;
    CHECK(same(2) == 6 && deduced() == 5);
    CHECK(raised(n[1]) == 101 && ^ { return raised(scale); }() == 106);
    CHECK(shifted(n[2], n[3]) == 16 && counted(n[3]) == 6);

    int (^outer)(int) = ^(int a) {
        int own = a + 1;
        Map inner = ^(int b) { return ^ { return scale * 1000 + own * 10 + b; }(); };
        own = 0;
        return inner(a);
    };
    scale = 0;
    CHECK(outer(n[2]) == 6032);

    Pair pair = { n[1], { n[2], n[3] } };
    Pair (^swapped)(short) = ^Pair (short low) { return (Pair){ low, { pair.items[1], pair.items[n[0]] } }; };
    pair.items[1] = -1;
    CHECK(swapped(9).low == 9 && swapped(0).items[0] == 3 && swapped(0).items[1] == 2);

    int list[3] = { 1, 2, 3 };
    void (^set)(int) = ^(int at) { ^ { list[at] = sizeof list; }(); };
    Map get = ^(int at) { return list[at]; };
    list[0] = 7;
    set(n[2]);
    CHECK(get(n[0]) == 7 && get(2) == 12 && list[2] == 12);

    int sum = 0, *to = &sum;
    for (int i = 0; i < n[4]; i++) {
        void (^add)(void) = ^ {
            for (int j = 0;; j++) {
                if (j == i) break;
                *to += 1;
            }
            if (i == 1) return;
            *to += 10;
        };
        add();
    }
    CHECK(sum == 36);
    CHECK(^(int a, int b) { return scale * 100 + a * 10 + b; }(++scale, 2) == 12);

    const int length = 2;
    float4 vector = (float4)(n[1], n[2], n[3], n[4]);
    bool flag = n[1];
    CHECK(^ { int two[length]; return sizeof two + *&length; }() == 10);
    CHECK(^ { return flag ? vector.wz : vector.xy; }().x == 4);
    CHECK(^char { return n[1] + 256; }() == 1 && sizeof(^ { return 1L; }()) == 8);

    local int shared;
    shared = n[6];
    static Map twice = ^(int x) { return 2 * x + shared; };
    shared++;
    CHECK(twice(n[2]) == 11);
    ^ { out[0]++; }();
}
