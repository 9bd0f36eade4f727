//! Vector loads and stores, async copies and `get_fence`.
//!
//! Halves in memory are handled as integers, so `vload_half` and `vstore_half` need no half arithmetic.

use spiracl_builtins::{Conversion, Layout, Overload, Rounding};
use spiracl_ir::BinaryOp::{Add, Mul, Or, Shl};
use spiracl_ir::{Access, CastOp, Compare, Space, Type, Unroll, Value, Values};

use crate::site::{Site, type_of};
use crate::synchronize::{GLOBAL_FENCE, LOCAL_FENCE};

impl Site<'_, '_> {
    /// Where the vector `ty` at `offset` lies, and how it is aligned.
    fn locate(&mut self, layout: Layout, ty: Type, offset: Value, base: Value) -> (Value, Access) {
        let element = ty.lane_bits() / 8;
        let (stride, align) = match layout {
            Layout::Packed | Layout::Half => (element * u32::from(ty.lanes), element),
            Layout::AlignedHalf => [element * u32::from(ty.lanes.next_power_of_two()); 2].into(),
        };
        (self.b.ptr_add(base, offset, stride), Access::aligned(align))
    }

    pub fn vector_load(&mut self, layout: Layout, offset: Value, base: Value) -> Value {
        let lanes = self.result.lanes;
        let stored = if layout == Layout::Packed { self.result } else { Type::I16.with_lanes(lanes) };
        let (address, access) = self.locate(layout, stored, offset, base);
        let halves: Values = match layout {
            Layout::Packed => return self.b.load(stored, address, access),
            Layout::AlignedHalf if lanes > 1 => {
                let words = self.b.load(Type::I32.with_lanes(lanes.div_ceil(2)), address, access);
                self.b.lanes(words).into_iter().flat_map(|word| self.unpack_halves(word)).collect()
            }
            _ => {
                let shorts = self.b.load(stored, address, access);
                let words = self.resized(shorts, 32, false);
                self.b.lanes(words).into_iter().map(|word| self.unpack_halves(word)[0]).collect()
            }
        };
        self.b.construct(&halves[..lanes.into()])
    }

    pub fn vector_store(&mut self, layout: Layout, conversion: Option<Conversion>, args: &[Value]) -> Value {
        let value = conversion.map_or(args[0], |conversion| self.half_bits(args[0], conversion.rounding));
        let ty = self.b.ty(value);
        let stored = if layout == Layout::Packed { ty } else { Type::I16.with_lanes(ty.lanes) };
        let (address, access) = self.locate(layout, stored, args[1], args[2]);
        let value = match layout {
            Layout::Packed => value,
            Layout::AlignedHalf if ty.lanes.is_multiple_of(2) => self.pair_halves(value),
            _ => self.b.resize(value, stored, false),
        };
        self.b.store(address, value, access);
        Value::NONE
    }

    /// The half nearest each lane in the given direction, in the low bits of a word.
    fn half_bits(&mut self, x: Value, rounding: Rounding) -> Value {
        let (ty, device) = (self.b.ty(x), &self.options.device);
        let exact = device.fp16 && device.rounding_mode_rte.half && device.denorm_preserve.half;
        let bits = if exact && ty.element() == Type::F32 && rounding == Rounding::NearestEven {
            let half = self.b.cast(CastOp::FloatToFloat, x, Type::F16.with_lanes(ty.lanes));
            self.bits_of(half)
        } else {
            self.narrow_float(x, 16, rounding)
        };
        self.resized(bits, 32, false)
    }

    fn pair_halves(&mut self, halves: Value) -> Value {
        let lanes = self.b.lanes(halves);
        let join = |pair: &[Value]| {
            let high = self.b.binary_with(Shl, pair[1], 16);
            self.b.binary(Or, pair[0], high)
        };
        let words: Values = lanes.chunks(2).map(join).collect();
        self.b.construct(&words)
    }

    /// The work-items share out the elements and copy them at once; waiting is then a barrier.
    pub fn async_copy(&mut self, overload: Overload, args: &[Value]) -> Value {
        let (destination, source, count) = (args[0], args[1], args[2]);
        let ty = type_of(overload.scalar()).with_lanes(overload.lanes().next_power_of_two());
        let size = ty.size(0);
        let (first, step) = (self.local_linear_id(), self.work_group_size());
        let [first, step] = [first, step].map(|value| self.b.resize(value, self.b.ty(count), false));

        let (label, index) = self.b.begin_loop(&[first], Unroll::Unspecified);
        let remains = self.b.compare(Compare::ULt, index[0], count);
        self.b.begin_if(remains);
        let [to, from] = [destination, source].map(|pointer| {
            let strided = args.len() == 5 && self.b.ty(pointer).space() == Some(Space::Global);
            let index = if strided { self.b.binary(Mul, index[0], args[3]) } else { index[0] };
            self.b.ptr_add(pointer, index, size)
        });
        let element = self.b.load(ty, from, Access::aligned(size));
        self.b.store(to, element, Access::aligned(size));
        let next = self.b.binary(Add, index[0], step);
        self.b.repeat(label, &[next]);
        self.b.end();
        self.b.end();
        args[args.len() - 1]
    }

    pub fn get_fence(&mut self, pointer: Value) -> Value {
        let local = self.b.cast(CastOp::SpaceCast, pointer, Type::ptr(Space::Local));
        self.fence_of(local)
    }

    /// The fence for an object, given the result of `to_local` on a pointer to it.
    pub fn fence_of(&mut self, local: Value) -> Value {
        let null = self.b.zero(Type::ptr(Space::Local));
        let is_local = self.b.compare(Compare::Ne, local, null);
        self.select_ints(is_local, Type::I32, LOCAL_FENCE as i64, GLOBAL_FENCE as i64)
    }
}
