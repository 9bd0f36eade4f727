//! Builtins whose names carry types and modes: `convert_*`, `as_*`, `vload*` and `vstore*`.
//!
//! There are hundreds of such names, so each is decoded into a stem, which has a row, and a suffix.

use std::fmt::Write;

use crate::types::lanes_named;
use crate::{Layout, Lowering, Scalar, Ty};

/// Numbered as in SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub const ALL: [Rounding; 4] =
        [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];

    pub const fn suffix(self) -> &'static str {
        match self {
            Rounding::NearestEven => "_rte",
            Rounding::TowardZero => "_rtz",
            Rounding::Up => "_rtp",
            Rounding::Down => "_rtn",
        }
    }
}

/// What a `convert_*` or a `vstore_half*` does to each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Conversion {
    pub from: Scalar,
    pub to: Scalar,
    pub saturate: bool,
    /// The mode in the name, or else the default: to nearest even for floats, toward zero for integers.
    pub rounding: Rounding,
}

/// The result type of `as_TYPE`, which is an operator and has no overloads.
pub fn reinterpret_target(name: &str) -> Option<Ty> {
    match name.strip_prefix("as_")? {
        "size_t" | "uintptr_t" | "ptrdiff_t" | "intptr_t" => Some(Ty::Size),
        target => Ty::number_named(target),
    }
}

/// What follows the stem of a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Suffix {
    pub target: Option<Scalar>,
    pub lanes: u8,
    pub saturate: bool,
    pub rounding: Option<Rounding>,
}

/// Splits a name into its stem and suffix. Whether the stem takes that suffix is [`Suffix::suits`].
pub(crate) fn split(name: &str) -> Option<(&str, Suffix)> {
    if !["convert_", "vload", "vstore", "__clspv_vloada_half"].iter().any(|stem| name.starts_with(stem)) {
        return None;
    }
    let rounding = Rounding::ALL.into_iter().find(|mode| name.ends_with(mode.suffix()));
    let name = &name[..name.len() - rounding.map_or(0, |mode| mode.suffix().len())];
    let (name, saturate) = name.strip_suffix("_sat").map_or((name, false), |name| (name, true));
    if let Some(Ty::Number(target, lanes)) = name.strip_prefix("convert_").and_then(Ty::number_named) {
        return Some(("convert_", Suffix { target: Some(target), lanes, saturate, rounding }));
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((stem, Suffix { target: None, lanes: lanes_named(&name[stem.len()..])?, saturate, rounding }))
}

/// Whether the row with this lowering names a stem rather than a function.
pub(crate) fn takes_suffix(lowering: Lowering) -> bool {
    matches!(lowering, Lowering::Convert | Lowering::Load(_) | Lowering::Store(_))
}

impl Suffix {
    pub fn suits(self, lowering: Lowering) -> bool {
        let width_only = self.target.is_none() && !self.saturate;
        match lowering {
            Lowering::Convert => self.target.is_some_and(|target| !(self.saturate && target.is_float())),
            Lowering::Load(Layout::Packed) | Lowering::Store(Layout::Packed) => {
                width_only && self.lanes > 1 && self.rounding.is_none()
            }
            Lowering::Load(_) => width_only && self.rounding.is_none(),
            Lowering::Store(_) => width_only,
            _ => false,
        }
    }

    /// Every suffix that some stem takes.
    pub fn all() -> impl Iterator<Item = Suffix> {
        let targets = [None].into_iter().chain(Scalar::ALL.map(Some));
        let shapes = targets.flat_map(|target| [1, 2, 3, 4, 8, 16].map(|lanes| (target, lanes)));
        shapes.flat_map(|(target, lanes)| {
            let modes = [None].into_iter().chain(Rounding::ALL.map(Some));
            modes.flat_map(move |rounding| {
                [false, true].map(|saturate| Suffix { target, lanes, saturate, rounding })
            })
        })
    }

    pub fn after(self, stem: &str) -> String {
        let mut name = format!("{stem}{}", self.target.map_or("", Scalar::name));
        if self.lanes > 1 {
            let _ = write!(name, "{}", self.lanes);
        }
        name += if self.saturate { "_sat" } else { "" };
        name + self.rounding.map_or("", Rounding::suffix)
    }
}
