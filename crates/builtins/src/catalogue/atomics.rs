//! The atomics of OpenCL C 1.x and of C11.

use super::notation::*;
use crate::Atomic::{self, *};
use crate::Extension::{ExtFloatAtomics, KhrInt64BaseAtomics, KhrInt64ExtendedAtomics};
use crate::Scalar::{Double, Float, Half, Int, Long, UInt, ULong};

const WORDS: Types = Types::of(&[Int, UInt]);
const LONGS: Types = Types::of(&[Long, ULong]);
const HALVES: Types = Types::of(&[Half]);
const INTEGRAL: Types = Types::of(&[Int, UInt, Long, ULong]);
const VALUES: Types = Types::of(&[Int, UInt, Long, ULong, Float, Double]);

const SHARED: Spaces = Spaces::of(&[Space::Global, Space::Local, Space::Generic]);
const OBJECT: Pattern = volatile_pointer(Target::Atomic, SHARED);
const OPPOSITE: Pattern = Pattern::Number(Element::OppositeSign, Width::Variable);
const COMPARED: &[Pattern] = &[OBJECT, pointer(TO_S, WRITABLE), T, ORDER, ORDER, SCOPE];

const fn legacy(name: &str, types: Types, op: Atomic) -> Row {
    let word = volatile_pointer(TO_S, SHARED);
    let params: &[Pattern] = match op {
        Increment | Decrement => &[word],
        CompareExchange => &[word, T, T],
        _ => &[word, T],
    };
    row(name, types, T, params, Lowering::LegacyAtomic(op))
}

const fn c11(name: &str, types: Types, result: Pattern, params: &[Pattern], op: Atomic) -> Row {
    row(name, types, result, params, Lowering::Atomic(op)).since(200)
}

const fn fetch(name: &str, types: Types, operand: Pattern, op: Atomic) -> Row {
    match name.as_bytes() {
        [.., b'_', b'e', b'x', b'p', b'l', b'i', b'c', b'i', b't'] => {
            c11(name, types, T, &[OBJECT, operand, ORDER, SCOPE], op).optional(1)
        }
        _ => c11(name, types, T, &[OBJECT, operand], op),
    }
}

#[rustfmt::skip]
pub const ATOMIC: &[Row] = &[
    legacy("atomic_add", WORDS, Add),
    legacy("atomic_sub", WORDS, Sub),
    legacy("atomic_xchg", WORDS, Exchange),
    legacy("atomic_inc", WORDS, Increment),
    legacy("atomic_dec", WORDS, Decrement),
    legacy("atomic_cmpxchg", WORDS, CompareExchange),
    legacy("atomic_min", WORDS, Min),
    legacy("atomic_max", WORDS, Max),
    legacy("atomic_and", WORDS, And),
    legacy("atomic_or", WORDS, Or),
    legacy("atomic_xor", WORDS, Xor),
    legacy("atomic_xchg", Types::of(&[Float]), Exchange),

    legacy("atom_add", WORDS, Add),
    legacy("atom_sub", WORDS, Sub),
    legacy("atom_xchg", WORDS, Exchange),
    legacy("atom_inc", WORDS, Increment),
    legacy("atom_dec", WORDS, Decrement),
    legacy("atom_cmpxchg", WORDS, CompareExchange),
    legacy("atom_min", WORDS, Min),
    legacy("atom_max", WORDS, Max),
    legacy("atom_and", WORDS, And),
    legacy("atom_or", WORDS, Or),
    legacy("atom_xor", WORDS, Xor),

    legacy("atom_add", LONGS, Add).needs(KhrInt64BaseAtomics),
    legacy("atom_sub", LONGS, Sub).needs(KhrInt64BaseAtomics),
    legacy("atom_xchg", LONGS, Exchange).needs(KhrInt64BaseAtomics),
    legacy("atom_inc", LONGS, Increment).needs(KhrInt64BaseAtomics),
    legacy("atom_dec", LONGS, Decrement).needs(KhrInt64BaseAtomics),
    legacy("atom_cmpxchg", LONGS, CompareExchange).needs(KhrInt64BaseAtomics),
    legacy("atom_min", LONGS, Min).needs(KhrInt64ExtendedAtomics),
    legacy("atom_max", LONGS, Max).needs(KhrInt64ExtendedAtomics),
    legacy("atom_and", LONGS, And).needs(KhrInt64ExtendedAtomics),
    legacy("atom_or", LONGS, Or).needs(KhrInt64ExtendedAtomics),
    legacy("atom_xor", LONGS, Xor).needs(KhrInt64ExtendedAtomics),

    c11("atomic_init", VALUES, VOID, &[OBJECT, T], Init),
    c11("atomic_load", VALUES, T, &[OBJECT], Load),
    c11("atomic_load_explicit", VALUES, T, &[OBJECT, ORDER, SCOPE], Load).optional(1),
    c11("atomic_store", VALUES, VOID, &[OBJECT, T], Store),
    c11("atomic_store_explicit", VALUES, VOID, &[OBJECT, T, ORDER, SCOPE], Store).optional(1),
    c11("atomic_exchange", VALUES, T, &[OBJECT, T], Exchange),
    c11("atomic_exchange_explicit", VALUES, T, &[OBJECT, T, ORDER, SCOPE], Exchange).optional(1),
    c11("atomic_load", HALVES, T, &[OBJECT], Load).needs(ExtFloatAtomics),
    c11("atomic_load_explicit", HALVES, T, &[OBJECT, ORDER, SCOPE], Load).optional(1).needs(ExtFloatAtomics),
    c11("atomic_store", HALVES, VOID, &[OBJECT, T], Store).needs(ExtFloatAtomics),
    c11("atomic_store_explicit", HALVES, VOID, &[OBJECT, T, ORDER, SCOPE], Store).optional(1).needs(ExtFloatAtomics),
    c11("atomic_exchange", HALVES, T, &[OBJECT, T], Exchange).needs(ExtFloatAtomics),
    c11("atomic_exchange_explicit", HALVES, T, &[OBJECT, T, ORDER, SCOPE], Exchange).optional(1).needs(ExtFloatAtomics),
    c11("atomic_compare_exchange_strong", VALUES, BOOL, COMPARED.split_at(3).0, CompareExchange),
    c11("atomic_compare_exchange_strong_explicit", VALUES, BOOL, COMPARED, CompareExchange).optional(1),
    c11("atomic_compare_exchange_weak", VALUES, BOOL, COMPARED.split_at(3).0, CompareExchange),
    c11("atomic_compare_exchange_weak_explicit", VALUES, BOOL, COMPARED, CompareExchange).optional(1),
    c11("atomic_flag_test_and_set", PLAIN, BOOL, &[OBJECT], TestAndSet),
    c11("atomic_flag_test_and_set_explicit", PLAIN, BOOL, &[OBJECT, ORDER, SCOPE], TestAndSet).optional(1),
    c11("atomic_flag_clear", PLAIN, VOID, &[OBJECT], Clear),
    c11("atomic_flag_clear_explicit", PLAIN, VOID, &[OBJECT, ORDER, SCOPE], Clear).optional(1),

    fetch("atomic_fetch_add", INTEGRAL, T, Add),
    fetch("atomic_fetch_add_explicit", INTEGRAL, T, Add),
    fetch("atomic_fetch_sub", INTEGRAL, T, Sub),
    fetch("atomic_fetch_sub_explicit", INTEGRAL, T, Sub),
    fetch("atomic_fetch_min", INTEGRAL, T, Min),
    fetch("atomic_fetch_min_explicit", INTEGRAL, T, Min),
    fetch("atomic_fetch_max", INTEGRAL, T, Max),
    fetch("atomic_fetch_max_explicit", INTEGRAL, T, Max),
    fetch("atomic_fetch_and", INTEGRAL, T, And),
    fetch("atomic_fetch_and_explicit", INTEGRAL, T, And),
    fetch("atomic_fetch_or", INTEGRAL, T, Or),
    fetch("atomic_fetch_or_explicit", INTEGRAL, T, Or),
    fetch("atomic_fetch_xor", INTEGRAL, T, Xor),
    fetch("atomic_fetch_xor_explicit", INTEGRAL, T, Xor),

    fetch("atomic_fetch_add", FLOAT_SCALARS, T, Add).needs(ExtFloatAtomics),
    fetch("atomic_fetch_add_explicit", FLOAT_SCALARS, T, Add).needs(ExtFloatAtomics),
    fetch("atomic_fetch_sub", FLOAT_SCALARS, T, Sub).needs(ExtFloatAtomics),
    fetch("atomic_fetch_sub_explicit", FLOAT_SCALARS, T, Sub).needs(ExtFloatAtomics),
    fetch("atomic_fetch_min", FLOAT_SCALARS, T, Min).needs(ExtFloatAtomics),
    fetch("atomic_fetch_min_explicit", FLOAT_SCALARS, T, Min).needs(ExtFloatAtomics),
    fetch("atomic_fetch_max", FLOAT_SCALARS, T, Max).needs(ExtFloatAtomics),
    fetch("atomic_fetch_max_explicit", FLOAT_SCALARS, T, Max).needs(ExtFloatAtomics),

    // `atomic_uintptr_t` with `ptrdiff_t` or `intptr_t`, and `atomic_intptr_t` with `uintptr_t`.
    fetch("atomic_fetch_add", INTEGRAL, OPPOSITE, Add).exact_only(),
    fetch("atomic_fetch_add_explicit", INTEGRAL, OPPOSITE, Add).exact_only(),
    fetch("atomic_fetch_sub", INTEGRAL, OPPOSITE, Sub).exact_only(),
    fetch("atomic_fetch_sub_explicit", INTEGRAL, OPPOSITE, Sub).exact_only(),
    fetch("atomic_fetch_min", INTEGRAL, OPPOSITE, Min).exact_only(),
    fetch("atomic_fetch_min_explicit", INTEGRAL, OPPOSITE, Min).exact_only(),
    fetch("atomic_fetch_max", INTEGRAL, OPPOSITE, Max).exact_only(),
    fetch("atomic_fetch_max_explicit", INTEGRAL, OPPOSITE, Max).exact_only(),
    fetch("atomic_fetch_and", INTEGRAL, OPPOSITE, And).exact_only(),
    fetch("atomic_fetch_and_explicit", INTEGRAL, OPPOSITE, And).exact_only(),
    fetch("atomic_fetch_or", INTEGRAL, OPPOSITE, Or).exact_only(),
    fetch("atomic_fetch_or_explicit", INTEGRAL, OPPOSITE, Or).exact_only(),
    fetch("atomic_fetch_xor", INTEGRAL, OPPOSITE, Xor).exact_only(),
    fetch("atomic_fetch_xor_explicit", INTEGRAL, OPPOSITE, Xor).exact_only(),
];
