//! Makes an AMDGPU code object with the LLVM tools and the ROCm device libraries on this machine.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use spiracl_llvm::amdgpu::CODE_OBJECT_VERSION;
use spiracl_options::{Options, Processor};

use crate::Error;

/// Where packages put the device libraries.
const LIBRARY_FOLDERS: [&str; 2] = ["/opt/rocm/amdgcn/bitcode", "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"];
/// The variables that may lead to them, each with the way from there.
const LIBRARY_VARIABLES: [(&str, &str); 3] =
    [("HIP_DEVICE_LIB_PATH", ""), ("ROCM_PATH", "amdgcn/bitcode"), ("CONDA_PREFIX", "lib/amdgcn/bitcode")];

pub(super) fn link(bitcode: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    let gpu = options.processor.expect("valid options name the processor");
    let tools = ["llvm-link", "opt", "llc", "ld.lld"].map(find_tool);
    let libraries = libraries(options, gpu);
    let ([Ok(link), Ok(opt), Ok(llc), Ok(lld)], Ok(libraries)) = (&tools, &libraries) else {
        let missing = tools.into_iter().find_map(Result::err).into_iter().chain(libraries.err());
        return Err(Error { diagnostics: missing.flat_map(|error| error.diagnostics).collect() });
    };
    let failed = |error| Error::new(format_args!("cannot use a temporary folder: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let step = |tool: &Path, input: &str| {
        let mut command = Command::new(tool);
        command.current_dir(&folder).arg(input);
        command
    };
    let cpu = format!("-mcpu={}", gpu.name());
    // The code generator cannot take the libraries until their control constants have been folded.
    let level = if options.optimization.enabled { "-O2" } else { "-O1" };
    fs::write(folder.path().join("kernels.bc"), bitcode).map_err(failed)?;
    run(step(link, "kernels.bc").args(libraries).args(["--only-needed", "-o", "linked.bc"]))?;
    run(step(opt, "linked.bc").args([&cpu, level, "-o", "optimised.bc"]))?;
    run(step(llc, "optimised.bc").args([&cpu, level, "-filetype=obj", "-o", "kernels.o"]))?;
    run(step(lld, "kernels.o").args(["-shared", "--no-undefined", "-o", "kernels.hsaco"]))?;
    fs::read(folder.path().join("kernels.hsaco")).map_err(failed)
}

fn lack(message: String, help: &str) -> Error {
    let mut error = Error::new(message);
    error.diagnostics[0].help = Some(help.into());
    error
}

/// Debian's name for LLVM 22's tool comes first, since the plain one may be older.
fn find_tool(name: &str) -> Result<PathBuf, Error> {
    let path = env::var_os("PATH").unwrap_or_default();
    let names = [format!("{name}-22"), name.into()].map(|name| name + env::consts::EXE_SUFFIX);
    let mut files =
        names.iter().flat_map(|name| env::split_paths(&path).map(move |folder| folder.join(name)));
    files.find(|file| file.is_file()).and_then(|file| std::path::absolute(file).ok()).ok_or_else(|| {
        lack(
            format!("a code object needs LLVM's tools, and neither '{name}-22' nor '{name}' is on the PATH"),
            "install LLVM 22 and lld: on Debian, 'apt-get install llvm-22 lld-22'",
        )
    })
}

/// The libraries, and the files that set their control constants, in the order of linking.
fn libraries(options: &Options, gpu: Processor) -> Result<Vec<PathBuf>, Error> {
    const HELP: &str = "install rocm-device-libs (6.4 or later, from ROCm or conda-forge), and name its \
        'amdgcn/bitcode' folder with '--rocm-device-lib-path'";
    let from_variables =
        LIBRARY_VARIABLES.iter().filter_map(|(name, way)| Some(Path::new(&env::var_os(name)?).join(way)));
    let mut known = from_variables.chain(LIBRARY_FOLDERS.map(PathBuf::from));
    let folder =
        options.device_libraries.clone().or_else(|| known.find(|folder| folder.join("opencl.bc").is_file()));
    let folder = folder.and_then(|folder| std::path::absolute(folder).ok());
    let folder = folder.ok_or_else(|| lack("a code object needs the ROCm device libraries".into(), HELP))?;

    let math = &options.math;
    let switches = [
        ("correctly_rounded_sqrt", math.correctly_rounded_divide_sqrt),
        ("finite_only", math.finite_only()),
        ("unsafe_math", math.may_reassociate()),
        ("wavefrontsize64", gpu.wave_size() == 64),
    ];
    let switches = switches.map(|(name, on)| format!("oclc_{name}_{}", if on { "on" } else { "off" }));
    let versions =
        [format!("oclc_isa_version_{}", gpu.version()), format!("oclc_abi_version_{CODE_OBJECT_VERSION}")];
    let names = ["opencl", "ocml", "ockl"].map(String::from).into_iter().chain(switches).chain(versions);
    let files = names.map(|name| folder.join(name + ".bc")).map(|file| match file.is_file() {
        true => Ok(file),
        false => Err(lack(format!("the ROCm device library '{}' is missing", file.display()), HELP)),
    });
    files.collect()
}

fn run(command: &mut Command) -> Result<(), Error> {
    let tool = Path::new(command.get_program()).display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| Error::new(format_args!("cannot run '{tool}': {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Error::new(format_args!("'{tool}' failed ({}):\n{}", output.status, said.trim_end())))
}
