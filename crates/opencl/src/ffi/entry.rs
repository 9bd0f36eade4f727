//! Makes C functions out of Rust ones.
//!
//! OpenCL's functions have five shapes, which differ in their last arguments. Each trait here adds
//! those to a Rust function, converts the others with [`FromC`] in order, and catches panics. The
//! result has the exact type of a field of the dispatch table, so the compiler checks every signature.

use super::{Destructors, Handles, Info, Out, Raw};
use crate::error::{Error, Result};
use crate::log;
use crate::queue::Event;
use opencl_sys::{CL_OUT_OF_RESOURCES, CL_SUCCESS, cl_int, cl_uint};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A parameter, and the C type that it is made from.
pub trait FromC: Sized {
    type C;

    /// # Safety
    /// `raw` must be an argument of an OpenCL call that keeps to the specification's contract.
    unsafe fn from_c(raw: Self::C) -> Result<Self>;
}

/// The result of a function that returns a pointer, and its error code.
pub trait IntoC {
    fn into_c(self) -> (Raw, cl_int);
}

/// An argument that is not looked at.
pub struct Ignored<C>(PhantomData<C>);

impl<C> FromC for Ignored<C> {
    type C = C;

    unsafe fn from_c(_: C) -> Result<Self> {
        Ok(Self(PhantomData))
    }
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl FromC for $ty {
            type C = Self;

            unsafe fn from_c(raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }
    )*};
}

numbers!(i32, u32, u64, usize);

impl FromC for bool {
    type C = cl_uint;

    unsafe fn from_c(raw: cl_uint) -> Result<Self> {
        Ok(raw != 0)
    }
}

/// The last three arguments of a `clEnqueue...` call.
pub struct Order {
    pub count: cl_uint,
    pub waits: Handles<Event>,
    pub event: Out<Raw>,
}

impl Order {
    /// For the functions that lack some of the three.
    pub fn new(count: cl_uint, waits: Option<Handles<Event>>, event: Option<Out<Raw>>) -> Result<Self> {
        // SAFETY: null pointers promise nothing.
        let (no_waits, no_event) =
            unsafe { (Handles::from_c(std::ptr::null())?, Out::from_c(std::ptr::null_mut())?) };
        Ok(Self { count, waits: waits.unwrap_or(no_waits), event: event.unwrap_or(no_event) })
    }

    unsafe fn from_c(count: cl_uint, waits: *const Raw, event: *mut Raw) -> Result<Self> {
        // SAFETY: the caller passes an OpenCL call's arguments.
        unsafe { Ok(Self { count, waits: Handles::from_c(waits)?, event: Out::from_c(event)? }) }
    }
}

/// Calls `body` with the function whose type is `F`.
fn run<F: Copy, R>(body: impl FnOnce(F) -> Result<R>) -> Result<R> {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` has no bytes, and the table was made from a value of it, which may be copied.
    let function = unsafe { std::mem::zeroed() };
    let result = catch_unwind(AssertUnwindSafe(|| body(function))).unwrap_or(Err(Error(CL_OUT_OF_RESOURCES)));
    if log::enabled(log::FAILURES) {
        trace(std::any::type_name::<F>(), result.as_ref().err());
    }
    Destructors::call_scheduled();
    result
}

fn trace(function: &str, error: Option<&Error>) {
    let name = function.replace(concat!(env!("CARGO_CRATE_NAME"), "::"), "");
    match error {
        Some(Error(code)) => log::always(format_args!("{name} fails with {code}")),
        None => log::at(log::CALLS, format_args!("{name}")),
    }
}

fn code(result: Result<()>) -> cl_int {
    result.map_or_else(|error| error.0, |()| CL_SUCCESS)
}

unsafe fn pointer(result: Result<impl IntoC>, code_out: *mut cl_int) -> Raw {
    let (raw, code) = result.map_or_else(|error| (std::ptr::null_mut(), error.0), IntoC::into_c);
    if !code_out.is_null() {
        // SAFETY: the caller passes an `errcode_ret`.
        unsafe { code_out.write_unaligned(code) };
    }
    raw
}

macro_rules! shapes {
    ($($(#[$doc:meta])* $shape:ident::$method:ident;)*) => {$(
        $(#[$doc])*
        pub trait $shape<Parameters> {
            type C;
            fn $method(self) -> Option<Self::C>;
        }
    )*};
}

shapes! {
    /// Returns an error code.
    Status::status;
    /// Returns a pointer, and its code through `errcode_ret`.
    Create::create;
    /// Answers through `param_value_size`, `param_value` and `param_value_size_ret`.
    Query::query;
    /// Ends with a wait list and an event.
    Command::command;
    /// Ends with a wait list, an event and `errcode_ret`, and returns a pointer.
    Map::map_command;
}

/// A C function that does nothing but fail with `CODE`, for a feature that the driver does not have.
pub trait Refuse: Sized {
    fn refuse<const CODE: cl_int>() -> Option<Self>;
}

/// Implements one shape for one number of parameters. `$body` sees the Rust function as `$f`.
macro_rules! shape {
    ($shape:ident::$method:ident, [$($a:ident: $A:ident)*], $(<$R:ident>)? Fn($($extra:ty)?) -> $rust:ty,
     |$f:ident $(, $tail:ident: $Tail:ty)*| -> $c:ty $body:block $finish:expr) => {
        impl<F: Copy + Fn($($A,)* $($extra)?) -> Result<$rust>, $($R: IntoC,)? $($A: FromC),*> $shape<($($A,)*)> for F {
            type C = unsafe extern "C" fn($($A::C,)* $($Tail),*) -> $c;

            fn $method(self) -> Option<Self::C> {
                unsafe extern "C" fn entry<F: Copy + Fn($($A,)* $($extra)?) -> Result<$rust>, $($R: IntoC,)? $($A: FromC),*>(
                    $($a: $A::C,)* $($tail: $Tail),*
                ) -> $c {
                    #[allow(unused_unsafe, clippy::redundant_closure_call)]
                    // SAFETY: these are the arguments of an OpenCL call.
                    unsafe {
                        $finish(run(|$f: F| {
                            $(let $a = $A::from_c($a)?;)*
                            $body
                        }))
                    }
                }
                Some(entry::<F, $($R,)? $($A),*>)
            }
        }
    };
}

macro_rules! arities {
    () => { arities!(@each); };
    ($first:ident: $First:ident $($a:ident: $A:ident)*) => {
        arities!(@each $first: $First $($a: $A)*);
        arities!($($a: $A)*);
    };
    (@each $($a:ident: $A:ident)*) => {
        shape!(Status::status, [$($a: $A)*], Fn() -> (), |f| -> cl_int { f($($a),*) } code);
        shape!(Create::create, [$($a: $A)*], <R> Fn() -> R, |f, code_out: *mut cl_int| -> Raw {
            f($($a),*)
        } |result| pointer(result, code_out));
        shape!(Query::query, [$($a: $A)*], Fn() -> Info, |f, room: usize, value: *mut c_void, size: *mut usize| -> cl_int {
            f($($a),*)?.deliver(room, value, size)
        } code);
        shape!(Command::command, [$($a: $A)*], Fn(Order) -> (), |f, count: cl_uint, waits: *const Raw, event: *mut Raw| -> cl_int {
            f($($a,)* Order::from_c(count, waits, event)?)
        } code);
        shape!(Map::map_command, [$($a: $A)*], <R> Fn(Order) -> R,
            |f, count: cl_uint, waits: *const Raw, event: *mut Raw, code_out: *mut cl_int| -> Raw {
                f($($a,)* Order::from_c(count, waits, event)?)
            } |result| pointer(result, code_out));

        impl<$($A),*> Refuse for unsafe extern "C" fn($($A),*) -> cl_int {
            fn refuse<const CODE: cl_int>() -> Option<Self> {
                extern "C" fn entry<const CODE: cl_int, $($A),*>($(_: $A),*) -> cl_int {
                    CODE
                }
                Some(entry::<CODE, $($A),*>)
            }
        }

        impl<$($A),*> Refuse for unsafe extern "C" fn($($A,)* *mut cl_int) -> Raw {
            fn refuse<const CODE: cl_int>() -> Option<Self> {
                unsafe extern "C" fn entry<const CODE: cl_int, $($A),*>($(_: $A,)* code_out: *mut cl_int) -> Raw {
                    // SAFETY: the last argument is an `errcode_ret`.
                    unsafe { pointer(Err::<super::HostPtr, _>(Error(CODE)), code_out) }
                }
                Some(entry::<CODE, $($A),*>)
            }
        }
    };
}

arities!(a: A b: B c: C d: D e: E g: G h: H i: I j: J k: K l: L);
