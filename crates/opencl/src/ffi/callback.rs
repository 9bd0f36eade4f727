//! The application's functions.

use super::entry::FromC;
use super::{HostPtr, Raw};
use crate::error::{Result, require};
use opencl_sys::{CL_INVALID_VALUE, cl_int};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::ffi::{CString, c_char, c_void};
use std::mem::ManuallyDrop;

pub type ObjectNotify = unsafe extern "C" fn(Raw, *mut c_void);
pub type EventNotify = unsafe extern "C" fn(Raw, cl_int, *mut c_void);
pub type ContextNotify = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

/// A function or null, and once [`Callback::with`] has added it, the data to pass.
#[derive(Clone, Copy)]
pub struct Callback<F> {
    function: Option<F>,
    data: Option<HostPtr>,
}

impl<F> FromC for Callback<F> {
    type C = Option<F>;

    unsafe fn from_c(function: Option<F>) -> Result<Self> {
        Ok(Self { function, data: None })
    }
}

impl<F> Callback<F> {
    /// Data without a function is an error.
    pub fn with(self, data: HostPtr) -> Result<Self> {
        require(self.function.is_some() || data.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { data: Some(data), ..self })
    }

    pub fn required(self) -> Result<Self> {
        require(self.function.is_some(), CL_INVALID_VALUE).map(|()| self)
    }

    fn data(&self) -> *mut c_void {
        use super::entry::IntoC;
        self.data.map_or(std::ptr::null_mut(), |data| data.into_c().0)
    }
}

impl Callback<ObjectNotify> {
    pub fn call(&self, object: Raw) {
        // SAFETY: the application gave this function for this purpose.
        self.function.inspect(|function| unsafe { function(object, self.data()) });
    }
}

impl Callback<EventNotify> {
    pub fn call(&self, event: Raw, status: cl_int) {
        // SAFETY: the application gave this function for this purpose.
        self.function.inspect(|function| unsafe { function(event, status, self.data()) });
    }
}

impl Callback<ContextNotify> {
    pub fn call(&self, message: &str) {
        let message = CString::new(message).unwrap_or_default();
        // SAFETY: the application gave this function for this purpose.
        self.function
            .inspect(|function| unsafe { function(message.as_ptr(), std::ptr::null(), 0, self.data()) });
    }
}

type Calls = Vec<(Callback<ObjectNotify>, Raw)>;

thread_local! {
    /// The destructor callbacks that this thread owes. It is empty between calls, and needs no destructor
    /// of its own, so it still works for a host that releases objects as it exits.
    static DUE: RefCell<ManuallyDrop<Calls>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// What to call when an object is freed. That can happen under any of the driver's locks, so the calls
/// are put off until the thread leaves the driver.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Callback<ObjectNotify>>>);

impl Destructors {
    pub fn add(&self, callback: Callback<ObjectNotify>, data: HostPtr) -> Result<()> {
        self.0.lock().push(callback.required()?.with(data)?);
        Ok(())
    }

    /// The last to be added is called first.
    pub fn schedule(&mut self, object: Raw) {
        let calls = self.0.get_mut().iter().rev().map(|&callback| (callback, object));
        DUE.with_borrow_mut(|due| due.extend(calls));
    }

    /// Makes the calls that this thread has scheduled. It must hold no lock.
    pub fn call_scheduled() {
        for (callback, object) in DUE.with_borrow_mut(|due| std::mem::take(&mut **due)) {
            callback.call(object);
        }
    }
}
