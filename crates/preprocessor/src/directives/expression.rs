//! The expression of an `#if`, by precedence climbing over 64-bit integers. Macros are expanded as the tokens are
//! read, so a `defined` that a macro produces works too.

use super::{Line, Result};
use crate::{Number, Preprocessor, Token, TokenKind, kw, limits, parse_char, parse_number};
use spiracl_source::Diagnostic;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl Value {
    fn signed(value: impl Into<i64>) -> Self {
        Self { bits: value.into() as u64, unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn as_type(self, unsigned: bool) -> i128 {
        if unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

const COMMA: u8 = 1;
const CONDITIONAL: u8 = 2;
const UNARY: u8 = 13;

fn precedence(kind: TokenKind) -> u8 {
    use TokenKind::*;
    match kind {
        Comma => COMMA,
        Question => CONDITIONAL,
        PipePipe => 3,
        AmpAmp => 4,
        Pipe => 5,
        Caret => 6,
        Amp => 7,
        EqEq | BangEq => 8,
        Less | Greater | LessEq | GreaterEq => 9,
        Shl | Shr => 10,
        Plus | Minus => 11,
        Star | Slash | Percent => 12,
        _ => 0,
    }
}

impl Preprocessor<'_> {
    pub(super) fn evaluate(&mut self, line: Line) -> Result<bool> {
        self.reading(line.tokens, line.end, |preprocessor| {
            let mut parser = Parser { token: preprocessor.next_expanded(), preprocessor, depth: 0 };
            let value = parser.expression(COMMA, true)?;
            parser.expect(TokenKind::Eof, "an operator")?;
            Ok(value.is_true())
        })
    }
}

struct Parser<'p, 'a> {
    preprocessor: &'p mut Preprocessor<'a>,
    token: Token,
    depth: u32,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.preprocessor.next_expanded())
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.token.kind {
            TokenKind::Eof => "the end of the line".to_owned(),
            _ => format!("'{}'", self.preprocessor.spelling(self.token)),
        };
        Diagnostic::error(
            self.token.loc,
            format!("expected {what} in preprocessor expression, found {found}"),
        )
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Reads operators that bind at least as tightly as `lowest`. Where the value is not `live`, as on the right
    /// of a false `&&`, division by zero is no error.
    fn expression(&mut self, lowest: u8, live: bool) -> Result<Value> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            let message = format!("preprocessor expression is nested more than {} deep", limits::NESTING);
            return Err(Diagnostic::error(self.token.loc, message));
        }
        let mut left = self.operand(live)?;
        while precedence(self.token.kind) >= lowest {
            let operator = self.advance();
            left = if operator.kind == TokenKind::Question {
                self.conditional(left.is_true(), live)?
            } else {
                let decided =
                    operator.kind == if left.is_true() { TokenKind::PipePipe } else { TokenKind::AmpAmp };
                let right = self.expression(precedence(operator.kind) + 1, live && !decided)?;
                match apply(operator.kind, left, right) {
                    None if live => return Err(Diagnostic::error(operator.loc, "division by zero in #if")),
                    value => value.unwrap_or(left),
                }
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn conditional(&mut self, condition: bool, live: bool) -> Result<Value> {
        let yes = self.expression(COMMA, live && condition)?;
        self.expect(TokenKind::Colon, "':'")?;
        let no = self.expression(CONDITIONAL, live && !condition)?;
        Ok(Value { bits: if condition { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned })
    }

    fn operand(&mut self, live: bool) -> Result<Value> {
        match self.token.kind {
            TokenKind::LParen => {
                self.advance();
                let value = self.expression(COMMA, live)?;
                self.expect(TokenKind::RParen, "')'").map(|_| value)
            }
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang => {
                let operator = self.advance().kind;
                let value = self.expression(UNARY, live)?;
                Ok(match operator {
                    TokenKind::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    TokenKind::Tilde => Value { bits: !value.bits, ..value },
                    TokenKind::Bang => Value::signed(!value.is_true()),
                    _ => value,
                })
            }
            _ => self.atom(),
        }
    }

    fn atom(&mut self) -> Result<Value> {
        let token = self.token;
        let error = |message| Diagnostic::error(token.loc, message);
        let spelling = self.preprocessor.spelling(token);
        let value = match token.kind {
            TokenKind::Number => match parse_number(spelling).map_err(error)? {
                Number::Integer(literal) => Value {
                    bits: literal.value,
                    unsigned: literal.unsigned || literal.value > i64::MAX as u64,
                },
                Number::Float(_) => {
                    return Err(error("floating-point literal in preprocessor expression".into()));
                }
            },
            TokenKind::Char => Value::signed(parse_char(spelling).map_err(error)?),
            TokenKind::Identifier if token.symbol == kw::DEFINED => Value::signed(self.defined()?),
            TokenKind::Identifier => Value::signed(token.symbol == kw::TRUE),
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        if token.kind == TokenKind::Identifier && self.token.kind == TokenKind::LParen {
            return Err(error(format!(
                "function-like macro '{}' is not defined",
                self.preprocessor.spelling(token)
            )));
        }
        Ok(value)
    }

    /// Reads the operand of `defined`, and stops on its last token.
    fn defined(&mut self) -> Result<bool> {
        self.token = self.preprocessor.next_raw();
        let parenthesised = self.token.kind == TokenKind::LParen;
        if parenthesised {
            self.token = self.preprocessor.next_raw();
        }
        let name = self.token;
        if name.kind != TokenKind::Identifier {
            return Err(self.expected("a macro's name after 'defined'"));
        }
        if parenthesised {
            self.token = self.preprocessor.next_raw();
            if self.token.kind != TokenKind::RParen {
                return Err(self.expected("')'"));
            }
        }
        Ok(self.preprocessor.is_defined(name.symbol))
    }
}

/// Returns `None` for a division by zero. Overflow wraps.
fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    let unsigned = left.unsigned || right.unsigned && !matches!(operator, Shl | Shr);
    let (a, b) = (left.as_type(unsigned), right.as_type(unsigned));
    let number = |value: i128| Value { bits: value as u64, unsigned };
    Some(match operator {
        Star => number(a.wrapping_mul(b)),
        Slash => number(a.checked_div(b)?),
        Percent => number(a.checked_rem(b)?),
        Plus => number(a + b),
        Minus => number(a - b),
        Shl => number(a << right.bits.min(64)),
        Shr => number(a >> right.bits.min(64)),
        Amp => number(a & b),
        Caret => number(a ^ b),
        Pipe => number(a | b),
        Less => Value::signed(a < b),
        Greater => Value::signed(a > b),
        LessEq => Value::signed(a <= b),
        GreaterEq => Value::signed(a >= b),
        EqEq => Value::signed(a == b),
        BangEq => Value::signed(a != b),
        AmpAmp => Value::signed(a != 0 && b != 0),
        PipePipe => Value::signed(a != 0 || b != 0),
        _ => right,
    })
}
