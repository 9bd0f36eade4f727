//! A SPIR-V module on a device, with the buffers that belong to it.

use super::borders::integer_samplers;
use crate::setup::Owned;
use crate::{Buffer, Device, DeviceInfo, Error, Kernel, Result};
use ash::vk;
use spiracl_reflection::{Binding, DataBuffer, Reflection, instructions, strip};
use spirv::{BuiltIn, Capability, Decoration, Op};
use std::borrow::Cow;
use std::sync::Arc;

/// A loaded module. Clones share it.
#[derive(Clone)]
pub struct Module(pub(super) Arc<Loaded>);

pub(super) struct Loaded {
    pub shader: Owned<vk::ShaderModule>,
    pub reflection: Arc<Reflection>,
    /// One for each of the reflection's `constant_data`.
    pub constants: Vec<Buffer>,
    pub variables: Option<Buffer>,
    pub uses: Uses,
}

#[derive(Default)]
pub(super) struct Uses {
    pub subgroups: bool,
    pub global_id: bool,
    pub group_id: bool,
    pub integer_samplers: Vec<Binding>,
}

impl Device {
    /// Loads a valid Vulkan module that has clspv's reflection.
    pub fn load(&self, words: &[u32]) -> Result<Module> {
        self.load_sharing(words, None)
    }

    /// Loads a module made from the same program as another, whose [`Module::variables`] it shares.
    pub fn load_sharing(&self, words: &[u32], variables: Option<&Buffer>) -> Result<Module> {
        self.load_described(words, Reflection::parse(words)?, variables)
    }

    /// Loads a module from another compiler, with a `reflection` that the caller has made for it.
    pub fn load_described(
        &self,
        words: &[u32],
        reflection: Reflection,
        variables: Option<&Buffer>,
    ) -> Result<Module> {
        let uses = check_module(words, &reflection, self.info())?;
        let code =
            if self.info().non_semantic_info { Cow::Borrowed(words) } else { Cow::Owned(strip(words)?) };
        let context = self.context();
        // SAFETY: the caller vouches for the module, and the device has what it declares.
        let shader = unsafe {
            context.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
        };
        let shader = shader.map(|shader| context.own(shader));
        context.adapter.instance.check()?;
        let constants = reflection.constant_data.iter().map(|constants| self.data_buffer(constants));
        let constants = constants.collect::<Result<_>>()?;
        let variables = match (&reflection.program_variables, variables) {
            (Some(initial), None) => Some(self.variables_buffer(initial, &reflection)?),
            (Some(initial), Some(shared))
                if shared.size() < initial.data.len() as u64 || !shared.belongs_to(self) =>
            {
                return Err(Error::InvalidModule("its program-scope variables are another program's".into()));
            }
            (initial, shared) => shared.filter(|_| initial.is_some()).cloned(),
        };
        let reflection = Arc::new(reflection);
        Ok(Module(Arc::new(Loaded { shader: shader?, reflection, constants, variables, uses })))
    }

    fn data_buffer(&self, initial: &DataBuffer) -> Result<Buffer> {
        self.buffer_from(if initial.data.is_empty() { &[0] } else { &initial.data })
    }

    fn variables_buffer(&self, initial: &DataBuffer, reflection: &Reflection) -> Result<Buffer> {
        let buffer = self.data_buffer(initial)?;
        for relocation in &reflection.relocations {
            let address = (buffer.address() + u64::from(relocation.object_offset)).to_le_bytes();
            let pointer = address.get(..relocation.pointer.size as usize).ok_or(Error::InvalidRegion)?;
            self.write_buffer(&buffer, relocation.pointer.offset.into(), pointer)?;
        }
        Ok(buffer)
    }
}

impl Module {
    pub fn reflection(&self) -> &Reflection {
        &self.0.reflection
    }

    /// The buffer of its program-scope variables.
    pub fn variables(&self) -> Option<&Buffer> {
        self.0.variables.as_ref()
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let kernels = &self.reflection().kernels;
        match kernels.iter().position(|kernel| kernel.name == name) {
            Some(index) => Kernel::new(self.clone(), index),
            None => Err(Error::NoKernel {
                name: name.into(),
                kernels: kernels.iter().map(|kernel| kernel.name.clone()).collect(),
            }),
        }
    }
}

/// Refuses what a driver might crash on rather than refuse.
fn check_module(words: &[u32], reflection: &Reflection, info: &DeviceInfo) -> Result<Uses> {
    let minor_version = words.get(1).map_or(0, |version| version >> 8 & 0xff);
    if minor_version > info.spirv_minor_version {
        return Err(Error::Unsupported(format!("SPIR-V 1.{minor_version}")));
    }
    let mut uses = Uses { integer_samplers: integer_samplers(words)?, ..Uses::default() };
    let mut entry_points = rustc_hash::FxHashSet::default();
    for instruction in instructions(words) {
        let instruction = instruction?;
        if instruction.is(Op::Function) {
            break;
        } else if instruction.is(Op::EntryPoint) {
            entry_points.insert(instruction.string(2));
        } else if instruction.is(Op::Decorate)
            && let [_, decoration, built_in] = *instruction.operands
            && decoration == Decoration::BuiltIn as u32
        {
            uses.global_id |= built_in == BuiltIn::GlobalInvocationId as u32;
            uses.group_id |= built_in == BuiltIn::WorkgroupId as u32;
        } else if instruction.is(Op::Capability)
            && let Some(capability) =
                instruction.operands.first().and_then(|&word| Capability::from_u32(word))
        {
            if !supports(info, capability) {
                return Err(Error::Unsupported(format!("the SPIR-V capability {capability:?}")));
            }
            uses.subgroups |=
                (Capability::GroupNonUniform..=Capability::GroupNonUniformQuad).contains(&capability);
        }
    }
    match reflection.kernels.iter().find(|kernel| !entry_points.contains(kernel.name.as_bytes())) {
        Some(kernel) => Err(Error::InvalidModule(format!("the kernel '{}' has no entry point", kernel.name))),
        None => Ok(uses),
    }
}

fn supports(info: &DeviceInfo, capability: Capability) -> bool {
    let features = &info.features;
    match capability {
        Capability::Kernel | Capability::Addresses | Capability::Linkage => false,
        Capability::Int8 => features.int8,
        Capability::Int16 => features.int16,
        Capability::Int64 => features.int64,
        Capability::Float16 => features.fp16,
        Capability::Float64 => features.fp64,
        Capability::Int64Atomics => features.int64_atomics,
        Capability::AtomicFloat32AddEXT => features.float_atomics,
        Capability::StorageBuffer8BitAccess => features.storage_8bit.storage_buffer,
        Capability::StorageBuffer16BitAccess => features.storage_16bit.storage_buffer,
        Capability::StoragePushConstant8 => features.storage_8bit.push_constant,
        Capability::StoragePushConstant16 => features.storage_16bit.push_constant,
        Capability::PhysicalStorageBufferAddresses => info.device_addresses,
        Capability::WorkgroupMemoryExplicitLayoutKHR => features.explicit_workgroup_layout,
        Capability::GroupNonUniformClustered => info.subgroup_clusters,
        Capability::DotProduct => features.integer_dot_product,
        Capability::StorageImageWriteWithoutFormat => features.images,
        Capability::StorageImageReadWithoutFormat => info.read_write_images,
        _ => true,
    }
}
