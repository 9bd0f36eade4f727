//! The predefined macros: those of the OpenCL C specification, and those of clang and clspv that programs test.
//!
//! They are `match`es rather than tables, so nothing is built or relocated at start-up, and one is asked for only
//! when a program uses a name for the first time.

use spiracl_options::{Extension, Options, Standard, Target};
use std::f64::consts;

/// What would follow `#define` for the macro `name`.
pub(super) fn definition(name: &str, options: &Options) -> Option<String> {
    let define = |body: &str| [name, " ", body].concat();
    match name.as_bytes() {
        b"kernel_exec" | b"__kernel_exec" => Some(format!(
            "{name}(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) \
             __attribute__((vec_type_hint(typen)))"
        )),
        b"ATOMIC_VAR_INIT" if options.language.standard >= Standard::Cl2_0 => Some(format!("{name}(x) (x)")),
        b"__OPENCL_VERSION__" => Some(define(&options.language.opencl_version().to_string())),
        b"__OPENCL_C_VERSION__" => Some(define(&options.language.standard.number().to_string())),
        [b'c', b'l', b'_' | b'e', ..] | [b'_', b'_', b'o', ..] => {
            Extension::from_name(name).filter(|&extension| options.defines(extension)).map(|_| define("1"))
        }
        [b'M', b'_', ..] => mathematical(&name[2..]).map(|body| define(&body)),
        [b'C', b'L', b'K', b'_', ..] => enumerated(&name[4..], options).map(define),
        [b'_', b'_', ..] => compiler(name, options)
            .or_else(|| target(name, options))
            .or_else(|| types(name, options))
            .map(define),
        [b'A'..=b'Z', ..] => language(name, options).map(define),
        _ => None,
    }
}

/// The names that begin with `M_`.
fn mathematical(name: &str) -> Option<String> {
    let (name, suffix) = match name.rsplit_once('_') {
        Some((name, "F")) => (name, "f"),
        Some((name, "H")) => (name, "h"),
        _ => (name, ""),
    };
    let value = match name {
        "E" => consts::E,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "PI" => consts::PI,
        "PI_2" => consts::FRAC_PI_2,
        "PI_4" => consts::FRAC_PI_4,
        "1_PI" => consts::FRAC_1_PI,
        "2_PI" => consts::FRAC_2_PI,
        "2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "SQRT2" => consts::SQRT_2,
        "SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(format!("{value}{suffix}"))
}

/// Limits, versions and special values.
fn language(name: &str, options: &Options) -> Option<&'static str> {
    if name.starts_with("DBL_") && !options.has(Extension::KhrFp64)
        || name.starts_with("HALF_") && !options.has(Extension::KhrFp16)
    {
        return None;
    }
    let since_2_0 = options.language.standard >= Standard::Cl2_0;
    let fused = options.device.fused_fma;
    Some(match name {
        "CL_VERSION_1_0" => "100",
        "CL_VERSION_1_1" => "110",
        "CL_VERSION_1_2" => "120",
        "CL_VERSION_2_0" => "200",
        "CL_VERSION_3_0" => "300",
        "VULKAN" if options.target == Target::Vulkan => "100",
        "NULL" => "((void*)0)",
        "ATOMIC_FLAG_INIT" if since_2_0 => "0",
        "MAX_WORK_DIM" if since_2_0 => "3",

        "CHAR_BIT" => "8",
        "CHAR_MAX" | "SCHAR_MAX" => "127",
        "CHAR_MIN" | "SCHAR_MIN" => "(-127 - 1)",
        "UCHAR_MAX" => "255",
        "SHRT_MAX" => "32767",
        "SHRT_MIN" => "(-32767 - 1)",
        "USHRT_MAX" => "65535",
        "INT_MAX" | "FP_ILOGBNAN" => "2147483647",
        "INT_MIN" | "FP_ILOGB0" => "(-2147483647 - 1)",
        "UINT_MAX" => "0xffffffff",
        "LONG_MAX" => "0x7fffffffffffffffL",
        "LONG_MIN" => "(-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => "0xffffffffffffffffUL",

        "HALF_RADIX" | "FLT_RADIX" | "DBL_RADIX" => "2",
        "HALF_DIG" => "3",
        "HALF_MANT_DIG" => "11",
        "HALF_MAX_10_EXP" => "+4",
        "HALF_MAX_EXP" => "+16",
        "HALF_MIN_10_EXP" => "-4",
        "HALF_MIN_EXP" => "-13",
        "HALF_MAX" => "0x1.ffcp15h",
        "HALF_MIN" => "0x1.0p-14h",
        "HALF_EPSILON" => "0x1.0p-10h",
        "FLT_DIG" => "6",
        "FLT_MANT_DIG" => "24",
        "FLT_MAX_10_EXP" => "+38",
        "FLT_MAX_EXP" => "+128",
        "FLT_MIN_10_EXP" => "-37",
        "FLT_MIN_EXP" => "-125",
        "FLT_MAX" | "MAXFLOAT" => "0x1.fffffep127f",
        "FLT_MIN" => "0x1.0p-126f",
        "FLT_EPSILON" => "0x1.0p-23f",
        "DBL_DIG" => "15",
        "DBL_MANT_DIG" => "53",
        "DBL_MAX_10_EXP" => "+308",
        "DBL_MAX_EXP" => "+1024",
        "DBL_MIN_10_EXP" => "-307",
        "DBL_MIN_EXP" => "-1021",
        "DBL_MAX" => "0x1.fffffffffffffp1023",
        "DBL_MIN" => "0x1.0p-1022",
        "DBL_EPSILON" => "0x1.0p-52",

        "INFINITY" => "(__builtin_inff())",
        "HUGE_VALF" => "(__builtin_huge_valf())",
        "HUGE_VAL" => "(__builtin_huge_val())",
        "NAN" => "(__builtin_nanf(\"\"))",
        "FP_FAST_FMA_HALF" if fused.half => "1",
        "FP_FAST_FMAF" | "FP_FAST_FMA" if options.processor.is_some_and(|gpu| gpu.generation() >= 9) => "1",
        "FP_FAST_FMAF" if fused.float => "1",
        "FP_FAST_FMA" if fused.double => "1",
        _ => return None,
    })
}

/// The names that begin with `CLK_`: fences, samplers and image formats.
fn enumerated(name: &str, options: &Options) -> Option<&'static str> {
    let since_2_0 = options.language.standard >= Standard::Cl2_0;
    Some(match name {
        "LOCAL_MEM_FENCE" => "0x01",
        "GLOBAL_MEM_FENCE" => "0x02",
        "IMAGE_MEM_FENCE" if since_2_0 => "0x04",

        "NORMALIZED_COORDS_FALSE" => "0",
        "NORMALIZED_COORDS_TRUE" => "1",
        "ADDRESS_NONE" => "0",
        "ADDRESS_CLAMP_TO_EDGE" => "2",
        "ADDRESS_CLAMP" => "4",
        "ADDRESS_REPEAT" => "6",
        "ADDRESS_MIRRORED_REPEAT" => "8",
        "FILTER_NEAREST" => "0x10",
        "FILTER_LINEAR" => "0x20",

        "R" => "0x10B0",
        "A" => "0x10B1",
        "RG" => "0x10B2",
        "RA" => "0x10B3",
        "RGB" => "0x10B4",
        "RGBA" => "0x10B5",
        "BGRA" => "0x10B6",
        "ARGB" => "0x10B7",
        "INTENSITY" => "0x10B8",
        "LUMINANCE" => "0x10B9",
        "Rx" => "0x10BA",
        "RGx" => "0x10BB",
        "RGBx" => "0x10BC",
        "DEPTH" => "0x10BD",
        "DEPTH_STENCIL" => "0x10BE",
        "sRGB" if since_2_0 => "0x10BF",
        "sRGBx" if since_2_0 => "0x10C0",
        "sRGBA" if since_2_0 => "0x10C1",
        "sBGRA" if since_2_0 => "0x10C2",
        "ABGR" if since_2_0 => "0x10C3",

        "SNORM_INT8" => "0x10D0",
        "SNORM_INT16" => "0x10D1",
        "UNORM_INT8" => "0x10D2",
        "UNORM_INT16" => "0x10D3",
        "UNORM_SHORT_565" => "0x10D4",
        "UNORM_SHORT_555" => "0x10D5",
        "UNORM_INT_101010" => "0x10D6",
        "SIGNED_INT8" => "0x10D7",
        "SIGNED_INT16" => "0x10D8",
        "SIGNED_INT32" => "0x10D9",
        "UNSIGNED_INT8" => "0x10DA",
        "UNSIGNED_INT16" => "0x10DB",
        "UNSIGNED_INT32" => "0x10DC",
        "HALF_FLOAT" => "0x10DD",
        "FLOAT" => "0x10DE",
        "UNORM_INT24" => "0x10DF",
        "UNORM_INT_101010_2" if since_2_0 => "0x10E0",
        _ => return None,
    })
}

/// What describes the compiler and its options.
fn compiler(name: &str, options: &Options) -> Option<&'static str> {
    Some(match name {
        "__SPIRACL__" | "__STDC__" | "__STDC_HOSTED__" | "__STRICT_ANSI__" => "1",
        "__STDC_VERSION__" => "199901L",
        "__VERSION__" => concat!("\"spiracl ", env!("CARGO_PKG_VERSION"), "\""),
        // The dialect is clang's, and programs must choose the paths that they do under clspv.
        "__clang__" | "__llvm__" | "__clang_minor__" => "1",
        "__clang_major__" => "22",
        "__clang_patchlevel__" => "0",
        // The output depends on the input alone, so it is always the epoch.
        "__DATE__" => "\"Jan  1 1970\"",
        "__TIME__" => "\"00:00:00\"",
        "__TIMESTAMP__" => "\"Thu Jan  1 00:00:00 1970\"",
        "__IMAGE_SUPPORT__" if options.has(Extension::Images) => "1",
        "__FAST_RELAXED_MATH__" if options.math.relaxed() => "1",
        "__FINITE_MATH_ONLY__" if options.math.finite_only() => "1",
        "__FINITE_MATH_ONLY__" => "0",
        "__ATOMIC_RELAXED" => "0",
        "__ATOMIC_CONSUME" => "1",
        "__ATOMIC_ACQUIRE" => "2",
        "__ATOMIC_RELEASE" => "3",
        "__ATOMIC_ACQ_REL" => "4",
        "__ATOMIC_SEQ_CST" => "5",
        "__OPENCL_MEMORY_SCOPE_WORK_ITEM" => "0",
        "__OPENCL_MEMORY_SCOPE_WORK_GROUP" => "1",
        "__OPENCL_MEMORY_SCOPE_DEVICE" => "2",
        "__OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES" => "3",
        "__OPENCL_MEMORY_SCOPE_SUB_GROUP" => "4",
        _ => return None,
    })
}

/// What names the target.
fn target(name: &str, options: &Options) -> Option<&'static str> {
    let wide = options.pointer_bits() == 64;
    let defined = match (name, options.processor) {
        ("__AMDGCN__" | "__AMDGPU__" | "__AMD__", Some(_)) => true,
        (_, Some(gpu)) => name.strip_prefix("__")?.strip_suffix("__").is_some_and(|stem| {
            stem == gpu.name().replace('-', "_") || stem == format!("GFX{}", gpu.generation())
        }),
        ("__DXIL__", _) => options.target == Target::DirectX,
        _ if options.target == Target::DirectX => false,
        ("__SPIR" | "__SPIR__", _) => true,
        ("__SPIR32" | "__SPIR32__", _) => !wide,
        ("__SPIR64" | "__SPIR64__", _) => wide,
        ("__SPIRV__", _) => options.target == Target::OpenCl,
        _ => false,
    };
    defined.then_some("1")
}

/// What describes the types, as portable C headers expect to find it.
fn types(name: &str, options: &Options) -> Option<&'static str> {
    let wide = options.pointer_bits() == 64;
    let by_pointer = |bits_32, bits_64| if wide { bits_64 } else { bits_32 };
    Some(match name {
        "__ENDIAN_LITTLE__" | "__LITTLE_ENDIAN__" => "1",
        "__ILP32__" if !wide => "1",
        "__LP64__" if wide => "1",
        "__BYTE_ORDER__" | "__ORDER_LITTLE_ENDIAN__" => "1234",
        "__ORDER_BIG_ENDIAN__" => "4321",
        "__ORDER_PDP_ENDIAN__" => "3412",

        "__SIZEOF_SHORT__" => "2",
        "__SIZEOF_INT__" | "__SIZEOF_FLOAT__" => "4",
        "__SIZEOF_LONG__" | "__SIZEOF_DOUBLE__" | "__CHAR_BIT__" => "8",
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" | "__SIZEOF_PTRDIFF_T__" => by_pointer("4", "8"),
        "__POINTER_WIDTH__" | "__SIZE_WIDTH__" => by_pointer("32", "64"),
        "__SIZE_TYPE__" | "__UINTPTR_TYPE__" => by_pointer("unsigned int", "unsigned long"),
        "__PTRDIFF_TYPE__" | "__INTPTR_TYPE__" => by_pointer("int", "long"),
        "__SIZE_MAX__" | "__UINTPTR_MAX__" => by_pointer("4294967295U", "18446744073709551615UL"),
        "__PTRDIFF_MAX__" | "__INTPTR_MAX__" => by_pointer("2147483647", "9223372036854775807L"),

        "__INT8_TYPE__" => "signed char",
        "__INT16_TYPE__" => "short",
        "__INT32_TYPE__" => "int",
        "__INT64_TYPE__" => "long",
        "__UINT8_TYPE__" => "unsigned char",
        "__UINT16_TYPE__" => "unsigned short",
        "__UINT32_TYPE__" => "unsigned int",
        "__UINT64_TYPE__" => "unsigned long",
        "__SCHAR_MAX__" | "__INT8_MAX__" => "127",
        "__SHRT_MAX__" | "__INT16_MAX__" => "32767",
        "__INT_MAX__" | "__INT32_MAX__" => "2147483647",
        "__LONG_MAX__" | "__INT64_MAX__" => "9223372036854775807L",
        "__UINT8_MAX__" => "255",
        "__UINT16_MAX__" => "65535",
        "__UINT32_MAX__" => "4294967295U",
        "__UINT64_MAX__" => "18446744073709551615UL",
        "__FLT_DENORM_MIN__" => "0x1.0p-149f",
        "__DBL_DENORM_MIN__" => "0x1.0p-1074",
        _ if name.starts_with("__FLT_") || name.starts_with("__DBL_") => {
            language(name[2..].strip_suffix("__")?, options)?
        }
        _ => return None,
    })
}
