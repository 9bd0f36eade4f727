//! A row: a set of overloads with one name and one parameter pattern.

use crate::pattern::Pattern;
use crate::{Access, Class, Extension, Image, ImageKind, Lowering, Requirement, Scalar, Ty};

const NAME_CAPACITY: usize = 50;
const MAX_PARAMS: usize = 7;

/// Everything is inline, since each pointer in a static table is work for the loader at start-up.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(super) name: [u8; NAME_CAPACITY],
    pub(super) name_length: u8,
    pub(super) params: [Pattern; MAX_PARAMS],
    pub(super) param_count: u8,
    /// How many of the last parameters a call may leave out.
    pub(super) optional: u8,
    pub result: Pattern,
    pub types: Types,
    pub images: Images,
    pub class: Class,
    pub lowering: Lowering,
    pub requirement: Requirement,
    pub variadic: bool,
    /// Hidden from users' code.
    pub internal: bool,
    /// Offered only if the second argument has just the parameter's type, lest calls be ambiguous.
    pub exact_only: bool,
}

pub(super) const fn row(
    name: &str,
    types: Types,
    result: Pattern,
    params: &[Pattern],
    lowering: Lowering,
) -> Row {
    let mut row = Row {
        name: [0; NAME_CAPACITY],
        name_length: name.len() as u8,
        params: [Pattern::Fixed(Ty::Void); MAX_PARAMS],
        param_count: params.len() as u8,
        optional: 0,
        result,
        types,
        images: Images { kinds: 0, accesses: 0 },
        class: Class::Math,
        lowering,
        requirement: Requirement { since: 100, extension: None },
        variadic: false,
        internal: false,
        exact_only: false,
    };
    row.name.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    row.params.split_at_mut(params.len()).0.copy_from_slice(params);
    row
}

impl Row {
    pub(super) const fn since(self, since: u16) -> Row {
        Row { requirement: Requirement { since, ..self.requirement }, ..self }
    }

    pub(super) const fn needs(self, extension: Extension) -> Row {
        Row { requirement: Requirement { extension: Some(extension), ..self.requirement }, ..self }
    }

    pub(super) const fn optional(self, optional: u8) -> Row {
        Row { optional, ..self }
    }

    pub(super) const fn variadic(self) -> Row {
        Row { variadic: true, ..self }
    }

    pub(super) const fn internal(self) -> Row {
        Row { internal: true, ..self }
    }

    pub(super) const fn exact_only(self) -> Row {
        Row { exact_only: true, ..self }
    }

    pub(super) const fn name_bytes(&self) -> &[u8] {
        self.name.split_at(self.name_length as usize).0
    }

    pub(super) const fn is_named(&self, name: &[u8]) -> bool {
        if name.len() != self.name_length as usize {
            return false;
        }
        let mut same = 0;
        while same < name.len() && name[same] == self.name[same] {
            same += 1;
        }
        same == name.len()
    }

    pub fn name(&self) -> &str {
        str::from_utf8(self.name_bytes()).expect("the name was copied from a str")
    }

    pub fn params(&self) -> &[Pattern] {
        &self.params[..self.param_count.into()]
    }

    /// Whether a call may have this many arguments.
    pub fn takes(&self, count: usize) -> bool {
        count >= (self.param_count - self.optional).into() && (self.variadic || count <= self.params().len())
    }
}

/// The values that a row's element and width variables range over, as bit sets.
#[derive(Clone, Copy)]
pub(crate) struct Types {
    scalars: u16,
    /// Bit `n - 1` stands for `n` lanes.
    widths: u16,
}

impl Types {
    /// These scalars, and no vectors.
    pub(super) const fn of(scalars: &[Scalar]) -> Types {
        match scalars {
            [] => Types { scalars: 0, widths: 1 },
            [first, rest @ ..] => Types { scalars: 1 << *first as u8 | Types::of(rest).scalars, widths: 1 },
        }
    }

    /// The same elements at these widths.
    pub(super) const fn at(self, widths: &[u8]) -> Types {
        match widths {
            [] => Types { widths: 0, ..self },
            [first, rest @ ..] => Types { widths: 1 << (*first - 1) | self.at(rest).widths, ..self },
        }
    }

    pub fn scalars(self) -> impl Iterator<Item = Scalar> {
        Scalar::ALL.into_iter().filter(move |&scalar| self.scalars >> scalar as u8 & 1 != 0)
    }

    pub fn widths(self) -> impl Iterator<Item = u8> {
        (1..=16).filter(move |&lanes| self.has_width(lanes))
    }

    pub fn has_width(self, lanes: u8) -> bool {
        (1..=16).contains(&lanes) && self.widths >> (lanes - 1) & 1 != 0
    }

    pub fn narrowest(self) -> u8 {
        self.widths.trailing_zeros() as u8 + 1
    }
}

/// The image types that a row takes.
#[derive(Clone, Copy)]
pub(crate) struct Images {
    kinds: u16,
    accesses: u8,
}

impl Images {
    pub(super) const fn of(mut kinds: &[ImageKind], mut accesses: &[Access]) -> Images {
        let mut images = Images { kinds: 0, accesses: 0 };
        while let [first, rest @ ..] = kinds {
            images.kinds |= 1 << *first as u8;
            kinds = rest;
        }
        while let [first, rest @ ..] = accesses {
            images.accesses |= 1 << *first as u8;
            accesses = rest;
        }
        images
    }

    pub fn contains(self, image: Image) -> bool {
        self.kinds >> image.kind as u8 & 1 != 0 && self.accesses >> image.access as u8 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Image> {
        let all =
            Access::ALL.into_iter().flat_map(|access| ImageKind::ALL.map(|kind| Image { kind, access }));
        all.filter(move |&image| self.contains(image))
    }
}
