// case:
int own(int a, int b);
__attribute__((overloadable)) void pick(long x);
__attribute__((overloadable)) void pick(uint x);
void f(int n, uint u, float2 v, global uint *p, global float *q) {
    int counter = own(1); // error: takes 2 arguments, but is given 1
    countre++; // error: did you mean 'counter'?
    get_globl_id(0); // error: did you mean 'get_global_id'?
    flaot4 w; // error: did you mean 'float4'?
    n(1); // error: cannot be called
    max(n, u); // error: 'max(int, uint)' is ambiguous
    sqrt(n); // error: candidate: sqrt(float)
    pick(n); // error: candidate: pick(long)
    cross(v, v); // error: no overload matches the call 'cross(float2, float2)'
    clamp(v, v); // error: candidate: clamp(
    own(v, 1); // error: passing 'float2' to a parameter of type 'int'
    vstore2((int2)(n), 0, p); // warning: incompatible pointer types
    atomic_cmpxchg(q, u, u); // warning: incompatible pointer types
    pow(v.x, 2), clamp(v, 0, 1), (abs)(n), pick(u);
}
// case:
void f(float4 v, int n, long l) {
    printf("%d %5.2f %v4hlf %s %lu 100%%\n", n, v.x, v, "text", l);
    printf("%f", n); // warning: '%f' does not print a 'int'
    printf("%v2hlf", v); // warning: does not print a 'float4'
    printf("%d %d", n); // warning: takes 2 values, but is given 1
    printf("%q", n); // warning: not a conversion
}
// case:
int odd(int n);
int even(int n) { return n ? odd(n - 1) : 1; }
int odd(int n) { return n ? even(n - 1) : 0; } // error: recursion: even -> odd -> even
int missing(void);
extern constant int absent;
float cos(float);
kernel void k(global int *p) {
    p[0] = even(p[0]) + cos(1.0f);
    p[1] = missing() + missing(); // error: 'missing' is declared, but never defined
    p[2] = absent; // error: 'absent' is declared, but never defined
}
