//! Gives each program-scope and local variable a home.
//!
//! | Variable | Home |
//! |---|---|
//! | `local` | A workgroup array of its own |
//! | `constant` | A private array with an initialiser, or with `-module-constants-in-storage-buffer` one buffer for all |
//! | `global` | One buffer for all, which also takes the source's constants, as a variable may point to one |
//!
//! The last buffer is shared by all kernels however they are lowered, so its layout depends only on the source.

use super::{ArgumentData, DataLayout};
use crate::bound::{Block, Bound, BoundTable};
use crate::entry::Entries;
use crate::simd_loops::varying_zero;
use rustc_hash::FxHashMap;
use spiracl_ir::{BinaryOp, Builder, Compare, Global, GlobalId, GlobalKind, Module, Space, Type, Value};
use spiracl_memory::{Object, ObjectId, Objects, Storage, Target};
use spiracl_opt::reached_globals;
use spiracl_options::Options;
use spiracl_reflection::{MAX_DATA_BYTES, Span};
use spiracl_source::{Diagnostic, Loc};

/// clvk binds three descriptor sets at most.
const MAX_SETS: usize = 3;

pub(crate) struct Variables<'a> {
    options: &'a Options,
    /// For each global that is in use.
    homes: Vec<Option<Home>>,
    pub constants: Option<ModuleBuffer>,
    constants_size: u32,
    pub printf: Option<ModuleBuffer>,
    pub program: Option<ModuleBuffer>,
    /// For each kernel, the globals that it reaches.
    pub reached: Vec<Vec<GlobalId>>,
}

/// A buffer that the host makes for the module.
#[derive(Clone, Copy)]
pub(crate) struct ModuleBuffer {
    /// Holds its bytes. Pointers lead to it only if it has a descriptor, or holds the constants.
    pub object: ObjectId,
    /// Where its address is pushed, if it has no descriptor.
    pub address: Option<Span>,
}

#[derive(Clone, Copy)]
struct Home {
    buffer: ModuleBuffer,
    offset: u32,
}

impl<'a> Variables<'a> {
    /// The first `source_globals` globals come from the source, and the rest from the library.
    pub fn place(
        module: &Module,
        options: &'a Options,
        layout: &DataLayout,
        entries: &mut Entries,
        source_globals: usize,
    ) -> Result<Variables<'a>, Diagnostic> {
        let reached: Vec<_> =
            module.kernels.iter().map(|kernel| reached_globals(module, kernel.function)).collect();
        let mut live: Vec<GlobalId> = reached.concat();
        live.sort_unstable();
        live.dedup();
        if let Some(global) =
            live.iter().map(|&id| &module[id]).find(|global| global.kind == GlobalKind::Imported)
        {
            return Err(Diagnostic::error(
                global.loc,
                format!("'{}' is declared but never defined", global.name),
            ));
        }
        let homes = vec![None; module.globals.len()];
        let mut variables = Variables {
            options,
            homes,
            constants: None,
            constants_size: 0,
            printf: None,
            program: None,
            reached,
        };
        let objects = &mut entries.objects;

        let source =
            (0..source_globals as u32).map(GlobalId).filter(|&id| module[id].kind == GlobalKind::Defined);
        if let Some(first) = source.clone().find(|&id| module[id].space == Space::Global) {
            let buffer = new_buffer(objects, Space::Global, layout.variables_address, module[first].loc);
            objects[buffer.object].persistent = buffer.address.is_none();
            for id in source.filter(|&id| module[id].space != Space::Local) {
                if !variables.pack(objects, buffer, id, &module[id]) {
                    let message = format!(
                        "program-scope variables and constants take more than {MAX_DATA_BYTES} bytes"
                    );
                    return Err(Diagnostic::error(module[id].loc, message)
                        .with_help("pass large tables as buffer arguments"));
                }
            }
            variables.program = Some(buffer);
        }
        if let Some(&id) = live.iter().find(|&&id| module[id].kind == GlobalKind::PrintfBuffer) {
            let buffer = new_buffer(objects, Space::Global, layout.printf_address, Loc::NONE);
            variables.homes[id.index()] = Some(Home { buffer, offset: 0 });
            variables.printf = Some(buffer);
        }
        let has_samplers =
            entries.bound.entries.iter().any(|bound| matches!(bound, Bound::LiteralSampler(_)));
        let other_sets = 1 + usize::from(has_samplers) + usize::from(variables.printf.is_some());
        if options.interface.module_constants_in_storage_buffer
            && (options.device_addresses() || other_sets < MAX_SETS)
        {
            variables.pack_constants(module, objects, layout, &live);
        }
        for &id in &live {
            variables.homes[id.index()].get_or_insert_with(|| own_home(objects, &module[id]));
        }
        let home = |id: GlobalId| variables.homes[id.index()].map(|home| (home.buffer.object, home.offset));
        objects.store_pointers(&module.globals, home);
        Ok(variables)
    }

    /// What does not fit, or holds an address that no host would fill in, keeps a private array.
    fn pack_constants(
        &mut self,
        module: &Module,
        objects: &mut Objects,
        layout: &DataLayout,
        live: &[GlobalId],
    ) {
        let mut is_private = vec![false; module.globals.len()];
        if self.options.device_addresses() {
            for (&id, relocation) in
                live.iter().flat_map(|id| module[*id].relocations.iter().map(move |item| (id, item)))
            {
                (is_private[id.index()], is_private[relocation.target.index()]) = (true, true);
            }
        }
        for &id in live {
            if module[id].space == Space::Constant
                && self.homes[id.index()].is_none()
                && !is_private[id.index()]
            {
                let new = || new_buffer(objects, Space::Constant, layout.constants_address, module[id].loc);
                let buffer = self.constants.unwrap_or_else(new);
                objects[buffer.object].by_address = buffer.address.is_some();
                if self.pack(objects, buffer, id, &module[id]) {
                    self.constants_size = objects[buffer.object].size.unwrap_or(0);
                    self.constants = Some(buffer);
                }
            }
        }
    }

    /// Appends a variable to a buffer, if one reflection string can still hold all its bytes.
    fn pack(&mut self, objects: &mut Objects, buffer: ModuleBuffer, id: GlobalId, global: &Global) -> bool {
        let offset = objects[buffer.object].append(global, MAX_DATA_BYTES);
        self.homes[id.index()] = offset.map(|offset| Home { buffer, offset });
        offset.is_some()
    }

    pub fn target<'b>(
        &'b mut self,
        table: &'b mut BoundTable,
        addresses: &'b FxHashMap<ObjectId, ArgumentData>,
    ) -> impl Target {
        Device { variables: self, table, addresses }
    }
}

fn new_buffer(objects: &mut Objects, space: Space, address: Option<Span>, loc: Loc) -> ModuleBuffer {
    ModuleBuffer { object: objects.add(Object::new(Storage::Buffer, space, None, loc)), address }
}

fn own_home(objects: &mut Objects, global: &Global) -> Home {
    Home { buffer: ModuleBuffer { object: objects.add(Object::array_for(global)), address: None }, offset: 0 }
}

struct Device<'a, 'b> {
    variables: &'b Variables<'a>,
    table: &'b mut BoundTable,
    addresses: &'b FxHashMap<ObjectId, ArgumentData>,
}

impl Device<'_, '_> {
    /// Where the address of a variable's buffer is pushed, if pointers to it are plain addresses.
    fn plain_address(&self, home: Home) -> Option<Span> {
        home.buffer
            .address
            .filter(|_| self.variables.constants.is_none_or(|it| it.object != home.buffer.object))
    }
}

impl Target for Device<'_, '_> {
    fn has_addresses(&self) -> bool {
        self.variables.options.device_addresses()
    }

    fn can_store(&self, storage: Storage, bits: u32) -> bool {
        let device = &self.variables.options.device;
        let (has_type, narrow) =
            if bits == 8 { (device.int8, device.storage_8bit) } else { (device.int16, device.storage_16bit) };
        has_type && (narrow.storage_buffer || matches!(storage, Storage::Private | Storage::Workgroup))
    }

    fn object_of(&self, global: GlobalId) -> ObjectId {
        match self.variables.homes[global.index()] {
            Some(home) if self.plain_address(home).is_some() => ObjectId::DEVICE,
            Some(home) => home.buffer.object,
            None => ObjectId::NULL,
        }
    }

    fn offset_of(&mut self, b: &mut Builder, global: GlobalId) -> Value {
        let Some(home) = self.variables.homes[global.index()] else { return b.u32(0) };
        let Some(span) = self.plain_address(home) else { return b.u32(home.offset) };
        let address = self.table.read_data(b, Block::Push(None), span.offset, Type::I64);
        b.binary_with(BinaryOp::Add, address, home.offset.into())
    }

    fn address_of(&mut self, b: &mut Builder, object: ObjectId) -> Value {
        let (block, span) = match self.addresses.get(&object) {
            Some(data) => (data.block, Some(data.span)),
            None => (Block::Push(None), self.variables.constants.and_then(|buffer| buffer.address)),
        };
        self.table.read_data(b, block, span.map_or(0, |span| span.offset), Type::I64)
    }

    /// lavapipe runs short branches and the ends of loops with every lane off, and masks a load only if
    /// its address may differ between lanes. So a load stays within its buffer.
    fn loadable(&mut self, b: &mut Builder, object: ObjectId, index: Value, size: u32) -> Value {
        if !self.variables.options.device.unguarded_uniform_loads {
            return index;
        }
        let last_byte = match self.addresses.get(&object) {
            Some(data) => self.table.read(b, Bound::Word(data.block, data.span.offset + 8)),
            None => b.u32(self.variables.constants_size - 1),
        };
        let last = b.binary_with(BinaryOp::UDiv, last_byte, size.into());
        let is_within = b.compare(Compare::ULt, index, last);
        b.select(is_within, index, last)
    }

    fn word(&self) -> Option<Type> {
        let device = &self.variables.options.device;
        Some(if device.simd_lanes && device.int64 { Type::I64 } else { Type::I32 })
    }

    /// Where the buffer is not known, the address seems to differ between lanes instead.
    fn accessible(&mut self, b: &mut Builder, address: Value) -> Value {
        if !self.variables.options.device.unguarded_uniform_loads {
            return address;
        }
        let zero = varying_zero(b, self.table);
        let zero = b.resize(zero, Type::I64, false);
        b.binary(BinaryOp::Add, address, zero)
    }
}
