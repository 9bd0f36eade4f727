/*!
[config]
name: integer conversions
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: integer conversions
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 18 0
!*/
// Exercises: promotions, the usual conversions, literals' types, shifts and bool.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
kernel void k(global int *out, global const int *n) {
    int minus = -n[1];
    uchar big = 200 + n[0];
    CHECK(big + big == 400 && (uchar)(big + big) == 144 && (char)big == -56);
    CHECK(minus > 1u && minus < 1L && (minus + 0u) / 2 == 0x7fffffff);
    CHECK(~big == -201 && -big == -200 && !big == 0 && sizeof(+big) == 4);
    CHECK(sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && 0x80000000 > 0 && '\xff' == -1);
    CHECK(-n[7] / n[2] == -3 && -n[7] % n[2] == -1 && n[7] % -n[2] == 1);
    CHECK(n[1] << (32 + n[1]) == 2 && (long)n[1] << (32 + n[1]) == 0x200000000 && big << n[1] == 400);
    CHECK(-n[7] >> n[1] == -4 && (uint)-n[7] >> 28 == 15 && n[4] >> 1L == 2);
    CHECK((ulong)minus == ULONG_MAX && (ulong)(uint)minus == UINT_MAX && (short)(n[1] << 15) == -32768);
    CHECK((int)(n[7] / -2.0f) == -3 && (float)(uint)minus == 0x1p32f && (uint)(n[3] * 1e9f) == 3000000000u);
    bool flag = n[2] << 8, fraction = n[1] / 4.0f;
    CHECK(flag == 1 && fraction + flag == 2 && (float)flag == 1.0f && sizeof flag == 1);
    flag--;
    fraction += 5;
    CHECK(!flag && fraction == 1);
    big += 100;
    CHECK(big == 44);
    char small = -n[7];
    small /= 2u;
    CHECK(small == -4);
    int whole = n[7];
    whole *= 0.5f;
    CHECK(whole == 3);
    short narrow = n[1];
    narrow <<= 17;
    CHECK(narrow == 0);
    CHECK(whole++ == 3 && whole-- == 4 && ++whole == 4 && --whole == 3);
    CHECK((big = 256 + n[3]) == 3 && (n[1] < n[2]) + (n[2] < n[1]) * 2 == 1);
    enum Plain { A, B = 5, C } plain = n[0];
    enum Signed { D = -1, E } negative = n[0];
    enum __attribute__((packed)) Small { F = 200 };
    enum Wide { G = 1L << 40 };
    CHECK(C == 6 && plain - 1 > 0 && negative - 1 < 0 && sizeof(enum Small) == 1 && G >> 40 == 1);
}
