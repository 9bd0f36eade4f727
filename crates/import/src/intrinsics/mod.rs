//! LLVM's intrinsics: the hints, those on memory, and the reductions. Numbers have files of their own.
//!
//! A name ends in the types that it is overloaded on. Those are dropped, since the operands say the same.

mod float;
mod integer;

use spiracl_ir::{self as ir, Access, BinaryOp, Compare};
use spiracl_llvm::model::{Attribute, AttributesId, CastOp, Value};

use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, ill_typed, limits, require};

/// They tell an optimiser or a debugger something, and give nothing that a program computes with.
const HINTS: &[&str] = &[
    "assume",
    "codeview.annotation",
    "dbg.",
    "debugtrap",
    "donothing",
    "experimental.convergence.",
    "experimental.noalias.scope.decl",
    "fake.use",
    "invariant.",
    "is.constant",
    "lifetime.",
    "prefetch",
    "pseudoprobe",
    "sideeffect",
    "stackrestore",
    "stacksave",
    "trap",
    "ubsantrap",
    "var.annotation",
];

/// They give their first operand.
const IDENTITIES: &[&str] = &[
    "annotation",
    "arithmetic.fence",
    "canonicalize",
    "expect",
    "expect.with.probability",
    "launder.invariant.group",
    "ptr.annotation",
    "ssa.copy",
    "strip.invariant.group",
];

/// `name` up to its first type, such as `i32`, `v4f16` or `p1`.
fn stem(name: &str) -> &str {
    let is_type = |(at, _): &(usize, &str)| {
        matches!(name.as_bytes()[at + 1..], [b'i' | b'f' | b'v' | b'p' | b'a', b'0'..=b'9', ..])
    };
    &name[..name.match_indices('.').find(is_type).map_or(name.len(), |(at, _)| at)]
}

#[cold]
fn unsupported<T>() -> Outcome<T> {
    Err("this intrinsic is not supported, or not for these types".into())
}

impl Importer<'_> {
    pub(crate) fn intrinsic(
        &mut self,
        name: &str,
        attributes: Option<AttributesId>,
        result: Form,
        arguments: &[Value],
    ) -> Outcome<Operand> {
        let name = stem(name);
        if HINTS.iter().any(|hint| name.starts_with(hint)) {
            return self.zero(result);
        }
        match (name, arguments) {
            (_, &[first, ..]) if IDENTITIES.contains(&name) => self.operand(first),
            (
                "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline",
                &[to, from, size, volatile],
            ) => {
                let (to, operands) = (self.destination(to)?, self.operands(&[size, volatile])?);
                require(
                    operands[0].form.is_int()
                        && operands[0].form.lanes == 1
                        && operands[1].form == Form::BOOL,
                )?;
                let size = self.resize(&operands[0], Form::int(self.module.pointer_bits), false).value();
                let access = Access::aligned(self.argument_align(attributes, 0))
                    .with_volatile(self.b.bits(operands[1].value()) != Some(0));
                if name.starts_with("memset") {
                    let byte = self.operand(from)?;
                    require(byte.form == Form::int(8))?;
                    self.fill_memory(to, byte.value(), size, access);
                } else {
                    let (from, access) =
                        (self.pointer(from)?, access.at_offset(self.argument_align(attributes, 1)));
                    self.move_memory([to, from], size, access, name == "memmove");
                }
                Ok(Operand::VOID)
            }
            _ => {
                let operands = self.operands(arguments)?;
                match name.trim_start_matches("experimental.").strip_prefix("vector.") {
                    Some(name) => self.vector_intrinsic(name, result, &operands),
                    None if name.starts_with("masked.") => self.masked(name, attributes, result, &operands),
                    None => self.other_intrinsic(name, result, &operands),
                }
            }
        }
    }

    fn argument_align(&self, attributes: Option<AttributesId>, index: usize) -> u32 {
        let own = attributes.and_then(|id| self.source.attributes[id].params.get(index));
        let align = own.into_iter().flatten().find_map(|attribute| match *attribute {
            Attribute::Align(bytes) if bytes.is_power_of_two() => Some(bytes),
            _ => None,
        });
        align.unwrap_or(1).min(limits::ALIGNMENT)
    }

    fn other_intrinsic(&mut self, name: &str, result: Form, operands: &[Operand]) -> Outcome<Operand> {
        match (name, operands) {
            // The size is not known, which is 0 as a least size and -1 as a greatest.
            ("objectsize", [_, least, ..])
                if least.form == Form::BOOL && result.is_int() && result.lanes == 1 =>
            {
                Ok(self.int(result, if self.b.bits(least.value()) == Some(1) { 0 } else { -1 }))
            }
            ("ptrmask", [pointer, mask])
                if pointer.form.is_pointer() && mask.form == pointer.form.with_bits(mask.form.bits) =>
            {
                self.lanewise(pointer.form, operands, &mut |this, form, operands| {
                    let address = this.cast(CastOp::PtrToInt, &operands[0], operands[1].form)?;
                    let masked = this.arithmetic(BinaryOp::And, &address, &operands[1])?;
                    let step = this.arithmetic(BinaryOp::Sub, &masked, &address)?;
                    this.element_pointer(Form::int(8), form, &[operands[0].clone(), step])
                })
            }
            ("experimental.cttz.elts", [vector, _])
                if vector.form.is_int() && result.is_int() && result.lanes == 1 =>
            {
                let mut first = self.int(result, vector.form.lanes.into());
                for (position, lane) in self.lanes(vector).iter().enumerate().rev() {
                    let (is_set, position) = (self.is_nonzero(lane), self.int(result, position as i64));
                    first = self.select(is_set, &position, &first);
                }
                Ok(first)
            }
            ("get.active.lane.mask", [base, count])
                if base.form == count.form && base.form == Form::int(base.form.bits) =>
            {
                require(result.is_bool())?;
                let left = self.numeric_intrinsic("usub.sat", base.form, &[count.clone(), base.clone()])?;
                let is_active = |lane: u32| {
                    let lane = self.int(base.form, lane.into());
                    Operand::one(Form::BOOL, self.compare_ints(Compare::ULt, &lane, &left))
                };
                let lanes: Vec<_> = (0..result.lanes).map(is_active).collect();
                Ok(self.vector(&lanes))
            }
            ("stepvector", []) if result.is_int() => {
                let lanes: Vec<_> =
                    (0..result.lanes).map(|lane| self.int(result.lane(), lane.into())).collect();
                Ok(self.vector(&lanes))
            }
            _ if result.aggregate_type().is_some() => {
                // Each of these gives two results, which are found apart.
                let first = self.numeric_intrinsic(name, self.layouts.field(result, 0)?.form, operands)?;
                let form = self.layouts.field(result, 1)?.form;
                let second = self.numeric_intrinsic(&format!("{name}:second"), form, operands)?;
                self.record(result, &[first, second])
            }
            _ => self.numeric_intrinsic(name, result, operands),
        }
    }

    /// One that works on each lane by itself.
    pub(crate) fn numeric_intrinsic(
        &mut self,
        name: &str,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let is_number = |form: Form| form.is_int() || form.is_float();
        if !is_number(result)
            || operands.is_empty()
            || !operands.iter().all(|operand| is_number(operand.form))
        {
            return unsupported();
        }
        require(operands[0].form.lanes == result.lanes)?;
        self.lanewise(result, operands, &mut |this, form, operands| {
            let made = match operands[0].form.is_float() {
                true => this.float_intrinsic(name, form, operands)?,
                false => this.integer_intrinsic(name, form, operands)?,
            };
            if made.form == form { Ok(made) } else { ill_typed() }
        })
    }

    fn vector_intrinsic(&mut self, name: &str, result: Form, operands: &[Operand]) -> Outcome<Operand> {
        require(operands.iter().all(|operand| operand.form.has_lanes()))?;
        let start = operands.last().and_then(|index| self.b.bits(index.value())).unwrap_or(u64::MAX) as usize;
        let mut lanes = match (name.strip_prefix("reduce."), operands) {
            (Some(name), [.., vector]) if operands.iter().all(|it| it.form.lane() == result) => {
                let lanes = [&operands[..operands.len() - 1], &self.lanes(vector)].concat();
                require(lanes[0].form == result)?;
                return lanes[1..]
                    .iter()
                    .try_fold(lanes[0].clone(), |sum, lane| self.reduction_step(name, &sum, lane));
            }
            (None, [vector, ..]) => self.lanes(vector),
            _ => return ill_typed(),
        };
        match (name, operands) {
            ("extract.last.active", [vector, mask, otherwise]) => {
                require(mask.form == vector.form.with_bits(1) && otherwise.form == vector.form.lane())?;
                let pairs = self.lanes(mask).into_iter().zip(lanes);
                return Ok(pairs.fold(otherwise.clone(), |last, (is_active, lane)| {
                    self.select(is_active.value(), &lane, &last)
                }));
            }
            ("reverse", [_]) => lanes.reverse(),
            ("extract", [_, _]) if result.lanes > 0 => {
                let part = lanes.get(start..).and_then(|rest| rest.get(..result.lanes as usize));
                lanes = part.ok_or("the lanes are out of range")?.into();
            }
            ("insert", [vector, part, _]) if vector.form.lane() == part.form.lane() => {
                let place = lanes.get_mut(start..).and_then(|rest| rest.get_mut(..part.form.lanes as usize));
                place.ok_or("the lanes are out of range")?.clone_from_slice(&self.lanes(part));
            }
            _ => return unsupported(),
        }
        Ok(self.vector(&lanes))
    }

    fn reduction_step(&mut self, name: &str, sum: &Operand, lane: &Operand) -> Outcome<Operand> {
        require(sum.form == lane.form)?;
        let op = match name {
            "add" => BinaryOp::Add,
            "mul" => BinaryOp::Mul,
            "and" => BinaryOp::And,
            "or" => BinaryOp::Or,
            "xor" => BinaryOp::Xor,
            "fadd" | "fmul" if sum.form.is_float() => {
                let op = if name == "fadd" { BinaryOp::FAdd } else { BinaryOp::FMul };
                return Ok(Operand::one(sum.form, self.b.binary(op, sum.value(), lane.value())));
            }
            _ => {
                let name = match name {
                    "fmax" => "maxnum",
                    "fmin" => "minnum",
                    _ => name.trim_start_matches('f'),
                };
                return self.numeric_intrinsic(name, sum.form, &[sum.clone(), lane.clone()]);
            }
        };
        require(sum.form.is_int())?;
        self.arithmetic(op, sum, lane)
    }

    /// Loads or stores the lanes that a mask picks. Before LLVM 22 the alignment was an operand.
    fn masked(
        &mut self,
        name: &str,
        attributes: Option<AttributesId>,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let (pointers, between, mask, data) = match (name, operands) {
            ("masked.load" | "masked.gather", [pointers, between @ .., mask, data]) => {
                (pointers, between, mask, data)
            }
            ("masked.store" | "masked.scatter", [data, pointers, between @ .., mask]) => {
                (pointers, between, mask, data)
            }
            _ => return unsupported(),
        };
        let (form, stores) = (data.form.lane(), result == Form::VOID);
        require(form.is_ordinary_number() || form.is_pointer())?;
        require(pointers.form.is_pointer() && [1, data.form.lanes].contains(&pointers.form.lanes))?;
        require(mask.form == data.form.with_bits(1))?;
        let stated = between.first().and_then(|align| self.b.bits(*align.values.first()?));
        let align = stated.map_or(self.argument_align(attributes, stores.into()), |align| align as u32);
        let access = Access::aligned(form.stored_size()).at_offset(align);
        let mut lanes = self.lanes(data);
        for (position, lane) in (0..).zip(&mut lanes) {
            let mut pointer = self.lane(pointers, position).value();
            if pointers.form.lanes == 1 {
                pointer = self.b.ptr_offset(pointer, (position * form.stored_size()).into());
            }
            let (is_picked, old) = (self.lane(mask, position).value(), lane.value());
            let touch = |b: &mut ir::Builder| {
                if stores {
                    b.store(pointer, old, access);
                    return old;
                }
                b.load(form.value_type(), pointer, access)
            };
            lane.values[0] = self.b.choose(is_picked, touch, |_| old);
        }
        Ok(if stores { Operand::VOID } else { self.vector(&lanes) })
    }

    /// Whether `operand` is not zero.
    fn is_nonzero(&mut self, operand: &Operand) -> ir::Value {
        let zero = self.int(operand.form, 0);
        self.compare_ints(Compare::Ne, operand, &zero)
    }
}
