//! The stages of the compiler, in order.

use crate::{Error, Includes, Options, Report, Source};

/// A checked and optimised program, ready to be lowered.
#[derive(Debug)]
pub struct Program {
    warnings: Vec<Report>,
}

/// What is known about a launch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Launch {
    /// The one kernel to lower, or `None` for all.
    pub kernel: Option<String>,
}

impl Program {
    /// Compiles and links `sources`.
    pub fn compile(sources: Vec<Source>, options: &Options, includes: &dyn Includes) -> Result<Self, Error> {
        Ok(Self { warnings: check(sources, options, includes)? })
    }

    /// What the compiler warned of.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// The program as Vulkan SPIR-V.
    pub fn lower(&self, _launch: &Launch) -> Result<Vec<u32>, Error> {
        Err(Error::new("the back end is not connected"))
    }
}

/// Checks `sources` and returns the warnings.
pub fn check(
    _sources: Vec<Source>,
    options: &Options,
    _includes: &dyn Includes,
) -> Result<Vec<Report>, Error> {
    options.validate()?;
    Err(Error::new("the front end is not connected"))
}

/// The text of `sources` after preprocessing, and the warnings.
pub fn preprocess(
    _sources: Vec<Source>,
    _options: &Options,
    _includes: &dyn Includes,
) -> Result<(Vec<u8>, Vec<Report>), Error> {
    Err(Error::new("the preprocessor is not connected"))
}
