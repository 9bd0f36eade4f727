//! Lowers opaque pointers to typed arrays, for targets that have no general pointers.
//!
//! 1. `analysis` gives each pointer the set of objects that it may point into. A function gets one
//!    instance for each tuple of sets behind its pointer parameters.
//! 2. `census` records how each object is accessed and which objects escape, and picks element types.
//! 3. `encoding` turns each pointer into an offset, a tag and an offset, or one integer.
//! 4. `rewrite` builds each instance, and `access` turns its loads and stores into array accesses.
//!
//! Assumes no recursion, no gotos and no builtin calls. Afterwards the only pointers are
//! `Op::Element` and, for device addresses, `IntToPtr`, each the direct operand of an access of at
//! most four lanes. No step depends on an optimisation having succeeded.

mod access;
mod analysis;
mod atomic;
mod census;
mod dispatch;
mod encoding;
mod object;
mod offsets;
mod rewrite;
mod sets;
mod words;

pub use census::Usage;
pub use object::{Object, ObjectId, Objects, Storage, StoredPointer};
pub use words::{copy_words, read_words};

use spiracl_ir::{Builder, GlobalId, Module, Type, Value};
use spiracl_source::Diagnostic;

/// The address of an object that is [`Object::by_address`] is a multiple of this.
pub const ADDRESS_ALIGNMENT: u32 = 16;

/// What the target can do, and where it has put the module's variables.
pub trait Target {
    /// Whether global and constant pointers are 64-bit device addresses.
    fn has_addresses(&self) -> bool;
    /// Whether `storage` can hold elements of 8 or 16 `bits`.
    fn can_store(&self, storage: Storage, bits: u32) -> bool;
    /// The object that holds a variable.
    fn object_of(&self, global: GlobalId) -> ObjectId;
    /// A variable's `I32` offset within its object, or its `I64` address in [`ObjectId::DEVICE`].
    fn offset_of(&mut self, builder: &mut Builder, global: GlobalId) -> Value;
    /// The `I64` device address of an object that is [`Object::by_address`].
    fn address_of(&mut self, builder: &mut Builder, _object: ObjectId) -> Value {
        builder.undefined(Type::I64)
    }
    /// An index into such an object, in the form that a load of `size` bytes should use.
    fn loadable(&mut self, _builder: &mut Builder, _object: ObjectId, index: Value, _size: u32) -> Value {
        index
    }
    /// The widest integer that an access is best made of, if it is worth making narrower lanes into one.
    fn word(&self) -> Option<Type> {
        None
    }
    /// An `I64` device address, in the form that an access should use.
    fn accessible(&mut self, _builder: &mut Builder, address: Value) -> Value {
        address
    }
}

/// One object seen as an array. A buffer may have several, and any other object has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub object: ObjectId,
    pub element: Type,
}

/// What lowering found out and decided.
pub struct Lowered {
    /// What `Op::Element` indexes.
    pub arrays: Vec<Array>,
    /// For each object.
    pub usage: Vec<Usage>,
    /// For each kernel that makes pointers from integers or memory: the size that a buffer which
    /// escapes must not pass, since its offsets share their bits with a tag.
    pub offset_limits: Vec<Option<u64>>,
}

/// Replaces the functions of `module` with ones that have no pointers. Each kernel's function must
/// take no parameters: a pointer-typed `Op::Bound(n)` is the start of object n.
///
/// Adds the private variables to `objects`, and writes stored pointers into each object's bytes.
pub fn lower(
    module: &mut Module,
    objects: &mut Objects,
    target: &mut dyn Target,
) -> Result<Lowered, Diagnostic> {
    let mut insts = module.functions.iter().flat_map(|function| function.insts());
    if let Some(load) = insts.find(|inst| matches!(inst.op, spiracl_ir::Op::Load(_)) && inst.ty.is_handle()) {
        return Err(Diagnostic::error(load.loc, "an image or a sampler cannot be kept in memory"));
    }
    let given = objects.count();
    let (analysis, census) = loop {
        let analysis = analysis::analyse(module, objects, target);
        if let Some(object) = analysis.sets.excess {
            let message = format!("a pointer may point into this and {} other variables", sets::MAX_MEMBERS);
            return Err(Diagnostic::error(objects[object].loc, message).with_help("make them one array"));
        }
        let census = census::take(module, objects, &analysis, target);
        if !give_up_offsets(objects, &analysis, &census) {
            break (analysis, census);
        }
        objects.truncate(given);
    };
    let encoding =
        encoding::Encoding::choose(module.pointer_bits, objects, &census, analysis.has_generic_pointers);
    encoding.write_stored_pointers(objects)?;
    let offset_limits = census.kernels.iter().map(|kernel| encoding.offset_limit(kernel)).collect();
    let arrays = rewrite::rewrite(module, objects, &analysis, &census, &encoding, target)?;
    Ok(Lowered { arrays, usage: census.usage, offset_limits })
}

/// Makes device memory of each buffer with an address whose pointers escape, are compared with others, or
/// meet others in one value. Gives whether there were any.
fn give_up_offsets(objects: &mut Objects, analysis: &analysis::Analysis, census: &census::Census) -> bool {
    let observed = (0..).map(ObjectId).zip(&census.usage).filter(|(_, usage)| usage.observed);
    let mut changed = false;
    for id in observed.map(|(id, _)| id).chain(analysis.sets.mixed()) {
        if objects[id].by_address {
            changed |= std::mem::replace(&mut objects[id].storage, Storage::Device) != Storage::Device;
        }
    }
    changed
}
