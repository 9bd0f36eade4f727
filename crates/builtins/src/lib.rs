//! The catalogue of OpenCL C builtins, their names and their library.
