//! Gives each program-scope and local variable a home.
//!
//! A `local` or a `constant` one is an array in the shader. If the program has a `global` one, all its
//! program-scope variables go in one buffer, whose layout depends only on the source.

use spiracl_ir::{Builder, GlobalId, GlobalKind, Module, Scalar, Space, Value};
use spiracl_memory::{Object, ObjectId, Storage, Target};
use spiracl_source::Diagnostic;

use super::Interface;
use crate::{Content, unsupported};

/// The most bytes in one array of a shader, and in all the program-scope variables.
pub(super) const MAX_DATA: usize = 16 << 20;

pub(crate) struct Variables {
    /// For each global that is in use: its object, and its offset there.
    homes: Vec<Option<(ObjectId, u32)>>,
    /// The kernel has values of type `half`, and so may have every 16-bit type.
    pub has_halves: bool,
}

impl Variables {
    /// The first `source_globals` globals come from the source, and the rest from the library.
    pub fn place(
        module: &Module,
        interface: &mut Interface,
        source_globals: usize,
    ) -> Result<Variables, Diagnostic> {
        let entry = module.kernels[0].function;
        let mut homes = vec![None; module.globals.len()];
        let objects = &mut interface.objects;

        let source =
            (0..source_globals as u32).map(GlobalId).filter(|&id| module[id].kind == GlobalKind::Defined);
        if let Some(first) = source.clone().find(|&id| module[id].space == Space::Global) {
            let buffer = objects.add(Object {
                persistent: true,
                ..Object::new(Storage::Buffer, Space::Global, None, module[first].loc)
            });
            for id in source.filter(|&id| module[id].space != Space::Local) {
                let offset = objects[buffer].append(&module[id], MAX_DATA).ok_or_else(|| {
                    unsupported(
                        module[id].loc,
                        &format!("more than {MAX_DATA} bytes of program-scope variables"),
                    )
                })?;
                homes[id.index()] = Some((buffer, offset));
            }
            interface.contents.push((buffer, Content::ProgramVariables { data: Vec::new() }));
        }

        for id in spiracl_opt::reached_globals(module, entry) {
            let global = &module[id];
            let object = match global.kind {
                _ if homes[id.index()].is_some() => continue,
                GlobalKind::PrintfBuffer => {
                    let buffer = objects.add(Object::new(Storage::Buffer, Space::Global, None, global.loc));
                    interface.contents.push((buffer, Content::Printf { size: global.size }));
                    buffer
                }
                _ => objects.add(Object::array_for(global)),
            };
            homes[id.index()] = Some((object, 0));
        }

        objects.store_pointers(&module.globals, |id| homes[id.index()]);
        let types = module[entry]
            .insts()
            .iter()
            .map(|inst| inst.ty)
            .chain(module[entry].constants().iter().map(|constant| constant.ty));
        Ok(Variables { homes, has_halves: { types }.any(|ty| ty.scalar == Scalar::F16) })
    }
}

impl Target for Variables {
    fn has_addresses(&self) -> bool {
        false
    }

    fn can_store(&self, _: Storage, bits: u32) -> bool {
        bits == 16 && self.has_halves
    }

    fn object_of(&self, global: GlobalId) -> ObjectId {
        self.homes[global.index()].map_or(ObjectId::NULL, |(object, _)| object)
    }

    fn offset_of(&mut self, b: &mut Builder, global: GlobalId) -> Value {
        b.u32(self.homes[global.index()].map_or(0, |(_, offset)| offset))
    }
}
