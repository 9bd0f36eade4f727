//! Rewrites the builtins that the ROCm device libraries lack.
//!
//! The libraries' names for generic pointers depend on the compiler that built them, so no call passes one:
//! the data goes through a private variable instead. Vector loads and stores, integer dot products and bit
//! fields are expanded as they are for Vulkan.

use spiracl_builtins::{Class, Layout, Lowering, Overload, Pointee, Pointer, Space, Ty, lookup};
use spiracl_ir::{Access, Builder, CastOp, Compare, Library, Module, Op, Rewriter, Type, Value, Values};
use spiracl_options::Options;
use spiracl_source::Diagnostic;

const LOCAL_FENCE: u32 = 1;
const GLOBAL_FENCE: u32 = 2;

/// Leaves only builtins that are LLVM's instructions or that the device libraries define.
pub fn lower(module: &mut Module, library: &mut dyn Library, options: &Options) -> Result<(), Diagnostic> {
    let is_kept = |op| !matches!(op, Op::Builtin(overload) if is_expanded(overload));
    let mut plain = options.clone();
    plain.device.integer_dot_product = false;
    spiracl_lower::lower_except(module, library, &plain, &is_kept)?;
    for function in &mut module.functions {
        if function.insts().iter().any(|inst| passes_generic(inst.op).is_some()) {
            *function = Rewriter::rebuild(function, |rewriter, builder, _, inst| {
                let overload = passes_generic(inst.op)?;
                let arguments = rewriter.operands(builder, inst);
                Some(without_generic(builder, overload, inst.ty, arguments))
            });
        }
    }
    Ok(())
}

fn is_expanded(overload: Overload) -> bool {
    matches!(
        overload.lowering(),
        Lowering::Load(Layout::Packed) | Lowering::Store(Layout::Packed) | Lowering::Dot { .. }
    ) || overload.stem().starts_with("bitfield_")
}

/// The builtin of a call whose mangled name would hold a generic pointer, which always comes last.
fn passes_generic(op: Op) -> Option<Overload> {
    let Op::Builtin(overload) = op else { return None };
    let is_mangled = !matches!(overload.class(), Class::Atomic | Class::Pipe)
        && !matches!(overload.lowering(), Lowering::ToSpace(_));
    let is_generic =
        matches!(overload.params().last(), Some(Ty::Pointer(Pointer { space: Space::Generic, .. })));
    (is_mangled && is_generic).then_some(overload)
}

/// The builtin called `name` that takes `params`, with its pointers in `space`.
fn sibling(name: &str, params: impl Iterator<Item = Ty>, space: Space) -> Op {
    let params = params.map(|ty| match ty {
        Ty::Pointer(pointer) => Ty::Pointer(Pointer { space, ..pointer }),
        Ty::Size => Ty::scalar(spiracl_builtins::Scalar::ULong),
        _ => ty,
    });
    let params: Vec<_> = params.collect();
    let candidates = lookup(name).expect("the catalogue has the name").candidates(&params);
    let has_same_data =
        |candidate: &Overload| candidate.params().next().and_then(Ty::element) == params[0].element();
    Op::Builtin(candidates.iter().copied().find(has_same_data).unwrap_or(candidates[0]))
}

fn without_generic(b: &mut Builder, overload: Overload, result: Type, mut arguments: Values) -> Value {
    let last = arguments.len() - 1;
    let mut pointer = arguments[last];
    if overload.lowering() == Lowering::GetFence {
        let local = Type::ptr(spiracl_ir::Space::Local);
        let as_local = b.emit(sibling("to_local", overload.params(), Space::Generic), local, &[pointer]);
        let (null, fences) = (b.zero(local), [b.u32(GLOBAL_FENCE), b.u32(LOCAL_FENCE)]);
        let is_elsewhere = b.compare(Compare::Eq, as_local, null);
        return b.select(is_elsewhere, fences[0], fences[1]);
    }
    let private = sibling(&overload.name(), overload.params(), Space::Private);
    let Some(Ty::Pointer(Pointer { to: Pointee::Number(scalar, _), .. })) = overload.params().last() else {
        // Events can only be in private memory.
        arguments[last] = b.cast(CastOp::SpaceCast, pointer, Type::ptr(spiracl_ir::Space::Private));
        return b.emit(private, result, &arguments);
    };
    let (unit, lanes) = (scalar.bits() / 8, u32::from(overload.lanes()));
    let (size, padded) = (unit * lanes, unit * lanes.next_power_of_two());
    if let Lowering::Load(layout) | Lowering::Store(layout) = overload.lowering() {
        pointer = b.ptr_add(
            pointer,
            arguments[last - 1],
            if layout == Layout::AlignedHalf { padded } else { size },
        );
        arguments[last - 1] = b.zero(Type::I64);
    }
    let (slot, copy) = (b.var(padded, padded), Op::Copy { size, access: Access::aligned(unit) });
    arguments[last] = slot;
    let reads = matches!(overload.lowering(), Lowering::Load(_));
    if reads {
        b.emit(copy, Type::VOID, &[slot, pointer]);
    }
    let value = b.emit(private, result, &arguments);
    if !reads {
        b.emit(copy, Type::VOID, &[pointer, slot]);
    }
    value
}
