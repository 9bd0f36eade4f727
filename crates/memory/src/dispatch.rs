//! Accesses through a pointer that may point into any number of objects: a branch on its tag.

use crate::ObjectId;
use crate::access::{Memory, Place};
use crate::encoding::{Encoding, Pointer};
use crate::sets::{Members, Set, Sets};
use rustc_hash::FxHashMap;
use spiracl_ir::{Access, BinaryOp, Builder, Compare, Function, FunctionId, Op, Space, Type, Unroll, Value};

/// With more targets than this, loads and stores call a function that holds the branch.
pub(crate) const INLINE_TARGETS: usize = 4;
/// A copy of more pieces than this is a loop. Below it, the driver can keep private objects in registers.
const UNROLLED_PIECES: u32 = 80;

pub(crate) struct Dispatcher<'a> {
    pub memory: Memory<'a>,
    pub sets: &'a Sets,
    pub encoding: &'a Encoding,
    /// The kernel that gives unknown pointers their meaning.
    pub kernel: Option<usize>,
    pub helpers: FxHashMap<(Set, Space, Option<usize>, Op, Type), FunctionId>,
}

impl<'a> Dispatcher<'a> {
    pub fn targets(&self, set: Set) -> Members {
        self.memory.census.targets(self.sets, self.memory.objects, set, self.kernel)
    }

    /// Runs `access` on the object that `pointer` points into. With no object, the result is undefined.
    pub fn branch(
        &mut self,
        b: &mut Builder,
        pointer: Pointer,
        result: Type,
        mut access: impl FnMut(&mut Memory<'a>, &mut Builder, Place) -> Value,
    ) -> Value {
        let targets = self.targets(pointer.set);
        let Some((&last, others)) = targets.split_last() else { return b.undefined(result) };
        let encoding = self.encoding;
        let mut arm = |b: &mut Builder, object, label: Option<Value>| {
            let offset = if object == ObjectId::DEVICE { pointer.value } else { encoding.offset(b, pointer) };
            let value = access(&mut self.memory, b, Place { object, offset });
            if let Some(label) = label {
                b.exit(label, Some(value).filter(|_| result != Type::VOID).as_slice());
            }
            value
        };
        if others.is_empty() {
            return arm(b, last, None);
        }
        let tag = encoding.tag(b, pointer);
        if let &[first] = others {
            let is_first = b.compare_with(Compare::Eq, tag, encoding.tag_of(first).into());
            let label = b.begin_if(is_first);
            arm(b, first, Some(label));
            b.begin_else();
            arm(b, last, Some(label));
        } else {
            let label = b.begin_switch(tag);
            for &object in others {
                let case = b.u32(encoding.tag_of(object));
                b.begin_case(&[case]);
                arm(b, object, Some(label));
            }
            b.begin_case(&[]);
            arm(b, last, Some(label));
        }
        b.end_with(result)
    }

    pub fn load(&mut self, b: &mut Builder, pointer: Pointer, ty: Type, access: Access) -> Value {
        self.transfer(b, pointer, Op::Load(access), ty, None)
    }

    pub fn store(&mut self, b: &mut Builder, pointer: Pointer, value: Value, access: Access) {
        self.transfer(b, pointer, Op::Store(access), b.ty(value), Some(value));
    }

    fn transfer(
        &mut self,
        b: &mut Builder,
        pointer: Pointer,
        op: Op,
        ty: Type,
        stored: Option<Value>,
    ) -> Value {
        if pointer.set.only().is_some_and(ObjectId::is_ordinary)
            || self.targets(pointer.set).len() <= INLINE_TARGETS
        {
            return self.transfer_inline(b, pointer, op, ty, stored);
        }
        let operands: Vec<Value> = [pointer.value].into_iter().chain(stored).collect();
        let result = if stored.is_some() { Type::VOID } else { ty };
        let key = (pointer.set, pointer.space, self.kernel, op, ty);
        if !self.helpers.contains_key(&key) {
            let params = operands.iter().map(|&operand| b.ty(operand)).collect();
            let mut helper = Builder::new(Function::new("access".into(), params, result, b.loc));
            let (pointer, stored) =
                (Pointer { value: helper.argument(0), ..pointer }, stored.map(|_| helper.argument(1)));
            let value = self.transfer_inline(&mut helper, pointer, op, ty, stored);
            helper.ret(stored.is_none().then_some(value));
            self.helpers.insert(key, self.memory.module.add_function(helper.finish()));
        }
        b.emit(Op::Call(self.helpers[&key]), result, &operands)
    }

    fn transfer_inline(
        &mut self,
        b: &mut Builder,
        pointer: Pointer,
        op: Op,
        ty: Type,
        stored: Option<Value>,
    ) -> Value {
        match (op, stored) {
            (Op::Load(access), _) => {
                self.branch(b, pointer, ty, |memory, b, place| memory.load(b, place, ty, access))
            }
            (Op::Store(access), Some(value)) => self.branch(b, pointer, Type::VOID, |memory, b, place| {
                memory.store(b, place, value, access);
                Value::NONE
            }),
            _ => Value::NONE,
        }
    }

    /// Copies `size` bytes from `source`, or with no source sets them to zero.
    pub fn copy(&mut self, b: &mut Builder, to: Pointer, source: Option<Pointer>, size: u32, access: Access) {
        let granule = access.at_offset(size).align();
        let objects = [to].into_iter().chain(source).flat_map(|pointer| self.targets(pointer.set));
        let piece = objects
            .filter_map(|object| self.memory.fixed_element(object))
            .filter(|element| element.size(0) <= granule)
            .max_by_key(|element| element.size(0))
            .unwrap_or(Type::int(granule.min(4) * 8).with_lanes((granule / 4).clamp(1, 4) as u8));
        let step = piece.size(0);
        let access = access.at_offset(step);
        let mut copy_piece = |b: &mut Builder, index: Value| {
            let encoding = self.encoding;
            let at = |b: &mut Builder, pointer| Pointer {
                value: encoding.add(b, pointer, index, step),
                ..pointer
            };
            let value = match source {
                Some(source) => {
                    let source = at(b, source);
                    self.load(b, source, piece, access)
                }
                None => b.zero(piece),
            };
            let to = at(b, to);
            self.store(b, to, value, access);
        };
        let count = size / step;
        if count <= UNROLLED_PIECES {
            for index in 0..count {
                let index = b.u32(index);
                copy_piece(b, index);
            }
            return;
        }
        let first = b.u32(0);
        let (label, index) = b.begin_loop(&[first], Unroll::Unspecified);
        copy_piece(b, index[0]);
        let next = b.binary_with(BinaryOp::Add, index[0], 1);
        let done = b.compare_with(Compare::Eq, next, count.into());
        b.begin_if(done);
        b.exit(label, &[]);
        b.end();
        b.repeat(label, &[next]);
        b.end();
    }
}
