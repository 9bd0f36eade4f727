#if !__has_include_next(<chain.h>)
second __INCLUDE_LEVEL__;
#endif
