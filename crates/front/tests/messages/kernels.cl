// case:
kernel int a(void) {} // error: must return 'void'
static kernel void b(void) {} // error: cannot be static
kernel void c(int *p) {} // error: must point to global, constant or local memory
kernel void d(global int *global *p) {} // error: pointer to a pointer
kernel void e(bool x) {} // error: cannot be, or hold, a 'bool'
typedef size_t Index;
kernel void f(Index x) {} // error: a type whose size the host knows
kernel void g(event_t x) {} // error: cannot be, or hold, a 'event_t'
struct Inner { global int *p; };
struct Outer { struct Inner inner[2]; };
kernel void h(struct Outer x) {} // error: cannot hold a pointer
kernel void i(global struct Outer *x, global size_t *y, global bool *z, local float w[]) {}
__attribute__((reqd_work_group_size(1, 1, 1))) void j(void) {} // error: only a kernel
__attribute__((reqd_work_group_size(0, 1, 1))) kernel void k(void) {} // error: a number from 1
kernel void main(void) {} // error: cannot be called 'main'
kernel int variable; // error: as only a function can be
// case:
void a(image2d_t *p); // error: no pointer to, or array of
image2d_t b(void); // error: cannot return
struct S { sampler_t s; }; // error: a member cannot have type 'sampler_t'
sampler_t changing = 0; // error: must be const or constant
const sampler_t fixed = CLK_FILTER_NEAREST;
void c(write_only int x); // error: only an image or a pipe
void d(read_only write_only image2d_t x); // error: multiple access qualifiers
void e(image2d_t in, write_only image2d_t out, sampler_t s, int n) {
    image2d_t copy = in; // error: only be a function's parameter
    s = fixed; // error: invalid operands to '='
    &in; // error: does not have an address
    sampler_t made = n; // error: made from a constant
    read_imagef(out, fixed, (int2)(0)); // error: no overload matches
    write_imagef(out, (int2)(0), read_imagef(in, CLK_FILTER_LINEAR, (float2)(0)));
    event_t event = 0;
    event = 0; // error: incompatible types
}
