//! Finds which object an access is in, how it is aligned, and how far it is from another.
//!
//! One walk gives each integer its low zero bits and each pointer its root and alignment. A loop's
//! parameters start from their first values, and the walk is repeated while a `Continue` weakens one.
//! An address is then read as a base, which is a sum of multiples of values, and a constant.
//!
//! Sums are taken modulo 2^32. That always shows two accesses to be apart. It shows them to be
//! neighbours only in an object that 32-bit offsets cover.

use crate::alias::{Location, Roots};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{BinaryOp, CastOp, Function, Op, Type, Value};

/// Past this many walks, nothing is assumed of a loop's parameters.
const MAX_WALKS: usize = 6;
/// How many instructions behind a pointer are read.
const MAX_STEPS: u32 = 40;
/// No access gains from more zeros than this.
const ENOUGH_ZEROS: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    zeros: u8,
    /// For a pointer: what it is computed from on every path, or `NONE`.
    root: Value,
}

impl Fact {
    const NOTHING: Fact = Fact { zeros: 0, root: Value::NONE };

    fn meet(self, other: Fact) -> Fact {
        Fact {
            zeros: self.zeros.min(other.zeros),
            root: if self.root == other.root { self.root } else { Value::NONE },
        }
    }
}

/// Values and what each is multiplied by, in order.
type Terms = SmallVec<[(Value, u32); 4]>;

/// The bytes that an access touches.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    /// The same for addresses that differ by a constant.
    pub base: u32,
    pub offset: i32,
    pub size: u32,
    /// What the base is a multiple of.
    pub base_align: u32,
    /// Whether 32-bit offsets cover its object.
    pub is_compact: bool,
    location: Location,
}

impl Span {
    pub fn may_overlap(&self, other: &Span) -> bool {
        if self.base != other.base {
            return self.location.may_overlap(&other.location);
        }
        let distance = i64::from(other.offset.wrapping_sub(self.offset));
        -i64::from(other.size) < distance && distance < self.size.into()
    }

    pub fn align(&self) -> u32 {
        self.base_align.min(1 << self.offset.trailing_zeros().min(ENOUGH_ZEROS.into()))
    }
}

pub(crate) struct Addresses<'a> {
    function: &'a Function,
    roots: Roots<'a>,
    facts: Vec<Fact>,
    bases: FxHashMap<Terms, u32>,
}

impl<'a> Addresses<'a> {
    pub fn new(function: &'a Function, roots: Roots<'a>) -> Addresses<'a> {
        let facts = vec![Fact::NOTHING; function.insts().len()];
        let mut addresses = Addresses { function, roots, facts, bases: FxHashMap::default() };
        let mut walk = 0;
        while addresses.walk(walk) {
            walk += 1;
        }
        addresses
    }

    fn fact(&self, value: Value) -> Fact {
        if !value.is_constant() {
            return self.facts[value.index()];
        }
        let zeros =
            self.function.bits(value).map_or(0, |bits| bits.trailing_zeros().min(ENOUGH_ZEROS.into()));
        Fact {
            zeros: zeros as u8,
            root: if self.function.ty(value).is_pointer() { value } else { Value::NONE },
        }
    }

    /// Gives whether a parameter was weakened after its uses had been seen.
    fn walk(&mut self, walk: usize) -> bool {
        let (function, mut weakened) = (self.function, false);
        for (at, inst) in function.iter() {
            let operands = function.operands(inst);
            match inst.op {
                Op::Loop(_) | Op::Continue(_) => {
                    let label = if let Op::Continue(label) = inst.op { label } else { at };
                    for (param, &operand) in (label.index() + 1..).zip(operands) {
                        let (old, given) = (self.facts[param], self.fact(operand));
                        self.facts[param] = match walk {
                            0 if label == at => given,
                            MAX_WALKS => Fact::NOTHING,
                            _ => old.meet(given),
                        };
                        weakened |= label != at && self.facts[param] != old;
                    }
                }
                Op::Param(_) => {}
                _ if inst.ty.is_pointer() || inst.ty.is_int() && !inst.ty.is_vector() => {
                    self.facts[at.index()] = self.derive(at, inst.op, operands);
                }
                _ => {}
            }
        }
        weakened
    }

    fn derive(&self, at: Value, op: Op, operands: &[Value]) -> Fact {
        use BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
        let zeros = |index: usize| self.fact(operands[index]).zeros;
        let number = |zeros: u8| Fact { zeros: zeros.min(ENOUGH_ZEROS), root: Value::NONE };
        match op {
            Op::Binary(Add | Sub | Or | Xor) => number(zeros(0).min(zeros(1))),
            Op::Binary(Mul) => number(zeros(0) + zeros(1)),
            Op::Binary(And) => number(zeros(0).max(zeros(1))),
            Op::Binary(Shl) => number(zeros(0) + self.function.bits(operands[1]).unwrap_or(0).min(8) as u8),
            Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) => number(zeros(0)),
            Op::Cast(CastOp::Bitcast) => {
                self.function.low_half(at).map_or(Fact::NOTHING, |low| self.fact(low))
            }
            Op::Alias | Op::Cast(CastOp::SpaceCast) => self.fact(operands[0]),
            Op::Select => self.fact(operands[1]).meet(self.fact(operands[2])),
            Op::PtrAdd { stride } => {
                let step = zeros(1) + stride.trailing_zeros().min(8) as u8;
                Fact { zeros: zeros(0).min(step), ..self.fact(operands[0]) }
            }
            Op::Bound(index) if self.function[at].ty.is_pointer() => {
                Fact { zeros: if self.roots.bound.is_object(index) { ENOUGH_ZEROS } else { 0 }, root: at }
            }
            Op::Bound(index) => number(self.roots.bound.zeros(index)),
            Op::Argument(_) | Op::Var { .. } => Fact { zeros: 0, root: at },
            _ => Fact::NOTHING,
        }
    }

    pub fn span(&mut self, pointer: Value, size: u32) -> Span {
        let (mut terms, mut constant) = (Terms::new(), 0);
        self.expand(pointer, 1, &mut terms, &mut constant, &mut { MAX_STEPS });
        terms.retain(|term| term.1 != 0);
        terms.sort_unstable();
        let zeros =
            terms.iter().map(|&(value, factor)| u32::from(self.fact(value).zeros) + factor.trailing_zeros());
        let base_align = 1 << zeros.fold(ENOUGH_ZEROS.into(), u32::min);
        let count = self.bases.len() as u32;
        let root = Some(self.fact(pointer).root).filter(|&root| root != Value::NONE).unwrap_or(pointer);
        Span {
            base: *self.bases.entry(terms).or_insert(count),
            offset: constant as i32,
            size,
            base_align,
            is_compact: matches!(self.function.definition(root), Some((Op::Bound(index), _)) if self.roots.bound.is_object(index)),
            location: Location::from_root(self.function, pointer, root, size, self.roots),
        }
    }

    /// Adds `value * factor`.
    fn expand(&self, value: Value, factor: u32, terms: &mut Terms, constant: &mut u32, steps: &mut u32) {
        let function = self.function;
        let is_wide = |value| matches!(function.ty(value), Type::I32 | Type::I64);
        if let Some(bits) = function.bits(value).filter(|_| is_wide(value)) {
            *constant = constant.wrapping_add(factor.wrapping_mul(bits as u32));
            return;
        }
        let number = |value| function.bits(value).map(|bits| bits as u32);
        *steps = steps.saturating_sub(1);
        let parts = function.definition(value).filter(|_| *steps > 0).and_then(|definition| {
            Some(match definition {
                (Op::PtrAdd { stride }, &[pointer, index]) => [(pointer, 1), (index, stride)],
                (Op::Binary(BinaryOp::Add), &[a, b]) => [(a, 1), (b, 1)],
                (Op::Binary(BinaryOp::Sub), &[a, b]) => [(a, 1), (b, u32::MAX)],
                (Op::Binary(BinaryOp::Or), &[a, b]) if function.bits(b)? >> self.fact(a).zeros == 0 => {
                    [(a, 1), (b, 1)]
                }
                (Op::Binary(BinaryOp::Mul), &[a, b]) => [(a, number(b)?), (b, 0)],
                (Op::Binary(BinaryOp::Shl), &[a, b]) => [(a, 1u32.checked_shl(number(b)?)?), (b, 0)],
                (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), &[a]) if is_wide(a) => {
                    [(a, 1), (a, 0)]
                }
                _ => return None,
            })
        });
        match parts {
            Some(parts) => {
                for (part, by) in parts.into_iter().filter(|&(_, by)| by != 0) {
                    self.expand(part, factor.wrapping_mul(by), terms, constant, steps);
                }
            }
            None => match terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.wrapping_add(factor),
                None => terms.push((value, factor)),
            },
        }
    }
}
