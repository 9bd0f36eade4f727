//! Expanding a macro.
//!
//! The replacement goes on the stack of pending tokens, above a marker, and is rescanned from there. The macro
//! is active until the marker is popped; its name, met in that time, is flagged never to expand. Rescanning is
//! therefore a loop, and only the expansion of an argument recurses. Arguments live on a second stack, so a call
//! allocates nothing.

use super::{Definition, Macros};
use crate::stream::EOF;
use crate::{Preprocessor, Token, TokenKind, limits};
use spiracl_source::{Diagnostic, Loc};
use std::ops::Range;

pub(crate) struct Expander {
    /// The tokens of the arguments of the calls under way.
    pub(super) tokens: Vec<Token>,
    pub(super) arguments: Vec<Argument>,
    /// How many arguments are being expanded, one inside another.
    pub(super) depth: u32,
    /// What is left of [`limits::EXPANSION`].
    budget: usize,
    /// The end of the macro call in a file that is being expanded, whose line is `__LINE__`.
    pub(super) call_end: Loc,
    pub(super) counter: u32,
}

impl Default for Expander {
    fn default() -> Self {
        let (tokens, arguments) = Default::default();
        Self { tokens, arguments, depth: 0, budget: limits::EXPANSION, call_end: Loc::NONE, counter: 0 }
    }
}

impl Expander {
    pub fn allow(&mut self, more: usize) {
        self.budget = self.budget.saturating_add(more);
    }
}

/// Ranges in [`Expander::tokens`].
#[derive(Clone)]
pub(super) struct Argument {
    pub written: Range<usize>,
    /// Known from the start if it names no macro, and otherwise worked out when first needed.
    pub expanded: Option<Range<usize>>,
}

/// One use of a macro.
pub(super) struct Call {
    pub definition: Definition,
    pub loc: Loc,
    /// What turns a location in the definition into one in this expansion.
    pub shift: u32,
    /// The index of its first argument in [`Expander::arguments`].
    pub arguments: usize,
    /// The call has not even an empty argument for the variadic parameter.
    pub variadic_omitted: bool,
}

impl Preprocessor<'_> {
    /// If `name` starts a use of a macro, reads the rest of it, leaves the replacement pending and returns true.
    pub(crate) fn expand(&mut self, name: &mut Token) -> bool {
        let Some(index) = self.find_macro(name.symbol) else { return false };
        let definition = self.macros.definitions[index];
        if definition.active {
            name.flags |= Token::NO_EXPAND;
        }
        if name.has(Token::NO_EXPAND) || definition.function_like && !self.next_is_parenthesis() {
            return false;
        }
        if let Some(dynamic) = definition.dynamic {
            return self.expand_dynamic(dynamic, *name);
        }
        let (tokens, arguments) = (self.expander.tokens.len(), self.expander.arguments.len());
        let mut call = Call { definition, loc: name.loc, shift: 0, arguments, variadic_omitted: false };
        let end =
            if definition.function_like { self.read_arguments(*name, &mut call) } else { Some(name.loc) };
        if let Some(end) = end {
            if !end.is_expansion() {
                self.expander.call_end = end;
            }
            self.replace(*name, index, &mut call);
        }
        self.expander.tokens.truncate(tokens);
        self.expander.arguments.truncate(arguments);
        true
    }

    #[inline(always)]
    fn replace(&mut self, name: Token, index: usize, call: &mut Call) {
        let body = call.definition.body();
        match self.sources.add_expansion(call.definition.loc, call.definition.length, name.loc) {
            Some(shift) if self.spend(body.len() + 1, name.loc) => call.shift = shift,
            _ => return self.refuse_expansion(name.loc),
        }
        self.pending.push(Macros::end_marker(index));
        // The replacement is built in reading order, and then turned over.
        let start = self.pending.len();
        self.substitute(call, body);
        self.macros.definitions[index].active = true;
        let replacement = &mut self.pending[start..];
        if let Some(first) = replacement.first_mut() {
            first.take_layout(name);
            replacement.reverse();
        } else if let Some(next) = self.peek_pending() {
            next.flags |= name.flags & Token::LAYOUT;
        } else {
            self.files.with_lexer(|lexer| lexer.flags |= name.flags & Token::SPACE);
        }
    }

    fn next_is_parenthesis(&mut self) -> bool {
        match self.peek_pending() {
            Some(next) => next.kind == TokenKind::LParen,
            None => self.files.with_lexer(|lexer| lexer.skip_blanks::<false>()) == b'(',
        }
    }

    /// Reads from the opening parenthesis to the closing one, and returns the location of that.
    fn read_arguments(&mut self, name: Token, call: &mut Call) -> Option<Loc> {
        let wanted = usize::from(call.definition.parameters);
        let first_token = self.expander.tokens.len();
        let (mut start, mut names_macro, mut depth, mut given) = (first_token, false, 0u32, 0);
        self.next_raw();
        let end = loop {
            let mut token = self.next_raw();
            match token.kind {
                TokenKind::Identifier => {
                    if let Some(index) = self.find_macro(token.symbol) {
                        names_macro = true;
                        if self.macros.definitions[index].active {
                            token.flags |= Token::NO_EXPAND;
                        }
                    }
                }
                TokenKind::Comma if call.definition.variadic && given + 1 == wanted => {}
                TokenKind::Comma | TokenKind::RParen if depth == 0 => {
                    let written = start..self.expander.tokens.len();
                    let expanded = (!names_macro).then(|| written.clone());
                    (start, names_macro, given) = (written.end, false, given + 1);
                    self.expander.arguments.push(Argument { written, expanded });
                    if token.kind == TokenKind::RParen {
                        break token.loc;
                    }
                    continue;
                }
                TokenKind::LParen => depth += 1,
                TokenKind::RParen => depth -= 1,
                TokenKind::Eof => return self.reject_call(name, call, None),
                _ => {}
            }
            self.expander.tokens.push(Token { flags: token.flags & !Token::LINE_START, ..token });
        };
        let count = start - first_token;
        if call.definition.variadic && given + 1 == wanted {
            call.variadic_omitted = true;
            self.expander.arguments.push(Argument { written: 0..0, expanded: Some(0..0) });
        } else if given != wanted && (wanted, given, count) != (0, 1, 0) {
            return self.reject_call(name, call, Some(given));
        }
        self.spend(count, name.loc).then_some(end)
    }

    /// `given` counts the arguments, unless they never ended.
    #[cold]
    fn reject_call(&mut self, name: Token, call: &Call, given: Option<usize>) -> Option<Loc> {
        let Definition { parameters, variadic, loc, .. } = call.definition;
        let spelling = self.spelling(name);
        let message = match given {
            None => format!("unterminated call of macro '{spelling}': ')' is missing"),
            Some(given) => {
                let wanted = usize::from(parameters) - usize::from(variadic);
                let (excess, bound) =
                    (if given > wanted { "many" } else { "few" }, if variadic { "at least " } else { "" });
                format!(
                    "too {excess} arguments for macro '{spelling}': expected {bound}{wanted}, found {given}"
                )
            }
        };
        let error = Diagnostic::error(name.loc, message).with_note(loc, "the macro is defined here");
        // Where the call has swallowed the rest of the file, the parser could only add noise.
        if given.is_none() {
            self.diagnostics.fatal(error)
        } else {
            self.diagnostics.report(error)
        }
        None
    }

    /// The tokens of an argument with their macros expanded, as if nothing followed them.
    #[inline]
    pub(super) fn expanded_argument(&mut self, index: usize, loc: Loc) -> Range<usize> {
        match self.expander.arguments[index].clone() {
            Argument { expanded: Some(expanded), .. } => expanded,
            Argument { written, .. } => {
                let expanded = self.expand_range(written, loc);
                self.expander.arguments[index].expanded = Some(expanded.clone());
                expanded
            }
        }
    }

    /// Appends the expansion of some of [`Expander::tokens`] to them, and returns its range.
    pub(super) fn expand_range(&mut self, written: Range<usize>, loc: Loc) -> Range<usize> {
        if self.expander.depth == limits::NESTING {
            self.refuse_nesting(loc);
            return 0..0;
        }
        self.expander.depth += 1;
        let (start, call_end) = (self.expander.tokens.len(), self.expander.call_end);
        self.pending.push(EOF);
        self.pending.extend(self.expander.tokens[written].iter().rev());
        loop {
            match self.next_expanded() {
                Token { kind: TokenKind::Eof, .. } => break,
                token => self.expander.tokens.push(token),
            }
        }
        self.drop_fence();
        self.expander.call_end = call_end;
        self.expander.depth -= 1;
        start..self.expander.tokens.len()
    }

    /// Takes `amount` from the budget, and returns whether there was that much.
    #[inline(always)]
    pub(super) fn spend(&mut self, amount: usize, loc: Loc) -> bool {
        match self.expander.budget.checked_sub(amount) {
            Some(left) => self.expander.budget = left,
            None => {
                self.refuse_expansion(loc);
                return false;
            }
        }
        true
    }

    #[cold]
    fn refuse_expansion(&mut self, loc: Loc) {
        self.expander.budget = 0;
        if !self.diagnostics.is_stopped() {
            let message = format!("macro expansion is too large: the limit is {} tokens", limits::EXPANSION);
            self.diagnostics.fatal(Diagnostic::error(loc, message));
        }
    }

    #[cold]
    fn refuse_nesting(&mut self, loc: Loc) {
        let message = format!("macro calls are nested more than {} deep", limits::NESTING);
        self.diagnostics.fatal(Diagnostic::error(loc, message));
    }
}
