//! What is wrong with a module is named, and no damage makes the compiler panic or use much stack.

use spiracl::{Compiler, Source};

use crate::workspace::Workspace;

const TRIPLE: &str = "target triple = \"spir64\"\n";

/// A module whose kernel has `body`, on the third line, after `items`.
fn module(items: &str, body: &str) -> String {
    format!("{TRIPLE}{items} define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {{\n{body}\nret void }}")
}

fn error(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    Compiler::default()
        .compile(vec![Source::new(name, bytes)])
        .err()
        .map_or_else(String::new, |error| error.to_string())
}

#[test]
fn faults_in_text_have_a_place() {
    for (items, body, expected) in [
        ("", "%x = add i32 %n, %y", "k.ll:3:18: error: this name is not defined"),
        ("", "%x = add i64 %n, 1", "k.ll:3:14: error: this name has another type elsewhere"),
        ("", "%n = add i32 1, 1", "k.ll:3:1: error: this name is defined twice"),
        ("", "%x = ad i32 %n, 1", "k.ll:3:6: error: 'ad' is not an instruction"),
        ("", "%x = add i32 %n, 1.5", "k.ll:3:18: error: expected a value of this type, found '1.5'"),
        ("", "%x = fadd i32 %n, 1", "k.ll:3:6: error: in 'k': fadd: the operands do not suit"),
        ("", "%x = add i32 %x, 1", "k.ll:3:6: error: in 'k': add: an operand is used before it is defined"),
        ("", "br label %b b: %x = phi i32 [0, %b]", "a phi has no value for this edge"),
        ("", "switch i32 %n, label %b [i32 1, label %b i32 1, label %b] b:", "two cases have the same value"),
        ("", "call void @f()", "k.ll:3:11: error: '@f' is not defined"),
        ("%t = type { %t }", "%x = alloca %t", "is defined by itself"),
        ("declare void @k()", "", "'@k' is defined twice"),
    ] {
        let said = error("k.ll", module(items, body));
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn text_and_bitcode_are_refused_alike() {
    for (items, body, expected) in [
        ("declare void @f()", "call void @f()", "undefined function 'f'"),
        (
            "@g = external addrspace(1) global i32",
            "store i32 1, ptr addrspace(1) @g",
            "undefined variable 'g'",
        ),
        ("declare i32 @_Z3sini(i32)", "call i32 @_Z3sini(i32 1)", "undefined function 'sin(int)'"),
        (
            "declare i32 @_Z3sinf(i32)",
            "call i32 @_Z3sinf(i32 1)",
            "wrong signature for the builtin 'float sin(float)'",
        ),
        (
            "declare float @_Z3sinf(float)",
            "call float @_Z3sinf(i32 1)",
            "the types differ from those of '_Z3sinf'",
        ),
        (
            "declare i64 @llvm.readcyclecounter()",
            "call i64 @llvm.readcyclecounter()",
            "'llvm.readcyclecounter': this intrinsic is not",
        ),
        ("", "%x = va_arg ptr addrspace(1) %p, i32", "the instruction 'va_arg' is not supported"),
        ("", "%f = load ptr, ptr addrspace(1) %p\ncall void %f()", "a call through a pointer"),
        ("", "call void asm \"nop\", \"\"()", "inline assembly is not supported"),
        ("", "store i8 0, ptr addrspace(2) null", "the constant space cannot be written to"),
        ("", "%s = load volatile target(\"spirv.Sampler\"), ptr addrspace(1) %p", "cannot be kept in memory"),
        ("", "%x = alloca i8, i32 %n", "alloca: an array whose length is not constant"),
        ("", "%x = load fp128, ptr addrspace(1) %p", "the type 'fp128' is not supported"),
        ("", "%x = load i2000, ptr addrspace(1) %p", "an integer of 2000 bits"),
        ("", "%x = load i8, ptr addrspace(9) null", "address space 9"),
        ("", "%x = alloca [99999999999 x i64]", "a type is larger than"),
        ("", "%x = load [999999 x i8], ptr addrspace(1) %p", "more than 65536 members"),
        ("define void @f() { call void @f()\nret void }", "call void @f()", "recursive call to 'f'"),
        ("define spir_kernel void @j(i7 %b) { ret void }", "", "argument 0 of the kernel"),
    ] {
        let workspace = Workspace::new(&[("k.ll", &module(items, body))]);
        workspace.judge("llvm-as-22", &["k.ll"]);
        for name in ["k.ll", "k.bc"] {
            let said = error(name, workspace.read(name));
            assert!(said.starts_with(name) && said.contains(expected), "{name}, {body}: {said}");
        }
    }
}

#[test]
fn inputs_must_suit_the_program() {
    let kernel = module("", "");
    let workspace = Workspace::new(&[
        ("wide.ll", &kernel),
        ("narrow.ll", "target triple = \"spir\""),
        ("host.ll", "target triple = \"x86_64-linux-gnu\""),
        ("bare.ll", ""),
        ("k.cl", "kernel void k(global int *p, int n) {}"),
        ("text.bc", &kernel),
    ]);
    for (line, expected) in [
        ("host.ll", "the module is for the target 'x86_64-linux-gnu'"),
        ("bare.ll", "the module has no target triple"),
        ("wide.ll narrow.ll", "the module has 32-bit pointers, but the program has 64-bit ones"),
        ("wide.ll -arch=spir", "the module has 64-bit pointers"),
        ("narrow.ll --target=amdgpu -mcpu=gfx1100", "compile it for spir64"),
        ("wide.ll k.cl", "function 'k' is defined twice"),
        ("text.bc", "text.bc: error: the file does not begin as LLVM bitcode does"),
        ("-x ir k.cl", "k.cl:1:1: error: expected a definition or a declaration of LLVM IR"),
        ("-E wide.ll", "'wide.ll' is not source"),
    ] {
        let said = workspace.fail(line);
        assert!(said.contains(expected), "{line}: {said}");
    }
}

#[test]
fn damage_is_an_error_or_a_module() {
    let kernel = "define spir_kernel void @k(ptr addrspace(1) %p) {
        call void @case.0(ptr addrspace(1) %p, ptr addrspace(1) %p)
        call void @case.2(ptr addrspace(1) %p, ptr addrspace(1) %p)
        call void @case.5(ptr addrspace(1) %p, ptr addrspace(1) %p)
        ret void }";
    let workspace =
        Workspace::new(&[("written.ll", &[TRIPLE, kernel, include_str!("programs.ll")].concat())]);
    workspace.judge("llvm-as-22", &["written.ll", "-o", "k.bc"]);
    workspace.judge("llvm-dis-22", &["k.bc"]);
    let mut random = fastrand::Rng::with_seed(3);
    for name in ["k.bc", "k.ll"] {
        let (whole, compiler) = (workspace.read(name), Compiler::default());
        compiler.compile(vec![Source::new(name, &*whole)]).unwrap();
        for _ in 0..400 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] ^= 1 << random.u8(..8);
            // A module or an error is right. A panic, as for any fault that the verifier finds, is not.
            let said = error(name, damaged);
            assert!(!said.contains("internal error"), "{said}");
        }
    }
    let bitcode = workspace.read("k.bc");
    for length in (4..bitcode.len()).step_by(37) {
        let said = error("k.bc", &bitcode[..length]);
        assert!(said.contains("truncated"), "{length}: {said}");
    }
}

#[test]
fn nesting_is_limited_before_the_stack_is() {
    let nested = |open: &str, core: &str, close: &str, depth: usize| {
        [&open.repeat(depth), core, &close.repeat(depth)].concat()
    };
    let chain = |depth: usize| {
        (0..depth).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect::<String>()
    };
    let modules = move |depth: usize| {
        let address = nested("getelementptr (i8, ptr addrspace(1) ", "@g", ", i32 1)", depth / 8);
        [
            module("", &format!("%x = load {}, ptr addrspace(1) %p", nested("[1 x ", "i8", "]", depth))),
            module(
                &format!("{}%t{} = type {{ i8 }}", chain(depth / 2), depth / 2),
                "%x = load %t0, ptr addrspace(1) %p",
            ),
            module("@g = addrspace(1) global i8 0", &format!("store i8 1, ptr addrspace(1) {address}")),
            module(&format!("!0 = {}", nested("!{", "", "}", depth / 4)), ""),
        ]
    };
    let test = move || {
        for text in modules(240) {
            Compiler::default()
                .compile(vec![Source::new("k.ll", text)])
                .unwrap_or_else(|error| panic!("{error}"));
        }
        for text in modules(100_000) {
            assert!(error("k.ll", text).contains("nested too deeply"));
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}
