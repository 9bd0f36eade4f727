//! Atomics, barriers and fences.
//!
//! Scopes and semantics become OpenCL C's by arithmetic, which folds if they are constants now or after inlining.

use spiracl_ir::BinaryOp::{And, LShr, Or, Shl};
use spiracl_ir::{Access, Compare, Type, Value};
use spirv::{MemorySemantics as Semantics, Scope};

use super::Site;

/// OpenCL C's `memory_scope` for each of SPIR-V's: all devices, device, work-group, sub-group and work-item.
const SCOPES: [u32; 5] = [3, 2, 1, 4, 0];
const WORK_GROUP_SCOPE: u32 = SCOPES[Scope::Workgroup as usize];
const DEVICE_SCOPE: u32 = SCOPES[Scope::Device as usize];

const RELAXED: u32 = 0;
const ACQUIRE_RELEASE: u32 = 4;
/// OpenCL C's `memory_order` for each set of bits. The last that applies holds.
const ORDERS: [(Semantics, u32); 5] = [
    (Semantics::ACQUIRE, 2),
    (Semantics::RELEASE, 3),
    (Semantics::ACQUIRE.union(Semantics::RELEASE), ACQUIRE_RELEASE),
    (Semantics::ACQUIRE_RELEASE, ACQUIRE_RELEASE),
    (Semantics::SEQUENTIALLY_CONSISTENT, 5),
];

/// How far the bits of local and global memory are from `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE`.
const MEMORY_SHIFT: i64 = 8;
const GLOBAL_FENCE: i64 = 2;

impl Site<'_> {
    fn scope(&mut self, scope: Value) -> Option<Value> {
        let scope = self.index(scope, Type::I32)?;
        let table = self.b.u32(SCOPES.into_iter().rfold(0, |table, scope| table << 4 | scope));
        let position = self.b.binary_with(And, scope, 7);
        let position = self.b.binary_with(Shl, position, 2);
        let entry = self.b.binary(LShr, table, position);
        Some(self.b.binary_with(And, entry, 15))
    }

    /// `otherwise` if the semantics ask for no order.
    fn order(&mut self, semantics: Value, otherwise: u32) -> Option<Value> {
        let semantics = self.index(semantics, Type::I32)?;
        Some(ORDERS.into_iter().fold(self.b.u32(otherwise), |weaker, (bits, order)| {
            let held = self.b.binary_with(And, semantics, bits.bits().into());
            let (applies, order) =
                (self.b.compare_with(Compare::Eq, held, bits.bits().into()), self.b.u32(order));
            self.b.select(applies, order, weaker)
        }))
    }

    /// The `CLK_*_MEM_FENCE` flags.
    fn memories(&mut self, semantics: Value) -> Option<Value> {
        let semantics = self.index(semantics, Type::I32)?;
        let [buffers, images] = [(MEMORY_SHIFT, 3), (MEMORY_SHIFT + 1, 4)].map(|(shift, mask)| {
            let moved = self.b.binary_with(LShr, semantics, shift);
            self.b.binary_with(And, moved, mask)
        });
        Some(self.b.binary(Or, buffers, images))
    }

    /// Compilers give OpenCL 1.x's atomics and fences the work-group's scope, yet programs share them between groups.
    fn widened_if(&mut self, condition: Value, scope: Value) -> Value {
        let is_group = self.b.compare_with(Compare::Eq, scope, WORK_GROUP_SCOPE.into());
        let (widens, device) = (self.b.binary(And, condition, is_group), self.b.u32(DEVICE_SCOPE));
        self.b.select(widens, device, scope)
    }

    pub(super) fn barrier(&mut self, args: &[Value]) -> Option<Value> {
        let (execution, &[scope, semantics]) = args.split_last_chunk()?;
        let (scope, memories) = (self.scope(scope)?, self.memories(semantics)?);
        if let &[execution] = execution {
            return self.in_scope(execution, |site, group| {
                site.call(&format!("{group}_barrier"), false, &[memories, scope], Type::VOID)
            });
        }
        let global = self.b.binary_with(And, memories, GLOBAL_FENCE);
        let is_global = self.b.compare_with(Compare::Ne, global, 0);
        // Older compilers give `mem_fence` no order.
        let args = [memories, self.order(semantics, ACQUIRE_RELEASE)?, self.widened_if(is_global, scope)];
        self.call("atomic_work_item_fence", false, &args, Type::VOID)
    }

    /// The semantics that name the memory behind a generic pointer.
    pub(super) fn memory_of(&mut self, args: &[Value]) -> Option<Value> {
        let flags = self.call("get_fence", false, args, Type::I32)?;
        Some(self.b.binary_with(Shl, flags, MEMORY_SHIFT))
    }

    pub(super) fn atomic(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (&[pointer, scope, semantics], values) = args.split_first_chunk()?;
        let (scope, order) = (self.scope(scope)?, self.order(semantics, RELAXED)?);
        let is_relaxed = self.b.compare_with(Compare::Eq, order, RELAXED.into());
        let scope = self.widened_if(is_relaxed, scope);
        let one = (result.is_int() && values.is_empty()).then(|| self.b.int(result, 1));
        let (operation, value) = match (name, values) {
            ("Load", []) => ("load", None),
            ("FlagClear", []) => ("flag_clear", None),
            ("FlagTestAndSet", []) => {
                let was_set = self.call(
                    "atomic_flag_test_and_set_explicit",
                    true,
                    &[pointer, order, scope],
                    Type::BOOL,
                )?;
                return self.truth(was_set, result);
            }
            ("IIncrement", []) => ("fetch_add", Some(one?)),
            ("IDecrement", []) => ("fetch_sub", Some(one?)),
            ("Store", &[value]) => ("store", Some(value)),
            ("Exchange", &[value]) => ("exchange", Some(value)),
            ("IAdd" | "FAddEXT", &[value]) => ("fetch_add", Some(value)),
            ("ISub", &[value]) => ("fetch_sub", Some(value)),
            ("SMin" | "UMin" | "FMinEXT", &[value]) => ("fetch_min", Some(value)),
            ("SMax" | "UMax" | "FMaxEXT", &[value]) => ("fetch_max", Some(value)),
            ("And", &[value]) => ("fetch_and", Some(value)),
            ("Or", &[value]) => ("fetch_or", Some(value)),
            ("Xor", &[value]) => ("fetch_xor", Some(value)),
            ("CompareExchange" | "CompareExchangeWeak", &[unequal, value, expected]) => {
                let ty = Some(self.b.ty(expected)).filter(|&ty| ty == result && ty == self.b.ty(value))?;
                let size = [Type::I32, Type::I64, Type::F32, Type::F64]
                    .contains(&ty)
                    .then_some(ty.lane_bits() / 8)?;
                let (found, access) = (self.b.var(size, size), Access::aligned(size));
                self.b.store(found, expected, access);
                let args = [pointer, found, value, order, self.order(unequal, RELAXED)?, scope];
                self.call("atomic_compare_exchange_strong_explicit", false, &args, Type::BOOL)?;
                return Some(self.b.load(ty, found, access));
            }
            _ => return None,
        };
        let args: spiracl_ir::Values = [pointer].into_iter().chain(value).chain([order, scope]).collect();
        self.call(&format!("atomic_{operation}_explicit"), !name.starts_with('U'), &args, result)
    }
}
