//! Makes IR for the functions and variables that the roots reach.
//!
//! The [`Linker`] gives each function a declaration in the module when it is first called, and defines it
//! later from a work list, so nothing recurses over the call graph. `body` and its neighbours lower one
//! function.

mod body;
mod call;
mod expression;
mod intrinsic;
mod kernel;
mod operator;
mod place;
mod recursion;
mod statement;
mod switch;

use crate::parse::Parser;
use crate::tree::{Callee, Data, Definition, FunctionId, Id, Pointers, Storage, Tree, VariableId};
use crate::types::{Kind, Type, Types};
use spiracl_builtins::{Access, Space};
use spiracl_ir::{self as ir, GlobalKind, Linkage, MathFlags, Module, Relocation};
use spiracl_options::Options;
use spiracl_preprocessor::{Interner, Symbol};
use spiracl_source::{Diagnostic, Loc};

/// Where lowering starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Roots {
    /// The program is whole: to use a function or a variable that it does not define is an error.
    Kernels,
    /// Everything that another module may use. What is not defined is left for the linker.
    Exports,
}

/// A checked program.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    tree: &'a Tree,
    types: &'a Types,
    names: &'a Interner,
}

impl<'a> Source<'a> {
    pub fn of(parser: &'a Parser) -> Source<'a> {
        Source { tree: &parser.tree, types: &parser.types, names: parser.input.names() }
    }

    /// The IR's type for a value. An aggregate goes by its address.
    fn ir_type(self, ty: Type) -> ir::Type {
        match self.types.kind(ty) {
            Kind::Number(scalar, lanes) => ir::Type::number(scalar, lanes),
            Kind::Atomic(scalar) => ir::Type::number(scalar, 1),
            Kind::Bool => ir::Type::BOOL,
            Kind::Pointer(pointee) => ir::Type::ptr(ir_space(pointee)),
            Kind::Array(..) | Kind::Record(_) => ir::Type::ptr(ir::Space::Private),
            Kind::Image(image) => ir::Type::of(ir::Scalar::Image(image)),
            Kind::Sampler => ir::Type::of(ir::Scalar::Sampler),
            Kind::Event => ir::Type::of(ir::Scalar::Event),
            Kind::ReserveId => ir::Type::of(ir::Scalar::ReserveId),
            Kind::Pipe(Access::ReadOnly, _) => ir::Type::of(ir::Scalar::ReadPipe),
            Kind::Pipe(..) => ir::Type::of(ir::Scalar::WritePipe),
            Kind::Void | Kind::Callee | Kind::Function(_) | Kind::Block(_) => ir::Type::VOID,
        }
    }
}

/// The space that an lvalue of type `ty` is in.
fn ir_space(ty: Type) -> ir::Space {
    match ty.space() {
        None | Some(Space::Private) => ir::Space::Private,
        Some(Space::Global) => ir::Space::Global,
        Some(Space::Constant) => ir::Space::Constant,
        Some(Space::Local) => ir::Space::Local,
        Some(Space::Generic) => ir::Space::Generic,
    }
}

/// What has been added to a module.
#[derive(Default)]
pub struct Linker {
    for_library: bool,
    exports: bool,
    math: MathFlags,
    /// Signed arithmetic is taken not to overflow.
    trusts_signed: bool,
    functions: Vec<Option<ir::FunctionId>>,
    globals: Vec<Option<ir::GlobalId>>,
    /// Functions that are declared and not yet defined.
    pending: Vec<FunctionId>,
    /// Globals whose initialisers still name variables.
    unrelocated: Vec<(ir::GlobalId, Pointers)>,
    calls: Vec<recursion::Call>,
    pub errors: Vec<Diagnostic>,
}

pub fn program(source: Source, options: &Options, roots: Roots) -> (Module, Vec<Diagnostic>) {
    let mut module = Module::new(options.pointer_bits());
    let mut linker = Linker {
        exports: roots == Roots::Exports,
        math: math_flags(options),
        trusts_signed: !options.language.signed_wraps,
        ..Linker::default()
    };
    let mut kernels = kernel::Describer::new(source);
    for (index, function) in source.tree.functions.iter().enumerate() {
        let is_root = function.kernel.is_some() || linker.exports && function.linkage != Linkage::Internal;
        if is_root && matches!(function.definition, Definition::Body(_)) {
            let id = linker.function(source, &mut module, FunctionId::from_index(index));
            module.kernels.extend(kernels.describe(function, id));
        }
    }
    for (index, variable) in source.tree.variables.iter().enumerate().filter(|_| roots == Roots::Exports) {
        if let Storage::Static { linkage: Linkage::External | Linkage::Weak, defined: true, .. } =
            variable.storage
        {
            linker.global(source, &mut module, VariableId::from_index(index), variable.loc);
        }
    }
    linker.relocate(source, &mut module);
    while let Some(function) = linker.next_pending() {
        linker.define(source, &mut module, function);
    }
    linker.errors.extend(recursion::find(source, linker.calls));
    module.named_builtins = named_builtins(source);
    (module, linker.errors)
}

/// The liberties that the options give every float instruction.
pub fn math_flags(Options { math, .. }: &Options) -> MathFlags {
    let mut flags = MathFlags::empty();
    flags.set(MathFlags::NO_NAN | MathFlags::NO_INFINITY, math.finite_only());
    flags.set(MathFlags::NO_SIGNED_ZERO, math.ignores_zero_sign());
    flags.set(MathFlags::REASSOCIATE, math.may_reassociate());
    flags.set(MathFlags::APPROXIMATE, math.relaxed());
    flags
}

/// The work-item functions, and `printf`, that externally visible functions and their callees name.
fn named_builtins(Source { tree, .. }: Source) -> Vec<&'static str> {
    let mut reached: Vec<bool> =
        tree.functions.iter().map(|function| function.linkage == Linkage::External).collect();
    let mut pending: Vec<usize> = (0..reached.len()).filter(|&index| reached[index]).collect();
    let mut names = Vec::new();
    while let Some(index) = pending.pop() {
        let Definition::Body(body) = &tree.functions[index].definition else { continue };
        for &callee in &tree.callees[body.callees.clone()] {
            match callee {
                Callee::Function(callee) if !std::mem::replace(&mut reached[callee.index()], true) => {
                    pending.push(callee.index());
                }
                Callee::Builtin(overload) => {
                    names.extend(Some(overload.stem()).filter(|name| !names.contains(name)));
                }
                _ => {}
            }
        }
    }
    names
}

fn slot<T: Copy>(table: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    if table.len() <= index {
        table.resize(index + 1, None);
    }
    &mut table[index]
}

impl Linker {
    pub fn for_library() -> Linker {
        Linker { for_library: true, ..Linker::default() }
    }

    /// The module's function for `id`, which is declared now if it is new.
    pub fn function(&mut self, source: Source, module: &mut Module, id: FunctionId) -> ir::FunctionId {
        if let Some(known) = *slot(&mut self.functions, id.index()) {
            return known;
        }
        let function = &source.tree[id];
        let signature = source.types.signature(function.signature);
        let types = signature.parameters.iter().map(|parameter| parameter.ty);
        let mut name = source.names.resolve(function.name).to_owned();
        if function.overloadable && function.kernel.is_none() {
            name = format!("{name}({})", source.types.show_list(types.clone(), source.names));
        } else if function.captures.is_some() {
            name = format!("{name}.{}", id.index());
        }
        let returned = source.types.is_aggregate(signature.result).then_some(signature.result);
        let params = returned.into_iter().chain(types).map(|ty| source.ir_type(ty)).collect();
        let result = if returned.is_some() { ir::Type::VOID } else { source.ir_type(signature.result) };
        let mut declaration = ir::Function::new(name, params, result, function.loc);
        (declaration.inlining, declaration.from_library) = (function.inlining, self.for_library);
        if self.exports || function.kernel.is_some() {
            declaration.linkage = function.linkage;
        }
        self.pending.push(id);
        *slot(&mut self.functions, id.index()).insert(module.add_function(declaration))
    }

    pub fn next_pending(&mut self) -> Option<FunctionId> {
        self.pending.pop()
    }

    pub fn define(&mut self, source: Source, module: &mut Module, id: FunctionId) {
        if let Definition::Body(body) = &source.tree[id].definition {
            let lowered = self.function(source, module, id);
            let declaration = module[lowered].declaration();
            module[lowered] = body::lower(source, self, module, id, body, declaration);
            self.relocate(source, module);
        }
    }

    /// The module's global for a static variable, which is used at `loc`.
    fn global(&mut self, source: Source, module: &mut Module, id: VariableId, loc: Loc) -> ir::GlobalId {
        if let Some(known) = *slot(&mut self.globals, id.index()) {
            return known;
        }
        let variable = &source.tree[id];
        let Storage::Static { data, linkage, defined } = variable.storage else {
            unreachable!("only a static variable is a global")
        };
        let data = data.map(|data| source.tree[data].clone()).unwrap_or_default();
        let added = self.add_global(source, module, id, ir_space(variable.ty), data);
        if self.exports {
            module[added].linkage = linkage;
            module[added].kind = if defined { GlobalKind::Defined } else { GlobalKind::Imported };
        } else if !defined {
            let message = format!("'{}' is declared, but never defined", source.names.resolve(variable.name));
            self.errors.push(Diagnostic::error(loc, message).with_note(variable.loc, "it is declared here"));
        }
        *slot(&mut self.globals, id.index()).insert(added)
    }

    fn add_global(
        &mut self,
        source: Source,
        module: &mut Module,
        id: VariableId,
        space: ir::Space,
        data: Data,
    ) -> ir::GlobalId {
        let variable = &source.tree[id];
        let added = module.add_global(ir::Global {
            name: if variable.name == Symbol::EMPTY {
                "literal"
            } else {
                source.names.resolve(variable.name)
            }
            .into(),
            space,
            size: source.types.size(variable.ty),
            align: variable.align,
            kind: GlobalKind::Defined,
            linkage: Linkage::Internal,
            bytes: data.bytes,
            relocations: Vec::new(),
            loc: variable.loc,
        });
        if !data.pointers.is_empty() {
            self.unrelocated.push((added, data.pointers));
        }
        added
    }

    fn relocate(&mut self, source: Source, module: &mut Module) {
        while let Some((global, pointers)) = self.unrelocated.pop() {
            for (offset, target, addend) in pointers {
                let target = self.global(source, module, target, module[global].loc);
                module[global].relocations.push(Relocation { offset, target, addend });
            }
        }
    }
}
