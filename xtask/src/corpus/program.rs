//! The programs of the corpus, and the flags under which each is compiled.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::Manifest;
use crate::fetch::packages;
use crate::shell;

/// What clspv needs before it takes most real programs. None of it changes where arguments go.
const UNLOCK: &str = "-w -spv-version=1.5 -long-vector";

const FAIR: &str = "-enable-printf -rewrite-packed-structs -std430-ubo-layout -cl-arm-integer-dot-product";

/// What clvk passes for lavapipe.
const CLVK: &str = "-w -cl-single-precision-constant -cl-kernel-arg-info -rounding-mode-rte=16,32 -fp64=0 \
    -rewrite-packed-structs -std430-ubo-layout -decorate-nonuniform -hack-convert-to-float -arch=spir \
    -cl-arm-integer-dot-product --use-native-builtins=ceil,copysign,fabs,fdim,floor,fmax,fmin,half_cos,half_exp,\
    half_exp10,half_exp2,half_rsqrt,half_sin,half_sqrt,half_tan,isequal,isfinite,isgreater,isgreaterequal,isinf,\
    isless,islessequal,islessgreater,isnan,isnormal,isnotequal,isordered,isunordered,mad,rint,round,rsqrt,\
    signbit,sqrt,trunc, -spv-version=1.6 -max-pushconstant-size=256 -max-ubo-size=65536 -global-offset \
    -long-vector -module-constants-in-storage-buffer -cl-arm-non-uniform-work-group-size -enable-printf \
    -printf-buffer-size=1048576";

const FEATURES: &str = "-enable-feature-macros=__opencl_c_images,__opencl_c_3d_image_writes,\
    __opencl_c_read_write_images,__opencl_c_atomic_order_acq_rel,__opencl_c_atomic_scope_device,\
    __opencl_c_subgroups,__opencl_c_int64,__opencl_c_integer_dot_product_input_4x8bit,\
    __opencl_c_integer_dot_product_input_4x8bit_packed";

/// Flags added to a program's own.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum FlagSet {
    /// None
    Plain,
    /// None, in a form that any OpenCL driver takes
    Joined,
    /// The least that clspv needs, with its default interface
    Clspv,
    /// Those with which clspv compiles the most programs
    Fair,
    /// Those that clvk passes
    Clvk,
}

#[derive(Args, Default)]
pub struct Selection {
    /// Take only programs whose PACKAGE/PATH contains one of these
    filters: Vec<String>,
    /// Take only every Nth of them
    #[arg(long, value_name = "N")]
    every: Option<std::num::NonZeroUsize>,
}

pub struct Program {
    pub package: String,
    /// The package and the path within it.
    pub name: String,
    /// The folder to compile in.
    pub root: PathBuf,
    /// The source, and the manifest's flags.
    path: String,
    flags: Vec<String>,
}

impl Selection {
    pub fn matches(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// The chosen ones of these items, each of which comes with its name.
    pub fn among<T>(&self, items: Vec<(String, T)>) -> Vec<(String, T)> {
        let items = items.into_iter().filter(|(name, _)| self.matches(name));
        items.step_by(self.every.map_or(1, usize::from)).collect()
    }

    /// The chosen programs, with their packages fetched.
    pub fn programs(&self) -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for manifest in Manifest::all()? {
            for row in &manifest.rows {
                let name = format!("{}/{}", manifest.name, row.path);
                if self.matches(&name) {
                    let (package, root) = (manifest.name.clone(), packages::corpus(&manifest)?);
                    programs.push(Program {
                        package,
                        name,
                        root,
                        path: row.path.clone(),
                        flags: row.flags.clone(),
                    });
                }
            }
        }
        ensure!(!programs.is_empty(), "no program's name contains any of {:?}", self.filters);
        Ok(programs.into_iter().step_by(self.every.map_or(1, usize::from)).collect())
    }
}

impl Program {
    /// A file name that no other program has.
    pub fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.name.replace('/', "-"))
    }

    /// The source file and the flags, in a form that every compiler takes. clspv has no `-include`, so in
    /// every set but the plain one a file of `#include` lines stands for it.
    pub fn words(&self, set: FlagSet) -> Result<Vec<String>> {
        let mut words = vec![self.path.clone()];
        words.extend(self.flags.iter().cloned());
        if set == FlagSet::Plain {
            return Ok(words);
        }
        let mut files = Vec::new();
        while let Some(at) = words.iter().position(|word| word == "-include") {
            files.extend(words.drain(at..at + 2).skip(1));
        }
        if !files.is_empty() {
            let lines = files.iter().chain([&self.path]).map(|file| format!("#include <{file}>\n"));
            let joined = shell::target("corpus").join(self.file_name("joined.cl"));
            fs::create_dir_all(shell::target("corpus"))?;
            fs::write(&joined, lines.collect::<String>())?;
            words[0] = joined.to_string_lossy().into();
            words.push("-I.".into());
        }
        words.extend(self.added_flags(set));
        Ok(words)
    }

    /// What `set` adds to the program's own flags.
    pub fn added_flags(&self, set: FlagSet) -> Vec<String> {
        let added = match set {
            FlagSet::Plain | FlagSet::Joined => return Vec::new(),
            FlagSet::Clspv => UNLOCK.into(),
            FlagSet::Fair => format!("{UNLOCK} {FAIR}"),
            FlagSet::Clvk => CLVK.into(),
        };
        let mut words: Vec<_> = added.split_whitespace().map(String::from).collect();
        let standard = |version| self.flags.iter().any(|flag| flag.strip_prefix("-cl-std=") == Some(version));
        if standard("CL2.0") || standard("CL3.0") {
            words.push("-inline-entry-points".into());
        }
        if standard("CL3.0") {
            words.push(FEATURES.into());
        }
        words
    }
}
