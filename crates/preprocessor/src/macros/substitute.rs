//! Building a macro's replacement on top of the pending tokens: parameters, `#`, `##` and `__VA_OPT__`.

use super::define::parenthesised;
use super::expand::Call;
use crate::lexer::first_token;
use crate::{Preprocessor, Token, TokenKind, kw};
use spiracl_source::Loc;
use std::ops::Range;

impl Call {
    #[inline(always)]
    fn locate(&self, token: Token) -> Token {
        Token { loc: Loc(token.loc.0.wrapping_add(self.shift)), ..token }
    }

    fn is_variadic_parameter(&self, token: Token) -> bool {
        self.definition.variadic
            && token.kind == TokenKind::Parameter
            && token.symbol.index() + 1 == usize::from(self.definition.parameters)
    }
}

impl Preprocessor<'_> {
    /// Appends the replacement of a range of a macro's body.
    #[inline]
    pub(super) fn substitute(&mut self, call: &Call, body: Range<usize>) {
        if call.definition.has_operators {
            return self.substitute_with_operators(call, body);
        }
        // The space before an argument that turns out empty passes to what follows.
        let mut space = 0;
        for at in body {
            let mut token = self.macros.bodies[at];
            token.flags |= std::mem::take(&mut space);
            if token.kind != TokenKind::Parameter {
                self.pending.push(call.locate(token));
                continue;
            }
            let start = self.pending.len();
            self.push_argument(call, token, true);
            match self.pending.get_mut(start) {
                Some(first) => first.take_layout(token),
                None => space = token.flags,
            }
        }
    }

    #[inline(always)]
    fn push_argument(&mut self, call: &Call, parameter: Token, expanded: bool) {
        let index = call.arguments + parameter.symbol.index();
        let range = match expanded {
            true => self.expanded_argument(index, call.loc),
            false => self.expander.arguments[index].written.clone(),
        };
        match &self.expander.tokens[range.clone()] {
            [only] => self.pending.push(*only),
            _ => {
                if self.spend(range.len(), call.loc) {
                    self.pending.extend_from_slice(&self.expander.tokens[range]);
                }
            }
        }
    }

    fn substitute_with_operators(&mut self, call: &Call, mut body: Range<usize>) {
        // Whether a `##` came last, and whether the operand on its left gave any tokens.
        let (mut pasting, mut has_left) = (false, false);
        let mut space = 0;
        while !body.is_empty() {
            let mut token = self.macros.bodies[body.start];
            if token.kind == TokenKind::HashHash {
                pasting = true;
                body.start += 1;
                continue;
            }
            // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument is omitted.
            let after_comma = pasting
                && has_left
                && call.is_variadic_parameter(token)
                && self.pending.last().is_some_and(|left| left.kind == TokenKind::Comma);
            if after_comma && call.variadic_omitted {
                self.pending.pop();
                has_left = false;
            }
            let start = self.pending.len();
            self.push_operand(call, &mut body, pasting);
            token.flags = if pasting { space } else { token.flags | space };
            match self.pending.get_mut(start) {
                None => (has_left, space) = (has_left && pasting, token.flags),
                Some(_) if after_comma => {}
                Some(_) if pasting && has_left => self.paste(start, call.locate(token).loc),
                Some(first) => {
                    first.take_layout(token);
                    (has_left, space) = (true, 0);
                }
            }
            pasting = false;
        }
    }

    /// Takes one token, parameter, `#` with its operand or `__VA_OPT__(...)` from `body`, and appends what it
    /// stands for. An argument is left as written if `raw`, or if `##` follows.
    fn push_operand(&mut self, call: &Call, body: &mut Range<usize>, raw: bool) {
        let token = call.locate(self.macros.bodies[body.start]);
        body.start += 1;
        let rest = &self.macros.bodies[body.clone()];
        match token.kind {
            TokenKind::Parameter => {
                let raw = raw || rest.first().is_some_and(|next| next.kind == TokenKind::HashHash);
                self.push_argument(call, token, !raw);
            }
            TokenKind::Hash if call.definition.function_like => {
                let start = self.pending.len();
                self.push_operand(call, body, true);
                self.stringise(start, token.loc);
            }
            _ if call.definition.variadic && token.is(kw::VA_OPT) => {
                let inner = body.start + 1..body.start + 1 + parenthesised(rest).map_or(0, <[Token]>::len);
                body.start = inner.end + 1;
                let variadic = call.arguments + usize::from(call.definition.parameters) - 1;
                if !self.expanded_argument(variadic, call.loc).is_empty() {
                    self.substitute_with_operators(call, inner);
                }
            }
            _ => self.pending.push(token),
        }
    }

    /// Joins the pending token at `right` to the one before it.
    fn paste(&mut self, right: usize, loc: Loc) {
        let left = self.pending[right - 1];
        let text = [self.spelling(left), self.spelling(self.pending[right])].concat();
        if !self.spend(text.len(), loc) {
            return;
        }
        match first_token(&text, self.interner) {
            Some((token, length)) if length == text.len() => {
                self.pending[right - 1] = Token { flags: left.flags & Token::LAYOUT, loc, ..token };
                self.pending.remove(right);
            }
            _ => self.diagnostics.error(loc, format!("pasting formed '{text}', which is not a valid token")),
        }
    }

    /// Replaces the pending tokens from `start` on with a string of their spellings.
    fn stringise(&mut self, start: usize, loc: Loc) {
        let mut text = String::from('"');
        for at in start..self.pending.len() {
            let token = self.pending[at];
            if !self.spend(self.spelling(token).len(), loc) {
                break;
            }
            if at > start && token.has(Token::SPACE) {
                text.push(' ');
            }
            match token.kind {
                TokenKind::String | TokenKind::Char => push_escaped(&mut text, self.spelling(token)),
                _ => text.push_str(self.spelling(token)),
            }
        }
        if text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
            self.diagnostics.warning(loc, "a string cannot end in a lone '\\', which is left out");
            text.pop();
        }
        text.push('"');
        self.pending.truncate(start);
        self.pending.push(Token::new(TokenKind::String, self.interner.intern(&text), loc));
    }
}

fn push_escaped(out: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            _ => out.push(character),
        }
    }
}

/// `text` as a string literal.
pub(crate) fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    push_escaped(&mut literal, text);
    literal + "\""
}
