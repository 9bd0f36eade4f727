//! Declares variables and specialisation constants, each when it is first used.

use crate::bound::{ArgumentId, Block, Bound, Spec, Texel};
use crate::interface::{Home, Interface, Length, Sharing};
use rustc_hash::FxHashMap;
use spiracl_builtins::{Access, Image, ImageKind};
use spiracl_ir::Type;
use spiracl_memory::{Array, Object, Storage};
use spiracl_options::Options;
use spiracl_reflection::{Binding, WorkgroupVariable};
use spiracl_spirv::{Id, Writer, pack};
use spirv::{BuiltIn, Capability, Decoration, Dim, Op, StorageClass};

/// An instruction holds 65,535 words, so a longer table is an array of rows of this many elements.
const ROW_LENGTH: u32 = 1 << 15;

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub id: Id,
    pub class: StorageClass,
    /// The type that an access reaches: an element, or the image or sampler.
    pub element: Id,
    /// For an array of rows: their length, a power of two.
    pub row_length: Option<u32>,
}

pub(super) struct Variables<'a> {
    options: &'a Options,
    interface: &'a Interface,
    arrays: Vec<Option<Variable>>,
    buffers: FxHashMap<(Binding, Type, Sharing, Storage), Variable>,
    /// The offsets of the words that each block has.
    block_words: FxHashMap<Block, Vec<u32>>,
    others: FxHashMap<Bound, Variable>,
    pub workgroup_variables: Vec<WorkgroupVariable>,
}

impl<'a> Variables<'a> {
    pub fn new(options: &'a Options, interface: &'a Interface) -> Variables<'a> {
        let mut block_words: FxHashMap<Block, Vec<u32>> = FxHashMap::default();
        for bound in &interface.bound {
            if let &Bound::Word(block, offset) = bound {
                block_words.entry(block).or_default().push(offset);
            }
        }
        block_words.values_mut().for_each(|offsets| offsets.sort_unstable());
        Variables {
            options,
            interface,
            arrays: vec![None; interface.arrays.len()],
            buffers: FxHashMap::default(),
            block_words,
            others: FxHashMap::default(),
            workgroup_variables: Vec::new(),
        }
    }

    /// If the array belongs to one function: its type, for that function to declare.
    pub fn function_array(&self, writer: &mut Writer, index: u32) -> Option<Id> {
        let Array { object, element } = self.interface.arrays[index as usize];
        matches!(self.interface.homes.get(&object), Some(Home::Function))
            .then(|| array_type(writer, element, length(&self.interface.objects[object], element)))
    }

    pub fn array(&mut self, writer: &mut Writer, index: u32) -> Variable {
        if let Some(variable) = self.arrays[index as usize] {
            return variable;
        }
        let Array { object: id, element } = self.interface.arrays[index as usize];
        let object = &self.interface.objects[id];
        let variable = match (self.interface.homes.get(&id), &object.bytes) {
            (Some(&Home::Descriptor(binding, sharing)), _) => *self
                .buffers
                .entry((binding, element, sharing, object.storage))
                .or_insert_with(|| buffer(writer, self.options, object.storage, binding, element, sharing)),
            (Some(&Home::Specialised(length)), _) => {
                let (length, element) =
                    (specialised_length(writer, length, element.size(0)), writer.ty(element));
                let ty = writer.shared_type(Op::TypeArray, &[element, length]);
                declare(writer, StorageClass::Workgroup, ty, element, None)
            }
            (_, Some(bytes)) => table(writer, element, length(object, element), bytes),
            _ => {
                let class = if object.storage == Storage::Workgroup {
                    StorageClass::Workgroup
                } else {
                    StorageClass::Private
                };
                let (ty, element) =
                    (array_type(writer, element, length(object, element)), writer.ty(element));
                declare(writer, class, ty, element, None)
            }
        };
        if self.interface.is_workgroup_variable(id) {
            self.workgroup_variables
                .push(WorkgroupVariable { variable: variable.id, size: object.size.unwrap_or(0) });
        }
        if self.options.output.debug_info && !object.name.is_empty() {
            writer.names.push_text(Op::Name, &[variable.id], object.name.as_bytes(), &[]);
        }
        *self.arrays[index as usize].insert(variable)
    }

    /// For an array at an address: the types of a pointer to it and of a pointer to an element.
    pub fn addressed_array(&self, writer: &mut Writer, index: u32) -> (Id, Id) {
        let Array { object, element } = self.interface.arrays[index as usize];
        let sharing = match self.interface.homes.get(&object) {
            Some(&Home::Address(sharing)) => sharing,
            _ => Sharing::default(),
        };
        let decorations = [
            (sharing.unchanging, Decoration::NonWritable),
            (sharing.unchanging, Decoration::Restrict),
            (sharing.coherent, Decoration::Coherent),
        ];
        let (stride, element) = (element.size(0), writer.ty(element));
        let key = [element, sharing.unchanging.into(), sharing.coherent.into()];
        let block = writer.once(Op::TypeRuntimeArray, &key, |writer| {
            let array = writer.new_type(Op::TypeRuntimeArray, &[element]);
            writer.decorate(array, Decoration::ArrayStride, &[stride]);
            let block = block_type(writer, &[array], &[0]);
            for (_, decoration) in decorations.into_iter().filter(|&(applies, _)| applies) {
                writer.decorate_member(block, 0, decoration, &[]);
            }
            block
        });
        let class = StorageClass::PhysicalStorageBuffer;
        (writer.pointer(class, block), writer.pointer(class, element))
    }

    /// A block, and the member at `offset`.
    pub fn word(&mut self, writer: &mut Writer, block: Block, offset: u32) -> (Variable, u32) {
        let offsets = &self.block_words[&block];
        let variable = *self.others.entry(Bound::Word(block, 0)).or_insert_with(|| {
            let word = writer.ty(Type::I32);
            let ty = block_type(writer, &vec![word; offsets.len()], offsets);
            let (class, argument) = match block {
                Block::Push(_) => (StorageClass::PushConstant, None),
                Block::Uniform(argument) => (StorageClass::Uniform, Some(argument)),
                Block::Storage(argument) => (StorageClass::StorageBuffer, Some(argument)),
            };
            let variable = declare(writer, class, ty, word, None);
            if let Some(argument) = argument {
                bind(writer, variable, self.interface.bindings.arguments[&argument]);
            }
            variable
        });
        (variable, offsets.partition_point(|&other| other < offset) as u32)
    }

    pub fn built_in(&mut self, writer: &mut Writer, built_in: BuiltIn, is_vector: bool) -> Variable {
        *self.others.entry(Bound::BuiltIn(built_in, None)).or_insert_with(|| {
            let (ty, word) =
                (writer.ty(Type::I32.with_lanes(if is_vector { 3 } else { 1 })), writer.ty(Type::I32));
            let variable = declare(writer, StorageClass::Input, ty, word, None);
            writer.decorate(variable.id, Decoration::BuiltIn, &[built_in as u32]);
            if !is_vector {
                writer.require(Capability::GroupNonUniform);
            }
            variable
        })
    }

    /// The variable of an image or a sampler.
    pub fn handle(&mut self, writer: &mut Writer, bound: Bound) -> Variable {
        let bindings = &self.interface.bindings;
        let of_argument = |argument: ArgumentId| bindings.arguments.get(&argument).copied();
        *self.others.entry(bound).or_insert_with(|| {
            let (ty, binding, access) = match bound {
                Bound::Image(argument, image, texel) => {
                    (image_type(writer, image, texel), of_argument(argument), image.access)
                }
                Bound::Sampler(argument) => {
                    (writer.shared_type(Op::TypeSampler, &[]), of_argument(argument), Access::ReadOnly)
                }
                _ => {
                    let literal = bindings
                        .literal_samplers
                        .iter()
                        .find(|literal| Bound::LiteralSampler(literal.mask) == bound);
                    (
                        writer.shared_type(Op::TypeSampler, &[]),
                        literal.map(|literal| literal.binding),
                        Access::ReadOnly,
                    )
                }
            };
            let variable = declare(writer, StorageClass::UniformConstant, ty, ty, None);
            binding.into_iter().for_each(|binding| bind(writer, variable, binding));
            match access {
                Access::ReadOnly => {}
                Access::WriteOnly => writer.decorate(variable.id, Decoration::NonReadable, &[]),
                Access::ReadWrite => writer.decorate(variable.id, Decoration::Coherent, &[]),
            }
            variable
        })
    }

    pub fn spec(&self, writer: &mut Writer, spec: Spec) -> Id {
        let ids = &self.interface.bindings.spec_constants;
        let (id, default) = match spec {
            Spec::LocalSize(axis) => (Some(axis.into()), 1),
            Spec::GlobalOffset(axis) => (ids.global_offset.map(|ids| ids[usize::from(axis)]), 0),
            Spec::WorkDim => (ids.work_dim, 3),
        };
        spec_constant(writer, id.unwrap_or_default(), default)
    }
}

fn length(object: &Object, element: Type) -> u32 {
    object.size.unwrap_or(0).div_ceil(element.size(0)).max(1)
}

fn array_type(writer: &mut Writer, element: Type, length: u32) -> Id {
    let operands = [writer.ty(element), writer.u32(length)];
    writer.shared_type(Op::TypeArray, &operands)
}

fn declare(
    writer: &mut Writer,
    class: StorageClass,
    ty: Id,
    element: Id,
    initialiser: Option<Id>,
) -> Variable {
    let pointer = writer.pointer(class, ty);
    let operands: Vec<u32> = [class as u32].into_iter().chain(initialiser).collect();
    Variable { id: writer.new_value(Op::Variable, pointer, &operands), class, element, row_length: None }
}

fn bind(writer: &mut Writer, variable: Variable, binding: Binding) {
    writer.decorate(variable.id, Decoration::DescriptorSet, &[binding.set]);
    writer.decorate(variable.id, Decoration::Binding, &[binding.binding]);
}

pub(super) fn block_type(writer: &mut Writer, members: &[Id], offsets: &[u32]) -> Id {
    let ty = writer.new_type(Op::TypeStruct, members);
    writer.decorate(ty, Decoration::Block, &[]);
    for (member, &offset) in (0..).zip(offsets) {
        writer.decorate_member(ty, member, Decoration::Offset, &[offset]);
    }
    ty
}

/// A uniform buffer is rows of four words, which suits every layout rule.
fn buffer(
    writer: &mut Writer,
    options: &Options,
    storage: Storage,
    binding: Binding,
    element: Type,
    sharing: Sharing,
) -> Variable {
    let is_uniform = storage == Storage::Uniform;
    let row = if is_uniform { element.with_lanes(4) } else { element };
    let row_type = writer.ty(row);
    let ty = writer.once(Op::TypeRuntimeArray, &[row_type, is_uniform.into()], |writer| {
        let array = if is_uniform {
            let length = writer.u32((options.device.max_uniform_buffer_size / 16).max(1));
            writer.new_type(Op::TypeArray, &[row_type, length])
        } else {
            writer.new_type(Op::TypeRuntimeArray, &[row_type])
        };
        writer.decorate(array, Decoration::ArrayStride, &[row.size(0)]);
        block_type(writer, &[array], &[0])
    });
    let class = if is_uniform { StorageClass::Uniform } else { StorageClass::StorageBuffer };
    let element = writer.ty(element);
    let variable =
        Variable { row_length: is_uniform.then_some(4), ..declare(writer, class, ty, element, None) };
    bind(writer, variable, binding);
    let decorations = [
        (sharing.unchanging, Decoration::NonWritable),
        (sharing.coherent, Decoration::Coherent),
        (sharing.aliased, Decoration::Aliased),
        (!sharing.aliased, Decoration::Restrict),
    ];
    for (_, decoration) in decorations.into_iter().filter(|&(applies, _)| applies && !is_uniform) {
        writer.decorate(variable.id, decoration, &[]);
    }
    variable
}

/// A private array that starts with `bytes`.
fn table(writer: &mut Writer, element: Type, length: u32, bytes: &[u8]) -> Variable {
    let row_length = if length > ROW_LENGTH { ROW_LENGTH } else { length };
    let row_type = array_type(writer, element, row_length);
    let (size, lane_size) = (element.size(0) as usize, element.element().size(0) as usize);
    let rows: Vec<Id> = (0..length.div_ceil(row_length))
        .map(|row| {
            let start = (row * row_length) as usize * size;
            let Some(bytes) = bytes.get(start..).filter(|bytes| !bytes.is_empty()) else {
                return writer.shared_value(Op::ConstantNull, &[row_type]);
            };
            let lanes = |index| {
                (0..size / lane_size).map(move |lane| pack(bytes, index * size + lane * lane_size, lane_size))
            };
            let elements: Vec<Id> =
                (0..row_length as usize).map(|index| writer.lanes(element, lanes(index))).collect();
            writer.new_value(Op::ConstantComposite, row_type, &elements)
        })
        .collect();
    let element = writer.ty(element);
    if let [only] = rows[..] {
        return declare(writer, StorageClass::Private, row_type, element, Some(only));
    }
    let count = writer.u32(rows.len() as u32);
    let ty = writer.shared_type(Op::TypeArray, &[row_type, count]);
    let value = writer.new_value(Op::ConstantComposite, ty, &rows);
    Variable {
        row_length: Some(ROW_LENGTH),
        ..declare(writer, StorageClass::Private, ty, element, Some(value))
    }
}

fn spec_constant(writer: &mut Writer, id: u32, default: u32) -> Id {
    writer.once(Op::SpecConstant, &[id], |writer| {
        let word = writer.ty(Type::I32);
        let constant = writer.new_value(Op::SpecConstant, word, &[default]);
        writer.decorate(constant, Decoration::SpecId, &[id]);
        constant
    })
}

/// The host counts in the source's element size, and the array may have elements of another.
fn specialised_length(writer: &mut Writer, length: Length, size: u32) -> Id {
    let (count, source_size) = (spec_constant(writer, length.spec_id, 1), length.element_size);
    let rounding = if length.is_inferred { size.max(source_size) } else { size } - 1;
    let steps = match source_size.is_multiple_of(size) && rounding < size {
        true => vec![(Op::IMul, source_size / size)],
        false => vec![(Op::IMul, source_size), (Op::IAdd, rounding), (Op::UDiv, size)],
    };
    steps.into_iter().filter(|&step| step != (Op::IMul, 1)).fold(count, |value, (op, operand)| {
        let words = [writer.ty(Type::I32), op as u32, value, writer.u32(operand)];
        writer.shared_value(Op::SpecConstantOp, &words)
    })
}

pub(super) fn signed_type(writer: &mut Writer) -> Id {
    writer.shared_type(Op::TypeInt, &[32, 1])
}

fn image_type(writer: &mut Writer, image: Image, texel: Texel) -> Id {
    let sampled = image.access == Access::ReadOnly;
    let (dim, capabilities) = match (image.kind, image.kind.dimensions()) {
        (ImageKind::D1Buffer, _) => {
            (Dim::DimBuffer, Some([Capability::ImageBuffer, Capability::SampledBuffer]))
        }
        (_, 1) => (Dim::Dim1D, Some([Capability::Image1D, Capability::Sampled1D])),
        (_, 2) => (Dim::Dim2D, None),
        _ => (Dim::Dim3D, None),
    };
    capabilities.into_iter().for_each(|choices| writer.require(choices[usize::from(sampled)]));
    let texel = match texel {
        Texel::Float => writer.ty(Type::F32),
        Texel::Signed => signed_type(writer),
        Texel::Unsigned => writer.ty(Type::I32),
    };
    let (arrayed, usage) = (image.kind.is_array().into(), if sampled { 1 } else { 2 });
    writer.shared_type(
        Op::TypeImage,
        &[texel, dim as u32, 0, arrayed, 0, usage, spirv::ImageFormat::Unknown as u32],
    )
}
