//! Inputs of several kinds in one program, and what the host learns about a kernel.

use spiracl::reflection::words_from_bytes;

use crate::workspace::Workspace;

const CALLER: &str = "
    typedef struct { int base; char step[3]; } Rule;
    Rule doubled(Rule rule);
    __attribute__((overloadable)) int weigh(global const int *at, int2 by);
    extern constant int primes[4];
    int from_text(int x);
    kernel void k(global int *data) {
        Rule rule = { data[0], { 1, 2, 3 } }, twice = doubled(rule);
        data[1] = weigh(data, (int2)(twice.step[2], rule.step[2]));
        data[2] = from_text(twice.base) + primes[data[0]];
    }";

const LIBRARY: &str = "
    typedef struct { int base; char step[3]; } Rule;
    constant int primes[4] = { 2, 3, 5, 7 };
    Rule doubled(Rule rule) { rule.base *= 2; rule.step[2] *= 2; return rule; }
    __attribute__((overloadable)) int weigh(global const int *at, int2 by) { return *at * by.x + by.y; }";

const TEXT: &str = r#"target triple = "spir64"
    define spir_func i32 @from_text(i32 %x) { %y = mul i32 %x, 100  ret i32 %y }"#;

fn printed(workspace: &Workspace, line: &str) -> String {
    String::from_utf8(workspace.succeed(line)).unwrap()
}

fn clang(workspace: &Workspace, line: &str) {
    workspace.judge("clang-22", &line.split(' ').collect::<Vec<_>>());
}

#[test]
fn inputs_of_every_kind_link() {
    let workspace = Workspace::new(&[("caller.cl", CALLER), ("library.cl", LIBRARY), ("text.ll", TEXT)]);
    for name in ["caller", "library"] {
        clang(&workspace, &format!("--target=spir64 -O2 -c -emit-llvm {name}.cl -o {name}.bc"));
        workspace.succeed(&format!("{name}.cl --target=opencl -o {name}.spv"));
    }
    for (caller, library) in [("cl", "bc"), ("bc", "cl"), ("bc", "bc"), ("spv", "bc"), ("bc", "spv")] {
        workspace.succeed(&format!("caller.{caller} library.{library} text.ll --target=spir -o all.bc"));
        assert_eq!(
            printed(&workspace, "run all.bc int:3,0,0 --global 1"),
            "arg0 = [3, 21, 607]\n",
            "{caller}, {library}"
        );
    }
}

/// clvk compiles, makes a library and links in three runs, and names the language after the files.
#[test]
fn clvk_compiles_and_links_apart() {
    let rest = "int from_text(int x) { return 100 * x; }";
    let workspace = Workspace::new(&[("caller.cl", CALLER), ("library.cl", LIBRARY), ("rest.cl", rest)]);
    for name in ["caller", "library", "rest"] {
        workspace.succeed(&format!("{name}.cl -arch=spir --output-format=bc -o {name}.o"));
    }
    workspace.succeed("library.o rest.o -arch=spir -x ir --output-format=bc -o archive.o");
    assert!(workspace.read("archive.o").starts_with(b"BC\xc0\xde"));
    workspace.succeed("caller.o archive.o -arch=spir -cl-kernel-arg-info -x ir -o linked.spv");
    assert_eq!(printed(&workspace, "run linked.spv 3,0,0 --global 1"), "arg0 = [3, 21, 607]\n");
}

#[test]
fn metadata_gives_the_interface_that_the_source_does() {
    let source = "
        typedef struct { float3 position; char tag; } Particle;
        __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(uint4)))
        kernel void k(global const float4 *restrict in, constant uchar *table, local Particle *shared, Particle one,
                      ushort3 counts, read_only image2d_t image, sampler_t sampler, volatile global float4 *out) {
            shared[table[0]] = one;
            *out = *in + read_imagef(image, sampler, (int2)counts.x) + shared[counts.y].tag;
        }";
    let workspace = Workspace::new(&[("k.cl", source)]);
    let interface = |input: &str| {
        let words =
            words_from_bytes(&workspace.succeed(&format!("{input} -cl-kernel-arg-info -o -"))).unwrap();
        let kernel = spiracl::reflection::Reflection::parse(&words).unwrap().kernels.remove(0);
        (kernel.arguments, kernel.attributes, kernel.required_workgroup_size)
    };
    clang(&workspace, "--target=spir -O0 -cl-kernel-arg-info -c -emit-llvm k.cl -o k.bc");
    assert_eq!(interface("k.bc"), interface("k.cl"));
}

/// Before version 17, clang wrote a handle as a pointer, and before 15 a pointer had a type.
#[test]
fn handles_may_be_plain_or_typed_pointers() {
    let typed = r#"target triple = "spir"
        %opencl.image2d_ro_t = type opaque
        %opencl.sampler_t = type opaque
        %list = type { i32, %list addrspace(1)* }
        declare spir_func SAMPLER @__translate_sampler_initializer(i32)
        declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(IMAGE, SAMPLER, <2 x i32>)
        declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(IMAGE)
        define spir_func i32 @measure(IMAGE %given) {
          %slot = alloca IMAGE
          store IMAGE %given, IMAGE* %slot
          %image = load IMAGE, IMAGE* %slot
          %sampler = call spir_func SAMPLER @__translate_sampler_initializer(i32 18)
          %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(IMAGE %image, SAMPLER %sampler, <2 x i32> zeroinitializer)
          %red = extractelement <4 x float> %texel, i32 0
          %whole = fptosi float %red to i32
          %width = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(IMAGE %image)
          %sum = add i32 %whole, %width
          ret i32 %sum
        }
        define spir_kernel void @k(IMAGE %image, %list addrspace(1)* %out) {
          %sum = call spir_func i32 @measure(IMAGE %image)
          %first = getelementptr %list, %list addrspace(1)* %out, i32 0, i32 0
          store i32 %sum, i32 addrspace(1)* %first
          ret void
        }"#;
    let typed = typed.replace("IMAGE", "%opencl.image2d_ro_t addrspace(1)*");
    let workspace = Workspace::new(&[("k.ll", &typed.replace("SAMPLER", "%opencl.sampler_t addrspace(2)*"))]);
    workspace.judge("llvm-as-22", &["k.ll"]);
    for input in ["k.ll", "k.bc"] {
        assert_eq!(printed(&workspace, &format!("run {input} 5x3:R:FLOAT int:0 --global 1")), "arg1 = [5]\n");
    }
}

/// The recipe of docs/inputs.md.
#[test]
fn cpp_for_opencl_arrives_through_clang() {
    let source = include_str!("../../../../../examples/polynomial.clcpp");
    let workspace = Workspace::new(&[("polynomial.clcpp", source)]);
    for level in ["-O0", "-O2"] {
        let flags = "-cl-std=CLC++2021 --target=spir64 -cl-kernel-arg-info -c -emit-llvm";
        clang(&workspace, &format!("{flags} {level} polynomial.clcpp"));
        assert_eq!(printed(&workspace, "run polynomial.bc x=0,1,2,3"), "x = [1.0, 6.0, 17.0, 34.0]\n");
    }
    for line in ["polynomial.clcpp", "-cl-std=CLC++ polynomial.clcpp", "-x clcpp polynomial.clcpp"] {
        assert!(workspace.fail(line).contains("clang -cl-std=CLC++2021"), "{line}");
    }
}

#[test]
fn hip_arrives_through_clang() {
    let source = r#"
        extern "C" __attribute__((device)) int printf(const char *, ...);
        struct Pair { int first; float rest[3]; };
        __attribute__((device)) int counter = 40;
        extern "C" __attribute__((global)) void k(int *out, Pair pair, bool flag) {
            __attribute__((shared)) int slots[4];
            slots[pair.first & 3] = __atomic_add_fetch(&counter, pair.first, __ATOMIC_RELAXED);
            *out = slots[3] + flag;
            printf("%d %s %.1f\n", pair.first, "and", 1.5f);
        }"#;
    let workspace = Workspace::new(&[("k.hip", source)]);
    for level in ["-O0", "-O2"] {
        let flags = "--offload=spirv64 -nogpulib -nogpuinc --cuda-device-only -S -emit-llvm";
        clang(&workspace, &format!("{flags} {level} k.hip -o k.ll"));
        assert_eq!(printed(&workspace, "run k.ll int:0 int4:3,0,0,0 1"), "3 and 1.5\narg0 = [44]\n");
    }
}

#[test]
fn a_case_runs_against_another_program() {
    let case =
        "/*!\n[config]\nkernel_name: k\n[test]\narg_out: 0 buffer int[1] 7\n!*/ this is never compiled";
    let program = |value| {
        format!(
            "target triple = \"spir\" define spir_kernel void @k(ptr addrspace(1) %p) {{ store i32 {value}, ptr addrspace(1) %p ret void }}"
        )
    };
    let workspace =
        Workspace::new(&[("case.cl", case), ("right.ll", &program(7)), ("wrong.ll", &program(8))]);
    assert!(printed(&workspace, "test case.cl --program right.ll").contains("1 passed"));
    let outcome = workspace.run("test case.cl --program wrong.ll");
    assert!(
        outcome.status == Some(1) && String::from_utf8_lossy(&outcome.stdout).contains("got 8"),
        "{outcome:?}"
    );
}

#[test]
fn text_may_have_any_line_ends_and_a_capital_extension() {
    let text = "; a comment\ntarget triple = \"spir64\"\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\n\
        store i32 7, ptr addrspace(1) %out ; another\nret void\n}\n";
    let workspace = Workspace::new(&[("clean.ll", text), ("CR.LL", &text.replace('\n', "\r"))]);
    assert!(workspace.succeed("CR.LL -o -") == workspace.succeed("clean.ll -o -"));
}
