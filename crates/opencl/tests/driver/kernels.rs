use crate::session::*;

#[test]
fn uneven_groups_need_opencl_c_2() {
    let session = Session::new(0);
    let source = "kernel void k(global int *out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0) * 10 + get_local_size(0); }";
    let out = session.buffer(&[0; 5]);
    let launch = |options| {
        let kernel = session.kernel(source, options, &[out]);
        cl!(clEnqueueNDRangeKernel(session.queue, kernel, 1, &7, &5, &3, 0, null(), null_mut()))
    };
    assert_eq!(
        ["", "-cl-std=CL3.0 -cl-uniform-work-group-size"].map(launch),
        [CL_INVALID_WORK_GROUP_SIZE; 2]
    );
    assert_eq!((launch("-cl-std=CL2.0"), session.read(out)), (CL_SUCCESS, vec![73, 83, 93, 102, 112]));
}

#[test]
fn a_clone_keeps_the_arguments_and_then_goes_its_own_way() {
    let session = Session::new(0);
    let total = session.buffer(&[0]);
    let source = "kernel void k(global int *total, int3 step, local int *scratch, global int *absent) {
        scratch[1] = step.z;
        *total += absent ? -1000 : scratch[1];
    }";
    let kernel = session.kernel(source, "", &[total]);
    assert_eq!(cl!(clEnqueueTask(session.queue, kernel, 0, null(), null_mut())), CL_INVALID_KERNEL_ARGS);
    assert_eq!(
        [set(kernel, 1, [0; 3]), set(kernel, 2, 0), set(kernel, 4, 0)],
        [CL_INVALID_ARG_SIZE, CL_INVALID_ARG_VALUE, CL_INVALID_ARG_INDEX]
    );
    assert_eq!(
        [set(kernel, 3, session.queue), set(kernel, 1, [0, 0, 1, 0])],
        [CL_INVALID_MEM_OBJECT, CL_SUCCESS]
    );
    ok!(clSetKernelArg(kernel, 2, 8, null()));
    ok!(clSetKernelArg(kernel, 3, size_of::<Raw>(), null()));
    let clone = create!(clCloneKernel(kernel)).unwrap();
    assert_eq!(set(kernel, 1, [0, 0, 20, 0]), CL_SUCCESS);
    session.launch(clone, 1, &[]);
    session.launch(kernel, 1, &[]);
    assert_eq!(session.read(total), [21]);
    assert_eq!(query!(u64: clGetKernelWorkGroupInfo(kernel, session.device, CL_KERNEL_LOCAL_MEM_SIZE)), [8]);
    ok!(clSetKernelArg(kernel, 2, 1 << 30, null()));
    assert_eq!(cl!(clEnqueueTask(session.queue, kernel, 0, null(), null_mut())), CL_OUT_OF_RESOURCES);
}

#[test]
fn argument_information_is_there_when_asked_for() {
    let session = Session::new(0);
    let source = "kernel void k(global const uint4 *restrict unused) {}";
    let kernel = session.kernel(source, "-cl-kernel-arg-info", &[]);
    assert_eq!(text(query!(u8: clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME))), "unused");
    assert_eq!(text(query!(u8: clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME))), "uint4*");
    assert_eq!(
        query!(u64: clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER)),
        [u64::from(CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT)]
    );
    let plain = session.kernel(source, "", &[]);
    assert_eq!(
        cl!(clGetKernelArgInfo(plain, 0, CL_KERNEL_ARG_NAME, 0, null_mut(), null_mut())),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE
    );
}

#[test]
fn the_subgroup_count_is_what_the_kernel_sees() {
    let session = Session::new(0);
    let (out, items) = (session.buffer(&[0]), 64usize);
    let kernel = session.kernel(
        "kernel void k(global int *out) { *out = get_num_sub_groups(); }",
        "-cl-std=CL3.0",
        &[out],
    );
    ok!(clEnqueueNDRangeKernel(session.queue, kernel, 1, null(), &items, &items, 0, null(), null_mut()));
    let name = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
    let count = query!(usize: clGetKernelSubGroupInfo(kernel, session.device, name, size_of::<usize>(), (&raw const items).cast()));
    assert_eq!(session.read(out), [count[0] as i32]);
}
