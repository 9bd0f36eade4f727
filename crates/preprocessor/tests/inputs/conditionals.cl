#define YES
#define ZERO 0
#define HAS_YES defined(YES)
#define CALL(x) x
#define HEADER <chain.h>
#if 1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 3 == -1
holds __LINE__;
#endif
#if -1 < 0
holds __LINE__;
#endif
#if -1 < 0u
holds __LINE__;
#endif
#if (1 ? -1 : 0u) > 0
holds __LINE__;
#endif
#if -1 >> 1u < 0
holds __LINE__;
#endif
#if 1 << 40 > 1 << 20
holds __LINE__;
#endif
#if 0 && 1 / 0
holds __LINE__;
#endif
#if 1 || 1 % 0
holds __LINE__;
#endif
#if 0 ? 1 / 0 : 1 ? 0 : 1 / 0
holds __LINE__;
#endif
#if 1 - 2 - 3 == -4
holds __LINE__;
#endif
#if (3 & 5 | 8 ^ 1) == 9
holds __LINE__;
#endif
#if !0 + ~0 + - -1 == +1
holds __LINE__;
#endif
#if 0x10 == 020 && 0b11 == 3L
holds __LINE__;
#endif
#if 'a' == 97 && '\377' < 0 && '\x41' == 'A' && 'ab' == 24930
holds __LINE__;
#endif
#if 0xffffffff > 0 && 18446744073709551615u > 0
holds __LINE__;
#endif
#if unknown || int
holds __LINE__;
#endif
#if true
holds __LINE__;
#endif
#if false
holds __LINE__;
#endif
#if defined YES && defined(ZERO) && !defined NO
holds __LINE__;
#endif
#if HAS_YES
holds __LINE__;
#endif
#if defined(__LINE__) && defined __has_include
holds __LINE__;
#endif
#if CALL(ZERO) || CALL
holds __LINE__;
#endif
#if __has_builtin(__builtin_clz) && !__has_builtin(__builtin_nothing)
holds __LINE__;
#endif
#if __has_attribute(__packed__) && !__has_attribute(nothing)
holds __LINE__;
#endif
#if __has_extension(c_static_assert) && !__has_feature(nothing)
holds __LINE__;
#endif
#if __has_include("include/guarded.h") && __has_include(<chain.h>) && !__has_include(<no/such.h>)
holds __LINE__;
#endif
#if __has_include(HEADER)
holds __LINE__;
#endif
#if (0, 1)
holds __LINE__;
#endif
#if 0
# if garbage (
#  error skipped
# else
#  nonsense
# endif
it's not closed /* and so is this
"/*" // /*
a # endif
x /*
#endif
*/ #endif
#endiff
/* */ %: /* */ elifdef NO
wrong;
#elifndef NO
right;
#elif 1 / 0
wrong;
#else
wrong;
#endif
#ifdef NO
/* a comment
*/ #else
after_comment;
#endif
