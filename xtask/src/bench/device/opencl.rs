//! The OpenCL calls that the measurements make. A driver is opened by its file, with no loader between.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::ptr::{from_ref, null, null_mut};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;

use super::case::Range;
use super::data::{Array, Scalar};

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

/// A queue on a driver's first device. It lasts as long as the process, and so does its memory.
pub struct Session {
    table: &'static cl_icd_dispatch,
    device: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
}

pub struct Memory {
    handle: cl_mem,
    pub size: usize,
    /// The sides of an image.
    region: Option<[usize; 3]>,
}

pub enum Code<'a> {
    Source { text: &'a [u8], flags: &'a str },
    Binary(&'a [u8]),
}

pub struct Kernel<'a> {
    session: &'a Session,
    handle: cl_kernel,
}

/// A driver's first platform, and its functions.
fn platform(driver: &Path) -> Result<(cl_platform_id, &'static cl_icd_dispatch)> {
    type GetPlatforms = unsafe extern "C" fn(cl_uint, *mut cl_platform_id, *mut cl_uint) -> cl_int;
    type GetAddress = unsafe extern "C" fn(*const c_char) -> Option<GetPlatforms>;
    let mut platform = null_mut();
    // SAFETY: those are the functions' types, a platform starts with its table, and the driver stays loaded.
    unsafe {
        let library = Box::leak(Box::new(Library::new(driver)?));
        let address = library.get::<GetAddress>(b"clGetExtensionFunctionAddress")?;
        let list = address(c"clIcdGetPlatformIDsKHR".as_ptr()).context("it is no installable driver")?;
        ensure!(
            list(1, &mut platform, null_mut()) == CL_SUCCESS && !platform.is_null(),
            "it has no platform"
        );
        Ok((platform, *platform.cast()))
    }
}

/// The CPU seconds of this process's threads, and of the children that it has waited for.
pub fn cpu_seconds() -> f64 {
    // SAFETY: zero is a valid value of each field, and each call fills in the one value.
    let (own, children) = unsafe {
        let (mut own, mut children) = (std::mem::zeroed(), std::mem::zeroed());
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut own);
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut children);
        (own, children)
    };
    let children =
        [children.ru_utime, children.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
    own.tv_sec as f64 + own.tv_nsec as f64 / 1e9 + children[0] + children[1]
}

impl Session {
    pub fn open(driver: &Path) -> Result<Self> {
        let (platform, table) = platform(driver)?;
        let mut device = null_mut();
        call!(table, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &mut device, null_mut()));
        let context = call!(create table, clCreateContext(null(), 1, &device, None, null_mut()));
        let queue = call!(create table, clCreateCommandQueue(context, device, 0));
        Ok(Self { table, device, context, queue })
    }

    fn device_info(&self, name: cl_device_info) -> Result<Vec<u8>> {
        let (mut bytes, mut size) = (vec![0u8; 1024], 0);
        call!(
            self.table,
            clGetDeviceInfo(self.device, name, bytes.len(), bytes.as_mut_ptr().cast(), &mut size)
        );
        bytes.truncate(size);
        Ok(bytes)
    }

    pub fn device_name(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.device_info(CL_DEVICE_NAME)?).trim_end_matches('\0').into())
    }

    pub fn is_gpu(&self) -> Result<bool> {
        Ok(u64::from(self.device_info(CL_DEVICE_TYPE)?[0]) & CL_DEVICE_TYPE_GPU != 0)
    }

    pub fn buffer(&self, size: usize) -> Result<Memory> {
        let handle =
            call!(create self.table, clCreateBuffer(self.context, CL_MEM_READ_WRITE, size, null_mut()));
        Ok(Memory { handle, size, region: None })
    }

    pub fn allocate(&self, array: &Array) -> Result<Memory> {
        let [width, height] = array.extent[..] else { return self.buffer(array.size()) };
        let format = cl_image_format {
            image_channel_order: if array.channels == 4 { CL_RGBA } else { CL_R },
            image_channel_data_type: if array.scalar == Scalar::Float { CL_FLOAT } else { CL_UNORM_INT8 },
        };
        // SAFETY: zero is a valid value of each field.
        let mut shape: cl_image_desc = unsafe { std::mem::zeroed() };
        (shape.image_type, shape.image_width, shape.image_height) = (CL_MEM_OBJECT_IMAGE2D, width, height);
        let (table, flags) = (self.table, CL_MEM_READ_WRITE);
        let handle = call!(create table, clCreateImage(self.context, flags, &format, &shape, null_mut()));
        Ok(Memory { handle, size: array.size(), region: Some([width, height, 1]) })
    }

    pub fn write(&self, memory: &Memory, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() == memory.size);
        let (&Self { table, queue, .. }, &Memory { handle, size, region }) = (self, memory);
        let (from, origin, none) = (bytes.as_ptr().cast_mut().cast(), [0; 3], null_mut());
        if let Some(region) = &region {
            let (origin, region) = (origin.as_ptr(), region.as_ptr());
            call!(
                table,
                clEnqueueWriteImage(queue, handle, CL_TRUE, origin, region, 0, 0, from, 0, none, none)
            );
        } else {
            call!(table, clEnqueueWriteBuffer(queue, handle, CL_TRUE, 0, size, from, 0, none, none));
        }
        // A blocking write may return as soon as the bytes are staged.
        self.finish()
    }

    pub fn read(&self, memory: &Memory, bytes: &mut [u8]) -> Result<()> {
        ensure!(bytes.len() == memory.size);
        let (&Self { table, queue, .. }, &Memory { handle, size, region }) = (self, memory);
        let (into, origin, none) = (bytes.as_mut_ptr().cast(), [0; 3], null_mut());
        if let Some(region) = &region {
            let (origin, region) = (origin.as_ptr(), region.as_ptr());
            call!(
                table,
                clEnqueueReadImage(queue, handle, CL_TRUE, origin, region, 0, 0, into, 0, none, none)
            );
        } else {
            call!(table, clEnqueueReadBuffer(queue, handle, CL_TRUE, 0, size, into, 0, none, none));
        }
        Ok(())
    }

    /// A built program.
    pub fn build(&self, code: &Code) -> Result<cl_program> {
        let Self { table, context, device, .. } = *self;
        let (program, flags) = match *code {
            Code::Source { text, flags } => {
                let mut start = text.as_ptr().cast();
                (call!(create table, clCreateProgramWithSource(context, 1, &mut start, &text.len())), flags)
            }
            Code::Binary(bytes) => {
                let (mut start, size, none) = (bytes.as_ptr(), bytes.len(), null_mut());
                (
                    call!(create table, clCreateProgramWithBinary(context, 1, &device, &size, &mut start, none)),
                    "",
                )
            }
        };
        let flags = CString::new(flags)?;
        if call!(raw table, clBuildProgram(program, 0, null(), flags.as_ptr(), None, null_mut()))
            != CL_SUCCESS
        {
            let (mut log, mut size) = (vec![0u8; 1 << 20], 0);
            let (room, into) = (log.len(), log.as_mut_ptr().cast());
            call!(table, clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, room, into, &mut size));
            bail!("the build fails\n{}", String::from_utf8_lossy(&log[..size]));
        }
        Ok(program)
    }

    pub fn kernel(&self, code: &Code, name: &str) -> Result<Kernel<'_>> {
        let (program, name) = (self.build(code)?, CString::new(name)?);
        let handle = call!(create self.table, clCreateKernel(program, name.as_ptr()));
        call!(self.table, clReleaseProgram(program));
        Ok(Kernel { session: self, handle })
    }

    pub fn finish(&self) -> Result<()> {
        call!(self.table, clFinish(self.queue));
        Ok(())
    }
}

impl Kernel<'_> {
    fn set(&self, index: usize, size: usize, value: *const c_void) -> Result<()> {
        call!(self.session.table, clSetKernelArg(self.handle, index.try_into()?, size, value));
        Ok(())
    }

    pub fn set_value(&self, index: usize, bytes: &[u8]) -> Result<()> {
        self.set(index, bytes.len(), bytes.as_ptr().cast())
    }

    pub fn set_local(&self, index: usize, size: usize) -> Result<()> {
        self.set(index, size, null())
    }

    pub fn set_memory(&self, index: usize, memory: &Memory) -> Result<()> {
        self.set(index, size_of::<cl_mem>(), from_ref(&memory.handle).cast())
    }

    pub fn launch(&self, range: &Range) -> Result<()> {
        let Session { table, queue, .. } = *self.session;
        ensure!(range.local.as_ref().is_none_or(|local| local.len() == range.global.len()));
        let (rank, global) = (range.global.len() as cl_uint, range.global.as_ptr());
        let local = range.local.as_ref().map_or(null(), Vec::as_ptr);
        call!(
            table,
            clEnqueueNDRangeKernel(queue, self.handle, rank, null(), global, local, 0, null(), null_mut())
        );
        Ok(())
    }
}

impl Drop for Kernel<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the kernel's one reference.
        self.session.table.clReleaseKernel.inspect(|release| unsafe { _ = release(self.handle) });
    }
}
