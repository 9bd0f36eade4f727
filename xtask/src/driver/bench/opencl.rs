//! The few OpenCL calls that the measurements make. The loader is opened at run time, so that the other
//! tasks build and run without one.

#![allow(unsafe_code)]

use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::kernels::{GROUP, ITEMS};

/// Calls a function that returns its error code, or with `create`, one that passes it out last.
macro_rules! call {
    (create $table:expr, $name:ident($($argument:expr),*)) => {{
        let mut code = CL_SUCCESS;
        let object = call!(raw $table, $name($($argument,)* &mut code));
        ensure!(code == CL_SUCCESS, "{} fails with {code}", stringify!($name));
        object
    }};
    (raw $table:expr, $name:ident($($argument:expr),*)) => {{
        let function = $table.$name.context(concat!("the driver lacks ", stringify!($name)))?;
        // SAFETY: each use passes live handles, and pointers to as many values as it says.
        unsafe { function($($argument),*) }
    }};
    ($table:expr, $name:ident($($argument:expr),*)) => {{
        let code = call!(raw $table, $name($($argument),*));
        ensure!(code == CL_SUCCESS, "{} fails with {code}", stringify!($name));
    }};
}

/// A queue on the first device, with an output and an input. It lasts as long as the process.
pub struct Session {
    table: &'static cl_icd_dispatch,
    context: cl_context,
    queue: cl_command_queue,
    buffers: [cl_mem; 2],
}

pub struct Program<'a> {
    session: &'a Session,
    kernel: cl_kernel,
}

/// The first platform, and its driver's functions.
fn platform() -> Result<(cl_platform_id, &'static cl_icd_dispatch)> {
    type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
    let mut platform = null_mut();
    // SAFETY: that is the function's type, a platform starts with its table, and the loader stays loaded.
    unsafe {
        let loader = Box::leak(Box::new(Library::new("libOpenCL.so.1").context("install an OpenCL loader")?));
        let code = loader.get::<GetPlatforms>(b"clGetPlatformIDs")?(1, &mut platform, null_mut());
        ensure!(code == CL_SUCCESS && !platform.is_null(), "the loader finds no platform");
        Ok((platform, *platform.cast()))
    }
}

impl Session {
    pub fn open(input: &[f32]) -> Result<Self> {
        let (platform, table) = platform()?;
        let mut device = null_mut();
        call!(table, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
        let context = call!(create table, clCreateContext(null(), 1, &device, None, null_mut()));
        let queue = call!(create table, clCreateCommandQueue(context, device, 0));
        let (size, values) = (size_of_val(input), input.as_ptr().cast_mut().cast());
        let buffer = || Ok(call!(create table, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values)));
        Ok(Self { table, context, queue, buffers: [buffer()?, buffer()?] })
    }

    /// The kernel `k` of `source`, with its arguments set.
    pub fn build(&self, source: &str) -> Result<Program<'_>> {
        let (table, mut text) = (self.table, source.as_ptr().cast());
        let program =
            call!(create table, clCreateProgramWithSource(self.context, 1, &mut text, &source.len()));
        call!(table, clBuildProgram(program, 0, null(), null(), None, null_mut()));
        let kernel = call!(create table, clCreateKernel(program, c"k".as_ptr()));
        call!(table, clReleaseProgram(program));
        for (index, buffer) in (0..).zip(&self.buffers) {
            call!(
                table,
                clSetKernelArg(kernel, index, size_of::<cl_mem>(), std::ptr::from_ref(buffer).cast())
            );
        }
        Ok(Program { session: self, kernel })
    }

    pub fn read(&self) -> Result<Vec<f32>> {
        let mut output = vec![0.0; ITEMS];
        let (buffer, size, values) = (self.buffers[0], size_of_val(&output[..]), output.as_mut_ptr().cast());
        call!(
            self.table,
            clEnqueueReadBuffer(self.queue, buffer, CL_TRUE, 0, size, values, 0, null(), null_mut())
        );
        Ok(output)
    }

    pub fn finish(&self) -> Result<()> {
        call!(self.table, clFinish(self.queue));
        Ok(())
    }
}

impl Program<'_> {
    pub fn launch(&self, items: usize) -> Result<()> {
        let Self { session: Session { table, queue, .. }, kernel } = *self;
        call!(
            table,
            clEnqueueNDRangeKernel(*queue, kernel, 1, null(), &items, &GROUP, 0, null(), null_mut())
        );
        Ok(())
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the kernel's one reference.
        self.session.table.clReleaseKernel.inspect(|release| unsafe { _ = release(self.kernel) });
    }
}
