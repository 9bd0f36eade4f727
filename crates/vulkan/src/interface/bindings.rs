//! Numbers descriptor sets, bindings and specialisation constants, as clspv does.
//!
//! Sets go to the literal samplers, the arguments, the constants, `printf` and the program-scope
//! variables, in that order and only where there is something to put in them. An argument that its
//! kernel does not use gets nothing. Kernels give the same binding to arguments at the same position,
//! and numbers are handed out as the kernels are met, in the order of [`visiting_order`].

use super::data::{DataLayout, Placement};
use crate::bound::{ArgumentId, Block, Bound, Spec};
use rustc_hash::FxHashMap;
use spiracl_ir::{ArgumentKind, Kernel, Module, Space};
use spiracl_options::Options;
use spiracl_reflection::{Binding, LiteralSampler, SamplerMask, SpecConstants};

#[derive(Default)]
pub(crate) struct Bindings {
    pub literal_samplers: Vec<LiteralSampler>,
    /// A block of data arguments is under its first one.
    pub arguments: FxHashMap<ArgumentId, Binding>,
    /// For `local` pointers.
    pub lengths: FxHashMap<ArgumentId, Length>,
    pub spec_constants: SpecConstants,
    set_count: u32,
}

/// The specialisation constant that holds the length of a `local` argument.
#[derive(Clone, Copy)]
pub(crate) struct Length {
    pub spec_id: u32,
    /// The size that the host counts in. It rounds the count down.
    pub element_size: u32,
    /// The source declares no such element, so the argument may end in part of one.
    pub is_inferred: bool,
}

impl Bindings {
    /// `is_used` is for one argument, or for the block that starts with it.
    pub fn assign(
        module: &Module,
        options: &Options,
        layout: &DataLayout,
        bound: &[Bound],
        is_used: &dyn Fn(ArgumentId) -> bool,
        accessed_size: &dyn Fn(ArgumentId) -> u32,
    ) -> Bindings {
        let mut bindings = Bindings::default();
        let masks = bound.iter().filter_map(|bound| match bound {
            Bound::LiteralSampler(mask) => Some(*mask),
            _ => None,
        });
        let mut masks: Vec<SamplerMask> = masks.collect();
        for &passed in &module.passed_samplers {
            // Sampling a 3D image binds the normalised form of a sampler in its place.
            let forms = [passed, passed | crate::image::NORMALIZED].map(SamplerMask);
            if !masks.iter().any(|mask| forms.contains(mask)) {
                masks.push(SamplerMask(passed));
            }
        }
        let samplers = (0..)
            .zip(masks)
            .map(|(binding, mask)| LiteralSampler { binding: Binding { set: 0, binding }, mask });
        bindings.literal_samplers = samplers.collect();
        bindings.set_count = u32::from(!bindings.literal_samplers.is_empty());
        bindings.number_arguments(module, options, layout, is_used);
        let next_spec_id = bindings.number_lengths(module, layout, is_used, accessed_size);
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
        for (index, kernel) in visiting_order(module, layout) {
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
    fn number_lengths(
        &mut self,
        module: &Module,
        layout: &DataLayout,
        is_used: &dyn Fn(ArgumentId) -> bool,
        accessed_size: &dyn Fn(ArgumentId) -> u32,
    ) -> u32 {
        const FIRST_ID: u32 = 3;
        let mut types: Vec<(u32, &str)> = Vec::new();
        for (index, kernel) in visiting_order(module, layout) {
            let mut taken = Vec::new();
            for (ordinal, argument) in kernel.arguments.iter().enumerate() {
                let id = ArgumentId { kernel: index, ordinal };
                let ArgumentKind::Pointer(Space::Local, pointee) = &argument.kind else { continue };
                if !is_used(id) {
                    continue;
                }
                // clspv counts a `void *` or a `char *` in the type that it is cast to.
                let declared = pointee.as_ref().map(|ty| ty.size(module.pointer_bits));
                let size = declared.filter(|&size| size > 1).unwrap_or_else(|| accessed_size(id));
                let ty = (size, argument.type_name.trim_start_matches('u'));
                let slot = (0..types.len())
                    .find(|slot| types[*slot] == ty && !taken.contains(slot))
                    .unwrap_or_else(|| {
                        types.push(ty);
                        types.len() - 1
                    });
                taken.push(slot);
                let (spec_id, is_inferred) = (FIRST_ID + slot as u32, declared != Some(size));
                self.lengths.insert(id, Length { spec_id, element_size: size, is_inferred });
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

/// The order in which clspv's passes leave the kernels: each that takes a wide vector moves to the front, and
/// then each that takes an image moves to the back.
fn visiting_order<'a>(module: &'a Module, layout: &DataLayout) -> Vec<(usize, &'a Kernel)> {
    let mut kernels: Vec<_> = module.kernels.iter().enumerate().collect();
    kernels.sort_by_cached_key(|&(index, kernel)| {
        let has_image =
            kernel.arguments.iter().any(|argument| matches!(argument.kind, ArgumentKind::Image(_)));
        (has_image, if layout.kernels[index].has_wide_vector { -1 - index as isize } else { index as isize })
    });
    kernels
}

fn is_local(kernel: &Kernel, ordinal: usize) -> bool {
    matches!(kernel.arguments[ordinal].kind, ArgumentKind::Pointer(Space::Local, _))
}
