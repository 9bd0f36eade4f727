//! A context with a queue, and short ways to make things in it.

pub use opencl_sys::*;
pub use std::ffi::c_void;
pub use std::ptr::{null, null_mut};

use opencl_sys::cl_icd::cl_icd_dispatch;
use std::ffi::CString;
use std::sync::LazyLock;

pub type Raw = *mut c_void;

pub fn platform() -> Raw {
    let mut platform = null_mut();
    assert_eq!(unsafe { spiracl_opencl::clIcdGetPlatformIDsKHR(1, &mut platform, null_mut()) }, CL_SUCCESS);
    platform
}

pub fn table() -> &'static cl_icd_dispatch {
    static PLATFORM: LazyLock<usize> = LazyLock::new(|| platform() as usize);
    unsafe { *(*PLATFORM as Raw).cast() }
}

/// The value that a function returns.
macro_rules! cl {
    ($name:ident($($argument:expr),*)) => {{
        let function = table().$name.unwrap();
        #[allow(unused_unsafe)]
        unsafe { function($($argument),*) }
    }};
}

/// A call that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(cl!($($call)*), CL_SUCCESS, stringify!($($call)*)) };
}

/// The result of a function that ends with `errcode_ret`, which is left out.
macro_rules! create {
    ($name:ident($($argument:expr),*)) => {{
        let mut code = 1;
        let object = cl!($name($($argument,)* &mut code));
        assert_eq!(object.is_null(), code != CL_SUCCESS);
        if code == CL_SUCCESS { Ok(object) } else { Err(code) }
    }};
}

/// The answer of a query, as a vector of `$ty`.
macro_rules! query {
    ($ty:ty: $name:ident($($argument:expr),*)) => {{
        let mut size = 0;
        ok!($name($($argument,)* 0, null_mut(), &mut size));
        let mut answer: Vec<$ty> = vec![unsafe { std::mem::zeroed() }; size / size_of::<$ty>()];
        ok!($name($($argument,)* size, answer.as_mut_ptr().cast(), null_mut()));
        answer
    }};
}

pub fn text(mut bytes: Vec<u8>) -> String {
    assert_eq!(bytes.pop(), Some(0));
    String::from_utf8(bytes).unwrap()
}

pub fn status(event: Raw) -> cl_int {
    query!(cl_int: clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS))[0]
}

pub fn set<T>(kernel: Raw, index: u32, value: T) -> cl_int {
    cl!(clSetKernelArg(kernel, index, size_of::<T>(), (&raw const value).cast()))
}

pub struct Session {
    pub context: Raw,
    pub device: Raw,
    pub queue: Raw,
}

unsafe impl Sync for Session {}

impl Session {
    pub fn new(properties: cl_command_queue_properties) -> Self {
        let context = create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_ALL, None, null_mut())).unwrap();
        let device = query!(Raw: clGetContextInfo(context, CL_CONTEXT_DEVICES))[0];
        Self { context, device, queue: create!(clCreateCommandQueue(context, device, properties)).unwrap() }
    }

    pub fn buffer(&self, values: &[i32]) -> Raw {
        create!(clCreateBuffer(
            self.context,
            CL_MEM_COPY_HOST_PTR,
            size_of_val(values),
            values.as_ptr().cast_mut().cast()
        ))
        .unwrap()
    }

    pub fn read(&self, buffer: Raw) -> Vec<i32> {
        let size = query!(usize: clGetMemObjectInfo(buffer, CL_MEM_SIZE))[0];
        let mut values = vec![0; size / 4];
        ok!(clEnqueueReadBuffer(
            self.queue,
            buffer,
            CL_TRUE,
            0,
            size,
            values.as_mut_ptr().cast(),
            0,
            null(),
            null_mut()
        ));
        values
    }

    pub fn source(&self, text: &str) -> Raw {
        create!(clCreateProgramWithSource(self.context, 1, &mut text.as_ptr().cast(), &text.len())).unwrap()
    }

    pub fn build(&self, program: Raw, options: &str) -> cl_int {
        let options = CString::new(options).unwrap();
        cl!(clBuildProgram(program, 0, null(), options.as_ptr(), None, null_mut()))
    }

    pub fn log(&self, program: Raw) -> String {
        text(query!(u8: clGetProgramBuildInfo(program, self.device, CL_PROGRAM_BUILD_LOG)))
    }

    /// The kernel `k` of a built program, with buffers as its first arguments.
    pub fn kernel_of(&self, program: Raw, buffers: &[Raw]) -> Raw {
        let kernel = create!(clCreateKernel(program, c"k".as_ptr())).unwrap();
        (0..).zip(buffers).for_each(|(index, &buffer)| assert_eq!(set(kernel, index, buffer), CL_SUCCESS));
        kernel
    }

    pub fn kernel(&self, source: &str, options: &str, buffers: &[Raw]) -> Raw {
        let program = self.source(source);
        assert_eq!(self.build(program, options), CL_SUCCESS, "{}", self.log(program));
        let kernel = self.kernel_of(program, buffers);
        ok!(clReleaseProgram(program));
        kernel
    }

    /// Launches `items` work-items after `waits`, and returns the event.
    pub fn launch(&self, kernel: Raw, items: usize, waits: &[Raw]) -> Raw {
        let (list, mut event) = (if waits.is_empty() { null() } else { waits.as_ptr() }, null_mut());
        ok!(clEnqueueNDRangeKernel(
            self.queue,
            kernel,
            1,
            null(),
            &items,
            null(),
            waits.len() as u32,
            list,
            &mut event
        ));
        event
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        cl!(clReleaseCommandQueue(self.queue));
        cl!(clReleaseContext(self.context));
    }
}
