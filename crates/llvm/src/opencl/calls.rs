//! Calls of builtins, under the names that clang gives them.

use spiracl_builtins::names::Type as Named;
use spiracl_builtins::{Class, Effects, Lowering, Overload, Space, Ty, lookup};
use spiracl_ir as ir;
use spiracl_options::Extension;
use spiracl_source::Diagnostic;

use super::Emitter;
use crate::model::{Attribute, AttributeFlag, Attributes, CastOp, FastMath, FunctionId, Type, TypeId, Value};
use crate::translate::{Backend, Site, Values};

/// The largest packet for which AMD's library has pipe functions of their own.
const LARGEST_SIZED_PACKET: u64 = 128;

pub(super) fn named_space(space: ir::Space) -> Space {
    match space {
        ir::Space::Private => Space::Private,
        ir::Space::Global => Space::Global,
        ir::Space::Constant => Space::Constant,
        ir::Space::Local => Space::Local,
        ir::Space::Generic => Space::Generic,
    }
}

/// How a scalar that is narrower than a register is passed.
pub(super) fn extension(ty: ir::Type, signed: bool) -> Vec<Attribute> {
    let flag = if signed { AttributeFlag::SignExtend } else { AttributeFlag::ZeroExtend };
    matches!(ty, ir::Type::BOOL | ir::Type::I8 | ir::Type::I16).then(|| flag.into()).into_iter().collect()
}

fn extension_of(ty: Ty) -> Vec<Attribute> {
    match ty {
        Ty::Bool => extension(ir::Type::BOOL, false),
        Ty::Number(scalar, 1) if !scalar.is_float() => {
            extension(ir::Type::int(scalar.bits()), scalar.is_signed())
        }
        _ => Vec::new(),
    }
}

fn attributes(overload: Overload) -> Attributes {
    use AttributeFlag::*;
    let flags: &[_] = match overload.effects() {
        effects if effects.is_empty() => &[NoUnwind, WillReturn, ReadNone],
        Effects::READS => &[NoUnwind, WillReturn, ReadOnly],
        _ => &[NoUnwind, Convergent],
    };
    Attributes {
        function: flags.iter().map(|&flag| flag.into()).collect(),
        result: extension_of(overload.result()),
        params: overload.params().map(extension_of).collect(),
    }
}

impl Emitter<'_> {
    pub(super) fn builtin(&mut self, overload: Overload, site: Site) -> Result<Value, Diagnostic> {
        let overload = self.native_form(overload).unwrap_or(overload);
        if self.gpu.is_some()
            && let Some(value) = self.amdgpu_instruction(overload, site)
        {
            return Ok(value);
        }
        let result = self.ty(site.inst.ty);
        Ok(match overload.lowering() {
            Lowering::Printf => self.printf(site)?,
            // No library has clspv's own loads of halves from words.
            Lowering::Load(_) if overload.stem().starts_with("__clspv") => {
                let halves = ir::Type::F16.with_lanes(overload.lanes());
                let size = halves.size(self.source.pointer_bits);
                let address = self.pointer_add(site.operands[1], site.operands[0], size);
                let halves = self.load(halves, address, ir::Access::aligned(size));
                self.b.cast(CastOp::FpExt, halves, result)
            }
            Lowering::ToSpace(_) => {
                let pointer = self.in_space(site.operands[0], ir::Space::Generic);
                self.call_named(&format!("__{}", overload.stem()), result, &[pointer])
            }
            _ if overload.class() == Class::Pipe && overload.result() != Ty::Bool => {
                self.pipe(overload, site)
            }
            _ => {
                let mut arguments = Values::from_slice(site.operands);
                for (argument, ty) in arguments.iter_mut().zip(overload.params()) {
                    if matches!(ty, Ty::Pointer(pointer) if self.becomes_generic(overload, pointer.space)) {
                        *argument = self.in_space(*argument, ir::Space::Generic);
                    }
                }
                let callee = self.mangled(overload, result, &arguments);
                self.b.call(callee, self.call_math(site.inst), &arguments)
            }
        })
    }

    /// The `native_` function for a builtin, if it has one and the options ask for it.
    fn native_form(&self, overload: Overload) -> Option<Overload> {
        let name = overload.stem();
        if !self.options.math.is_native(name) {
            return None;
        }
        let params: Vec<_> = overload.params().collect();
        let candidates = lookup(&format!("native_{}", name.trim_start_matches("half_")))?.candidates(&params);
        candidates.first().copied().filter(|native| native.params().eq(overload.params()))
    }

    pub fn in_space(&mut self, pointer: Value, space: ir::Space) -> Value {
        let ty = self.pointer_type(space);
        self.b.cast(CastOp::AddrSpaceCast, pointer, ty)
    }

    /// Where there are generic pointers, SPIR has only the generic form of a builtin that has one.
    fn becomes_generic(&self, overload: Overload, space: Space) -> bool {
        let has_generic_form = matches!(overload.class(), Class::Math | Class::VectorData)
            || matches!(overload.lowering(), Lowering::Atomic(_) | Lowering::WaitForCopies);
        has_generic_form
            && space != Space::Constant
            && self.gpu.is_none()
            && self.options.has(Extension::GenericAddressSpace)
    }

    fn mangled(&mut self, overload: Overload, result: TypeId, arguments: &[Value]) -> FunctionId {
        if let Some(&known) = self.builtins.get(&overload) {
            return known;
        }
        let mut prototype = overload.prototype(self.scheme.target);
        for param in &mut prototype.params {
            if let Named::Pointer(qualifiers, _) = param
                && self.becomes_generic(overload, qualifiers.space)
            {
                qualifiers.space = Space::Generic;
            }
        }
        let name = prototype.mangle(self.scheme).expect("the newest SPIR has every type");
        let params: Vec<_> = arguments.iter().map(|&argument| self.b.type_of(argument)).collect();
        let convention = self.convention();
        let id = self.b.declare(&name, result, &params, |module, function| {
            function.convention = convention;
            function.attributes = Some(module.attributes.intern(attributes(overload)));
        });
        *self.builtins.entry(overload).or_insert(id)
    }

    /// Calls a function of the target's library whose name is not mangled.
    pub fn call_named(&mut self, name: &str, result: TypeId, arguments: &[Value]) -> Value {
        let params: Vec<_> = arguments.iter().map(|&argument| self.b.type_of(argument)).collect();
        let convention = self.convention();
        let callee = self.b.declare(name, result, &params, |module, function| {
            let collective = name.contains("_group_").then_some(AttributeFlag::Convergent.into());
            let flags = [AttributeFlag::NoUnwind.into()].into_iter().chain(collective).collect();
            function.convention = convention;
            function.attributes =
                Some(module.attributes.intern(Attributes { function: flags, ..Attributes::default() }));
        });
        self.b.call(callee, FastMath::empty(), arguments)
    }

    /// The last two operands are the packet's size and alignment.
    fn pipe(&mut self, overload: Overload, site: Site) -> Value {
        let mut arguments = Values::from_slice(site.operands);
        let given = arguments.len() - 2;
        let mut name = format!("__{}", overload.stem());
        if site.source_type(given - 1).is_pointer() {
            arguments[given - 1] = self.in_space(arguments[given - 1], ir::Space::Generic);
            name += &format!("_{given}");
            let [size, align] = [given, given + 1].map(|index| site.function.bits(site.source(index)));
            if let Some(size @ ..=LARGEST_SIZED_PACKET) = size.filter(|_| size == align && self.gpu.is_some())
            {
                name += &format!("_{size}");
                arguments.truncate(given);
            }
        } else if given == 1 {
            name += if site.source_type(0).scalar == ir::Scalar::ReadPipe { "_ro" } else { "_wo" };
        }
        let result = self.ty(site.inst.ty);
        self.call_named(&name, result, &arguments)
    }

    pub(super) fn printf(&mut self, site: Site) -> Result<Value, Diagnostic> {
        if self.gpu.is_some() {
            return self.buffered_printf(site);
        }
        let (int, format) = (self.b.ty(ir::Type::I32), self.b.type_of(site.operands[0]));
        let convention = self.convention();
        let callee = self.b.declare("printf", int, &[format], |module, function| {
            function.convention = convention;
            function.ty =
                module.types.intern(Type::Function { result: int, params: [format].into(), variadic: true });
        });
        let promoted =
            self.b.ty(if self.options.has(Extension::KhrFp64) { ir::Type::F64 } else { ir::Type::F32 });
        let mut arguments = Values::from_slice(site.operands);
        for (index, argument) in arguments.iter_mut().enumerate() {
            if matches!(site.source_type(index), ir::Type::F16 | ir::Type::F32) {
                *argument = self.b.cast(CastOp::FpExt, *argument, promoted);
            }
        }
        Ok(self.b.call(callee, FastMath::empty(), &arguments))
    }
}
