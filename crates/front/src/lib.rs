//! The OpenCL C front end of spiracl.
