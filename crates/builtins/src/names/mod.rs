//! Itanium names of OpenCL C functions, in both directions.
//!
//! A [`Prototype`] is a name with parameter types. It is read from and written as a mangled name or
//! OpenCL C text, and converts to and from the catalogue's [`Overload`].
//!
//! ```
//! use spiracl_builtins::names::{Prototype, Scheme};
//!
//! let fract = Prototype::demangle("_Z5fractDv4_fPU3AS1S_", Scheme::default())?;
//! assert_eq!(fract.to_string(), "fract(float4, global float4*)");
//! assert_eq!(fract.overload().unwrap().result().to_string(), "float4");
//!
//! let sine = Prototype::parse("sin(half2)", Scheme::default())?;
//! assert_eq!(sine.mangle(Scheme::default())?, "_Z3sinDv2_Dh");
//! # Ok::<(), spiracl_builtins::names::NameError>(())
//! ```

mod demangle;
mod mangle;
mod text;
mod vocabulary;

use std::fmt;

pub use demangle::demangle_within;

use crate::{Access, Image, ImageKind, Overload, Pointee, Pointer, Scalar, Space, Ty, library};

/// How deeply types may nest, and how many parts a prototype may have. Both keep the work linear.
const MAX_DEPTH: usize = 64;
const MAX_PARTS: usize = 2048;

/// A function's name and parameter types. The result type is no part of a mangled name.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Prototype {
    pub name: String,
    pub params: Vec<Type>,
}

/// Any type that a mangled name can hold.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    Void,
    Bool,
    /// Mangled apart from `char`, although OpenCL's `char` is signed.
    SignedChar,
    /// A scalar (one lane) or a vector.
    Number(Scalar, u8),
    Pointer(Qualifiers, Box<Type>),
    Atomic(Box<Type>),
    Block {
        result: Box<Type>,
        params: Vec<Type>,
    },
    /// Names from before SPIR 2.0 do not say the access.
    Image(ImageKind, Option<Access>),
    Opaque(Opaque),
    /// A struct, union or enum.
    Named(String),
    /// The `...` that ends a parameter list.
    Ellipsis,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Opaque {
    Sampler,
    Event,
    Pipe,
    ReserveId,
    Queue,
    ClkEvent,
    NdRange,
    MemoryOrder,
    MemoryScope,
}

/// The qualifiers of what a pointer points to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Qualifiers {
    pub space: Space,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

impl Qualifiers {
    pub const fn of(space: Space) -> Qualifiers {
        Qualifiers { space, is_const: false, is_volatile: false, is_restrict: false }
    }
}

/// Which tool chain's names to read and write.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Scheme {
    pub target: Target,
    pub version: SpirVersion,
}

/// Decides the numbers of address spaces and the width of `size_t`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Target {
    Spir,
    #[default]
    Spir64,
    Amdgcn,
}

/// Decides which types may be mangled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum SpirVersion {
    V1_2,
    #[default]
    V2_0,
}

impl Target {
    /// The number of an address space. Names leave number 0 out.
    pub const fn number(self, space: Space) -> u32 {
        match (self, space) {
            (Target::Amdgcn, Space::Generic) => 0,
            (Target::Amdgcn, Space::Constant) => 4,
            (Target::Amdgcn, Space::Private) => 5,
            (_, Space::Private) => 0,
            (_, Space::Global) => 1,
            (_, Space::Constant) => 2,
            (_, Space::Local) => 3,
            (_, Space::Generic) => 4,
        }
    }

    fn space(self, number: u32) -> Option<Space> {
        Space::ALL.into_iter().find(|&space| self.number(space) == number)
    }

    const fn pointer_bits(self) -> u32 {
        if matches!(self, Target::Spir) { 32 } else { 64 }
    }
}

/// Why a name or a prototype could not be read or written.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct NameError {
    pub message: String,
    /// The byte offset in the text that was being read.
    pub position: Option<usize>,
}

impl NameError {
    fn at(position: usize, message: impl Into<String>) -> NameError {
        NameError { message: message.into(), position: Some(position) }
    }
}

impl fmt::Display for NameError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.position {
            Some(position) => write!(f, "column {}: {}", position + 1, self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for NameError {}

impl Type {
    fn of(ty: Ty, size: Scalar) -> Type {
        match ty {
            Ty::Void | Ty::Other => Type::Void,
            Ty::Bool => Type::Bool,
            Ty::Size => Type::Number(size, 1),
            Ty::Number(scalar, lanes) => Type::Number(scalar, lanes),
            Ty::Pointer(Pointer { to, space, is_const, is_volatile }) => {
                let pointee = match to {
                    Pointee::Void | Pointee::Other => Type::Void,
                    Pointee::Size => Type::Number(size, 1),
                    Pointee::Number(scalar, lanes) => Type::Number(scalar, lanes),
                    Pointee::Atomic(scalar) => Type::Atomic(Type::Number(scalar, 1).into()),
                    Pointee::Event => Type::Opaque(Opaque::Event),
                    Pointee::ClkEvent => Type::Opaque(Opaque::ClkEvent),
                };
                Type::Pointer(Qualifiers { space, is_const, is_volatile, is_restrict: false }, pointee.into())
            }
            Ty::Image(Image { kind, access }) => Type::Image(kind, Some(access)),
            Ty::Block => Type::Block { result: Type::Void.into(), params: Vec::new() },
            Ty::Sampler => Type::Opaque(Opaque::Sampler),
            Ty::Event => Type::Opaque(Opaque::Event),
            Ty::MemoryOrder => Type::Opaque(Opaque::MemoryOrder),
            Ty::MemoryScope => Type::Opaque(Opaque::MemoryScope),
            Ty::Pipe(_) => Type::Opaque(Opaque::Pipe),
            Ty::ReserveId => Type::Opaque(Opaque::ReserveId),
            Ty::Queue => Type::Opaque(Opaque::Queue),
            Ty::ClkEvent => Type::Opaque(Opaque::ClkEvent),
            Ty::NdRange => Type::Opaque(Opaque::NdRange),
        }
    }

    /// Whether this can stand for the parameter `ty` of a builtin, whatever the width of `size_t`.
    fn spells(&self, ty: Ty) -> bool {
        match (self, ty) {
            (&Type::Image(kind, None), Ty::Image(image)) => kind == image.kind,
            (Type::Block { .. }, Ty::Block) => true,
            _ => *self == Type::of(ty, Scalar::ULong) || *self == Type::of(ty, Scalar::UInt),
        }
    }

    /// The number of types that this is made of, itself included.
    fn parts(&self) -> usize {
        1 + match self {
            Type::Pointer(_, inner) | Type::Atomic(inner) => inner.parts(),
            Type::Block { result, params } => result.parts() + params.iter().map(Type::parts).sum::<usize>(),
            _ => 0,
        }
    }
}

impl Prototype {
    /// The builtin that this declares, if it is one.
    pub fn overload(&self) -> Option<Overload> {
        let params = self.params.strip_suffix(&[Type::Ellipsis]).unwrap_or(&self.params);
        library::lookup(&self.name)?.overloads().into_iter().find(|overload| {
            overload.params().len() == params.len()
                && params.iter().zip(overload.params()).all(|(param, ty)| param.spells(ty))
        })
    }

    /// The builtins that this may declare, if `const` and `volatile` do not count: tool chains differ in those.
    pub fn similar_overloads(&self) -> impl Iterator<Item = Overload> {
        let params = self.params.strip_suffix(&[Type::Ellipsis]).unwrap_or(&self.params);
        let is_similar = |param: &Type, ty: Ty| match (param, ty) {
            (Type::Pointer(given, to), Ty::Pointer(Pointer { space, is_const, is_volatile, .. })) => {
                let qualifiers = Qualifiers { space, is_const, is_volatile, is_restrict: false };
                given.space == space && Type::Pointer(qualifiers, to.clone()).spells(ty)
            }
            (Type::SignedChar, _) => ty == Ty::scalar(Scalar::Char),
            (&Type::Number(scalar, lanes), Ty::Number(wanted, width)) => (scalar, lanes) == (wanted, width),
            (Type::Number(Scalar::Int | Scalar::UInt, 1), Ty::MemoryOrder | Ty::MemoryScope) => true,
            _ => param.spells(ty),
        };
        library::lookup(&self.name).into_iter().flat_map(|family| family.overloads()).filter(
            move |overload| {
                overload.params().len() == params.len()
                    && params.iter().zip(overload.params()).all(|(param, ty)| is_similar(param, ty))
            },
        )
    }
}

impl Overload {
    /// Its name and parameters on `target`.
    pub fn prototype(self, target: Target) -> Prototype {
        let size = Scalar::integer(target.pointer_bits(), false);
        let rest = self.signature().variadic.then_some(Type::Ellipsis);
        let params = self.params().map(|ty| Type::of(ty, size)).chain(rest).collect();
        Prototype { name: self.name().into_owned(), params }
    }
}
