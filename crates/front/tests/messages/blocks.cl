// case:
void f(void) {
    ^ {}(); // error: a block needs OpenCL C 2.0
}
// case: -cl-std=CL2.0
typedef int (^Get)(void);
Get unset; // error: must be initialized
extern Get elsewhere; // error: cannot be extern
Get result(void); // error: cannot return 'int(^)()'
void parameter(Get get); // error: a parameter cannot be a block
Get *pointer; // error: no pointer to, or array of
Get array[2]; // error: no pointer to, or array of
struct S { Get member; }; // error: a member cannot have type
int (^variadic)(int, ...); // error: variable number of arguments
int ^bare; // error: with its parameters
void f(int n) {
    Get get = ^ { return n; };
    get = get; // error: not an lvalue
    &get; // error: only an lvalue
    *get; // error: is not a pointer
    sizeof get; // error: has no size
    n ? get : get; // error: invalid operands to '?:'
    get(1); // error: takes 0 arguments, but is given 1
    Get other = ^ { return 1.0f; }; // error: initializing 'int(^)()' with 'float(^)()'
    other();
    Get null = 0; // error: incompatible types
    Get self = ^int { return self(); }; // error: cannot refer to itself
    static Get lasting = ^ { return n; }; // error: a static block cannot capture
}
// case: -cl-std=CL2.0
void f(int n) {
    __label__ out;
    int (^get)(void) = ^ { return n; };
    ^ { get(); }; // error: cannot capture another
    ^ { n++; }; // error: a const value
    ^ { local int shared; }; // error: only a kernel
    ^ { if (n) return 1; return 2.0f; }; // error: first returned 'int'
    ^ { return ^ {}; }; // error: cannot return
    while (n) ^ { break; }; // error: not inside a loop
    ^ { goto out; }; // error: undeclared label 'out'
    ^ { out:; };
out:;
}
// case: -cl-std=CL2.0
int f(int n);
int (^loop)(int) = ^(int n) { return f(n); };
int f(int n) { return loop(n); } // error: does not allow recursion
kernel void k(global int *out) { *out = loop(1); }
