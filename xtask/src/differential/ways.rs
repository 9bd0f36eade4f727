//! The ways in which a file of programs is compiled and run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::fetch::judges::Judges;
use crate::fetch::{debian, dxil, peers, tool_chains};
use crate::shell;
use crate::targets::judge_executable;

/// Seconds for one file.
const TIME_LIMIT: u32 = 300;
const POCL: &str = "/etc/OpenCL/vendors/pocl.icd";
const POOR_DEVICE: [&str; 4] = [
    "-int8=0",
    "-int16=0",
    "-no-8bit-storage=ssbo,ubo,pushconstant",
    "-no-16bit-storage=ssbo,ubo,pushconstant",
];

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Way {
    /// PoCL with its own compiler
    #[value(skip)]
    Pocl,
    /// Intel's runtime with its own compiler
    #[value(skip)]
    Intel,
    Portable,
    Native,
    PortableO0,
    NativeO0,
    /// A module with clspv's default interface, through spirv-val
    Valid,
    /// Without 8- and 16-bit types, and under the validation layer
    PoorDevice,
    /// OpenCL SPIR-V, on Intel's runtime
    Opencl,
    /// SPIR, on Intel's runtime
    Spir,
    /// DXIL, translated for lavapipe
    Directx,
    /// clang's optimised bitcode, as spiracl's input
    FromClang,
    /// spiracl's OpenCL SPIR-V, as its own input
    FromSpirv,
}

impl Way {
    pub const ALWAYS: [Self; 5] =
        [Self::Portable, Self::Native, Self::PortableO0, Self::NativeO0, Self::Valid];

    pub fn name(self) -> String {
        self.to_possible_value().map_or_else(|| format!("{self:?}"), |value| value.get_name().into())
    }
}

/// What became of one program.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// Its `arg_out` lines.
    Ran(String),
    /// It was only validated, or the way cannot express its launch.
    NotRun,
    Failed(String),
}

pub struct Tools {
    pub compiler: PathBuf,
    judge: PathBuf,
    judges: Judges,
}

impl Tools {
    /// Fetches what `ways` need, so that threads will find it there.
    pub fn fetch(compiler: PathBuf, ways: &[Way]) -> Result<Self> {
        if !Path::new(POCL).exists() {
            debian::install("pocl-opencl-icd")?;
        }
        tool_chains::intel_runtime()?;
        peers::clang()?;
        if ways.contains(&Way::Directx) {
            dxil::translator()?;
        }
        Ok(Self { compiler, judge: judge_executable()?, judges: Judges::fetch()? })
    }

    /// The commands that take `file` through `way`.
    fn commands(&self, way: Way, file: &Path, standard: &str, hasty: bool) -> Result<Vec<Command>> {
        let tool = |program: &Path| {
            let mut command = shell::limited(program, TIME_LIMIT);
            // Programs run for microseconds, so optimising them again would be most of the cost.
            command
                .env("GALLIVM_PERF", "nopt")
                .env("MESA_SHADER_CACHE_DISABLE", "true")
                .env("LP_NUM_THREADS", "1");
            command.env("LP_NATIVE_VECTOR_WIDTH", "128");
            self.judges.equip(&mut command).map(|()| command)
        };
        let vulkan = |profile, flags: &[&str]| {
            let mut command = tool(&self.compiler)?;
            command.args(["test", "-w", "--profile", profile, standard]).args(flags).arg(file);
            anyhow::Ok(command)
        };
        let opencl = |target, own_compiler: Option<&str>| {
            let mut command = tool(&self.judge)?;
            command.args(hasty.then_some("--unoptimised"));
            command.args(["--target", target, "--with", "libOpenCL.so.1"]).arg(file);
            command.args(own_compiler.map(|flags| format!("--own-compiler={flags}"))).args(["--", standard]);
            if way == Way::Pocl {
                command.env("OCL_ICD_VENDORS", POCL).env("POCL_WORK_GROUP_METHOD", "loops");
                command.env("POCL_KERNEL_CACHE", "0").env("POCL_CACHE_DIR", file.with_extension("pocl"));
            } else {
                // Its vectoriser mishandles private memory that is passed to a function.
                tool_chains::choose_intel_runtime(command.env("CL_CONFIG_USE_VECTORIZER", "false"))?;
            }
            anyhow::Ok(command)
        };
        Ok(vec![match way {
            Way::Pocl => opencl("opencl", Some("-w -cl-std=CL1.2"))?,
            Way::Intel => opencl("opencl", Some(&format!("-w {standard}")))?,
            Way::Portable => vulkan("portable", &[])?,
            Way::Native => vulkan("native", &[])?,
            Way::PortableO0 => vulkan("portable", &["-O0"])?,
            Way::NativeO0 => vulkan("native", &["-O0"])?,
            Way::PoorDevice => vulkan("portable", &[&POOR_DEVICE[..], &["--validate"]].concat())?,
            Way::Opencl => opencl("opencl", None)?,
            Way::Spir => opencl("spir", None)?,
            Way::Directx => {
                let mut command = tool(&self.judge)?;
                command
                    .args(["--target", "directx", "--with"])
                    .arg(dxil::translator()?)
                    .arg(file)
                    .args(["--", standard]);
                command
            }
            Way::FromClang | Way::FromSpirv => {
                let (mut first, module) = if way == Way::FromClang {
                    let mut clang = tool(&peers::clang()?)?;
                    clang.args(["--target=spir64", "-O2", "-fno-strict-aliasing", "-c", "-emit-llvm"]);
                    (clang, file.with_extension("bc"))
                } else {
                    let mut spiracl = tool(&self.compiler)?;
                    spiracl.arg("--target=opencl");
                    (spiracl, file.with_extension("spv"))
                };
                first.args(["-w", standard]).arg(file).arg("-o").arg(&module);
                return Ok(vec![first, vulkan("native", &["--program", &module.to_string_lossy()])?]);
            }
            Way::Valid => {
                let (module, mut commands) =
                    (file.with_extension("spv"), [tool(&self.compiler)?, tool(&self.judges.spirv_val())?]);
                commands[0].args(["-w", standard]).arg(file).arg("-o").arg(&module);
                commands[1].args(["--target-env", "vulkan1.1"]).arg(&module);
                return Ok(commands.into());
            }
        }])
    }

    /// The outcome of each of the tests `names` in `file`. Unless it is `hasty`, the judge optimises as it does for users.
    pub fn run(
        &self,
        way: Way,
        file: &Path,
        standard: &str,
        names: &[String],
        hasty: bool,
    ) -> Result<Vec<Outcome>> {
        let (mut outcomes, mut rest) = (HashMap::new(), Outcome::NotRun);
        for mut command in self.commands(way, file, standard, hasty)? {
            if !hasty {
                command.env_remove("GALLIVM_PERF");
            }
            let output = command.output()?;
            let (printed, mut lines, mut said) =
                (String::from_utf8_lossy(&output.stdout), String::new(), String::new());
            for line in printed.lines() {
                let name =
                    line.rsplit_once(": ").and_then(|(_, name)| name.split(' ').next()).unwrap_or_default();
                match line.split(' ').next().unwrap_or_default() {
                    "arg_out:" => lines.extend([line, "\n"]),
                    "pass" => {
                        drop(outcomes.insert(name.to_owned(), Outcome::Ran(std::mem::take(&mut lines))))
                    }
                    "skip" if way == Way::Directx => drop(outcomes.insert(name.to_owned(), Outcome::NotRun)),
                    _ => said.extend([line, "\n"]),
                }
            }
            if !output.status.success() || way != Way::Valid {
                let errors = String::from_utf8_lossy(&output.stderr);
                rest = Outcome::Failed(format!("{said}{errors}ended with {}\n", output.status));
            }
            if !output.status.success() {
                break;
            }
        }
        Ok(names.iter().map(|name| outcomes.remove(name).unwrap_or_else(|| rest.clone())).collect())
    }
}
