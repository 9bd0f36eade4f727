//! Where a host puts each argument.
//!
//! | Argument | Place |
//! |---|---|
//! | `global` pointer | A raw UAV, even if it is only read: it may be the same buffer as one that is written |
//! | `constant` pointer | A raw SRV |
//! | `local` pointer | Group-shared memory: an equal share of what the kernel's own variables leave |
//! | Image | An SRV if it is `read_only`, and otherwise a UAV |
//! | Sampler | A sampler for linear filtering, and its mask among the constants |
//! | Plain data | The constant buffer, after the facts about the dispatch |

mod entry;
mod image;
mod shader;
mod variables;

pub(crate) use shader::{Home, Shader};
pub(crate) use variables::Variables;

use spiracl_ir::{Builder, Op, Scalar, Type, Value};
use spiracl_memory::{ObjectId, Objects};

use crate::operation::{Dx, Operations};
use crate::{Class, Constant, Content, Fact, Resource, Shape, Texel};

/// The facts that every shader's constants begin with.
const DISPATCH: [Constant; 3] = [
    Constant { offset: 0, size: 12, value: Fact::GroupCount },
    Constant { offset: 12, size: 4, value: Fact::WorkDim },
    Constant { offset: 16, size: 12, value: Fact::GlobalOffset },
];

/// The size of one row of a constant buffer.
const ROW: u32 = 16;

pub(crate) struct Interface {
    operations: Operations,
    pub objects: Objects,
    group_size: [u32; 3],
    /// What a handle-typed `Op::Bound` indexes. Registers come later.
    handles: Vec<Resource>,
    /// For each argument that is an image.
    texels: Vec<Option<spiracl_builtins::Scalar>>,
    constants: Vec<Constant>,
    /// The objects that are buffers or `local` arguments, and what each holds.
    contents: Vec<(ObjectId, Content)>,
}

fn resource(class: Class, shape: Shape, texel: Option<Texel>, content: Content) -> Resource {
    Resource { class, register: 0, shape, texel, content }
}

impl Interface {
    fn handle(&mut self, b: &mut Builder, resource: Resource) -> Value {
        let index = self.handles.iter().position(|known| *known == resource).unwrap_or_else(|| {
            self.handles.push(resource);
            self.handles.len() - 1
        });
        b.emit(Op::Bound(index as u32), Type::of(Scalar::Target(0)), &[])
    }

    /// The offset of `value` among the constants, which it joins if it is new.
    fn constant(&mut self, value: Fact, size: u32, align: u32) -> u32 {
        if let Some(known) = self.constants.iter().find(|known| known.value == value) {
            return known.offset;
        }
        let offset = self.constants_end().checked_next_multiple_of(align).unwrap_or(u32::MAX);
        self.constants.push(Constant { offset, size, value });
        offset
    }

    fn constants_end(&self) -> u32 {
        self.constants.last().map_or(0, |last| last.offset.saturating_add(last.size))
    }

    /// The word of the constants at `offset`.
    fn word(&mut self, b: &mut Builder, offset: u32) -> Value {
        let constants = resource(Class::Cbv, Shape::ConstantBuffer, None, Content::Constants { size: 0 });
        let operands = [self.handle(b, constants), b.u32(offset / ROW)];
        let row = self.operations.pure(b, Dx::LoadConstants, Type::I32.with_lanes(4), &operands);
        b.extract(row, (offset % ROW / 4) as u8)
    }

    /// The n-th word of a fact.
    fn fact(&mut self, b: &mut Builder, fact: Fact, index: u8) -> Value {
        let offset = self.constant(fact, 4, 4);
        self.word(b, offset + 4 * u32::from(index))
    }
}
