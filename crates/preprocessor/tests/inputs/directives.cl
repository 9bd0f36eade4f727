#include "include/guarded.h"
#include "include/guarded.h"
#undef GUARDED_H
#include "include/guarded.h"
#include "include/once.h"
#include "include/first/../once.h"
#include "include/partly_guarded.h"
#include "include/partly_guarded.h"
#include <chain.h>
#define S(x) #x
#define XS(x) S(x)
#define DIRECTORY include
#include XS(DIRECTORY/partly_guarded.h)
#define ANGLED <chain.h>
#include ANGLED
#
#define VALUE 1
#pragma push_macro("VALUE")
#undef VALUE
#pragma push_macro("VALUE")
#define VALUE 2
VALUE
#pragma pop_macro("VALUE")
VALUE
#pragma pop_macro("VALUE")
VALUE;
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define UNROLL(n) _Pragma(XS(unroll n))
#define TWICE(x) x x
before UNROLL(4) after TWICE(_Pragma("vendor \"a\\\\b\"") loop);
#line 100
__LINE__ __FILE_NAME__;
#define NAME "dir\\renamed.cl"
#line VALUE NAME
__LINE__ __FILE__;
# 7 "marked.cl"
__LINE__ \
__LINE__ __FILE__;
#line 50

__LINE__ __FILE__ __INCLUDE_LEVEL__;
