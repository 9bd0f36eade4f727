//! Module-scope variables, each declared when it is first named.
//!
//! An initialiser is an array, or else a packed struct of arrays and pointers: one instruction holds
//! only so many elements, and a long run of zeros is better written as one null.

use spiracl_ir::{GlobalId, GlobalKind, Relocation, Space, Type};
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, Words, pack};
use spirv::{BuiltIn, Capability, Decoration, LinkageType, Op, StorageClass};

use crate::types::{storage_class, unit};
use crate::{Emitter, unsupported};

const MAX_ELEMENTS: usize = 60_000;
const MAX_MEMBERS: usize = 16_383;
/// Fewer zeros than this at the end are spelled out, so that a string stays one array.
const SHORT_TAIL: usize = 64;

/// A constant and its type.
type Piece = (Id, Id);

impl Emitter<'_> {
    /// The variable, and the type that it holds. What its initialiser points to is declared first.
    pub fn global(&mut self, root: GlobalId) -> Result<(Id, Id), Diagnostic> {
        let mut path = Vec::new();
        loop {
            if let Some(declared) = self.global_ids[root.index()] {
                return Ok(declared);
            }
            let (id, next) = path.pop().unwrap_or((root, 0));
            let global = &self.module[id];
            let Some(relocation) = global.relocations.get(next) else {
                self.global_ids[id.index()] = Some(self.declare(id)?);
                continue;
            };
            path.push((id, next + 1));
            if self.global_ids[relocation.target.index()].is_none() {
                if path.len() > self.module.globals.len() {
                    return Err(unsupported(
                        global.loc,
                        "an initialiser that leads back to its own variable",
                    ));
                }
                path.push((relocation.target, 0));
            }
        }
    }

    fn declare(&mut self, id: GlobalId) -> Result<(Id, Id), Diagnostic> {
        let global = &self.module[id];
        let mut operands = Words::from_slice(&[storage_class(global.space) as u32]);
        let is_imported = global.kind == GlobalKind::Imported;
        let ty = if global.space == Space::Local || is_imported {
            self.storage(global.size, global.align)
        } else {
            let (initialiser, ty) = self.initialiser(id)?;
            operands.push(initialiser);
            ty
        };
        let pointer = self.pointer(global.space, ty);
        let variable = self.writer.new_value(Op::Variable, pointer, &operands);
        self.writer.decorate(variable, Decoration::Alignment, &[global.align]);
        if global.space == Space::Constant {
            self.writer.decorate(variable, Decoration::Constant, &[]);
        }
        if is_imported || self.module.is_exported(global) {
            self.link(variable, &global.name, !is_imported, global.loc)?;
        }
        Ok((variable, ty))
    }

    fn initialiser(&mut self, id: GlobalId) -> Result<Piece, Diagnostic> {
        let global = &self.module[id];
        let mut relocations = global.relocations.clone();
        relocations.sort_unstable_by_key(|relocation| relocation.offset);
        let offsets = relocations.iter().fold(global.size, |all, relocation| all | relocation.offset);
        let unit = unit(offsets, global.align);
        let (mut pieces, mut start) = (Vec::new(), 0);
        for relocation in relocations {
            self.data(&global.bytes, start..relocation.offset as usize, unit, &mut pieces);
            pieces.push(self.address(relocation));
            start = (relocation.offset + self.module.pointer_bits / 8) as usize;
        }
        self.data(&global.bytes, start..(global.size as usize).max(unit.size(0) as usize), unit, &mut pieces);
        while pieces.len() > 1 {
            pieces = pieces.chunks(MAX_MEMBERS).map(|members| self.packed(members)).collect();
        }
        pieces.pop().ok_or_else(|| unsupported(global.loc, "this initialiser"))
    }

    /// Adds the arrays that hold `range` of `bytes`, which go on as zeros.
    fn data(&mut self, bytes: &[u8], range: std::ops::Range<usize>, unit: Type, pieces: &mut Vec<Piece>) {
        let (step, element) = (unit.size(0) as usize, self.writer.ty(unit));
        let given = bytes.len().next_multiple_of(step).clamp(range.start, range.end);
        let spelled = if range.end - given < SHORT_TAIL { range.end } else { given };
        for start in (range.start..spelled).step_by(MAX_ELEMENTS * step) {
            let offsets = (start..spelled).step_by(step).take(MAX_ELEMENTS);
            let elements: Vec<Id> =
                offsets.map(|offset| self.writer.splat(unit, pack(bytes, offset, step))).collect();
            let ty = self.array(element, elements.len() as u32);
            pieces.push((self.writer.new_value(Op::ConstantComposite, ty, &elements), ty));
        }
        if spelled < range.end {
            let ty = self.array(element, ((range.end - spelled) / step) as u32);
            pieces.push((self.writer.shared_value(Op::ConstantNull, &[ty]), ty));
        }
    }

    fn address(&mut self, Relocation { target, addend, .. }: Relocation) -> Piece {
        let (variable, _) = self.global_ids[target.index()].expect("targets are declared first");
        let ty = self.ty(Type::ptr(self.module[target].space));
        let start = self.writer.shared_value(Op::SpecConstantOp, &[ty, Op::Bitcast as u32, variable]);
        if addend == 0 {
            return (start, ty);
        }
        let size = self.module.size_type();
        let offset = self.writer.splat(size, addend as u64 & size.lane_mask());
        (self.writer.shared_value(Op::SpecConstantOp, &[ty, Op::PtrAccessChain as u32, start, offset]), ty)
    }

    fn packed(&mut self, members: &[Piece]) -> Piece {
        let (values, types): (Vec<Id>, Vec<Id>) = members.iter().copied().unzip();
        let ty = self.writer.new_type(Op::TypeStruct, &types);
        self.writer.decorate(ty, Decoration::CPacked, &[]);
        (self.writer.new_value(Op::SpecConstantComposite, ty, &values), ty)
    }

    /// A constant variable of `size` zero bytes. Drivers turn a copy from it into a fill.
    pub fn zeros(&mut self, size: u32) -> Id {
        let ty = self.storage(size, 1);
        let (pointer, null) =
            (self.pointer(Space::Constant, ty), self.writer.shared_value(Op::ConstantNull, &[ty]));
        let operands = [pointer, StorageClass::UniformConstant as u32, null];
        self.writer.once(Op::Variable, &operands, |writer| {
            let variable = writer.new_value(Op::Variable, pointer, &operands[1..]);
            // A copy has one alignment for both its ends.
            writer.decorate(variable, Decoration::Alignment, &[128]);
            variable
        })
    }

    /// The variable that holds a work-item fact of type `ty`.
    pub fn built_in(&mut self, number: u32, ty: Id) -> Id {
        use BuiltIn::*;
        let known = self.built_ins.len();
        let variable = self.writer.once(Op::Variable, &[number], |writer| {
            let pointer = writer.pointer(StorageClass::Input, ty);
            let variable = writer.new_value(Op::Variable, pointer, &[StorageClass::Input as u32]);
            self.built_ins.push(variable);
            variable
        });
        if let Some(built_in) = BuiltIn::from_u32(number).filter(|_| self.built_ins.len() > known) {
            if matches!(
                built_in,
                SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask
            ) {
                self.writer.require(Capability::GroupNonUniformBallot);
            }
            self.writer.decorate(variable, Decoration::BuiltIn, &[number]);
            self.writer.decorate(variable, Decoration::Constant, &[]);
            let (name, linkage) =
                (format!("__spirv_BuiltIn{built_in:?}"), [variable, Decoration::LinkageAttributes as u32]);
            self.writer.decorations.push_text(
                Op::Decorate,
                &linkage,
                name.as_bytes(),
                &[LinkageType::Import as u32],
            );
        }
        variable
    }
}
