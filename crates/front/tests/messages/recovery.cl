// Each mistake draws one error, and what follows it is still checked.
// case:
int first(int a) {
    int b = a + ; // error: expected an expression before ';'
    int list[2] = { 1, + }; // error: expected an expression
    if (a == missing) { // error: undeclared identifier 'missing'
        b = other; // error: undeclared identifier 'other'
    } else b = missing;
    for (int i = 0; i < ; i++) // error: expected an expression
        b += list[i] + third; // error: undeclared identifier 'third'
    Unknown u = 1; // error: unknown type name 'Unknown'
    u++;
    while (a > 0 { a--; } // error: expected ')'
    return b // error: expected ';' after this
}
int second(Mystery m) { return m.x; } // error: unknown type name 'Mystery'
struct S { int a; wrong b; int c; }; // error: unknown type name 'wrong'
int fourth(struct S s) { return second(s.c) + first(s.a, 2); }
} // error: expected a type before '}'
struct T { int a; }
int fifth(void) { return 0; } // error: is a ';' missing?
void last(void) { if (1) { // error: expected '}' before the end of file
