//! Tokens. What is inside quotes stays as it is written until it is asked for.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A keyword, a type or a number.
    Word,
    /// A word or a string, and a colon.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `!name`
    Metadata,
    /// `#name`
    Group,
    /// `$name` or `^name`
    Other,
    String,
    /// `c"..."`
    Bytes,
    Mark(u8),
    /// A string that is not closed.
    Unclosed,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without its sigil, quotes or colon.
    pub text: &'a [u8],
    pub start: usize,
    /// Where the next token is looked for.
    pub end: usize,
    pub starts_line: bool,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'$' | b'+' | b'\\')
}

/// The offset of the first `wanted` at or after `from`, or else the length.
fn find(text: &[u8], from: usize, wanted: &[u8]) -> usize {
    text[from..].windows(wanted.len()).position(|window| window == wanted).map_or(text.len(), |at| from + at)
}

/// The token at or after `at`.
pub fn token(text: &[u8], mut at: usize) -> Token<'_> {
    let mut starts_line = false;
    loop {
        match text[at..] {
            [b'\n' | b'\r', ..] => (at, starts_line) = (at + 1, true),
            [b' ' | b'\t' | 0, ..] => at += 1,
            [b';', ..] => at += text[at..].iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count(),
            [b'/', b'*', ..] => at = (find(text, at + 2, b"*/") + 2).min(text.len()),
            _ => break,
        }
    }
    let made = |kind, own, end| Token { kind, text: own, start: at, end, starts_line };
    let (kind, sigil) = match text[at..] {
        [] => return made(Kind::End, &[], at),
        [b'%', ..] => (Kind::Local, 1),
        [b'@', ..] => (Kind::Global, 1),
        [b'#', ..] => (Kind::Group, 1),
        [b'$' | b'^', ..] => (Kind::Other, 1),
        [b'!', next, ..] if is_word_byte(next) => (Kind::Metadata, 1),
        [b'c', b'"', ..] => (Kind::Bytes, 1),
        [b'"', ..] => (Kind::String, 0),
        [first, ..] if is_word_byte(first) => (Kind::Word, 0),
        [mark, ..] => return made(Kind::Mark(mark), &text[at..=at], at + 1),
    };
    let from = at + sigil;
    let (own, end) = if text.get(from) == Some(&b'"') {
        let close = find(text, from + 1, b"\"");
        if close == text.len() {
            return made(Kind::Unclosed, &[], close);
        }
        (&text[from + 1..close], close + 1)
    } else {
        let length = text[from..].iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len() - from);
        (&text[from..from + length], from + length)
    };
    if sigil == 0 && text.get(end) == Some(&b':') {
        made(Kind::Label, own, end + 1)
    } else {
        made(kind, own, end)
    }
}

impl<'a> Token<'a> {
    /// The text of a word, and nothing for any other token.
    pub fn word(&self) -> &'a str {
        if self.kind == Kind::Word { str::from_utf8(self.text).unwrap_or_default() } else { "" }
    }

    /// The text, with each `\XX` replaced by its byte.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let (mut bytes, mut rest) = (Vec::with_capacity(self.text.len()), self.text);
        loop {
            let (byte, length) = match *rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] => {
                    digit(high).zip(digit(low)).map_or((b'\\', 1), |(high, low)| ((high << 4 | low) as u8, 3))
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub fn string(&self) -> String {
        String::from_utf8_lossy(&self.bytes()).into()
    }
}
