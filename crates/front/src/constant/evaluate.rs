//! Evaluates what the checker's folding of scalars leaves: vectors, addresses, reads of constants, and whole
//! initialisers.

use super::scalar;
use crate::limits;
use crate::tree::{BinaryOp, Data, Expr, ExprId, ExprKind, Intrinsic, Storage, Tree, UnaryOp, VariableId};
use crate::types::{Kind, Type, Types, VOLATILE};
use smallvec::{SmallVec, smallvec};
use spiracl_builtins::Space;
use spiracl_preprocessor::Symbol;
use spiracl_source::Loc;

/// Where an expression stops being constant.
pub struct NotConstant(pub Loc);

type Result<T> = std::result::Result<T, NotConstant>;
type Lanes = SmallVec<[u64; 4]>;

/// Numbers, or the one offset of an address from its `base`.
struct Known {
    lanes: Lanes,
    base: Option<VariableId>,
}

impl From<Lanes> for Known {
    fn from(lanes: Lanes) -> Known {
        Known { lanes, base: None }
    }
}

pub struct Evaluator<'a> {
    tree: &'a Tree,
    types: &'a Types,
    depth: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(tree: &'a Tree, types: &'a Types) -> Self {
        Self { tree, types, depth: 0 }
    }

    pub fn scalar(&mut self, id: ExprId) -> Result<u64> {
        Ok(self.numbers(id)?[0])
    }

    /// The bytes of an initialiser.
    pub fn data(&mut self, id: ExprId) -> Result<Data> {
        let mut data = Data::default();
        self.write(id, 0, &mut data)?;
        Ok(data)
    }

    fn nested<T>(
        &mut self,
        id: ExprId,
        step: impl FnOnce(&mut Self, Expr) -> Option<Result<T>>,
    ) -> Result<T> {
        let expr = self.tree[id];
        self.depth += 1;
        let result = if self.depth > limits::NESTING { None } else { step(self, expr) };
        self.depth -= 1;
        result.unwrap_or(Err(NotConstant(expr.loc)))
    }

    fn write(&mut self, id: ExprId, offset: u32, data: &mut Data) -> Result<()> {
        let Expr { kind, ty, loc } = self.tree[id];
        let size = self.types.size(ty);
        data.clear(offset, size);
        if !self.types.is_aggregate(ty) {
            let lane_size = self.types.size(ty.lane());
            if let ExprKind::Constant(bits) = kind {
                data.put(offset, &bits.to_le_bytes()[..lane_size as usize]);
                return Ok(());
            }
            let known = self.value(id)?;
            if let Some(base) = known.base {
                data.point(offset, base, known.lanes[0] as i64);
                return Ok(());
            }
            for (lane, bits) in (0..).zip(known.lanes) {
                data.put(offset + lane * lane_size, &bits.to_le_bytes()[..lane_size as usize]);
            }
            return Ok(());
        }
        match (kind, self.literal_value(kind)) {
            (ExprKind::Aggregate(entries), _) => {
                self.tree.entries(entries).try_for_each(|(at, entry)| self.write(entry, offset + at, data))
            }
            (_, Some(value)) => self.write(value, offset, data),
            _ => {
                let (source, start) = self.contents(id)?.ok_or(NotConstant(loc))?;
                let bytes = source.bytes.get(start as usize..).unwrap_or_default();
                data.put(offset, &bytes[..bytes.len().min(size as usize)]);
                for &(at, base, addend) in &source.pointers[source.pointers_in(start, size)] {
                    data.point(offset + at - start, base, addend);
                }
                Ok(())
            }
        }
    }

    fn literal_value(&self, kind: ExprKind) -> Option<ExprId> {
        match kind {
            ExprKind::Literal(variable) => match self.tree[variable].storage {
                Storage::Automatic(value) => value,
                _ => None,
            },
            _ => None,
        }
    }

    /// The initialiser that an lvalue lies in, if that holds for good, and its offset there.
    fn contents(&mut self, id: ExprId) -> Result<Option<(&'a Data, u32)>> {
        let Known { lanes, base: Some(base) } = self.address(id)? else { return Ok(None) };
        let variable = &self.tree[base];
        let fixed =
            (variable.ty.is_read_only() || variable.name == Symbol::EMPTY) && !variable.ty.has(VOLATILE);
        let end = lanes[0].saturating_add(self.types.size(self.tree[id].ty).into());
        Ok(match variable.storage {
            Storage::Static { data: Some(data), .. }
                if fixed && end <= self.types.size(variable.ty).into() =>
            {
                Some((&self.tree[data], lanes[0] as u32))
            }
            _ => None,
        })
    }

    fn address(&mut self, id: ExprId) -> Result<Known> {
        self.nested(id, |this, expr| match expr.kind {
            ExprKind::Variable(base) => {
                let fixed = matches!(expr.ty.space(), Some(Space::Global | Space::Constant));
                fixed.then(|| Ok(Known { lanes: smallvec![0], base: Some(base) }))
            }
            ExprKind::Deref(pointer, index) => Some(
                this.value(pointer).map(|at| at.plus(u64::from(index) * u64::from(this.types.size(expr.ty)))),
            ),
            ExprKind::Member(record, offset) => Some(this.address(record).map(|at| at.plus(offset.into()))),
            ExprKind::Index(array, index) => {
                Some(this.address(array).and_then(|at| Ok(at.plus(this.scaled(index, expr.ty)?))))
            }
            _ => None,
        })
    }

    fn scaled(&mut self, index: ExprId, element: Type) -> Result<u64> {
        Ok(self.scalar(index)?.wrapping_mul(self.types.size(element).into()))
    }

    fn numbers(&mut self, id: ExprId) -> Result<Lanes> {
        let known = self.value(id)?;
        if known.base.is_some() { Err(NotConstant(self.tree[id].loc)) } else { Ok(known.lanes) }
    }

    fn value(&mut self, id: ExprId) -> Result<Known> {
        self.nested(id, |this, expr| this.compute(id, expr).transpose())
    }

    fn compute(&mut self, id: ExprId, Expr { kind, ty, .. }: Expr) -> Result<Option<Known>> {
        let type_of = |operand: ExprId| self.tree[operand].ty;
        let truth = |bits: u64| if ty.is_vector() { bits.wrapping_neg() } else { bits };
        if let Some(value) = self.literal_value(kind) {
            return self.value(value).map(Some);
        }
        let lanes: Option<Lanes> = match kind {
            ExprKind::Constant(bits) => Some(smallvec![bits]),
            ExprKind::Variable(_) | ExprKind::Deref(..) | ExprKind::Member(..) | ExprKind::Index(..) => {
                return Ok(self.contents(id)?.and_then(|(data, offset)| self.read(data, offset, ty)));
            }
            ExprKind::Address(place) => return self.address(place).map(Some),
            ExprKind::Convert(operand) => {
                return self.value(operand).map(|known| self.convert(known, type_of(operand), ty));
            }
            ExprKind::Offset(op, pointer, index) => {
                let step = self.scaled(index, self.types.pointee(ty).unwrap_or(Type::CHAR))?;
                let step = if op == BinaryOp::Sub { step.wrapping_neg() } else { step };
                return Ok(Some(self.value(pointer)?.plus(step)));
            }
            ExprKind::Distance(end, start) => {
                let size = self.types.size(self.types.pointee(type_of(end)).unwrap_or(Type::CHAR));
                let (end, start) = (self.value(end)?, self.value(start)?);
                let count = (end.lanes[0].wrapping_sub(start.lanes[0]) as i64).checked_div(size.into());
                count
                    .filter(|_| end.base == start.base)
                    .map(|count| smallvec![scalar::wrap(ty, count as u64)])
            }
            ExprKind::Reinterpret(operand) => {
                let mut data = Data::default();
                self.write(operand, 0, &mut data)?;
                return Ok(self.read(&data, 0, ty));
            }
            ExprKind::Unary(op, operand) => {
                let lanes =
                    self.numbers(operand)?.into_iter().map(|a| scalar::unary(op, type_of(operand), a));
                Some(lanes.map(|bits| if op == UnaryOp::Not { truth(bits) } else { bits }).collect())
            }
            ExprKind::Binary(op, left, right) | ExprKind::Contract(op, left, right) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                if a.base != b.base {
                    return Ok(a.with_number(op, b));
                }
                let comparable = a.base.is_none() || op.is_comparison();
                let operands = self.as_number(type_of(left));
                let lanes = a.lanes.iter().zip(b.lanes).map(|(&a, b)| scalar::binary(op, operands, a, b));
                let is_truth = op.is_comparison() || op.is_logical();
                let lanes = lanes.map(|bits| bits.map(|bits| if is_truth { truth(bits) } else { bits }));
                lanes.collect::<Option<_>>().filter(|_| comparable)
            }
            ExprKind::Logical(op, left, right) => match self.scalar(left)? {
                decided if (decided != 0) == (op == BinaryOp::LogicalOr) => Some(smallvec![decided]),
                _ => Some(self.numbers(right)?),
            },
            ExprKind::Conditional(mask, then, otherwise) if type_of(mask).is_vector() => {
                let top = 1 << (ty.lane_bits() - 1);
                let pairs = self.numbers(then)?.into_iter().zip(self.numbers(otherwise)?);
                let choices = self.numbers(mask)?.into_iter().zip(pairs);
                Some(choices.map(|(mask, (a, b))| if mask & top != 0 { a } else { b }).collect())
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                let chosen = if self.scalar(condition)? != 0 { then } else { otherwise };
                return self.value(chosen).map(Some);
            }
            ExprKind::Otherwise(first, second) => {
                let known = self.value(first)?;
                let holds = known.base.is_some() || scalar::is_true(ty, known.lanes[0]);
                return if holds { Ok(Some(known)) } else { self.value(second).map(Some) };
            }
            ExprKind::Comma(first, second) => return self.value(first).and(self.value(second)).map(Some),
            ExprKind::Swizzle(vector, chosen) => {
                let lanes = self.numbers(vector)?;
                let lane = |n: u8| lanes.get((chosen >> (4 * n)) as usize & 15).copied().unwrap_or(0);
                Some((0..ty.lanes()).map(lane).collect())
            }
            ExprKind::Lane(vector, index) => {
                self.numbers(vector)?.get(self.scalar(index)? as usize).map(|&bits| smallvec![bits])
            }
            ExprKind::Vector(parts) | ExprKind::Intrinsic(Intrinsic::Shuffle, parts) => {
                let mut lanes = Lanes::new();
                for part in self.tree.list(parts) {
                    lanes.extend(self.numbers(part)?);
                }
                let (pool, indices) = lanes.split_at(lanes.len() - usize::from(ty.lanes()));
                let shuffled = || indices.iter().map(|&index| pool.get(index as usize).copied()).collect();
                if pool.is_empty() { Some(lanes.clone()) } else { shuffled() }
            }
            _ => None,
        };
        Ok(lanes.map(Known::from))
    }

    /// The type in which a value of type `ty` computes.
    fn as_number(&self, ty: Type) -> Type {
        match self.types.kind(ty) {
            Kind::Number(..) | Kind::Bool => ty,
            Kind::Atomic(scalar) => Type::scalar(scalar),
            _ => self.types.size_type(false),
        }
    }

    fn convert(&self, known: Known, from: Type, to: Type) -> Option<Known> {
        let (from, to) = (self.as_number(from), self.as_number(to));
        match known.base {
            Some(_) if to.is(Type::BOOL) => Some(Lanes::from_slice(&[1]).into()),
            Some(_) => (to.is_integer() && to.lane_bits() == from.lane_bits()).then_some(known),
            None => {
                let lanes = known.lanes.iter().cycle().take(to.lanes().into());
                Some(lanes.map(|&bits| scalar::convert(from, to, bits)).collect::<Lanes>().into())
            }
        }
    }

    fn read(&self, data: &Data, offset: u32, ty: Type) -> Option<Known> {
        let (ty, lane_size) = (self.as_number(ty), self.types.size(ty.lane()));
        let pointer_size = self.types.size(self.types.size_type(false));
        let reach = offset.min(pointer_size - 1);
        match data.pointers[data.pointers_in(offset - reach, self.types.size(ty) + reach)] {
            _ if lane_size > 8 => None,
            [] => {
                let byte = |at: u32| u64::from(data.bytes.get(at as usize).copied().unwrap_or(0));
                let lane = |start: u32| (0..lane_size).fold(0, |bits, n| bits | byte(start + n) << (8 * n));
                let lanes =
                    (0..u32::from(ty.lanes())).map(|n| scalar::wrap(ty, lane(offset + n * lane_size)));
                Some(lanes.collect::<Lanes>().into())
            }
            [(at, base, addend)] if at == offset && lane_size == pointer_size && ty.is_integer() => {
                Some(Known { lanes: smallvec![addend as u64], base: Some(base) })
            }
            _ => None,
        }
    }
}

impl Known {
    fn plus(mut self, bytes: u64) -> Known {
        self.lanes[0] = self.lanes[0].wrapping_add(bytes);
        self
    }

    /// Applies an operator to an address and a number, in either order.
    fn with_number(self, op: BinaryOp, other: Known) -> Option<Known> {
        match (op, self.base, other.base) {
            (BinaryOp::Add, _, None) => Some(self.plus(other.lanes[0])),
            (BinaryOp::Sub, _, None) => Some(self.plus(other.lanes[0].wrapping_neg())),
            (BinaryOp::Eq | BinaryOp::Ne, _, None) if other.lanes[0] == 0 => {
                Some(Lanes::from_slice(&[(op == BinaryOp::Ne).into()]).into())
            }
            (BinaryOp::Add | BinaryOp::Eq | BinaryOp::Ne, None, _) => other.with_number(op, self),
            _ => None,
        }
    }
}

impl Data {
    /// The positions in `pointers` of those that start in a range.
    fn pointers_in(&self, offset: u32, size: u32) -> std::ops::Range<usize> {
        let position = |offset: u32| self.pointers.partition_point(|&(at, ..)| at < offset);
        position(offset)..position(offset.saturating_add(size))
    }

    fn clear(&mut self, offset: u32, size: u32) {
        if let Some(rest) = self.bytes.get_mut(offset as usize..) {
            rest.iter_mut().take(size as usize).for_each(|byte| *byte = 0);
        }
        if self.pointers.last().is_some_and(|&(at, ..)| at >= offset) {
            self.pointers.drain(self.pointers_in(offset, size));
        }
    }

    fn put(&mut self, offset: u32, bytes: &[u8]) {
        let (start, end) = (offset as usize, offset as usize + bytes.len());
        if self.bytes.len() < end {
            self.bytes.resize(end, 0);
        }
        self.bytes[start..end].copy_from_slice(bytes);
    }

    fn point(&mut self, offset: u32, base: VariableId, addend: i64) {
        self.pointers.insert(self.pointers_in(offset, 0).start, (offset, base, addend));
    }
}
