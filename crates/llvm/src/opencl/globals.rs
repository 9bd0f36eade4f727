//! Program-scope and local variables. Each joins the module when something first names it.

use spiracl_ir as ir;
use spiracl_source::Diagnostic;

use super::{Emitter, internal};
use crate::amdgpu;
use crate::model::{ConstantId, ConstantKind, Global, Linkage, Symbol, Type};

/// Trailing zeros are spelled out up to this many, which keeps a string one array.
const SPELLED_ZEROS: usize = 16;

impl Emitter<'_> {
    pub(super) fn address(&mut self, id: ir::GlobalId) -> ConstantId {
        let global = &self.source[id];
        let known = self.globals[id.index()].unwrap_or_else(|| {
            let symbol = if global.kind == ir::GlobalKind::Imported {
                Symbol::external(&global.name)
            } else if self.source.is_exported(global) {
                self.unwritten_globals.push(id);
                let linkage =
                    if global.linkage == ir::Linkage::Weak { Linkage::Weak } else { Linkage::External };
                Symbol { linkage, ..Symbol::external(&global.name) }
            } else {
                self.unwritten_globals.push(id);
                internal(&global.name, self.source.functions.len() + id.index())
            };
            let (ty, space) =
                (self.filler_type(global.size, global.align.min(4)), self.space_number(global.space));
            let is_constant = global.space == ir::Space::Constant;
            self.b.module.add_global(Global {
                symbol,
                ty,
                space,
                is_constant,
                align: global.align,
                initializer: None,
            })
        });
        self.globals[id.index()] = Some(known);
        self.b.module.global_address(known)
    }

    /// Pointers are opaque, so a global can take the type of its initialiser after it has been named.
    pub(super) fn write_initializer(&mut self, id: ir::GlobalId) -> Result<(), Diagnostic> {
        let global = &self.source[id];
        let written = self.globals[id.index()].expect("only named globals are written").index();
        let blank = self.b.module.globals[written].ty;
        let initializer = if global.space == ir::Space::Local {
            if self.gpu.is_some_and(|gpu| global.size > amdgpu::local_memory(gpu)) {
                return Err(self.refusal(global.loc, "a variable that is larger than its local memory"));
            }
            self.b.module.constant(blank, ConstantKind::Undef)
        } else if global.bytes.is_empty() && global.relocations.is_empty() {
            self.b.module.constant(blank, ConstantKind::Null)
        } else {
            self.contents(global)
        };
        let ty = self.b.module.constants[initializer].ty;
        let written = &mut self.b.module.globals[written];
        (written.ty, written.initializer) = (ty, Some(initializer));
        Ok(())
    }

    /// Runs of bytes with the pointers between them, in a packed struct if there are several.
    fn contents(&mut self, global: &ir::Global) -> ConstantId {
        let mut relocations = global.relocations.clone();
        relocations.sort_by_key(|relocation| relocation.offset);
        let (mut members, mut done) = (Vec::new(), 0);
        for relocation in relocations {
            self.add_bytes(global, done, relocation.offset, &mut members);
            let target = self.address(relocation.target);
            let source = self.b.ty(ir::Type::I8);
            let module = &mut self.b.module;
            let operands = [target, module.int(self.source.pointer_bits, relocation.addend as u64)].into();
            let pointer = ConstantKind::ElementPointer { source, in_bounds: false, operands };
            members.push(module.constant(module.constants[target].ty, pointer));
            done = relocation.offset + self.source.pointer_bits / 8;
        }
        self.add_bytes(global, done, global.size, &mut members);
        if let [only] = members[..] {
            return only;
        }
        let module = &mut self.b.module;
        let fields = members.iter().map(|&member| module.constants[member].ty).collect();
        let ty = module.types.intern(Type::Struct { name: None, fields, packed: true });
        module.constant(ty, ConstantKind::Aggregate(members.into()))
    }

    fn add_bytes(&mut self, global: &ir::Global, start: u32, end: u32, members: &mut Vec<ConstantId>) {
        let (start, end) = (start as usize, end as usize);
        let mut bytes = global.bytes.get(start..end.min(global.bytes.len())).unwrap_or_default().to_vec();
        if end - start - bytes.len() <= SPELLED_ZEROS {
            bytes.resize(end - start, 0);
        }
        let zeros = end - start - bytes.len();
        for (length, kind) in [(bytes.len(), ConstantKind::Bytes(bytes.into())), (zeros, ConstantKind::Null)]
        {
            if length > 0 {
                let ty = self.filler_type(length as u32, 1);
                members.push(self.b.module.constant(ty, kind));
            }
        }
    }
}
