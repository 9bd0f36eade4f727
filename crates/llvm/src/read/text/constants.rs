//! Constants, and the expressions among them.

use super::lexer::Kind;
use super::{Lazy, Named, Parsed, Parser, fail_at};
use crate::model::{BinaryOp, CastOp, ConstantId, ConstantKind, Op, Type, TypeId};
use crate::read::Assembler;

/// The widest integer that a number is read for.
const MAX_BITS: u32 = 1024;
/// The most lanes that `splat` fills.
const MAX_SPLAT: u32 = 1024;

pub fn cast_op(word: &str) -> Option<CastOp> {
    CastOp::from_word(word).or((word == "ptrtoaddr").then_some(CastOp::PtrToInt))
}

pub fn starts_constant(word: &str) -> bool {
    matches!(word.as_bytes(), [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's' | b'f', b'0', b'x', ..])
        || matches!(
            word,
            "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "splat"
        )
        || matches!(word, "getelementptr" | "icmp" | "fcmp" | "select" | "fneg" | "blockaddress" | "asm")
        || matches!(word, "extractelement" | "insertelement" | "shufflevector")
        || cast_op(word).is_some()
        || BinaryOp::from_word(word).is_some()
}

/// The two's complement words of a number, lowest first.
fn integer_words(word: &str, bits: u32) -> Option<smallvec::SmallVec<[u64; 2]>> {
    let (is_negative, radix, digits) = match word.as_bytes() {
        b"true" => (false, 10, "1"),
        b"false" => (false, 10, "0"),
        [b'u' | b's', b'0', b'x', ..] => (false, 16, &word[3..]),
        [b'-', ..] => (true, 10, &word[1..]),
        _ => (false, 10, word),
    };
    let mut words = smallvec::SmallVec::<[u64; 2]>::from_elem(0, bits.div_ceil(64) as usize);
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(radix)?);
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }
    let mut carry = true;
    for word in words.iter_mut().filter(|_| is_negative) {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
    (!digits.is_empty()).then_some(words)
}

/// A float of any type may be written as the double that equals it.
fn float_bits(word: &str, ty: &Type) -> Option<u64> {
    if let Some(digits) = word.strip_prefix("0xH").or(word.strip_prefix("f0x")) {
        return u64::from_str_radix(digits, 16).ok();
    }
    let wide = match word.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => word.parse().ok()?,
    };
    let bits = wide.to_bits();
    Some(match ty {
        Type::Half => half::f16::from_f64(wide).to_bits().into(),
        // Converting a NaN might change its payload.
        Type::Float if wide.is_nan() => (bits >> 63) << 31 | 0xff << 23 | (bits >> 29 & 0x7f_ffff),
        Type::Float => (wide as f32).to_bits().into(),
        _ => bits,
    })
}

impl Parser<'_> {
    pub(super) fn typed_constant(&mut self) -> Parsed<ConstantId> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: TypeId) -> Parsed<ConstantId> {
        let kind = match self.token.kind {
            Kind::Global => return self.symbol(ty),
            Kind::Mark(b'[' | b'{' | b'<') => ConstantKind::Aggregate(self.nested(1, Self::members)?.into()),
            _ => self.simple_constant(ty)?,
        };
        Ok(self.a.module.constant(ty, kind))
    }

    fn members(&mut self) -> Parsed<Vec<ConstantId>> {
        let open = self.advance().kind;
        let is_packed = open == Kind::Mark(b'<') && self.eat(b'{');
        let close = match open {
            Kind::Mark(b'[') => b']',
            Kind::Mark(b'<') if !is_packed => b'>',
            _ => b'}',
        };
        let members = self.list(close, Self::typed_constant)?;
        if is_packed {
            self.expect(b'>')?;
        }
        Ok(members)
    }

    #[inline(never)]
    fn symbol(&mut self, ty: TypeId) -> Parsed<ConstantId> {
        let name = self.advance();
        let kind = match self.symbols.get(&name.bytes()).copied() {
            None => return fail_at(name.start, format!("'@{}' is not defined", name.string())),
            Some(Named::Global(id)) => ConstantKind::Global(id),
            Some(Named::Function(id)) => ConstantKind::Function(id),
            Some(Named::Alias(Lazy::Read(known))) => return Ok(known),
            Some(Named::Alias(Lazy::At(position))) => {
                let aliasee = self.nested(4, |this| {
                    this.elsewhere(position, |this| {
                        this.ty()?;
                        this.expect(b',')?;
                        // The type of an expression is left out.
                        if starts_constant(this.token.word()) {
                            this.constant(ty)
                        } else {
                            this.typed_constant()
                        }
                    })
                })?;
                self.symbols.insert(name.bytes(), Named::Alias(Lazy::Read(aliasee)));
                return Ok(aliasee);
            }
        };
        Ok(self.a.module.constant(ty, kind))
    }

    #[inline(never)]
    fn simple_constant(&mut self, ty: TypeId) -> Parsed<ConstantKind> {
        let word = self.token.word();
        let kind = match (word, &self.a.module.types[ty]) {
            _ if self.token.kind == Kind::Bytes => Some(ConstantKind::Bytes(self.token.bytes().into())),
            ("null" | "none" | "zeroinitializer", _) => Some(ConstantKind::Null),
            ("undef", _) => Some(ConstantKind::Undef),
            ("poison", _) => Some(ConstantKind::Poison),
            ("asm", _) => return fail_at(self.token.start, "inline assembly is not supported"),
            (_, &Type::Int(bits)) if bits > MAX_BITS => {
                return fail_at(self.token.start, format!("an integer of {bits} bits is not supported"));
            }
            (_, &Type::Int(bits)) => integer_words(word, bits).map(|words| Assembler::integer(bits, &words)),
            (_, float @ (Type::Half | Type::Float | Type::Double)) => {
                float_bits(word, float).map(ConstantKind::Bits)
            }
            // A float of a type that is refused where it is used.
            (_, Type::Target { .. })
                if word.starts_with(|first: char| first.is_ascii_digit() || first == '-') =>
            {
                Some(ConstantKind::Undef)
            }
            _ => None,
        };
        match kind {
            Some(kind) => {
                self.advance();
                Ok(kind)
            }
            None if starts_constant(word) && word.starts_with(char::is_alphabetic) => {
                self.nested(8, |this| this.expression(ty))
            }
            None => self.expected("a value of this type"),
        }
    }

    fn expression(&mut self, ty: TypeId) -> Parsed<ConstantKind> {
        let first = self.advance();
        let math = self.flags()?;
        let op = match first.word() {
            "splat" => {
                let Type::Vector { lanes: lanes @ ..=MAX_SPLAT, .. } = self.a.module.types[ty] else {
                    return fail_at(
                        first.start,
                        format!("'splat' makes a vector of at most {MAX_SPLAT} lanes"),
                    );
                };
                self.expect(b'(')?;
                let lane = self.typed_constant()?;
                self.expect(b')')?;
                return Ok(match self.a.module.constants[lane].kind {
                    ConstantKind::Bits(bits) => ConstantKind::Bits(bits),
                    _ => ConstantKind::Aggregate(vec![lane; lanes as usize].into()),
                });
            }
            "getelementptr" => {
                self.expect(b'(')?;
                let source = self.ty()?;
                self.expect(b',')?;
                let operands = self.list(b')', |this| {
                    this.eat_word("inrange");
                    this.typed_constant()
                })?;
                return Ok(ConstantKind::ElementPointer {
                    source,
                    in_bounds: false,
                    operands: operands.into(),
                });
            }
            word => match (cast_op(word), self.plain_op(word, math)?) {
                (Some(op), _) => {
                    self.expect(b'(')?;
                    let operand = self.typed_constant()?;
                    self.expect_word("to")?;
                    self.ty()?;
                    return self.expect(b')').map(|()| ConstantKind::Cast(op, operand));
                }
                (_, Some(op @ (Op::Binary(..) | Op::Compare(..) | Op::Select | Op::FNeg(_)))) => op,
                (_, Some(op @ (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector))) => op,
                _ => return fail_at(first.start, format!("the constant '{word}' is not supported here")),
            },
        };
        self.expect(b'(')?;
        Ok(ConstantKind::Expression(op, self.list(b')', Self::typed_constant)?.into()))
    }
}
