//! Variables outside functions, and the bytes that they start with.

use spiracl_ir::{self as ir, BinaryOp, CastOp, GlobalKind, Relocation, Space};
use spiracl_llvm::model::{Constant, ConstantId, ConstantKind, GlobalId};

use crate::constants::misfit;
use crate::operand::{Form, Operand};
use crate::types::{self, Parts};
use crate::{Importer, Outcome, limits, linkage, scratch_builder};

impl Importer<'_> {
    /// The IR's variable, which is declared now if it is new.
    pub(crate) fn global(&mut self, id: GlobalId) -> Outcome<ir::GlobalId> {
        if let Some(known) = self.globals[id.index()] {
            return Ok(known);
        }
        let global = &self.source.globals[id.index()];
        let space = match types::space(global.space)? {
            Space::Private if global.is_constant => Space::Constant,
            Space::Private | Space::Generic => {
                let name = global.symbol.name.escape_debug();
                return Err(format!("the variable '{name}' is not in the global, constant or local space"));
            }
            space => space,
        };
        // Only the module that defines a variable needs to know its type.
        let layout = self.layouts.of(global.ty).map(|layout| (layout.size, layout.align));
        let (size, align) = if global.initializer.is_some() { layout? } else { layout.unwrap_or((0, 1)) };
        let made = self.module.add_global(ir::Global {
            name: global.symbol.name.clone(),
            space,
            size,
            align: if global.align.is_power_of_two() { global.align.min(limits::ALIGNMENT) } else { align },
            kind: if global.initializer.is_some() { GlobalKind::Defined } else { GlobalKind::Imported },
            linkage: linkage(&global.symbol),
            bytes: Vec::new(),
            relocations: Vec::new(),
            loc: self.loc(global.symbol.position),
        });
        self.pending_globals.push((id, made));
        if space == Space::Global && global.is_constant && global.initializer.is_some() {
            self.strings.insert(made, (id, None));
        }
        Ok(*self.globals[id.index()].insert(made))
    }

    /// OpenCL has no private variables outside functions. A function that reads such a constant has its own copy.
    pub(crate) fn address(&mut self, id: GlobalId) -> Outcome<Operand> {
        let made = self.global(id)?;
        let ir::Global { space, size, align, .. } = self.module[made];
        let mut pointer = self.b.global(made, space);
        if self.source.globals[id.index()].space == 0 {
            let copy = self.b.var(size, align);
            self.copy(copy, pointer, size, ir::Access::aligned(align));
            pointer = copy;
        }
        Ok(self.wrap(pointer))
    }

    /// `printf` wants its strings in the constant space, and HIP has them in the global one. They get a copy there.
    pub(crate) fn as_string(&mut self, pointer: ir::Value) -> ir::Value {
        let (base, offset) = self.b.base_and_offset(pointer);
        let Some(&ir::ConstantKind::Global(original)) = self.b.constant(base) else { return pointer };
        let Some((id, copy)) = self.strings.get_mut(&original) else { return pointer };
        let copy = *copy.get_or_insert_with(|| {
            let (space, linkage) = (Space::Constant, ir::Linkage::Internal);
            let copy = self.module.add_global(ir::Global { space, linkage, ..self.module[original].clone() });
            self.pending_globals.push((*id, copy));
            copy
        });
        let base = self.b.global(copy, Space::Constant);
        self.b.ptr_offset(base, offset)
    }

    pub(crate) fn initialize(&mut self, id: GlobalId, made: ir::GlobalId) -> Outcome<()> {
        let global = &self.source.globals[id.index()];
        let Some(initializer) = global.initializer.filter(|_| self.module[made].space != Space::Local) else {
            return Ok(());
        };
        self.b = scratch_builder();
        self.write_constant(made, 0, self.layouts.form(global.ty)?, initializer)
    }

    fn write_constant(&mut self, to: ir::GlobalId, offset: u32, form: Form, id: ConstantId) -> Outcome<()> {
        let Constant { ty, kind } = &self.source.constants[id];
        if self.layouts.form(*ty)? != form {
            return misfit();
        }
        match (kind, self.layouts.parts(form)) {
            (ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison, _) => Ok(()),
            (ConstantKind::Bytes(bytes), &Parts::Array { element, length })
                if element == Form::int(8) && length == bytes.len() as u64 =>
            {
                self.write_bytes(to, offset, bytes)
            }
            (ConstantKind::Elements(all), &Parts::Array { element, length })
                if element.is_ordinary_number() && element.lanes == 1 && length == all.len() as u64 =>
            {
                let size = element.stored_size() as usize;
                let bytes: Vec<u8> =
                    all.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect();
                self.write_bytes(to, offset, &bytes)
            }
            (ConstantKind::Aggregate(members), Parts::Array { .. } | Parts::Fields(_)) => {
                self.spend(members.len() as u64 / limits::WORK_PER_ITEM + 1)?;
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let field = self.layouts.field(form, index)?;
                    self.deeper(1, |this| this.write_constant(to, offset + field.offset, field.form, member))
                })
            }
            _ => {
                let operand = self.constant(id)?;
                let chunks = self.chunks_of(&operand)?;
                chunks
                    .into_iter()
                    .try_for_each(|(value, within)| self.write_value(to, offset + within, value))
            }
        }
    }

    fn write_value(&mut self, to: ir::GlobalId, offset: u32, value: ir::Value) -> Outcome<()> {
        let ty = self.b.ty(value);
        let lane_size = ty.element().size(self.module.pointer_bits);
        if self.b.lane(value, 0).is_some() {
            return (0..ty.lanes).try_for_each(|lane| {
                let bytes = self.b.lane(value, lane).unwrap_or(0).to_le_bytes();
                self.write_bytes(to, offset + u32::from(lane) * lane_size, &bytes[..lane_size as usize])
            });
        }
        let (mut base, mut addend) = (value, 0i64);
        while let Some((op, operands)) = self.b.definition(base) {
            let step = match (op, operands) {
                (ir::Op::Cast(CastOp::SpaceCast | CastOp::PtrToInt | CastOp::IntToPtr), _) => Some(0),
                (ir::Op::PtrAdd { .. }, _) => {
                    Some(self.b.base_and_offset(base)).filter(|it| it.0 != base).map(|it| it.1)
                }
                (ir::Op::Binary(BinaryOp::Add), &[_, right]) => self.b.signed(right),
                _ => None,
            };
            let Some(step) = step else { break };
            (base, addend) = (operands[0], addend.wrapping_add(step));
        }
        match (self.b.constant(base), self.b.bits(base)) {
            (Some(&ir::ConstantKind::Global(target)), _) => {
                self.module[to].relocations.push(Relocation { offset, target, addend });
                self.write_bytes(to, offset, &[0; 8][..lane_size as usize])
            }
            (_, Some(bits)) => self.write_bytes(
                to,
                offset,
                &bits.wrapping_add_signed(addend).to_le_bytes()[..lane_size as usize],
            ),
            _ => Err("the initialiser is neither a number nor an address with a constant offset".into()),
        }
    }

    fn write_bytes(&mut self, to: ir::GlobalId, offset: u32, bytes: &[u8]) -> Outcome<()> {
        let contents = &mut self.module[to].bytes;
        let end = offset as usize + bytes.len();
        self.initialized_bytes += end.saturating_sub(contents.len()) as u64;
        if self.initialized_bytes > limits::INITIALIZED_SIZE {
            return Err(format!(
                "the module's initialisers are larger than {} bytes",
                limits::INITIALIZED_SIZE
            ));
        }
        contents.resize(end.max(contents.len()), 0);
        contents[offset as usize..end].copy_from_slice(bytes);
        Ok(())
    }
}
