//! `#pragma` and `_Pragma`. Those that concern the parser go on to it between `Pragma` and `PragmaEnd` tokens.

use super::Result;
use crate::lexer::lex_at;
use crate::literal::unquote;
use crate::{Preprocessor, Symbol, Token, TokenKind, kw};
use spiracl_source::{Diagnostic, Loc};

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, loc: Loc, tokens: &[Token]) -> Result {
        let Some(first) = tokens.first() else { return Ok(()) };
        let second = tokens.get(1).map_or(Symbol::EMPTY, |token| token.symbol);
        match (first.symbol, second) {
            (kw::ONCE, _) => self.include_only_once(),
            (kw::PUSH_MACRO | kw::POP_MACRO, _) => {
                let name = self.pragma_text(*first, &tokens[1..])?;
                let name = self.interner.intern(&name);
                if first.symbol == kw::PUSH_MACRO {
                    self.macros.save(name)
                } else {
                    self.macros.restore(name)
                }
            }
            (kw::UNROLL | kw::NOUNROLL | kw::PACK, _) | (kw::CLANG, kw::LOOP) => {
                self.pass_on(loc, tokens, true)
            }
            (kw::GCC, kw::UNROLL | kw::NOUNROLL) => self.pass_on(loc, &tokens[1..], true),
            (kw::OPENCL | kw::STDC, _) | (kw::CLANG, kw::FP) => self.pass_on(loc, tokens, false),
            _ if self.verbatim => self.pass_on(loc, tokens, false),
            (kw::MESSAGE, _) => {
                return Err(Diagnostic::warning(first.loc, self.pragma_text(*first, &tokens[1..])?));
            }
            (kw::GCC, kw::WARNING | kw::ERROR) => {
                let raise = if second == kw::ERROR { Diagnostic::error } else { Diagnostic::warning };
                return Err(raise(first.loc, self.pragma_text(*first, &tokens[2..])?));
            }
            // These steer another compiler's warnings or an editor's folding, and are no cause for a warning.
            (kw::CLANG | kw::GCC, _) if self.interner.resolve(second) != "attribute" => {}
            _ if matches!(self.spelling(*first), "region" | "endregion" | "mark") => {}
            _ => {
                let message = format!("unknown pragma '{}' ignored", self.spelling(*first));
                return Err(Diagnostic::warning(first.loc, message));
            }
        }
        Ok(())
    }

    /// The joined strings that are a pragma's operand, with or without parentheses.
    fn pragma_text(&mut self, name: Token, operand: &[Token]) -> Result<String> {
        let tokens = self.expanded(operand);
        let strings = match &tokens[..] {
            [open, inner @ .., close]
                if (open.kind, close.kind) == (TokenKind::LParen, TokenKind::RParen) =>
            {
                inner
            }
            all => all,
        };
        if strings.is_empty() {
            return Err(Diagnostic::error(name.loc, "expected a string literal in this pragma"));
        }
        strings.iter().map(|&token| self.string_value(token)).collect()
    }

    fn pass_on(&mut self, loc: Loc, tokens: &[Token], expand_operands: bool) {
        let (name, operands) = tokens.split_at(1);
        let operands = if expand_operands { self.expanded(operands) } else { operands.to_vec() };
        let end = operands.last().unwrap_or(&name[0]).loc;
        self.pending.push(Token::new(TokenKind::PragmaEnd, Symbol::EMPTY, end));
        let words = name.iter().chain(&operands).rev();
        self.pending
            .extend(words.map(|&word| Token { flags: word.flags & Token::SPACE | Token::NO_EXPAND, ..word }));
        self.pending.push(Token::new(TokenKind::Pragma, Symbol::EMPTY, loc));
    }

    /// `_Pragma(operand)`
    pub(crate) fn pragma_operator(&mut self, loc: Loc, operand: &[Token]) -> Result {
        let [string @ Token { kind: TokenKind::String, .. }] = operand else {
            return Err(Diagnostic::error(loc, "_Pragma takes one string literal in parentheses"));
        };
        let escaped = unquote(self.spelling(*string).trim_start_matches('L'));
        let parts: Vec<String> = escaped.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect();
        let mut tokens = Vec::new();
        lex_at(&parts.join("\\"), loc, self.interner, &mut tokens);
        self.pragma(loc, &tokens)
    }
}
