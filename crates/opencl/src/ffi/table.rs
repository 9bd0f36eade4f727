//! The ICD dispatch table: which function serves each call.

use super::entry::{Command, Create, Map, Query, Refuse, Status};
use super::{Raw, exports, release, retain};
use crate::memory::{self, buffer, buffer_commands, formats, image, image_commands, map};
use crate::queue::{self, event};
use crate::{context, device, kernel, platform, program, sampler};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_INVALID_MEM_OBJECT, CL_INVALID_OPERATION};
use std::sync::LazyLock;

#[repr(transparent)]
pub struct Table(pub cl_icd_dispatch);

// SAFETY: the table never changes, and its only pointers to data are null.
unsafe impl Sync for Table {}
// SAFETY: as above.
unsafe impl Send for Table {}

fn absent<F: Refuse>() -> Option<F> {
    F::refuse::<CL_INVALID_OPERATION>()
}

extern "C" fn svm_alloc(_: Raw, _: u64, _: usize, _: u32) -> Raw {
    std::ptr::null_mut()
}

extern "C" fn svm_free(_: Raw, _: Raw) {}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table(cl_icd_dispatch {
        clGetPlatformIDs: platform::get_ids.status(),
        clGetPlatformInfo: platform::get_info.query(),
        clUnloadCompiler: platform::unload_compiler.status(),
        clUnloadPlatformCompiler: platform::unload_platform_compiler.status(),
        clGetExtensionFunctionAddress: Some(exports::extension_function),
        clGetExtensionFunctionAddressForPlatform: Some(exports::platform_extension_function),

        clGetDeviceIDs: device::get_ids.status(),
        clGetDeviceInfo: device::get_info.query(),
        clCreateSubDevices: device::create_sub_devices.status(),
        clRetainDevice: device::retain_or_release.status(),
        clReleaseDevice: device::retain_or_release.status(),

        clCreateContext: context::create.create(),
        clCreateContextFromType: context::create_from_type.create(),
        clRetainContext: retain::<context::Context>.status(),
        clReleaseContext: release::<context::Context>.status(),
        clGetContextInfo: context::get_info.query(),
        clSetContextDestructorCallback: context::set_destructor_callback.status(),

        clCreateCommandQueue: queue::create.create(),
        clCreateCommandQueueWithProperties: queue::create_with_properties.create(),
        clRetainCommandQueue: retain::<queue::Queue>.status(),
        clReleaseCommandQueue: queue::release.status(),
        clGetCommandQueueInfo: queue::get_info.query(),
        clFlush: queue::flush.status(),
        clFinish: queue::finish.status(),
        clEnqueueMarker: queue::marker::enqueue_marker.status(),
        clEnqueueBarrier: queue::marker::enqueue_barrier.status(),
        clEnqueueWaitForEvents: queue::marker::enqueue_wait_for_events.status(),
        clEnqueueMarkerWithWaitList: queue::marker::enqueue_marker_with_wait_list.command(),
        clEnqueueBarrierWithWaitList: queue::marker::enqueue_barrier_with_wait_list.command(),

        clCreateUserEvent: event::create_user_event.create(),
        clSetUserEventStatus: event::set_user_event_status.status(),
        clRetainEvent: retain::<queue::Event>.status(),
        clReleaseEvent: release::<queue::Event>.status(),
        clWaitForEvents: event::wait_for_events.status(),
        clSetEventCallback: event::set_callback.status(),
        clGetEventInfo: event::get_info.query(),
        clGetEventProfilingInfo: event::get_profiling_info.query(),

        clCreateBuffer: buffer::create.create(),
        clCreateBufferWithProperties: buffer::create_with_properties.create(),
        clCreateSubBuffer: buffer::create_sub_buffer.create(),
        clRetainMemObject: retain::<memory::Memory>.status(),
        clReleaseMemObject: release::<memory::Memory>.status(),
        clGetMemObjectInfo: memory::get_info.query(),
        clSetMemObjectDestructorCallback: memory::set_destructor_callback.status(),
        clEnqueueMigrateMemObjects: memory::enqueue_migrate.command(),
        clEnqueueReadBuffer: buffer_commands::read.command(),
        clEnqueueWriteBuffer: buffer_commands::write.command(),
        clEnqueueCopyBuffer: buffer_commands::copy.command(),
        clEnqueueFillBuffer: buffer_commands::fill.command(),
        clEnqueueReadBufferRect: buffer_commands::read_rect.command(),
        clEnqueueWriteBufferRect: buffer_commands::write_rect.command(),
        clEnqueueCopyBufferRect: buffer_commands::copy_rect.command(),
        clEnqueueMapBuffer: map::map_buffer.map_command(),
        clEnqueueMapImage: map::map_image.map_command(),
        clEnqueueUnmapMemObject: map::unmap.command(),

        clCreateImage: image::create.create(),
        clCreateImageWithProperties: image::create_with_properties.create(),
        clCreateImage2D: image::create_2d.create(),
        clCreateImage3D: image::create_3d.create(),
        clGetImageInfo: image::get_info.query(),
        clGetSupportedImageFormats: formats::get_supported.status(),
        clEnqueueReadImage: image_commands::read.command(),
        clEnqueueWriteImage: image_commands::write.command(),
        clEnqueueCopyImage: image_commands::copy.command(),
        clEnqueueFillImage: image_commands::fill.command(),
        clEnqueueCopyImageToBuffer: image_commands::copy_to_buffer.command(),
        clEnqueueCopyBufferToImage: image_commands::copy_from_buffer.command(),

        clCreateSampler: sampler::create.create(),
        clCreateSamplerWithProperties: sampler::create_with_properties.create(),
        clRetainSampler: retain::<sampler::Sampler>.status(),
        clReleaseSampler: release::<sampler::Sampler>.status(),
        clGetSamplerInfo: sampler::get_info.query(),

        clCreateProgramWithSource: program::create_with_source.create(),
        clCreateProgramWithBinary: program::create_with_binary.create(),
        clCreateProgramWithBuiltInKernels: program::create_with_built_in_kernels.create(),
        clCreateProgramWithIL: program::il::create.create(),
        clSetProgramSpecializationConstant: program::il::set_specialization_constant.status(),
        clRetainProgram: retain::<program::Program>.status(),
        clReleaseProgram: release::<program::Program>.status(),
        clBuildProgram: program::build::build.status(),
        clCompileProgram: program::build::compile.status(),
        clLinkProgram: program::build::link.create(),
        clGetProgramInfo: program::get_info.query(),
        clGetProgramBuildInfo: program::get_build_info.query(),

        clCreateKernel: kernel::create.create(),
        clCreateKernelsInProgram: kernel::create_all.status(),
        clCloneKernel: kernel::clone.create(),
        clRetainKernel: retain::<kernel::Kernel>.status(),
        clReleaseKernel: release::<kernel::Kernel>.status(),
        clSetKernelArg: kernel::argument::set.status(),
        clGetKernelInfo: kernel::info::get_info.query(),
        clGetKernelArgInfo: kernel::info::get_arg_info.query(),
        clGetKernelWorkGroupInfo: kernel::info::get_work_group_info.query(),
        clGetKernelSubGroupInfo: kernel::info::get_sub_group_info.query(),
        clGetKernelSubGroupInfoKHR: kernel::info::get_sub_group_info.query(),
        clEnqueueNDRangeKernel: kernel::launch::enqueue_nd_range.command(),
        clEnqueueTask: kernel::launch::enqueue_task.command(),

        // Optional features, which the device says that it lacks.
        clSVMAlloc: Some(svm_alloc),
        clSVMFree: Some(svm_free),
        clEnqueueSVMFree: absent(),
        clEnqueueSVMMemcpy: absent(),
        clEnqueueSVMMemFill: absent(),
        clEnqueueSVMMap: absent(),
        clEnqueueSVMUnmap: absent(),
        clEnqueueSVMMigrateMem: absent(),
        clSetKernelArgSVMPointer: absent(),
        clSetKernelExecInfo: absent(),
        clCreatePipe: absent(),
        clSetDefaultDeviceCommandQueue: absent(),
        clSetProgramReleaseCallback: absent(),
        clGetDeviceAndHostTimer: absent(),
        clGetHostTimer: absent(),
        clEnqueueNativeKernel: absent(),
        clSetCommandQueueProperty: absent(),
        clGetPipeInfo: Refuse::refuse::<CL_INVALID_MEM_OBJECT>(),

        // Extensions that are not reported, but that a loader passes on without asking.
        clCreateFromGLBuffer: absent(),
        clCreateFromGLTexture: absent(),
        clCreateFromGLTexture2D: absent(),
        clCreateFromGLTexture3D: absent(),
        clCreateFromGLRenderbuffer: absent(),
        clGetGLObjectInfo: absent(),
        clGetGLTextureInfo: absent(),
        clEnqueueAcquireGLObjects: absent(),
        clEnqueueReleaseGLObjects: absent(),
        clGetGLContextInfoKHR: absent(),
        clCreateEventFromGLsyncKHR: absent(),
        clCreateFromEGLImageKHR: absent(),
        clEnqueueAcquireEGLObjectsKHR: absent(),
        clEnqueueReleaseEGLObjectsKHR: absent(),
        clCreateEventFromEGLSyncKHR: absent(),
        clCreateSubDevicesEXT: absent(),
        clRetainDeviceEXT: absent(),
        clReleaseDeviceEXT: absent(),

        // SAFETY: the rest are Direct3D's functions, for which null is valid.
        ..unsafe { std::mem::zeroed() }
    })
});
