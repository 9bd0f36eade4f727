//! Skipping a group without lexing it.
//!
//! Only a directive can end the group, and only a block comment can hide one. So a vectorised search finds the
//! next line with a `#`, `%` (for `%:`) or `/`, and only such lines are looked at byte by byte.

use crate::Token;
use crate::lexer::{Lexer, comment_end, is_word_byte, literal_end};

/// From the end of a directive's line, moves to the `#` of the `#elif`, `#else` or `#endif` that ends the group,
/// or else to the end of the file.
pub(super) fn skip_group(lexer: &mut Lexer) {
    let text = lexer.text;
    let mut depth = 0usize;
    while let Some(found) = memchr::memchr3(b'#', b'%', b'/', &text[lexer.at..]) {
        lexer.at += memchr::memrchr(b'\n', &text[lexer.at..][..found]).map_or(0, |newline| newline + 1);
        lexer.skip_blanks::<true>();
        let hash = lexer.at;
        match directive_name(lexer) {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" if depth > 0 => depth -= 1,
            b"elif" | b"elifdef" | b"elifndef" | b"else" | b"endif" if depth == 0 => {
                (lexer.at, lexer.flags) = (hash, Token::LINE_START);
                return;
            }
            _ => {}
        }
        lexer.at = logical_line_end(text, lexer.at);
    }
    lexer.at = text.len();
}

/// Reads the `#` and the name of a directive. The name is empty if there is none here.
fn directive_name<'a>(lexer: &mut Lexer<'a>) -> &'a [u8] {
    lexer.at += match lexer.text[lexer.at..] {
        [b'#', ..] => 1,
        [b'%', b':', ..] => 2,
        _ => return b"",
    };
    lexer.skip_blanks::<true>();
    let begin = lexer.at;
    while is_word_byte(lexer.byte(lexer.at)) {
        lexer.at += 1;
    }
    &lexer.text[begin..lexer.at]
}

/// The next line ending that is not inside a comment.
fn logical_line_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'/', b'*' | b'/', ..] => comment_end(text, at).unwrap_or(text.len()),
            [b'"' | b'\'', ..] => literal_end(text, at).unwrap_or_else(|end| end),
            _ => at + 1,
        };
    }
}
