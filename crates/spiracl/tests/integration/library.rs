//! The Rust API.

use spiracl::{Compiler, Options, Severity};

use crate::workspace::Workspace;

const USES_HEADER: &str = "#include \"name.h\"\nkernel void NAME(global int *out) { *out = 1; }";

fn searching(folder: &Workspace) -> Compiler {
    let mut options = Options::default();
    options.preprocessor.include_directories.push(folder.path(""));
    Compiler::new(options)
}

#[test]
fn a_header_in_memory_hides_a_file() {
    let folder = Workspace::new(&[("name.h", "#define NAME on_disk")]);
    let module = searching(&folder).compile_str(USES_HEADER).unwrap();
    assert_eq!(module.reflection().kernels[0].name, "on_disk");
    assert_eq!(module.dependencies(), [folder.path("name.h")]);

    let module =
        searching(&folder).header("name.h", "#define NAME in_memory").compile_str(USES_HEADER).unwrap();
    assert_eq!(module.reflection().kernels[0].name, "in_memory");
    assert!(module.dependencies().is_empty());
}

#[test]
fn an_isolated_compiler_reads_no_file() {
    let folder = Workspace::new(&[("name.h", "#define NAME on_disk")]);
    let error = searching(&folder).isolated().compile_str(USES_HEADER).unwrap_err();
    assert!(error.diagnostics[0].message.contains("name.h"), "{error}");
}

#[test]
fn warnings_come_as_data_with_the_module() {
    let module = Compiler::default().compile_str("\n#warning careful\nkernel void k() {}").unwrap();
    let [warning] = module.warnings() else { panic!("{:?}", module.warnings()) };
    assert_eq!((warning.severity, warning.span.as_ref().unwrap().line), (Severity::Warning, 2));
}

#[test]
fn typed_options_that_conflict_are_refused() {
    let mut options = Options::default();
    options.interface.physical_storage_buffers = Some(true);
    let error = Compiler::new(options).compile_str("kernel void k() {}").unwrap_err();
    assert!(error.to_string().contains("-arch=spir64"), "{error}");
}
