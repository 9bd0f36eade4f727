//! Which samplers need an integer border.
//!
//! Vulkan wants a sampler's border colour to have the type of the images that it reads, and reflection
//! does not pair the two. Each `OpSampledImage` does: its type leads to the image's, and its sampler to
//! a variable. A sampler that reads both kinds keeps the float border, whose bits are the same.

use crate::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use spiracl_reflection::{Binding, instructions};
use spirv::{Decoration, Op};

/// The bindings of the samplers that read only integer images.
pub(super) fn integer_samplers(words: &[u32]) -> Result<Vec<Binding>> {
    let mut integer_types = FxHashSet::default();
    let mut sampler_types = FxHashSet::default();
    let mut bindings = FxHashMap::default();
    // The variable behind each sampler that is loaded.
    let mut variables = FxHashMap::default();
    let mut uses = Vec::new();
    const UNDECORATED: Binding = Binding { set: 0, binding: 0 };
    for instruction in instructions(words) {
        let instruction = instruction?;
        match (Op::from_u32(instruction.opcode), instruction.operands) {
            (Some(Op::Decorate), &[id, decoration, number]) => match Decoration::from_u32(decoration) {
                Some(Decoration::DescriptorSet) => bindings.entry(id).or_insert(UNDECORATED).set = number,
                Some(Decoration::Binding) => bindings.entry(id).or_insert(UNDECORATED).binding = number,
                _ => {}
            },
            (Some(Op::TypeInt), &[id, ..]) => _ = integer_types.insert(id),
            (Some(Op::TypeImage | Op::TypeSampledImage), &[id, of, ..]) if integer_types.contains(&of) => {
                integer_types.insert(id);
            }
            (Some(Op::TypeSampler), &[id]) => _ = sampler_types.insert(id),
            (Some(Op::Function), _) if sampler_types.is_empty() => break,
            (Some(Op::Load), &[ty, id, variable, ..]) if sampler_types.contains(&ty) => {
                variables.insert(id, variable);
            }
            (Some(Op::SampledImage), &[ty, _, _, sampler]) => {
                let binding = variables.get(&sampler).and_then(|variable| bindings.get(variable));
                let found = binding.map(|&binding| (binding, integer_types.contains(&ty)));
                uses.extend(found.filter(|found| !uses.contains(found)));
            }
            _ => {}
        }
    }
    let integer = uses.iter().filter(|&&(binding, integer)| integer && !uses.contains(&(binding, false)));
    Ok(integer.map(|&(binding, _)| binding).collect())
}
