//! Reading a definition, from `#define`, `-D` or the predefined macros. A body is checked here, so that
//! substitution can trust its shape.

use super::Definition;
use crate::directives::{Result, macro_name};
use crate::lexer::Lexer;
use crate::{Preprocessor, Symbol, Token, TokenKind, kw, limits};
use smallvec::SmallVec;
use spiracl_options::Macro;
use spiracl_source::{Diagnostic, Loc, SourceFile};
use std::sync::Arc;

type Parameters = SmallVec<[Symbol; 16]>;

impl Preprocessor<'_> {
    pub(crate) fn apply_macro_options(&mut self) {
        for option in &self.options.preprocessor.macros {
            match option {
                Macro::Define { name, value } => {
                    let text = [name, " ", value].concat().replace(['\n', '\r'], " ");
                    self.define_from_text("<command line>", &text, false);
                }
                Macro::Undefine(name) => self.macros.undefine(self.interner.intern(name)),
            }
        }
    }

    /// `text` is what would follow `#define`. It becomes a file of its own, so that nothing in it can reach
    /// into another definition.
    pub(super) fn define_from_text(&mut self, file_name: &str, text: &str, predefined: bool) {
        let source = Arc::new(SourceFile::new(file_name, ["#define ", text].concat().into_bytes()));
        let Some(start) = self.add_source(source.clone(), Loc::NONE) else { return };
        let mut lexer = Lexer { at: "#define".len(), ..Lexer::new(source.text(), start) };
        let mut tokens = Vec::new();
        lexer.rest_of_line(self.interner, &mut tokens);
        if let Err(error) = self.define(&tokens, lexer.loc(), predefined) {
            self.diagnostics.report(error);
        }
    }

    /// `tokens` are those after `#define`, on a line that ends at `end`.
    pub(crate) fn define(&mut self, tokens: &[Token], end: Loc, predefined: bool) -> Result {
        let name = macro_name(tokens, end)?;
        if name.symbol == kw::DEFINED {
            return Err(Diagnostic::error(name.loc, "'defined' cannot be used as a macro name"));
        }
        let mut body = &tokens[1..];
        let mut parameters = Parameters::new();
        let mut definition = Definition { loc: name.loc, predefined, ..Definition::default() };
        if body.first().is_some_and(|open| open.kind == TokenKind::LParen && !open.has(Token::SPACE)) {
            body = &body[1..];
            definition.function_like = true;
            definition.variadic = self.read_parameters(&mut body, end, &mut parameters)?;
            definition.parameters = parameters.len() as u16;
        }
        definition.length = body.last().unwrap_or(&name).loc.0 - name.loc.0 + 1;

        let bodies = &mut self.macros.bodies;
        definition.start = bodies.len() as u32;
        bodies.extend(body.iter().map(|&token| match parameters.iter().position(|&name| token.is(name)) {
            Some(index) => Token { kind: TokenKind::Parameter, symbol: Symbol(index as u32), ..token },
            None => token,
        }));
        definition.end = bodies.len() as u32;
        if let Some(first) = bodies.get_mut(definition.start as usize) {
            first.flags = 0;
        }
        definition.has_operators = check_operators(&bodies[definition.body()], &definition)?;

        self.warn_if_redefined(name, &definition);
        self.macros.add(name.symbol, definition);
        Ok(())
    }

    /// Reads up to and including the closing parenthesis. Returns whether the last parameter is variadic.
    fn read_parameters(&self, tokens: &mut &[Token], end: Loc, names: &mut Parameters) -> Result<bool> {
        use TokenKind::*;
        let mut next = || tokens.split_off_first().copied().unwrap_or(Token::new(Eof, Symbol::EMPTY, end));
        loop {
            let token = next();
            let error = |message: &str| Err(Diagnostic::error(token.loc, message));
            let mut after = match token.kind {
                RParen if names.is_empty() => return Ok(false),
                _ if names.len() == limits::PARAMETERS => {
                    return error(&format!("a macro can have at most {} parameters", limits::PARAMETERS));
                }
                Ellipsis => token,
                Identifier if names.contains(&token.symbol) => {
                    return error(&format!("duplicate macro parameter '{}'", self.spelling(token)));
                }
                Identifier => next(),
                _ => return error("expected the name of a macro parameter"),
            };
            names.push(if token.kind == Ellipsis { kw::VA_ARGS } else { token.symbol });
            let variadic = after.kind == Ellipsis;
            if variadic {
                after = next();
            }
            match after.kind {
                RParen => return Ok(variadic),
                Comma if !variadic => {}
                _ => return Err(Diagnostic::error(after.loc, "expected ')' to end the macro's parameters")),
            }
        }
    }

    /// A predefined macro is replaced in silence: how it is spelled differs from one compiler to the next.
    fn warn_if_redefined(&mut self, name: Token, new: &Definition) {
        let Some(old) = self.macros.definitions.get(self.macros.meaning(name.symbol) as usize) else {
            return;
        };
        let head = |of: &Definition| (of.function_like, of.parameters, of.variadic);
        let body =
            |of: &Definition| self.macros.bodies[of.body()].iter().map(|t| (t.kind, t.symbol, t.flags));
        if !old.predefined && (head(old) != head(new) || body(old).ne(body(new))) {
            let warning = Diagnostic::warning(name.loc, format!("'{}' macro redefined", self.spelling(name)));
            self.diagnostics.report(warning.with_note(old.loc, "previous definition is here"));
        }
    }
}

/// Returns whether `body` has any `#`, `##` or `__VA_OPT__`.
fn check_operators(body: &[Token], definition: &Definition) -> Result<bool> {
    let is_option = |token: &Token| definition.variadic && token.is(kw::VA_OPT);
    let mut found = false;
    for (index, token) in body.iter().enumerate() {
        let error = |message| Err(Diagnostic::error(token.loc, message));
        match token.kind {
            TokenKind::HashHash if index == 0 || index + 1 == body.len() => {
                return error("'##' cannot be at either end of a macro's body");
            }
            TokenKind::HashHash => {}
            TokenKind::Hash if definition.function_like => {
                if !body
                    .get(index + 1)
                    .is_some_and(|next| next.kind == TokenKind::Parameter || is_option(next))
                {
                    return error("'#' is not followed by a macro parameter");
                }
            }
            _ if is_option(token) => match parenthesised(&body[index + 1..]) {
                None => return error("__VA_OPT__ needs its tokens in parentheses"),
                Some(inner) if inner.iter().any(is_option) => return error("__VA_OPT__ cannot be nested"),
                Some(inner) => _ = check_operators(inner, definition)?,
            },
            _ => continue,
        }
        found = true;
    }
    Ok(found)
}

/// What lies between the parenthesis that `tokens` start with and its partner.
pub(super) fn parenthesised(tokens: &[Token]) -> Option<&[Token]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.kind == TokenKind::LParen) - i32::from(token.kind == TokenKind::RParen);
        depth <= 0
    })?;
    tokens.get(1..close)
}
