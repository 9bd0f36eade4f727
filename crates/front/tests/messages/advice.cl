// Habits from C, C++ and CUDA.
// case:
const int size = 4; // error: write 'constant' in place of 'const'
struct Point { float x; float y }; // warning: expected ';' after the last member
struct Sizes { int global; }; // warning: 'global' is a keyword
struct Derived { struct Point; int z; }; // warning: declares no member
void convolve(global float *kernel); // error: 'kernel' is a keyword
int renamed(int) __asm__("other"); // error: assembler names are not supported
typedef int tiny __attribute__((mode(QI))); // error: 'mode' is not supported
constant struct { int count, items[]; } open = { 2, { 1, 2 } }; // error: cannot be initialized
#pragma clang attribute pop // warning: unknown pragma
// case:
struct Point { float x, y; };
enum Mode { FAST };
void f(float x, struct Point point) {
    float half = 0.5f; // error: 'half' is a keyword
    local float local[64]; // error: 'local' is a keyword
    int constant; // warning: 'constant' is a keyword
    Point other; // error: write 'struct Point'
    Mode mode; // error: write 'enum Mode'
    uint8_t byte; // error: this is 'uchar'
    int64_t wide; // error: this is 'long'
    float2 a = float2(1, 2); // error: write '(float2)(...)'
    float2 b = make_float2(1, 2); // error: this is '(float2)(...)'
    float2 c = (1, x); // warning: only the last of these values
    float2 d = (x++, x);
    x = threadIdx.x; // error: get_local_id(n)
    x = abs(x); // error: use 'fabs'
    x = point->x; // error: use '.'
}
// case:
#include <math.h> // error: none of C's headers
// case: -cl-std=CL2.0
int printf(constant const char *format, ...);
kernel void k(global const volatile int *p) {
    printf("%d %d\n", to_global(p) != 0, get_fence(p));
    printf("%d\n"); // warning: takes 1 values, but is given 0
}
