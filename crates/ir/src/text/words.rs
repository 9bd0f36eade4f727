//! Reads the words of one line of the text form.

use crate::{Scalar, Space, Type};
use spiracl_builtins::{Access, Image, ImageKind};
use std::fmt::Debug;
use std::str::FromStr;

pub(super) type Parsed<T> = Result<T, String>;

pub(super) const SPACES: [Space; 5] =
    [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];

/// The rest of a line. A word that begins with `;` begins a comment.
pub(super) struct Words<'a>(pub &'a str);

/// The one of `choices` that `Debug` writes as `word`.
pub(super) fn named<T: Debug>(word: &str, choices: impl IntoIterator<Item = T>) -> Option<T> {
    choices.into_iter().find(|choice| format!("{choice:?}") == word)
}

pub(super) fn number<T: FromStr>(word: &str) -> Parsed<T> {
    word.parse().map_err(|_| format!("expected a number, found '{word}'"))
}

pub(super) fn parse_type(word: &str) -> Parsed<Type> {
    use Scalar::*;
    let plain =
        [Void, Bool, I8, I16, I32, I64, F16, F32, F64, Sampler, Event, ReadPipe, WritePipe, ReserveId];
    let images =
        ImageKind::ALL.into_iter().flat_map(|kind| Access::ALL.map(|access| self::Image { kind, access }));
    let (name, lanes) =
        word.rsplit_once('x').map_or(Ok((word, 1)), |(name, lanes)| number(lanes).map(|n| (name, n)))?;
    let scalar = match name.strip_prefix("target.") {
        Some(index) => Some(Target(number(index)?)),
        None => (plain.into_iter().chain(SPACES.map(Ptr)).chain(images.map(Scalar::Image)))
            .find(|&scalar| Type::of(scalar).to_string() == name),
    };
    let scalar = scalar.filter(|_| matches!(lanes, 1..=4 | 8 | 16));
    scalar.map(|scalar| Type { scalar, lanes }).ok_or_else(|| format!("unknown type '{word}'"))
}

impl<'a> Words<'a> {
    pub fn peek(&self) -> Option<&'a str> {
        self.0.split_whitespace().next().filter(|word| !word.starts_with(';'))
    }

    pub fn word(&mut self) -> Parsed<&'a str> {
        let word = self.peek().ok_or("the line ends too soon")?;
        self.0 = &self.0.trim_start()[word.len()..];
        Ok(word)
    }

    /// Takes `word` if it comes next.
    pub fn eat(&mut self, word: &str) -> bool {
        self.peek() == Some(word) && self.word().is_ok()
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { Err(format!("expected '{word}'")) }
    }

    /// What follows `word`, if that comes next.
    pub fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(word).then(|| read(self)).transpose()
    }

    /// What follows each `word` in a run of them.
    pub fn each_after<T>(&mut self, word: &str, read: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        std::iter::from_fn(|| self.after(word, &read).transpose()).collect()
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        number(self.word()?)
    }

    pub fn align(&mut self) -> Parsed<u32> {
        self.expect("align")?;
        Some(self.number::<u32>()?)
            .filter(|it| it.is_power_of_two())
            .ok_or("an alignment is a power of two".into())
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        parse_type(self.word()?)
    }

    pub fn one_of<T: Debug>(&mut self, choices: impl IntoIterator<Item = T>) -> Parsed<T> {
        let word = self.word()?;
        named(word, choices).ok_or_else(|| format!("unexpected '{word}'"))
    }

    /// The flags whose names come next.
    pub fn flags<F: bitflags::Flags>(&mut self) -> F {
        let mut flags = F::empty();
        while let Some(flag) = self.peek().and_then(F::from_name).filter(|_| self.word().is_ok()) {
            flags.insert(flag);
        }
        flags
    }

    /// A quoted string, with the escapes that `escape_ascii` writes.
    pub fn bytes(&mut self) -> Parsed<Vec<u8>> {
        let text = self.0.trim_start().strip_prefix('"').ok_or("expected a string")?;
        let (mut rest, mut bytes) = (text.as_bytes(), Vec::new());
        loop {
            let (byte, length) = match *rest {
                [] => return Err("the string does not end".into()),
                [b'"', ..] => break,
                [b'\\', b'x', _, _, ..] => {
                    let digits = str::from_utf8(&rest[2..4]).unwrap_or_default();
                    (u8::from_str_radix(digits, 16).or(Err("expected two hexadecimal digits"))?, 4)
                }
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', byte, ..] => (byte, 2),
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        self.0 = &text[text.len() - rest.len() + 1..];
        Ok(bytes)
    }

    pub fn string(&mut self) -> Parsed<String> {
        String::from_utf8(self.bytes()?).or(Err("the string is not UTF-8".into()))
    }
}
