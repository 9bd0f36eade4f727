//! Rules for pointer arithmetic and pointer casts.

use crate::{Builder, CastOp, Function, Op, Space, Type, Value, Values};

/// The pointer into a named space that the generic `pointer` was cast from.
fn before_generic(function: &Function, pointer: Value) -> Option<Value> {
    let (op, source) = function.as_cast(pointer)?;
    (op == CastOp::SpaceCast && function.ty(pointer) == Type::ptr(Space::Generic)).then_some(source)
}

pub(super) fn add(builder: &mut Builder, pointer: Value, index: Value, stride: u32) -> Option<Value> {
    if stride == 0 || builder.lane(index, 0) == Some(0) {
        return Some(pointer);
    }
    if let Some(source) = before_generic(builder, pointer) {
        let moved = builder.ptr_add(source, index, stride);
        return Some(builder.cast(CastOp::SpaceCast, moved, builder.ty(pointer)));
    }
    if let Some(count) = builder.signed(index) {
        let (base, offset) = builder.base_and_offset(pointer);
        let bytes = count.wrapping_mul(stride.into()).wrapping_add(offset);
        let is_narrowest = builder.ty(index) == Type::I32 || i32::try_from(bytes).is_err();
        return (base != pointer || stride != 1 || !is_narrowest).then(|| builder.ptr_offset(base, bytes));
    }
    match builder.as_cast(index)? {
        (CastOp::SExt, narrow) if builder.ty(narrow) == Type::I32 => {
            Some(builder.ptr_add(pointer, narrow, stride))
        }
        _ => None,
    }
}

pub(super) fn cast(builder: &mut Builder, op: CastOp, to: Type, value: Value) -> Option<Value> {
    if builder.ty(value) == to {
        return Some(value);
    }
    if op == CastOp::SpaceCast {
        let source = before_generic(builder, value)?;
        return Some(if builder.ty(source) == to { source } else { builder.zero(to) });
    }
    match builder.as_cast(value)? {
        (CastOp::PtrToInt | CastOp::IntToPtr, source) if builder.ty(source) == to => Some(source),
        _ => None,
    }
}

pub(super) fn access(builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
    let addresses = if matches!(op, Op::Copy { .. }) { 2 } else { 1 };
    let (position, source) =
        (0..addresses).find_map(|position| Some((position, before_generic(builder, operands[position])?)))?;
    let mut operands = Values::from_slice(operands);
    operands[position] = source;
    Some(builder.emit(op, ty, &operands))
}
