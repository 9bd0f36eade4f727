//! The parameters and results of functions. Each declaration has a signature of its own, with its own names.

use super::{Type, Types};
use spiracl_preprocessor::Symbol;
use spiracl_source::Loc;

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Symbol,
    pub ty: Type,
    pub loc: Loc,
    pub written: Written,
    /// It has the `spirv_literal` attribute.
    pub literal: bool,
}

/// The typedef or enum by which a declaration spelt its type, if it did.
#[derive(Clone, Copy, Debug, Default)]
pub enum Written {
    #[default]
    Plainly,
    Typedef(Symbol, Type),
    Enum(Symbol, Type),
}

#[derive(Debug)]
pub struct Signature {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
}

impl Types {
    pub fn add_signature(&mut self, signature: Signature) -> u32 {
        self.signatures.push(signature);
        self.signatures.len() as u32 - 1
    }

    pub fn signature(&self, index: u32) -> &Signature {
        &self.signatures[index as usize]
    }

    pub fn set_result(&mut self, index: u32, result: Type) {
        self.signatures[index as usize].result = result;
    }

    pub fn same_parameters(&self, a: u32, b: u32) -> bool {
        let (a, b) = (&self.signature(a).parameters, &self.signature(b).parameters);
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.compatible(a.ty, b.ty))
    }
}
