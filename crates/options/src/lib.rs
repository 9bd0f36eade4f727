//! The options of spiracl, and the one table that parses them.
