//! clspv's C API, as `include/spiracl.h` declares it.

#![allow(unsafe_code, reason = "this crate is the boundary with C")]

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::{panic, ptr, slice};

use spiracl::options::{Format, Invocation, Product};
use spiracl::{Compiler, Error, Report, Source};

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut c_void;
}

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClspvError {
    Success,
    OutOfHostMemory,
    InvalidArgument,
    Error,
}

/// Compiles and links `program_count` sources.
///
/// # Safety
///
/// Each pointer must be null, or valid as the header describes.
#[unsafe(export_name = "clspvCompileFromSourcesString")]
pub unsafe extern "C" fn compile_from_sources_string(
    program_count: usize,
    program_sizes: *const usize,
    programs: *const *const c_char,
    options: *const c_char,
    output_binary: Option<&mut MaybeUninit<*mut c_char>>,
    output_binary_size: Option<&mut MaybeUninit<usize>>,
    output_log: Option<&mut MaybeUninit<*mut c_char>>,
) -> ClspvError {
    // Clearing these first lets the caller free them whatever happens.
    let output_binary = output_binary.map(|place| place.write(ptr::null_mut()));
    let output_binary_size = output_binary_size.map(|place| place.write(0));
    let output_log = output_log.map(|place| place.write(ptr::null_mut()));
    let (Some(output_binary), Some(output_binary_size)) = (output_binary, output_binary_size) else {
        return ClspvError::InvalidArgument;
    };
    if programs.is_null() || program_count == 0 {
        return ClspvError::InvalidArgument;
    }
    // SAFETY: both arrays have `program_count` elements, and the texts are as long as the sizes say.
    let Some(sources) = (unsafe { read_sources(program_count, program_sizes, programs) }) else {
        return ClspvError::Error;
    };
    // SAFETY: the options are null or a C string.
    let options = if options.is_null() { c"" } else { unsafe { CStr::from_ptr(options) } };

    let outcome = panic::catch_unwind(|| compile(sources, options));
    let outcome = outcome.unwrap_or_else(|_| Err(Error::new("internal error: this is a bug in spiracl")));
    let (binary, reports) = match outcome {
        Ok((binary, warnings)) => (Some(binary), warnings),
        Err(error) => (None, error.diagnostics),
    };
    if let Some(output_log) = output_log.filter(|_| !reports.is_empty()) {
        let log: String = reports.iter().map(|report| report.render(false)).collect();
        let Some(copy) = copy_for_c(log.as_bytes()) else { return ClspvError::OutOfHostMemory };
        *output_log = copy;
    }
    let Some(binary) = binary else { return ClspvError::Error };
    let Some(copy) = copy_for_c(&binary) else { return ClspvError::OutOfHostMemory };
    (*output_binary, *output_binary_size) = (copy, binary.len());
    ClspvError::Success
}

/// The sources, unless one is null.
///
/// # Safety
///
/// `texts`, and `sizes` unless it is null, must have `count` elements. Each text must be null, as long as its
/// size, or a C string where that is zero.
unsafe fn read_sources(
    count: usize,
    sizes: *const usize,
    texts: *const *const c_char,
) -> Option<Vec<Source>> {
    let read = |index| {
        // SAFETY: the caller promises all of this.
        let text = unsafe {
            let size = if sizes.is_null() { 0 } else { *sizes.add(index) };
            match *texts.add(index) {
                text if text.is_null() => return None,
                text if size == 0 => CStr::from_ptr(text).to_bytes(),
                text => slice::from_raw_parts(text.cast(), size),
            }
        };
        Some(Source::new(if count == 1 { "source".into() } else { format!("source{index}") }, text))
    };
    (0..count).map(read).collect()
}

fn compile(sources: Vec<Source>, options: &CStr) -> Result<(Vec<u8>, Vec<Report>), Error> {
    let invocation: Invocation =
        options.to_str().map_err(|_| Error::new("the options are not UTF-8"))?.parse()?;
    let Invocation { product, write_dependencies, ref inputs, ref output, query, .. } = invocation;
    let names_files = write_dependencies || !inputs.is_empty() || output.is_some();
    if names_files || query.is_some() || !matches!(product, Product::Binary | Product::CList) {
        return Err(Error::new("the C API takes build options and '--output-format', but no files"));
    }
    let (format, compiler) = (invocation.format(), Compiler::new(invocation.options));
    if format != Format::Spirv {
        return compiler.emit(sources, format).map(|artifact| (artifact.bytes, artifact.warnings));
    }
    let module = compiler.compile(sources)?;
    let bytes = if product == Product::CList { module.to_c_list().into_bytes() } else { module.to_bytes() };
    Ok((bytes, module.warnings().into()))
}

/// A copy with a terminator, for the caller to `free`.
fn copy_for_c(bytes: &[u8]) -> Option<*mut c_char> {
    let copy = ptr::NonNull::new(malloc(bytes.len() + 1))?.cast::<u8>().as_ptr();
    // SAFETY: the block is fresh, and has room for the bytes and one more.
    unsafe {
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        copy.add(bytes.len()).write(0);
    }
    Some(copy.cast())
}
