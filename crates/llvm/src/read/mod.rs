//! Reads LLVM's text and bitcode into the [model](crate::model).
//!
//! The readers check the format, and that every id names something. Whether an instruction makes sense is left
//! to whoever uses the module. They keep what affects a program's meaning or its interface, and drop the rest:
//! debug information, most attributes and metadata, and what typed pointers point to. An alias becomes what it
//! names, and a type that OpenCL lacks becomes a target type of that name.
//!
//! This module holds what the two have in common. Memory and time are linear in the size of the file.

mod bitcode;
mod text;

use std::borrow::Cow;

pub use bitcode::{bitcode, is_bitcode};
pub use text::text;

use crate::model::{
    Atomicity, AttributeFlag, Body, CastOp, ConstantId, ConstantKind, FunctionId, Metadata, MetadataId,
    Module, Op, Ordering, Type, TypeId, Value,
};

/// How deeply types, or constants, may nest.
pub const MAX_DEPTH: u32 = 256;
const MAX_SCOPES: usize = 200;
/// Marks a `Value::Inst` that holds the reader's own number for a value that it has not met yet.
const FORWARD: u32 = 1 << 31;

type Outcome<T> = Result<T, String>;

#[derive(Clone, Copy)]
struct Typed {
    ty: TypeId,
    value: Value,
}

/// Metadata as the file has it, where nodes may come in any order and form cycles.
enum RawMetadata<'a> {
    String(Cow<'a, [u8]>),
    Constant(ConstantId),
    /// The operands, and what the node has become with one and with two levels of nodes kept.
    Node(Vec<Option<u32>>, [Option<MetadataId>; 2]),
    Converted(MetadataId),
    Other,
}

/// The module so far, and the body that is being read.
#[derive(Default)]
struct Assembler<'a> {
    module: Module,
    body: Body,
    metadata: Vec<RawMetadata<'a>>,
}

fn is_kept(flag: &AttributeFlag) -> bool {
    use AttributeFlag::*;
    matches!(flag, AlwaysInline | NoInline | NoOptimize | NoAlias | SignExtend | ZeroExtend)
}

fn unsupported_instruction<T>(name: &str) -> Outcome<T> {
    Err(format!("the instruction '{name}' is not supported"))
}

impl Assembler<'_> {
    fn foreign_type(&mut self, name: &str) -> TypeId {
        self.module.types.intern(Type::Target { name: name.into(), types: [].into(), numbers: [].into() })
    }

    fn pointer_type(&mut self, space: u32) -> TypeId {
        self.module.types.intern(Type::Pointer { to: None, space })
    }

    fn struct_type(&mut self, fields: &[TypeId]) -> TypeId {
        self.module.types.intern(Type::Struct { name: None, fields: fields.into(), packed: false })
    }

    fn constant(&mut self, ty: TypeId, kind: ConstantKind) -> Typed {
        Typed { ty, value: self.module.constant(ty, kind).into() }
    }

    /// An integer of `bits` from its words, lowest first.
    fn integer(bits: u32, words: &[u64]) -> ConstantKind {
        match bits {
            ..=64 => {
                ConstantKind::Bits(words.first().map_or(0, |word| word & u64::MAX >> (64 - bits.max(1))))
            }
            _ => ConstantKind::Elements(words.into()),
        }
    }

    /// `element`, or a vector of it if `shape` is a vector.
    fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self.module.types[shape] {
            Type::Vector { lanes, .. } => self.module.types.intern(Type::Vector { element, lanes }),
            _ => element,
        }
    }

    fn element_type(&self, vector: TypeId) -> TypeId {
        if let Type::Vector { element, .. } = self.module.types[vector] { element } else { vector }
    }

    /// The type of an instruction that does not state it.
    fn result_type(&mut self, op: Op, operands: &[Typed]) -> Outcome<TypeId> {
        Ok(match (op, operands) {
            (
                Op::FNeg(_) | Op::Freeze | Op::Binary(..) | Op::InsertElement | Op::InsertValue(_),
                [first, ..],
            ) => first.ty,
            (Op::Select | Op::Rmw(..), [_, second, ..]) => second.ty,
            (Op::Compare(..), [first, ..]) => {
                let bool = self.module.int_type(1);
                self.shaped_like(first.ty, bool)
            }
            (Op::ExtractElement, [vector, ..]) => self.element_type(vector.ty),
            (Op::ShuffleVector, [vector, _, mask]) => self.shaped_like(mask.ty, self.element_type(vector.ty)),
            (Op::ExtractValue(index), [aggregate]) => match &self.module.types[aggregate.ty] {
                Type::Array { element, .. } => *element,
                Type::Struct { fields, .. } if (index as usize) < fields.len() => fields[index as usize],
                _ => return Err(format!("the type has no member {index}")),
            },
            (Op::ElementPointer { .. }, [base, ..]) => {
                let vector =
                    operands.iter().find(|it| matches!(self.module.types[it.ty], Type::Vector { .. }));
                self.shaped_like(vector.unwrap_or(base).ty, self.element_type(base.ty))
            }
            (Op::CompareExchange(..), [_, expected, ..]) => {
                let bool = self.module.int_type(1);
                self.struct_type(&[expected.ty, bool])
            }
            _ => self.module.types.intern(Type::Void),
        })
    }

    fn push_as(&mut self, op: Op, ty: TypeId, operands: &[Typed]) -> Typed {
        let values: smallvec::SmallVec<[Value; 8]> = operands.iter().map(|operand| operand.value).collect();
        Typed { ty, value: self.body.push(op, ty, &values) }
    }

    fn push(&mut self, op: Op, operands: &[Typed]) -> Outcome<Typed> {
        let ty = self.result_type(op, operands)?;
        Ok(self.push_as(op, ty, operands))
    }

    /// The model takes one index at a time. With a `member` this is `insertvalue`, and else `extractvalue`.
    fn follow_path(&mut self, aggregate: Typed, member: Option<Typed>, path: &[u32]) -> Outcome<Typed> {
        if !(1..=MAX_DEPTH as usize).contains(&path.len()) {
            return Err("an aggregate has too few or too many indices".into());
        }
        let mut levels = vec![aggregate];
        for (level, &index) in path[..path.len() - usize::from(member.is_some())].iter().enumerate() {
            levels.push(self.push(Op::ExtractValue(index), &[levels[level]])?);
        }
        let Some(member) = member else { return Ok(levels[path.len()]) };
        levels
            .iter()
            .zip(path)
            .rev()
            .try_fold(member, |inner, (&outer, &index)| self.push(Op::InsertValue(index), &[outer, inner]))
    }

    fn atomicity(&mut self, ordering: Ordering, scope: &[u8]) -> Outcome<Atomicity> {
        if self.module.scopes.items().len() > MAX_SCOPES {
            return Err(format!("there are more than {MAX_SCOPES} synchronization scopes"));
        }
        let scope =
            (!scope.is_empty()).then(|| self.module.scopes.intern(String::from_utf8_lossy(scope).into()));
        Ok(Atomicity::new(ordering, scope))
    }

    /// The function that a call's operand names.
    fn callee(&self, mut value: Value) -> Outcome<FunctionId> {
        while let Value::Constant(id) = value {
            match self.module.constants[id].kind {
                ConstantKind::Function(function) => return Ok(function),
                ConstantKind::Cast(CastOp::BitCast | CastOp::AddrSpaceCast, inner) => value = inner.into(),
                _ => break,
            }
        }
        Err("a call through a pointer is not supported: OpenCL has no function pointers".into())
    }

    /// Takes the body, with each operand replaced by what `resolve` makes of it.
    fn finish_body(&mut self, mut resolve: impl FnMut(Value) -> Outcome<Value>) -> Outcome<Body> {
        let mut body = std::mem::take(&mut self.body);
        if !body.insts().last().is_some_and(|inst| inst.op.is_terminator()) {
            return Err("the function's last block has no terminator".into());
        }
        for index in 0..body.insts().len() {
            for operand in body.operands_mut(index) {
                *operand = resolve(*operand)?;
            }
        }
        Ok(body)
    }

    /// The model's form of an attached node. Nothing that is looked at lies deeper than a node in a node.
    fn attachment(&mut self, id: u32) -> Option<MetadataId> {
        self.convert_metadata(id, 2)
    }

    fn convert_metadata(&mut self, id: u32, levels: usize) -> Option<MetadataId> {
        let made = match self.metadata.get(id as usize)? {
            RawMetadata::Other => return None,
            RawMetadata::Converted(known) => return Some(*known),
            RawMetadata::String(text) => self.module.string_metadata(text),
            RawMetadata::Constant(constant) => self.module.metadata.intern(Metadata::Constant(*constant)),
            RawMetadata::Node(operands, known) => match known[levels.checked_sub(1)?] {
                Some(known) => return Some(known),
                None => {
                    let operands = operands.clone().into_iter();
                    let operands: Vec<_> =
                        operands.map(|operand| self.convert_metadata(operand?, levels - 1)).collect();
                    self.module.node(operands)
                }
            },
        };
        match &mut self.metadata[id as usize] {
            RawMetadata::Node(_, known) => known[levels - 1] = Some(made),
            leaf => *leaf = RawMetadata::Converted(made),
        }
        Some(made)
    }
}
