#define self self + 1
#define ping pong!
#define pong ping?
self ping pong;
#define ID(x) x
ID(self) ID(ID(ping)) ID(ID)(1) ID(ID)(ID)(2);
#define OPEN (
#define CLOSE )
ID OPEN 1 CLOSE ID(ID OPEN 2 CLOSE);
#define twice(a) a * thrice
#define thrice(a) twice(a)
twice(2)(9) twice(1)(2)(3)(4);
#define half_open ID(half_open
half_open);
#define EMPTY
#define DEFER(f) f EMPTY
#define ONE() 1
DEFER(ONE)() ID(DEFER(ONE)()) ONE( ) ONE
(
);
#define AGAIN() COUNT
#define COUNT(n) n DEFER(AGAIN)()(n + 1)
ID(ID(ID(COUNT(0))));
#define PAIR a, b
#define SECOND(a, b) b
#define APPLY(f, ...) f(__VA_ARGS__)
APPLY(SECOND, PAIR) SECOND((1, 2), (3, [4, 5])) SECOND(,) SECOND(",", ',');
#define IGNORE(x)
IGNORE(SECOND(1)) IGNORE(__COUNTER__) __COUNTER__;
#define BOTH(a, b) b a b
BOTH(__COUNTER__, __COUNTER__);
#define shadow(ID) ID(3)
shadow(ONE EMPTY IGNORE) shadow(IGNORE);
ID
#define BETWEEN
(not_a_call);
SECOND(1,
#ifdef PAIR
  taken
#else
  , skipped)
#endif
#undef SECOND
#define SECOND redefined
  SECOND);
#define HERE() __LINE__
#define AFTER(x) x __LINE__
HERE(
) ID(
__LINE__
) AFTER(
HERE()
);
