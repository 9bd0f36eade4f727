#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| spiracl_fuzz::test_format(bytes));
