//! Work-group collectives: calls of the library, which is given local memory to work in.

use spiracl_builtins::{Collective, Combine, Pointee, Pointer, Scalar, Ty};
use spiracl_ir::{CastOp, Compare, GlobalKind, Input, Space, Type, Value, Values};
use spiracl_options::{Options, Profile, SpirvVersion};

use crate::site::{Format, Site, type_of, variable};

/// A larger work-group takes several turns.
const SCRATCH_SLOTS: u32 = 256;

const UINT: Ty = Ty::scalar(Scalar::UInt);

impl Site<'_, '_> {
    pub fn work_group(&mut self, op: Collective, scalar: Scalar, args: &[Value]) -> Value {
        let ty = type_of(scalar);
        let scratch = self.scratch(ty);
        let (value, to) = (Ty::scalar(scalar), Pointee::Number(scalar, 1));
        let pointer = Ty::Pointer(Pointer {
            to,
            space: spiracl_builtins::Space::Local,
            is_const: false,
            is_volatile: false,
        });
        let (id, size) = (self.local_linear_id(), self.work_group_size());
        // These are the enumerators of `library/work_group.cl`.
        let (kind, combine) = match op {
            Collective::Reduce(combine) => (0, combine),
            Collective::InclusiveScan(combine) => (1, combine),
            Collective::ExclusiveScan(combine) => (2, combine),
            Collective::All | Collective::Any => {
                let decisive = self.b.compare_with(
                    if op == Collective::Any { Compare::Ne } else { Compare::Eq },
                    args[0],
                    0,
                );
                let [decisive, verdict] = [
                    self.b.cast(CastOp::ZExt, decisive, Type::I32),
                    self.b.u32((op == Collective::Any).into()),
                ];
                return self.call_library(
                    "work_group_vote",
                    &[value, value, pointer, UINT],
                    &[decisive, verdict, scratch, id],
                );
            }
            _ => {
                let source: Values = args[1..].iter().map(|&id| self.resized(id, 32, false)).collect();
                let source = self.linearize(&source, Input::LocalSize);
                return self.call_library(
                    "work_group_broadcast",
                    &[value, pointer, UINT, UINT],
                    &[args[0], scratch, id, source],
                );
            }
        };
        let identity = match combine {
            Combine::Mul if scalar.is_float() => self.b.float(ty, 1.0),
            _ => self.b.int(ty, identity(combine, scalar)),
        };
        let [slots, kind, combine] =
            [SCRATCH_SLOTS, kind, combine as u32].map(|constant| self.b.u32(constant));
        let params = [value, value, pointer, UINT, UINT, UINT, UINT, UINT];
        let by_sub_groups = matches!(op, Collective::Reduce(Combine::Add | Combine::Min | Combine::Max))
            && scalar.bits() == 32
            && self.knows_sub_groups();
        let name = if by_sub_groups { "work_group_reduce" } else { "work_group_scan" };
        self.call_library(name, &params, &[args[0], identity, scratch, slots, id, size, kind, combine])
    }

    /// Whether to use sub-groups where the source does not. The portable profile only assumes them.
    fn knows_sub_groups(&self) -> bool {
        let Options { device, interface, .. } = self.options;
        device.subgroups
            && interface.profile == Profile::Native
            && self.options.allows_spirv(SpirvVersion::V1_3)
    }

    fn scratch(&mut self, ty: Type) -> Value {
        let (module, size) = (&mut *self.cx.module, ty.lane_bits() / 8);
        let id = *self.cx.scratch.entry(ty).or_insert_with(|| {
            module.add_global(variable(
                "work_group_scratch",
                Space::Local,
                SCRATCH_SLOTS * size,
                size,
                GlobalKind::Defined,
            ))
        });
        self.b.global(id, Space::Local)
    }
}

/// The bits of what an exclusive scan gives its first work-item.
fn identity(combine: Combine, scalar: Scalar) -> i64 {
    let format = Format::of(scalar.bits());
    match combine {
        Combine::Min if scalar.is_float() => format.infinity(),
        Combine::Max if scalar.is_float() => format.infinity() | format.sign(),
        Combine::Min if scalar.is_signed() => format.magnitude(),
        Combine::Max if scalar.is_signed() => format.sign(),
        Combine::Min | Combine::And => -1,
        Combine::Mul => 1,
        _ => 0,
    }
}
