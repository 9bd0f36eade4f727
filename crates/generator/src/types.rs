//! The types of generated programs, with their layout and spelling.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub class: Class,
    /// Of one lane.
    pub bytes: u32,
    pub lanes: u32,
}

pub const INT: Number = Number { class: Class::Signed, bytes: 4, lanes: 1 };
pub const UINT: Number = INT.with_class(Class::Unsigned);
pub const UCHAR: Number = UINT.with_bytes(1);

impl Number {
    pub const fn with_class(self, class: Class) -> Self {
        Self { class, ..self }
    }

    pub const fn with_bytes(self, bytes: u32) -> Self {
        Self { bytes, ..self }
    }

    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn size(self) -> u32 {
        self.bytes * self.lanes.next_power_of_two()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let integer = ["char", "short", "int", "long"][self.bytes.ilog2() as usize];
        match self.class {
            Class::Signed => write!(formatter, "{integer}")?,
            Class::Unsigned => write!(formatter, "u{integer}")?,
            Class::Float => formatter.write_str(if self.bytes == 4 { "float" } else { "double" })?,
        }
        if self.lanes > 1 { write!(formatter, "{}", self.lanes) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
    Generic,
}

/// A struct or a union. Its members are called `m0`, `m1` and so on.
#[derive(Debug, PartialEq)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    pub packed: bool,
    pub members: Vec<Type>,
}

/// Points at `count` elements or more.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub space: Space,
    pub element: Type,
    pub count: u32,
    pub writable: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Number(Number),
    Array(Rc<Type>, u32),
    Record(Rc<Record>),
    Pointer(Rc<Pointer>),
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl From<Pointer> for Type {
    fn from(pointer: Pointer) -> Self {
        Self::Pointer(pointer.into())
    }
}

impl Type {
    pub fn array(self, count: u32) -> Self {
        Self::Array(self.into(), count)
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn has_pointers(&self) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Array(element, _) => element.has_pointers(),
            Self::Record(record) => record.members.iter().any(Self::has_pointers),
            Self::Pointer(_) => true,
        }
    }

    /// The least that any target gives it.
    pub fn alignment(&self) -> u32 {
        match self {
            Self::Number(number) => number.size(),
            Self::Array(element, _) => element.alignment(),
            Self::Record(record) if record.packed => 1,
            Self::Record(record) => record.members.iter().map(Self::alignment).max().unwrap_or(1),
            Self::Pointer(_) => 4,
        }
    }

    /// Its size, if each of its bytes belongs to an integer. Only such memory may be seen as another type.
    pub fn solid_size(&self) -> Option<u32> {
        match self {
            Self::Number(number) => (!number.is_float() && number.lanes != 3).then_some(number.size()),
            Self::Array(element, count) => Some(element.solid_size()? * count),
            Self::Record(record) if record.is_union => record.members[0].solid_size(),
            Self::Record(record) => {
                let size = record.members.iter().try_fold(0u32, |end, member| {
                    let follows = record.packed || end.is_multiple_of(member.alignment());
                    follows.then_some(end + member.solid_size()?)
                })?;
                size.is_multiple_of(self.alignment()).then_some(size)
            }
            Self::Pointer(_) => None,
        }
    }

    /// How many scalars and vectors it holds.
    pub fn leaves(&self) -> u32 {
        match self {
            Self::Array(element, count) => element.leaves() * count,
            Self::Record(record) => record.members.iter().map(Self::leaves).sum(),
            _ => 1,
        }
    }

    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Array(element, count) => element.declare(&format!("{name}[{count}]")),
            _ => format!("{self} {name}"),
        }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let space = match self.space {
            Space::Private => " private",
            Space::Local => " local",
            Space::Global => " global",
            Space::Constant => " constant",
            Space::Generic => "",
        };
        write!(formatter, "{}{}{space} *", self.element, if self.writable { "" } else { " const" })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Array(..) => formatter.write_str(&self.declare("")),
            Self::Record(record) => formatter.write_str(&record.name),
            Self::Pointer(pointer) => pointer.fmt(formatter),
        }
    }
}
