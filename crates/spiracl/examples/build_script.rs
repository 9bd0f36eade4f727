//! A `build.rs` that compiles every kernel in `kernels/`, and runs again when one of them or a header changes.
//!
//! It needs `spiracl = { version = "0.1", default-features = false }` under `[build-dependencies]`. The crate
//! then embeds a module with `include_bytes!(concat!(env!("OUT_DIR"), "/NAME.spv"))`.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::{env, fs, process};

use spiracl::{Compiler, Options};

fn main() {
    let out = env::var_os("OUT_DIR").unwrap_or_else(|| ".".into());
    if let Err(error) = build(Path::new("kernels"), Path::new(&out), &mut io::stdout()) {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build(kernels: &Path, out: &Path, cargo: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.preprocessor.include_directories.push(kernels.join("../include"));
    let compiler = Compiler::new(options);

    // Watching the folder catches a new kernel.
    writeln!(cargo, "cargo::rerun-if-changed={}", kernels.display())?;
    for entry in fs::read_dir(kernels)? {
        let entry = entry?;
        if entry.path().extension().is_none_or(|extension| extension != "cl") {
            continue;
        }
        let module = compiler.compile_file(entry.path())?;
        for file in module.dependencies() {
            writeln!(cargo, "cargo::rerun-if-changed={}", file.display())?;
        }
        for warning in module.warnings() {
            warning.to_string().lines().try_for_each(|line| writeln!(cargo, "cargo::warning={line}"))?;
        }
        fs::write(out.join(entry.file_name()).with_extension("spv"), module.to_bytes())?;
    }
    Ok(())
}

#[test]
fn writes_modules_and_watches_headers() -> Result<(), Box<dyn Error>> {
    let root = tempfile::tempdir()?;
    let (kernels, include) = (root.path().join("kernels"), root.path().join("include"));
    fs::create_dir(&kernels)?;
    fs::create_dir(&include)?;
    fs::write(include.join("value.h"), "#define VALUE 7\n")?;
    fs::write(
        kernels.join("fill.cl"),
        "#include <value.h>\nkernel void fill(global int *x) { *x = VALUE; }",
    )?;

    let mut cargo = Vec::new();
    build(&kernels, root.path(), &mut cargo)?;
    let cargo = String::from_utf8(cargo)?;
    assert!(
        cargo.lines().any(|line| line.starts_with("cargo::rerun-if-changed=") && line.ends_with("value.h"))
    );
    assert_eq!(fs::read(root.path().join("fill.spv"))?[..4], 0x0723_0203_u32.to_le_bytes());
    Ok(())
}
