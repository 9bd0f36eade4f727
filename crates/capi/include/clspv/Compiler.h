/* The name under which programs written for clspv include its C API. */
#include "../spiracl.h"
