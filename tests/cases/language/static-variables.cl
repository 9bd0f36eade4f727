/*!
[config]
name: static variables
clc_version_min: 20
build_options: -cl-std=CL2.0
dimensions: 1
global_size: 1 0 0
[test]
name: static variables
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 3 0
!*/
// Exercises: static and extern variables, and generic pointers to them.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
extern int counts[];
int counts[3] = { 5 };
int *global cursor = counts + 1;
static atomic_int tickets = ATOMIC_VAR_INIT(3);
int next(void) {
    static int last = 10;
    return ++last;
}
void add(int *to, int amount) { *to += amount; }
kernel void k(global int *out, global const int *n) {
    int own = next();
    CHECK(next() == own + 1 && own >= 11);
    int before = *cursor;
    add(cursor, n[2]);
    add(&own, -own);
    CHECK(counts[1] == before + 2 && counts[0] == 5 && own == 0 && to_global(cursor) == &counts[1]);
    int ticket = atomic_fetch_add(&tickets, 1);
    CHECK(ticket >= 3 && atomic_load(&tickets) == ticket + 1);
}
