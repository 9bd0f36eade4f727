/*!
[config]
name: rare forms
clc_version_min: 20
build_options: -cl-std=CL2.0 -w
dimensions: 1
global_size: 1 0 0
[test]
name: rare forms
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 11 0
!*/
// Exercises: arrays inside values, casts to a union, empty case ranges, sums of constant addresses, wide
// enumerators, constants out of range, and layouts asked for in unusual places.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
typedef struct { int items[4]; } Four;
typedef union { int whole; float real; uchar bytes[8]; } Any;
struct Unended { int first; int last };
constant int table[2] = { 5, 6 };
constant int known[] = { table != 0, 0 == &table[1] };
constant int *constant second = (constant int *)((size_t)table + 8 - 4);
constant Any one = (Any)1.0f;
enum Mixed { NEGATIVE = -1, TOP = 0x80000000 };
enum Wide { WORD = 0x80000000, BEYOND = 0x100000000 };
struct __attribute__((packed)) Tight;
struct Tight { char c; int i; };
#pragma pack(push, outer, 1)
#pragma pack(push, 2)
#pragma pack(pop, outer)
struct Loose { char c; int i; };
enum __attribute__((aligned(8))) Spaced { ONLY };
typedef int Again;
typedef int Again __attribute__((aligned(16)));
int third(const int *items) { return items[2]; }
int ranged(int x) {
    switch (x) {
    case 0: x += 10;
    case 5 ... 1: return x + 100;
    case 4: return 4;
    }
    return -1;
}
kernel void k(global int *out, global const int *n) {
    global const Four *fours = (global const Four *)n;
    Four own;
    CHECK(third((0, fours[1]).items) == 6 && third((1 ? fours[0] : own).items) == 2);
    CHECK(third((own = fours[n[1]]).items) == 6);
    Any any = (Any)n[7];
    CHECK(any.whole == 7 && ((Any)(float)n[1]).whole == 0x3f800000 && one.whole == 0x3f800000);
    CHECK(ranged(n[0]) == 110 && ranged(n[4]) == 4 && ranged(n[5]) == -1 && ranged(n[1]) == -1);
    CHECK(known[n[0]] == 1 && known[n[1]] == 0 && *second == 6);
    _Alignas(0) struct Unended unended = { 1, n[2] };
    CHECK(unended.last == 2 && _Alignof(unended) == 4);
    CHECK(-TOP < 0 && sizeof WORD == 8 && -BEYOND > 0);
    int most = MAXFLOAT, least = -INFINITY;
    CHECK(most == INT_MAX && least == INT_MIN && (uint)-1.0f == 0 && (uchar)300.0f == 255 && (char)-5.5f == -5);
    CHECK(sizeof(struct Tight) == 5 && sizeof(struct Loose) == 8);
    CHECK(_Alignof(enum Spaced) == 8 && _Alignof(Again) == 16);
    const volatile int *qualified = n;
    CHECK(to_global(qualified) == n);
}
