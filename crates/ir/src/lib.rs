//! The structured SSA form that spiracl compiles through.
