//! Builds a function without pointers for each instance that a kernel reaches.

use crate::access::Memory;
use crate::analysis::{Analysis, Instance, Join, is_replaced};
use crate::census::Census;
use crate::dispatch::Dispatcher;
use crate::encoding::{Encoding, Form, Pointer};
use crate::sets::Set;
use crate::{Array, ObjectId, Objects, Target};
use rustc_hash::FxHashMap;
use spiracl_ir::{
    BinaryOp, Builder, CastOp, ConstantKind, Function, FunctionId, Module, Op, Rewriter, Space, Type, Value,
    Values,
};
use spiracl_source::Diagnostic;

/// The type that a value has in memory once pointers are gone.
pub(crate) fn memory_type(ty: Type, pointer_bits: u32) -> Type {
    if is_replaced(ty.scalar) { Type::int(pointer_bits) } else { ty }
}

pub(crate) fn rewrite(
    module: &mut Module,
    objects: &Objects,
    analysis: &Analysis,
    census: &Census,
    encoding: &Encoding,
    target: &mut dyn Target,
) -> Result<Vec<Array>, Diagnostic> {
    let order = analysis.reached(&analysis.entries);
    let mut ids = vec![FunctionId(0); analysis.instances.len()];
    let old_functions = std::mem::take(&mut module.functions);
    for &index in &order {
        ids[index] = module
            .add_function(old_functions[analysis.instances[index].context.function.index()].declaration());
    }
    for (kernel, &entry) in module.kernels.iter_mut().zip(&analysis.entries) {
        kernel.function = ids[entry];
    }
    let memory =
        Memory { module, objects, census, target, arrays: Vec::new(), array_ids: FxHashMap::default() };
    let mut dispatcher =
        Dispatcher { memory, sets: &analysis.sets, encoding, kernel: None, helpers: FxHashMap::default() };
    for &index in &order {
        let instance = &analysis.instances[index];
        let old = &old_functions[instance.context.function.index()];
        dispatcher.kernel = instance.context.kernel;
        let function = if analysis.summaries[instance.context.function.index()].needs_rewrite {
            let rewriter = Rewriter::new(old);
            Lowering { dispatcher: &mut dispatcher, analysis, instance, ids: &ids, rewriter, calls: 0 }
                .run()?
        } else {
            let mut callees = instance.callees.iter().map(|&callee| ids[callee]);
            let mut function = old.clone();
            let retarget =
                |op| if let Op::Call(old) = op { Op::Call(callees.next().unwrap_or(old)) } else { op };
            function.renumber(retarget, |global| global);
            function
        };
        dispatcher.memory.module[ids[index]] = function;
    }
    Ok(dispatcher.memory.arrays)
}

struct Lowering<'a, 'b> {
    dispatcher: &'b mut Dispatcher<'a>,
    analysis: &'a Analysis,
    instance: &'a Instance,
    ids: &'b [FunctionId],
    rewriter: Rewriter<'b>,
    /// How many calls have been passed.
    calls: usize,
}

impl Lowering<'_, '_> {
    fn run(mut self) -> Result<Function, Diagnostic> {
        let old = self.rewriter.old;
        let mut declaration = old.declaration();
        for (ty, &set) in declaration.params.iter_mut().zip(&self.instance.context.params) {
            *ty = self.new_type(*ty, set);
        }
        declaration.result = self.new_type(old.result, self.instance.result);
        let mut b = Builder::new(declaration);
        b.reserve_like(old);
        self.constants(&mut b);
        for (at, inst) in old.iter() {
            (b.loc, b.math) = (inst.loc, inst.math);
            let involves_pointer = is_replaced(inst.ty.scalar)
                || old.operands(inst).iter().any(|&operand| old.ty(operand).is_pointer());
            if let Op::Call(_) = inst.op {
                let value = self.call(&mut b, at);
                self.rewriter.set(at, value);
            } else if !involves_pointer || !b.is_reachable() {
                self.rewriter.copy(&mut b, at);
            } else if let Some(value) = self.instruction(&mut b, at)? {
                self.rewriter.set(at, value);
            }
        }
        Ok(b.finish())
    }

    fn form(&self, set: Set) -> Form {
        Form::of(&self.analysis.sets, set)
    }

    fn set(&self, value: Value) -> Set {
        self.analysis.set_of(self.instance, value)
    }

    fn new_type(&self, ty: Type, set: Set) -> Type {
        let encoding = self.dispatcher.encoding;
        if ty.is_pointer() {
            encoding.type_of(self.form(set))
        } else {
            memory_type(ty, encoding.integer.lane_bits())
        }
    }

    fn constants(&mut self, b: &mut Builder) {
        let constants = self.rewriter.old.constants().iter().enumerate();
        for (index, constant) in constants.filter(|(_, constant)| is_replaced(constant.ty.scalar)) {
            let old = Value::constant(index);
            let ty = self.new_type(constant.ty, self.set(old));
            let new = match constant.kind {
                ConstantKind::Global(global) => {
                    let target = &mut self.dispatcher.memory.target;
                    let (object, offset) = (target.object_of(global), target.offset_of(b, global));
                    let (start, offset) = (self.start_of(b, object, ty), b.resize(offset, ty, false));
                    b.binary(BinaryOp::Add, start, offset)
                }
                ConstantKind::Bits(bits) => b.splat_bits(ty, bits),
                _ => b.undefined(ty),
            };
            self.rewriter.set(old, new);
        }
    }

    fn start_of(&mut self, b: &mut Builder, object: ObjectId, ty: Type) -> Value {
        let memory = &mut self.dispatcher.memory;
        if memory.objects.resolve(object) == object {
            b.zero(ty)
        } else {
            memory.target.address_of(b, object)
        }
    }

    fn pointer(&mut self, b: &mut Builder, old: Value) -> Pointer {
        let set = self.set(old);
        let space = self.rewriter.old.ty(old).space().unwrap_or(Space::Generic);
        Pointer { value: self.rewriter.value(b, old), set, form: self.form(set), space }
    }

    /// The new value for `old`, in the form `to` if it is a pointer.
    fn value_as(&mut self, b: &mut Builder, old: Value, to: Form) -> Value {
        if !self.rewriter.old.ty(old).is_pointer() || !b.is_reachable() {
            return self.rewriter.value(b, old);
        }
        let pointer = self.pointer(b, old);
        self.dispatcher.encoding.convert(b, pointer, to)
    }

    fn call(&mut self, b: &mut Builder, at: Value) -> Value {
        let old = self.rewriter.old;
        let index = self.instance.callees[self.calls];
        let callee = &self.analysis.instances[index];
        self.calls += 1;
        let arguments = old.operands(&old[at]).iter().zip(&callee.context.params);
        let arguments: Values =
            arguments.map(|(&argument, &set)| self.value_as(b, argument, self.form(set))).collect();
        b.emit(Op::Call(self.ids[index]), self.new_type(old[at].ty, callee.result), &arguments)
    }

    /// Gives the instruction's new value, unless the rewriter has recorded it.
    fn instruction(&mut self, b: &mut Builder, at: Value) -> Result<Option<Value>, Diagnostic> {
        let old = self.rewriter.old;
        let (inst, encoding) = (&old[at], self.dispatcher.encoding);
        let operands = old.operands(inst);
        let (form, ty) = (self.form(self.set(at)), self.new_type(inst.ty, self.set(at)));
        Ok(Some(match inst.op {
            Op::Var { .. } => b.zero(ty),
            Op::Bound(object) => self.start_of(b, ObjectId(object), ty),
            Op::PtrAdd { stride } => {
                let (pointer, index) = (self.pointer(b, operands[0]), self.rewriter.value(b, operands[1]));
                encoding.add(b, pointer, index, stride)
            }
            Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => self.value_as(b, operands[0], Form::Encoded),
            Op::Cast(CastOp::SpaceCast) => self.space_cast(b, operands[0], at),
            Op::Compare(op) => {
                let (left, right) = (self.pointer(b, operands[0]), self.pointer(b, operands[1]));
                encoding.compare(b, op, left, right)
            }
            Op::Select => {
                let operands: Values =
                    operands.iter().map(|&operand| self.value_as(b, operand, form)).collect();
                b.emit(Op::Select, ty, &operands)
            }
            Op::Load(access) => {
                let pointer = self.pointer(b, operands[0]);
                self.dispatcher.load(b, pointer, ty, access)
            }
            Op::Store(access) => {
                let (pointer, value) =
                    (self.pointer(b, operands[0]), self.value_as(b, operands[1], Form::Encoded));
                self.dispatcher.store(b, pointer, value, access);
                Value::NONE
            }
            Op::Copy { size, access } | Op::Zero { size, access } => {
                let (to, source) =
                    (self.pointer(b, operands[0]), operands.get(1).map(|&from| self.pointer(b, from)));
                self.dispatcher.copy(b, to, source, size, access);
                Value::NONE
            }
            Op::Raw { id, .. } => {
                let operands_now = self.rewriter.operands(b, inst);
                let Some(position) = operands.iter().position(|&operand| old.ty(operand).is_pointer()) else {
                    return Ok(Some(b.emit(inst.op, ty, &operands_now)));
                };
                let pointer = self.pointer(b, operands[position]);
                let mut failure = Ok(());
                let value = self.dispatcher.branch(b, pointer, ty, |memory, b, place| {
                    memory.raw(b, (inst.op, id, ty), &operands_now, position, place).unwrap_or_else(|error| {
                        failure = Err(error);
                        b.undefined(ty)
                    })
                });
                failure?;
                value
            }
            op => {
                let converted: Values = (0..)
                    .zip(operands)
                    .map(|(index, &operand)| {
                        let set = match Join::of(op, at, index) {
                            Some(join) => self.instance.joins.get(&join).copied().unwrap_or(Set::EMPTY),
                            None if op == Op::Return => self.instance.result,
                            None => self.set(operand),
                        };
                        self.value_as(b, operand, self.form(set))
                    })
                    .collect();
                self.rewriter.copy_with(b, at, &converted);
                return Ok(None);
            }
        }))
    }

    /// Keeps a pointer into the new space, and makes any other null.
    fn space_cast(&mut self, b: &mut Builder, source: Value, at: Value) -> Value {
        let (encoding, objects) = (self.dispatcher.encoding, self.dispatcher.memory.objects);
        let pointer = self.pointer(b, source);
        let (form, space) =
            (self.form(self.set(at)), self.rewriter.old[at].ty.space().unwrap_or(Space::Generic));
        let targets = self.dispatcher.targets(pointer.set);
        let (kept, dropped): (Vec<ObjectId>, Vec<ObjectId>) = targets
            .iter()
            .partition(|&&object| pointer.space != Space::Generic || objects[object].is_in(space));
        let converted = encoding.convert(b, pointer, form);
        // Device memory has no tag to test for.
        let (tested, keep_if_among) =
            if dropped.contains(&ObjectId::DEVICE) { (kept, true) } else { (dropped, false) };
        let among = encoding.is_among(b, pointer, tested.into_iter());
        let null = b.zero(encoding.type_of(form));
        if keep_if_among { b.select(among, converted, null) } else { b.select(among, null, converted) }
    }
}
