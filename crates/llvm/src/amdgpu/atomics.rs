//! Atomics as LLVM's instructions. The device libraries have the C11 ones only for generic pointers, under
//! names that change with the compiler that built them, and have no float arithmetic.

use spiracl_builtins::{Atomic, Lowering, Overload, Ty};
use spiracl_ir as ir;

use crate::model::{Access, Atomicity, CastOp, Op, Ordering, Predicate, RmwOp, Type, Value};
use crate::opencl::Emitter;
use crate::translate::Site;

/// The values of `memory_order`. One that is not known yet gets the strongest.
fn ordering(order: Option<u64>) -> Ordering {
    match order {
        Some(0) => Ordering::Monotonic,
        Some(1 | 2) => Ordering::Acquire,
        Some(3) => Ordering::Release,
        Some(4) => Ordering::AcquireRelease,
        _ => Ordering::SequentiallyConsistent,
    }
}

/// What an ordering means for an access that only reads.
fn reading(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Release => Ordering::Monotonic,
        Ordering::AcquireRelease => Ordering::Acquire,
        _ => ordering,
    }
}

/// What an ordering means for an access that only writes.
fn writing(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Acquire => Ordering::Monotonic,
        Ordering::AcquireRelease => Ordering::Release,
        _ => ordering,
    }
}

/// The values of `memory_scope`. No name means the whole system.
fn scope_name(scope: Option<u64>) -> Option<&'static str> {
    match scope? {
        0 | 4 => Some("wavefront"),
        1 => Some("workgroup"),
        2 => Some("agent"),
        _ => None,
    }
}

fn operation(op: Atomic, overload: Overload) -> RmwOp {
    let by_type = |unsigned, signed, float| match overload.scalar() {
        scalar if scalar.is_float() => float,
        scalar if scalar.is_signed() => signed,
        _ => unsigned,
    };
    match op {
        Atomic::Add | Atomic::Increment => by_type(RmwOp::Add, RmwOp::Add, RmwOp::FAdd),
        Atomic::Sub | Atomic::Decrement => by_type(RmwOp::Sub, RmwOp::Sub, RmwOp::FSub),
        Atomic::Min => by_type(RmwOp::UMin, RmwOp::Min, RmwOp::FMin),
        Atomic::Max => by_type(RmwOp::UMax, RmwOp::Max, RmwOp::FMax),
        Atomic::And => RmwOp::And,
        Atomic::Or => RmwOp::Or,
        Atomic::Xor => RmwOp::Xor,
        _ => RmwOp::Exchange,
    }
}

impl Emitter<'_> {
    pub(super) fn atomic(&mut self, op: Atomic, overload: Overload, site: Site) -> Value {
        let is_legacy = matches!(overload.lowering(), Lowering::LegacyAtomic(_));
        let given = |wanted: Ty| {
            let positions = overload.params().enumerate().filter(move |(_, ty)| *ty == wanted);
            positions.map(|(index, _)| site.function.bits(site.source(index)))
        };
        let mut orders = given(Ty::MemoryOrder).map(ordering);
        let default = if is_legacy { Ordering::Monotonic } else { Ordering::SequentiallyConsistent };
        let (order, failure) = (orders.next().unwrap_or(default), reading(orders.next().unwrap_or(default)));
        let scope = given(Ty::MemoryScope).next().map_or(Some("agent"), scope_name);
        let scope = scope.map(|name| self.b.module.scopes.intern(name.into()));

        let (bits, object) = (overload.scalar().bits(), site.operands[0]);
        let plain = Access::aligned(bits / 8);
        let access = |ordering| Access { atomic: Some(Atomicity::new(ordering, scope)), ..plain };
        let b = &mut self.b;
        let operand = match op {
            Atomic::Increment | Atomic::Decrement | Atomic::TestAndSet => b.int(bits, 1),
            Atomic::Clear | Atomic::Load => b.int(bits, 0),
            _ => site.operands[1],
        };
        match op {
            Atomic::Init => b.push(Op::Store(plain), b.void, &[operand, object]),
            Atomic::Store | Atomic::Clear => {
                b.push(Op::Store(access(writing(order))), b.void, &[operand, object])
            }
            Atomic::Load => {
                let ty = b.ty(site.inst.ty);
                b.push(Op::Load(access(reading(order))), ty, &[object])
            }
            Atomic::CompareExchange => {
                let (int, bit) = (b.ty(ir::Type::int(bits)), b.ty(ir::Type::BOOL));
                let pair = b.module.types.intern(Type::Struct {
                    name: None,
                    fields: [int, bit].into(),
                    packed: false,
                });
                let expected = if is_legacy { operand } else { b.push(Op::Load(plain), int, &[operand]) };
                let desired = b.cast(CastOp::BitCast, site.operands[2], int);
                let outcome =
                    b.push(Op::CompareExchange(access(order), failure), pair, &[object, expected, desired]);
                let old = b.push(Op::ExtractValue(0), int, &[outcome]);
                if is_legacy {
                    return old;
                }
                // C11 writes `expected` only on failure. Another work-item may own it after a success.
                let swapped = b.push(Op::ExtractValue(1), bit, &[outcome]);
                b.unless(swapped, |b| b.effect(Op::Store(plain), &[old, operand]));
                swapped
            }
            _ => {
                let old = b.push(
                    Op::Rmw(operation(op, overload), access(order)),
                    b.type_of(operand),
                    &[object, operand],
                );
                if op != Atomic::TestAndSet {
                    return old;
                }
                let clear = b.int(bits, 0);
                b.compare(Predicate::Ne, old, clear)
            }
        }
    }
}
