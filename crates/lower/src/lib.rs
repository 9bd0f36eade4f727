//! Replaces builtin calls in spiracl's IR with instructions and library code.
