#if __has_include_next(<chain.h>)
first;
#endif
#include_next <chain.h>
