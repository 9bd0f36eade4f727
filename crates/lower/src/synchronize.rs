//! Barriers and fences, and the orders and scopes that atomics share with them.
//!
//! Targets want these as constants. One that is known only at run time becomes the strongest choice.

use spiracl_builtins::{Fence, Group};
use spiracl_ir::Value;

use crate::site::Site;

/// The values of `CLK_LOCAL_MEM_FENCE`, `CLK_GLOBAL_MEM_FENCE` and `CLK_IMAGE_MEM_FENCE`.
pub(crate) const LOCAL_FENCE: u64 = 1;
pub(crate) const GLOBAL_FENCE: u64 = 2;
pub(crate) const IMAGE_FENCE: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

/// What an operation orders, and for whom.
#[derive(Clone, Copy)]
pub(crate) struct Ordering {
    pub order: Order,
    /// A set of the `_FENCE` flags.
    pub memories: u64,
    /// Whether work-items of other work-groups observe it.
    pub across_device: bool,
}

impl Site<'_, '_> {
    /// The value of a `memory_order` argument.
    pub fn order(&self, order: Value) -> Order {
        match self.b.bits(order) {
            Some(0) => Order::Relaxed,
            Some(2) => Order::Acquire,
            Some(3) => Order::Release,
            Some(4) => Order::AcquireRelease,
            _ => Order::Sequential,
        }
    }

    /// Whether a `memory_scope` argument may be wider than the work-item (0), group (1) or sub-group (4).
    pub fn reaches_device(&self, scope: Value) -> bool {
        !matches!(self.b.bits(scope), Some(0 | 1 | 4))
    }

    fn memories(&self, flags: Value) -> u64 {
        self.b.bits(flags).unwrap_or(u64::MAX) & (LOCAL_FENCE | GLOBAL_FENCE | IMAGE_FENCE)
    }

    pub fn barrier(&mut self, group: Group, args: &[Value]) -> Value {
        let across_device = args.get(1).is_some_and(|&scope| self.reaches_device(scope));
        self.control_barrier(
            group,
            Ordering { order: Order::AcquireRelease, memories: self.memories(args[0]), across_device },
        )
    }

    pub fn wait_for_copies(&mut self) -> Value {
        let memories = LOCAL_FENCE | GLOBAL_FENCE;
        self.control_barrier(
            Group::Work,
            Ordering { order: Order::AcquireRelease, memories, across_device: false },
        )
    }

    pub fn fence(&mut self, fence: Fence, args: &[Value]) -> Value {
        // Programs publish results to other work-groups with `mem_fence`, as OpenCL 1.x drivers let them.
        // A read fence orders loads against later loads, and a write fence stores against later stores.
        let (order, across_device) = match fence {
            Fence::Read => (Order::Acquire, true),
            Fence::Write => (Order::Release, true),
            Fence::ReadWrite => (Order::AcquireRelease, true),
            Fence::Explicit => (self.order(args[1]), self.reaches_device(args[2])),
        };
        self.memory_barrier(Ordering { order, memories: self.memories(args[0]), across_device })
    }
}
