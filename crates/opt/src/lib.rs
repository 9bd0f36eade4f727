//! The passes over spiracl's IR.
