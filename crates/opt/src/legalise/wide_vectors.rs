//! Splits vectors of 8 and 16 lanes into parts of 4, which is the most that Vulkan has.
//!
//! An operation that works lane by lane is repeated for each part. Jumps, calls and functions take
//! each part as a value of its own. A function that returns a wide vector is inlined.
//!
//! Assumes that no load, store or other operation on whole vectors is wide.

use super::{builder_with, has_type};
use crate::calls;
use crate::inline::{self, Growth};
use spiracl_ir::{Builder, CastOp, Function, Inst, Module, Op, Rewriter, Type, Value, Values};
use spiracl_source::Diagnostic;

const PART: u8 = 4;

fn is_wide(ty: Type) -> bool {
    ty.lanes > PART
}

fn part_count(ty: Type) -> usize {
    ty.lanes.div_ceil(PART).into()
}

fn part_type(ty: Type) -> Type {
    ty.with_lanes(ty.lanes.min(PART))
}

/// Afterwards no value has more than 4 lanes. A function that returned more is left as a
/// declaration that nothing calls, so that no function is renumbered.
pub fn split_wide_vectors(module: &mut Module) -> Result<(), Diagnostic> {
    if module.functions.iter().any(|function| is_wide(function.result)) {
        let mut growth = Growth::default();
        for id in
            calls::reached_functions(module, (0..module.functions.len() as u32).map(spiracl_ir::FunctionId))
        {
            let returns_wide = |site: &inline::Site| is_wide(module[site.callee].result);
            if let Some(function) = inline::expand(module, &module[id], false, &mut growth, returns_wide) {
                module[id] = function;
            }
        }
        growth.check()?;
    }
    for function in module.functions.iter_mut().filter(|function| function.is_defined()) {
        if is_wide(function.result) {
            *function = function.declaration();
        } else if has_type(function, is_wide) {
            *function = split(function);
        }
    }
    Ok(())
}

fn split(old: &Function) -> Function {
    let params =
        old.params.iter().flat_map(|&ty| std::iter::repeat_n(part_type(ty), part_count(ty))).collect();
    let mut pass = Splitter {
        builder: builder_with(old, params, old.result),
        rewriter: Rewriter::new(old),
        parts: vec![[Value::NONE; 4]; old.insts().len()],
    };
    // The arguments are received as the parameters of a loop are.
    pass.rewriter.pending = (0..pass.builder.params.len()).map(Value::inst).collect();
    let mut received = 0;
    for (at, inst) in old.iter() {
        (pass.builder.loc, pass.builder.math) = (inst.loc, inst.math);
        if inst.op.is_control() {
            received = 0;
            pass.pass_whole(at, inst);
        } else if !pass.builder.is_reachable() {
            continue;
        } else if matches!(inst.op, Op::Argument(_) | Op::Param(_) | Op::Result(_)) {
            let parts = Values::from_slice(&pass.rewriter.pending[received..][..part_count(inst.ty)]);
            received += parts.len();
            pass.set(at, &parts);
        } else if is_wide(inst.ty) || old.operands(inst).iter().any(|&operand| is_wide(old.ty(operand))) {
            pass.wide(at, inst);
        } else {
            pass.rewriter.copy(&mut pass.builder, at);
        }
    }
    pass.builder.finish()
}

struct Splitter<'a> {
    builder: Builder,
    rewriter: Rewriter<'a>,
    parts: Vec<[Value; 4]>,
}

impl Splitter<'_> {
    fn set(&mut self, old: Value, parts: &[Value]) {
        self.rewriter.set(old, parts[0]);
        self.parts[old.index()][..parts.len()].copy_from_slice(parts);
    }

    /// One part of a wide value. A value that is not wide serves for every part.
    fn part(&mut self, old: Value, index: usize) -> Value {
        let function = self.rewriter.old;
        let ty = function.ty(old);
        if !is_wide(ty) {
            self.rewriter.value(&mut self.builder, old)
        } else if function.is_undefined(old) || !self.builder.is_reachable() {
            self.builder.undefined(part_type(ty))
        } else if old.is_constant() {
            let lanes = [0, 1, 2, 3].map(|lane| function.lane(old, index as u8 * PART + lane).unwrap_or(0));
            self.builder.lane_bits(part_type(ty), &lanes)
        } else {
            self.parts[old.index()][index]
        }
    }

    fn lane(&mut self, old: Value, lane: u8) -> Value {
        let part = self.part(old, (lane / PART).into());
        self.builder.extract(part, lane % PART)
    }

    /// Copies an instruction with all the parts of each operand in its place.
    fn pass_whole(&mut self, at: Value, inst: &Inst) {
        let old = self.rewriter.old;
        let mut operands = Values::new();
        for &operand in old.operands(inst) {
            operands.extend((0..part_count(old.ty(operand))).map(|index| self.part(operand, index)));
        }
        self.rewriter.copy_with(&mut self.builder, at, &operands);
    }

    fn wide(&mut self, at: Value, inst: &Inst) {
        let old = self.rewriter.old;
        let operands = old.operands(inst);
        let lanes: Values = match inst.op {
            Op::Call(_) => return self.pass_whole(at, inst),
            Op::Extract(lane) => Values::from_slice(&[self.lane(operands[0], lane)]),
            Op::Construct => self.rewriter.operands(&mut self.builder, inst),
            Op::Cast(CastOp::Bitcast) if old.ty(operands[0]).lanes != inst.ty.lanes => {
                let lanes: Values =
                    (0..old.ty(operands[0]).lanes).map(|lane| self.lane(operands[0], lane)).collect();
                regroup(&mut self.builder, &lanes, inst.ty.element())
            }
            op => {
                let parts = (0..part_count(inst.ty)).map(|index| {
                    let operands: Values =
                        operands.iter().map(|&operand| self.part(operand, index)).collect();
                    if op == Op::Alias {
                        operands[0]
                    } else {
                        self.builder.emit(op, part_type(inst.ty), &operands)
                    }
                });
                let parts: Values = parts.collect();
                return self.set(at, &parts);
            }
        };
        let parts: Values = lanes.chunks(PART.into()).map(|lanes| self.builder.construct(lanes)).collect();
        self.set(at, &parts);
    }
}

/// The bits of `lanes` as scalars of `to`, by casts of at most 4 lanes.
fn regroup(builder: &mut Builder, lanes: &[Value], to: Type) -> Values {
    let (from_bits, to_bits) = (builder.ty(lanes[0]).lane_bits(), to.lane_bits());
    if from_bits.max(to_bits) / from_bits.min(to_bits) > PART.into() {
        let words = regroup(builder, lanes, Type::I32);
        return regroup(builder, &words, to);
    }
    let mut regrouped = Values::new();
    for group in lanes.chunks((to_bits / from_bits).max(1) as usize) {
        let group = builder.construct(group);
        let cast = builder.bitcast(group, to.with_lanes((from_bits / to_bits).max(1) as u8));
        regrouped.extend(builder.lanes(cast));
    }
    regrouped
}
