//! OpenCL's objects: reference-counted Rust values behind the header that an ICD loader expects.
//!
//! The application's references are counted apart from the driver's own, so that queued work keeps
//! an object alive without the application seeing it.

use super::entry::{FromC, IntoC};
use super::pointer::In;
use super::table::TABLE;
use crate::error::{Error, OrCode, Result};
use opencl_sys::{cl_int, cl_uint};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

/// Any of `cl_context`, `cl_mem` and the rest.
pub type Raw = *mut c_void;

/// A kind of OpenCL object.
pub trait Kind: Send + Sync + 'static {
    /// The error for a handle that is not one. No two kinds share it, so it also tags their objects.
    const INVALID: cl_int;

    /// Called when the object is about to be freed, with the handle that it had.
    fn destroy(&mut self, _handle: Raw) {}
}

#[repr(C)]
struct Header {
    table: &'static super::table::Table,
    tag: cl_int,
    references: AtomicU32,
}

#[repr(C)]
struct Object<T: Kind> {
    header: Header,
    value: T,
}

impl<T: Kind> Drop for Object<T> {
    fn drop(&mut self) {
        let handle = std::ptr::from_mut(self).cast();
        self.value.destroy(handle);
        // SAFETY: the pointer is to a live field. Being volatile, the write outlasts the object and
        // catches most uses of a released handle.
        unsafe { (&raw mut self.header.tag).write_volatile(0) };
    }
}

/// One of the driver's references to an object.
pub struct Ref<T: Kind>(Arc<Object<T>>);

/// A reference that does not keep its object alive.
pub struct WeakRef<T: Kind>(Weak<Object<T>>);

impl<T: Kind> Ref<T> {
    pub fn new(value: T) -> Self {
        let header = Header { table: &TABLE, tag: T::INVALID, references: AtomicU32::new(0) };
        Self(Arc::new(Object { header, value }))
    }

    /// The handle, for which the application gets no reference.
    pub fn raw(&self) -> Raw {
        Arc::as_ptr(&self.0).cast_mut().cast()
    }

    /// The handle, with a reference that the application must release.
    pub fn give(self) -> Raw {
        self.0.header.references.fetch_add(1, Ordering::Relaxed);
        Arc::into_raw(self.0).cast_mut().cast()
    }

    /// How many references the application has.
    pub fn references(&self) -> cl_uint {
        self.0.header.references.load(Ordering::Relaxed)
    }

    pub fn downgrade(&self) -> WeakRef<T> {
        WeakRef(Arc::downgrade(&self.0))
    }
}

impl<T: Kind> WeakRef<T> {
    pub fn upgrade(&self) -> Option<Ref<T>> {
        self.0.upgrade().map(Ref)
    }
}

pub fn retain<T: Kind>(object: Ref<T>) -> Result<()> {
    object.give();
    Ok(())
}

pub fn release<T: Kind>(object: Ref<T>) -> Result<()> {
    let references = &object.0.header.references;
    references
        .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1))
        .ok()
        .or_code(T::INVALID)?;
    // SAFETY: each counted reference is one that `give` leaked, and this takes it back.
    unsafe { Arc::decrement_strong_count(Arc::as_ptr(&object.0)) };
    Ok(())
}

impl<T: Kind> Clone for Ref<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Kind> Clone for WeakRef<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Kind> PartialEq for Ref<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Kind> std::ops::Deref for Ref<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.value
    }
}

/// A handle from the application that has not been checked yet.
pub struct Handle<T>(Raw, PhantomData<T>);

impl<T: Kind> Handle<T> {
    pub(super) fn new(raw: Raw) -> Self {
        Self(raw, PhantomData)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn get(&self) -> Result<Ref<T>> {
        // SAFETY: a handle is null or an object of some driver, and all of those start with a table's
        // address. The tag is read only from one of ours, and says which type it is.
        unsafe {
            let ours = !self.is_null()
                && self.0.cast::<*const ()>().read_unaligned() == std::ptr::from_ref(&*TABLE).cast();
            if !ours || (*self.0.cast::<Header>()).tag != T::INVALID {
                return Err(Error(T::INVALID));
            }
            let object = self.0.cast::<Object<T>>();
            Arc::increment_strong_count(object);
            Ok(Ref(Arc::from_raw(object)))
        }
    }
}

/// An array of handles from the application.
pub struct Handles<T>(In<Raw>, PhantomData<T>);

impl<T: Kind> Handles<T> {
    /// `invalid` is the error if the array is null and `count` is not zero, or the other way round.
    pub fn get<C: FromIterator<Ref<T>>>(&self, count: cl_uint, invalid: cl_int) -> Result<C> {
        self.0.list(count).or_code(invalid)?.iter().map(|&raw| Handle::new(raw).get()).collect()
    }
}

impl<T: Kind> FromC for Ref<T> {
    type C = Raw;

    unsafe fn from_c(raw: Raw) -> Result<Self> {
        Handle::new(raw).get()
    }
}

impl<T: Kind> FromC for Handle<T> {
    type C = Raw;

    unsafe fn from_c(raw: Raw) -> Result<Self> {
        Ok(Self::new(raw))
    }
}

impl<T: Kind> FromC for Handles<T> {
    type C = *const Raw;

    unsafe fn from_c(raw: *const Raw) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        Ok(Self(unsafe { In::from_c(raw) }?, PhantomData))
    }
}

impl<T: Kind> IntoC for Ref<T> {
    fn into_c(self) -> (Raw, cl_int) {
        (self.give(), opencl_sys::CL_SUCCESS)
    }
}

/// `clLinkProgram` returns a program even when it fails, for the sake of its log.
impl<T: Kind> IntoC for (Ref<T>, Result<()>) {
    fn into_c(self) -> (Raw, cl_int) {
        (self.0.give(), self.1.map_or_else(|error| error.0, |()| opencl_sys::CL_SUCCESS))
    }
}
