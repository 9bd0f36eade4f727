//! Writes names as clang does.
//!
//! Each compound or named type is numbered when it is first written, inner types before outer ones,
//! and is `S_`, `S0_`, `S1_`... after that. A pointee with its qualifiers counts as a type of its own,
//! even when they are spelled with no letters.

use std::collections::HashMap;
use std::fmt::Write;

use super::vocabulary::{CODES, OPAQUE, UNMANGLED, image_name};
use super::{NameError, Opaque, Prototype, Qualifiers, Scheme, SpirVersion, Type};
use crate::Space;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Component<'a> {
    Type(&'a Type),
    Pointee(Qualifiers, &'a Type),
    /// The function type within a block type, and that with its address space.
    Function(&'a Type),
    BlockPointee(&'a Type),
}

struct Mangler<'a> {
    scheme: Scheme,
    text: String,
    numbers: HashMap<Component<'a>, usize>,
}

impl Prototype {
    /// The name that clang gives the function. It fails for a type that the SPIR version lacks.
    pub fn mangle(&self, scheme: Scheme) -> Result<String, NameError> {
        let mut mangler = Mangler { scheme, text: "_Z".into(), numbers: HashMap::new() };
        mangler.name(&self.name);
        mangler.params(&self.params)?;
        Ok(if UNMANGLED.contains(&self.name.as_str()) { self.name.clone() } else { mangler.text })
    }
}

fn is_in_spir_1_2(ty: &Type) -> bool {
    match ty {
        Type::Atomic(_) | Type::Block { .. } => false,
        Type::Opaque(opaque) => matches!(opaque, Opaque::Sampler | Opaque::Event),
        Type::Pointer(qualifiers, _) => qualifiers.space != Space::Generic,
        _ => true,
    }
}

impl<'a> Mangler<'a> {
    fn name(&mut self, name: &str) {
        let _ = write!(self.text, "{}{name}", name.len());
    }

    fn params(&mut self, params: &'a [Type]) -> Result<(), NameError> {
        self.text += if params.is_empty() { "v" } else { "" };
        params.iter().try_for_each(|param| self.ty(param))
    }

    /// Writes a component's number if it has one, and otherwise has `spell` write it and numbers it.
    fn component(
        &mut self,
        component: Component<'a>,
        spell: impl FnOnce(&mut Self) -> Result<(), NameError>,
    ) -> Result<(), NameError> {
        let Some(&number) = self.numbers.get(&component) else {
            spell(self)?;
            self.numbers.insert(component, self.numbers.len());
            return Ok(());
        };
        self.text.push('S');
        let start = self.text.len();
        for rest in std::iter::successors(number.checked_sub(1), |&rest| (rest >= 36).then_some(rest / 36)) {
            self.text.insert(start, b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[rest % 36].into());
        }
        self.text.push('_');
        Ok(())
    }

    fn ty(&mut self, ty: &'a Type) -> Result<(), NameError> {
        match CODES.iter().find(|(coded, _)| coded == ty) {
            Some((_, code)) => self.text += code,
            None => self.component(Component::Type(ty), |mangler| mangler.spell(ty))?,
        }
        if self.scheme.version == SpirVersion::V1_2 && !is_in_spir_1_2(ty) {
            return Err(NameError { message: format!("SPIR 1.2 has no type `{ty}`"), position: None });
        }
        Ok(())
    }

    fn spell(&mut self, ty: &'a Type) -> Result<(), NameError> {
        match ty {
            &Type::Number(scalar, lanes) => {
                let element = CODES.iter().find(|(coded, _)| *coded == Type::Number(scalar, 1));
                let _ = write!(self.text, "Dv{lanes}_{}", element.map_or("", |(_, code)| code));
            }
            Type::Pointer(qualifiers, pointee) => {
                self.text.push('P');
                self.component(Component::Pointee(*qualifiers, pointee), |mangler| {
                    mangler.qualifiers(*qualifiers);
                    mangler.ty(pointee)
                })?;
            }
            Type::Atomic(value) => {
                self.text += "U7_Atomic";
                self.ty(value)?;
            }
            Type::Block { result, params } => {
                self.text += "U13block_pointerF";
                self.ty(result)?;
                self.params(params)?;
                self.text.push('E');
                for component in [Component::Function(ty), Component::BlockPointee(ty)] {
                    self.numbers.insert(component, self.numbers.len());
                }
            }
            &Type::Image(kind, access) => self.name(&image_name(kind, access)),
            &Type::Opaque(opaque) => self.name(OPAQUE[opaque as usize].2),
            Type::Named(name) => self.name(name),
            Type::Void | Type::Bool | Type::SignedChar | Type::Ellipsis => {}
        }
        Ok(())
    }

    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        let number = self.scheme.target.number(qualifiers.space);
        if number != 0 {
            let _ = write!(self.text, "U3AS{number}");
        }
        let letters =
            [(qualifiers.is_restrict, 'r'), (qualifiers.is_volatile, 'V'), (qualifiers.is_const, 'K')];
        self.text.extend(letters.into_iter().filter_map(|(present, letter)| present.then_some(letter)));
    }
}
