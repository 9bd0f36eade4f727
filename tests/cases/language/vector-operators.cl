/*!
[config]
name: vector operators
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: vector operators
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 18 0
!*/
// Exercises: literals, swizzles, comparisons, selection and reinterpretation of vectors.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
#define SAME(a, ...) all((a) == (__VA_ARGS__))
kernel void k(global int *out, global const int *n) {
    int4 v = (int4)(n[1], (int2)(n[2], n[3]), 4.9f);
    CHECK(SAME(v.wzyx, (int4)(4, 3, 2, 1)) && SAME(v.odd, (int2)(2, 4)) && v.hi.lo == 3);
    CHECK(SAME(v.xxyy.s30, (int2)(2, 1)) && (int4)(5, 6, 7, n[1]).w == 1 && v[n[2]] == 3);
    CHECK(SAME(v > 2, (int4)(0, 0, -1, -1)) && SAME(!(v - 1), (int4)(-1, 0, 0, 0)));
    CHECK(SAME((v - 1) && (v - 2), (int4)(0, 0, -1, -1)) && SAME((v - 1) || n[0], (int4)(0, -1, -1, -1)));
    CHECK(SAME(v - 3 ? v : -v, (int4)(1, 2, -3, -4)) && SAME(v < 2 ? 1.5f : 2, (float4)(1.5f, 2, 2, 2)));
    CHECK(SAME(n[1] ? v : 0, v) && SAME(10 - v % 3, (int4)(9, 8, 10, 9)));
    uchar2 bytes = (uchar2)(n[1], 129);
    CHECK(SAME(bytes << (8 + n[1]), (uchar2)(2, 2)) && SAME(bytes + bytes, (uchar2)(2, 2)));
    CHECK(SAME((long2)(n[1], 5) == 5, (long2)(0, -1)) && sizeof(bytes == bytes) == 2);
    bool yes = n[1];
    CHECK(SAME((int2)yes, -1) && SAME((int2)(yes), 1));
    v.zx = v.xz;
    CHECK(SAME(v, (int4)(3, 2, 1, 4)));
    v.wzyx.lo += (int2)(10, 20);
    v[n[1]] = 9;
    v.xw[n[0]]++;
    CHECK(SAME(v, (int4)(4, 9, 21, 14)) && SAME(v--, (int4)(4, 9, 21, 14)) && v.x == 3);
    int3 three[2] = { (int3)(n[1], 2, 3), (int3)(n[7]) };
    three[0].hi = (int2)(5, 6);
    three[0].zyx.odd = (int2)(8, 9);
    CHECK(SAME(three[0], (int3)(1, 8, 5)) && SAME(three[1], 7) && sizeof three == 32 && vec_step(int3) == 4);
    CHECK(as_int(as_uchar4(0x01020300 + n[4]).wzyx) == 0x04030201 && as_int4(three[0]).z == 5);
    CHECK(as_short8(three[0]).s4 == 5 && as_float3((int4)(n[0])).y == 0 && as_long((int2)(0, n[1])) == 1L << 32);
    int16 wide = (int16)(v, v + 1, (int8)(v.lo, v.hi, v * 2));
    CHECK(wide.sF == 26 && wide.even.hi.y == 20 && wide.s4A.x == 4);
    local int4 shared[2];
    shared[n[1]] = 1;
    shared[n[1]].wy = (int2)(7, 8);
    shared[n[1]][n[2]] += 4;
    CHECK(SAME(shared[1], (int4)(1, 8, 5, 7)));
    typedef short pair __attribute__((ext_vector_type(2)));
    pair braced = { n[1], 2 };
    CHECK(SAME(__builtin_convertvector(braced, float2), (float2)(1, 2)));
    CHECK(SAME(__builtin_shufflevector(braced, -braced, 3, 0, 2), (short3)(-2, 1, -1)));
}
