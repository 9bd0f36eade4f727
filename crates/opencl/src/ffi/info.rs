//! The answers of the `clGet...Info` functions.

use super::{HostPtr, Kind, Ref};
use crate::error::{Result, require};
use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_version};
use smallvec::SmallVec;
use std::ffi::c_void;

pub enum Info {
    Bytes(SmallVec<[u8; 32]>),
    /// Blocks to copy to the pointers that the application has put in the answer's place.
    Scattered(Vec<Vec<u8>>),
    /// A size in as many dimensions as the application has made room for.
    Sizes([usize; 3]),
}

/// Something with a C representation.
pub trait Plain {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>);
}

macro_rules! plain {
    ($($ty:ty),*) => {$(
        impl Plain for $ty {
            fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
                bytes.extend_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}

plain!(u8, i32, u32, u64, isize, usize);

impl Plain for bool {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        u32::from(*self).append(bytes);
    }
}

impl Plain for str {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        bytes.extend(self.bytes().chain([0]));
    }
}

impl Plain for String {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        self.as_str().append(bytes);
    }
}

impl Plain for HostPtr {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        self.address().append(bytes);
    }
}

impl<T: Kind> Plain for Ref<T> {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        self.raw().expose_provenance().append(bytes);
    }
}

/// For handles and pointers, where nothing is null.
impl<T: Plain> Plain for Option<T> {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        match self {
            Some(value) => value.append(bytes),
            None => 0usize.append(bytes),
        }
    }
}

impl<T: Plain> Plain for Vec<T> {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        self.iter().for_each(|value| value.append(bytes));
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        self.iter().for_each(|value| value.append(bytes));
    }
}

impl<T: Plain + ?Sized> Plain for &T {
    fn append(&self, bytes: &mut SmallVec<[u8; 32]>) {
        (**self).append(bytes);
    }
}

impl<T: Plain> From<T> for Info {
    fn from(value: T) -> Self {
        let mut bytes = SmallVec::new();
        value.append(&mut bytes);
        Self::Bytes(bytes)
    }
}

pub const fn version(major: u32, minor: u32) -> cl_version {
    major << 22 | minor << 12
}

/// The bytes of a `cl_name_version`. A name that is too long is cut short.
pub fn named_version(name: &str, version: cl_version) -> Vec<u8> {
    let mut bytes: Vec<_> = version
        .to_ne_bytes()
        .into_iter()
        .chain(name.bytes().take(CL_NAME_VERSION_MAX_NAME_SIZE - 1))
        .collect();
    bytes.resize(4 + CL_NAME_VERSION_MAX_NAME_SIZE, 0);
    bytes
}

impl Info {
    /// An array with no elements.
    pub const EMPTY: Self = Self::Bytes(SmallVec::new_const());

    /// # Safety
    /// The arguments must be the last three of a `clGet...Info` call.
    pub(super) unsafe fn deliver(self, room: usize, value: *mut c_void, size_out: *mut usize) -> Result<()> {
        let size = match &self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Scattered(blocks) => blocks.len() * size_of::<*mut u8>(),
            Self::Sizes(sizes) if value.is_null() => size_of_val(sizes),
            Self::Sizes(_) => (room / size_of::<usize>()).clamp(1, 3) * size_of::<usize>(),
        };
        require(value.is_null() || room >= size, CL_INVALID_VALUE)?;
        // SAFETY: `value` has room, and each pointer in it is null or has room for its block.
        unsafe {
            match self {
                _ if value.is_null() => {}
                Self::Bytes(bytes) => value.cast::<u8>().copy_from(bytes.as_ptr(), size),
                Self::Sizes(sizes) => value.cast::<u8>().copy_from(sizes.as_ptr().cast(), size),
                Self::Scattered(blocks) => {
                    for (index, block) in blocks.iter().enumerate() {
                        let target = value.cast::<*mut u8>().add(index).read_unaligned();
                        if !target.is_null() {
                            target.copy_from(block.as_ptr(), block.len());
                        }
                    }
                }
            }
            if !size_out.is_null() {
                size_out.write_unaligned(size);
            }
        }
        Ok(())
    }
}
