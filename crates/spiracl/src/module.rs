//! The result of a compilation.

use std::fmt::Write;
use std::path::PathBuf;

use spiracl_reflection::Reflection;
use spiracl_source::Report;

/// A Vulkan SPIR-V module, with an entry point for each kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    pub(crate) words: Vec<u32>,
    pub(crate) warnings: Vec<Report>,
    pub(crate) dependencies: Vec<PathBuf>,
}

impl Module {
    /// The words that `vkCreateShaderModule` takes.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// The words as a C initialiser list, as `--output-format=c` writes them.
    pub fn to_c_list(&self) -> String {
        let mut list = String::new();
        for word in &self.words {
            let _ = write!(list, "{}{word}", if list.is_empty() { "{" } else { ",\n" });
        }
        list + "}\n"
    }

    /// The kernels, their arguments, and all else that a host must bind.
    pub fn reflection(&self) -> Reflection {
        Reflection::parse(&self.words).expect("the compiler writes reflection that it can read")
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// The files that the compiler read. The module is stale once one of them changes.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }
}
