//! Numbers descriptor sets, bindings and specialisation constants, as clspv does.
//!
//! Sets go to the literal samplers, the arguments, the constants, `printf` and the program-scope
//! variables, in that order and only where there is something to put in them. An argument that its
//! kernel does not use gets nothing. Kernels give the same binding to arguments at the same position.

use super::data::{DataLayout, Placement};
use crate::bound::{ArgumentId, Block, Bound, Spec};
use rustc_hash::FxHashMap;
use spiracl_ir::{ArgumentKind, Kernel, Module, Space};
use spiracl_options::Options;
use spiracl_reflection::{Binding, LiteralSampler, SpecConstants};

#[derive(Default)]
pub(crate) struct Bindings {
    pub literal_samplers: Vec<LiteralSampler>,
    /// A block of data arguments is under its first one.
    pub arguments: FxHashMap<ArgumentId, Binding>,
    /// For `local` pointers: the constant that holds the array's length, and the size that it counts in.
    pub lengths: FxHashMap<ArgumentId, (u32, u32)>,
    pub spec_constants: SpecConstants,
    set_count: u32,
}

impl Bindings {
    /// `is_used` is for one argument, or for the block that starts with it.
    pub fn assign(
        module: &Module,
        options: &Options,
        layout: &DataLayout,
        bound: &[Bound],
        is_used: &dyn Fn(ArgumentId) -> bool,
    ) -> Bindings {
        let mut bindings = Bindings::default();
        let masks = bound.iter().filter_map(|bound| match bound {
            Bound::LiteralSampler(mask) => Some(*mask),
            _ => None,
        });
        let samplers = (0..)
            .zip(masks)
            .map(|(binding, mask)| LiteralSampler { binding: Binding { set: 0, binding }, mask });
        bindings.literal_samplers = samplers.collect();
        bindings.set_count = u32::from(!bindings.literal_samplers.is_empty());
        bindings.number_arguments(module, options, layout, is_used);
        let next_spec_id = bindings.number_lengths(module, is_used);
        bindings.number_facts(layout, bound, next_spec_id);
        bindings
    }

    /// The only binding of a new set.
    pub fn new_set(&mut self) -> Binding {
        self.set_count += 1;
        Binding { set: self.set_count - 1, binding: 0 }
    }

    fn number_arguments(
        &mut self,
        module: &Module,
        options: &Options,
        layout: &DataLayout,
        is_used: &dyn Fn(ArgumentId) -> bool,
    ) {
        let mut set = None;
        let mut by_position: FxHashMap<usize, u32> = FxHashMap::default();
        for (index, kernel) in module.kernels.iter().enumerate() {
            if options.interface.distinct_kernel_descriptor_sets {
                set = Some(self.new_set().set);
                by_position.clear();
            }
            let data = &layout.kernels[index];
            let (blocks, resources): (Vec<usize>, Vec<usize>) =
                (0..kernel.arguments.len()).partition(|&ordinal| {
                    options.interface.cluster_pod_arguments && data.arguments[ordinal].is_some()
                });
            let block = blocks.first().filter(|_| data.placement != Placement::SharedPush);
            for (position, &ordinal) in resources.iter().chain(block).enumerate() {
                let id = ArgumentId { kernel: index, ordinal };
                if is_local(kernel, ordinal) || !is_used(id) {
                    continue;
                }
                let next = by_position.len() as u32;
                let binding = *by_position.entry(position).or_insert(next);
                if !data.arguments[ordinal].is_some_and(|data| matches!(data.block, Block::Push(_))) {
                    let set = *set.get_or_insert_with(|| self.new_set().set);
                    self.arguments.insert(id, Binding { set, binding });
                }
            }
        }
    }

    /// Kernels share a constant between arrays of the same type. Gives the next free id.
    fn number_lengths(&mut self, module: &Module, is_used: &dyn Fn(ArgumentId) -> bool) -> u32 {
        const FIRST_ID: u32 = 3;
        let mut types: Vec<(u32, &str)> = Vec::new();
        for (index, kernel) in module.kernels.iter().enumerate() {
            let mut taken = Vec::new();
            for (ordinal, argument) in kernel.arguments.iter().enumerate() {
                let id = ArgumentId { kernel: index, ordinal };
                let ArgumentKind::Pointer(Space::Local, pointee) = &argument.kind else { continue };
                if !is_used(id) {
                    continue;
                }
                let size = pointee.as_ref().map_or(1, |ty| ty.size(module.pointer_bits).max(1));
                let ty = (size, argument.type_name.trim_start_matches('u'));
                let slot = (0..types.len())
                    .find(|slot| types[*slot] == ty && !taken.contains(slot))
                    .unwrap_or_else(|| {
                        types.push(ty);
                        types.len() - 1
                    });
                taken.push(slot);
                self.lengths.insert(id, (FIRST_ID + slot as u32, size));
            }
        }
        FIRST_ID + types.len() as u32
    }

    fn number_facts(&mut self, layout: &DataLayout, bound: &[Bound], mut next: u32) {
        let constants = &mut self.spec_constants;
        constants.workgroup_size = layout.specialises_group_size.then_some([0, 1, 2]);
        if bound.iter().any(|bound| matches!(bound, Bound::Spec(Spec::GlobalOffset(_)))) {
            constants.global_offset = Some([next, next + 1, next + 2]);
            next += 3;
        }
        constants.work_dim = bound.contains(&Bound::Spec(Spec::WorkDim)).then_some(next);
    }
}

fn is_local(kernel: &Kernel, ordinal: usize) -> bool {
    matches!(kernel.arguments[ordinal].kind, ArgumentKind::Pointer(Space::Local, _))
}
