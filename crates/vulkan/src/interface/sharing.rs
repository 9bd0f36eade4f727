//! Decides what a driver may assume about who else reads and writes a buffer.
//!
//! Two arguments that are not `restrict` may be one buffer, and so may two views of one argument.
//! Vulkan lets a driver assume otherwise unless they are `Aliased`, and lets it cache what is not
//! `Coherent` even across a barrier.

use spiracl_ir::{Function, FunctionId, Inst, Module, Op};
use spiracl_memory::Usage;
use spiracl_opt::reached_functions;
use spirv::{MemorySemantics, Op as Spirv};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sharing {
    /// Nothing writes it during the launch.
    pub unchanging: bool,
    pub aliased: bool,
    pub coherent: bool,
}

/// The company that a buffer keeps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Company {
    /// Other arguments may be the same buffer.
    pub has_twins: bool,
    pub twins_write: bool,
    pub has_several_views: bool,
    /// The kernel orders accesses to global memory between work-items.
    pub synchronises: bool,
}

impl Sharing {
    pub fn of(usage: &Usage, company: Company) -> Sharing {
        let changes = usage.written || company.twins_write;
        Sharing {
            unchanging: !changes && !usage.volatile,
            aliased: changes && (company.has_twins || company.has_several_views),
            coherent: usage.volatile || changes && company.synchronises,
        }
    }
}

/// Whether a kernel has a barrier, a fence or an atomic that orders accesses to global memory.
pub(crate) fn synchronises(module: &Module, kernel: FunctionId) -> bool {
    let orders = |function: &Function, inst: &Inst| {
        let Op::Raw { id, .. } = inst.op else { return false };
        let raw = &module[id];
        let position = match Spirv::from_u32(raw.opcode).filter(|_| raw.set.is_none()) {
            Some(Spirv::MemoryBarrier) => 1,
            Some(Spirv::ControlBarrier) => 2,
            Some(_) if raw.pointee.is_some() => 2,
            _ => return false,
        };
        let global = u64::from(MemorySemantics::UNIFORM_MEMORY.bits());
        function
            .operands(inst)
            .get(position)
            .is_some_and(|&semantics| function.bits(semantics).is_none_or(|bits| bits & global != 0))
    };
    !module.raw_instructions.is_empty()
        && reached_functions(module, [kernel])
            .into_iter()
            .map(|id| &module[id])
            .any(|function| function.insts().iter().any(|inst| orders(function, inst)))
}
