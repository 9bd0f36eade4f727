//! Runs OpenCL SPIR-V or SPIR bitcode on the first device of an OpenCL loader's first platform.
//!
//! The process is short-lived, so nothing is released.

// This module is the boundary with OpenCL.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use opencl_sys::*;
use spiracl::cases::{Kind, Outcome, Test};
use spiracl::options::{Format, Target};
use spiracl::reflection::Filter;
use spiracl::runtime::{ImageDescription, ImageKind};
use spiracl::{Compiler, Options, Source};

use crate::Runner;

type Handle = *mut c_void;

/// Calls a function of the loader, given each argument with the type that OpenCL declares for it.
macro_rules! call {
    ($runtime:expr, $name:ident($($argument:expr => $ty:ty),*) -> $result:ty) => {
        // SAFETY: the types are those of the function's declaration, and each pointer is null where that is
        // allowed, an object that OpenCL gave, or to live memory of the size that goes with it.
        unsafe { $runtime.library.get::<unsafe extern "C" fn($($ty),*) -> $result>(stringify!($name).as_bytes())?($($argument),*) }
    };
}

/// A function that returns a status.
macro_rules! command {
    ($runtime:expr, $name:ident($($arguments:tt)*)) => {{
        let status = call!($runtime, $name($($arguments)*) -> cl_int);
        ensure!(status == CL_SUCCESS, "{} gave {status}", stringify!($name));
    }};
}

/// A function that returns an object, and its status through one more argument.
macro_rules! create {
    ($runtime:expr, $name:ident($($arguments:tt)*)) => {{
        let mut status = CL_SUCCESS;
        let object = call!($runtime, $name($($arguments)*, &mut status => *mut cl_int) -> Handle);
        ensure!(status == CL_SUCCESS, "{} gave {status}", stringify!($name));
        object
    }};
}

mod scenes;

pub struct Runtime {
    // Runtimes leave threads behind, which must not outlive their code.
    library: &'static Library,
    device: Handle,
    context: Handle,
    queue: Handle,
    extensions: String,
    /// The options of the runtime's own compiler, if that is to build the source.
    own_compiler: Option<CString>,
    unoptimised: bool,
}

/// Room for a list of extensions or a build log.
fn text_buffer() -> Vec<u8> {
    vec![0; 1 << 20]
}

fn text(buffer: &[u8]) -> String {
    String::from_utf8_lossy(buffer).trim_end_matches('\0').into()
}

impl Runtime {
    pub fn open(loader: &Path, own_compiler: Option<&str>, unoptimised: bool) -> Result<Self> {
        // SAFETY: the caller names an OpenCL loader, whose initialisers are sound.
        let library = Box::leak(Box::new(unsafe { Library::new(loader) }?));
        let mut runtime = Self {
            library,
            device: null_mut(),
            context: null_mut(),
            queue: null_mut(),
            extensions: String::new(),
            own_compiler: own_compiler.map(CString::new).transpose()?,
            unoptimised,
        };
        let (mut platform, mut extensions) = (null_mut(), text_buffer());
        command!(runtime, clGetPlatformIDs(1 => u32, &mut platform => *mut Handle, null_mut() => *mut u32));
        command!(runtime, clGetDeviceIDs(platform => Handle, CL_DEVICE_TYPE_ALL => u64, 1 => u32,
            &mut runtime.device => *mut Handle, null_mut() => *mut u32));
        command!(runtime, clGetDeviceInfo(runtime.device => Handle, CL_DEVICE_EXTENSIONS => u32,
            extensions.len() => usize, extensions.as_mut_ptr() => *mut u8, null_mut() => *mut usize));
        runtime.context = create!(runtime, clCreateContext(null() => *const isize, 1 => u32,
            &runtime.device => *const Handle, null_mut() => Handle, null_mut() => Handle));
        runtime.queue = create!(runtime, clCreateCommandQueue(runtime.context => Handle,
            runtime.device => Handle, 0 => u64));
        Ok(Self { extensions: text(&extensions), ..runtime })
    }

    fn build(&self, source: &Source, options: &Options) -> Result<Handle> {
        if let Some(flags) = &self.own_compiler {
            let text = CString::new(&*source.text)?;
            let program = create!(self, clCreateProgramWithSource(self.context => Handle, 1 => u32,
                &text.as_ptr() => *const *const c_char, null() => *const usize));
            return self.finish(program, flags);
        }
        let is_spir = options.target == Target::Spir;
        let format = if is_spir { Format::LlvmBitcode } else { Format::Spirv };
        let code = Compiler::new(options.clone()).emit(vec![source.clone()], format)?.bytes;
        let program = if is_spir {
            create!(self, clCreateProgramWithBinary(self.context => Handle, 1 => u32,
                &self.device => *const Handle, &code.len() => *const usize,
                &code.as_ptr() => *const *const u8, null_mut() => *mut cl_int))
        } else {
            create!(self, clCreateProgramWithIL(self.context => Handle, code.as_ptr() => *const u8,
                code.len() => usize))
        };
        // Only from OpenCL C 2.0 on may work-groups differ in size.
        let flags = match () {
            () if is_spir => c"-x spir -spir-std=1.2",
            () if options.non_uniform_work_groups() => c"-cl-std=CL3.0",
            () => c"",
        };
        self.finish(program, flags)
    }

    fn finish(&self, program: Handle, flags: &CStr) -> Result<Handle> {
        let more = if self.unoptimised { " -cl-opt-disable" } else { "" };
        let flags = CString::new([flags.to_bytes(), more.as_bytes()].concat())?;
        let status = call!(self, clBuildProgram(program => Handle, 0 => u32, null() => *const Handle,
            flags.as_ptr() => *const c_char, null_mut() => Handle, null_mut() => Handle) -> cl_int);
        let mut log = text_buffer();
        command!(self, clGetProgramBuildInfo(program => Handle, self.device => Handle,
            CL_PROGRAM_BUILD_LOG => u32, log.len() => usize, log.as_mut_ptr() => *mut u8,
            null_mut() => *mut usize));
        ensure!(status == CL_SUCCESS, "clBuildProgram gave {status}\n{}", text(&log));
        Ok(program)
    }

    fn image(&self, description: &ImageDescription, contents: &[u8]) -> Result<Handle> {
        let ImageDescription { kind, format, size } = *description;
        let [x, y, z] = size.map(|extent| extent as usize);
        let (image_type, image_array_size) = match kind {
            ImageKind::Line => (CL_MEM_OBJECT_IMAGE1D, 0),
            ImageKind::LineArray => (CL_MEM_OBJECT_IMAGE1D_ARRAY, y),
            ImageKind::Buffer => (CL_MEM_OBJECT_IMAGE1D_BUFFER, 0),
            ImageKind::Plane => (CL_MEM_OBJECT_IMAGE2D, 0),
            ImageKind::PlaneArray => (CL_MEM_OBJECT_IMAGE2D_ARRAY, z),
            ImageKind::Volume => (CL_MEM_OBJECT_IMAGE3D, 0),
        };
        let (buffer, flags, pixels) = match kind {
            ImageKind::Buffer => (self.buffer(contents)?, 0, null()),
            _ => (null_mut(), CL_MEM_COPY_HOST_PTR, contents.as_ptr()),
        };
        let format = cl_image_format {
            image_channel_order: format.order as u32,
            image_channel_data_type: format.data_type as u32,
        };
        let description = cl_image_desc {
            image_type,
            image_width: x,
            image_height: y,
            image_depth: z,
            image_array_size,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer,
        };
        Ok(create!(self, clCreateImage(self.context => Handle, flags => u64,
            &format => *const cl_image_format, &description => *const cl_image_desc, pixels => *const u8)))
    }

    fn buffer(&self, contents: &[u8]) -> Result<Handle> {
        Ok(create!(self, clCreateBuffer(self.context => Handle, CL_MEM_COPY_HOST_PTR => u64,
            contents.len() => usize, contents.as_ptr() => *const u8)))
    }

    fn set(&self, kernel: Handle, index: usize, size: usize, value: *const u8) -> Result<()> {
        command!(self, clSetKernelArg(kernel => Handle, index as u32 => u32, size => usize,
            value => *const u8));
        Ok(())
    }

    fn test(&self, program: Handle, test: &Test) -> Result<Outcome> {
        let name = CString::new(test.settings.kernel.as_deref().context("there is no kernel_name")?)?;
        let kernel = create!(self, clCreateKernel(program => Handle, name.as_ptr() => *const c_char));
        let mut objects: Vec<(usize, &Kind, Handle, Vec<u8>)> = Vec::new();
        for (index, kind, contents) in test.arguments() {
            let object = match kind {
                Kind::Value(bytes) => {
                    self.set(kernel, index, bytes.len(), bytes.as_ptr())?;
                    continue;
                }
                // It is local memory of that size, unless the parameter takes only a buffer.
                Kind::Null(size) if self.set(kernel, index, *size, null()).is_ok() => continue,
                Kind::Null(_) => null_mut(),
                Kind::Buffer(_) => self.buffer(&contents)?,
                &Kind::Within { whole, offset, size } => {
                    let found = objects.iter().find(|(index, ..)| *index == whole);
                    let &(_, _, buffer, _) = found.context("a buffer is within no earlier one")?;
                    create!(self, clCreateSubBuffer(buffer => Handle, 0 => u64,
                        CL_BUFFER_CREATE_TYPE_REGION => u32, &[offset, size] => *const [usize; 2]))
                }
                Kind::Image(_, description) => self.image(description, &contents)?,
                Kind::Sampler(mask) => {
                    let addressing = CL_ADDRESS_NONE + mask.addressing() as u32 / 2;
                    let filter =
                        if mask.filter() == Filter::Linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
                    create!(self, clCreateSampler(self.context => Handle, mask.normalized().into() => u32,
                        addressing => u32, filter => u32))
                }
            };
            self.set(kernel, index, size_of::<Handle>(), (&raw const object).cast())?;
            objects.push((index, kind, object, contents));
        }
        let range = test.settings.range();
        let [offset, global, local] = [range.offset, range.global, range.local.unwrap_or_default()]
            .map(|sizes| sizes.map(|size| size as usize));
        let local = if range.local.is_some() { local.as_ptr() } else { null() };
        command!(self, clEnqueueNDRangeKernel(self.queue => Handle, kernel => Handle,
            range.dimensions => u32, offset.as_ptr() => *const usize, global.as_ptr() => *const usize,
            local => *const usize, 0 => u32, null_mut() => Handle, null_mut() => Handle));
        command!(self, clFinish(self.queue => Handle));
        test.check(|wanted| {
            let (_, kind, object, contents) =
                objects.iter().find(|(index, ..)| *index == wanted).context("an output is no buffer")?;
            let mut result = contents.clone();
            if let Kind::Image(_, description) = kind {
                let (origin, region) = ([0usize; 3], description.size.map(|extent| extent as usize));
                command!(self, clEnqueueReadImage(self.queue => Handle, *object => Handle, CL_TRUE => u32,
                    origin.as_ptr() => *const usize, region.as_ptr() => *const usize, 0 => usize,
                    0 => usize, result.as_mut_ptr() => *mut u8, 0 => u32, null_mut() => Handle,
                    null_mut() => Handle));
            } else {
                command!(self, clEnqueueReadBuffer(self.queue => Handle, *object => Handle, CL_TRUE => u32,
                    0 => usize, result.len() => usize, result.as_mut_ptr() => *mut u8, 0 => u32,
                    null_mut() => Handle, null_mut() => Handle));
            }
            Ok(result)
        })
    }
}

impl Runner for Runtime {
    fn has(&self, extension: &str) -> bool {
        extension.starts_with("__opencl_c_") || self.extensions.split(' ').any(|known| known == extension)
    }

    fn run(&self, source: &Source, options: &Options, tests: &[Test]) -> Result<Vec<Outcome>> {
        let program = self.build(source, options)?;
        Ok(tests.iter().map(|test| self.test(program, test).unwrap_or_else(Outcome::from)).collect())
    }
}
