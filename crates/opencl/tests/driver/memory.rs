use crate::session::*;
use std::sync::Mutex;

const DOUBLE: &str = "kernel void k(global int *data) { data[get_global_id(0)] *= 2; }";

fn sub_buffer(parent: Raw, flags: cl_mem_flags, origin: usize, size: usize) -> Result<Raw, cl_int> {
    let region = cl_buffer_region { origin, size };
    create!(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast()))
}

fn alignment(session: &Session) -> usize {
    query!(u32: clGetDeviceInfo(session.device, CL_DEVICE_MEM_BASE_ADDR_ALIGN))[0] as usize / 8
}

fn image(session: &Session, format: [u32; 2], description: cl_image_desc) -> Result<Raw, cl_int> {
    let format = cl_image_format { image_channel_order: format[0], image_channel_data_type: format[1] };
    create!(clCreateImage(session.context, 0, &format, &description, null_mut()))
}

fn description(
    image_type: u32,
    image_width: usize,
    image_height: usize,
    image_array_size: usize,
) -> cl_image_desc {
    cl_image_desc { image_type, image_width, image_height, image_array_size, ..unsafe { std::mem::zeroed() } }
}

#[test]
fn mapping_shows_the_device_and_unmapping_updates_it() {
    let session = Session::new(0);
    for flags in [CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR] {
        let mut host = [1i32, 2, 3, 4];
        let buffer = create!(clCreateBuffer(session.context, flags, 16, host.as_mut_ptr().cast())).unwrap();
        let kernel = session.kernel(DOUBLE, "", &[buffer]);
        session.launch(kernel, 4, &[]);
        let access = CL_MAP_READ | CL_MAP_WRITE;
        let mapped =
            create!(clEnqueueMapBuffer(session.queue, buffer, CL_FALSE, access, 4, 8, 0, null(), null_mut()))
                .unwrap();
        ok!(clFinish(session.queue));
        assert_eq!(mapped.addr() == host[1..].as_ptr().addr(), flags == CL_MEM_USE_HOST_PTR);
        assert_eq!(unsafe { mapped.cast::<[i32; 2]>().replace([50, 60]) }, [4, 6]);
        ok!(clEnqueueUnmapMemObject(session.queue, buffer, mapped, 0, null(), null_mut()));
        assert_eq!(
            cl!(clEnqueueUnmapMemObject(session.queue, buffer, mapped, 0, null(), null_mut())),
            CL_INVALID_VALUE
        );
        session.launch(kernel, 4, &[]);
        assert_eq!(session.read(buffer), [4, 100, 120, 16]);
    }
}

#[test]
fn a_sub_buffer_is_a_window_that_outlives_its_parent_handle() {
    let session = Session::new(0);
    let skipped = alignment(&session) / 4;
    let parent = session.buffer(&vec![1; skipped + 4]);
    let window = sub_buffer(parent, 0, 4 * skipped, 8).unwrap();
    session.launch(session.kernel(DOUBLE, "", &[window]), 2, &[]);
    assert_eq!(session.read(parent)[skipped - 1..], [1, 2, 2, 1, 1]);
    assert_eq!(sub_buffer(parent, 0, 4, 8), Err(CL_MISALIGNED_SUB_BUFFER_OFFSET));
    assert_eq!(sub_buffer(parent, 0, 4 * skipped, 20), Err(CL_INVALID_VALUE));
    assert_eq!(sub_buffer(window, 0, 0, 4), Err(CL_INVALID_MEM_OBJECT));
    assert_eq!(
        cl!(clEnqueueCopyBuffer(session.queue, parent, window, 4 * skipped - 4, 0, 8, 0, null(), null_mut())),
        CL_MEM_COPY_OVERLAP
    );
    ok!(clReleaseMemObject(parent));
    assert_eq!(session.read(window), [2, 2]);
}

#[test]
fn interleaved_rectangles_of_one_buffer_do_not_overlap() {
    let session = Session::new(0);
    let buffer = session.buffer(&[1, 2, 0, 0, 3, 4, 0, 0]);
    let copy = |x: usize| {
        let (from, to, region) = ([0usize; 3], [x, 0, 0], [8usize, 2, 1]);
        cl!(clEnqueueCopyBufferRect(
            session.queue,
            buffer,
            buffer,
            from.as_ptr(),
            to.as_ptr(),
            region.as_ptr(),
            16,
            0,
            16,
            0,
            0,
            null(),
            null_mut()
        ))
    };
    assert_eq!(
        [4, 8, 12, usize::MAX].map(copy),
        [CL_MEM_COPY_OVERLAP, CL_SUCCESS, CL_INVALID_VALUE, CL_INVALID_VALUE]
    );
    assert_eq!(session.read(buffer), [1, 2, 1, 2, 3, 4, 3, 4]);
}

#[test]
fn destructors_run_last_first_once_queued_work_is_done_with_the_object() {
    static CALLS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    unsafe extern "C" fn note(_: Raw, number: Raw) {
        CALLS.lock().unwrap().push(number.addr());
    }
    let session = Session::new(0);
    let (buffer, result) = (session.buffer(&[7]), session.buffer(&[0]));
    let gate = create!(clCreateUserEvent(session.context)).unwrap();
    for number in [1usize, 2] {
        ok!(clSetMemObjectDestructorCallback(buffer, Some(note), number as Raw));
    }
    session.launch(
        session.kernel(
            "kernel void k(global int *in, global int *out) { *out = *in; }",
            "",
            &[buffer, result],
        ),
        1,
        &[gate],
    );
    ok!(clReleaseMemObject(buffer));
    assert_eq!(*CALLS.lock().unwrap(), []);
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!((session.read(result), CALLS.lock().unwrap().clone()), (vec![7], vec![2, 1]));
}

#[test]
fn a_destructor_may_use_the_queue_whose_command_let_go_of_the_object() {
    static FINISHED: Mutex<Option<cl_int>> = Mutex::new(None);
    unsafe extern "C" fn finish(_: Raw, queue: Raw) {
        *FINISHED.lock().unwrap() = Some(cl!(clFinish(queue)));
    }
    let session = Session::new(0);
    let (buffer, gate) = (session.buffer(&[7]), create!(clCreateUserEvent(session.context)).unwrap());
    ok!(clSetMemObjectDestructorCallback(buffer, Some(finish), session.queue));
    session.launch(session.kernel(DOUBLE, "", &[buffer]), 1, &[gate]);
    ok!(clReleaseMemObject(buffer));
    ok!(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_eq!(*FINISHED.lock().unwrap(), Some(CL_SUCCESS));
}

#[test]
fn the_border_of_an_integer_image_holds_integers() {
    let session = Session::new(0);
    let [red, full] = [CL_R, CL_RGBA].map(|order| {
        image(&session, [order, CL_SIGNED_INT32], description(CL_MEM_OBJECT_IMAGE2D, 1, 1, 0)).unwrap()
    });
    let source = "kernel void k(image2d_t red, image2d_t full, global int4 *out, sampler_t given) {
        const sampler_t own = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        out[0] = read_imagei(red, own, (int2)(-1, 0));
        out[1] = read_imagei(red, given, (int2)(0, 1));
        out[2] = read_imagei(full, given, (int2)(1, 0));
    }";
    let result = session.buffer(&[9; 12]);
    let kernel = session.kernel(source, "", &[red, full, result]);
    assert_eq!(cl!(clSetKernelArg(kernel, 3, size_of::<Raw>(), null())), CL_INVALID_SAMPLER);
    let sampler = create!(clCreateSampler(session.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
    assert_eq!(set(kernel, 3, sampler.unwrap()), CL_SUCCESS);
    session.launch(kernel, 1, &[]);
    assert_eq!(session.read(result), [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]);
}

#[test]
fn an_integer_image_repeats_by_the_formula_of_opencl() {
    let session = Session::new(0);
    let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_SIGNED_INT32 };
    let (description, mut pixels) = (description(CL_MEM_OBJECT_IMAGE1D, 3, 0, 0), [10, 20, 30]);
    let pixels = pixels.as_mut_ptr().cast();
    let image = create!(clCreateImage(session.context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels));
    let source = "kernel void k(image1d_t image, global int *data, sampler_t given) {
        const sampler_t own = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
        size_t i = get_global_id(0);
        float at = as_float(data[i]);
        data[i] = read_imagei(image, own, at).x + read_imagei(image, given, at).x;
    }";
    let data = session.buffer(&[-1e-9f32, -0.1, 1.5].map(|at| at.to_bits() as i32));
    let kernel = session.kernel(source, "", &[image.unwrap(), data]);
    let sampler = create!(clCreateSampler(session.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST));
    assert_eq!(set(kernel, 2, sampler.unwrap()), CL_SUCCESS);
    session.launch(kernel, 3, &[]);
    assert_eq!(session.read(data), [20, 60, 40]);
}

#[test]
fn a_filled_image_is_what_a_kernel_and_a_mapping_see() {
    let session = Session::new(0);
    let image =
        image(&session, [CL_BGRA, CL_UNORM_INT8], description(CL_MEM_OBJECT_IMAGE1D_ARRAY, 3, 0, 2)).unwrap();
    let (color, origin, region) = ([1.0f32, 0.2, -1.0, 2.0], [1usize, 1, 0], [2usize, 1, 1]);
    ok!(clEnqueueFillImage(
        session.queue,
        image,
        color.as_ptr().cast(),
        origin.as_ptr(),
        region.as_ptr(),
        0,
        null(),
        null_mut()
    ));
    let result = session.buffer(&[0; 4]);
    let source = "kernel void k(read_only image1d_array_t image, global int4 *out) {
        *out = convert_int4_rte(255 * read_imagef(image, (int2)(2, 1)));
    }";
    session.launch(session.kernel(source, "", &[image, result]), 1, &[]);
    assert_eq!(session.read(result), [255, 51, 0, 255]);
    let (mut row, mut slice) = (0, 0);
    let (origin, region) = (origin.as_ptr(), region.as_ptr());
    let mapped = create!(clEnqueueMapImage(
        session.queue,
        image,
        CL_TRUE,
        CL_MAP_READ,
        origin,
        region,
        &mut row,
        &mut slice,
        0,
        null(),
        null_mut()
    ));
    assert_eq!((unsafe { *mapped.unwrap().cast::<[u8; 4]>() }, slice), ([0, 51, 255, 255], 12));
}

#[test]
fn an_image_made_from_a_buffer_shares_its_bytes() {
    let session = Session::new(0);
    let buffer = session.buffer(&[0; 3]);
    let description = cl_image_desc { buffer, ..description(CL_MEM_OBJECT_IMAGE1D_BUFFER, 3, 0, 0) };
    let image = image(&session, [CL_R, CL_SIGNED_INT32], description).unwrap();
    let source = "kernel void k(write_only image1d_buffer_t image) { int x = get_global_id(0); write_imagei(image, x, x - 1); }";
    session.launch(session.kernel(source, "", &[image]), 3, &[]);
    assert_eq!(session.read(buffer), [-1, 0, 1]);
}

#[test]
fn bad_requests_get_their_codes() {
    let session = Session::new(0);
    let (context, mut byte) = (session.context, 0u8);
    let host = (&raw mut byte).cast();
    assert_eq!(create!(clCreateBuffer(context, 0, usize::MAX, null_mut())), Err(CL_INVALID_BUFFER_SIZE));
    assert_eq!(create!(clCreateBuffer(context, 0, 1, host)), Err(CL_INVALID_HOST_PTR));
    assert_eq!(
        create!(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 1, null_mut())),
        Err(CL_INVALID_VALUE)
    );
    assert_eq!(
        create!(clCreateBufferWithProperties(context, [1, 1, 0].as_ptr(), 0, 1, null_mut())),
        Err(CL_INVALID_PROPERTY)
    );
    let hidden =
        create!(clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY, 1, null_mut())).unwrap();
    assert_eq!(
        cl!(clEnqueueReadBuffer(session.queue, hidden, CL_TRUE, 0, 1, host, 0, null(), null_mut())),
        CL_INVALID_OPERATION
    );
    assert_eq!(sub_buffer(hidden, CL_MEM_READ_WRITE, 0, 1), Err(CL_INVALID_VALUE));
    let plane = |width| description(CL_MEM_OBJECT_IMAGE2D, width, 1, 0);
    assert_eq!(image(&session, [CL_RGB, CL_FLOAT], plane(1)), Err(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR));
    assert_eq!(image(&session, [CL_ARGB, CL_UNORM_INT8], plane(1)), Err(CL_IMAGE_FORMAT_NOT_SUPPORTED));
    assert_eq!(image(&session, [CL_RGBA, CL_FLOAT], plane(usize::MAX)), Err(CL_INVALID_IMAGE_SIZE));
}

#[test]
fn mapped_memory_feeds_other_buffers_on_a_device_with_memory_of_its_own() {
    let name = "memory::mapped_memory_feeds_other_buffers_on_a_device_with_memory_of_its_own";
    if !crate::platform::alone(name, &[("SPIRACL_WITHOUT", "unified-memory")]) {
        return;
    }
    let session = Session::new(0);
    let (queue, none) = (session.queue, null_mut());
    let (pinned, data) = (session.buffer(&[1, 2, 3, 4, 0, 0]), session.buffer(&[0; 2]));
    let kernel =
        session.kernel("kernel void k(global int *data) { data[get_global_id(0)] *= 10; }", "", &[data]);
    let access = CL_MAP_READ | CL_MAP_WRITE;
    let host = create!(clEnqueueMapBuffer(queue, pinned, CL_TRUE, access, 0, 24, 0, null(), none)).unwrap();
    let at = |index: usize| host.wrapping_byte_add(4 * index);
    for (from, to) in [(1, 4), (4, 2)] {
        ok!(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, 8, at(from), 0, null(), none));
        session.launch(kernel, 2, &[]);
        ok!(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, 8, at(to), 0, null(), none));
    }
    ok!(clFinish(queue));
    let values = unsafe { &mut *host.cast::<[i32; 6]>() };
    assert_eq!(*values, [1, 2, 200, 300, 20, 30]);
    let copy = session.buffer(values);
    values[0] = 7;
    ok!(clEnqueueUnmapMemObject(queue, pinned, host, 0, null(), none));
    assert_eq!(session.read(pinned), [7, 2, 200, 300, 20, 30]);
    assert_eq!(session.read(copy), [1, 2, 200, 300, 20, 30]);
}
