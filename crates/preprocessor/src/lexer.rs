//! Bytes to tokens. The text has been cleaned by [`SourceFile`](spiracl_source::SourceFile), so a token is
//! always one run of bytes and a line always ends in `\n`.

use crate::literal::escape;
use crate::{Interner, Symbol, Token, TokenKind};
use spiracl_source::Loc;

/// Appends the tokens of `text` to `out`, with no preprocessing, no locations and no final `Eof`.
pub fn lex(text: &str, interner: &mut Interner, out: &mut Vec<Token>) {
    lex_at(text, Loc::NONE, interner, out);
}

/// As [`lex`], with every token at `loc`.
pub(crate) fn lex_at(text: &str, loc: Loc, interner: &mut Interner, out: &mut Vec<Token>) {
    let mut lexer = Lexer::new(text.as_bytes(), Loc::NONE);
    loop {
        match lexer.next::<false>(interner) {
            Token { kind: TokenKind::Eof, .. } => return,
            token => out.push(Token { loc, ..token }),
        }
    }
}

/// The first token of `text`, if it starts at once, and its length.
pub(crate) fn first_token(text: &str, interner: &mut Interner) -> Option<(Token, usize)> {
    let mut lexer = Lexer::new(text.as_bytes(), Loc::NONE);
    let token = lexer.next::<false>(interner);
    (!token.has(Token::SPACE) && token.kind != TokenKind::Invalid).then_some((token, lexer.at))
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

#[inline(always)]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[byte as usize]
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The location of `text[0]`.
    pub start: Loc,
    /// The flags that the next token has earned so far.
    pub flags: u16,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], start: Loc) -> Self {
        Self { text, at: 0, start, flags: Token::LINE_START }
    }

    /// The byte at `at`, or zero past the end.
    #[inline(always)]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn loc(&self) -> Loc {
        Loc(self.start.0 + self.at as u32)
    }

    /// Moves past white space and comments, but not past the end of the line if `IN_LINE`. Returns the byte at
    /// which it stops. It stops at a comment that is never closed.
    #[inline(always)]
    pub fn skip_blanks<const IN_LINE: bool>(&mut self) -> u8 {
        loop {
            let byte = self.byte(self.at);
            if byte > b'/' {
                return byte;
            }
            match byte {
                b' ' | b'\t' | b'\r' | b'\x0b' | b'\x0c' => self.at += 1,
                b'\n' if !IN_LINE => {
                    self.at += 1;
                    self.flags |= Token::LINE_START;
                }
                b'/' => match comment_end(self.text, self.at) {
                    Some(end) => self.at = end,
                    None => return byte,
                },
                _ => return byte,
            }
            self.flags |= Token::SPACE;
        }
    }

    /// The next token. If `IN_LINE`, the end of the line gives `Eof` and is not passed.
    #[inline(always)]
    pub fn next<const IN_LINE: bool>(&mut self, interner: &mut Interner) -> Token {
        let first = self.skip_blanks::<IN_LINE>();
        let (begin, loc) = (self.at, self.loc());
        let flags = std::mem::take(&mut self.flags);
        let (kind, end) = if is_word_byte(first) {
            if first.is_ascii_digit() {
                (TokenKind::Number, number_end(self.text, begin))
            } else {
                let mut end = begin + 1;
                while is_word_byte(self.byte(end)) {
                    end += 1;
                }
                if matches!(self.byte(end), b'"' | b'\'' | b'\\' | 0x80..) {
                    return self.unusual(
                        begin,
                        Token { flags, ..Token::new(TokenKind::Eof, Symbol::EMPTY, loc) },
                        interner,
                    );
                }
                (TokenKind::Identifier, end)
            }
        } else {
            let token = Token { flags, ..Token::new(TokenKind::Eof, Symbol::EMPTY, loc) };
            let Some((kind, length)) = self.punctuator(first) else {
                return self.unusual(begin, token, interner);
            };
            self.at += length;
            return Token { kind, ..token };
        };
        self.at = end;
        Token { kind, flags, symbol: interner.intern_bytes(&self.text[begin..end]), loc }
    }

    /// Goes back to the start of a token that this lexer gave.
    #[inline]
    pub fn unread(&mut self, token: Token) {
        self.at = (token.loc.0 - self.start.0) as usize;
        self.flags = token.flags;
    }

    /// Appends the rest of the line's tokens to `out`.
    pub fn rest_of_line(&mut self, interner: &mut Interner, out: &mut Vec<Token>) {
        let mut lexer = *self;
        loop {
            match lexer.next::<true>(interner) {
                Token { kind: TokenKind::Eof, .. } => break,
                token => out.push(token),
            }
        }
        *self = lexer;
    }

    #[inline(always)]
    fn unusual(&mut self, begin: usize, token: Token, interner: &mut Interner) -> Token {
        let (kind, symbol, end) = unusual(self.text, begin, interner);
        self.at = end;
        Token { kind, symbol, ..token }
    }

    #[inline(always)]
    fn punctuator(&self, first: u8) -> Option<(TokenKind, usize)> {
        use TokenKind::*;
        let ahead = |distance| self.byte(self.at + distance);
        let or_assign = |plain, assign| if ahead(1) == b'=' { (assign, 2) } else { (plain, 1) };
        Some(match first {
            b'(' => (LParen, 1),
            b')' => (RParen, 1),
            b'[' => (LBracket, 1),
            b']' => (RBracket, 1),
            b'{' => (LBrace, 1),
            b'}' => (RBrace, 1),
            b',' => (Comma, 1),
            b';' => (Semicolon, 1),
            b'?' => (Question, 1),
            b'~' => (Tilde, 1),
            b'=' => or_assign(Eq, EqEq),
            b'!' => or_assign(Bang, BangEq),
            b'*' => or_assign(Star, StarEq),
            b'^' => or_assign(Caret, CaretEq),
            b'/' if ahead(1) != b'*' => or_assign(Slash, SlashEq),
            b'%' if !matches!(ahead(1), b'>' | b':') => or_assign(Percent, PercentEq),
            b':' if ahead(1) != b'>' => (Colon, 1),
            b'#' if ahead(1) == b'#' => (HashHash, 2),
            b'#' => (Hash, 1),
            b'+' if ahead(1) == b'+' => (PlusPlus, 2),
            b'+' => or_assign(Plus, PlusEq),
            b'-' if ahead(1) == b'-' => (MinusMinus, 2),
            b'-' if ahead(1) == b'>' => (Arrow, 2),
            b'-' => or_assign(Minus, MinusEq),
            b'&' if ahead(1) == b'&' => (AmpAmp, 2),
            b'&' => or_assign(Amp, AmpEq),
            b'|' if ahead(1) == b'|' => (PipePipe, 2),
            b'|' => or_assign(Pipe, PipeEq),
            b'<' if ahead(1) == b'<' && ahead(2) == b'=' => (ShlEq, 3),
            b'<' if ahead(1) == b'<' => (Shl, 2),
            b'<' if !matches!(ahead(1), b':' | b'%') => or_assign(Less, LessEq),
            b'>' if ahead(1) == b'>' && ahead(2) == b'=' => (ShrEq, 3),
            b'>' if ahead(1) == b'>' => (Shr, 2),
            b'>' => or_assign(Greater, GreaterEq),
            b'.' if ahead(1) == b'.' && ahead(2) == b'.' => (Ellipsis, 3),
            b'.' if !ahead(1).is_ascii_digit() => (Dot, 1),
            _ => return None,
        })
    }
}

/// The end of the comment that the slash at `at` opens, if it opens one that is closed.
pub(crate) fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match text.get(at + 1)? {
        b'/' => Some(line_end(text, at)),
        b'*' => {
            let body = &text[at + 2..];
            memchr::memchr_iter(b'/', body)
                .find(|&slash| body[..slash].ends_with(b"*"))
                .map(|slash| at + 3 + slash)
        }
        _ => None,
    }
}

pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |found| at + found)
}

/// The end of the literal whose quote is at `at`, or as the error the end of the line that cuts it short.
pub(crate) fn literal_end(text: &[u8], at: usize) -> Result<usize, usize> {
    let mut end = at + 1;
    loop {
        match text[end..] {
            [] | [b'\n', ..] => return Err(end),
            [b'\\', next, ..] if next != b'\n' => end += 2,
            [byte, ..] if byte == text[at] => return Ok(end + 1),
            _ => end += 1,
        }
    }
}

#[inline(always)]
fn number_end(text: &[u8], begin: usize) -> usize {
    let mut end = begin + 1;
    while let Some(&byte) = text.get(end)
        && (is_word_byte(byte)
            || byte == b'.'
            || matches!(byte, b'+' | b'-') && matches!(text[end - 1], b'e' | b'E' | b'p' | b'P'))
    {
        end += 1;
    }
    end
}

/// Lexes what is too rare for the main path: returns its kind, its spelling and its end.
#[inline(never)]
fn unusual(text: &[u8], begin: usize, interner: &mut Interner) -> (TokenKind, Symbol, usize) {
    let literal = |at: usize| match literal_end(text, at) {
        Ok(end) => (if text[at] == b'"' { TokenKind::String } else { TokenKind::Char }, end),
        Err(end) => (TokenKind::Invalid, end),
    };
    let (kind, end) = match text[begin..] {
        [] | [b'\n', ..] => return (TokenKind::Eof, Symbol::EMPTY, begin),
        [b'/', b'*', ..] => return (TokenKind::Invalid, interner.intern("/*"), text.len()),
        [b'"' | b'\'', ..] => literal(begin),
        [b'L', b'"' | b'\'', ..] => literal(begin + 1),
        [b'.', ..] => (TokenKind::Number, number_end(text, begin)),
        [b'<', b':', ..] => (TokenKind::LBracket, begin + 2),
        [b':', b'>', ..] => (TokenKind::RBracket, begin + 2),
        [b'<', b'%', ..] => (TokenKind::LBrace, begin + 2),
        [b'%', b'>', ..] => (TokenKind::RBrace, begin + 2),
        [b'%', b':', b'%', b':', ..] => (TokenKind::HashHash, begin + 4),
        [b'%', b':', ..] => (TokenKind::Hash, begin + 2),
        _ => {
            let (mut name, mut end) = (String::new(), begin);
            while let Some((character, length)) = name_character(&text[end..]) {
                name.push(character);
                end += length;
            }
            if !name.is_empty() {
                return (TokenKind::Identifier, interner.intern(&name), end);
            }
            (
                TokenKind::Invalid,
                begin + leading_text(&text[begin..]).chars().next().map_or(1, char::len_utf8),
            )
        }
    };
    (kind, interner.intern_bytes(&text[begin..end]), end)
}

/// Enough of the start of `bytes` to hold one character or universal character name.
fn leading_text(bytes: &[u8]) -> &str {
    bytes[..bytes.len().min(10)].utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

/// The character that `bytes` starts with, and its length, if it can be part of a name.
fn name_character(bytes: &[u8]) -> Option<(char, usize)> {
    let text = leading_text(bytes);
    let mut chars = text.chars();
    let character = match chars.next()? {
        '\\' if chars.as_str().starts_with(['u', 'U']) => {
            escape(&mut chars).ok()?.1.filter(|c| !c.is_ascii())?
        }
        other => other,
    };
    (character.is_alphanumeric() || matches!(character, '_' | '$'))
        .then_some((character, text.len() - chars.as_str().len()))
}
