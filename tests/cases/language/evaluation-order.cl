/*!
[config]
name: evaluation order
clc_version_min: 12
dimensions: 1
global_size: 1 0 0
[test]
name: evaluation order
kernel_name: k
arg_in: 0 buffer int[2] 0 0
arg_in: 1 buffer int[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer int[2] 11 0
!*/
// Exercises: short circuits, conditionals, commas, and aggregates as values.
// The result is the number of checks that held, and the line of the last that did not.
#define CHECK(...) ((__VA_ARGS__) ? out[0]++ : (out[1] = __LINE__))
typedef struct { int a[2]; bool set; } Box;
int count(int *calls, int value) { ++*calls; return value; }
Box box(int x, int y) { return (Box){ { x, y }, true }; }
Box swapped(Box b) { int first = b.a[0]; b.a[0] = b.a[1]; b.a[1] = first; return b; }
void bump(int *p) { ++*p; }
#define ARM(i) x == i ? count(calls, i * i) :
#define ELSE_IF(i) else if (x == i) r = count(calls, i * i);
#define TEN(F, t) F(t##0) F(t##1) F(t##2) F(t##3) F(t##4) F(t##5) F(t##6) F(t##7) F(t##8) F(t##9)
int by_operator(int x, int *calls) { return TEN(ARM, 1) TEN(ARM, 2) TEN(ARM, 3) TEN(ARM, 4) -1; }
int by_statement(int x, int *calls) {
    int r;
    if (x < 0) r = 0; TEN(ELSE_IF, 1) TEN(ELSE_IF, 2) TEN(ELSE_IF, 3) TEN(ELSE_IF, 4) else r = -1;
    return r;
}
kernel void k(global int *out, global const int *n) {
    int calls = 0;
    CHECK(!(n[0] && count(&calls, 1)) && (n[1] || count(&calls, 1)) && calls == 0);
    CHECK((n[1] && count(&calls, 5)) == 1 && (n[0] || count(&calls, 0)) == 0 && calls == 2);
    CHECK((count(&calls, 4) ?: 9) == 4 && (count(&calls, 0) ?: 9) == 9 && calls == 4);
    n[1] ? bump(&calls) : (void)count(&calls, count(&calls, 0));
    CHECK(calls == 5 && (calls++, calls++, calls) == 7 && sizeof(calls++) == 4 && calls == 7);
    int slots[3] = { 0 }, at = n[0];
    slots[at++] += 5;
    slots[at++]--;
    CHECK(at == 2 && slots[0] == 5 && slots[1] == -1 && n[1][slots] == -1);
    Box b = box(n[1], n[2]), c, d;
    b = swapped(b);
    CHECK(b.a[0] == 2 && b.a[1] == 1 && swapped(b).a[n[0]] == 1 && b.a[0] == 2 && b.set);
    d = c = n[0] ? b : box(n[3], n[4]);
    CHECK(d.a[1] == 4 && (n[1] ? b : c).a[0] == 2 && (c = b).a[1] == 1 && (calls = 0, d).a[0] == 3);
    b = (Box){ { b.a[1], b.a[0] } };
    CHECK(b.a[0] == 1 && b.a[1] == 2 && !b.set && ({ Box t = d; t.a[0]++; t; }).a[0] == 4);
    CHECK(by_operator(40 + n[7], &calls) == 2209 && by_operator(n[7], &calls) == -1 && calls == 1);
    CHECK(by_statement(30 + n[1], &calls) == 961 && by_statement(n[7], &calls) == -1 && calls == 2);
    global const int *end = n + 8, *p = end - 3u;
    p -= n[2];
    CHECK(*p++ == 3 && p[-1] == 3 && end - p == 4 && p - end == -4 && p < end && (char)2 + p == &n[6]);
}
