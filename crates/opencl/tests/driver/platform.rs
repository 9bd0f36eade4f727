use crate::session::*;

/// Runs `test` in a process of its own, with these variables. Returns whether this is that process.
pub fn alone(test: &str, variables: &[(&str, &str)]) -> bool {
    const INNER: &str = "SPIRACL_TEST_INNER";
    if std::env::var_os(INNER).is_some() {
        return true;
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test]).env(INNER, "1").envs(variables.iter().copied());
    let said = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(said.contains("1 passed"), "{said}");
    false
}

/// The same, with a Vulkan loader that sees these drivers.
fn with_drivers(test: &str, drivers: impl FnOnce(&str) -> String) -> bool {
    let drivers = drivers(&std::env::var("VK_ICD_FILENAMES").expect("run 'cargo xtask test'"));
    alone(test, &[("VK_ICD_FILENAMES", &drivers), ("VK_DRIVER_FILES", &drivers)])
}

#[test]
fn without_vulkan_there_is_no_device() {
    if with_drivers("platform::without_vulkan_there_is_no_device", |driver| format!("{driver}.missing")) {
        let mut count = 1;
        assert_eq!(
            (cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut count)), count),
            (CL_DEVICE_NOT_FOUND, 0)
        );
        assert_eq!(
            create!(clCreateContextFromType(null(), CL_DEVICE_TYPE_DEFAULT, None, null_mut())),
            Err(CL_DEVICE_NOT_FOUND)
        );
    }
}

#[test]
fn a_buffer_follows_its_commands_between_devices() {
    // The loader ignores a repeated path, but not another spelling of it.
    let twice = |driver: &str| format!("{driver}:{}", driver.replacen('/', "/./", 1));
    if !with_drivers("platform::a_buffer_follows_its_commands_between_devices", twice) {
        return;
    }
    let first = Session::new(0);
    let device = query!(Raw: clGetContextInfo(first.context, CL_CONTEXT_DEVICES))[1];
    ok!(clRetainContext(first.context));
    let second =
        Session { device, queue: create!(clCreateCommandQueue(first.context, device, 0)).unwrap(), ..first };
    let number = first.buffer(&[1]);
    let kernel =
        first.kernel("kernel void k(global int *number) { *number = *number * 3 + 1; }", "", &[number]);
    let last = first.launch(kernel, 1, &[second.launch(kernel, 1, &[first.launch(kernel, 1, &[])])]);
    ok!(clWaitForEvents(1, &last));
    assert_eq!(second.read(number), [40]);
}

#[test]
fn a_handle_of_the_wrong_kind_gets_the_code_of_the_right_one() {
    let session = Session::new(0);
    for wrong in [null_mut(), session.device] {
        assert_eq!(cl!(clRetainContext(wrong)), CL_INVALID_CONTEXT);
        assert_eq!(cl!(clFinish(wrong)), CL_INVALID_COMMAND_QUEUE);
        assert_eq!(cl!(clReleaseMemObject(wrong)), CL_INVALID_MEM_OBJECT);
        assert_eq!(cl!(clReleaseSampler(wrong)), CL_INVALID_SAMPLER);
        assert_eq!(session.build(wrong, ""), CL_INVALID_PROGRAM);
        assert_eq!(set(wrong, 0, 0), CL_INVALID_KERNEL);
        assert_eq!(cl!(clWaitForEvents(1, &wrong)), CL_INVALID_EVENT);
        assert_eq!(
            cl!(clEnqueueMarkerWithWaitList(session.queue, 1, &wrong, null_mut())),
            CL_INVALID_EVENT_WAIT_LIST
        );
    }
    let foreign = Session::new(0).buffer(&[0]);
    assert_eq!(
        cl!(clEnqueueMigrateMemObjects(session.queue, 1, &foreign, 0, 0, null(), null_mut())),
        CL_INVALID_CONTEXT
    );
    assert_eq!(create!(clCreatePipe(session.context, 0, 4, 4, null())), Err(CL_INVALID_OPERATION));
}

#[test]
fn double_has_all_that_opencl_demands_of_it() {
    let device = Session::new(0).device;
    let rounding = CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
    assert_eq!(
        query!(cl_device_fp_config: clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG)),
        [rounding | CL_FP_FMA | CL_FP_INF_NAN | CL_FP_DENORM]
    );
}

#[test]
fn an_extension_has_a_macro_only_if_it_is_reported_and_the_other_way_round() {
    use spiracl::options::Extension;
    let session = Session::new(0);
    let reported = text(query!(u8: clGetDeviceInfo(session.device, CL_DEVICE_EXTENSIONS)));
    let check = |extension: &Extension| {
        let name = extension.name();
        let listed = u8::from(reported.split(' ').any(|word| word == name));
        format!("#if defined({name}) != {listed}\n#error {name}\n#endif\n")
    };
    let source: String =
        Extension::ALL.iter().filter(|extension| !extension.is_feature()).map(check).collect();
    for options in ["", "-cl-std=CL2.0", "-cl-std=CL3.0"] {
        let program = session.source(&source);
        assert_eq!(session.build(program, options), CL_SUCCESS, "{}", session.log(program));
    }
}

#[test]
fn a_device_reports_only_what_it_has() {
    let without = [("SPIRACL_WITHOUT", "vulkan-1.3,unformatted-reads,fp64,addresses")];
    if !alone("platform::a_device_reports_only_what_it_has", &without) {
        return;
    }
    let session = Session::new(0);
    let number = |name| query!(u32: clGetDeviceInfo(session.device, name))[0];
    assert_eq!((number(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS), number(CL_DEVICE_ADDRESS_BITS)), (0, 32));
    let program = session
        .source("#if __opencl_c_read_write_images || __opencl_c_fp64 || !__opencl_c_images\n#error\n#endif");
    assert_eq!(session.build(program, "-cl-std=CL3.0"), CL_SUCCESS, "{}", session.log(program));
}
