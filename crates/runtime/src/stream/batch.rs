//! One command buffer, with everything that lives until it has run.

use super::clock::{Clock, Timestamp, host_time};
use super::{Fence, Resource, Ticket};
use crate::Result;
use crate::printf::PendingOutput;
use crate::setup::{Context, Owned};
use ash::vk;
use std::sync::Arc;

/// How many timestamps one batch can take.
pub const TIMESTAMPS: usize = 256;
/// The sets in one of a batch's descriptor pools.
const SETS_PER_POOL: u32 = 128;

const STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::from_raw(
    vk::PipelineStageFlags::COMPUTE_SHADER.as_raw() | vk::PipelineStageFlags::TRANSFER.as_raw(),
);

pub(super) struct Batch {
    pub serial: u64,
    pub recording: bool,
    pub commands: vk::CommandBuffer,
    pub fence: Arc<Fence>,
    pub resources: Vec<Arc<dyn Resource>>,
    pub outputs: Vec<PendingOutput>,
    pub timestamps: Vec<Timestamp>,
    pool: Owned<vk::CommandPool>,
    descriptor_pools: Vec<Owned<vk::DescriptorPool>>,
    /// How many of `descriptor_pools` have been drawn from.
    used_pools: usize,
    queries: Option<Owned<vk::QueryPool>>,
    submitted_at: u64,
}

/// A pool for `sets` sets, with `descriptors` of each type.
pub(crate) fn descriptor_pool(
    context: &Arc<Context>,
    sets: u32,
    descriptors: u32,
) -> Result<Owned<vk::DescriptorPool>> {
    let sizes = [
        vk::DescriptorType::STORAGE_BUFFER,
        vk::DescriptorType::UNIFORM_BUFFER,
        vk::DescriptorType::SAMPLED_IMAGE,
        vk::DescriptorType::STORAGE_IMAGE,
        vk::DescriptorType::SAMPLER,
        vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        vk::DescriptorType::STORAGE_TEXEL_BUFFER,
    ]
    .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: descriptors });
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
    // SAFETY: `info` is complete.
    Ok(context.own(unsafe { context.raw.create_descriptor_pool(&info, None) }?))
}

impl Batch {
    pub fn new(context: &Arc<Context>, serial: u64) -> Result<Self> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(context.adapter.queue_family);
        // SAFETY: each structure is complete, and the pool outlives its one command buffer.
        let (pool, commands) = unsafe {
            let pool = context.own(context.raw.create_command_pool(&pool, None)?);
            let buffers =
                vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let commands = context.raw.allocate_command_buffers(&buffers)?[0];
            (pool, commands)
        };
        Ok(Self {
            serial,
            recording: false,
            commands,
            fence: Arc::new(Fence::new(context)?),
            resources: Vec::new(),
            outputs: Vec::new(),
            timestamps: Vec::new(),
            pool,
            descriptor_pools: Vec::new(),
            used_pools: 0,
            queries: None,
            submitted_at: 0,
        })
    }

    fn device(&self) -> &ash::Device {
        &self.pool.context.raw
    }

    /// Whether a batch that has run can be renewed: no thread may still be waiting on its fence.
    pub fn is_reusable(&self) -> bool {
        Arc::strong_count(&self.fence) == 1
    }

    pub fn renew(mut self, serial: u64) -> Result<Self> {
        Arc::get_mut(&mut self.fence).expect("the batch is reusable").reset()?;
        // SAFETY: the driver has let go of the batch.
        unsafe {
            self.device().reset_command_pool(*self.pool, Default::default())?;
            for pool in &self.descriptor_pools[..self.used_pools] {
                self.device().reset_descriptor_pool(**pool, Default::default())?;
            }
        }
        self.used_pools = 0;
        self.recording = false;
        self.serial = serial;
        Ok(self)
    }

    /// Starts recording, behind everything that was submitted earlier.
    pub fn begin(&mut self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is new or reset.
        unsafe { self.device().begin_command_buffer(self.commands, &info) }?;
        self.recording = true;
        self.barrier();
        Ok(())
    }

    /// Makes later commands wait for earlier ones and see what they wrote.
    pub fn barrier(&self) {
        use vk::AccessFlags as Access;
        let reads = Access::SHADER_READ | Access::UNIFORM_READ | Access::TRANSFER_READ;
        self.barrier_before(STAGES, reads | Access::SHADER_WRITE | Access::TRANSFER_WRITE);
    }

    fn barrier_before(&self, stages: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(access);
        // SAFETY: the command buffer is recording.
        unsafe {
            self.device().cmd_pipeline_barrier(
                self.commands,
                STAGES,
                stages,
                Default::default(),
                &[memory],
                &[],
                &[],
            )
        };
    }

    pub fn descriptor_set(&mut self, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        if let Some(current) = self.used_pools.checked_sub(1) {
            match self.descriptor_pools[current].allocate(layout) {
                Err(vk::Result::ERROR_OUT_OF_POOL_MEMORY | vk::Result::ERROR_FRAGMENTED_POOL) => {}
                result => return Ok(result?),
            }
        }
        if self.used_pools == self.descriptor_pools.len() {
            self.descriptor_pools.push(descriptor_pool(
                &self.pool.context,
                SETS_PER_POOL,
                8 * SETS_PER_POOL,
            )?);
        }
        self.used_pools += 1;
        Ok(self.descriptor_pools[self.used_pools - 1].allocate(layout)?)
    }

    pub fn timestamp(&mut self) -> Result<Timestamp> {
        let context = &self.pool.context;
        if self.queries.is_none() && context.adapter.timestamp_bits != 0 {
            let info = vk::QueryPoolCreateInfo::default()
                .query_type(vk::QueryType::TIMESTAMP)
                .query_count(TIMESTAMPS as u32);
            // SAFETY: `info` is complete.
            self.queries = Some(context.own(unsafe { context.raw.create_query_pool(&info, None) }?));
        }
        if let Some(queries) = &self.queries {
            let index = self.timestamps.len() as u32;
            // SAFETY: the command buffer is recording, and the stream keeps `index` below the pool's size.
            unsafe {
                if index == 0 {
                    context.raw.cmd_reset_query_pool(self.commands, **queries, 0, TIMESTAMPS as u32);
                }
                context.raw.cmd_write_timestamp(
                    self.commands,
                    vk::PipelineStageFlags::BOTTOM_OF_PIPE,
                    **queries,
                    index,
                );
            }
        }
        let timestamp = Timestamp::new(Ticket(self.serial));
        self.timestamps.push(timestamp.clone());
        Ok(timestamp)
    }

    pub fn submit(&mut self, queue: vk::Queue) -> Result<()> {
        self.barrier_before(
            vk::PipelineStageFlags::HOST,
            vk::AccessFlags::HOST_READ | vk::AccessFlags::HOST_WRITE,
        );
        if !self.timestamps.is_empty() {
            self.submitted_at = host_time();
        }
        let commands = [self.commands];
        // SAFETY: the stream's lock guards the queue, and the batch holds all that its commands use.
        unsafe {
            if let Some(event) = &self.fence.event {
                self.device().cmd_set_event(self.commands, **event, STAGES);
            }
            self.device().end_command_buffer(self.commands)?;
            self.device().queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                *self.fence.raw,
            )?;
        }
        Ok(())
    }

    /// Hands out the results of a batch that has run, unless that has been done.
    pub fn deliver(&mut self, clock: &mut Clock, print: &mut dyn FnMut(&[u8])) -> Result<()> {
        if !self.timestamps.is_empty() {
            let mut ticks = [0u64; TIMESTAMPS];
            let ticks = &mut ticks[..self.timestamps.len()];
            if let Some(queries) = &self.queries {
                let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
                // SAFETY: the batch wrote this many queries.
                unsafe { self.device().get_query_pool_results(**queries, 0, ticks, flags) }?;
            }
            clock.resolve(self.submitted_at, ticks, &self.timestamps);
            self.timestamps.clear();
        }
        self.outputs.drain(..).for_each(|output| print(&output.text()));
        Ok(())
    }
}

impl Owned<vk::DescriptorPool> {
    pub fn allocate(&mut self, layout: vk::DescriptorSetLayout) -> ash::prelude::VkResult<vk::DescriptorSet> {
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(**self).set_layouts(&layouts);
        let device = &self.context.raw;
        let mut set = vk::DescriptorSet::null();
        // SAFETY: `&mut self` guards the pool, and there is room for the one set. ash's wrapper would allocate.
        unsafe { (device.fp_v1_0().allocate_descriptor_sets)(device.handle(), &info, &mut set) }.result()?;
        Ok(set)
    }
}
