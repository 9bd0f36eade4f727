//! Settles what the finished function needs: its registers, its arrays and its shader model.

use rustc_hash::FxHashMap;
use spiracl_ir::{Function, Module, Op, Scalar, Space, Type, Value};
use spiracl_memory::{Array, Lowered, Object, ObjectId, Objects, Storage};
use spiracl_options::{Options, ShaderModel};
use spiracl_reflection::PrintfString;
use spiracl_source::{Diagnostic, Loc};

use super::variables::MAX_DATA;
use super::{Interface, ROW, resource};
use crate::{Argument, Class, Content, Description, Resource, Shape, unsupported};

const MAX_GROUP_SHARED: u32 = 32_768;
/// What every device at feature level 11.1 gives a shader.
const MAX_REGISTERS: [(Class, usize, &str); 3] = [
    (Class::Srv, 128, "read-only images and constant buffers"),
    (Class::Uav, 64, "global buffers and writable images"),
    (Class::Sampler, 16, "samplers that filter"),
];

/// Where an array of the IR is.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// In this resource.
    Buffer(usize),
    /// In the shader, with this many bytes.
    Own(ObjectId, u32),
}

/// What a resource's declaration says besides the description.
#[derive(Clone, Copy, Default)]
pub(crate) struct ResourceUse {
    pub is_volatile: bool,
    pub has_wide_atomics: bool,
}

pub(crate) struct Shader {
    pub description: Description,
    pub model: ShaderModel,
    pub wave_size: Option<u32>,
    pub objects: Objects,
    /// One for each resource.
    pub uses: Vec<ResourceUse>,
    /// The resource of each `Op::Bound` in use.
    pub handles: FxHashMap<u32, usize>,
    /// The element type and the home of each `Op::Element` in use.
    pub arrays: FxHashMap<u32, (Type, Home)>,
}

/// What the function names a resource by.
#[derive(Clone, Copy, PartialEq)]
enum Name {
    Handle(u32),
    Object(ObjectId),
}

impl Interface {
    pub fn finish(self, module: &Module, options: &Options, memory: &Lowered) -> Result<Shader, Diagnostic> {
        let kernel = &module.kernels[0];
        let function = &module[kernel.function];
        refuse_endless_loops(function)?;
        let (mut handles, mut arrays) = (Vec::new(), Vec::new());
        for inst in function.insts() {
            match inst.op {
                Op::Bound(index) => handles.push(index),
                Op::Element(index) => arrays.push(index),
                _ => {}
            }
        }
        for used in [&mut handles, &mut arrays] {
            used.sort_unstable();
            used.dedup();
        }
        let mut objects: Vec<_> = arrays.iter().map(|&index| memory.arrays[index as usize].object).collect();
        objects.sort_unstable();
        objects.dedup();

        let (names, resources): (Vec<_>, Vec<_>) =
            self.registers(&handles, &objects, function.loc)?.into_iter().unzip();
        let position = |name| names.iter().position(|&known| known == name);
        let local_size = self.local_share(&objects)?;
        let home = |index: u32| {
            let Array { object, element } = memory.arrays[index as usize];
            let own = || Home::Own(object, self.objects[object].size.unwrap_or(local_size));
            (index, (element, position(Name::Object(object)).map_or_else(own, Home::Buffer)))
        };
        let arrays: FxHashMap<_, _> = arrays.into_iter().map(home).collect();
        let handles =
            handles.into_iter().filter_map(|index| Some((index, position(Name::Handle(index))?))).collect();
        let is_volatile =
            |name: &Name| matches!(name, Name::Object(object) if memory.usage[object.index()].volatile);
        let mut uses: Vec<_> = names
            .iter()
            .map(|name| ResourceUse { is_volatile: is_volatile(name), has_wide_atomics: false })
            .collect();
        for (_, array) in wide_atomics(function) {
            if let (_, Home::Buffer(resource)) = arrays[&array] {
                uses[resource].has_wide_atomics = true;
            }
        }

        let argument = |(ordinal, argument): (u32, &spiracl_ir::KernelArgument)| {
            let object = self
                .contents
                .iter()
                .find(|(_, content)| *content == Content::Argument(ordinal))
                .map(|&(object, _)| object);
            let usage = object.map(|object| &memory.usage[object.index()]);
            let is_local = object.is_some_and(|object| self.objects[object].space == Space::Local);
            Argument {
                name: argument.name.clone(),
                type_name: argument.type_name.clone(),
                local_size: is_local.then_some(local_size),
                observed: usage.is_some_and(|usage| usage.observed),
                max_size: memory.offset_limits[0]
                    .filter(|_| !is_local && usage.is_some_and(|usage| usage.escapes)),
            }
        };
        let strings = (0..).zip(&module.printf_formats).map(|(id, format)| PrintfString {
            id,
            text: format.format.clone().into(),
            argument_sizes: format.argument_sizes.clone(),
        });
        let model = shader_model(function, kernel.required_subgroup_size, options)?;
        let description = Description {
            kernel: kernel.name.clone(),
            shader_model: model.to_string(),
            group_size: self.group_size,
            arguments: (0..).zip(&kernel.arguments).map(argument).collect(),
            resources,
            constants: self.constants,
            printf_strings: strings.collect(),
        };
        Ok(Shader {
            description,
            model,
            wave_size: kernel.required_subgroup_size,
            objects: self.objects,
            uses,
            handles,
            arrays,
        })
    }

    /// The resources in use, by class and then in the order of the arguments.
    fn registers(
        &self,
        handles: &[u32],
        objects: &[ObjectId],
        loc: Loc,
    ) -> Result<Vec<(Name, Resource)>, Diagnostic> {
        let mut all: Vec<_> = handles
            .iter()
            .map(|&index| (Name::Handle(index), self.handles[index as usize].clone()))
            .collect();
        for (id, content) in self.contents.iter().filter(|(id, _)| objects.binary_search(id).is_ok()) {
            let object = &self.objects[*id];
            let class = match object.space {
                Space::Local => continue,
                Space::Constant => Class::Srv,
                _ => Class::Uav,
            };
            let data = object.bytes.clone();
            let content = data.map_or_else(|| content.clone(), |data| Content::ProgramVariables { data });
            all.push((Name::Object(*id), resource(class, Shape::RawBuffer, None, content)));
        }
        all.sort_by_key(|(_, resource)| match resource.content {
            Content::Argument(ordinal) => (resource.class, ordinal, resource.texel),
            _ => (resource.class, u32::MAX, None),
        });
        let mut counts = [0; 4];
        for (_, resource) in &mut all {
            resource.register = counts[resource.class as usize];
            counts[resource.class as usize] += 1;
            if let Content::Constants { size } = &mut resource.content {
                *size = self.constants_end().next_multiple_of(ROW);
            }
        }
        match MAX_REGISTERS.into_iter().find(|&(class, most, _)| counts[class as usize] as usize > most) {
            Some((_, most, what)) => {
                Err(unsupported(loc, &format!("a kernel that uses more than {most} {what}")))
            }
            None => Ok(all),
        }
    }

    /// The bytes that each `local` argument gets. Refuses arrays that are too large.
    fn local_share(&self, used: &[ObjectId]) -> Result<u32, Diagnostic> {
        // No element is larger, so every array is a whole number of them.
        const GRAIN: u32 = 32;
        let (mut left, mut arguments) = (MAX_GROUP_SHARED, Vec::new());
        let too_much = |loc| unsupported(loc, &format!("more than {MAX_GROUP_SHARED} bytes of local memory"));
        for &Object { storage, size, loc, .. } in used.iter().map(|&id| &self.objects[id]) {
            match (storage, size) {
                (Storage::Workgroup, Some(size)) => {
                    left = left
                        .checked_sub(size.clamp(1, MAX_GROUP_SHARED + 1).next_multiple_of(8))
                        .ok_or_else(|| too_much(loc))?;
                }
                (Storage::Workgroup, None) => arguments.push(loc),
                (Storage::Private, Some(size)) if size as usize > MAX_DATA => {
                    return Err(unsupported(loc, &format!("a variable of more than {MAX_DATA} bytes")));
                }
                _ => {}
            }
        }
        let share = left / arguments.len().max(1) as u32 / GRAIN * GRAIN;
        arguments.first().filter(|_| share == 0).map_or(Ok(share), |&loc| Err(too_much(loc)))
    }
}

/// The place and the array of each atomic operation on 64 bits.
fn wide_atomics(function: &Function) -> impl Iterator<Item = (Loc, u32)> {
    function.insts().iter().filter(|inst| matches!(inst.op, Op::Raw { .. })).filter_map(|inst| {
        let operands = function.operands(inst);
        let (Op::Element(array), _) = function.definition(*operands.first()?)? else { return None };
        (inst.ty == Type::I64 || function.ty(*operands.last()?) == Type::I64).then_some((inst.loc, array))
    })
}

/// The one that was asked for, or else the lowest that serves.
fn shader_model(
    function: &Function,
    wave_size: Option<u32>,
    options: &Options,
) -> Result<ShaderModel, Diagnostic> {
    if wave_size.is_some_and(|size| !size.is_power_of_two() || !(4..=128).contains(&size)) {
        return Err(unsupported(function.loc, "a sub-group size that is not a power of two from 4 to 128"));
    }
    let is_narrow = |ty: Type| matches!(ty.scalar, Scalar::F16 | Scalar::I16);
    let mut narrow = function.insts().iter().filter(|inst| {
        is_narrow(inst.ty) || function.operands(inst).iter().any(|&value| is_narrow(function.ty(value)))
    });
    let needs = [
        (ShaderModel::V6_6, "a 64-bit atomic", wide_atomics(function).next().map(|(loc, _)| loc)),
        (ShaderModel::V6_6, "a required sub-group size", wave_size.map(|_| function.loc)),
        (ShaderModel::V6_2, "half", narrow.next().map(|inst| inst.loc)),
        (ShaderModel::V6_2, "float denormals", (!options.may_flush_denormals()).then_some(function.loc)),
    ];
    let highest = needs.into_iter().find_map(|(model, what, loc)| Some((model, what, loc?)));
    match (options.directx.shader_model, highest) {
        (Some(chosen), Some((model, what, loc))) if chosen < model => {
            Err(unsupported(loc, &format!("{what} in shader model {chosen}"))
                .with_help(format!("that needs --shader-model {model}")))
        }
        (chosen, _) => Ok(chosen.or(highest.map(|(model, ..)| model)).unwrap_or(ShaderModel::V6_0)),
    }
}

/// DXIL's validator wants a way out of every loop.
fn refuse_endless_loops(function: &Function) -> Result<(), Diagnostic> {
    // Each open loop, and the earliest construct that a jump in it leaves. A return leaves them all.
    let mut loops: Vec<(Value, usize)> = Vec::new();
    for (at, inst) in function.iter() {
        let left = match inst.op {
            Op::Loop(_) => {
                loops.push((at, usize::MAX));
                continue;
            }
            Op::Exit(label) => label.index(),
            Op::Continue(label) => label.index() + 1,
            Op::Return | Op::Unreachable => 0,
            Op::End(label) => match loops.pop_if(|(open, _)| *open == label) {
                Some((_, left)) if left > label.index() => {
                    return Err(unsupported(inst.loc, "a loop that never ends"));
                }
                Some((_, left)) => left,
                None => continue,
            },
            _ => continue,
        };
        loops.last_mut().into_iter().for_each(|(_, earliest)| *earliest = left.min(*earliest));
    }
    Ok(())
}
