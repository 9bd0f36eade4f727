#define S(...) #__VA_ARGS__
#define X wrong
#define e wrong
#define L wrong
1.X 1e+X 0xe+X 1+X .5X 1..X 0x1p-X 1_X 12345678901234567X;
a+++++b x<<=y>>=z a->b a-->b ... .. . a&&&b|||c;
L'a' L"b" L 'c' LL"d" X"X" 'X' '\'' "\"X" "\\" X;
S(<: :> <% %> %: %:%:) <::>;
%:define GLUE(a, b) a %:%: b
GLUE(di, graph);
??=define TRI(a) a??(0??) ??! ??-a ??' "??/"" '??/n' ???
TRI(t);
spl\
ic\
ed "str\
ing" +\
= /\
* comment *\
/ X;
// a comment that goes on \
X
/*/ X */ a/**/b /* // */ c // /*
d;
$dollar a$X é aéX \u00e9X a_name_of_15_ch a_name_of_16_chr a_name_of_17_char a_name_of_17_chaX;
#define EMPTY
#define ID(x) x
-EMPTY- +ID(+) ID(a)ID(b) ID(1)ID(.)ID(2) ID(/)ID(*) ID(/)ID(/) ID(.)ID(.)ID(.) ID(<)ID(:) ID(<)ID(=);
                              after_many_spaces	X;
/* first */ # /* second
*/ define LATE 1 /* third
*/ + 2
LATE;
