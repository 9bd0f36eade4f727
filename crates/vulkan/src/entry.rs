//! Gives each kernel an entry function with no parameters, which reads its arguments from where the
//! host puts them. Lowers work-item facts and image builtins on the way.
//!
//! Assumes that every image or sampler operand is a kernel's own argument or a constant.

use crate::bound::{ArgumentId, Bound, BoundTable};
use crate::image::{Images, accessed_texel};
use crate::inputs::Inputs;
use crate::interface::{ArgumentData, DataLayout};
use crate::{Assumptions, BufferFact, Launch};
use rustc_hash::FxHashMap;
use spiracl_ir::{
    ArgumentKind, Builder, Function, Inlining, KernelArgument, Module, Op, Rewriter, SourceType, Space, Type,
    Value,
};
use spiracl_memory::{Object, ObjectId, Objects, Storage};
use spiracl_opt::BoundFacts;
use spiracl_options::Options;
use spiracl_source::Diagnostic;

/// What the entry functions read.
#[derive(Default)]
pub(crate) struct Entries {
    pub bound: BoundTable,
    pub objects: Objects,
    /// Where the host puts the address of each argument that is an object and has no descriptor.
    pub addresses: FxHashMap<ObjectId, ArgumentData>,
    pub facts: BoundFacts,
    /// For each kernel and parameter.
    pub arguments: Vec<Vec<BoundArgument>>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BoundArgument {
    /// The kernel's body names it.
    pub used: bool,
    /// An image whose reads and writes, if it has any, do not settle its type.
    pub needs_format: bool,
    /// For a pointer, unless it is a plain device address.
    pub object: Option<ObjectId>,
}

pub(crate) fn bind_arguments(
    module: &mut Module,
    options: &Options,
    launch: &Launch,
    layout: &DataLayout,
) -> Result<Entries, Diagnostic> {
    let mut binder = Binder {
        entries: Entries::default(),
        options,
        launch,
        layout,
        inputs: Inputs::new(module, options, layout),
    };
    let mut is_called = vec![false; module.functions.len()];
    for inst in module.functions.iter().flat_map(Function::insts) {
        if let Op::Call(callee) = inst.op {
            is_called[callee.index()] = true;
        }
    }
    for kernel in 0..module.kernels.len() {
        let id = module.kernels[kernel].function;
        let declaration = module[id].declaration();
        let body = std::mem::replace(&mut module[id], declaration);
        let entry = binder.entry(module, kernel, &body)?;
        if is_called[id.index()] {
            module[id] = body;
        }
        module.kernels[kernel].function = module.add_function(entry);
    }
    for function in &mut module.functions {
        if function.insts().iter().any(|inst| matches!(inst.op, Op::Input(_))) {
            *function = Rewriter::rebuild(function, |_, b, _, inst| match inst.op {
                Op::Input(input) => Some(binder.inputs.read(b, &mut binder.entries.bound, input, None)),
                _ => None,
            });
        }
    }
    Ok(binder.entries)
}

struct Binder<'a> {
    entries: Entries,
    options: &'a Options,
    launch: &'a Launch,
    layout: &'a DataLayout,
    inputs: Inputs<'a>,
}

impl Binder<'_> {
    fn entry(&mut self, module: &mut Module, kernel: usize, body: &Function) -> Result<Function, Diagnostic> {
        let mut declaration =
            Function::new(module.kernels[kernel].name.clone(), Vec::new(), Type::VOID, body.loc);
        declaration.inlining = Inlining::Never;
        declaration.numbered = body.numbered;
        let mut b = Builder::new(declaration);
        b.reserve_like(body);
        self.inputs.start_kernel(&mut b, kernel);

        let arguments = &module.kernels[kernel].arguments;
        let mut bound = self.declare(kernel, arguments)?;
        for operand in
            body.insts().iter().flat_map(|inst| body.operands(inst)).filter(|value| !value.is_constant())
        {
            if let Some(argument) = bound.get_mut(operand.index()) {
                argument.used = true;
            }
        }
        for (ordinal, (argument, bound)) in arguments.iter().zip(&mut bound).enumerate() {
            let is_image = matches!(argument.kind, ArgumentKind::Image(_));
            let is_open = || argument.has_signless_texels || accessed_texel(body, ordinal).is_none();
            bound.needs_format = is_image && bound.used && is_open();
        }
        let mut rewriter = Rewriter::new(body);
        for (ordinal, argument) in arguments.iter().enumerate().filter(|&(ordinal, _)| bound[ordinal].used) {
            b.loc = argument.loc;
            let id = ArgumentId { kernel, ordinal };
            let value = self.argument(&mut b, id, argument, &bound, module.pointer_bits);
            rewriter.set(Value::inst(ordinal), value);
        }
        self.entries.arguments.push(bound);

        for (at, inst) in body.iter() {
            (b.loc, b.math) = (inst.loc, inst.math);
            let table = &mut self.entries.bound;
            match inst.op {
                Op::Input(input) => rewriter.set(at, self.inputs.read(&mut b, table, input, Some(kernel))),
                Op::Builtin(overload) if b.is_reachable() => {
                    let (options, layout) = (self.options, self.layout);
                    let operands = rewriter.operands(&mut b, inst);
                    let mut images =
                        Images { launch: self.launch, module, table, options, layout, kernel, body };
                    rewriter.set(at, images.lower(&mut b, overload, inst, &operands)?);
                }
                _ => rewriter.copy(&mut b, at),
            }
        }
        Ok(b.finish())
    }

    /// Makes an object for each pointer argument that is not an address.
    fn declare(
        &mut self,
        kernel: usize,
        arguments: &[KernelArgument],
    ) -> Result<Vec<BoundArgument>, Diagnostic> {
        let declare = |(ordinal, argument): (usize, &KernelArgument)| {
            let address = self.layout.kernels[kernel].arguments[ordinal];
            let (storage, space) = match argument.kind {
                ArgumentKind::Pipe(_) => return Err(Diagnostic::error(argument.loc, "Vulkan has no pipes")),
                ArgumentKind::Pointer(Space::Local, _) => (Storage::Workgroup, Space::Local),
                ArgumentKind::Pointer(space, _) if address.is_some() => {
                    if !Assumptions::holds(self.launch.assumptions.compact, ordinal) {
                        return Ok(BoundArgument::default());
                    }
                    (Storage::Buffer, space)
                }
                ArgumentKind::Pointer(Space::Constant, _)
                    if self.options.interface.constant_arguments_in_uniform_buffers =>
                {
                    (Storage::Uniform, Space::Constant)
                }
                ArgumentKind::Pointer(space, _) => (Storage::Buffer, space),
                _ => return Ok(BoundArgument::default()),
            };
            let object = Object::new(storage, space, None, argument.loc);
            let object = Object {
                name: argument.name.clone(),
                kernel: Some(kernel),
                by_address: address.is_some(),
                ..object
            };
            let id = self.entries.objects.add(object);
            self.entries.addresses.extend(address.map(|address| (id, address)));
            self.entries.facts.add_object(id.0, argument.is_restrict || space == Space::Local);
            Ok(BoundArgument { object: Some(id), ..BoundArgument::default() })
        };
        arguments.iter().enumerate().map(declare).collect()
    }

    fn argument(
        &mut self,
        b: &mut Builder,
        id: ArgumentId,
        argument: &KernelArgument,
        bound: &[BoundArgument],
        pointer_bits: u32,
    ) -> Value {
        let data = self.layout.kernels[id.kernel].arguments[id.ordinal];
        match (&argument.kind, data, bound[id.ordinal].object) {
            (&ArgumentKind::Pointer(space, _), Some(data), None) => {
                let address = self.entries.bound.read_data(b, data.block, data.span.offset, Type::I64);
                let memory = b.emit(Op::Bound(ObjectId::DEVICE.0), Type::ptr(space), &[]);
                b.ptr_add(memory, address, 1)
            }
            (&ArgumentKind::Pointer(space, _), _, Some(own)) => {
                let fact = self.launch.buffers.iter().find(|(ordinal, _)| *ordinal as usize == id.ordinal);
                let (object, offset) = match fact {
                    Some((_, BufferFact::Null)) => return b.zero(Type::ptr(space)),
                    Some(&(_, BufferFact::Within { ordinal, offset })) => {
                        let other = bound.get(ordinal as usize).and_then(|other| other.object);
                        let other = other.filter(|&other| self.entries.objects[other].space == space);
                        other.map_or((own, 0), |other| (other, offset))
                    }
                    _ => (own, 0),
                };
                let start = b.emit(Op::Bound(object.0), Type::ptr(space), &[]);
                b.ptr_offset(start, offset.into())
            }
            (&ArgumentKind::Data(SourceType::Plain { ty, .. }), Some(data), _) => {
                if Assumptions::holds(self.launch.assumptions.multiples, id.ordinal)
                    && matches!(ty, Type::I32 | Type::I64)
                {
                    let word = self.entries.bound.id(Bound::Word(data.block, data.span.offset));
                    self.entries.facts.add_multiple(word, Assumptions::MULTIPLE);
                }
                self.entries.bound.read_data(b, data.block, data.span.offset, ty)
            }
            (ArgumentKind::Data(ty), Some(data), _) => {
                let mut word = |b: &mut Builder, at| self.entries.bound.read(b, Bound::Word(data.block, at));
                spiracl_memory::copy_words(
                    b,
                    data.span.offset,
                    data.span.size,
                    ty.align(pointer_bits),
                    &mut word,
                )
            }
            // Image builtins look at the old operand instead.
            _ => b.undefined(Type::I32),
        }
    }
}
