//! Simplifies calls of math builtins, before any target lowers them.
//!
//! `constants` evaluates calls on constants, and `powers` makes cheaper functions of `pow` and its kin.
//! The sine and the cosine of one value become one `sincos`. Each rule keeps OpenCL's accuracy and
//! special values, unless the call's own math flags waive them. Library code is left as written.
//!
//! Assumes numbered values, so that equal arguments are the same value.

mod constants;
mod costly;
mod powers;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_builtins::{Class, Pointee, Pointer, Ty};
use spiracl_ir::{Access, Builder, Function, Inst, MathFlags, Op, Overload, Rewriter, Value};

fn math_call(inst: &Inst) -> Option<Overload> {
    let Op::Builtin(overload) = inst.op else { return None };
    (overload.class() == Class::Math && inst.ty.is_float()).then_some(overload)
}

/// What a call costs beside the comparisons and selections that would stand in for part of it.
#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Low,
    High,
}

pub(crate) fn run(old: &Function) -> Option<Function> {
    simplify(old, Cost::Low)
}

/// Simplifies a prepared function further, for a target whose math functions are all library calls.
pub fn avoid_costly_calls(function: &mut Function) {
    if let Some(simpler) = simplify(function, Cost::High) {
        *function = simpler;
    }
}

/// The name of a call, less any `native_` or `half_`.
fn unprefixed(overload: Overload) -> &'static str {
    overload.stem().trim_start_matches("native_").trim_start_matches("half_")
}

fn simplify(old: &Function, cost: Cost) -> Option<Function> {
    let may_simplify = |inst: &Inst| {
        math_call(inst).is_some_and(|overload| {
            powers::concerns(overload, cost) || old.operands(inst).iter().all(|operand| operand.is_constant())
        })
    };
    if old.from_library {
        return None;
    }
    let partners = sine_and_cosine_pairs(old, cost);
    if partners.is_empty() && !old.insts().iter().any(may_simplify) {
        return None;
    }
    let mut early = FxHashMap::default();
    Some(Rewriter::rebuild(old, |rewriter, builder, at, inst| {
        let overload = math_call(inst)?;
        let arguments = rewriter.operands(builder, inst);
        if let Some(&partner) = partners.get(&at) {
            let mut values = sine_and_cosine(builder, overload, arguments[0])?;
            values.rotate_left(usize::from(overload.stem() == "cos"));
            early.insert(partner, values[1]);
            return Some(values[0]);
        }
        (early.remove(&at))
            .or_else(|| constants::evaluate(builder, overload, inst.ty, &arguments))
            .or_else(|| powers::simplify(builder, overload, &arguments, cost))
    }))
}

/// The overload of `name` with exactly these parameters.
fn sibling(name: &str, params: &[Ty]) -> Option<Overload> {
    let candidates = spiracl_builtins::lookup(name)?.candidates(params);
    candidates.first().copied().filter(|overload| overload.params().eq(params.iter().copied()))
}

/// For each sine or cosine, the later call of the other on the same value, where the first is visible.
/// Relaxed calls are left apart where each may be one instruction.
fn sine_and_cosine_pairs(function: &Function, cost: Cost) -> FxHashMap<Value, Value> {
    let mut partners = FxHashMap::default();
    // For each argument, an unpaired call and the marker that begins its arm.
    let mut waiting: FxHashMap<Value, (Value, Option<Value>)> = FxHashMap::default();
    let mut arms = SmallVec::<[Value; 16]>::new();
    for (at, inst) in function.iter() {
        if matches!(inst.op, Op::Else | Op::Case | Op::End(_)) {
            arms.pop();
        }
        if inst.op.opens_construct() || matches!(inst.op, Op::Else | Op::Case) {
            arms.push(at);
        }
        let is_candidate = math_call(inst).is_some_and(|overload| matches!(overload.stem(), "sin" | "cos"));
        let (true, &[argument]) = (is_candidate, function.operands(inst)) else { continue };
        if argument.is_constant() || (inst.math.contains(MathFlags::APPROXIMATE) && cost == Cost::Low) {
            continue;
        }
        if let Some((first, arm)) = waiting.insert(argument, (at, arms.last().copied()))
            && function[first].op != inst.op
            && arm.is_none_or(|arm| arms.binary_search(&arm).is_ok())
        {
            waiting.remove(&argument);
            partners.insert(first, at);
        }
    }
    partners
}

fn sine_and_cosine(builder: &mut Builder, overload: Overload, x: Value) -> Option<[Value; 2]> {
    let to = Pointee::Number(overload.scalar(), overload.lanes());
    let pointer =
        Pointer { to, space: spiracl_builtins::Space::Private, is_const: false, is_volatile: false };
    let sincos = sibling("sincos", &[overload.result(), Ty::Pointer(pointer)])?;
    let ty = builder.ty(x);
    let size = ty.size(0).next_power_of_two();
    let cosine = builder.var(size, size);
    let sine = builder.emit(Op::Builtin(sincos), ty, &[x, cosine]);
    Some([sine, builder.load(ty, cosine, Access::aligned(size))])
}
