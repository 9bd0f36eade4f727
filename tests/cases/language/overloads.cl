/*!
[config]
name: overloads
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: overloads
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 5 0
!*/
// Exercises: overloadable functions, and a program's own functions named as builtins are.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
#define OVERLOADED __attribute__((overloadable))
OVERLOADED int kind(int x) { return 1; }
OVERLOADED int kind(float x) { return 2; }
OVERLOADED int kind(float2 x) { return 3; }
OVERLOADED int kind(global int *p) { return 4; }
OVERLOADED int kind(global const int *p) { return 5; }
OVERLOADED int kind(private void *p) { return 6; }
OVERLOADED int kind(long a, int b) { return 7; }
typedef struct { int x; } Own;
OVERLOADED int hypot(Own a, Own b) { return a.x + b.x; }
inline int twice(int x) { return 2 * x; }
extern int twice(int);
static int later(int);
#define NAME(x) _Generic(x, int: 'i', uint: 'u', float2: 'v', global const int *: 'p', default: '?')
kernel void k(global int *out, global const int *n) {
    CHECK(kind((char)n[1]) == 1 && kind(1.0f) == 2 && kind((float2)(1)) == 3 && kind(1, 2.0f) == 7);
    short s = n[1];
    CHECK(kind(out) == 4 && kind(n) == 5 && kind(&s) == 6);
    Own own = { n[3] };
    CHECK(hypot(own, own) == 6 && twice(n[4]) == 8 && later(n[1]) == 2 && max((int)s, n[2]) == 2);
    CHECK(NAME(s + s) == 'i' && NAME(s + 1u) == 'u' && NAME((float2)(0)) == 'v' && NAME(n) == 'p' && NAME(s) == '?');
    __auto_type pointer = &s;
    __typeof__(*pointer) copy = 65536 + *pointer;
    int min = copy, uint = 2;
    CHECK(min + uint == 3 && __builtin_types_compatible_p(__typeof__(copy), short));
}
static int later(int x) { return x + 1; }
