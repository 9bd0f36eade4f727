//! The table behind `Op::Bound`: values that the host or the device provides.

use rustc_hash::FxHashMap;
use spiracl_builtins::Image;
use spiracl_ir::{Builder, Op, Scalar, Type, Value};
use spiracl_reflection::SamplerMask;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bound {
    /// A built-in variable, or one lane of it.
    BuiltIn(spirv::BuiltIn, Option<u8>),
    Spec(Spec),
    /// The word at a byte offset.
    Word(Block, u32),
    Image(ArgumentId, Image, Texel),
    Sampler(ArgumentId),
    LiteralSampler(SamplerMask),
}

/// A specialisation constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spec {
    LocalSize(u8),
    GlobalOffset(u8),
    WorkDim,
}

/// A block of plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Block {
    /// The push constants of one kernel, or those that all share.
    Push(Option<usize>),
    /// The buffer that starts with this argument.
    Uniform(ArgumentId),
    Storage(ArgumentId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ArgumentId {
    pub kernel: usize,
    pub ordinal: usize,
}

/// The type that SPIR-V reads or writes an image as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Texel {
    Float,
    Signed,
    Unsigned,
}

#[derive(Default)]
pub(crate) struct BoundTable {
    pub entries: Vec<Bound>,
    ids: FxHashMap<Bound, u32>,
}

impl BoundTable {
    pub fn id(&mut self, bound: Bound) -> u32 {
        *self.ids.entry(bound).or_insert_with(|| {
            self.entries.push(bound);
            self.entries.len() as u32 - 1
        })
    }

    pub fn read(&mut self, b: &mut Builder, bound: Bound) -> Value {
        let id = self.id(bound);
        let is_handle = matches!(bound, Bound::Image(..) | Bound::Sampler(_) | Bound::LiteralSampler(_));
        b.emit(Op::Bound(id), if is_handle { Type::of(Scalar::Target(0)) } else { Type::I32 }, &[])
    }

    /// Blocks hold only words, which every device can read.
    pub fn read_data(&mut self, b: &mut Builder, block: Block, offset: u32, ty: Type) -> Value {
        spiracl_memory::read_words(b, offset, ty, &mut |b, at| self.read(b, Bound::Word(block, at)))
    }
}
