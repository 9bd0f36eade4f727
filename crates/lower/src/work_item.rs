//! Work-item functions, from the inputs that a back end provides.

use spiracl_builtins::WorkItem;
use spiracl_ir::BinaryOp::{Add, Mul, Sub, UDiv};
use spiracl_ir::{Compare, Input, Op, Type, Value};

use crate::site::Site;

impl Site<'_, '_> {
    pub fn work_item(&mut self, query: WorkItem, args: &[Value]) -> Value {
        let value = match query {
            WorkItem::WorkDim => self.input(Input::WorkDim),
            WorkItem::GlobalSize => self.along(Input::GlobalSize, args[0], 1),
            WorkItem::GlobalId => self.along(Input::GlobalId, args[0], 0),
            WorkItem::LocalSize => self.along(Input::LocalSize, args[0], 1),
            WorkItem::EnqueuedLocalSize => self.along(Input::EnqueuedLocalSize, args[0], 1),
            WorkItem::LocalId => self.along(Input::LocalId, args[0], 0),
            WorkItem::NumGroups => self.along(Input::NumGroups, args[0], 1),
            WorkItem::GroupId => self.along(Input::GroupId, args[0], 0),
            WorkItem::GlobalOffset => self.along(Input::GlobalOffset, args[0], 0),
            WorkItem::GlobalLinearId => self.global_linear_id(),
            WorkItem::LocalLinearId => self.local_linear_id(),
            WorkItem::MaxSubGroupSize => self.sub_group_input(Input::SubgroupMaxSize),
            WorkItem::NumSubGroups => self.sub_group_input(Input::NumSubgroups),
            WorkItem::SubGroupId => self.sub_group_input(Input::SubgroupId),
            WorkItem::SubGroupLocalId => self.sub_group_input(Input::SubgroupLocalId),
            WorkItem::SubGroupSize => {
                let (width, id) =
                    (self.sub_group_input(Input::SubgroupMaxSize), self.input(Input::SubgroupId));
                let (total, before) = (self.work_group_size(), self.b.binary(Mul, id, width));
                let remaining = self.b.binary(Sub, total, before);
                self.min(width, remaining, false)
            }
            WorkItem::EnqueuedNumSubGroups => {
                let (width, total) =
                    (self.sub_group_input(Input::SubgroupMaxSize), self.volume(Input::EnqueuedLocalSize));
                let last = self.b.binary_with(Sub, total, 1);
                let last_group = self.b.binary(UDiv, last, width);
                self.b.binary_with(Add, last_group, 1)
            }
        };
        self.b.resize(value, self.result, false)
    }

    pub fn input(&mut self, input: Input) -> Value {
        self.b.emit(Op::Input(input), Type::I32, &[])
    }

    pub fn sub_group_input(&mut self, input: Input) -> Value {
        self.require_sub_groups();
        self.input(input)
    }

    /// An input along a dimension, or `beyond` past the third.
    fn along(&mut self, input: fn(u8) -> Input, dimension: Value, beyond: u32) -> Value {
        match self.b.bits(dimension) {
            Some(dimension @ 0..3) => self.input(input(dimension as u8)),
            Some(_) => self.b.u32(beyond),
            None => (0..3).fold(self.b.u32(beyond), |otherwise, candidate| {
                let chosen = self.b.compare_with(Compare::Eq, dimension, candidate.into());
                let value = self.input(input(candidate));
                self.b.select(chosen, value, otherwise)
            }),
        }
    }

    fn volume(&mut self, size: fn(u8) -> Input) -> Value {
        let [x, y, z] = [0, 1, 2].map(|dimension| self.input(size(dimension)));
        let area = self.b.binary(Mul, x, y);
        self.b.binary(Mul, area, z)
    }

    pub fn work_group_size(&mut self) -> Value {
        self.volume(Input::LocalSize)
    }

    /// The position of `ids` in a box of the given size, with x varying fastest.
    pub fn linearize(&mut self, ids: &[Value], size: fn(u8) -> Input) -> Value {
        (0..ids.len() - 1).rfold(ids[ids.len() - 1], |outer, dimension| {
            let size = self.input(size(dimension as u8));
            let size = self.b.resize(size, self.b.ty(outer), false);
            let start = self.b.binary(Mul, outer, size);
            self.b.binary(Add, start, ids[dimension])
        })
    }

    pub fn local_linear_id(&mut self) -> Value {
        let ids = [0, 1, 2].map(|dimension| self.input(Input::LocalId(dimension)));
        self.linearize(&ids, Input::LocalSize)
    }

    fn global_linear_id(&mut self) -> Value {
        let ids = [0, 1, 2].map(|dimension| {
            let (id, offset) =
                (self.input(Input::GlobalId(dimension)), self.input(Input::GlobalOffset(dimension)));
            let from_start = self.b.binary(Sub, id, offset);
            self.b.resize(from_start, self.result, false)
        });
        self.linearize(&ids, Input::GlobalSize)
    }
}
