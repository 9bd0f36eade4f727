//! How a host binds and launches the kernels.

mod bindings;
mod data;
mod reflect;
mod sharing;
mod variables;

pub use reflect::declaration;

pub(crate) use bindings::{Bindings, Length};
pub(crate) use data::{ArgumentData, DataLayout, Property};
pub(crate) use sharing::Sharing;
pub(crate) use variables::Variables;

use crate::bound::{ArgumentId, Bound};
use crate::entry::Entries;
use crate::{ArgumentNotes, KernelNotes};
use reflect::Describer;
use rustc_hash::FxHashMap;
use sharing::Company;
use spiracl_builtins::Access;
use spiracl_ir::{ArgumentKind, GlobalKind, KernelArgument, Module, Space};
use spiracl_memory::{Array, Lowered, ObjectId, Objects, Storage};
use spiracl_options::Options;
use spiracl_reflection::{
    Binding, BufferPlace, DataBuffer, PrintfBuffer, PrintfString, Reflection, Relocation, Span,
};
use variables::ModuleBuffer;

/// All that the emitter needs to declare variables and write the reflection.
pub(crate) struct Interface {
    pub bound: Vec<Bound>,
    pub objects: Objects,
    pub arrays: Vec<Array>,
    pub bindings: Bindings,
    pub homes: FxHashMap<ObjectId, Home>,
    /// Accesses by address must be seen across work-items.
    pub coherent_addresses: bool,
    /// Still without the ids of functions and variables.
    pub reflection: Reflection,
    pub notes: Vec<KernelNotes>,
}

/// Where an object lives, unless it is a variable of the module.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Descriptor(Binding, Sharing),
    /// At an address that each access gives.
    Address(Sharing),
    /// A workgroup array of a specialisation constant's number of elements.
    Specialised(Length),
    /// A variable of the one function that uses it.
    Function,
}

impl Interface {
    pub fn assign(
        module: &Module,
        options: &Options,
        layout: &DataLayout,
        entries: Entries,
        variables: Variables,
        memory: &Lowered,
    ) -> Interface {
        let is_used = |id| is_used(options, layout, &entries, memory, id);
        let accessed_size = |id: ArgumentId| {
            let object = entries.arguments[id.kernel][id.ordinal].object;
            object.map_or(1, |object| memory.usage[object.index()].apparent_size())
        };
        let bindings =
            Bindings::assign(module, options, layout, &entries.bound.entries, &is_used, &accessed_size);
        let describer = Describer { options, layout, bindings: &bindings, is_used: &is_used };
        let kernels =
            module.kernels.iter().zip(&variables.reached).enumerate().map(|(index, (kernel, globals))| {
                describer.kernel(
                    index,
                    kernel,
                    globals.iter().any(|&id| module[id].kind == GlobalKind::PrintfBuffer),
                )
            });
        let reflection = Reflection {
            kernels: kernels.collect(),
            spec_constants: bindings.spec_constants,
            push_constants: layout.range.clone(),
            literal_samplers: bindings.literal_samplers.clone(),
            ..Reflection::default()
        };
        let notes = (0..module.kernels.len())
            .map(|kernel| notes(module, options, kernel, &entries, &variables, memory))
            .collect();
        let mut interface = Interface {
            bound: entries.bound.entries,
            objects: entries.objects,
            arrays: memory.arrays.clone(),
            bindings,
            homes: FxHashMap::default(),
            coherent_addresses: false,
            reflection,
            notes,
        };
        let mut view_counts: FxHashMap<ObjectId, u32> = FxHashMap::default();
        for array in &memory.arrays {
            *view_counts.entry(array.object).or_default() += 1;
            if interface.objects[array.object].owner.is_some() && !memory.usage[array.object.index()].shared {
                interface.homes.insert(array.object, Home::Function);
            }
        }
        let mut any_synchronises = false;
        for (index, kernel) in module.kernels.iter().enumerate() {
            let synchronises = sharing::synchronises(module, kernel.function);
            any_synchronises |= synchronises;
            let objects = kernel.arguments.iter().zip(&entries.arguments[index]).enumerate();
            let objects =
                objects.filter_map(|(ordinal, (argument, bound))| Some((ordinal, argument, bound.object?)));
            interface.house_arguments(
                index,
                &objects.collect::<Vec<_>>(),
                synchronises,
                &view_counts,
                memory,
            );
        }
        interface.coherent_addresses = any_synchronises;
        interface.house_module_buffers(module, options, &variables, memory);
        interface
    }

    fn house_arguments(
        &mut self,
        kernel: usize,
        arguments: &[(usize, &KernelArgument, ObjectId)],
        synchronises: bool,
        view_counts: &FxHashMap<ObjectId, u32>,
        memory: &Lowered,
    ) {
        let usage = |object: ObjectId| &memory.usage[object.index()];
        let may_be_twin = |argument: &KernelArgument, object| {
            !argument.is_restrict
                && self.objects[object].space == Space::Global
                && usage(object).is_accessed()
        };
        let twins = arguments.iter().filter(|&&(_, argument, object)| may_be_twin(argument, object));
        let (twin_count, twins_write) =
            (twins.clone().count(), twins.clone().any(|&(_, _, object)| usage(object).written));
        for &(ordinal, argument, object) in arguments {
            let id = ArgumentId { kernel, ordinal };
            if let Some(&length) = self.bindings.lengths.get(&id) {
                self.homes.insert(object, Home::Specialised(length));
            } else {
                let by_address = self.objects[object].by_address;
                // Any plain address may lead into a buffer that has one.
                let is_reached = by_address && usage(ObjectId::DEVICE).written;
                let has_twins = twin_count > 1 && may_be_twin(argument, object);
                let has_several_views = view_counts.get(&object).is_some_and(|&count| count > 1);
                let company = Company {
                    has_twins,
                    twins_write: is_reached || has_twins && twins_write,
                    has_several_views,
                    synchronises,
                };
                let sharing = Sharing::of(usage(object), company);
                let descriptor =
                    self.bindings.arguments.get(&id).map(|&binding| Home::Descriptor(binding, sharing));
                let home = if by_address { Some(Home::Address(sharing)) } else { descriptor };
                self.homes.extend(home.map(|home| (object, home)));
            }
        }
    }

    fn house_module_buffers(
        &mut self,
        module: &Module,
        options: &Options,
        variables: &Variables,
        memory: &Lowered,
    ) {
        let company =
            Company { has_several_views: true, synchronises: self.coherent_addresses, ..Company::default() };
        let mut place = |buffer: ModuleBuffer| {
            let sharing = Sharing::of(&memory.usage[buffer.object.index()], company);
            let (home, place) = match buffer.address {
                Some(span) => (Home::Address(sharing), BufferPlace::PointerPushConstant(span)),
                None => {
                    let binding = self.bindings.new_set();
                    (Home::Descriptor(binding, sharing), BufferPlace::StorageBuffer(binding))
                }
            };
            self.homes.insert(buffer.object, home);
            place
        };
        let data = |buffer: ModuleBuffer| self.objects[buffer.object].bytes.clone().unwrap_or_default();
        let reflection = &mut self.reflection;
        reflection.constant_data.extend(
            variables.constants.map(|buffer| DataBuffer { place: place(buffer), data: data(buffer) }),
        );
        if let Some(buffer) = variables.printf {
            reflection.printf_buffer =
                Some(PrintfBuffer { place: place(buffer), size: options.interface.printf_buffer_size });
            let strings = (0..).zip(&module.printf_formats).map(|(id, format)| PrintfString {
                id,
                text: format.format.clone().into(),
                argument_sizes: format.argument_sizes.clone(),
            });
            reflection.printf_strings = strings.collect();
        }
        if let Some(buffer) = variables.program {
            reflection.program_variables = Some(DataBuffer { place: place(buffer), data: data(buffer) });
            let addresses =
                self.objects[buffer.object].stored_pointers.iter().filter(|_| buffer.address.is_some());
            reflection.relocations.extend(addresses.map(|pointer| Relocation {
                object_offset: pointer.offset as u32,
                pointer: Span { offset: pointer.at, size: 8 },
            }));
        }
    }

    /// The static `local` variables, whose sizes the reflection gives.
    pub fn is_workgroup_variable(&self, object: ObjectId) -> bool {
        self.objects[object].storage == Storage::Workgroup && self.objects[object].size.is_some()
    }
}

/// For the first argument of a block of data, this is about the whole block.
fn is_used(
    options: &Options,
    layout: &DataLayout,
    entries: &Entries,
    memory: &Lowered,
    id: ArgumentId,
) -> bool {
    let (arguments, data) = (&entries.arguments[id.kernel], &layout.kernels[id.kernel].arguments);
    if options.output.kernel_argument_info {
        return true;
    }
    match (arguments[id.ordinal].object, data[id.ordinal]) {
        (Some(object), None) => {
            memory.usage[object.index()].is_accessed() || memory.usage[object.index()].observed
        }
        (_, Some(first)) => arguments
            .iter()
            .zip(data)
            .any(|(argument, data)| argument.used && data.is_some_and(|data| data.block == first.block)),
        _ => arguments[id.ordinal].used,
    }
}

fn notes(
    module: &Module,
    options: &Options,
    kernel: usize,
    entries: &Entries,
    variables: &Variables,
    memory: &Lowered,
) -> KernelNotes {
    let arguments = module.kernels[kernel].arguments.iter().zip(&entries.arguments[kernel]);
    let arguments = arguments.map(|(argument, bound)| {
        match (
            &argument.kind,
            bound.object.filter(|&object| entries.objects[object].storage != Storage::Device),
        ) {
            (ArgumentKind::Pointer(Space::Global | Space::Constant, _), Some(object)) => {
                let usage = &memory.usage[object.index()];
                let max_size = memory.offset_limits[kernel].filter(|_| usage.escapes);
                let (by_address, device) =
                    (entries.objects[object].by_address, &memory.usage[ObjectId::DEVICE.index()]);
                // lavapipe's atomics are several times slower at an address.
                let is_slow = by_address && usage.has_atomics() && options.device.simd_lanes;
                ArgumentNotes {
                    written: usage.written || by_address && device.written,
                    observed: usage.observed,
                    prefers_descriptor: is_slow && argument.is_restrict && !device.is_accessed(),
                    max_size,
                }
            }
            (ArgumentKind::Pointer(Space::Global, _), None) => {
                ArgumentNotes { written: bound.used, ..ArgumentNotes::default() }
            }
            (ArgumentKind::Image(image), _) => ArgumentNotes {
                written: image.access != Access::ReadOnly,
                observed: bound.needs_format,
                ..ArgumentNotes::default()
            },
            _ => ArgumentNotes::default(),
        }
    });
    let locals =
        variables.reached[kernel].iter().map(|&id| &module[id]).filter(|global| global.space == Space::Local);
    KernelNotes {
        name: module.kernels[kernel].name.clone(),
        arguments: arguments.collect(),
        local_bytes: locals.map(|global| u64::from(global.size)).sum(),
        ignores_groups: false,
    }
}
