//! clang's `__builtin_` functions. Most are another name for a constant, an operator or a catalogue builtin.

use super::Use;
use crate::constant::{Evaluator, scalar};
use crate::parse::{Parser, Result};
use crate::predeclared::extension_of;
use crate::scope::Entity;
use crate::tree::{BinaryOp, ExprId, ExprKind, Intrinsic, UnaryOp};
use crate::types::Type;
use spiracl_builtins::{Class, Family, Scalar, Ty};
use spiracl_preprocessor::{Symbol, TokenKind};
use spiracl_source::Loc;

#[derive(Clone, Copy, Debug)]
pub enum Special {
    OffsetOf,
    TypesCompatible,
    ChooseExpr,
    AsType,
    BitCast,
    ConvertVector,
    ShuffleVector,
    IsConstant,
    Expect,
    /// Gives its first argument.
    Hint,
    /// Gives nothing, and does not evaluate its arguments.
    Assume,
    Unreachable,
    Infinity(Scalar),
    Nan(Scalar),
    Bits(BitFunction, Scalar),
    Abs(Scalar),
    Copy {
        overlapping: bool,
    },
    Fill,
    /// At one type, or at that of the result.
    Overflow(BinaryOp, Option<Scalar>),
    /// A plain load or store, as the hint that it is not worth caching may be ignored.
    Load,
    Store,
    /// A builtin of the catalogue, at one type or at that of its arguments.
    Catalogue(Family, Option<Scalar>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitFunction {
    LeadingZeros,
    TrailingZeros,
    Population,
    Parity,
    FirstSet,
    Swap,
    Reverse,
    RotateLeft,
    RotateRight,
}

/// What OpenCL C calls one of C's math functions.
fn opencl_name(name: &str) -> &str {
    match name {
        "nearbyint" => "rint",
        "powi" => "pown",
        "scalbn" => "ldexp",
        same => same,
    }
}

impl Special {
    pub fn named(name: &str) -> Option<Special> {
        let name = name.strip_prefix("__builtin_")?;
        Some(match name {
            "offsetof" => Special::OffsetOf,
            "types_compatible_p" => Special::TypesCompatible,
            "choose_expr" => Special::ChooseExpr,
            "astype" => Special::AsType,
            "bit_cast" => Special::BitCast,
            "convertvector" => Special::ConvertVector,
            "shufflevector" => Special::ShuffleVector,
            "constant_p" => Special::IsConstant,
            "expect" | "expect_with_probability" | "unpredictable" => Special::Expect,
            "assume_aligned" => Special::Hint,
            "assume" | "prefetch" => Special::Assume,
            "unreachable" => Special::Unreachable,
            "abs" => Special::Abs(Scalar::Int),
            "labs" | "llabs" => Special::Abs(Scalar::Long),
            "memcpy" | "memcpy_inline" => Special::Copy { overlapping: false },
            "memmove" => Special::Copy { overlapping: true },
            "memset" | "memset_inline" => Special::Fill,
            "nontemporal_load" => Special::Load,
            "nontemporal_store" => Special::Store,
            "clzs" => Special::Bits(BitFunction::LeadingZeros, Scalar::UShort),
            "ctzs" => Special::Bits(BitFunction::TrailingZeros, Scalar::UShort),
            _ if name.ends_with("_overflow") => return Special::on_overflow(name),
            _ => return Special::on_bits(name).or_else(|| Special::on_floats(name)),
        })
    }

    /// `add_overflow`, or with a type, as in `uaddl_overflow`.
    fn on_overflow(name: &str) -> Option<Special> {
        [("add", BinaryOp::Add), ("sub", BinaryOp::Sub), ("mul", BinaryOp::Mul)].into_iter().find_map(
            |(word, op)| {
                let scalar = match name.strip_suffix("_overflow")?.split_once(word)? {
                    ("", "") => None,
                    (sign @ ("s" | "u"), "") => Some(Scalar::integer(32, sign == "s")),
                    (sign @ ("s" | "u"), "l" | "ll") => Some(Scalar::integer(64, sign == "s")),
                    _ => return None,
                };
                Some(Special::Overflow(op, scalar))
            },
        )
    }

    fn on_bits(name: &str) -> Option<Special> {
        use BitFunction::*;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'l');
        let (function, sized) = match stem {
            "clz" => (LeadingZeros, false),
            "ctz" => (TrailingZeros, false),
            "popcount" => (Population, false),
            "parity" => (Parity, false),
            "ffs" => (FirstSet, false),
            "bswap" => (Swap, true),
            "bitreverse" => (Reverse, true),
            "rotateleft" => (RotateLeft, true),
            "rotateright" => (RotateRight, true),
            _ => return None,
        };
        let bits = match (&name[stem.len()..], sized) {
            ("8", true) if function != Swap => 8,
            ("16", true) => 16,
            ("32", true) | ("", false) => 32,
            ("64", true) | ("l" | "ll", false) => 64,
            _ => return None,
        };
        Some(Special::Bits(function, Scalar::integer(bits, false)))
    }

    fn on_floats(name: &str) -> Option<Special> {
        [("", Scalar::Double), ("f", Scalar::Float), ("f16", Scalar::Half)].into_iter().find_map(
            |(suffix, scalar)| match name.strip_suffix(suffix)? {
                "inf" | "huge_val" => Some(Special::Infinity(scalar)),
                "nan" => Some(Special::Nan(scalar)),
                stem => spiracl_builtins::lookup(opencl_name(stem)).and_then(|family| match family.class() {
                    Class::Math => Some(Special::Catalogue(family, Some(scalar))),
                    Class::Relational => Some(Special::Catalogue(family, None)),
                    _ => None,
                }),
            },
        )
    }

    /// The least and greatest numbers of arguments.
    fn arity(self) -> (usize, usize) {
        match self {
            Special::Unreachable | Special::Infinity(_) => (0, 0),
            Special::Expect | Special::Hint | Special::Assume => (1, 3),
            Special::Bits(BitFunction::RotateLeft | BitFunction::RotateRight, _) | Special::Store => (2, 2),
            Special::Copy { .. } | Special::Fill | Special::Overflow(..) => (3, 3),
            Special::Catalogue(..) => (1, 3),
            Special::ShuffleVector => (4, 18),
            _ => (1, 1),
        }
    }
}

impl Parser<'_, '_> {
    /// Reads the arguments of a call to `special`.
    #[inline(never)]
    pub(super) fn special(&mut self, special: Special, name: Symbol, loc: Loc) -> Result<ExprId> {
        use Special::*;
        if !matches!(special, OffsetOf | TypesCompatible | ChooseExpr | AsType | BitCast | ConvertVector) {
            let mut arguments = self.arguments()?;
            let (least, greatest) = special.arity();
            self.count_arguments(name, &arguments, arguments.len().clamp(least, greatest), loc)?;
            return self.special_function(special, name, &mut arguments, loc);
        }
        self.advance();
        let result = self.nested(|parser| parser.special_form(special, loc))?;
        self.expect(TokenKind::RParen).map(|()| result)
    }

    fn then_comma<T>(&mut self, parsed: T) -> Result<T> {
        self.expect(TokenKind::Comma).map(|()| parsed)
    }

    fn value(&mut self) -> Result<ExprId> {
        let value = self.assignment()?;
        self.rvalue(value)
    }

    /// Those that take a type, or leave an argument as it is.
    fn special_form(&mut self, special: Special, loc: Loc) -> Result<ExprId> {
        if matches!(special, Special::AsType | Special::ConvertVector) {
            let value = self.value().and_then(|value| self.then_comma(value))?;
            let (from, to) = (self.value_type(value), self.type_name()?.unqualified());
            if matches!(special, Special::AsType) {
                return self.reinterpret(value, to, loc);
            }
            if !from.is_vector() || from.lanes() != to.lanes() {
                return self.fail(
                    loc,
                    "__builtin_convertvector takes a vector, and a vector type of the same length",
                );
            }
            return Ok(self.node(ExprKind::Convert(value), to, loc));
        }
        if matches!(special, Special::ChooseExpr) {
            let condition = self.integer_constant().and_then(|value| self.then_comma(value))?;
            let then = self.assignment().and_then(|then| self.then_comma(then))?;
            return self.assignment().map(|otherwise| if condition != 0 { then } else { otherwise });
        }
        let ty = self.type_name().and_then(|ty| self.then_comma(ty))?;
        match special {
            Special::OffsetOf => self.offset_of(ty, loc),
            Special::BitCast => self.value().and_then(|value| self.reinterpret(value, ty, loc)),
            _ => {
                let other = self.type_name()?;
                Ok(self.constant(self.types.compatible(ty, other).into(), Type::INT, loc))
            }
        }
    }

    /// The address of a member of the object at null.
    fn offset_of(&mut self, ty: Type, loc: Loc) -> Result<ExprId> {
        let pointer = self.pointer_to(ty.or_in_space(self.dialect.default_space()), loc)?;
        let null = self.constant(0, pointer, loc);
        let name = self.name()?;
        let member = self.member(null, name, true)?;
        let member = self.postfix(member)?;
        let address = self.address_of(member, loc)?;
        let offset = self.convert(address, self.types.size_type(false));
        let known = Evaluator::new(&self.tree, &self.types).scalar(offset);
        Ok(known.map_or(offset, |bits| self.become_constant(offset, bits, self.types.size_type(false))))
    }

    #[inline(never)]
    fn special_function(
        &mut self,
        special: Special,
        name: Symbol,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let float = |parser: &mut Self, scalar, value| {
            let has_type = extension_of(scalar).is_none_or(|needed| parser.dialect.has(needed));
            let ty = if has_type { Type::scalar(scalar) } else { Type::FLOAT };
            Ok(parser.constant(scalar::from_f64(ty, value), ty, loc))
        };
        match special {
            Special::Infinity(scalar) => float(self, scalar, f64::INFINITY),
            Special::Nan(scalar) => float(self, scalar, f64::NAN),
            Special::IsConstant => {
                let known = Evaluator::new(&self.tree, &self.types).scalar(arguments[0]).is_ok();
                Ok(self.constant(known.into(), Type::INT, loc))
            }
            // It gives a `long`, but widening an `int` to be tested would ask the device for 64-bit integers.
            Special::Expect if self.value_type(arguments[0]) == Type::INT => Ok(self.detached(arguments[0])),
            Special::Expect => self.cast(arguments[0], Type::LONG, loc),
            Special::Hint => Ok(self.detached(arguments[0])),
            Special::Assume => Ok(self.constant(0, Type::VOID, loc)),
            Special::Unreachable => Ok(self.intrinsic(Intrinsic::Unreachable, &[], Type::VOID, loc)),
            Special::Bits(function, scalar) => {
                self.bit_function(function, Type::scalar(scalar), arguments, loc)
            }
            Special::Abs(scalar) => {
                let magnitude = self.catalogue_call("abs", Type::scalar(scalar), arguments, loc)?;
                Ok(self.convert(magnitude, Type::scalar(scalar)))
            }
            Special::Catalogue(family, scalar) => {
                // As in C, integers stay only where the builtin takes one: the exponent of `ldexp`.
                let converted =
                    arguments.len() - usize::from(matches!(&*family.name(), "ldexp" | "pown" | "rootn"));
                for argument in &mut arguments[..converted] {
                    if let Some(scalar) = scalar.filter(|_| self.tree[*argument].ty.is_arithmetic()) {
                        *argument = self.convert(*argument, Type::scalar(scalar));
                    }
                }
                self.finish_call(name, Entity::Builtin(family), arguments, loc)
            }
            Special::ShuffleVector => self.shuffle(arguments, loc),
            Special::Overflow(op, scalar) => self.overflow(op, scalar.map(Type::scalar), arguments, loc),
            Special::Load => {
                let value = self.dereference(arguments[0], loc).and_then(|place| self.rvalue(place))?;
                Ok(self.detached(value))
            }
            Special::Store => {
                let place = self.dereference(arguments[1], loc)?;
                self.assign(place, arguments[0], loc).and_then(|store| self.cast(store, Type::VOID, loc))
            }
            Special::Copy { overlapping } => self.on_memory(Intrinsic::Copy { overlapping }, arguments, loc),
            _ => self.on_memory(Intrinsic::Fill, arguments, loc),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], ty: Type, loc: Loc) -> ExprId {
        let list = self.tree.add_list(arguments);
        self.node(ExprKind::Intrinsic(intrinsic, list), ty, loc)
    }

    /// Calls a builtin whose parameters all have type `ty`, whichever version of the language has it.
    pub(super) fn catalogue_call(
        &mut self,
        name: &str,
        ty: Type,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let types: [Ty; 2] = [self.types.catalogue_type(ty); 2];
        let offered =
            spiracl_builtins::lookup(name).map(|family| family.candidates(&types[..arguments.len()]));
        match offered.and_then(|offered| offered.first().copied()) {
            Some(overload) => self.call_builtin(overload, arguments, loc),
            None => self.fail(loc, format!("this needs {name}({}), which does not exist", self.show(ty))),
        }
    }

    fn bit_function(
        &mut self,
        function: BitFunction,
        ty: Type,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        for argument in arguments.iter_mut() {
            *argument = self.convert_for(Use::Argument, *argument, ty)?;
        }
        let unused = 64 - ty.lane_bits();
        let (name, count): (_, fn(u64, u32) -> u32) = match function {
            BitFunction::Swap => return Ok(self.apply_unary(UnaryOp::ByteSwap, arguments[0], ty, loc)),
            BitFunction::Reverse => return self.catalogue_call("bit_reverse", ty, arguments, loc),
            BitFunction::RotateLeft | BitFunction::RotateRight => {
                if function == BitFunction::RotateRight {
                    arguments[1] = self.apply_unary(UnaryOp::Negate, arguments[1], ty, loc);
                }
                return self.catalogue_call("rotate", ty, arguments, loc);
            }
            BitFunction::LeadingZeros => ("clz", |bits, unused| bits.leading_zeros() - unused),
            BitFunction::TrailingZeros | BitFunction::FirstSet => {
                ("ctz", |bits, unused| bits.trailing_zeros().min(64 - unused))
            }
            BitFunction::Population | BitFunction::Parity => ("popcount", |bits, _| bits.count_ones()),
        };
        let count = match self.tree.constant(arguments[0]) {
            Some(bits) => self.constant(count(bits, unused).into(), Type::INT, loc),
            None => self.catalogue_call(name, ty, arguments, loc)?,
        };
        let steps: &[(BinaryOp, u32)] = match function {
            BitFunction::Parity => &[(BinaryOp::And, 1)],
            BitFunction::FirstSet => &[(BinaryOp::Add, 1), (BinaryOp::Rem, ty.lane_bits() + 1)],
            _ => &[],
        };
        Ok(steps.iter().fold(self.convert(count, Type::INT), |value, &(op, operand)| {
            let operand = self.constant(operand.into(), Type::INT, loc);
            self.apply_binary(op, value, operand, Type::INT, loc)
        }))
    }

    fn shuffle(&mut self, arguments: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        let (ty, lanes) = (self.value_type(arguments[0]), arguments.len() as u8 - 2);
        if !ty.is_vector() || ty != self.value_type(arguments[1]) || !matches!(lanes, 2 | 3 | 4 | 8 | 16) {
            return self.fail(
                loc,
                "__builtin_shufflevector takes two vectors of one type, and 2, 3, 4, 8 or 16 indices",
            );
        }
        for argument in &mut arguments[2..] {
            // An index of -1 leaves the lane open, so any will do.
            let index = self.integer_value(*argument)?;
            if !(-1..2 * i128::from(ty.lanes())).contains(&index) {
                return self.fail(self.tree[*argument].loc, "this index is beyond both vectors");
            }
            *argument = self.constant(index.max(0) as u64, Type::INT, loc);
        }
        Ok(self.intrinsic(Intrinsic::Shuffle, arguments, ty.with_lanes(lanes), loc))
    }

    /// What a pointer argument that is written through points to.
    fn written_pointee(&mut self, pointer: ExprId) -> Result<Type> {
        let pointee = self.types.pointee(self.tree[pointer].ty).filter(|pointee| !pointee.is_read_only());
        pointee.ok_or_else(|| {
            self.error(self.tree[pointer].loc, "this argument must point to memory that can be written")
        })
    }

    fn overflow(
        &mut self,
        op: BinaryOp,
        named: Option<Type>,
        arguments: &mut [ExprId],
        loc: Loc,
    ) -> Result<ExprId> {
        let ty = self.written_pointee(arguments[2])?.unqualified();
        if let Some(named) = named.filter(|&named| named != ty) {
            return self
                .fail(self.tree[arguments[2]].loc, format!("this must point to a '{}'", self.show(named)));
        }
        for argument in &mut arguments[..2] {
            if named.is_some() {
                *argument = self.convert_for(Use::Argument, *argument, ty)?;
            }
            let given = self.value_type(*argument);
            let fits = |bits| scalar::integer(ty, scalar::wrap(ty, bits)) == scalar::integer(given, bits);
            let widens = given.lane_bits() < ty.lane_bits() && (ty.is_signed() || !given.is_signed());
            let is_kept = given == ty || widens || self.tree.constant(*argument).is_some_and(fits);
            if !ty.is_integer() || ty == Type::BOOL || !given.is_integer() || !is_kept {
                return self.fail(loc, "the operands must be integers that the type of the result can hold");
            }
            *argument = self.convert(*argument, ty);
        }
        Ok(self.intrinsic(Intrinsic::Overflow(op), arguments, Type::BOOL, loc))
    }

    /// `memcpy`, `memmove` or `memset`, on any address space.
    fn on_memory(&mut self, intrinsic: Intrinsic, arguments: &mut [ExprId], loc: Loc) -> Result<ExprId> {
        self.written_pointee(arguments[0])?;
        if intrinsic == Intrinsic::Fill {
            arguments[1] = self.convert_for(Use::Argument, arguments[1], Type::scalar(Scalar::UChar))?;
        } else if !self.types.is_pointer(self.tree[arguments[1]].ty) {
            return self.fail(self.tree[arguments[1]].loc, "this argument must be a pointer");
        }
        arguments[2] = self.convert_for(Use::Argument, arguments[2], self.types.size_type(false))?;
        Ok(self.intrinsic(intrinsic, arguments, self.value_type(arguments[0]), loc))
    }
}
