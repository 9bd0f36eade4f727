//! The two targets that take OpenCL's own pointers and builtin calls: SPIR and AMDGPU.
//!
//! A module follows clang's conventions for its triple, since drivers and device libraries expect them.
//! What only AMDGPU needs is in [`crate::amdgpu`].

mod calls;
mod globals;
mod kernel;
mod memory;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spiracl_builtins::names::{self, Scheme};
use spiracl_builtins::{Image, ImageKind, Overload};
use spiracl_ir as ir;
use spiracl_options::{Options, Processor};
use spiracl_source::Diagnostic;

use crate::amdgpu;
use crate::model::{
    Attribute, AttributeFlag, Attributes, ConstantKind, Convention, FastMath, Function, FunctionId, GlobalId,
    Linkage, Metadata, MetadataId, Module, Symbol, Type, TypeId, Value,
};
use crate::translate::{self, Backend, Builder, Site, Values, fast_math};

const VECTOR_LAYOUT: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

pub(crate) struct Emitter<'a> {
    pub b: Builder,
    pub source: &'a ir::Module,
    pub options: &'a Options,
    /// Present for AMDGPU.
    pub gpu: Option<Processor>,
    scheme: Scheme,
    /// What each function of the source is called as, once something calls it.
    functions: Vec<Option<FunctionId>>,
    /// In order.
    exports: Vec<ir::FunctionId>,
    unwritten_functions: Vec<ir::FunctionId>,
    globals: Vec<Option<GlobalId>>,
    unwritten_globals: Vec<ir::GlobalId>,
    builtins: FxHashMap<Overload, FunctionId>,
    /// A node for each call of `printf`, where the target lists them.
    pub printf_formats: Vec<MetadataId>,
}

/// The kernels and exports of `source`, and all that they reach, for the target of `options`. For AMDGPU, `source` must
/// have been through [`amdgpu::lower`].
pub fn module(source: &ir::Module, source_name: &str, options: &Options) -> Result<Module, Diagnostic> {
    let gpu = options.processor;
    let (target, triple, data_layout) = match (gpu, source.pointer_bits) {
        (Some(_), _) => (names::Target::Amdgcn, amdgpu::TRIPLE, amdgpu::data_layout(VECTOR_LAYOUT)),
        (None, 64) => (names::Target::Spir64, "spir64-unknown-unknown", format!("e-{VECTOR_LAYOUT}-G1")),
        (None, _) => (names::Target::Spir, "spir-unknown-unknown", format!("e-p:32:32-{VECTOR_LAYOUT}-G1")),
    };
    let module =
        Module { source_name: source_name.into(), triple: triple.into(), data_layout, ..Module::default() };
    let mut emitter = Emitter {
        b: Builder::new(module),
        source,
        options,
        gpu,
        scheme: Scheme { target, ..Scheme::default() },
        functions: vec![None; source.functions.len()],
        exports: source.exported_functions(),
        unwritten_functions: Vec::new(),
        globals: vec![None; source.globals.len()],
        unwritten_globals: Vec::new(),
        builtins: FxHashMap::default(),
        printf_formats: Vec::new(),
    };
    source.kernels.iter().try_for_each(|kernel| emitter.kernel(kernel))?;
    for id in emitter.exports.clone() {
        emitter.callee(id);
    }
    for id in (0..source.globals.len() as u32).map(ir::GlobalId).filter(|&id| source.is_exported(&source[id]))
    {
        emitter.address(id);
    }
    while let Some(id) = emitter.unwritten_functions.pop() {
        emitter.write_function(id)?;
    }
    while let Some(id) = emitter.unwritten_globals.pop() {
        emitter.write_initializer(id)?;
    }
    let names = source.kernels.iter().map(|kernel| (Cow::from(&kernel.name), kernel.function));
    let mut names = names.chain(emitter.exports.iter().map(|&id| (source[id].symbol(), id)));
    if let Some((name, id)) = names.find(|(name, _)| emitter.b.has_declared(name)) {
        let what = format!("a function called '{name}', which is the name of a library function");
        return Err(emitter.refusal(source[id].loc, &what));
    }
    emitter.describe_module();
    Ok(emitter.b.module)
}

/// An internal name is made unique with a dot, which no name in the source or in a library has.
fn internal(name: &str, number: usize) -> Symbol {
    // What begins with `llvm.` is an intrinsic.
    let name = if name == "llvm" { "_llvm" } else { name };
    Symbol { name: format!("{name}.{number}"), linkage: Linkage::Internal, ..Symbol::default() }
}

impl Emitter<'_> {
    /// An error for something that the target cannot have.
    pub fn refusal(&self, loc: spiracl_source::Loc, what: &str) -> Diagnostic {
        Diagnostic::error(loc, format!("the {} target cannot have {what}", self.options.target))
    }

    pub fn pointer_type(&mut self, space: ir::Space) -> TypeId {
        self.b.module.types.intern(Type::Pointer { to: None, space: self.space_number(space) })
    }

    fn space_number(&self, space: ir::Space) -> u32 {
        self.scheme.target.number(calls::named_space(space))
    }

    fn convention(&self) -> Convention {
        if self.gpu.is_some() { Convention::C } else { Convention::SpirFunction }
    }

    /// The attributes that every definition has.
    fn definition_attributes(&self) -> Vec<Attribute> {
        let mut attributes = vec![AttributeFlag::Convergent.into(), AttributeFlag::NoUnwind.into()];
        attributes.extend(self.gpu.map(|gpu| Attribute::Text("target-cpu".into(), gpu.name().into())));
        if self.options.math.denorms_are_zero {
            attributes
                .push(Attribute::Text("denormal-fp-math-f32".into(), "preserve-sign,preserve-sign".into()));
        }
        attributes
    }

    /// A kernel that is called gets a second copy here, since no target calls a kernel as it is.
    fn callee(&mut self, id: ir::FunctionId) -> FunctionId {
        if let Some(known) = self.functions[id.index()] {
            return known;
        }
        let function = &self.source[id];
        let params: Vec<_> = function.params.iter().map(|&ty| self.ty(ty)).collect();
        let result = self.ty(function.result);
        let ty = self.b.module.function_type(result, &params);
        let mut attributes = Attributes { function: self.definition_attributes(), ..Attributes::default() };
        attributes.function.extend(match function.inlining {
            ir::Inlining::Unspecified => None,
            ir::Inlining::Always => Some(AttributeFlag::AlwaysInline.into()),
            ir::Inlining::Never => Some(AttributeFlag::NoInline.into()),
        });
        let attributes = Some(self.b.module.attributes.intern(attributes));
        self.unwritten_functions.extend(function.is_defined().then_some(id));
        let symbol = if function.is_defined() && self.exports.binary_search(&id).is_err() {
            internal(&function.name, id.index())
        } else {
            Symbol::external(function.symbol())
        };
        let declared =
            Function { attributes, convention: self.convention(), ..Function::declare(symbol, ty) };
        *self.functions[id.index()].insert(self.b.module.add_function(declared))
    }

    fn write_function(&mut self, id: ir::FunctionId) -> Result<(), Diagnostic> {
        let (function, written) = (&self.source[id], self.callee(id));
        self.b.params = function.params.iter().map(|&ty| self.ty(ty)).collect();
        let arguments: Values = (0..function.params.len() as u32).map(Value::Argument).collect();
        self.b.module.functions[written.index()].body = translate::body(self, function, &arguments)?;
        Ok(())
    }

    fn describe_module(&mut self) {
        let module = &mut self.b.module;
        let standard = u64::from(self.options.language.standard.number());
        let version = [standard / 100, standard / 10 % 10].map(|part| module.int_metadata(32, part));
        let version = module.node(version);
        module.named_metadata.push(("opencl.ocl.version".into(), vec![version]));
        if self.gpu.is_some() {
            amdgpu::describe(module, std::mem::take(&mut self.printf_formats));
        } else {
            let spir = if standard < 200 { [1, 2] } else { [2, 0] }.map(|part| module.int_metadata(32, part));
            let spir = module.node(spir);
            module.named_metadata.push(("opencl.spir.version".into(), vec![spir]));
        }
    }

    /// Says that the last instruction may be `ulps` off, if it is on floats and the options let it.
    pub fn allow_error(&mut self, ty: ir::Type, ulps: f32) {
        if ty.element() == ir::Type::F32 && !self.options.math.correctly_rounded_divide_sqrt {
            let float = self.b.ty(ir::Type::F32);
            let module = &mut self.b.module;
            let ulps = module.constant(float, ConstantKind::Bits(ulps.to_bits().into()));
            let ulps = module.metadata.intern(Metadata::Constant(ulps));
            self.b.body.attach("fpmath", module.node([ulps]));
        }
    }

    /// The math flags of a call. LLVM allows them only if it gives floats.
    pub fn call_math(&self, inst: &ir::Inst) -> FastMath {
        if inst.ty.is_float() { fast_math(inst.math, self.b.module.dialect) } else { FastMath::empty() }
    }
}

/// The operands of `OpTypeImage`: dimension, depth, arrayed, multisampled, sampled, format and access.
pub fn image_numbers(Image { kind, access }: Image) -> [u32; 7] {
    let dimension = if kind == ImageKind::D1Buffer { 5 } else { u32::from(kind.dimensions()) - 1 };
    [
        dimension,
        kind.is_depth().into(),
        kind.is_array().into(),
        kind.is_multisampled().into(),
        0,
        0,
        access as u32,
    ]
}

/// The type that clang gives an image, a sampler, an event, a pipe or a reservation under SPIR.
pub fn handle_type(module: &mut Module, scalar: ir::Scalar) -> Option<TypeId> {
    let (name, numbers): (_, &[u32]) = match scalar {
        ir::Scalar::Image(image) => ("spirv.Image", &image_numbers(image)),
        ir::Scalar::Sampler => ("spirv.Sampler", &[]),
        ir::Scalar::Event => ("spirv.Event", &[]),
        ir::Scalar::ReadPipe => ("spirv.Pipe", &[0]),
        ir::Scalar::WritePipe => ("spirv.Pipe", &[1]),
        ir::Scalar::ReserveId => ("spirv.ReserveId", &[]),
        _ => return None,
    };
    let types = matches!(scalar, ir::Scalar::Image(_)).then(|| module.types.intern(Type::Void));
    let types = types.into_iter().collect();
    Some(module.types.intern(Type::Target { name: name.into(), types, numbers: numbers.into() }))
}

impl Backend for Emitter<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.b
    }

    fn opaque_type(&mut self, scalar: ir::Scalar) -> TypeId {
        match scalar {
            ir::Scalar::Ptr(space) => self.pointer_type(space),
            _ if self.gpu.is_none() => {
                handle_type(&mut self.b.module, scalar).expect("only another back end has types of its own")
            }
            ir::Scalar::Image(_) | ir::Scalar::Sampler => self.pointer_type(ir::Space::Constant),
            ir::Scalar::Event => self.pointer_type(ir::Space::Generic),
            _ => self.pointer_type(ir::Space::Global),
        }
    }

    fn opaque_constant(&mut self, constant: &ir::Constant) -> Value {
        let ty = self.ty(constant.ty);
        match (&constant.kind, constant.ty.scalar) {
            (ir::ConstantKind::Global(id), _) => self.address(*id).into(),
            (ir::ConstantKind::Bits(mask), ir::Scalar::Sampler) => {
                let mask = self.b.int(32, *mask);
                self.call_named("__translate_sampler_initializer", ty, &[mask])
            }
            (ir::ConstantKind::Bits(bits), ir::Scalar::Ptr(space)) => self.pointer_from_bits(*bits, space),
            (ir::ConstantKind::Bits(_), _) => self.b.constant(ty, ConstantKind::Null),
            _ => self.b.constant(ty, ConstantKind::Undef),
        }
    }

    fn instruction(&mut self, site: Site) -> Result<Option<Value>, Diagnostic> {
        let Site { inst, operands, .. } = site;
        Ok(Some(match inst.op {
            ir::Op::Var { size, align } => self.variable(size, align),
            ir::Op::PtrAdd { stride } => self.pointer_add(operands[0], operands[1], stride),
            ir::Op::Load(access) => self.load(inst.ty, operands[0], access),
            ir::Op::Store(access) => self.store(operands[0], operands[1], site.source_type(1), access),
            ir::Op::Copy { size, access } => self.copy(operands[0], operands[1], size, access),
            ir::Op::Zero { size, access } => self.zero(operands[0], size, access),
            ir::Op::Cast(ir::CastOp::PtrToInt) => self.pointer_to_int(operands[0], site.source_type(0)),
            ir::Op::Cast(ir::CastOp::IntToPtr) => self.int_to_pointer(operands[0], inst.ty),
            ir::Op::MulAdd => {
                let ty = self.b.ty(inst.ty);
                self.b.intrinsic("fmuladd", &[ty], ty, self.call_math(inst), operands)
            }
            ir::Op::Call(id) => {
                let callee = self.callee(id);
                self.b.call(callee, FastMath::empty(), operands)
            }
            ir::Op::Builtin(overload) => self.builtin(overload, site)?,
            ir::Op::Printf => self.printf(site)?,
            _ => {
                let value = translate::plain(self, site)
                    .ok_or_else(|| self.refusal(inst.loc, "a SPIR-V instruction"))?;
                if inst.op == ir::Op::Binary(ir::BinaryOp::FDiv) {
                    self.allow_error(inst.ty, 2.5);
                }
                value
            }
        }))
    }
}
