//! Macros whose replacement is worked out at each use.

use super::quoted;
use crate::directives::Result;
use crate::{Preprocessor, Query, Token, TokenKind};
use spiracl_source::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dynamic {
    Line,
    File,
    FileName,
    BaseFile,
    IncludeLevel,
    Counter,
    Pragma,
    HasInclude,
    HasIncludeNext,
    HasBuiltin,
    HasAttribute,
    HasFeature,
    IsIdentifier,
    /// A question about something that this compiler has none of.
    HasNot,
}

/// What `__has_feature` and `__has_extension` affirm, by clang's names.
const FEATURES: &str = "attribute_ext_vector_type attribute_overloadable c_alignas c_alignof \
    c_generic_selections c_static_assert overloadable_unmarked";

impl Dynamic {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_prefix('_')? {
            "_LINE__" => Self::Line,
            "_FILE__" => Self::File,
            "_FILE_NAME__" => Self::FileName,
            "_BASE_FILE__" => Self::BaseFile,
            "_INCLUDE_LEVEL__" => Self::IncludeLevel,
            "_COUNTER__" => Self::Counter,
            "Pragma" => Self::Pragma,
            "_has_include" => Self::HasInclude,
            "_has_include_next" => Self::HasIncludeNext,
            "_has_builtin" => Self::HasBuiltin,
            "_has_attribute" => Self::HasAttribute,
            "_has_feature" | "_has_extension" => Self::HasFeature,
            "_is_identifier" => Self::IsIdentifier,
            "_has_c_attribute" | "_has_declspec_attribute" | "_has_warning" => Self::HasNot,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    #[inline(never)]
    pub(super) fn expand_dynamic(&mut self, dynamic: Dynamic, name: Token) -> bool {
        // A pragma in an argument takes effect where the argument lands, and as often.
        if dynamic == Dynamic::Pragma && self.expander.depth > 0 {
            return false;
        }
        let result = match dynamic {
            Dynamic::Pragma => {
                self.read_operand(name, true).and_then(|text| self.pragma_operator(name.loc, &text))
            }
            _ => self.dynamic_text(dynamic, name).map(|text| {
                let kind = if text.starts_with('"') { TokenKind::String } else { TokenKind::Number };
                self.pending.push(Token { kind, symbol: self.interner.intern(&text), ..name });
            }),
        };
        if let Err(error) = result {
            self.diagnostics.report(error);
        }
        true
    }

    fn dynamic_text(&mut self, dynamic: Dynamic, name: Token) -> Result<String> {
        let here =
            || self.sources.position(if name.loc.is_expansion() { self.expander.call_end } else { name.loc });
        let file = || here().map_or("", |position| position.file);
        Ok(match dynamic {
            Dynamic::Line => here().map_or(0, |position| position.line).to_string(),
            Dynamic::File => quoted(file()),
            Dynamic::FileName => quoted(file().rsplit(['/', '\\']).next().unwrap_or_default()),
            Dynamic::BaseFile => quoted(self.files.main_name()),
            Dynamic::IncludeLevel => (self.files.depth() - 1).to_string(),
            Dynamic::Counter => {
                self.expander.counter += 1;
                (self.expander.counter - 1).to_string()
            }
            _ => u8::from(self.answer(dynamic, name)?).to_string(),
        })
    }

    fn answer(&mut self, question: Dynamic, name: Token) -> Result<bool> {
        let mut operand = self.read_operand(name, question == Dynamic::HasAttribute)?;
        if matches!(question, Dynamic::HasInclude | Dynamic::HasIncludeNext) {
            if operand.first().is_some_and(|first| first.kind == TokenKind::Identifier) {
                operand = self.expand_operand(&operand, name);
            }
            let (header, _) = self.header_name(&operand, name.loc)?;
            return Ok(self.find_header(&header, question == Dynamic::HasIncludeNext).is_some());
        }
        let word = match operand[..] {
            _ if question == Dynamic::HasNot => return Ok(false),
            [word] if word.kind == TokenKind::Identifier => word,
            _ => {
                return Err(Diagnostic::error(
                    name.loc,
                    format!("'{}' takes one identifier", self.spelling(name)),
                ));
            }
        };
        let text = self.spelling(word);
        let bare = text.strip_prefix("__").and_then(|text| text.strip_suffix("__")).unwrap_or(text);
        Ok(match question {
            Dynamic::HasBuiltin => (self.has)(Query::Builtin, text),
            Dynamic::HasAttribute => (self.has)(Query::Attribute, bare),
            Dynamic::HasFeature => FEATURES.split(' ').any(|feature| feature == bare),
            _ => !word.symbol.is_keyword(),
        })
    }

    /// The tokens in the parentheses after `name`.
    fn read_operand(&mut self, name: Token, expand: bool) -> Result<Vec<Token>> {
        let (mut operand, mut depth) = (Vec::new(), 0u32);
        loop {
            let token = self.next_raw();
            match token.kind {
                TokenKind::LParen => depth += 1,
                kind if kind == TokenKind::Eof || depth == 0 => {
                    let message = format!("'{}' needs an operand in parentheses", self.spelling(name));
                    return Err(Diagnostic::error(name.loc, message));
                }
                TokenKind::RParen if depth == 1 => break,
                TokenKind::RParen => depth -= 1,
                _ => {}
            }
            operand.push(token);
        }
        operand.remove(0);
        Ok(if expand { self.expand_operand(&operand, name) } else { operand })
    }

    fn expand_operand(&mut self, operand: &[Token], name: Token) -> Vec<Token> {
        if !self.spend(operand.len(), name.loc) {
            return Vec::new();
        }
        let start = self.expander.tokens.len();
        self.expander.tokens.extend(operand);
        let range = self.expand_range(start..start + operand.len(), name.loc);
        let expanded = self.expander.tokens[range].to_vec();
        self.expander.tokens.truncate(start);
        expanded
    }
}
