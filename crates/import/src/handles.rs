//! Gives images, samplers, events and pipes their own types, in a module that has them as plain pointers.
//!
//! Clang wrote them so before version 17. What they are shows only in the names of builtins and in the
//! metadata of kernels. So pointers that flow into one another, through phis, selects, calls and variables, are
//! joined into classes, and a class takes the type that any of its members is known to have.

use rustc_hash::FxHashMap;
use spiracl_builtins::names::Scheme;
use spiracl_builtins::{Access, Image, ImageKind, Ty};
use spiracl_llvm::model::{Constant, ConstantKind, Convention, Function, Module, Op, Type, TypeId, Value};
use spiracl_llvm::opencl::handle_type;

use crate::call::{ir_type, overloads_named};
use crate::kernel::argument_text;

/// How many steps lead from an address back to its variable, at most.
const MAX_STEPS: usize = 8;

/// What may be a handle. The numbers are a function's, and then a parameter's or an instruction's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Param(usize, u32),
    Result(usize),
    Inst(usize, u32),
    /// What is kept in the variable that the instruction makes.
    Contents(usize, u32),
}

#[derive(Default)]
struct Classes {
    parents: FxHashMap<Node, Node>,
}

impl Classes {
    fn root(&mut self, mut node: Node) -> Node {
        while let Some(&parent) = self.parents.get(&node) {
            let Some(&next) = self.parents.get(&parent) else { return parent };
            self.parents.insert(node, next);
            node = next;
        }
        node
    }

    fn join(&mut self, a: Node, b: Node) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents.insert(a, b);
        }
    }
}

fn is_pointer(module: &Module, ty: TypeId) -> bool {
    matches!(module.types[ty], Type::Pointer { .. })
}

/// What metadata says that a kernel's parameter is.
fn described_handle(module: &Module, kernel: &Function, index: usize) -> Option<Ty> {
    let text = |kind| argument_text(module, kernel, kind, index);
    let access =
        || Access::ALL.into_iter().find(|access| text("kernel_arg_access_qual") == Some(access.name()));
    match text("kernel_arg_base_type")? {
        _ if text("kernel_arg_type_qual").is_some_and(|words| words.contains("pipe")) => {
            Some(Ty::Pipe(access()?))
        }
        "sampler_t" => Some(Ty::Sampler),
        name => Some(Ty::Image(Image {
            kind: ImageKind::ALL.into_iter().find(|kind| kind.name() == name)?,
            access: access()?,
        })),
    }
}

/// The pointers that are known to be handles.
fn seeds(module: &Module, scheme: Scheme) -> Vec<(Node, Ty)> {
    let mut seeds = Vec::new();
    for (id, function) in module.functions.iter().enumerate() {
        let (result, params, _) = module.signature(function);
        let name = &*function.symbol.name;
        let (mut returned, mut taken) = (None, Vec::new());
        if function.convention == Convention::SpirKernel {
            taken = (0..params.len()).map(|index| described_handle(module, function, index)).collect();
        } else if name == "__translate_sampler_initializer" {
            returned = Some(Ty::Sampler);
        } else if !function.is_defined()
            && ["ocl_", "_pipe"].iter().any(|mark| name.contains(mark))
            && let Some(overload) = overloads_named(name, scheme).first()
        {
            (returned, taken) = (Some(overload.result()), overload.params().map(Some).collect());
        }
        let params =
            (0..).zip(params).zip(taken).map(|((index, &ty), handle)| (Node::Param(id, index), ty, handle));
        for (node, ty, handle) in params.chain([(Node::Result(id), result, returned)]) {
            if let Some(handle @ (Ty::Image(_) | Ty::Sampler | Ty::Event | Ty::Pipe(_) | Ty::ReserveId)) =
                handle
                && is_pointer(module, ty)
            {
                seeds.push((node, handle));
            }
        }
    }
    seeds
}

/// The variable that an address is in.
fn variable(function: &Function, mut address: Value) -> Option<u32> {
    for _ in 0..MAX_STEPS {
        let Value::Inst(index) = address else { return None };
        let inst = function.body.insts().get(index as usize)?;
        match inst.op {
            Op::Alloca { .. } => return Some(index),
            Op::ElementPointer { .. } | Op::Cast(_) => address = *function.body.operands(inst).first()?,
            _ => return None,
        }
    }
    None
}

/// What the operand at `position` of an instruction flows into.
fn destination(id: usize, function: &Function, at: usize, position: usize) -> Option<Node> {
    let inst = &function.body.insts()[at];
    match (inst.op, position) {
        (Op::Phi | Op::Freeze, _) | (Op::Select, 1..) => Some(Node::Inst(id, at as u32)),
        (Op::Return, _) => Some(Node::Result(id)),
        (Op::Call { callee, .. }, _) => Some(Node::Param(callee.index(), position as u32)),
        (Op::Store(_), 0) => {
            Some(Node::Contents(id, variable(function, *function.body.operands(inst).get(1)?)?))
        }
        _ => None,
    }
}

fn classes(module: &Module) -> Classes {
    let mut classes = Classes::default();
    for (id, function) in module.functions.iter().enumerate() {
        for (at, inst) in function.body.insts().iter().enumerate() {
            let operands = function.body.operands(inst);
            for (position, operand) in operands.iter().enumerate() {
                let node = match *operand {
                    Value::Argument(index) => Some(Node::Param(id, index)),
                    Value::Inst(index) => Some(Node::Inst(id, index)),
                    _ => None,
                };
                if let Some((node, to)) = node.zip(destination(id, function, at, position)) {
                    classes.join(node, to);
                }
            }
            let origin = match (inst.op, operands) {
                (Op::Call { callee, .. }, _) => Some(Node::Result(callee.index())),
                (Op::Load(_), &[address]) => {
                    variable(function, address).map(|index| Node::Contents(id, index))
                }
                _ => None,
            };
            if let Some(origin) = origin.filter(|_| is_pointer(module, inst.ty)) {
                classes.join(Node::Inst(id, at as u32), origin);
            }
        }
    }
    classes
}

pub fn give_types(module: &mut Module, scheme: Scheme) {
    let seeds = seeds(module, scheme);
    if seeds.is_empty() {
        return;
    }
    let (mut classes, mut types) = (classes(module), FxHashMap::default());
    for (node, handle) in seeds {
        types.extend(
            ir_type(handle, 0)
                .and_then(|ty| handle_type(module, ty.scalar))
                .map(|ty| (classes.root(node), ty)),
        );
    }
    let mut retyped = |module: &Module, node: Node, ty: TypeId| {
        if is_pointer(module, ty) { types.get(&classes.root(node)).copied().unwrap_or(ty) } else { ty }
    };
    for id in 0..module.functions.len() {
        let (result, params, variadic) = module.signature(&module.functions[id]);
        let params =
            (0..).zip(params).map(|(index, &ty)| retyped(module, Node::Param(id, index), ty)).collect();
        let signature =
            Type::Function { result: retyped(module, Node::Result(id), result), params, variadic };
        module.functions[id].ty = module.types.intern(signature);
        for at in 0..module.functions[id].body.insts().len() {
            let inst = module.functions[id].body.insts()[at];
            let ty = retyped(module, Node::Inst(id, at as u32), inst.ty);
            module.functions[id].body.set_type(at, ty);
            for position in 0..module.functions[id].body.operands(&inst).len() {
                let function = &module.functions[id];
                if let Value::Constant(constant) = function.body.operands(&inst)[position]
                    && let Constant {
                        ty,
                        kind: kind @ (ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison),
                    } = &module.constants[constant]
                    && let Some(node) = destination(id, function, at, position)
                {
                    let (ty, kind) = (retyped(module, node, *ty), kind.clone());
                    module.functions[id].body.operands_mut(at)[position] = module.constant(ty, kind).into();
                }
            }
        }
    }
}
