//! Predefined macros, and how the options change them.

use crate::{tokens, tokens_with};
use spiracl_options::{Options, Profile, Standard};
use spiracl_preprocessor::{FloatFormat, MemoryIncludes, Number, parse_number};

#[test]
fn options_choose_the_values() {
    let text = "__OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ __SIZEOF_POINTER__ cl_khr_fp64 DBL_DIG \
                __opencl_c_generic_address_space ATOMIC_VAR_INIT(7)";
    assert_eq!(
        tokens(text),
        "120 __FAST_RELAXED_MATH__ 4 1 15 __opencl_c_generic_address_space ATOMIC_VAR_INIT ( 7 )"
    );
    let mut options = Options::default();
    options.language.standard = Standard::Cl3_0;
    options.math.fast_relaxed = true;
    options.interface.profile = Profile::Native;
    options.device.fp64 = false;
    assert_eq!(tokens_with(text, &options, &MemoryIncludes::new()), "300 1 8 cl_khr_fp64 DBL_DIG 1 ( 7 )");
}

#[test]
fn floating_constants_are_exact() {
    let cases = [
        ("M_PI", std::f64::consts::PI.to_bits()),
        ("M_SQRT1_2_F", std::f32::consts::FRAC_1_SQRT_2.to_bits().into()),
        ("M_PI_H", 0x4248),
        ("HALF_MAX", 0x7bff),
        ("FLT_EPSILON", f32::EPSILON.to_bits().into()),
        ("__FLT_MAX__", f32::MAX.to_bits().into()),
        ("DBL_MIN", f64::MIN_POSITIVE.to_bits()),
    ];
    for (name, bits) in cases {
        let text = tokens(name);
        let Ok(Number::Float(literal)) = parse_number(&text) else { panic!("{name} is {text}") };
        assert_eq!(literal.bits(literal.suffix.unwrap_or(FloatFormat::Double)), bits, "{name}");
    }
}

#[test]
fn limits_work_in_conditions() {
    let text = "#if INT_MIN + INT_MAX == -1 && CHAR_MIN == -128 && LONG_MIN < 0 && ULONG_MAX > UINT_MAX\nyes\n#endif";
    assert_eq!(tokens(text), "yes");
}

#[test]
fn a_program_may_replace_them() {
    assert_eq!(tokens("#undef M_PI\n#ifndef NULL\n#error\n#endif\n#define NULL 0\nM_PI NULL"), "M_PI 0");
    let text = "#pragma push_macro(\"CHAR_BIT\")\n#undef CHAR_BIT\n#pragma pop_macro(\"CHAR_BIT\")\nCHAR_BIT";
    assert_eq!(tokens(text), "8");
}
