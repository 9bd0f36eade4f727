// case:
int plain; // error: that is not 'constant' needs OpenCL C 2.0
constant int unset; // error: must be initialized
local int shared; // error: cannot be local
constant int fine = 1, *constant pointer = &fine;
struct S { global int member; }; // error: a member cannot have an address space
global int result(void); // error: result cannot have an address space
void parameter(local int x); // error: cannot itself be local
void both(global local int *p); // error: both global and local
void helper(void) {
    local int a; // error: only a kernel can declare
    global int b; // error: cannot be global
    static constant int c = 1; // error: needs OpenCL C 2.0
}
kernel void k(global int *g) {
    local int a = 1; // error: cannot have an initializer
    constant int b = *g; // error: compile-time constant
    { local int c; } // error: outermost scope
    local int d[4], *e = d;
}
// case:
void f(global int *g, local int *l, constant int *c, global float *other, global const int *fixed) {
    int *p = g; // error: initializing 'private int*' with 'global int*' changes the address space
    l = (local int *)g; // error: changes the address space
    *c = 1; // error: constant address space is read-only
    char *s = "text"; // error: changes the address space
    g == l; // error: different address spaces
    g = other; // warning: incompatible pointer types: assigning 'global float*' to 'global int*'
    g = fixed; // warning: discards qualifiers
    g = 1; // error: only a cast converts
    g = NULL, l = 0, c = (constant int *)NULL, g = *g ? NULL : g;
    g - other; // error: invalid operands to '-'
}
// case: -cl-std=CL2.0
int counter;
void f(int *any, global int *g, constant int *c, int *global *nested, global int *global *named) {
    static int calls;
    any = g, g = (global int *)any, g = to_global(any), get_fence(any);
    g = any; // error: changes the address space
    any = c; // error: changes the address space
    any = (int *)c; // error: changes the address space
    nested = named; // error: changes the address space
    generic int x; // error: cannot be generic
}
