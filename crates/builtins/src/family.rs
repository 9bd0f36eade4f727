//! The overloads that share a name, and the few of them that a call could mean.
//!
//! Vector, pointer and image arguments do not convert, so they bind a row's variables directly. Only
//! when scalars alone decide the element type is each type of the row a candidate.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::catalogue::{self, Row};
use crate::overload::Modes;
use crate::pattern::{Element, Pattern, Target, Width};
use crate::spelling::{self, Suffix};
use crate::{Class, Overload, Pointee, Scalar, Space, Ty};

/// All builtins of one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Family {
    first_row: u16,
    suffix: Option<Suffix>,
    /// Whether rows that are hidden from users' code count.
    internal: bool,
}

/// The builtins that users' code may call by this name.
pub fn lookup(name: &str) -> Option<Family> {
    Family::named(name, false)
}

/// Every family that users' code may call.
pub fn families() -> impl Iterator<Item = Family> {
    catalogue::first_rows().flat_map(|first_row| {
        let lowering = catalogue::row_at(first_row).lowering;
        let suffixes: Vec<_> = match spelling::takes_suffix(lowering) {
            true => Suffix::all().filter(|suffix| suffix.suits(lowering)).map(Some).collect(),
            false => vec![None],
        };
        let family = move |suffix| Family { first_row, suffix, internal: false };
        suffixes.into_iter().map(family).filter(|family| family.rows().next().is_some())
    })
}

impl Family {
    pub(crate) fn named(name: &str, internal: bool) -> Option<Family> {
        let (stem, suffix) =
            spelling::split(name).map_or((name, None), |(stem, suffix)| (stem, Some(suffix)));
        let first_row = catalogue::find(stem)?;
        let lowering = catalogue::row_at(first_row).lowering;
        let complete = suffix.map_or(!spelling::takes_suffix(lowering), |suffix| suffix.suits(lowering));
        let family = Family { first_row, suffix, internal };
        (complete && family.rows().next().is_some()).then_some(family)
    }

    pub fn name(self) -> Cow<'static, str> {
        let stem = catalogue::row_at(self.first_row).name();
        self.suffix.map_or(stem.into(), |suffix| suffix.after(stem).into())
    }

    pub fn class(self) -> Class {
        catalogue::row_at(self.first_row).class
    }

    fn rows(self) -> impl Iterator<Item = (u16, &'static Row)> {
        let has_width = move |row: &Row| self.suffix.is_none_or(|suffix| row.types.has_width(suffix.lanes));
        catalogue::rows_named_like(self.first_row)
            .filter(move |(_, row)| (self.internal || !row.internal) && has_width(row))
    }

    /// The overload of `row` with only what the name spells bound.
    fn unbound(self, index: u16, row: &Row, arity: usize) -> Overload {
        Overload {
            row: index,
            scalar: Scalar::Int,
            lanes: self.suffix.map_or(row.types.narrowest(), |suffix| suffix.lanes),
            spaces: [Space::Private; 2],
            extra: self.suffix.and_then(|suffix| suffix.target).map_or(0, |target| target as u8),
            modes: Modes::new(self.suffix, arity),
        }
    }

    /// The overloads that a call with these arguments could mean, for the caller to rank: some may
    /// not be viable. One whose parameters are exactly the arguments comes first.
    pub fn candidates(self, args: &[Ty]) -> SmallVec<[Overload; 16]> {
        let mut found = SmallVec::<[Overload; 16]>::new();
        for (index, row) in self.rows().filter(|(_, row)| row.takes(args.len())) {
            let unbound = self.unbound(index, row, args.len().min(row.params().len()));
            let Some((bound, element)) = self.bind(unbound, row, args) else { continue };
            let scalars = row.types.scalars().filter(|&scalar| element.is_none_or(|bound| bound == scalar));
            for overload in scalars.map(|scalar| Overload { scalar, ..bound }) {
                if overload.params().eq(args.iter().copied()) {
                    found.insert(0, overload);
                } else if !row.exact_only || overload.params().nth(1) == args.get(1).copied() {
                    found.push(overload);
                }
            }
        }
        found
    }

    /// Binds what the arguments that cannot convert determine, or fails if they rule the row out.
    fn bind(self, mut overload: Overload, row: &Row, args: &[Ty]) -> Option<(Overload, Option<Scalar>)> {
        let (mut element, mut lanes, mut pointers) = (None, None, 0);
        for (&pattern, &arg) in row.params().iter().zip(args) {
            let (shape, found) = match (pattern, arg) {
                (Pattern::Number(_, Width::Mask), Ty::Number(_, width @ (2 | 4 | 8 | 16))) => {
                    overload.extra = width;
                    continue;
                }
                (Pattern::Number(_, Width::Mask), _) => return None,
                (Pattern::Number(element, width), Ty::Number(scalar, lanes)) if lanes > 1 => {
                    ((element, width), (scalar, lanes))
                }
                (Pattern::Pointer { to, spaces, .. }, _) => {
                    // An argument that is no pointer may still be a null pointer constant.
                    let (space, pointee) = match arg {
                        Ty::Pointer(pointer) => (spaces.nearest(pointer.space)?, pointer.to),
                        _ => (spaces.iter().next()?, Pointee::Other),
                    };
                    overload.spaces[pointers.min(1)] = space;
                    pointers += 1;
                    match (to, pointee) {
                        (Target::Number(e, w), Pointee::Number(scalar, lanes)) => ((e, w), (scalar, lanes)),
                        (Target::Atomic | Target::Number(Element::Variable, _), Pointee::Atomic(scalar))
                        | (Target::Atomic, Pointee::Number(scalar, _)) => {
                            ((Element::Variable, Width::Is(1)), (scalar, 1))
                        }
                        _ => continue,
                    }
                }
                (Pattern::Image, Ty::Image(image)) if row.images.contains(image) => {
                    overload.extra = image.index();
                    continue;
                }
                (Pattern::Image, _) => return None,
                _ => continue,
            };
            if shape.0 == Element::Variable {
                element.get_or_insert(found.0);
            }
            if shape.1 == Width::Variable {
                lanes.get_or_insert(found.1);
            }
        }
        if self.suffix.is_none() {
            overload.lanes = lanes.unwrap_or(overload.lanes);
        }
        row.types.has_width(overload.lanes).then_some((overload, element))
    }

    /// Every overload of the family.
    pub fn overloads(self) -> Vec<Overload> {
        let mut all = Vec::new();
        for (index, row) in self.rows() {
            for arity in (0..=row.params().len()).filter(|&arity| row.takes(arity)) {
                let mut bound = vec![self.unbound(index, row, arity)];
                if self.suffix.is_none() {
                    bound = vary(bound, row.types.widths(), |overload, lanes| overload.lanes = lanes);
                }
                bound = vary(bound, row.types.scalars(), |overload, scalar| overload.scalar = scalar);
                let mut pointers = 0;
                for pattern in &row.params()[..arity] {
                    bound = match *pattern {
                        Pattern::Pointer { spaces, .. } if pointers < 2 => {
                            pointers += 1;
                            vary(bound, spaces.iter(), |overload, space| {
                                overload.spaces[pointers - 1] = space
                            })
                        }
                        Pattern::Image => vary(bound, row.images.iter(), |o, image| o.extra = image.index()),
                        Pattern::Number(_, Width::Mask) => vary(bound, [2, 4, 8, 16], |o, n| o.extra = n),
                        _ => bound,
                    };
                }
                all.append(&mut bound);
            }
        }
        all
    }
}

/// Each overload once with each value of one variable.
fn vary<V: Copy>(
    overloads: Vec<Overload>,
    values: impl IntoIterator<Item = V>,
    bind: impl Fn(&mut Overload, V),
) -> Vec<Overload> {
    let values: Vec<V> = values.into_iter().collect();
    let pairs = overloads.into_iter().flat_map(|overload| values.iter().map(move |&value| (overload, value)));
    pairs
        .map(|(mut overload, value)| {
            bind(&mut overload, value);
            overload
        })
        .collect()
}
