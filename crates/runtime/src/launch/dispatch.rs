//! Launching a kernel. Whatever can fail or take long (checking arguments, making pipelines) comes
//! first, so that the stream is locked only to record.

use super::bind::{Descriptors, Resources, argument};
use super::kernel::{Pipeline, SetBinding, Specialization};
use super::range::Region;
use crate::printf::PendingOutput;
use crate::stream::Stream;
use crate::{Arg, Buffer, Device, Error, Kernel, Range, RangeError, Result, Ticket};
use ash::vk;
use smallvec::{SmallVec, smallvec};
use spiracl_reflection::{ArgumentKind, Declaration, PushConstantKind};
use std::sync::Arc;

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
/// This many work-items take longer than a submission, so they do not wait for a batch to fill.
const LONG_LAUNCH: u32 = 1 << 18;

/// A range, cut up for one kernel.
struct Schedule {
    range: Range,
    local: [u32; 3],
    regions: SmallVec<[(Region, Arc<Pipeline>); 8]>,
}

impl Device {
    /// Makes the pipelines that this launch needs, which is most of the cost of a first launch.
    pub fn prepare(&self, kernel: &Kernel, args: &[Arg], range: &Range) -> Result<()> {
        self.schedule(kernel, args, range).map(drop)
    }

    /// Runs a kernel over a range, with `args` in the order of the source.
    pub fn launch(&self, kernel: &Kernel, args: &[Arg], range: &Range) -> Result<Ticket> {
        let schedule = self.schedule(kernel, args, range)?;
        let (entry, module) = (&kernel.entry, kernel.module());
        let plan = &entry.plan;
        let printf =
            plan.printf_size.map(|size| PendingOutput::new(self, size, &module.0.reflection)).transpose()?;
        let needs_placeholder = !plan.sets.is_empty() && args.iter().any(|arg| matches!(arg, Arg::Null));
        let mut resources = Resources {
            args,
            printf: printf.as_ref().map(PendingOutput::buffer),
            placeholder: needs_placeholder.then(|| self.placeholder()).transpose()?,
            pushed: &plan.push.fields,
            ..Resources::of_module(module)
        };
        let mut push: SmallVec<[u8; 256]> = smallvec![0; plan.push.size as usize];
        resources.assemble(&plan.push, &mut push)?;
        let mut blocks = SmallVec::<[Buffer; 1]>::new();
        for block in &plan.blocks {
            let mut staged = self.stream().stage(block.size.max(4).into())?;
            // SAFETY: a fresh staging slice has no other user.
            resources.assemble(block, unsafe { staged.bytes_mut() })?;
            blocks.push(staged);
        }
        resources.blocks = &blocks;
        let mut contents = SmallVec::<[_; 2]>::new();
        for (slots, set) in plan.sets.iter().zip(&entry.sets) {
            if matches!(set, SetBinding::Pushed | SetBinding::Allocated(_)) {
                contents.push(Descriptors::new(slots, &resources)?);
            }
        }

        let mut stream = self.stream();
        let (sets, pushed) = self.fill_sets(&mut stream, kernel, &contents)?;
        declare(&mut stream, kernel, &resources);
        schedule.regions.iter().for_each(|(_, pipeline)| stream.keep(pipeline));
        if let Some(output) = printf {
            stream.print_later(output);
        }
        // Program-scope variables can keep pointers to buffers that are no longer arguments.
        let untracked = module.variables().is_some() && self.info().device_addresses;
        // SAFETY: the sets and constants follow the kernel's layout, and the batch keeps all they name.
        let ticket = stream.record(untracked, |device, commands| unsafe {
            for &(number, set) in &sets {
                device.cmd_bind_descriptor_sets(commands, COMPUTE, *entry.layout, number, &[set], &[]);
            }
            if let Some((number, descriptors)) = pushed {
                let writes = descriptors.writes(vk::DescriptorSet::null());
                self.context().push_descriptor.cmd_push_descriptor_set(
                    commands,
                    COMPUTE,
                    *entry.layout,
                    number,
                    &writes,
                );
            }
            for (region, pipeline) in &schedule.regions {
                device.cmd_bind_pipeline(commands, COMPUTE, *pipeline.raw);
                for part in region.dispatches(self.info().limits.workgroup_count) {
                    if !push.is_empty() {
                        schedule.describe(kernel, &part, &mut push);
                        device.cmd_push_constants(
                            commands,
                            *entry.layout,
                            vk::ShaderStageFlags::COMPUTE,
                            0,
                            &push,
                        );
                    }
                    device.cmd_dispatch(commands, part.groups[0], part.groups[1], part.groups[2]);
                }
            }
        })?;
        if range.global.into_iter().fold(1, u32::saturating_mul) >= LONG_LAUNCH {
            stream.feed()?;
        }
        Ok(ticket)
    }

    /// The sets to bind and the one to push, each with its number.
    fn fill_sets<'a>(
        &self,
        stream: &mut Stream,
        kernel: &Kernel,
        contents: &'a [Descriptors],
    ) -> Result<Sets<'a>> {
        let (mut sets, mut pushed) = (SmallVec::new(), None);
        let mut contents = contents.iter();
        for (number, binding) in (0..).zip(&kernel.entry.sets) {
            match *binding {
                SetBinding::Empty => {}
                SetBinding::Fixed(set) => sets.push((number, set)),
                SetBinding::Pushed => pushed = contents.next().map(|descriptors| (number, descriptors)),
                SetBinding::Allocated(layout) => {
                    let set = stream.descriptor_set(layout)?;
                    contents.next().inspect(|descriptors| descriptors.update(&self.context().raw, set));
                    sets.push((number, set));
                }
            }
        }
        Ok((sets, pushed))
    }

    fn schedule(&self, kernel: &Kernel, args: &[Arg], range: &Range) -> Result<Schedule> {
        self.check_owner(kernel, args)?;
        let limits = &self.info().limits;
        let reflection = kernel.module().reflection();
        let has = |kind| reflection.push_constant(kind).is_some();
        let ids = reflection.spec_constants;
        let uses = &kernel.module().0.uses;
        let has_regions = has(PushConstantKind::RegionOffset) || has(PushConstantKind::RegionGroupOffset);
        let splittable = has_regions || !(uses.global_id || uses.group_id);
        let range = Range { uniform: range.uniform || !splittable, ..*range };
        let local = range.local_size(kernel.reflection().required_workgroup_size, limits)?;
        let regions = range.regions(local);
        if !splittable
            && regions.iter().flat_map(|region| region.dispatches(limits.workgroup_count)).nth(1).is_some()
        {
            return Err(RangeError::NoRegions.into());
        }
        let takes_offset = has_regions || has(PushConstantKind::GlobalOffset) || ids.global_offset.is_some();
        if uses.global_id && !takes_offset && range.offset != [0; 3] {
            return Err(RangeError::NoOffset.into());
        }

        let mut constants: Specialization =
            ids.workgroup_size.unwrap_or([0, 1, 2]).iter().map(|&id| [id, 0]).collect();
        constants.extend(ids.global_offset.into_iter().flatten().zip(range.offset).map(<[u32; 2]>::from));
        constants.extend(ids.work_dim.map(|id| [id, range.dimensions]));
        constants.extend(ids.subgroup_max_size.map(|id| [id, limits.subgroup_size]));
        self.size_local_arguments(kernel, args, &mut constants)?;
        let with_pipeline = |region: Region| {
            constants.iter_mut().zip(region.local).for_each(|(constant, size)| constant[1] = size);
            Ok((region, kernel.pipeline(&constants)?))
        };
        Ok(Schedule { range, local, regions: regions.into_iter().map(with_pipeline).collect::<Result<_>>()? })
    }

    fn size_local_arguments(
        &self,
        kernel: &Kernel,
        args: &[Arg],
        constants: &mut Specialization,
    ) -> Result<()> {
        let mut needed = u64::from(kernel.local_memory);
        for parameter in &kernel.reflection().arguments {
            let ArgumentKind::Workgroup { spec_id, element_size } = parameter.kind else { continue };
            match argument(args, parameter.ordinal) {
                Arg::Local(size) => {
                    needed += u64::from(*size);
                    constants.push([spec_id, size.div_ceil(element_size.max(1)).max(1)]);
                }
                other => return Err(other.mismatch(parameter.ordinal, "local memory")),
            }
        }
        let limit = self.info().limits.local_memory;
        if needed > limit.into() { Err(Error::LocalMemory { needed, limit }) } else { Ok(()) }
    }

    fn check_owner(&self, kernel: &Kernel, args: &[Arg]) -> Result<()> {
        if !Arc::ptr_eq(&kernel.entry.layout.context, self.context()) {
            return Err(Error::InvalidModule("it was loaded on another device".into()));
        }
        let foreign = args.iter().position(|arg| match arg {
            Arg::Buffer(buffer) => !buffer.belongs_to(self),
            Arg::Image(image) => !image.belongs_to(self),
            _ => false,
        });
        foreign.map_or(Ok(()), |at| {
            Err(Error::Argument { ordinal: at as u32, problem: "is on another device".into() })
        })
    }
}

type Sets<'a> = (SmallVec<[(u32, vk::DescriptorSet); 4]>, Option<(u32, &'a Descriptors<'a>)>);

/// Tells the stream what the launch reads, writes and needs kept.
fn declare(stream: &mut Stream, kernel: &Kernel, resources: &Resources) {
    stream.keep(&kernel.entry);
    for parameter in &kernel.reflection().arguments {
        use ArgumentKind::{SampledImage, UniformBuffer, UniformTexelBuffer};
        let declaration = parameter.info.as_ref().and_then(|info| info.declaration.as_ref());
        let read_only = matches!(parameter.kind, UniformBuffer(_) | SampledImage(_) | UniformTexelBuffer(_))
            || kernel.read_only.get(parameter.ordinal as usize) == Some(&true)
            || declaration
                .is_some_and(|declared| declared.address_qualifier == Declaration::ADDRESS_CONSTANT);
        match argument(resources.args, parameter.ordinal) {
            Arg::Buffer(buffer) => stream.access(&buffer.storage, !read_only),
            Arg::Image(image) => image.declare(stream, !read_only),
            _ => {}
        }
    }
    resources.module.0.constants.iter().for_each(|constants| stream.access(&constants.storage, false));
    let written = resources.module.variables().into_iter().chain(resources.placeholder);
    written.for_each(|buffer| stream.access(&buffer.storage, true));
    resources.blocks.iter().chain(resources.printf).for_each(|staged| stream.keep(&staged.storage));
}

impl Schedule {
    /// Writes the push constants that place `part` in the range.
    fn describe(&self, kernel: &Kernel, part: &Region, push: &mut [u8]) {
        let Self { range, local, .. } = self;
        for constant in &kernel.module().reflection().push_constants {
            let field = &mut push[constant.span.offset as usize..][..constant.span.size as usize];
            for (axis, word) in field.chunks_exact_mut(4).take(3).enumerate() {
                let value = match constant.kind {
                    PushConstantKind::GlobalOffset => range.offset[axis],
                    PushConstantKind::EnqueuedLocalSize => local[axis],
                    PushConstantKind::GlobalSize => range.global[axis],
                    PushConstantKind::RegionOffset => {
                        range.offset[axis] + part.first_group[axis] * local[axis]
                    }
                    PushConstantKind::NumWorkgroups => range.global[axis].div_ceil(local[axis]),
                    PushConstantKind::RegionGroupOffset => part.first_group[axis],
                };
                word.copy_from_slice(&value.to_ne_bytes());
            }
        }
    }
}
