//! Lvalues and aggregates: addresses, loads, stores and copies.

use super::body::Lowerer;
use super::ir_space;
use crate::tree::{Expr, ExprId, ExprKind, List};
use crate::types::{Type, VOLATILE};
use smallvec::SmallVec;
use spiracl_ir::{self as ir, Access, CastOp, Compare, Op, Space, Value};

#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Value,
    pub access: Access,
}

/// What an assignment writes: the value in a place, or some lanes of the vector there.
pub struct Target {
    place: Place,
    /// The type of all that is in the place.
    whole: ir::Type,
    /// The `I32` index of each lane that is meant, or none for all. The fourth lane of three is no lane.
    lanes: SmallVec<[Value; 4]>,
}

impl Lowerer<'_> {
    pub fn natural(&self, pointer: Value, ty: Type) -> Place {
        Place { pointer, access: Access::aligned(self.types.align(ty)).with_volatile(ty.has(VOLATILE)) }
    }

    pub fn temporary(&mut self, ty: Type) -> Place {
        let pointer = self.b.var(self.types.size(ty), self.types.align(ty));
        self.natural(pointer, ty)
    }

    fn at_offset(&mut self, place: Place, offset: u32) -> Place {
        let pointer =
            if offset == 0 { place.pointer } else { self.b.ptr_offset(place.pointer, offset.into()) };
        Place { pointer, access: place.access.at_offset(offset) }
    }

    /// The address of an lvalue, or of memory that holds an aggregate's value.
    pub fn place(&mut self, id: ExprId) -> Place {
        self.nested(id, |this| this.find_place(id)).unwrap_or_else(|| {
            let pointer = self.b.undefined(ir::Type::ptr(ir_space(self.tree[id].ty)));
            self.natural(pointer, Type::CHAR)
        })
    }

    /// What `&` gives, or what an array decays to.
    pub fn address(&mut self, id: ExprId) -> Value {
        let (place, ty) = (self.place(id), self.tree[id].ty);
        if ty.space().is_some() || self.b.ty(place.pointer).space() == Some(Space::Private) {
            return place.pointer;
        }
        // An array in a value, such as `(0, *p).items`, is private wherever that value was read from.
        let copy = self.temporary(ty);
        self.copy(copy, place, ty);
        copy.pointer
    }

    fn find_place(&mut self, id: ExprId) -> Place {
        let Expr { kind, ty, loc } = self.tree[id];
        let place = match kind {
            ExprKind::Variable(variable) => self.variable_place(variable, loc),
            ExprKind::Literal(variable) => {
                self.initialize(variable);
                self.variable_place(variable, loc)
            }
            ExprKind::Deref(pointer, index) => {
                let mut pointer = self.value(pointer);
                if index != 0 {
                    let index = self.b.u32(index);
                    pointer = self.b.ptr_add(pointer, index, self.types.size(ty));
                }
                self.natural(pointer, ty)
            }
            ExprKind::Member(record, offset) => {
                let record = self.place(record);
                self.at_offset(record, offset)
            }
            ExprKind::Index(array, index) => {
                let (array, stride) = (self.place(array), self.types.size(ty));
                let index = self.index(index);
                let known = self.b.bits(index).map_or(stride, |index| stride.wrapping_mul(index as u32));
                self.b.loc = loc;
                Place {
                    pointer: self.b.ptr_add(array.pointer, index, stride),
                    access: array.access.at_offset(known),
                }
            }
            ExprKind::Convert(operand) => self.place(operand),
            ExprKind::Comma(first, second) => {
                self.discard(first);
                self.place(second)
            }
            ExprKind::Assign(target, value) => {
                let (source, target) = (self.place(value), self.place(target));
                self.b.loc = loc;
                self.copy(target, source, ty);
                target
            }
            _ => {
                let temporary = self.temporary(ty);
                self.initialize_place(temporary, id);
                temporary
            }
        };
        Place { access: place.access.with_volatile(place.access.volatile || ty.has(VOLATILE)), ..place }
    }

    /// An index as the IR takes it: signed, and no wider than a pointer.
    pub fn index(&mut self, id: ExprId) -> Value {
        let (value, ty) = (self.value(id), self.tree[id].ty);
        let is_small = ty.lane_bits() < 32 + u32::from(ty.is_signed())
            || self.tree.constant(id).is_some_and(|n| n < 1 << 31);
        self.b.resize(value, if is_small { ir::Type::I32 } else { self.module.size_type() }, ty.is_signed())
    }

    pub fn load(&mut self, place: Place, ty: ir::Type) -> Value {
        if !ty.is_bool() {
            return self.b.load(ty, place.pointer, place.access);
        }
        let byte = self.b.load(ir::Type::I8, place.pointer, place.access);
        self.b.compare_with(Compare::Ne, byte, 0)
    }

    pub fn store(&mut self, place: Place, value: Value) {
        let value =
            if self.b.ty(value).is_bool() { self.b.cast(CastOp::ZExt, value, ir::Type::I8) } else { value };
        self.b.store(place.pointer, value, place.access);
    }

    pub fn copy(&mut self, to: Place, from: Place, ty: Type) {
        self.copy_bytes(to, from, self.types.size(ty));
    }

    pub fn copy_bytes(&mut self, to: Place, from: Place, size: u32) {
        let access = to
            .access
            .at_offset(from.access.align())
            .with_volatile(to.access.volatile || from.access.volatile);
        if size != 0 {
            self.b.emit(Op::Copy { size, access }, ir::Type::VOID, &[to.pointer, from.pointer]);
        }
    }

    pub fn zero_bytes(&mut self, place: Place, size: u32) {
        if size != 0 {
            self.b.emit(Op::Zero { size, access: place.access }, ir::Type::VOID, &[place.pointer]);
        }
    }

    /// Gives a value to private memory that the value does not depend on.
    pub fn initialize_place(&mut self, place: Place, id: ExprId) {
        let Expr { kind, ty, loc } = self.tree[id];
        if !self.types.is_aggregate(ty) {
            let value = self.value(id);
            return self.store(place, value);
        }
        self.nested(id, |this| match kind {
            ExprKind::Aggregate(entries) => this.fill(place, entries, ty),
            ExprKind::Call(function, arguments) if place.access.align() >= this.types.align(ty) => {
                this.call(function, arguments, Some(place.pointer), loc);
            }
            ExprKind::Conditional(..) => drop(this.conditional(id, Some(place))),
            ExprKind::Statements(compound) => drop(this.statement_expression(compound, Some(place))),
            _ => {
                let source = this.place(id);
                this.copy(place, source, ty);
            }
        });
    }

    fn fill(&mut self, place: Place, entries: List<u32>, ty: Type) {
        let (entries, size) = (self.tree.entries(entries), self.types.size(ty));
        let covered = entries.clone().try_fold(0, |end, (offset, value)| {
            (offset == end).then(|| end + self.types.size(self.tree[value].ty))
        });
        let is_zero = |(_, value): (u32, ExprId)| self.tree.constant(value) == Some(0);
        let all_zero = entries.clone().all(is_zero);
        if covered != Some(size) || all_zero {
            self.zero_bytes(place, size);
        }
        for (offset, value) in entries.filter(|_| !all_zero) {
            let part = self.at_offset(place, offset);
            self.initialize_place(part, value);
        }
    }

    pub fn target(&mut self, id: ExprId) -> Target {
        let mut selectors = SmallVec::<[ExprId; 2]>::new();
        let mut whole = id;
        while let ExprKind::Swizzle(vector, _) | ExprKind::Lane(vector, _) = self.tree[whole].kind {
            selectors.push(std::mem::replace(&mut whole, vector));
        }
        let mut target = Target {
            place: self.place(whole),
            whole: self.ir_type(self.tree[whole].ty),
            lanes: SmallVec::new(),
        };
        for selector in selectors.into_iter().rev() {
            let indices: SmallVec<[Value; 4]> = match self.tree[selector] {
                Expr { kind: ExprKind::Swizzle(_, chosen), ty, .. } => {
                    (0..ty.lanes()).map(|n| self.b.u32((chosen >> (4 * n)) as u32 & 15)).collect()
                }
                Expr { kind: ExprKind::Lane(_, index), .. } => [self.lane_index(index)].into_iter().collect(),
                _ => unreachable!("only these select lanes"),
            };
            let outer = std::mem::take(&mut target.lanes);
            let nowhere = self.b.u32(u32::MAX);
            let through =
                |index| if outer.is_empty() { index } else { self.pick(&outer, index).unwrap_or(nowhere) };
            target.lanes = indices.into_iter().map(through).collect();
        }
        target
    }

    pub fn lane_index(&mut self, id: ExprId) -> Value {
        let index = self.value(id);
        self.b.resize(index, ir::Type::I32, false)
    }

    /// One of `values`, unless `index` is a constant beyond them.
    pub fn pick(&mut self, values: &[Value], index: Value) -> Option<Value> {
        if let Some(known) = self.b.bits(index) {
            return values.get(known as usize).copied();
        }
        Some((1..).zip(&values[1..]).fold(values[0], |picked, (position, &value)| {
            let is_it = self.b.compare_with(Compare::Eq, index, position);
            self.b.select(is_it, value, picked)
        }))
    }

    pub fn read_target(&mut self, target: &Target) -> Value {
        let whole = self.load(target.place, target.whole);
        if target.lanes.is_empty() { whole } else { self.gather(whole, &target.lanes) }
    }

    /// The lanes of `vector` at these indices.
    pub fn gather(&mut self, vector: Value, indices: &[Value]) -> Value {
        let ty = self.b.ty(vector);
        let mut lane = |&index: &Value| match self.b.bits(index) {
            Some(lane) if lane < ty.lanes.into() => self.b.extract(vector, lane as u8),
            Some(_) => self.b.zero(ty.element()),
            None => {
                let lanes = self.b.lanes(vector);
                self.pick(&lanes, index).unwrap_or(lanes[0])
            }
        };
        let lanes: SmallVec<[Value; 16]> = indices.iter().map(&mut lane).collect();
        self.b.construct(&lanes)
    }

    pub fn write_target(&mut self, target: &Target, value: Value) {
        let Target { place, whole, lanes: indices } = target;
        if indices.is_empty() {
            return self.store(*place, value);
        }
        let written = indices.iter().copied().zip(self.b.lanes(value));
        if self.b.ty(place.pointer).space() != Some(Space::Private) {
            // Other work-items may be writing the other lanes.
            let stride = whole.lane_bits() / 8;
            for (index, lane) in written {
                let part = match self.b.bits(index) {
                    Some(known) if known >= whole.lanes.into() => continue,
                    Some(known) => self.at_offset(*place, known as u32 * stride),
                    None => Place {
                        pointer: self.b.ptr_add(place.pointer, index, stride),
                        access: place.access.at_offset(stride),
                    },
                };
                self.store(part, lane);
            }
            return;
        }
        let old = self.load(*place, *whole);
        let mut lanes = self.b.lanes(old);
        for (index, new) in written {
            for (position, lane) in (0..).zip(&mut lanes) {
                *lane = match self.b.bits(index) {
                    Some(known) if known == position as u64 => new,
                    Some(_) => *lane,
                    None => {
                        let is_it = self.b.compare_with(Compare::Eq, index, position);
                        self.b.select(is_it, new, *lane)
                    }
                };
            }
        }
        let vector = self.b.construct(&lanes);
        self.store(*place, vector);
    }
}
