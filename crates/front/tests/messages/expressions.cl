// case:
void f(int4 i, uint4 u, float4 v, float3 three, char4 c) {
    i + u; // error: invalid operands to '+': 'int4' and 'uint4'
    v * 2.0; // error: make it a 'float'
    c + 1; // error: make it a 'char'
    1 << i; // error: invalid operands to '<<'
    v % v; // error: invalid operands to '%'
    v++; // error: invalid operand to '++'
    i = u; // error: convert_int4()
    (float4)i; // error: cannot cast 'int4' to 'float4'
    (float4)(1, 2, 3); // error: has 4 elements, but this gives 3
    (float4)(i.xy, 1, 2); // error: incompatible types
    three.w; // error: beyond the vector's elements
    v.xg; // error: not made of 'xyzw'
    v.xx = v.yz; // error: repeats an element
    &v.x; // error: do not have addresses
    c ? 1 : 2; // error: same number and size
    v.x ? 1 : 2; // error: compare it with zero
    if (i) {} // error: any() and all()
    as_int(1L); // error: cannot reinterpret 'long' (8 bytes) as 'int' (4 bytes)
    v = v * 2 + i.x, c <<= 1, i = i << c, v = 1, v = i ? v : 0;
}
// case:
typedef struct { const int id; int width; } Item;
void f(int n, Item item, Item *p, void *raw) {
    const int fixed = 1;
    int array[2];
    fixed = 2; // error: a const value
    array = 0; // error: an array cannot
    (int)n = 1; // error: not an lvalue
    (n ? n : n)++; // error: not an lvalue
    item = *p; // error: const member
    item.widht; // error: did you mean 'width'?
    p.width; // error: use '->'
    n->width; // error: 'int' is not a pointer
    n[1]; // error: not an array, a pointer or a vector
    array[1.0f]; // error: a subscript must be an integer
    item == item; // error: invalid operands
    &(n + 1); // error: only an lvalue
    sizeof(*raw); // error: has no size
    raw = f; // error: can only call
    (Item *)1.0f; // error: cannot cast
    _Generic(n, float: 1); // error: no association is for 'int'
    n = 09; // error: 9
}
