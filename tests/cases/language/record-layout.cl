/*!
[config]
name: record layout
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: record layout
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 11 0
!*/
// Exercises: sizes and offsets of packed, aligned, anonymous and flexible members.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
struct Plain { char c; float3 v; short s; };
struct __attribute__((packed)) Packed { char c; int i; long l; };
struct Member { char c; int i __attribute__((packed)); char d __attribute__((aligned(8))); };
#pragma pack(push, 2)
struct Capped { char c; int i; long l; };
#pragma pack(pop)
struct After { char c; int i; } __attribute__((aligned(32)));
typedef float4 Loose __attribute__((aligned(4)));
struct Unaligned { float f; Loose v; };
struct Nested { int a; union { struct { short low, high; }; int both; }; _Alignas(16) char last; };
struct Flexible { short count; int items[]; };
struct Zero { char c; long none[0]; };
#define AT __builtin_offsetof
kernel void k(global int *out, global const int *n) {
    CHECK(sizeof(struct Plain) == 48 && AT(struct Plain, s) == 32 && _Alignof(struct Plain) == 16);
    CHECK(sizeof(struct Packed) == 13 && AT(struct Packed, l) == 5 && __alignof__(struct Packed) == 1);
    CHECK(sizeof(struct Member) == 16 && AT(struct Member, i) == 1 && AT(struct Member, d) == 8);
    CHECK(sizeof(struct Capped) == 14 && AT(struct Capped, l) == 6);
    CHECK(sizeof(struct After) == 32 && AT(struct After, i) == 4 && sizeof(struct Unaligned) == 20);
    CHECK(AT(struct Nested, high) == 6 && AT(struct Nested, last) == 16 && sizeof(struct Zero) == 8);
    CHECK(sizeof(struct Flexible) == 4 && AT(struct Flexible, items[n[2]]) == 12);
    CHECK(((global const struct Flexible *)n)->items[n[2]] == 3);
    CHECK(((global const struct Unaligned *)n)->v.x == as_float(1) && as_int(((global const Loose *)(n + 1))->w) == 4);
    struct Packed packed[2] = { { 1, 2, 3 }, { 4, 0x01020304, -1 } };
    packed[n[1]].i += n[1];
    CHECK(((uchar *)packed)[14] == 5 && packed[n[1]].l == -1 && packed[n[0]].l == 3);
    struct Nested nested = { .high = n[2], .a = 9 };
    CHECK(nested.both == 0x20000 && __alignof__(packed[0].i) == 1);
}
