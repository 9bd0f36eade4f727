//! Compiles a kernel and runs it with plain `ash`, binding its arguments where the reflection says.
//!
//! `spiracl::runtime` does all this for any kernel. This is the way for a program with Vulkan code of its own.

#![allow(unsafe_code, reason = "every call of Vulkan is unsafe")]

use std::error::Error;
use std::ffi::CString;

use ash::vk;
use spiracl::reflection::{ArgumentKind, Reflection};
use spiracl::{Compiler, Options};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SOURCE: &str =
    "kernel void scale(global float *data, float factor) { data[get_global_id(0)] *= factor; }";
const GROUP_SIZE: u32 = 4;

fn main() -> Result<()> {
    println!("{:?}", scale(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], 2.5)?);
    Ok(())
}

/// The length of `data` must be a multiple of [`GROUP_SIZE`].
fn scale(data: &[f32], factor: f32) -> Result<Vec<f32>> {
    let module = Compiler::new(Options::default()).compile_str(SOURCE)?;
    // SAFETY: each object is used only between its creation and its destruction, by this one thread.
    unsafe {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.ok_or("no compute queue")? as u32;
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device = instance.create_device(
            physical,
            &vk::DeviceCreateInfo::default().queue_create_infos(&queues),
            None,
        )?;

        let (buffer, memory) = host_buffer(&instance, physical, &device, size_of_val(data) as u64)?;
        let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<f32>();
        mapped.copy_from(data.as_ptr(), data.len());
        // Without the reflection, the module needs no device extension.
        let code = spiracl::reflection::strip(module.words())?;
        launch(&device, family, &code, &module.reflection(), buffer, factor, data.len() as u32 / GROUP_SIZE)?;
        let scaled = std::slice::from_raw_parts(mapped, data.len()).to_vec();

        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        device.destroy_device(None);
        instance.destroy_instance(None);
        Ok(scaled)
    }
}

/// A storage buffer that the host can map.
fn host_buffer(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    device: &ash::Device,
    size: u64,
) -> Result<(vk::Buffer, vk::DeviceMemory)> {
    // SAFETY: the device was made from `physical`, and the memory meets the buffer's requirements.
    unsafe {
        let description =
            vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let buffer = device.create_buffer(&description, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let kinds = instance.get_physical_device_memory_properties(physical).memory_types;
        let fits = |&kind: &usize| {
            needs.memory_type_bits >> kind & 1 != 0 && kinds[kind].property_flags.contains(wanted)
        };
        let kind = (0..kinds.len()).find(fits).ok_or("no memory that the host can map")?;
        let allocation =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind as u32);
        let memory = device.allocate_memory(&allocation, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, memory))
    }
}

/// Runs `groups` work-groups of the kernel and waits for them.
fn launch(
    device: &ash::Device,
    family: u32,
    code: &[u32],
    reflection: &Reflection,
    buffer: vk::Buffer,
    factor: f32,
    groups: u32,
) -> Result<()> {
    let kernel = reflection.kernel("scale").ok_or("no such kernel")?;
    let kind = |ordinal| kernel.argument(ordinal).map(|argument| argument.kind);
    let (Some(ArgumentKind::StorageBuffer(data)), Some(ArgumentKind::PodPushConstant(pushed))) =
        (kind(0), kind(1))
    else {
        return Err("the arguments are not a storage buffer and a push constant".into());
    };
    let [size_x, ..] = reflection.spec_constants.workgroup_size.ok_or("the work-group size is fixed")?;
    let (compute, storage) = (vk::ShaderStageFlags::COMPUTE, vk::DescriptorType::STORAGE_BUFFER);

    // SAFETY: the layouts are those that the module reflects, and nothing is destroyed before the queue is idle.
    unsafe {
        let binding = vk::DescriptorSetLayoutBinding::default().binding(data.binding).descriptor_count(1);
        let bindings = [binding.descriptor_type(storage).stage_flags(compute)];
        let set_layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&set_layout, None)?];
        let ranges =
            [vk::PushConstantRange { stage_flags: compute, offset: pushed.offset, size: pushed.size }];
        let layout =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
        let layout = device.create_pipeline_layout(&layout, None)?;

        let shader = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
        let (name, group_size) = (CString::new(kernel.name.as_str())?, GROUP_SIZE.to_ne_bytes());
        let entries = [vk::SpecializationMapEntry { constant_id: size_x, offset: 0, size: 4 }];
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&group_size);
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(shader).name(&name);
        let pipeline = vk::ComputePipelineCreateInfo::default()
            .stage(stage.specialization_info(&constants))
            .layout(layout);
        let pipeline = device
            .create_compute_pipelines(vk::PipelineCache::null(), &[pipeline], None)
            .map_err(|e| e.1)?[0];

        let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: 1 }];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        )?;
        let sets = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
        let sets = device.allocate_descriptor_sets(&sets)?;
        let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
        let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).dst_binding(data.binding);
        device.update_descriptor_sets(&[write.descriptor_type(storage).buffer_info(&whole)], &[]);

        submit(device, family, |commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(
                commands,
                vk::PipelineBindPoint::COMPUTE,
                layout,
                data.set,
                &sets,
                &[],
            );
            device.cmd_push_constants(commands, layout, compute, pushed.offset, &factor.to_ne_bytes());
            device.cmd_dispatch(commands, groups, 1, 1);
        })?;

        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(shader, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
    }
    Ok(())
}

/// Runs what `record` records, and waits until the host can read what it wrote.
fn submit(device: &ash::Device, family: u32, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
    // SAFETY: the device has a queue of this family, and the pool outlives the work.
    unsafe {
        let pool = device
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
        let commands = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&commands)?;
        device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
        record(commands[0]);
        let written = vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::SHADER_WRITE);
        let visible = [written.dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        device.cmd_pipeline_barrier(commands[0], from, to, vk::DependencyFlags::empty(), &visible, &[], &[]);
        device.end_command_buffer(commands[0])?;
        let queue = device.get_device_queue(family, 0);
        device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&commands)],
            vk::Fence::null(),
        )?;
        device.queue_wait_idle(queue)?;
        device.destroy_command_pool(pool, None);
    }
    Ok(())
}

#[test]
fn scales_every_element() -> Result<()> {
    assert_eq!(
        scale(&[1.0, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.5], 2.0)?,
        [2.0, -4.0, 6.0, 8.0, 10.0, 12.0, 14.0, 1.0]
    );
    Ok(())
}
