//! Replaces calls of builtins with instructions and with calls of library functions.
//!
//! Each function that has any is rebuilt once. Library functions join the module as they are first
//! called, and are lowered in their turn. The pass runs before memory lowering, so it uses ordinary
//! pointers and vectors of any width. Only image builtins remain afterwards.
//!
//! The modules here expand each class of builtin into plain IR, which any target can take. What needs
//! a target's own instruction goes through `spirv`, the only module that writes `Op::Raw`.

mod arithmetic;
mod atomics;
mod convert;
mod filter;
mod geometric;
mod math;
mod memory;
mod printf;
mod relational;
mod site;
mod spirv;
mod synchronize;
mod work_group;
mod work_item;

use spiracl_builtins::{Class, Lowering};
use spiracl_ir::{BinaryOp, CastOp, Function, Inst, Library, Module, Op, Overload, Rewriter, Type, Value};
use spiracl_options::Options;
use spiracl_source::Diagnostic;

pub use filter::keep_between_centres;
pub use printf::{conversions, known_string};
use site::{Context, Site};
pub use spirv::float_cast;

/// Lowers every builtin but the image ones; also `printf`, users' float division, and casts of doubles to halves.
pub fn lower_builtins(
    module: &mut Module,
    library: &mut dyn Library,
    options: &Options,
) -> Result<(), Diagnostic> {
    lower_except(module, library, options, &|_| false)
}

/// The same, for a target that takes the operations that it would `keep` as they are.
pub fn lower_except(
    module: &mut Module,
    library: &mut dyn Library,
    options: &Options,
    keep: &dyn Fn(Op) -> bool,
) -> Result<(), Diagnostic> {
    let is_chosen = |function: &Function, inst: &Inst| is_lowered(function, inst) && !keep(inst.op);
    replace(module, library, options, &is_chosen, |site, op, args| match op {
        Op::Builtin(overload) => site.builtin(overload, args),
        Op::Printf => site.printf(args),
        Op::Cast(_) => site.double_to_half(args[0]),
        _ => site.divide(args[0], args[1]),
    })
}

/// Lowers builtins to the instructions of OpenCL's own SPIR-V. What remains is `printf`, and the
/// conversions that SPIR-V spells with a decoration. `Op::Bound(n)` is the built-in variable n.
pub fn lower_for_opencl(
    module: &mut Module,
    library: &mut dyn Library,
    options: &Options,
) -> Result<(), Diagnostic> {
    replace(module, library, options, &|_, inst| matches!(inst.op, Op::Builtin(_)), |site, op, args| match op
    {
        Op::Builtin(overload) => site.kernel_builtin(overload, args),
        _ => unreachable!("only builtins are chosen"),
    })
}

fn replace(
    module: &mut Module,
    library: &mut dyn Library,
    options: &Options,
    is_lowered: &dyn Fn(&Function, &Inst) -> bool,
    lower: fn(&mut Site, Op, &[Value]) -> Value,
) -> Result<(), Diagnostic> {
    let mut context = Context::new(module, library, options);
    let mut next = 0;
    while let Some(function) = context.module.functions.get_mut(next) {
        if function.insts().iter().any(|inst| is_lowered(function, inst)) {
            let old = std::mem::replace(function, function.declaration());
            let new = Rewriter::rebuild(&old, |rewriter, builder, _, inst| {
                is_lowered(&old, inst).then(|| {
                    let args = rewriter.operands(builder, inst);
                    lower(&mut Site::new(builder, &mut context, inst.ty), inst.op, &args)
                })
            });
            context.module.functions[next] = new;
            context.take_error()?;
        }
        next += 1;
    }
    Ok(())
}

fn is_lowered(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Builtin(overload) => overload.class() != Class::Image,
        Op::Binary(BinaryOp::FDiv) => !function.from_library,
        Op::Cast(CastOp::FloatToFloat) => {
            inst.ty.element() == Type::F16 && function.ty(function.operands(inst)[0]).element() == Type::F64
        }
        op => op == Op::Printf,
    }
}

impl Site<'_, '_> {
    /// The value of a call, or `Value::NONE` if it has none.
    fn builtin(&mut self, overload: Overload, args: &[Value]) -> Value {
        match overload.lowering() {
            Lowering::Library => self.library_builtin(overload, args),
            Lowering::Accurate(primitive) => self.accurate(overload, primitive, args),
            Lowering::Hardware(primitive) => self.hardware(primitive, args),
            Lowering::WorkItem(query) => self.work_item(query, args),
            Lowering::Arithmetic(op) => self.arithmetic(op, overload.scalar(), args),
            Lowering::Geometric(op) => self.geometric(op, args),
            Lowering::Relational(op) => self.relational(op, args),
            Lowering::Dot { packed_signs, saturate } => {
                self.integer_dot(overload, packed_signs, saturate, args)
            }
            Lowering::Convert => self.convert(args[0], overload.conversion().expect("it is a conversion")),
            Lowering::Load(layout) => self.vector_load(layout, args[0], args[1]),
            Lowering::Store(layout) => self.vector_store(layout, overload.conversion(), args),
            Lowering::Shuffle => self.shuffle(args),
            Lowering::Barrier(group) => self.barrier(group, args),
            Lowering::Fence(fence) => self.fence(fence, args),
            Lowering::AsyncCopy => self.async_copy(overload, args),
            Lowering::WaitForCopies => self.wait_for_copies(),
            Lowering::Prefetch => Value::NONE,
            Lowering::LegacyAtomic(op) => self.legacy_atomic(op, overload.scalar(), args),
            Lowering::Atomic(op) => self.c11_atomic(op, overload.scalar(), args),
            Lowering::ToSpace(_) => self.b.cast(CastOp::SpaceCast, args[0], self.result),
            Lowering::GetFence => self.get_fence(args[0]),
            Lowering::WorkGroup(op) => self.work_group(op, overload.scalar(), args),
            Lowering::SubGroup(op) => self.sub_group(op, overload.scalar(), args),
            Lowering::Ballot(op) => self.ballot(op, args),
            Lowering::Printf => self.printf(args),
            Lowering::Image(_) | Lowering::Unsupported => {
                self.fail(format!("the {} target has no `{}`", self.options.target, overload.name()))
            }
        }
    }
}
