//! Launching a kernel, lowered when it is first used.
//!
//! Descriptors cannot show that a buffer is null, or that two arguments are one buffer. Lowering says
//! which arguments the kernel could tell that about. A launch in which that is so of any of them
//! gets a variant, lowered with those facts built in. Any other launch gets one from `finish`.

use super::finish::{Finished, Variant, shown_by};
use super::{Error, Executable, Signature};
use crate::runtime::{self, Arg, Range, Ticket};
use crate::{Assumptions, BufferFact, KernelNotes, Launch};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

/// A kernel forgets its variants when it has this many, which bounds its memory.
const MAX_VARIANTS: usize = 64;
/// Each size of group costs a pipeline, which a shorter range does not repay.
const WORTH_UNEVEN_GROUPS: u32 = 1 << 16;

type Facts = Vec<(u32, BufferFact)>;

/// A kernel of an [`Executable`].
#[derive(Clone)]
pub struct Kernel {
    executable: Executable,
    index: usize,
}

pub(super) struct Lowered {
    pub kernel: runtime::Kernel,
    pub notes: KernelNotes,
    /// For a finished variant, its module: variants that come out the same share their pipelines.
    pub words: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Variants {
    general: OnceLock<Result<Lowered, Error>>,
    special: Mutex<HashMap<Facts, Arc<Lowered>>>,
    finished: OnceLock<Box<Finished>>,
}

impl Kernel {
    pub(super) fn new(executable: Executable, index: usize) -> Self {
        Self { executable, index }
    }

    /// The program that it is part of.
    pub fn executable(&self) -> &Executable {
        &self.executable
    }

    /// How the source declares it.
    pub fn signature(&self) -> &Signature {
        &self.executable.signatures()[self.index]
    }

    /// Lowers the kernel now, which shows the errors that only the back end finds.
    pub fn lower(&self) -> Result<(), Error> {
        self.general().map(drop)
    }

    /// The bytes of its `local` variables. A finished module says this only of all its kernels together.
    pub fn local_memory(&self) -> Result<u64, Error> {
        let Lowered { kernel, notes, .. } = self.general()?;
        let variables = kernel.module().reflection().workgroup_variables.iter();
        Ok(if notes.name.is_empty() {
            variables.map(|variable| u64::from(variable.size)).sum()
        } else {
            notes.local_bytes
        })
    }

    /// Does all the compiling that this launch needs, the driver's too.
    pub fn prepare(&self, args: &[Arg], range: &Range) -> Result<(), Error> {
        self.with_variant(args, range, runtime::Device::prepare)
    }

    /// Runs the kernel over a range.
    pub fn launch(&self, args: &[Arg], range: &Range) -> Result<Ticket, Error> {
        self.with_variant(args, range, runtime::Device::launch)
    }

    fn with_variant<T>(
        &self,
        args: &[Arg],
        range: &Range,
        run: fn(&runtime::Device, &runtime::Kernel, &[Arg], &Range) -> runtime::Result<T>,
    ) -> Result<T, Error> {
        self.signature().check(args)?;
        let general = self.general()?;
        let range = &self.with_uniformity(range, &general.notes);
        let run = |lowered: &Lowered, args: &[Arg]| {
            check_sizes(&lowered.notes, args)?;
            Ok(run(self.executable.device(), &lowered.kernel, args, range)?)
        };
        match find_facts(&general.notes, args) {
            None => {
                run(self.finished(args, range).and_then(|it| it.lowered.as_deref()).unwrap_or(general), args)
            }
            Some((facts, args)) => run(&*self.special(facts)?, &args),
        }
    }

    /// What the kernel that serves this launch assumes. The general one assumes nothing.
    pub fn assumptions(&self, args: &[Arg], range: &Range) -> Result<Assumptions, Error> {
        let notes = &self.general()?.notes;
        let is_plain = find_facts(notes, args).is_none();
        let variant = is_plain.then(|| self.finished(args, &self.with_uniformity(range, notes))).flatten();
        Ok(variant.filter(|it| it.lowered.is_some()).map(|it| it.assumptions).unwrap_or_default())
    }

    /// A program that expects equal work-groups is given them, unless the caller chose otherwise, or the
    /// kernel cannot tell. A prime range would have groups of one work-item.
    fn with_uniformity(&self, range: &Range, notes: &KernelNotes) -> Range {
        let is_long = range.global.into_iter().fold(1, u32::saturating_mul) >= WORTH_UNEVEN_GROUPS;
        let expected = self.executable.needs_uniform_groups() && !(notes.ignores_groups && is_long);
        Range { uniform: range.uniform || (expected && range.local.is_none()), ..*range }
    }

    fn finished(&self, args: &[Arg], range: &Range) -> Option<&Variant> {
        let limits = &self.executable.device().info().limits;
        let local = range.local_size(self.signature().required_group_size, limits).ok();
        let shown = shown_by(args, range, local.filter(|_| self.executable.finishes_kernels())?, limits);
        let variants = self.executable.variants(self.index).finished.get_or_init(Box::default);
        variants.find(shown, |assumptions, earlier| {
            let (words, notes) = self.compile_assuming(assumptions)?;
            if let Some(same) = earlier.into_iter().find(|other| other.words == words) {
                return Ok(same.clone());
            }
            let lowered = self.executable.load(&self.signature().name, &words, notes)?;
            Ok(Arc::new(Lowered { words, ..lowered }))
        })
    }

    fn compile_assuming(&self, assumptions: Assumptions) -> Result<(Vec<u32>, KernelNotes), Error> {
        let launch = Launch { assumptions, ..self.plain_launch() };
        let (words, notes) = self.executable.compile(&launch)?;
        let bound = (0u32..).zip(&notes.arguments).filter(|&(ordinal, notes)| {
            notes.prefers_descriptor && Assumptions::holds(assumptions.bindable, ordinal as usize)
        });
        let most = self.executable.device().info().limits.storage_buffers as usize / 2;
        let buffers: Facts = bound.map(|(ordinal, _)| (ordinal, BufferFact::Bound)).take(most).collect();
        if buffers.is_empty() {
            Ok((words, notes))
        } else {
            self.executable.compile(&Launch { buffers, ..launch })
        }
    }

    fn plain_launch(&self) -> Launch {
        Launch { kernel: Some(self.signature().name.clone()), ..Launch::default() }
    }

    fn lower_with(&self, buffers: Facts) -> Result<Lowered, Error> {
        let (words, notes) = self.executable.compile(&Launch { buffers, ..self.plain_launch() })?;
        self.executable.load(&self.signature().name, &words, notes)
    }

    fn general(&self) -> Result<&Lowered, Error> {
        let general =
            self.executable.variants(self.index).general.get_or_init(|| self.lower_with(Vec::new()));
        general.as_ref().map_err(Error::clone)
    }

    fn special(&self, facts: Facts) -> Result<Arc<Lowered>, Error> {
        let mut variants = self.executable.variants(self.index).special.lock();
        if let Some(lowered) = variants.get(&facts) {
            return Ok(lowered.clone());
        }
        let lowered = Arc::new(self.lower_with(facts.clone())?);
        if variants.len() == MAX_VARIANTS {
            variants.clear();
        }
        variants.insert(facts, lowered.clone());
        Ok(lowered)
    }
}

/// What the kernel could tell and descriptors cannot show, if anything. Arguments that are parts of
/// one buffer are reached through the one that starts first, which is lengthened to cover them.
fn find_facts(notes: &KernelNotes, args: &[Arg]) -> Option<(Facts, Vec<Arg>)> {
    let observed =
        || (0u32..).zip(args).zip(&notes.arguments).filter(|(_, notes)| notes.observed).map(|(arg, _)| arg);
    let mut found: Option<(Facts, Vec<Arg>)> = None;
    for (ordinal, arg) in observed() {
        let buffer = match arg {
            Arg::Buffer(buffer) => buffer,
            other => {
                if let Some(fact) = own_fact(other) {
                    found.get_or_insert_with(|| (Vec::new(), args.to_vec())).0.push((ordinal, fact));
                }
                continue;
            }
        };
        let start = |arg: &Arg| {
            if let Arg::Buffer(other) = arg {
                other.range_beside(buffer).map(|range| range.start)
            } else {
                None
            }
        };
        let first = observed().filter_map(|(ordinal, other)| Some((start(other)?, ordinal))).min();
        let Some(((base_start, base), own_start)) =
            first.filter(|&(_, base)| base != ordinal).zip(start(arg))
        else {
            continue;
        };
        let (facts, args) = found.get_or_insert_with(|| (Vec::new(), args.to_vec()));
        // An offset that does not fit also makes the base too long for its descriptor, which refuses it.
        let offset = (own_start - base_start).try_into().unwrap_or(u32::MAX);
        facts.push((ordinal, BufferFact::Within { ordinal: base, offset }));
        if let Arg::Buffer(base) = &mut args[base as usize] {
            *base = base.extended_over(buffer);
        }
    }
    found
}

/// The fact about an argument that does not depend on the others.
fn own_fact(arg: &Arg) -> Option<BufferFact> {
    use runtime::ChannelType::*;
    match arg {
        Arg::Null => Some(BufferFact::Null),
        Arg::Image(image) => match image.description().format.data_type {
            SignedInt8 | SignedInt16 | SignedInt32 => Some(BufferFact::IntegerImage { signed: true }),
            UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => Some(BufferFact::IntegerImage { signed: false }),
            _ => None,
        },
        _ => None,
    }
}

fn check_sizes(notes: &KernelNotes, args: &[Arg]) -> Result<(), runtime::Error> {
    for ((ordinal, arg), notes) in (0..).zip(args).zip(&notes.arguments) {
        if let (Arg::Buffer(buffer), Some(most)) = (arg, notes.max_size)
            && buffer.size() > most
        {
            let problem = format!(
                "is larger than the {most} bytes that this kernel's pointers reach in the portable profile; use the native one"
            );
            return Err(runtime::Error::Argument { ordinal, problem });
        }
    }
    Ok(())
}
