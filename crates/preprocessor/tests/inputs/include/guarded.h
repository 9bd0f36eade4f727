// Before the guard.
#if !defined(GUARDED_H)
#define GUARDED_H
guarded __INCLUDE_LEVEL__ __FILE_NAME__;
#endif
