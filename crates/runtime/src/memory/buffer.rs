//! Buffers: in device memory, or on unified memory where the host can use them too.

use super::Memory;
use crate::setup::{Context, Owned};
use crate::stream::{Resource, Usage};
use crate::{Device, Error, Result, Ticket};
use ash::vk;
use gpu_allocator::MemoryLocation;
use std::ptr::NonNull;
use std::sync::Arc;

/// Kernels reach narrow values through words and vectors, so sizes are rounded up to the widest.
const PADDING: u64 = 32;

/// Bytes that kernels can use. Clones and slices share them.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) storage: Arc<Storage>,
    pub(crate) offset: u64,
    size: u64,
}

pub(crate) struct Storage {
    pub raw: Owned<vk::Buffer>,
    memory: Memory,
    size: u64,
    host_visible: bool,
    address: u64,
    usage: Usage,
}

impl Resource for Storage {
    fn usage(&self) -> &Usage {
        &self.usage
    }
}

impl Storage {
    fn host_pointer(&self) -> Option<NonNull<u8>> {
        self.memory.allocation.mapped_ptr().filter(|_| self.host_visible).map(NonNull::cast)
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Some(start) = self.host_pointer() {
            self.raw.context.pinned.lock().remove(&start.addr().get());
        }
    }
}

impl Device {
    /// A buffer whose contents are undefined.
    pub fn buffer(&self, size: u64) -> Result<Buffer> {
        self.allocating(|| Buffer::new(self.context(), size, self.info().unified_memory))
    }

    /// A buffer that holds `data`.
    pub fn buffer_from(&self, data: &[u8]) -> Result<Buffer> {
        let buffer = self.buffer(data.len() as u64)?;
        self.write_buffer(&buffer, 0, data)?;
        Ok(buffer)
    }

    /// A buffer in host memory, which the device copies to and from with no staging.
    pub fn pinned_buffer(&self, size: u64) -> Result<Buffer> {
        let buffer = self.allocating(|| Buffer::new(self.context(), size, true))?;
        let entry = buffer.host_pointer().map(|start| (start.addr().get(), Arc::downgrade(&buffer.storage)));
        self.context().pinned.lock().extend(entry);
        Ok(buffer)
    }

    /// The [pinned buffer](Self::pinned_buffer) that holds `length` bytes of host memory, up to their
    /// end, and their offset in it.
    pub fn pinned_at(&self, address: usize, length: u64) -> Option<(Buffer, u64)> {
        let (start, storage) = {
            let pinned = self.context().pinned.lock();
            let (&start, storage) = pinned.range(..=address).next_back()?;
            (start, storage.upgrade()?)
        };
        let offset = (address - start) as u64;
        let size = offset.checked_add(length).filter(|&end| end <= storage.size)?;
        Some((Buffer { storage, offset: 0, size }, offset))
    }

    /// The point after which the host may read the buffer in place, or with `write`, change it.
    pub fn host_access_ticket(&self, buffer: &Buffer, write: bool) -> Ticket {
        self.stream().host_ticket(&buffer.storage.usage, write)
    }

    /// Runs `allocate`, and if memory is short, again once pending commands have let go of theirs.
    pub(super) fn allocating<T>(&self, allocate: impl Fn() -> Result<T>) -> Result<T> {
        self.poll()?;
        match allocate() {
            Err(Error::OutOfDeviceMemory) => {
                self.stream().drain()?;
                allocate()
            }
            result => result,
        }
    }
}

impl Buffer {
    pub(crate) fn new(context: &Arc<Context>, size: u64, host_visible: bool) -> Result<Self> {
        use vk::BufferUsageFlags as Use;
        let info = context.info();
        if size == 0 {
            return Err(Error::InvalidRegion);
        }
        if size > info.limits.buffer_size {
            return Err(Error::OutOfDeviceMemory);
        }
        let mut usage = Use::TRANSFER_SRC | Use::TRANSFER_DST | Use::STORAGE_BUFFER | Use::UNIFORM_BUFFER;
        usage |= Use::STORAGE_TEXEL_BUFFER | Use::UNIFORM_TEXEL_BUFFER;
        if info.device_addresses {
            usage |= Use::SHADER_DEVICE_ADDRESS;
        }
        let create = vk::BufferCreateInfo::default().size(size.next_multiple_of(PADDING)).usage(usage);
        let location = if host_visible { MemoryLocation::GpuToCpu } else { MemoryLocation::GpuOnly };
        // SAFETY: the size is within the device's limit, and the memory meets the buffer's requirements.
        let (raw, memory, address) = unsafe {
            let raw = context.own(context.raw.create_buffer(&create, None)?);
            let mut requirements = context.raw.get_buffer_memory_requirements(*raw);
            requirements.alignment = requirements.alignment.max(info.limits.buffer_alignment);
            let memory = Memory::new(context, requirements, location, true)?;
            context.raw.bind_buffer_memory(*raw, memory.allocation.memory(), memory.allocation.offset())?;
            let query = vk::BufferDeviceAddressInfo::default().buffer(*raw);
            let address =
                if info.device_addresses { context.raw.get_buffer_device_address(&query) } else { 0 };
            (raw, memory, address)
        };
        let storage = Arc::new(Storage { raw, memory, size, host_visible, address, usage: Usage::default() });
        Ok(Self { storage, offset: 0, size })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Part of the buffer, starting at a multiple of [`Limits::buffer_alignment`](crate::Limits).
    pub fn slice(&self, offset: u64, size: u64) -> Result<Self> {
        let aligned = offset.is_multiple_of(self.storage.raw.context.info().limits.buffer_alignment);
        if !aligned || size == 0 || offset.checked_add(size).is_none_or(|end| end > self.size) {
            return Err(Error::InvalidRegion);
        }
        Ok(Self { storage: self.storage.clone(), offset: self.offset + offset, size })
    }

    /// The bytes of the allocation that it is, if `other` is part of the same one.
    pub fn range_beside(&self, other: &Self) -> Option<std::ops::Range<u64>> {
        Arc::ptr_eq(&self.storage, &other.storage).then_some(self.offset..self.offset + self.size)
    }

    /// The buffer, lengthened to the end of `other` if that is a later part of the same allocation.
    pub fn extended_over(&self, other: &Self) -> Self {
        let end = other.range_beside(self).map_or(0, |range| range.end);
        Self { size: self.size.max(end.saturating_sub(self.offset)), ..self.clone() }
    }

    /// Where the host can use the buffer in place, on unified memory. Wait for
    /// [`Device::host_access_ticket`] first.
    pub fn host_pointer(&self) -> Option<NonNull<u8>> {
        let start = self.storage.host_pointer()?;
        // SAFETY: a slice lies inside its allocation.
        Some(unsafe { start.add(self.offset as usize) })
    }

    /// The bytes of a host-visible buffer, and none of any other.
    ///
    /// # Safety
    /// Nothing may write them while the slice lives.
    pub(crate) unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping lives as long as `self`, and the caller rules out writers.
        self.host_pointer()
            .map_or(&[], |start| unsafe { std::slice::from_raw_parts(start.as_ptr(), self.size as usize) })
    }

    /// # Safety
    /// Nothing else may use the bytes while the slice lives.
    pub(crate) unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        let size = self.size as usize;
        // SAFETY: the mapping lives as long as `self`, and the caller rules out other users.
        self.host_pointer()
            .map_or(&mut [], |start| unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), size) })
    }

    /// Whether its device address, or without addresses its offset, is a multiple of `align`.
    pub fn is_aligned(&self, align: u32) -> bool {
        self.address().is_multiple_of(align.into())
    }

    pub(crate) fn address(&self) -> u64 {
        self.storage.address + self.offset
    }

    /// The buffer as a descriptor shows it, if that is no more than `limit` bytes.
    pub(crate) fn descriptor(&self, limit: u32) -> Option<vk::DescriptorBufferInfo> {
        let range = self.size.next_multiple_of(PADDING).min(limit.into());
        (range >= self.size).then_some(vk::DescriptorBufferInfo {
            buffer: *self.storage.raw,
            offset: self.offset,
            range,
        })
    }

    pub(crate) fn is_unique(&self) -> bool {
        Arc::strong_count(&self.storage) == 1
    }

    pub(crate) fn belongs_to(&self, device: &Device) -> bool {
        Arc::ptr_eq(&self.storage.raw.context, device.context())
    }
}
