//! Types.

use super::lexer::Kind;
use super::{Lazy, Parsed, Parser, fail_at};
use crate::bitcode::codes::types::FOREIGN;
use crate::model::{Type, TypeId};

fn integer_bits(word: &str) -> Option<u32> {
    word.strip_prefix('i')
        .filter(|digits| digits.starts_with(|first: char| first.is_ascii_digit()))?
        .parse()
        .ok()
}

fn is_foreign(word: &str) -> bool {
    FOREIGN.iter().any(|(_, name)| *name == word)
}

pub fn starts_type(word: &str) -> bool {
    matches!(word, "void" | "half" | "float" | "double" | "ptr" | "token" | "target")
        || integer_bits(word).is_some()
        || is_foreign(word)
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<TypeId> {
        let mut ty = match self.token.kind {
            Kind::Word => self.word_type()?,
            Kind::Local => self.named_type()?,
            _ => self.nested(1, |this| this.bracketed_type(None))?,
        };
        loop {
            ty = if self.at(b'(') {
                self.nested(2, |this| this.function_type(ty))?
            } else if self.at(b'*') || self.token.word() == "addrspace" {
                let space = self.space()?;
                self.expect(b'*')?;
                self.a.pointer_type(space)
            } else {
                return Ok(ty);
            };
        }
    }

    /// `addrspace(N)`, which is 0 if it is left out.
    pub(super) fn space(&mut self) -> Parsed<u32> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let space = self.number()?;
        self.expect(b')').map(|()| space)
    }

    #[inline(never)]
    fn word_type(&mut self) -> Parsed<TypeId> {
        if !starts_type(self.token.word()) {
            return self.expected("a type");
        }
        let ty = match self.advance().word() {
            "void" => Type::Void,
            "half" => Type::Half,
            "float" => Type::Float,
            "double" => Type::Double,
            "ptr" => Type::Pointer { to: None, space: self.space()? },
            "token" => return Ok(self.a.struct_type(&[])),
            "target" => self.nested(4, Self::target_type)?,
            word => match integer_bits(word) {
                Some(bits) => Type::Int(bits),
                None => return Ok(self.a.foreign_type(word)),
            },
        };
        Ok(self.a.module.types.intern(ty))
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.expect(b'(')?;
        let (name, mut types, mut numbers) =
            (self.take(Kind::String, "a string")?.string(), Vec::new(), Vec::new());
        while self.eat(b',') {
            match self.token.text.first() {
                Some(b'0'..=b'9') if self.token.kind == Kind::Word => numbers.push(self.number()?),
                _ => types.push(self.ty()?),
            }
        }
        self.expect(b')')?;
        Ok(Type::Target { name: name.into(), types: types.into(), numbers: numbers.into() })
    }

    #[inline(never)]
    fn named_type(&mut self) -> Parsed<TypeId> {
        let name = self.advance();
        match self.named_types.get(&name.bytes()).copied() {
            None => fail_at(name.start, format!("the type '%{}' is not defined", name.string())),
            Some(Lazy::Read(ty)) => Ok(ty),
            // What a pointer points to is dropped, and may be the struct that holds the pointer.
            _ if self.at(b'*') || self.token.word() == "addrspace" => Ok(self.a.module.int_type(8)),
            Some(Lazy::At(position)) => {
                let ty = self.elsewhere(position, Self::type_definition)?;
                self.named_types.insert(name.bytes(), Lazy::Read(ty));
                Ok(ty)
            }
        }
    }

    fn type_definition(&mut self) -> Parsed<TypeId> {
        let name = self.advance().string();
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.eat_word("opaque") {
            return Ok(self.a.foreign_type(&name));
        }
        match self.token.kind {
            Kind::Mark(_) => self.bracketed_type(Some(name.into())),
            _ => self.ty(),
        }
    }

    /// An array, a vector or a struct.
    fn bracketed_type(&mut self, name: Option<Box<str>>) -> Parsed<TypeId> {
        let is_angled = self.eat(b'<');
        let ty = if self.eat(b'{') {
            Type::Struct { name, fields: self.list(b'}', Self::ty)?.into(), packed: is_angled }
        } else if is_angled && self.token.word() == "vscale" {
            return fail_at(self.token.start, "the type 'vscale' is not supported");
        } else if is_angled {
            Type::Vector { lanes: self.number()?, element: self.expect_word("x").and_then(|()| self.ty())? }
        } else if self.eat(b'[') {
            let ty = Type::Array {
                length: self.number()?,
                element: self.expect_word("x").and_then(|()| self.ty())?,
            };
            self.expect(b']').map(|()| ty)?
        } else {
            return self.expected("a type");
        };
        if is_angled {
            self.expect(b'>')?;
        }
        Ok(self.a.module.types.intern(ty))
    }

    fn function_type(&mut self, result: TypeId) -> Parsed<TypeId> {
        self.expect(b'(')?;
        let listed =
            self.list(b')', |this| if this.eat_word("...") { Ok(None) } else { this.ty().map(Some) })?;
        let (variadic, params) = (listed.contains(&None), listed.into_iter().flatten().collect());
        Ok(self.a.module.types.intern(Type::Function { result, params, variadic }))
    }
}
