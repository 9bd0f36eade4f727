//! The integer, common, geometric and relational functions, conversions and shuffles.

use super::notation::*;
use crate::Arithmetic::*;
use crate::Extension::*;
use crate::Geometric::*;
use crate::Lowering::{Arithmetic, Geometric, Library, Relational};
use crate::Relational::*;
use crate::Scalar::{Char, Float, Int, Long, Short, UChar, UInt, UShort};

const INTEGER_VECTORS: Types = INTEGER_SCALARS.at(VECTOR_WIDTHS);
const SIGNED: Types = Types::of(&[Char, Short, Int, Long]).at(EVERY_WIDTH);
const WORDS: Types = Types::of(&[Int, UInt]).at(EVERY_WIDTH);
const DOUBLING: Types = Types::of(&[Char, UChar, Short, UShort, Int, UInt]).at(EVERY_WIDTH);
const POINTS: Types = FLOAT_SCALARS.at(&[1, 2, 3, 4]);
const SINGLE_POINTS: Types = Types::of(&[Float]).at(&[1, 2, 3, 4]);
const SHUFFLED: Types = SCALARS.at(&[2, 4, 8, 16]);

const DOUBLED: Pattern = Pattern::Number(Element::Doubled, Width::Variable);
const TRUTH: Pattern = Pattern::Number(Element::Truth, Width::Variable);
const MASK: Pattern = Pattern::Number(Element::Unsigned, Width::Mask);
const PICKED: Pattern = Pattern::Number(Element::Variable, Width::Mask);
const CHAR4: Pattern = number(Char, 4);
const UCHAR4: Pattern = number(UChar, 4);
const SHORT2: Pattern = number(Short, 2);
const USHORT2: Pattern = number(UShort, 2);

const DOT: Lowering = Lowering::Dot { packed_signs: None, saturate: false };
const DOT_SAT: Lowering = Lowering::Dot { packed_signs: None, saturate: true };

const fn packed_dot(name: &str, result: Pattern, signs: [bool; 2], saturate: bool) -> Row {
    let params: &[Pattern] = if saturate { &[UINT, UINT, result] } else { &[UINT, UINT] };
    let lowering = Lowering::Dot { packed_signs: Some(signs), saturate };
    row(name, PLAIN, result, params, lowering).needs(KhrIntegerDotProduct)
}

#[rustfmt::skip]
pub const INTEGER: &[Row] = &[
    row("abs", INTEGERS, U, &[T], Arithmetic(Abs)),
    row("abs_diff", INTEGERS, U, &[T, T], Library),
    row("add_sat", INTEGERS, T, &[T, T], Library),
    row("clamp", INTEGERS, T, &[T, T, T], Arithmetic(Clamp)).since(110),
    row("clamp", INTEGER_VECTORS, T, &[T, S, S], Arithmetic(Clamp)).since(110),
    row("clz", INTEGERS, T, &[T], Arithmetic(Clz)),
    row("ctz", INTEGERS, T, &[T], Arithmetic(Ctz)).since(200),
    row("hadd", INTEGERS, T, &[T, T], Library),
    row("mad24", WORDS, T, &[T, T, T], Arithmetic(Mad24)),
    row("mad_hi", INTEGERS, T, &[T, T, T], Arithmetic(MadHi)),
    row("mad_sat", INTEGERS, T, &[T, T, T], Library),
    row("max", INTEGERS, T, &[T, T], Arithmetic(Max)),
    row("max", INTEGER_VECTORS, T, &[T, S], Arithmetic(Max)),
    row("min", INTEGERS, T, &[T, T], Arithmetic(Min)),
    row("min", INTEGER_VECTORS, T, &[T, S], Arithmetic(Min)),
    row("mul24", WORDS, T, &[T, T], Arithmetic(Mul24)),
    row("mul_hi", INTEGERS, T, &[T, T], Arithmetic(MulHi)),
    row("popcount", INTEGERS, T, &[T], Arithmetic(PopCount)).since(120),
    row("rhadd", INTEGERS, T, &[T, T], Library),
    row("rotate", INTEGERS, T, &[T, T], Arithmetic(Rotate)),
    row("sub_sat", INTEGERS, T, &[T, T], Library),
    row("upsample", DOUBLING, DOUBLED, &[T, U], Arithmetic(Upsample)),

    row("bit_reverse", INTEGERS, T, &[T], Arithmetic(BitReverse)).needs(KhrExtendedBitOps),
    row("bitfield_extract_signed", INTEGERS, I, &[T, UINT, UINT], Library).needs(KhrExtendedBitOps),
    row("bitfield_extract_unsigned", INTEGERS, U, &[T, UINT, UINT], Library).needs(KhrExtendedBitOps),
    row("bitfield_insert", INTEGERS, T, &[T, T, UINT, UINT], Library).needs(KhrExtendedBitOps),

    row("dot", PLAIN, UINT, &[UCHAR4, UCHAR4], DOT).needs(KhrIntegerDotProduct),
    row("dot_acc_sat", PLAIN, UINT, &[UCHAR4, UCHAR4, UINT], DOT_SAT).needs(KhrIntegerDotProduct),
    packed_dot("dot_4x8packed_uu_uint", UINT, [false, false], false),
    packed_dot("dot_acc_sat_4x8packed_uu_uint", UINT, [false, false], true),
    row("dot", PLAIN, INT, &[CHAR4, CHAR4], DOT).needs(KhrIntegerDotProduct),
    row("dot_acc_sat", PLAIN, INT, &[CHAR4, CHAR4, INT], DOT_SAT).needs(KhrIntegerDotProduct),
    packed_dot("dot_4x8packed_ss_int", INT, [true, true], false),
    packed_dot("dot_acc_sat_4x8packed_ss_int", INT, [true, true], true),
    row("dot", PLAIN, INT, &[UCHAR4, CHAR4], DOT).needs(KhrIntegerDotProduct),
    row("dot_acc_sat", PLAIN, INT, &[UCHAR4, CHAR4, INT], DOT_SAT).needs(KhrIntegerDotProduct),
    packed_dot("dot_4x8packed_us_int", INT, [false, true], false),
    packed_dot("dot_acc_sat_4x8packed_us_int", INT, [false, true], true),
    row("dot", PLAIN, INT, &[CHAR4, UCHAR4], DOT).needs(KhrIntegerDotProduct),
    row("dot_acc_sat", PLAIN, INT, &[CHAR4, UCHAR4, INT], DOT_SAT).needs(KhrIntegerDotProduct),
    packed_dot("dot_4x8packed_su_int", INT, [true, false], false),
    packed_dot("dot_acc_sat_4x8packed_su_int", INT, [true, false], true),

    row("arm_dot", PLAIN, UINT, &[UCHAR4, UCHAR4], DOT).needs(ArmIntegerDotProductInt8),
    row("arm_dot_acc", PLAIN, UINT, &[UCHAR4, UCHAR4, UINT], DOT).needs(ArmIntegerDotProductAccumulateInt8),
    row("arm_dot_acc", PLAIN, UINT, &[USHORT2, USHORT2, UINT], DOT).needs(ArmIntegerDotProductAccumulateInt16),
    row("arm_dot_acc_sat", PLAIN, UINT, &[UCHAR4, UCHAR4, UINT], DOT_SAT)
        .needs(ArmIntegerDotProductAccumulateSaturateInt8),
    row("arm_dot", PLAIN, INT, &[CHAR4, CHAR4], DOT).needs(ArmIntegerDotProductInt8),
    row("arm_dot_acc", PLAIN, INT, &[CHAR4, CHAR4, INT], DOT).needs(ArmIntegerDotProductAccumulateInt8),
    row("arm_dot_acc", PLAIN, INT, &[SHORT2, SHORT2, INT], DOT).needs(ArmIntegerDotProductAccumulateInt16),
    row("arm_dot_acc_sat", PLAIN, INT, &[CHAR4, CHAR4, INT], DOT_SAT)
        .needs(ArmIntegerDotProductAccumulateSaturateInt8),
];

#[rustfmt::skip]
pub const COMMON: &[Row] = &[
    row("clamp", FLOATS, T, &[T, T, T], Arithmetic(Clamp)),
    row("clamp", FLOAT_VECTORS, T, &[T, S, S], Arithmetic(Clamp)),
    row("degrees", FLOATS, T, &[T], Library),
    row("max", FLOATS, T, &[T, T], Arithmetic(Max)),
    row("max", FLOAT_VECTORS, T, &[T, S], Arithmetic(Max)),
    row("min", FLOATS, T, &[T, T], Arithmetic(Min)),
    row("min", FLOAT_VECTORS, T, &[T, S], Arithmetic(Min)),
    row("mix", FLOATS, T, &[T, T, T], Arithmetic(Mix)),
    row("mix", FLOAT_VECTORS, T, &[T, T, S], Arithmetic(Mix)),
    row("radians", FLOATS, T, &[T], Library),
    row("sign", FLOATS, T, &[T], Library),
    row("smoothstep", FLOATS, T, &[T, T, T], Library),
    row("smoothstep", FLOAT_VECTORS, T, &[S, S, T], Library),
    row("step", FLOATS, T, &[T, T], Arithmetic(Step)),
    row("step", FLOAT_VECTORS, T, &[S, T], Arithmetic(Step)),
];

#[rustfmt::skip]
pub const GEOMETRIC: &[Row] = &[
    row("cross", FLOAT_SCALARS.at(&[3, 4]), T, &[T, T], Geometric(Cross)),
    row("dot", POINTS, S, &[T, T], Geometric(Dot)),
    row("distance", POINTS, S, &[T, T], Geometric(Distance { fast: false })),
    row("length", POINTS, S, &[T], Geometric(Length { fast: false })),
    row("normalize", POINTS, T, &[T], Geometric(Normalize { fast: false })),
    row("fast_distance", SINGLE_POINTS, S, &[T, T], Geometric(Distance { fast: true })),
    row("fast_length", SINGLE_POINTS, S, &[T], Geometric(Length { fast: true })),
    row("fast_normalize", SINGLE_POINTS, T, &[T], Geometric(Normalize { fast: true })),
];

#[rustfmt::skip]
pub const RELATIONAL: &[Row] = &[
    row("isequal", FLOATS, TRUTH, &[T, T], Relational(Equal)),
    row("isnotequal", FLOATS, TRUTH, &[T, T], Relational(NotEqual)),
    row("isgreater", FLOATS, TRUTH, &[T, T], Relational(Greater)),
    row("isgreaterequal", FLOATS, TRUTH, &[T, T], Relational(GreaterEqual)),
    row("isless", FLOATS, TRUTH, &[T, T], Relational(Less)),
    row("islessequal", FLOATS, TRUTH, &[T, T], Relational(LessEqual)),
    row("islessgreater", FLOATS, TRUTH, &[T, T], Relational(LessGreater)),
    row("isordered", FLOATS, TRUTH, &[T, T], Relational(Ordered)),
    row("isunordered", FLOATS, TRUTH, &[T, T], Relational(Unordered)),
    row("isfinite", FLOATS, TRUTH, &[T], Relational(Finite)),
    row("isinf", FLOATS, TRUTH, &[T], Relational(Inf)),
    row("isnan", FLOATS, TRUTH, &[T], Relational(Nan)),
    row("isnormal", FLOATS, TRUTH, &[T], Relational(Normal)),
    row("signbit", FLOATS, TRUTH, &[T], Relational(SignBit)),
    row("any", SIGNED, INT, &[T], Relational(Any)),
    row("all", SIGNED, INT, &[T], Relational(All)),
    row("bitselect", NUMBERS, T, &[T, T, T], Relational(BitSelect)),
    row("select", NUMBERS, T, &[T, T, I], Relational(Select)),
    row("select", NUMBERS, T, &[T, T, U], Relational(Select)),
];

#[rustfmt::skip]
pub const CONVERSION: &[Row] = &[
    row("convert_", NUMBERS, Pattern::Number(Element::Target, Width::Variable), &[T], Lowering::Convert),
];

#[rustfmt::skip]
pub const SHUFFLE: &[Row] = &[
    row("shuffle", SHUFFLED, PICKED, &[T, MASK], Lowering::Shuffle).since(110),
    row("shuffle2", SHUFFLED, PICKED, &[T, T, MASK], Lowering::Shuffle).since(110),
];
