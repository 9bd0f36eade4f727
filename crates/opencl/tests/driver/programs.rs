use crate::session::*;
use std::ffi::CStr;

fn binary(program: Raw) -> Vec<u8> {
    let mut binaries: Vec<_> = query!(usize: clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES))
        .into_iter()
        .map(|size| vec![0; size])
        .collect();
    let mut places: Vec<_> = binaries.iter_mut().map(|binary| binary.as_mut_ptr()).collect();
    ok!(clGetProgramInfo(
        program,
        CL_PROGRAM_BINARIES,
        size_of_val(&places[..]),
        places.as_mut_ptr().cast(),
        null_mut()
    ));
    binaries.remove(0)
}

fn load(session: &Session, bytes: &[u8]) -> Result<Raw, cl_int> {
    create!(clCreateProgramWithBinary(
        session.context,
        1,
        &session.device,
        &bytes.len(),
        &mut bytes.as_ptr(),
        null_mut()
    ))
}

fn result_of(session: &Session, program: Raw) -> i32 {
    let out = session.buffer(&[0]);
    session.launch(session.kernel_of(program, &[out]), 1, &[]);
    session.read(out)[0]
}

fn link(session: &Session, options: &CStr, inputs: &[Raw]) -> (Raw, cl_int) {
    let mut code = 1;
    let count = inputs.len() as u32;
    (
        cl!(clLinkProgram(
            session.context,
            0,
            null(),
            options.as_ptr(),
            count,
            inputs.as_ptr(),
            None,
            null_mut(),
            &mut code
        )),
        code,
    )
}

#[test]
fn a_binary_outlives_its_headers_and_notices_any_damage() {
    let (session, folder) = (Session::new(0), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("base.h"), "#define BASE 40").unwrap();
    let program = session.source("#include \"base.h\"\nkernel void k(global int *out) { atomic_store((global atomic_int *)out, BASE + MORE); }");
    assert_eq!(
        session.build(program, &format!("-cl-std=CL2.0 -D MORE=2 -I \"{}\"", folder.path().display())),
        CL_SUCCESS
    );
    drop(folder);
    let bytes = binary(program);
    let loaded = load(&session, &bytes).unwrap();
    assert_eq!((session.build(loaded, ""), result_of(&session, loaded)), (CL_SUCCESS, 42));
    assert_eq!(binary(loaded), bytes);
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1;
        assert_eq!(
            [load(&session, &damaged), load(&session, &bytes[..index.max(1)])],
            [Err(CL_INVALID_BINARY); 2]
        );
    }
}

#[test]
fn a_binary_laid_out_as_documented_loads() {
    let (options, source) = ("-w", "kernel void k(global int *out) { *out = 5; }");
    let word = |value: usize| (value as u32).to_le_bytes();
    let parts: [&[u8]; 8] = [
        b"spiracl\0",
        &word(1),
        &word(4),
        &word(1),
        &word(options.len()),
        options.as_bytes(),
        &word(source.len()),
        source.as_bytes(),
    ];
    let mut bytes = parts.concat();
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let session = Session::new(0);
    assert_eq!(result_of(&session, load(&session, &bytes).unwrap()), 5);
}

#[test]
fn a_plain_vulkan_module_is_a_binary() {
    let module =
        spiracl::Compiler::default().compile_str("kernel void k(global int *out) { *out = 9; }").unwrap();
    let session = Session::new(0);
    let program = load(&session, &module.to_bytes()).unwrap();
    assert_eq!((session.build(program, ""), result_of(&session, program)), (CL_SUCCESS, 9));
}

#[test]
fn objects_and_libraries_link_with_their_own_options_and_headers() {
    let session = Session::new(0);
    let header = session.source("int scale(int);");
    let compile = |source, options: &CStr| {
        let program = session.source(source);
        ok!(clCompileProgram(
            program,
            0,
            null(),
            options.as_ptr(),
            1,
            &header,
            &mut c"lib/scale.h".as_ptr(),
            None,
            null_mut()
        ));
        program
    };
    let main =
        compile("#include <lib/scale.h>\nkernel void k(global int *out) { *out = scale(N); }", c"-DN=6");
    let helper =
        compile("global int factor = N; int scale(int x) { return x * factor; }", c"-DN=7 -cl-std=CL2.0");
    let library = load(&session, &binary(link(&session, c"-create-library", &[helper]).0)).unwrap();
    let (program, code) = link(&session, c"", &[main, library]);
    assert_eq!(code, CL_SUCCESS, "{}", session.log(program));
    assert_eq!(result_of(&session, program), 42);
    assert_eq!(result_of(&session, load(&session, &binary(program)).unwrap()), 42);

    let (incomplete, code) = link(&session, c"", &[main]);
    assert_eq!(code, CL_LINK_PROGRAM_FAILURE);
    assert!(session.log(incomplete).contains("scale"));
    assert_eq!(
        [link(&session, c"-nonsense", &[main]).1, link(&session, c"", &[program]).1],
        [CL_INVALID_LINKER_OPTIONS, CL_INVALID_OPERATION]
    );
}

#[test]
fn a_failed_build_has_a_log_and_no_kernels() {
    let session = Session::new(0);
    let program = session.source("kernel void k(global int *out) {\n    *out = VALUE;\n}");
    assert_eq!(session.build(program, "-nonsense"), CL_INVALID_BUILD_OPTIONS);
    assert_eq!(session.build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    assert!(session.log(program).contains(":2:12: error"), "{}", session.log(program));
    assert_eq!(create!(clCreateKernel(program, c"k".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
    assert_eq!((session.build(program, "-DVALUE=3"), session.log(program)), (CL_SUCCESS, String::new()));
    assert_eq!(create!(clCreateKernel(program, c"other".as_ptr())), Err(CL_INVALID_KERNEL_NAME));
    assert_eq!(result_of(&session, program), 3);
    assert_eq!(session.build(program, "-DVALUE=4"), CL_INVALID_OPERATION);
}

#[test]
fn what_vulkan_cannot_express_fails_the_build_with_its_place() {
    let session = Session::new(0);
    let program = session.source(
        "kernel void fine(global int *out) { *out = 1; }
        kernel void k(global float4 *out, sampler_t first, sampler_t second, read_only image2d_t image) {
            *out = read_imagef(image, out->x > 0 ? first : second, (float2)(0));
        }",
    );
    assert_eq!(session.build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    let log = session.log(program);
    assert!(log.contains("Vulkan needs") && log.contains("<source>:3:"), "{log}");
    assert_eq!(create!(clCreateKernel(program, c"fine".as_ptr())), Err(CL_INVALID_PROGRAM_EXECUTABLE));
}

/// Gives `scale(first + second)`. `scale` is imported, and the other two are specialization constants.
const SPECIALIZED: &str = r#"
    OpCapability Addresses
    OpCapability Linkage
    OpCapability Kernel
    OpCapability Int8
    OpMemoryModel PhysicalBITS OpenCL
    OpEntryPoint Kernel %k "k"
    OpName %out "out"
    OpDecorate %first SpecId 3
    OpDecorate %second SpecId 4
    OpDecorate %scale LinkageAttributes "scale" Import
    %void = OpTypeVoid
    %byte = OpTypeInt 8 0
    %int = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %kernel_type = OpTypeFunction %void %pointer
    %scale_type = OpTypeFunction %int %int
    %first = OpSpecConstant %int 100
    %second = OpSpecConstant %byte 1
    %scale = OpFunction %int None %scale_type
    %x = OpFunctionParameter %int
    OpFunctionEnd
    %k = OpFunction %void None %kernel_type
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    %wide = OpUConvert %int %second
    %sum = OpIAdd %int %first %wide
    %scaled = OpFunctionCall %int %scale %sum
    OpStore %out %scaled
    OpReturn
    OpFunctionEnd"#;

fn address_bits(session: &Session) -> u32 {
    query!(u32: clGetDeviceInfo(session.device, CL_DEVICE_ADDRESS_BITS))[0]
}

fn from_il(session: &Session, il: &[u8]) -> Result<Raw, cl_int> {
    create!(clCreateProgramWithIL(session.context, il.as_ptr().cast(), il.len()))
}

fn compile(program: Raw) -> Raw {
    ok!(clCompileProgram(program, 0, null(), null(), 0, null(), null_mut(), None, null_mut()));
    program
}

#[test]
fn spirv_is_specialized_linked_with_source_and_kept_in_binaries() {
    let (session, folder) = (Session::new(0), tempfile::tempdir().unwrap());
    let text = folder.path().join("k.spvasm");
    std::fs::write(&text, SPECIALIZED.replace("BITS", &address_bits(&session).to_string())).unwrap();
    let il = std::process::Command::new("spirv-as").arg(text).args(["-o", "-"]).output().unwrap().stdout;
    let program = from_il(&session, &il).unwrap();
    assert_eq!(query!(u8: clGetProgramInfo(program, CL_PROGRAM_IL)), il);
    assert_eq!(session.build(program, ""), CL_BUILD_PROGRAM_FAILURE);
    assert!(session.log(program).contains("undefined function 'scale'"), "{}", session.log(program));

    let helper = compile(session.source("int scale(int x) { return 2 * x; }"));
    assert_eq!(result_of(&session, link(&session, c"", &[compile(program), helper]).0), 202);
    let specialize = |program, id, value: &[u8]| {
        cl!(clSetProgramSpecializationConstant(program, id, value.len(), value.as_ptr().cast()))
    };
    assert_eq!(
        [specialize(program, 4, &[200]), specialize(program, 3, &(-179i32).to_le_bytes())],
        [CL_SUCCESS; 2]
    );
    assert_eq!(
        [specialize(program, 5, &[0]), specialize(program, 3, &[0]), specialize(helper, 4, &[0])],
        [CL_INVALID_SPEC_ID, CL_INVALID_VALUE, CL_INVALID_PROGRAM]
    );
    let object = load(&session, &binary(compile(program))).unwrap();
    let bytes = binary(link(&session, c"", &[object, helper]).0);
    assert_eq!((bytes[8], binary(helper)[8]), (2, 1));
    assert_eq!(result_of(&session, load(&session, &bytes).unwrap()), 42);
    assert_eq!(
        [from_il(&session, &il[..il.len() - 9]), from_il(&session, b"kernel")],
        [Err(CL_INVALID_VALUE); 2]
    );
}

#[test]
fn spirv_builds_and_describes_its_arguments() {
    let session = Session::new(0);
    let versions = text(query!(u8: clGetDeviceInfo(session.device, CL_DEVICE_IL_VERSION)));
    assert!(versions.starts_with("SPIR-V_1.0 ") && versions.ends_with(" SPIR-V_1.6"), "{versions}");
    let arch = if address_bits(&session) == 32 { "spir" } else { "spir64" };
    let compiler = spiracl::Compiler::new(format!("--target opencl -arch={arch}").parse().unwrap());
    let module = compiler.compile_str("kernel void k(global uint *out) { *out = 11; }").unwrap();
    let program = from_il(&session, &module.to_bytes()).unwrap();
    assert_eq!((session.build(program, ""), result_of(&session, program)), (CL_SUCCESS, 11));
    let kernel = session.kernel_of(program, &[]);
    let about = |name| text(query!(u8: clGetKernelArgInfo(kernel, 0, name)));
    assert_eq!([about(CL_KERNEL_ARG_NAME), about(CL_KERNEL_ARG_TYPE_NAME)], ["out", "uint*"]);
}

/// A driver that knew no later version wrote it, by linking two objects with options of their own.
#[test]
fn a_stored_binary_of_version_1_still_opens() {
    let (session, bytes) = (Session::new(0), include_bytes!("version-1.bin"));
    assert_eq!(bytes[8..12], 1u32.to_le_bytes());
    let program = load(&session, bytes).unwrap();
    assert_eq!((session.build(program, ""), result_of(&session, program)), (CL_SUCCESS, 42));
}

#[test]
fn a_thread_with_a_small_stack_can_build_and_launch_deep_code() {
    let run = || {
        let (open, close) = ("if (x++ < 900) { ".repeat(60), "} ".repeat(60));
        let source = format!(
            "kernel void k(global int *out) {{ int x = *out; {open} *out = {}x; {close} }}",
            "~".repeat(800)
        );
        let session = Session::new(0);
        let program = session.source(&source);
        ok!(clBuildProgram(program, 0, null(), null(), None, null_mut()));
        result_of(&session, program)
    };
    assert_eq!(std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap(), 60);
}
