//! Attributes, and the words before a definition. LLVM keeps adding to these, so one that is not known is skipped.

use super::constants::starts_constant;
use super::lexer::Kind;
use super::types::starts_type;
use super::{Parsed, Parser, fail_at};
use crate::model::{Attribute, AttributeFlag, Convention, FastMath, Linkage};
use crate::read::is_kept;

/// Far more than there are kinds that are kept.
const MAX_KEPT: usize = 64;

/// What stands before the type of a variable, a function or a call.
pub struct Prefix {
    pub linkage: Linkage,
    pub is_declaration: bool,
    pub convention: Convention,
    pub space: u32,
    pub math: FastMath,
}

pub fn math_flag(word: &str) -> Option<FastMath> {
    FastMath::WORDS.iter().position(|&own| own == word).map(|bit| FastMath::from_bits_truncate(1 << bit))
}

impl Parser<'_> {
    pub(super) fn alignment(&mut self) -> Parsed<u32> {
        let power = |word: &str| word.parse::<u64>().ok().filter(|align| align.is_power_of_two());
        self.keyword("a power of two", power).map(|align| align.min(1 << 31) as u32)
    }

    pub(super) fn prefix(&mut self) -> Parsed<Prefix> {
        let mut prefix = Prefix {
            linkage: Linkage::External,
            is_declaration: false,
            convention: Convention::C,
            space: 0,
            math: FastMath::empty(),
        };
        loop {
            let word = self.token.word();
            match word {
                "global" | "constant" | "alias" | "ifunc" => return Ok(prefix),
                "" if self.token.kind != Kind::String => return Ok(prefix),
                _ if starts_type(word) => return Ok(prefix),
                "addrspace" => {
                    prefix.space = self.space()?;
                    continue;
                }
                "cc" => {
                    self.advance();
                    prefix.convention = Convention::from_code(self.number()?).unwrap_or(Convention::C);
                    continue;
                }
                "external" | "extern_weak" => prefix.is_declaration = true,
                "internal" => prefix.linkage = Linkage::Internal,
                "private" => prefix.linkage = Linkage::Private,
                "weak" | "weak_odr" | "linkonce" | "linkonce_odr" | "common" | "available_externally" => {
                    prefix.linkage = Linkage::Weak;
                }
                _ => {
                    let numbered = word
                        .strip_prefix("cc")
                        .and_then(|digits| Convention::from_code(digits.parse().ok()?));
                    prefix.convention = Convention::from_word(word).or(numbered).unwrap_or(prefix.convention);
                    prefix.math |= math_flag(word).unwrap_or_default();
                }
            }
            self.attribute(&mut Vec::new())?;
        }
    }

    /// Reads one attribute, or the name of a group of them, and adds what is kept of it to `kept`.
    pub(super) fn attribute(&mut self, kept: &mut Vec<Attribute>) -> Parsed<()> {
        if !matches!(self.token.kind, Kind::Word | Kind::String | Kind::Group) {
            return self.expected("an attribute");
        }
        let first = self.advance();
        match first.word() {
            // As in LLVM, a group that is not defined is empty.
            _ if first.kind == Kind::Group => {
                kept.extend(self.groups.get(first.text).into_iter().flatten().cloned())
            }
            "align" if self.token.kind == Kind::Word => kept.push(Attribute::Align(self.alignment()?)),
            "byval" => {
                self.expect(b'(')?;
                kept.push(Attribute::ByValue(self.ty()?));
                self.expect(b')')?;
            }
            _ if self.at(b'(') || self.eat(b'=') => self.skip()?,
            word => {
                let flag = AttributeFlag::from_word(word).filter(is_kept).map(Attribute::Flag);
                kept.extend(flag.filter(|flag| !kept.contains(flag)));
            }
        }
        if kept.len() > MAX_KEPT { fail_at(first.start, "there are too many attributes") } else { Ok(()) }
    }

    /// Those between the type of a parameter or an argument and its value.
    pub(super) fn parameter_attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut kept = Vec::new();
        while self.token.kind == Kind::String
            || self.token.kind == Kind::Word && !starts_constant(self.token.word())
        {
            self.attribute(&mut kept)?;
        }
        Ok(kept)
    }

    pub(super) fn attribute_group(&mut self) -> Parsed<()> {
        let (name, mut kept) = (self.take(Kind::Group, "the number of a group")?, Vec::new());
        self.expect(b'=')?;
        self.expect(b'{')?;
        while !self.eat(b'}') {
            self.attribute(&mut kept)?;
        }
        self.groups.insert(name.text, kept);
        Ok(())
    }
}
