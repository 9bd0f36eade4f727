//! What the options make of the language.

use spiracl_builtins::Space;
use spiracl_options::{Extension, Extensions, Options, Standard, Target};

#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub standard: Standard,
    pub target: Target,
    extensions: Extensions,
    /// A floating-point literal with no suffix is a `float`.
    pub single_precision_constants: bool,
}

impl Dialect {
    pub fn of_program(options: &Options) -> Dialect {
        Dialect {
            standard: options.language.standard,
            target: options.target,
            extensions: Extension::ALL.iter().copied().filter(|&extension| options.has(extension)).collect(),
            single_precision_constants: options.language.single_precision_constants
                || !options.has(Extension::KhrFp64),
        }
    }

    /// The library has everything but generic pointers, so that a plain pointer is private.
    pub fn of_library() -> Dialect {
        let wanted = |extension: &Extension| *extension != Extension::GenericAddressSpace;
        Dialect {
            standard: Standard::Cl3_0,
            target: Target::default(),
            extensions: Extension::ALL.iter().copied().filter(wanted).collect(),
            single_precision_constants: false,
        }
    }

    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(extension)
    }

    /// Where a pointer points if its type does not say.
    pub fn default_space(&self) -> Space {
        if self.has(Extension::GenericAddressSpace) { Space::Generic } else { Space::Private }
    }

    /// What a program must have to use something, in words that follow its name.
    #[inline]
    pub fn lack(&self, since: u32, extension: Option<Extension>) -> Option<String> {
        let missing = extension.filter(|&extension| !self.has(extension));
        if missing.is_none() && self.standard.number() >= since { None } else { self.explain(since, missing) }
    }

    #[cold]
    fn explain(&self, since: u32, missing: Option<Extension>) -> Option<String> {
        use Extension::*;
        let advice = match missing {
            Some(feature @ (Pipes | DeviceEnqueue))
                if feature == DeviceEnqueue || !self.target.is_opencl() =>
            {
                return Some(format!("is not supported on the {} target", self.target));
            }
            _ if self.standard.number() < since => {
                let version = format!("{}.{}", since / 100, since / 10 % 10);
                return Some(format!("needs OpenCL C {version}: compile with -cl-std=CL{version}"));
            }
            None => return None,
            Some(KhrFp16) => "which the device lacks or -fp16=0 turned off".into(),
            Some(KhrFp64) => "which the device lacks or -fp64=0 turned off".into(),
            Some(
                ArmIntegerDotProductInt8
                | ArmIntegerDotProductAccumulateInt8
                | ArmIntegerDotProductAccumulateInt16
                | ArmIntegerDotProductAccumulateSaturateInt8,
            ) => "which -cl-arm-integer-dot-product turns on".into(),
            Some(ExtFloatAtomics) => "which comes with -cl-std=CL2.0 or later".into(),
            Some(feature) if feature.is_feature() && feature != Images => format!(
                "which comes with -cl-std=CL2.0, or -cl-std=CL3.0 and -enable-feature-macros={}",
                feature.name()
            ),
            Some(_) if self.target != Target::Vulkan => {
                format!("which the {} target does not have", self.target)
            }
            Some(_) => "which this device does not have".into(),
        };
        Some(format!("needs {}, {advice}", missing?.name()))
    }
}
