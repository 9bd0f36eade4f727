// case:
int f(int n) {
    break; // error: not inside a loop or a switch
    case 1: ; // error: not inside a switch
    switch (n) {
    case 1 ... 4:
    case 3: // error: duplicate case value 3
        continue; // error: not inside a loop
    case n: ; // error: known at compile time
    default:
    default: // error: only one 'default'
        ({ case 9: ; }); // error: not inside a switch
    }
    switch (1.0f) {} // error: must be an integer
    goto nowhere; // error: undeclared label 'nowhere'
    goto inside;
    ({ inside: ; }); // error: jump into a statement expression
    twice: twice: // error: redefinition of label
    __attribute__((opencl_unroll_hint)) n++; // error: just before a 'for'
    __asm__("nop"); // error: inline assembly
    return; // error: must return a value
}
void g(void) { return 1; } // error: cannot return a value
