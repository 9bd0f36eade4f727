// case:
struct Bits { int flag : 1; }; // error: does not have bit-fields
void variadic(int n, ...); // error: variable number of arguments
void (*callback)(void); // error: pointers to functions
void lengths(int n) {
    const int fixed = 4;
    int a[fixed * 2], empty[0];
    int b[n]; // error: variable-length arrays
    int c[-1]; // error: negative
    int d[]; // error: has no size
    int a; // error: redefinition of 'a'
    int n; // error: redefinition of 'n'
    unsigned float e; // error: do not make a type
    int restrict f; // error: only a pointer can be 'restrict'
    int g __attribute__((aligned(3))); // error: power of two
    int h __attribute__((sparkly)); // warning: unknown attribute 'sparkly'
    [[maybe_unused]] int i;
}
_Static_assert(sizeof(long) == 4, "narrow"); // error: static assertion failed: narrow
typedef float five __attribute__((ext_vector_type(5))); // error: 2, 3, 4, 8 or 16
untyped(void); // error: has no type
// case:
typedef unsigned int uint;
typedef int T;
typedef int T;
typedef float T; // error: redefinition of 'T'
int f(int);
float f(int); // error: conflicting types for 'f'
static int f(int); // error: static here
int g(void) { return 1; }
int g(void) { return 2; } // error: redefinition of 'g'
extern constant int table[];
constant int table[2] = { 1 };
constant int table[2] = { 1 }; // error: redefinition of 'table'
struct S { int a; union { int a; }; }; // error: duplicate member 'a'
struct S { int b; }; // error: redefinition of 'struct S'
union S *p; // error: another kind of tag
struct Loop { struct Loop inner; }; // error: 'struct Loop' is not defined yet
struct Open { int items[]; int count; }; // error: only the last member
enum { A, A }; // error: redefinition of 'A'
// case:
struct P { int x, y; };
constant float computed = sin(1.0f); // error: compile-time constant
constant int divided = 1 / 0; // error: compile-time constant
void f(void) {
    int a[2] = { 1, 2, 3, 4 }; // warning: excess elements
    int b[2] = { [2] = 1 }; // error: beyond the end
    int c[2] = a; // error: list in braces
    char d[2] = "abc"; // warning: too long
    struct P e = { .z = 1 }; // error: no member named 'z'
    struct P g = { [0] = 1 }; // error: an index cannot designate
    float4 h = { 1, 2 }; // error: has 4 elements, but this gives 2
}
// case:
__attribute__((spirv_capability(1))) int a(void); // error: needs the attribute spirv_op
__attribute__((spirv_op(1))) int b(global float2 *p); // error: must point to a scalar
__attribute__((spirv_op(1))) int c(int word __attribute__((spirv_literal)));
int f(int n) { return c(n); } // error: known at compile time
