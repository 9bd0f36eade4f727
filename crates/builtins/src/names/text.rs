//! Prototypes as OpenCL C text. Every pointer is written with its address space; one read without
//! any is private.

use std::fmt;

use super::vocabulary::{OPAQUE, image_name, is_word_character, type_named};
use super::{MAX_DEPTH, MAX_PARTS, NameError, Opaque, Prototype, Qualifiers, Scheme, Type};
use crate::{Access, ImageKind, Scalar, Space, Ty};

fn write_params(f: &mut fmt::Formatter, params: &[Type]) -> fmt::Result {
    f.write_str("(")?;
    for (index, param) in params.iter().enumerate() {
        write!(f, "{}{param}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(")")
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        write_params(f, &self.params)
    }
}

impl fmt::Display for Qualifiers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words =
            [(self.is_const, "const "), (self.is_volatile, "volatile "), (self.is_restrict, "restrict ")];
        words.iter().filter(|(present, _)| *present).try_for_each(|(_, word)| f.write_str(word))?;
        f.write_str(self.space.name())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Bool => f.write_str("bool"),
            Type::SignedChar => f.write_str("signed char"),
            &Type::Number(scalar, lanes) => Ty::Number(scalar, lanes).fmt(f),
            Type::Pointer(qualifiers, pointee) => match **pointee {
                Type::Pointer(..) | Type::Block { .. } => write!(f, "{pointee} {qualifiers}*"),
                _ => write!(f, "{qualifiers} {pointee}*"),
            },
            Type::Atomic(value) if matches!(**value, Type::Number(_, 1)) => write!(f, "atomic_{value}"),
            Type::Atomic(value) => write!(f, "_Atomic({value})"),
            Type::Block { result, params } => {
                write!(f, "{result} (^)")?;
                write_params(f, params)
            }
            Type::Image(kind, Some(access)) => write!(f, "{} {}", access.name(), kind.name()),
            &Type::Image(kind, None) => f.write_str(&image_name(kind, None)),
            &Type::Opaque(opaque) => f.write_str(OPAQUE[opaque as usize].1),
            Type::Named(name) => f.write_str(name),
            Type::Ellipsis => f.write_str("..."),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
    pointer_bits: u32,
    parts: usize,
}

impl Prototype {
    /// Reads text such as `fract(float4, global float4 *whole)`. Parameters may be named.
    pub fn parse(text: &str, scheme: Scheme) -> Result<Prototype, NameError> {
        let mut parser = Parser { text, position: 0, pointer_bits: scheme.target.pointer_bits(), parts: 0 };
        let name = parser.word().ok_or_else(|| parser.expected("the function's name"))?.into();
        let params = parser.params(0)?;
        if parser.peek().is_empty() {
            Ok(Prototype { name, params })
        } else {
            Err(parser.expected("the end"))
        }
    }
}

impl<'a> Parser<'a> {
    /// The next word or punctuation mark, or nothing at the end.
    fn peek(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        let length = match rest.find(|c| !is_word_character(c)) {
            Some(0) if rest.starts_with("...") => 3,
            Some(0) => rest.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(rest.len()),
        };
        &rest[..length]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.position += if found { token.len() } else { 0 };
        found
    }

    /// Takes a keyword that may be written with two leading underscores.
    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let token = self.peek();
        token.strip_prefix("__").unwrap_or(token) == keyword && self.eat(token)
    }

    fn word(&mut self) -> Option<&'a str> {
        let token = self.peek();
        (token.starts_with(|c: char| is_word_character(c) && !c.is_ascii_digit()) && self.eat(token))
            .then_some(token)
    }

    fn expected(&self, what: &str) -> NameError {
        NameError::at(self.position, format!("expected {what}"))
    }

    fn expect(&mut self, token: &str) -> Result<(), NameError> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn params(&mut self, depth: usize) -> Result<Vec<Type>, NameError> {
        self.expect("(")?;
        let mut params = Vec::new();
        while !self.eat(")") {
            if !params.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            let (is_ellipsis, start) = (self.eat("..."), self.position);
            match if is_ellipsis { Type::Ellipsis } else { self.ty(depth)? } {
                Type::Void if params.is_empty() && self.peek() == ")" => {}
                Type::Void => return Err(NameError::at(start, "a parameter cannot be `void`")),
                Type::Ellipsis if self.peek() != ")" => return Err(self.expected("`)`")),
                param => params.push(param),
            }
            self.word();
        }
        Ok(params)
    }

    fn qualifiers(&mut self, mut qualifiers: Qualifiers) -> Qualifiers {
        loop {
            if self.eat_keyword("const") {
                qualifiers.is_const = true;
            } else if self.eat_keyword("volatile") {
                qualifiers.is_volatile = true;
            } else if self.eat_keyword("restrict") {
                qualifiers.is_restrict = true;
            } else if let Some(space) = Space::ALL.into_iter().find(|space| self.eat_keyword(space.name())) {
                qualifiers.space = space;
            } else {
                return qualifiers;
            }
        }
    }

    /// Qualifiers that no `*` follows belong to the parameter itself, and are no part of its name.
    fn ty(&mut self, mut depth: usize) -> Result<Type, NameError> {
        const NONE: Qualifiers = Qualifiers::of(Space::Private);
        let mut qualifiers = self.qualifiers(NONE);
        self.spend(depth)?;
        let mut ty = self.base(depth)?;
        loop {
            qualifiers = self.qualifiers(qualifiers);
            depth += 1;
            if self.eat("*") {
                ty = Type::Pointer(qualifiers, ty.into());
            } else if self.eat("(") {
                self.expect("^")?;
                self.word();
                self.expect(")")?;
                ty = Type::Block { result: ty.into(), params: self.params(depth)? };
            } else {
                return Ok(ty);
            }
            self.spend(depth)?;
            qualifiers = NONE;
        }
    }

    fn spend(&mut self, depth: usize) -> Result<(), NameError> {
        self.parts += 1;
        match self.parts > MAX_PARTS || depth > MAX_DEPTH {
            true => Err(NameError::at(self.position, "the prototype is too complex")),
            false => Ok(()),
        }
    }

    fn base(&mut self, depth: usize) -> Result<Type, NameError> {
        let access = Access::ALL.into_iter().find(|access| self.eat_keyword(access.name()));
        let word = self.word().ok_or_else(|| self.expected("a type"))?;
        if let Some(kind) = ImageKind::ALL.into_iter().find(|kind| kind.name() == word) {
            return Ok(Type::Image(kind, access.or(Some(Access::ReadOnly))));
        }
        Ok(match word {
            "void" => Type::Void,
            "bool" => Type::Bool,
            "signed" if self.eat("char") => Type::SignedChar,
            "signed" | "unsigned" => {
                let sized = [Scalar::Char, Scalar::Short, Scalar::Long]
                    .into_iter()
                    .find(|size| self.eat(size.name()));
                self.eat("int");
                Type::Number(Scalar::integer(sized.map_or(32, Scalar::bits), word == "signed"), 1)
            }
            "struct" | "union" | "enum" => {
                Type::Named(self.word().ok_or_else(|| self.expected("a name"))?.into())
            }
            "_Atomic" => {
                self.expect("(")?;
                let value = self.ty(depth + 1)?;
                self.expect(")")?;
                Type::Atomic(value.into())
            }
            "pipe" => {
                // The packet's type is no part of the name.
                self.word();
                Type::Opaque(Opaque::Pipe)
            }
            "atomic_flag" => Type::Atomic(Type::Number(Scalar::Int, 1).into()),
            _ => {
                let atomic = || Some(Type::Atomic(self.number(word.strip_prefix("atomic_")?)?.into()));
                let opaque = || {
                    OPAQUE.iter().find(|(_, name, _)| *name == word).map(|&(opaque, ..)| Type::Opaque(opaque))
                };
                self.number(word).or_else(atomic).or_else(opaque).unwrap_or_else(|| type_named(word))
            }
        })
    }

    fn number(&self, word: &str) -> Option<Type> {
        Some(match (word, Ty::number_named(word)) {
            (_, Some(Ty::Number(scalar, lanes))) => Type::Number(scalar, lanes),
            ("size_t" | "uintptr_t", _) => Type::Number(Scalar::integer(self.pointer_bits, false), 1),
            ("ptrdiff_t" | "intptr_t", _) => Type::Number(Scalar::integer(self.pointer_bits, true), 1),
            ("cl_mem_fence_flags", _) => Type::Number(Scalar::UInt, 1),
            _ => return None,
        })
    }
}
