//! The application's memory.

use super::entry::{FromC, IntoC};
use super::object::{Handle, Kind, Raw};
use crate::error::{OrCode, Result};
use opencl_sys::{CL_INVALID_VALUE, CL_OUT_OF_HOST_MEMORY, CL_SUCCESS, cl_image_desc, cl_int, cl_uint};
use std::alloc::Layout;
use std::ffi::{CStr, c_char, c_void};

/// Values to read, or null.
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

/// Room to write, or null. OpenCL's bindings also spell arrays of strings this way.
pub struct Out<T>(*mut T);

/// A C string, or null.
pub struct Text(*const c_char);

/// Bytes that may be used after the call, by whichever thread runs its command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct HostPtr(*mut u8);

// SAFETY: OpenCL has the application leave the bytes to the driver until the command is complete.
unsafe impl Send for HostPtr {}
// SAFETY: as above.
unsafe impl Sync for HostPtr {}

macro_rules! from_c {
    ($([$($parameter:ident)?] $ty:ty = $c:ty;)*) => {$(
        impl<$($parameter)?> FromC for $ty {
            type C = $c;

            unsafe fn from_c(raw: $c) -> Result<Self> {
                Ok(Self(raw.cast()))
            }
        }
    )*};
}

from_c! {
    [T] In<T> = *const T;
    [T] Out<T> = *mut T;
    [] Text = *const c_char;
    [] HostPtr = *mut c_void;
}

impl<T> In<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn slice(&self, count: usize) -> Option<&[T]> {
        // SAFETY: see the module `ffi`.
        (!self.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.0, count) })
    }

    /// An array that must be null exactly when it is empty.
    pub fn list(&self, count: cl_uint) -> Option<&[T]> {
        (self.is_null() == (count == 0)).then(|| self.slice(count as usize).unwrap_or_default())
    }
}

impl<T: Copy> In<T> {
    pub fn read(&self) -> Option<T> {
        // SAFETY: see the module `ffi`.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }

    /// A list of names and values, with the zero that ends it. Null gives nothing.
    pub fn properties(&self) -> Vec<T>
    where
        T: Default + PartialEq,
    {
        if self.is_null() {
            return Vec::new();
        }
        // SAFETY: a name that is not zero is followed by its value and another name.
        let end = (0..).step_by(2).find(|&index| unsafe { *self.0.add(index) } == T::default());
        end.and_then(|end| self.slice(end + 1)).unwrap_or_default().to_vec()
    }
}

impl In<usize> {
    /// An origin or a region.
    pub fn triple(&self) -> Result<[u64; 3]> {
        let values = self.slice(3).or_code(CL_INVALID_VALUE)?;
        Ok(std::array::from_fn(|axis| values[axis] as u64))
    }
}

impl In<c_void> {
    pub fn bytes(&self, count: usize) -> Option<&[u8]> {
        // SAFETY: see the module `ffi`.
        (!self.is_null()).then(|| unsafe { std::slice::from_raw_parts(self.0.cast(), count) })
    }

    /// What the specification says that these bytes are.
    pub fn cast<T>(&self) -> In<T> {
        In(self.0.cast())
    }

    /// The handle that these bytes are. Null stands for a null handle.
    pub fn handle<T: Kind>(&self) -> Handle<T> {
        Handle::new(self.cast::<Raw>().read().unwrap_or(std::ptr::null_mut()))
    }

    /// These bytes, for a command that only reads them.
    pub fn host(&self) -> HostPtr {
        HostPtr(self.0.cast_mut().cast())
    }
}

impl In<cl_image_desc> {
    pub fn memory<T: Kind>(&self) -> Handle<T> {
        // SAFETY: see the module `ffi`.
        Handle::new(unsafe { self.0.as_ref() }.map_or(std::ptr::null_mut(), |description| description.buffer))
    }
}

impl<T> Out<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// Does nothing if there is no room.
    pub fn set(&self, value: T) {
        self.set_all([value]);
    }

    pub fn set_all(&self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().enumerate().take_while(|_| !self.is_null()) {
            // SAFETY: see the module `ffi`.
            unsafe { self.0.add(index).write_unaligned(value) };
        }
    }

    /// The answer of the functions that list things: up to `room` of them, and how many there are.
    pub fn set_list(&self, room: cl_uint, count: &Out<cl_uint>, values: Vec<T>) {
        count.set(values.len() as cl_uint);
        self.set_all(values.into_iter().take(room as usize));
    }
}

impl<T> Out<*const T> {
    /// Entry `index` of an array of strings: `length` bytes, or without one, up to a zero.
    pub fn string(&self, index: usize, length: Option<usize>) -> Option<&[u8]> {
        // SAFETY: see the module `ffi`.
        unsafe {
            let start = *self.0.as_ref().map(|_| self.0.add(index))?;
            let bytes = || {
                length.map_or_else(
                    || CStr::from_ptr(start.cast()).to_bytes(),
                    |length| std::slice::from_raw_parts(start.cast(), length),
                )
            };
            (!start.is_null()).then(bytes)
        }
    }
}

impl Text {
    pub fn get(&self) -> Option<String> {
        // SAFETY: see the module `ffi`.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned())
    }
}

impl HostPtr {
    /// Mapped device memory, which its owner keeps alive while the pointer is in use.
    pub fn from_mapped(start: std::ptr::NonNull<u8>) -> Self {
        Self(start.as_ptr())
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> usize {
        self.0.addr()
    }

    pub fn offset(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes as usize))
    }

    /// Lends the first `count` bytes. The pointer must not be null.
    pub fn read<R>(self, count: u64, read: impl FnOnce(&[u8]) -> R) -> R {
        assert!(!self.is_null());
        // SAFETY: see the module `ffi`.
        read(unsafe { std::slice::from_raw_parts(self.0, count as usize) })
    }

    pub fn write<R>(self, count: u64, write: impl FnOnce(&mut [u8]) -> R) -> R {
        assert!(!self.is_null());
        // SAFETY: see the module `ffi`.
        write(unsafe { std::slice::from_raw_parts_mut(self.0, count as usize) })
    }
}

impl IntoC for HostPtr {
    fn into_c(self) -> (Raw, cl_int) {
        (self.0.cast(), CL_SUCCESS)
    }
}

/// Host memory that the application may use through a pointer. Pages that nobody touches cost nothing.
pub struct HostAllocation {
    start: HostPtr,
    layout: Layout,
}

impl HostAllocation {
    /// Enough for `long16`.
    const ALIGNMENT: usize = 128;

    pub fn new(size: u64) -> Result<Self> {
        // Asking the allocator for the alignment would make it clear every page by hand.
        let layout =
            Layout::array::<u8>(size as usize + Self::ALIGNMENT).ok().or_code(CL_OUT_OF_HOST_MEMORY)?;
        // SAFETY: the size is not zero.
        let start = HostPtr(unsafe { std::alloc::alloc_zeroed(layout) });
        (!start.is_null()).then(|| Self { start, layout }).or_code(CL_OUT_OF_HOST_MEMORY)
    }

    pub fn pointer(&self) -> HostPtr {
        self.start.offset(self.start.0.align_offset(Self::ALIGNMENT) as u64)
    }
}

impl Drop for HostAllocation {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { std::alloc::dealloc(self.start.0, self.layout) };
    }
}
