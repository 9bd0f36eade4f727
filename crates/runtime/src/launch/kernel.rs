//! A kernel's Vulkan layouts, and its pipelines, made when first needed.
//!
//! A descriptor set that is the same in every launch is written once. Of the others, the largest is
//! pushed with the launch where the device allows it, and the rest come from the batch's pool.

use super::bind::{Descriptors, Resources};
use super::layout::{Plan, Slot};
use crate::setup::{Context, Owned};
use crate::stream::{Resource, Usage, descriptor_pool};
use crate::{Error, Module, Result};
use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ffi::CString;
use std::sync::Arc;

/// A kernel forgets its pipelines when it has this many, which bounds its memory.
const MAX_PIPELINES: usize = 256;
/// A driver's compiler recurses. It gets a stack of this size if the host's thread has less than an eighth of it.
const DRIVER_STACK: usize = 8 << 20;

/// The (id, value) of each specialisation constant.
pub(super) type Specialization = SmallVec<[[u32; 2]; 12]>;

/// An entry point of a module. Clones share it.
#[derive(Clone)]
pub struct Kernel {
    pub(super) entry: Arc<Entry>,
    /// By ordinal, the buffers known never to be written.
    pub(super) read_only: Arc<[bool]>,
    /// The bytes of its `local` variables, if known.
    pub(super) local_memory: u32,
}

pub(super) struct Entry {
    pub module: Module,
    index: usize,
    pub plan: Plan,
    pub sets: Vec<SetBinding>,
    pub layout: Owned<vk::PipelineLayout>,
    pipelines: Mutex<FxHashMap<Specialization, Arc<Pipeline>>>,
    _set_layouts: Vec<Owned<vk::DescriptorSetLayout>>,
    _fixed_sets: Vec<Owned<vk::DescriptorPool>>,
    usage: Usage,
}

/// How one descriptor set reaches a launch.
#[derive(Clone, Copy)]
pub(super) enum SetBinding {
    Empty,
    Fixed(vk::DescriptorSet),
    Pushed,
    Allocated(vk::DescriptorSetLayout),
}

pub(super) struct Pipeline {
    pub raw: Owned<vk::Pipeline>,
    usage: Usage,
}

impl Resource for Entry {
    fn usage(&self) -> &Usage {
        &self.usage
    }
}

impl Resource for Pipeline {
    fn usage(&self) -> &Usage {
        &self.usage
    }
}

fn is_fixed(slots: &[Slot]) -> bool {
    slots.iter().all(|slot| slot.source.is_fixed())
}

impl Kernel {
    pub(super) fn new(module: Module, index: usize) -> Result<Self> {
        let context = module.0.shader.context.clone();
        let plan = Plan::new(module.reflection(), &module.reflection().kernels[index], context.info())?;
        let pushable = |slots: &[Slot]| {
            !is_fixed(slots) && slots.len() <= context.info().limits.push_descriptors as usize
        };
        let pushed = (0..plan.sets.len())
            .filter(|&set| pushable(&plan.sets[set]))
            .max_by_key(|&set| plan.sets[set].len());

        let (mut sets, mut set_layouts, mut fixed_sets) = (Vec::new(), Vec::new(), Vec::new());
        for (number, slots) in plan.sets.iter().enumerate() {
            let layout = set_layout(&context, slots, pushed == Some(number))?;
            sets.push(if slots.is_empty() {
                SetBinding::Empty
            } else if is_fixed(slots) {
                let mut pool = descriptor_pool(&context, 1, slots.len() as u32)?;
                let set = pool.allocate(*layout)?;
                Descriptors::new(slots, &Resources::of_module(&module))?.update(&context.raw, set);
                fixed_sets.push(pool);
                SetBinding::Fixed(set)
            } else if pushed == Some(number) {
                SetBinding::Pushed
            } else {
                SetBinding::Allocated(*layout)
            });
            set_layouts.push(layout);
        }

        let raw_layouts: Vec<_> = set_layouts.iter().map(|layout| **layout).collect();
        let push = vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::COMPUTE,
            offset: 0,
            size: plan.push.size,
        };
        let push = (push.size != 0).then_some(push);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&raw_layouts)
            .push_constant_ranges(push.as_slice());
        // SAFETY: the plan is within the device's limits.
        let layout = context.own(unsafe { context.raw.create_pipeline_layout(&info, None) }?);
        let entry = Entry {
            module,
            index,
            plan,
            sets,
            layout,
            pipelines: Mutex::default(),
            _set_layouts: set_layouts,
            _fixed_sets: fixed_sets,
            usage: Usage::default(),
        };
        Ok(Self { entry: Arc::new(entry), read_only: Arc::default(), local_memory: 0 })
    }

    /// Adds what a compiler knows and reflection does not say: by ordinal, which buffers the kernel
    /// never writes, so that launches which share them can overlap; and the bytes of its `local`
    /// variables, so that a launch which needs too many is refused.
    pub fn with_notes(self, read_only: &[bool], local_memory: u32) -> Self {
        Self { read_only: read_only.into(), local_memory, ..self }
    }

    pub fn module(&self) -> &Module {
        &self.entry.module
    }

    pub fn reflection(&self) -> &spiracl_reflection::Kernel {
        &self.module().reflection().kernels[self.entry.index]
    }

    /// The pipeline for these constants, which begin with the work-group size.
    pub(super) fn pipeline(&self, constants: &Specialization) -> Result<Arc<Pipeline>> {
        // Held while compiling, so that threads which want the same pipeline make it once.
        let mut pipelines = self.entry.pipelines.lock();
        if let Some(pipeline) = pipelines.get(constants) {
            return Ok(pipeline.clone());
        }
        let pipeline = Arc::new(Pipeline { raw: self.compile(constants)?, usage: Usage::default() });
        if pipelines.len() == MAX_PIPELINES {
            pipelines.clear();
        }
        pipelines.insert(constants.clone(), pipeline.clone());
        Ok(pipeline)
    }

    fn compile(&self, constants: &Specialization) -> Result<Owned<vk::Pipeline>> {
        let module = &self.module().0;
        let context = &module.shader.context;
        let name = CString::new(self.reflection().name.as_str())
            .map_err(|error| Error::InvalidModule(error.to_string()))?;
        let entries: Vec<_> = (0..)
            .zip(constants)
            .map(|(index, [id, _])| vk::SpecializationMapEntry {
                constant_id: *id,
                offset: 4 * index,
                size: 4,
            })
            .collect();
        let data: Vec<_> = constants.iter().flat_map(|[_, value]| value.to_ne_bytes()).collect();
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(*module.shader)
            .name(&name)
            .specialization_info(&specialization);
        // From SPIR-V 1.6 a driver may pick any subgroup size, but OpenCL has promised the host one.
        let size = context.info().limits.subgroup_size;
        let mut pinned =
            vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default().required_subgroup_size(size);
        let subgroups = context.adapter.pinned_subgroups.filter(|_| module.uses.subgroups);
        let items: u32 = constants.iter().take(3).map(|[_, value]| value).product();
        if subgroups.is_some_and(|most| items.div_ceil(size) <= most) {
            stage = stage.push_next(&mut pinned);
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*self.entry.layout);
        let created = stacker::maybe_grow(DRIVER_STACK / 8, DRIVER_STACK, || {
            // SAFETY: the module has this entry point, and the layout follows its reflection.
            unsafe { context.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
        });
        let pipeline = created.map(|pipelines| context.own(pipelines[0])).map_err(|(_, error)| error);
        context.adapter.instance.check()?;
        Ok(pipeline?)
    }
}

fn set_layout(
    context: &Arc<Context>,
    slots: &[Slot],
    pushed: bool,
) -> Result<Owned<vk::DescriptorSetLayout>> {
    let binding = |slot: &Slot| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(slot.at.binding)
            .descriptor_type(slot.ty)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = slots.iter().map(binding).collect();
    let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    if pushed {
        info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
    }
    // SAFETY: the plan gives each binding one slot.
    Ok(context.own(unsafe { context.raw.create_descriptor_set_layout(&info, None) }?))
}
