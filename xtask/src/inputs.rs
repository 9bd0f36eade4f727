//! `cargo xtask inputs`: what other compilers write, and what spiracl's other targets write, as input.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::corpus::{Program, Selection};
use crate::fetch::judges::Judges;
use crate::fetch::{self, peers, tool_chains};
use crate::shell;
use crate::targets::{self, Trial, Verdict, attempt_all, suffixed, tool};

/// It converts floats that are out of range. Clang makes poison of those, and then deletes the kernel's body.
const UNDEFINED_FOR_CLANG: &str = "language/rare-forms.cl";

/// A way to compile OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Form {
    /// clang's bitcode at -O2
    Bitcode,
    /// clang's text at -O0
    Text,
    /// clang's text at -Os, with debug information and 32-bit pointers
    Debug,
    /// clang's bitcode at -O3, with debug information and the vectorisers forced on
    Vectorised,
    /// clang's SPIR-V at -O2, where spirv-val accepts it
    Spirv,
    /// The same at -O0
    Plain,
    /// What Khronos's translator makes of clang 19's bitcode at -O2, likewise. Only on request
    Translated,
    /// spiracl's own, for the spir target
    Spir,
    /// spiracl's own, for the opencl target
    Opencl,
}

/// Cases of which clang 22 makes SPIR-V that is valid, and wrong.
const MISCOMPILED: [&str; 2] = [
    // `convert_int8` of a `char8` is an `OpUConvert`.
    "builtins/conversion.cl",
    // It takes SPIR-V's numbers for channel orders and types to be OpenCL's.
    "builtins/samplers.cl",
];

impl Form {
    /// Those that need no more tools than the other tests.
    fn usual() -> Vec<Form> {
        Form::value_variants().iter().copied().filter(|&form| form != Form::Translated).collect()
    }

    fn is_outside_spirv(self) -> bool {
        matches!(self, Form::Spirv | Form::Plain | Form::Translated)
    }

    /// The extension of its files, and the flags that make one.
    fn recipe(self) -> (&'static str, &'static str) {
        match self {
            Form::Bitcode => ("bc", "--target=spir64 -O2 -c -emit-llvm"),
            Form::Text => ("ll", "--target=spir64 -O0 -S -emit-llvm"),
            Form::Debug => ("ll", "--target=spir -Os -g -S -emit-llvm"),
            Form::Vectorised => (
                "bc",
                "--target=spir64 -O3 -g -c -emit-llvm -fvectorize -fslp-vectorize -mllvm -force-vector-width=4 \
                 -mllvm -slp-threshold=-100",
            ),
            Form::Spirv => ("spv", "--target=spirv64 -O2 -c"),
            Form::Plain => ("spv", "--target=spirv64 -O0 -c"),
            Form::Translated => ("spv", "--target=spir64 -O2 -c -emit-llvm"),
            Form::Spir => ("bc", "--target=spir"),
            Form::Opencl => ("spv", "--target=opencl"),
        }
    }
}

#[derive(Args)]
pub struct Inputs {
    #[command(flatten)]
    selection: Selection,
    /// Run only these of `cases` and `piglit` (values on Vulkan), `corpus` (spirv-val) and `targets` (the corpus,
    /// for the other targets)
    #[arg(long, value_delimiter = ',', value_name = "CHECKS")]
    only: Vec<String>,
    /// Read only these forms. The corpus is read as `bitcode` unless this names others
    #[arg(long, value_delimiter = ',')]
    forms: Vec<Form>,
    /// Use this clang in place of clang 22
    #[arg(long, value_name = "PATH")]
    clang: Option<PathBuf>,
    /// Use this executable and build none
    #[arg(long, value_name = "PATH")]
    compiler: Option<PathBuf>,
    /// Show every failure in full
    #[arg(long, short)]
    verbose: bool,
}

struct Tools<'a> {
    spiracl: &'a Path,
    clang: PathBuf,
    judges: Judges,
    /// How many items of the current check clang has failed on.
    left_out: AtomicUsize,
}

impl Inputs {
    pub fn run(&self) -> Result<()> {
        let compiler = shell::spiracl(self.compiler.as_deref(), "checked")?;
        let tools = Tools::new(&compiler, self.clang.clone())?;
        let reads_corpus =
            self.only.is_empty() || self.only.iter().any(|it| it == "corpus" || it == "targets");
        let programs = if reads_corpus { self.selection.programs()? } else { Vec::new() };
        let mut trial = Trial::new(&compiler, programs, &self.only, false);
        let mut suites = targets::suites()?;
        suites.iter_mut().for_each(|files| *files = self.selection.among(std::mem::take(files)));
        for form in if self.forms.is_empty() { Form::usual() } else { self.forms.clone() } {
            if form == Form::Translated {
                tool_chains::translator()?;
            }
            for (check, files) in ["cases", "piglit"].into_iter().zip(&suites) {
                tools.values(&mut trial, form, check, files.clone())?;
            }
            if form == Form::Bitcode || !self.forms.is_empty() {
                tools.corpus(&mut trial, form)?;
            }
        }
        trial.finish(self.verbose)
    }
}

/// A few cases in each form, and a few programs of the corpus.
pub fn sample(compiler: &Path) -> Result<()> {
    let mut programs = Selection::default().programs()?;
    programs.retain(|program| program.package != "hashcat");
    let (tools, mut trial) = (Tools::new(compiler, None)?, Trial::new(compiler, programs, &[], true));
    let [cases, _] = targets::suites()?;
    for (first, form) in Form::usual().into_iter().enumerate() {
        tools.values(&mut trial, form, "cases", cases[3 * first..].into())?;
    }
    tools.corpus(&mut trial, Form::Bitcode)?;
    trial.finish(false)
}

/// The program as clang 22 writes it in `form`, from the cache if it is there. None if clang fails on it.
pub fn by_clang(form: Form, program: &Program, spiracl: &Path) -> Result<Option<PathBuf>> {
    Tools::new(spiracl, None)?.module(form, program, &shell::target("input"))
}

/// The flags that a test file is built with, less those that only a back end takes.
fn flags_of(text: &str) -> Vec<String> {
    let setting =
        |key: &str| text.lines().find_map(|line| line.trim().strip_prefix(key)?.trim().strip_prefix(':'));
    let standard = match setting("clc_version_min").map(str::trim) {
        Some(version) if version.starts_with('3') => "-cl-std=CL3.0",
        Some(version) if version.starts_with('2') => "-cl-std=CL2.0",
        _ => "-cl-std=CL1.2",
    };
    let own = setting("build_options").and_then(shlex::split).unwrap_or_default().into_iter();
    let own = own.filter(|word| {
        ["-D", "-I", "-cl-", "-fwrapv"].iter().any(|it| word.starts_with(it)) || !word.starts_with('-')
    });
    [standard.into()].into_iter().chain(own).collect()
}

impl<'a> Tools<'a> {
    fn new(spiracl: &'a Path, clang: Option<PathBuf>) -> Result<Self> {
        let clang = clang.map_or_else(peers::clang, Ok)?;
        Ok(Tools { spiracl, clang, judges: Judges::fetch()?, left_out: AtomicUsize::new(0) })
    }

    /// Makes `output` in `form`, from the source and the flags that `complete` adds. Gives nothing where clang fails.
    fn make(
        &self,
        form: Form,
        output: &Path,
        complete: impl FnOnce(&mut Command) -> Result<()>,
    ) -> Result<Option<Verdict>> {
        let is_ours = matches!(form, Form::Spir | Form::Opencl);
        let translator = (form == Form::Translated).then(tool_chains::translator).transpose()?;
        let clang = translator.as_ref().map_or(&self.clang, |(clang, _)| clang);
        let mut command = tool(if is_ours { self.spiracl } else { clang });
        // By C99's rules, a function that is only `inline` has no definition for the calls that stay.
        command.args((!is_ours).then_some("-fgnu89-inline"));
        complete(command.args(form.recipe().1.split(' ')).args(["-w", "-x", "cl", "-o"]).arg(output))?;
        let mut verdict = shell::attempt(&mut command)?;
        if let Some((_, translator)) = translator.filter(|_| verdict.is_ok()) {
            let bitcode = suffixed(output, "bc");
            fs::rename(output, &bitcode)?;
            verdict = shell::attempt(tool(translator).arg(bitcode).arg("-o").arg(output))?;
        }
        if form.is_outside_spirv() && verdict.is_ok() {
            verdict = shell::attempt(tool(self.judges.spirv_val()).arg(output))?;
        }
        if verdict.is_err() && !is_ours {
            self.left_out.fetch_add(1, Ordering::Relaxed);
            fs::remove_file(output).ok();
            return Ok(None);
        }
        Ok(Some(verdict))
    }

    /// Says how many of the `count` items of a check were not really run.
    fn account(&self, form: Form, count: usize) -> Result<()> {
        let left_out = self.left_out.swap(0, Ordering::Relaxed);
        if left_out > 0 {
            println!("    {left_out} of those were left out, since clang made no valid module");
        }
        ensure!(
            left_out < count.max(1) || form.is_outside_spirv(),
            "{} compiles nothing",
            self.clang.display()
        );
        Ok(())
    }

    fn values(
        &self,
        trial: &mut Trial,
        form: Form,
        check: &str,
        mut files: Vec<(String, PathBuf)>,
    ) -> Result<()> {
        files.retain(|(name, _)| name.ends_with(".cl"));
        files.retain(|(name, _)| matches!(form, Form::Spir | Form::Opencl) || name != UNDEFINED_FOR_CLANG);
        files.retain(|(name, _)| {
            !matches!(form, Form::Spirv | Form::Plain) || !MISCOMPILED.contains(&&**name)
        });
        let count = AtomicUsize::new(0);
        trial.check(&format!("{form:?} {check}").to_lowercase(), files, |file, stem| {
            let text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
            let module = suffixed(stem, form.recipe().0);
            count.fetch_add(1, Ordering::Relaxed);
            if text.contains("expect_build_fail") {
                return Ok(Ok(()));
            }
            let made = self.make(form, &module, |command| {
                command.args(flags_of(&text)).arg(file);
                Ok(())
            })?;
            if made != Some(Ok(())) {
                return Ok(made.unwrap_or(Ok(())));
            }
            let mut test = tool(self.spiracl);
            self.judges.equip(&mut test)?;
            shell::attempt(test.args(["test", "--quiet", "--validate", "--program"]).arg(module).arg(file))
        })?;
        self.account(form, count.into_inner())
    }

    /// The program in `form`, unless clang fails on it. What clang makes is kept, since it can take minutes.
    fn module(&self, form: Form, program: &Program, stem: &Path) -> Result<Option<PathBuf>> {
        let mut path = suffixed(stem, form.recipe().0);
        if !matches!(form, Form::Spir | Form::Opencl) {
            let clang = self.clang.file_name().unwrap_or_default().to_string_lossy();
            let folder = fetch::cache()?.join("inputs").join(format!("{clang}-{form:?}").to_lowercase());
            fs::create_dir_all(&folder)?;
            path = folder.join(program.file_name(form.recipe().0));
            if path.exists() {
                return Ok(Some(path));
            }
        }
        let made = self.make(form, &path, |command| {
            command.args(program.words(crate::corpus::FlagSet::Plain)?).current_dir(&program.root);
            Ok(())
        })?;
        made.map(|verdict| verdict.map(|()| path).map_err(anyhow::Error::msg)).transpose()
    }

    fn corpus(&self, trial: &mut Trial, form: Form) -> Result<()> {
        let compile = |module: &Path, flags: &str, output: &Path| {
            let mut command = tool(self.spiracl);
            command.arg(module).args(flags.split(' ')).arg("-o").arg(output);
            command
        };
        let validate = |environment: &str, module: &Path| {
            let mut command = tool(self.judges.spirv_val());
            command.args(["--target-env", environment]).arg(module);
            command
        };
        let count = AtomicUsize::new(0);
        trial.check_programs(&format!("{form:?} corpus").to_lowercase(), |program, stem| {
            count.fetch_add(1, Ordering::Relaxed);
            let Some(module) = self.module(form, program, stem)? else { return Ok(Ok(())) };
            let output = suffixed(stem, "vulkan.spv");
            attempt_all([&mut compile(&module, "-w", &output), &mut validate("vulkan1.3", &output)])
        })?;
        self.account(form, count.swap(0, Ordering::Relaxed))?;
        trial.check_programs(&format!("{form:?} targets").to_lowercase(), |program, stem| {
            tool_chains::llvm()?;
            count.fetch_add(1, Ordering::Relaxed);
            let Some(module) = self.module(form, program, stem)? else { return Ok(Ok(())) };
            let [opencl, spir, amdgpu] =
                ["opencl.spv", "spir.bc", "amdgpu.bc"].map(|name| suffixed(stem, name));
            let verify = |module: &Path| {
                let mut command = tool("opt-22");
                command.args(["-passes=verify", "-disable-output"]).arg(module);
                command
            };
            let verdict = attempt_all([
                &mut compile(&module, "--target=opencl", &opencl),
                &mut validate("spv1.6", &opencl),
                &mut compile(&module, "--target=spir", &spir),
                &mut verify(&spir),
            ])?;
            if verdict.is_err() || form == Form::Debug {
                return Ok(verdict);
            }
            attempt_all([
                &mut compile(&module, "-w --target=amdgpu -mcpu=gfx1100", &amdgpu),
                &mut verify(&amdgpu),
            ])
        })?;
        self.account(form, count.into_inner())
    }
}
