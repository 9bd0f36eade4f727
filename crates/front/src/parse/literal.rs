//! Numbers, characters and strings.

use super::{Parser, Result};
use crate::scope::Entity;
use crate::tree::{Data, ExprId, ExprKind, Storage, Variable};
use crate::types::Type;
use spiracl_builtins::Space;
use spiracl_ir::Linkage;
use spiracl_options::Extension;
use spiracl_preprocessor::{
    FloatFormat, IntegerLiteral, Number, Symbol, Token, TokenKind, parse_char, parse_number, parse_string,
};
use spiracl_source::Loc;

/// The first of C's types that can hold a literal.
fn integer_type(IntegerLiteral { value, unsigned, long, decimal }: IntegerLiteral) -> Type {
    match value {
        0..=0x7fff_ffff if !unsigned && !long => Type::INT,
        0..=0xffff_ffff if (unsigned || !decimal) && !long => Type::UINT,
        0..=0x7fff_ffff_ffff_ffff if !unsigned => Type::LONG,
        _ => Type::ULONG,
    }
}

impl Parser<'_, '_> {
    #[inline(never)]
    pub(super) fn number(&mut self) -> Result<ExprId> {
        let Token { symbol, loc, .. } = self.advance();
        let (ty, bits) = match self.scopes.names.get(symbol) {
            Entity::Constant(index) => self.scopes.constants[index as usize],
            _ => self.decode_number(symbol, loc)?,
        };
        Ok(self.constant(bits, ty, loc))
    }

    #[inline(never)]
    fn decode_number(&mut self, spelling: Symbol, loc: Loc) -> Result<(Type, u64)> {
        let (ty, bits) = match parse_number(self.spell(spelling)) {
            // Small numbers come again and again, so their spellings are remembered as if they were names.
            Ok(Number::Integer(literal)) if literal.value <= 256 => {
                let entity = self.scopes.add_constant(integer_type(literal), literal.value);
                self.scopes.predeclare(spelling, entity);
                (integer_type(literal), literal.value)
            }
            Ok(Number::Integer(literal)) => (integer_type(literal), literal.value),
            Ok(Number::Float(literal)) => {
                let single = match literal.suffix {
                    None => self.dialect.single_precision_constants,
                    Some(suffix) => suffix == FloatFormat::Single || !self.dialect.has(Extension::KhrFp64),
                };
                let (ty, format) = match literal.suffix {
                    Some(FloatFormat::Half) => (Type::HALF, FloatFormat::Half),
                    _ if single => (Type::FLOAT, FloatFormat::Single),
                    _ => (Type::DOUBLE, FloatFormat::Double),
                };
                (ty, literal.bits(format))
            }
            Err(message) => return self.fail(loc, message),
        };
        self.check_half(ty, "a literal of", loc);
        Ok((ty, bits))
    }

    #[inline(never)]
    pub(super) fn character(&mut self) -> Result<ExprId> {
        let token = self.advance();
        let value = parse_char(self.spell(token.symbol)).map_err(|message| self.error(token.loc, message))?;
        Ok(self.constant(i64::from(value) as u64, Type::INT, token.loc))
    }

    /// The bytes of adjacent string literals.
    fn joined_strings(&mut self) -> Result<Vec<u8>> {
        if !self.at(TokenKind::String) {
            return Err(self.unexpected("a string"));
        }
        let mut bytes = Vec::new();
        while self.at(TokenKind::String) {
            let token = self.advance();
            parse_string(self.spell(token.symbol), &mut bytes)
                .map_err(|message| self.error(token.loc, message))?;
        }
        Ok(bytes)
    }

    /// A string that the compiler itself reads.
    pub(super) fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.joined_strings()?).into_owned())
    }

    #[inline(never)]
    pub(super) fn string(&mut self) -> Result<ExprId> {
        let loc = self.token.loc;
        let bytes = self.joined_strings()?;
        self.string_literal(bytes, loc)
    }

    pub(super) fn string_literal(&mut self, mut bytes: Vec<u8>, loc: Loc) -> Result<ExprId> {
        bytes.push(0);
        let ty = self.array_of(Type::CHAR.in_space(Space::Constant), Some(bytes.len() as u64), loc)?;
        let data = Some(self.tree.add_data(Data { bytes, pointers: Vec::new() }));
        let storage = Storage::Static { data, linkage: Linkage::Internal, defined: true };
        let id = self.tree.add_variable(Variable::new(Symbol::EMPTY, ty, 1, storage, loc));
        Ok(self.node(ExprKind::Variable(id), ty, loc))
    }

    /// The bytes of an expression that is a string literal, with its terminator.
    pub(crate) fn string_bytes(&self, expr: ExprId) -> Option<&[u8]> {
        let ExprKind::Variable(id) = self.tree[expr].kind else { return None };
        match self.tree[id] {
            Variable {
                name: Symbol::EMPTY, storage: Storage::Static { data: Some(data), .. }, ty, ..
            } if self.types.element(ty).is_some_and(|element| element.is(Type::CHAR)) => {
                Some(&self.tree[data].bytes)
            }
            _ => None,
        }
    }
}
