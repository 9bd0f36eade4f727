//! Writes reflection into a module that a back end is building.

use crate::{opcode::*, *};

/// The name to import the instruction set by.
pub const IMPORT_NAME: &str = "NonSemantic.ClspvReflection.7";

/// The most bytes that a [`DataBuffer`] can have: its digits must fit one `OpString`.
pub const MAX_DATA_BYTES: usize = ((0xffff - 2) * 4 - 1) / 2;

/// What [`Reflection::emit`] asks of a module under construction. Each method returns an id.
pub trait Emitter {
    /// An `OpConstant` of the unsigned 32-bit type.
    fn constant(&mut self, value: u32) -> u32;
    /// An `OpString`.
    fn string(&mut self, text: &[u8]) -> u32;
    /// An `OpExtInst` of type void, from the set imported as [`IMPORT_NAME`].
    fn instruction(&mut self, number: u32, operands: &[u32]) -> u32;
}

impl Reflection {
    /// Writes the instructions that [`Reflection::parse`] reads back as `self`.
    pub fn emit(&self, emitter: &mut dyn Emitter) {
        let mut out = Writer { emitter, operands: Vec::with_capacity(8) };
        for constant in &self.push_constants {
            out.span(constant.span).finish(FIRST_PUSH_CONSTANT + constant.kind as u32);
        }
        for DataBuffer { place, data } in &self.constant_data {
            let number = match place {
                BufferPlace::StorageBuffer(_) => CONSTANT_STORAGE_BUFFER,
                BufferPlace::UniformBuffer(_) => CONSTANT_UNIFORM,
                BufferPlace::PointerPushConstant(_) => CONSTANT_POINTER,
            };
            out.place(*place).text(hex::encode(data)).finish(number);
        }
        if let Some(DataBuffer { place, data }) = &self.program_variables {
            let number = if is_pointer(*place) { VARIABLES_POINTER } else { VARIABLES_STORAGE_BUFFER };
            out.place(*place).text(hex::encode(data)).finish(number);
        }
        for relocation in &self.relocations {
            out.numbers(&[relocation.object_offset]).span(relocation.pointer).finish(RELOCATION);
        }
        for sampler in &self.literal_samplers {
            out.binding(sampler.binding).numbers(&[sampler.mask.0]).finish(LITERAL_SAMPLER);
        }
        if let Some(PrintfBuffer { place, size }) = self.printf_buffer {
            let number = if is_pointer(place) { PRINTF_POINTER } else { PRINTF_STORAGE_BUFFER };
            out.place(place).numbers(&[size]).finish(number);
        }
        for string in &self.printf_strings {
            out.numbers(&[string.id]).text(&string.text).numbers(&string.argument_sizes).finish(PRINTF_INFO);
        }
        for variable in &self.workgroup_variables {
            out.id(variable.variable).numbers(&[variable.size]).finish(WORKGROUP_VARIABLE_SIZE);
        }
        for kernel in &self.kernels {
            out.kernel(kernel);
        }
        out.spec_constants(&self.spec_constants);
    }
}

fn is_pointer(place: BufferPlace) -> bool {
    matches!(place, BufferPlace::PointerPushConstant(_))
}

/// Collects the operands of one instruction at a time.
struct Writer<'a> {
    emitter: &'a mut dyn Emitter,
    operands: Vec<u32>,
}

impl Writer<'_> {
    fn id(&mut self, id: u32) -> &mut Self {
        self.operands.push(id);
        self
    }

    fn numbers(&mut self, values: &[u32]) -> &mut Self {
        self.operands.extend(values.iter().map(|&value| self.emitter.constant(value)));
        self
    }

    fn text(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let id = self.emitter.string(text.as_ref());
        self.id(id)
    }

    fn binding(&mut self, binding: Binding) -> &mut Self {
        self.numbers(&[binding.set, binding.binding])
    }

    fn span(&mut self, span: Span) -> &mut Self {
        self.numbers(&[span.offset, span.size])
    }

    fn place(&mut self, place: BufferPlace) -> &mut Self {
        match place {
            BufferPlace::StorageBuffer(binding) | BufferPlace::UniformBuffer(binding) => {
                self.binding(binding)
            }
            BufferPlace::PointerPushConstant(span) => self.span(span),
        }
    }

    fn finish(&mut self, number: u32) -> u32 {
        let id = self.emitter.instruction(number, &self.operands);
        self.operands.clear();
        id
    }

    fn kernel(&mut self, kernel: &Kernel) {
        let id = self
            .id(kernel.function)
            .text(&kernel.name)
            .numbers(&[kernel.argument_count, kernel.may_use_printf.into()])
            .text(&kernel.attributes)
            .finish(KERNEL);
        if let Some(size) = &kernel.required_workgroup_size {
            self.id(id).numbers(size).finish(REQUIRED_WORKGROUP_SIZE);
        }
        for argument in &kernel.arguments {
            self.argument(id, argument);
        }
        for property in &kernel.properties {
            self.id(id).numbers(&[property.ordinal]);
            let (number, binding) = match property.kind {
                PropertyKind::ChannelOrder(None) => (CHANNEL_ORDER_PUSH_CONSTANT, None),
                PropertyKind::ChannelOrder(binding) => (CHANNEL_ORDER_UNIFORM, binding),
                PropertyKind::ChannelDataType(None) => (CHANNEL_TYPE_PUSH_CONSTANT, None),
                PropertyKind::ChannelDataType(binding) => (CHANNEL_TYPE_UNIFORM, binding),
                PropertyKind::SamplerMask => (SAMPLER_MASK, None),
            };
            if let Some(binding) = binding {
                self.binding(binding);
            }
            self.span(property.span).finish(number);
        }
    }

    fn argument(&mut self, kernel: u32, argument: &Argument) {
        let info = argument.info.as_ref().map(|info| {
            self.text(&info.name);
            if let Some(declared) = &info.declaration {
                let qualifiers =
                    [declared.address_qualifier, declared.access_qualifier, declared.type_qualifier];
                self.text(&declared.type_name).numbers(&qualifiers);
            }
            self.finish(ARGUMENT_INFO)
        });
        self.id(kernel).numbers(&[argument.ordinal]);
        if let Some(binding) = argument.kind.binding() {
            self.binding(binding);
        }
        if let Some(span) = argument.kind.span() {
            self.span(span);
        }
        let number = match argument.kind {
            ArgumentKind::StorageBuffer(_) => STORAGE_BUFFER,
            ArgumentKind::UniformBuffer(_) => UNIFORM,
            ArgumentKind::PodStorageBuffer(..) => POD_STORAGE_BUFFER,
            ArgumentKind::PodUniform(..) => POD_UNIFORM,
            ArgumentKind::PodPushConstant(_) => POD_PUSH_CONSTANT,
            ArgumentKind::PointerPushConstant(_) => POINTER_PUSH_CONSTANT,
            ArgumentKind::PointerUniform(..) => POINTER_UNIFORM,
            ArgumentKind::SampledImage(_) => SAMPLED_IMAGE,
            ArgumentKind::StorageImage(_) => STORAGE_IMAGE,
            ArgumentKind::UniformTexelBuffer(_) => UNIFORM_TEXEL_BUFFER,
            ArgumentKind::StorageTexelBuffer(_) => STORAGE_TEXEL_BUFFER,
            ArgumentKind::Sampler(_) => SAMPLER,
            ArgumentKind::Workgroup { spec_id, element_size } => {
                self.numbers(&[spec_id, element_size]);
                WORKGROUP
            }
        };
        self.operands.extend(info);
        self.finish(number);
    }

    fn spec_constants(&mut self, ids: &SpecConstants) {
        for (number, ids) in [
            (SPEC_WORKGROUP_SIZE, ids.workgroup_size.as_slice().as_flattened()),
            (SPEC_GLOBAL_OFFSET, ids.global_offset.as_slice().as_flattened()),
            (SPEC_WORK_DIM, ids.work_dim.as_slice()),
            (SPEC_SUBGROUP_MAX_SIZE, ids.subgroup_max_size.as_slice()),
        ] {
            if !ids.is_empty() {
                self.numbers(ids).finish(number);
            }
        }
    }
}
