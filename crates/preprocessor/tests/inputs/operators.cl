#define S(...) #__VA_ARGS__
#define XS(...) S(__VA_ARGS__)
#define EMPTY
#define ID(x) x
S(  a  +
  b/**/c "q\n" '\'' '"' \n ) S() S(,) S( , a ,b );
XS(a EMPTY+b) XS(a+EMPTY b) XS(EMPTY a EMPTY) XS((ID( a ))) XS(a ID()b) XS(ID(a)ID(b)) XS(S("x"));
#define SPACED(a, b) [ a|b ] [a b]
XS(SPACED(1, 2)) XS(SPACED(,)) XS(SPACED(, 2));
#define PATH(directory, file) XS(directory/file.h)
PATH(usr/share, inc_types);
#define CAT(a, b) a ## b
#define CAT3(a, b, c) a ## b ## c
#define ab done
CAT(a, b) CAT(EMPTY, x) CAT(,) CAT(, ab) CAT(ab,) CAT(1 a, b 2) CAT(<<, =) CAT(1, e) CAT(., 5) CAT(L, 'a');
CAT3(1, 2, 3) CAT3(, 2, 3) CAT3(1,, 3) CAT3(1, 2,) CAT3(,, 3) CAT3(,,) CAT3(1e, +, 3) CAT(C, AT)(a, b);
XS(x CAT(, y)) XS(x CAT3(,,)y) XS([CAT( p , q )]);
#define OBJECT a ## b # c
OBJECT;
#define HASHES # ## #
XS(x HASHES y);
#define WIDEN(x) L ## #x
WIDEN(text);
#define MIX(x) x #x x ## _tail
MIX(ab);
#define LOG(format, ...) log(format, ## __VA_ARGS__)
LOG(f) LOG(f,) LOG(f, 1, ab) LOG(f, EMPTY) LOG(f, LOG(g)) XS(LOG(f,1)) XS(LOG(f, 1));
#define ONLY(...) only(0, ## __VA_ARGS__)
ONLY() ONLY(1);
#define NAMED(first, rest...) first(rest) #rest first(0 , ##rest)
NAMED(f) NAMED(f, 1, 2);
#define OPT(a, ...) f(a __VA_OPT__(, (a) __VA_ARGS__))
OPT(1) OPT(1,) OPT(1, EMPTY) OPT(1, 2, 3);
#define OPT_PASTE(a, ...) a ## __VA_OPT__(b c) ## d #__VA_OPT__(a  a ## a)
OPT_PASTE(x) OPT_PASTE(x, 1) OPT_PASTE(, 1) OPT_PASTE();
#define COUNT(...) PICK(__VA_ARGS__, 3, 2, 1)
#define PICK(a, b, c, n, ...) n
COUNT(a) COUNT(a, b) COUNT(a, (b, c), d);
