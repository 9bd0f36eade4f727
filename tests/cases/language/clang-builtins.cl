/*!
[config]
name: clang builtins
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: clang builtins
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 18 0
!*/
// Exercises: the __builtin_ functions that portable C code leans on.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
kernel void k(global int *out, global const int *n) {
    uint x = 0x12345670 + n[0];
    CHECK(__builtin_clz(x) == 3 && __builtin_ctz(x) == 4 && __builtin_popcount(x) == 12 && __builtin_parity(x) == 0);
    CHECK(__builtin_clzl(x) == 35 && __builtin_ffs(x) == 5 && __builtin_ffs(n[0]) == 0 && __builtin_abs(-n[3]) == 3);
    CHECK(__builtin_bswap32(x) == 0x70563412 && __builtin_bswap16(x) == 0x7056);
    CHECK(__builtin_bswap64(x) == 0x7056341200000000 && __builtin_bitreverse32(x) == 0x0e6a2c48);
    CHECK(__builtin_rotateleft32(x, n[4]) == 0x23456701 && __builtin_rotateright32(x, 8) == 0x70123456);
    int table[1 << (32 - __builtin_clz(5))];
    CHECK(sizeof table == 32 && __builtin_constant_p(3 * 4) && __builtin_expect(n[5], 0) == 5);
    CHECK(__builtin_fabsf(-n[2]) == 2 && __builtin_floorf(n[7] / 2.0f) == 3 && __builtin_choose_expr(0, 1, 2) == 2);
    CHECK(as_uint(__builtin_inff()) == 0x7f800000 && isnan(__builtin_nanf("")) && __builtin_astype(1.0f, int) == 0x3f800000);
    __builtin_memcpy(table, n, sizeof table);
    __builtin_memmove(table + 1, table, 4 * n[3]);
    __builtin_memmove(table + 5, table + 6, 8);
    CHECK(table[1] == 0 && table[3] == 2 && table[4] == 4 && table[5] == 6 && table[6] == 7);
    __builtin_memset(table, n[1], n[6]);
    __builtin_memset(table + 7, 0, 4);
    CHECK(table[0] == 0x01010101 && table[1] == 0x0101 && table[7] == 0);
    int sum;
    uint product;
    CHECK(__builtin_add_overflow(INT_MAX, n[1], &sum) && sum == INT_MIN && !__builtin_add_overflow(-5, -n[1], &sum));
    CHECK(__builtin_sub_overflow(INT_MIN, n[1], &sum) && !__builtin_mul_overflow(-n[3], 5, &sum) && sum == -15);
    CHECK(__builtin_mul_overflow(x, 16u, &product) && product == 0x23456700 && __builtin_sub_overflow(0u, x, &product));
    CHECK(__builtin_uadd_overflow(-n[1], 2, &product) && product == 1 && !__builtin_smul_overflow(n[2], -3L, &sum));
    CHECK(__builtin_clzs(n[1]) == 15 && __builtin_ctzs(x) == 4);
    CHECK(__builtin_nearbyintf(n[5] / 2.0f) == 2 && __builtin_scalbnf(3, n[2]) == 12);
    CHECK(fabs(__builtin_powif(2, n[3]) - 8) < 0.001f);
    __builtin_nontemporal_store(__builtin_nontemporal_load(n + 3) + 0.5f, &sum);
    CHECK(sum == 3);
    if (n[1] == 0)
        __builtin_unreachable();
}
