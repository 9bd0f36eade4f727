//! Gives the kernel an entry function with no parameters, and lowers work-item facts and the builtins that remain.
//!
//! Assumes that every call has been inlined.

use spiracl_ir::BinaryOp::{Add, Mul, UDiv};
use spiracl_ir::{
    ArgumentKind, Builder, Function, Input, KernelArgument, Module, Op, Rewriter, SourceType, Space, Type,
    Value,
};
use spiracl_memory::{Object, Objects, Storage};
use spiracl_options::Options;
use spiracl_source::{Diagnostic, Loc};

use super::{DISPATCH, Interface, image};
use crate::operation::{Dx, Operations};
use crate::{Content, Fact, select, unsupported};

const DEFAULT_GROUP_SIZE: [u32; 3] = [64, 1, 1];
const MAX_GROUP_SIZE: [u32; 3] = [1024, 1024, 64];
const MAX_THREADS: u32 = 1024;
const MAX_CONSTANTS: u32 = 65_536;
const MAX_ARGUMENTS: usize = 1024;

fn fits(size: &[u32; 3]) -> bool {
    size.iter().zip(MAX_GROUP_SIZE).all(|(&size, most)| (1..=most).contains(&size))
        && size.iter().product::<u32>() <= MAX_THREADS
}

impl Interface {
    pub fn bind(
        module: &mut Module,
        options: &Options,
        operations: Operations,
    ) -> Result<Interface, Diagnostic> {
        let kernel = &module.kernels[0];
        let body = &module[kernel.function];
        let hint = kernel.group_size_hint.filter(fits);
        let group_size =
            kernel.required_group_size.or(options.directx.local_size).or(hint).unwrap_or(DEFAULT_GROUP_SIZE);
        if !fits(&group_size) {
            return Err(unsupported(body.loc, &format!("work-groups of {group_size:?}"))
                .with_help(format!("a group has at most {MAX_THREADS} threads, and 64 along z")));
        }
        if kernel.arguments.len() > MAX_ARGUMENTS {
            return Err(unsupported(body.loc, &format!("a kernel of more than {MAX_ARGUMENTS} arguments")));
        }
        let (objects, constants) = (Objects::default(), DISPATCH.to_vec());
        let mut interface = Interface {
            operations,
            objects,
            group_size,
            handles: Vec::new(),
            texels: image::texels(body),
            constants,
            contents: Vec::new(),
        };

        let mut b = Builder::new(Function::new(kernel.name.clone(), Vec::new(), Type::VOID, body.loc));
        b.reserve_like(body);
        let mut rewriter = Rewriter::new(body);
        for (ordinal, argument) in (0..).zip(&kernel.arguments) {
            b.loc = argument.loc;
            let value = interface.argument(&mut b, ordinal, argument, module.pointer_bits)?;
            rewriter.set(Value::inst(ordinal as usize), value);
        }
        for (at, inst) in body.iter() {
            (b.loc, b.math) = (inst.loc, inst.math);
            match inst.op {
                Op::Input(input) => rewriter.set(at, interface.input(&mut b, input)),
                Op::Builtin(overload) if b.is_reachable() => {
                    let operands = rewriter.operands(&mut b, inst);
                    let value = match overload.image() {
                        Some(call) => interface.image(&mut b, call, body, inst, &operands)?,
                        None => select::intrinsic(&mut b, operations, overload, &operands),
                    };
                    rewriter.set(at, value);
                }
                _ => rewriter.copy(&mut b, at),
            }
        }
        interface.check_constants(body.loc)?;
        let id = kernel.function;
        module[id] = b.finish();
        Ok(interface)
    }

    fn check_constants(&self, loc: Loc) -> Result<(), Diagnostic> {
        if self.constants_end() > MAX_CONSTANTS {
            return Err(unsupported(
                loc,
                &format!("more than {MAX_CONSTANTS} bytes of arguments passed by value"),
            ));
        }
        Ok(())
    }

    fn argument(
        &mut self,
        b: &mut Builder,
        ordinal: u32,
        argument: &KernelArgument,
        pointer_bits: u32,
    ) -> Result<Value, Diagnostic> {
        Ok(match &argument.kind {
            ArgumentKind::Pipe(_) => return Err(unsupported(argument.loc, "a pipe")),
            &ArgumentKind::Pointer(space, _) => {
                let storage = if space == Space::Local { Storage::Workgroup } else { Storage::Buffer };
                let object = Object::new(storage, space, None, argument.loc);
                let object =
                    self.objects.add(Object { name: argument.name.clone(), kernel: Some(0), ..object });
                self.contents.push((object, Content::Argument(ordinal)));
                b.emit(Op::Bound(object.0), Type::ptr(space), &[])
            }
            ArgumentKind::Data(ty) => {
                let (size, align) = (ty.size(pointer_bits), ty.align(pointer_bits));
                let offset = self.constant(Fact::Argument(ordinal), size, align);
                self.check_constants(argument.loc)?;
                let mut word = |b: &mut Builder, offset| self.word(b, offset);
                match *ty {
                    SourceType::Plain { ty, .. } => spiracl_memory::read_words(b, offset, ty, &mut word),
                    _ => spiracl_memory::copy_words(b, offset, size, align, &mut word),
                }
            }
            // Image builtins look at the old operand instead.
            ArgumentKind::Image(_) | ArgumentKind::Sampler => b.undefined(Type::I32),
        })
    }

    fn input(&mut self, b: &mut Builder, input: Input) -> Value {
        let operations = self.operations;
        let along = |b: &mut Builder, op, axis: u8| {
            let axis = b.u32(axis.into());
            operations.pure(b, op, Type::I32, &[axis])
        };
        match input {
            Input::GlobalId(axis) => {
                let (id, offset) = (along(b, Dx::ThreadId, axis), self.fact(b, Fact::GlobalOffset, axis));
                b.binary(Add, id, offset)
            }
            Input::LocalId(axis) => along(b, Dx::ThreadIdInGroup, axis),
            Input::GroupId(axis) => along(b, Dx::GroupId, axis),
            Input::GlobalSize(axis) => {
                let groups = self.fact(b, Fact::GroupCount, axis);
                b.binary_with(Mul, groups, self.group_size[usize::from(axis)].into())
            }
            Input::LocalSize(axis) | Input::EnqueuedLocalSize(axis) => {
                b.u32(self.group_size[usize::from(axis)])
            }
            Input::NumGroups(axis) => self.fact(b, Fact::GroupCount, axis),
            Input::GlobalOffset(axis) => self.fact(b, Fact::GlobalOffset, axis),
            Input::WorkDim => self.fact(b, Fact::WorkDim, 0),
            Input::SubgroupMaxSize => operations.pure(b, Dx::WaveLaneCount, Type::I32, &[]),
            Input::SubgroupLocalId => operations.pure(b, Dx::WaveLaneIndex, Type::I32, &[]),
            Input::SubgroupId => {
                let thread = operations.pure(b, Dx::FlattenedThreadId, Type::I32, &[]);
                let width = self.input(b, Input::SubgroupMaxSize);
                b.binary(UDiv, thread, width)
            }
            Input::NumSubgroups => {
                let (last, width) = (
                    b.u32(self.group_size.iter().product::<u32>() - 1),
                    self.input(b, Input::SubgroupMaxSize),
                );
                let last = b.binary(UDiv, last, width);
                b.binary_with(Add, last, 1)
            }
        }
    }
}
