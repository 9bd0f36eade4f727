//! Calls. A function that the module only declares is a builtin if its name says so, in any spelling in use,
//! and is otherwise left for the linker.

use smallvec::SmallVec;
use spiracl_builtins::names::Prototype;
use spiracl_builtins::{self as builtins, Access, Class, Lowering, Overload, Scalar, Ty};
use spiracl_ir::{self as ir, CastOp, Op, Space, Type, Values};
use spiracl_llvm::model::{Attribute, AttributesId, Function, FunctionId, TypeId, Value};

use crate::function::{param_attributes, returns_through_pointer};
use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, limits, require, spirv};

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(ir::FunctionId),
    Builtin(Overload),
    /// The name, less `llvm.`.
    Intrinsic(&'a str),
    Printf,
    Spirv(spirv::Instruction<'a>),
    /// `__translate_sampler_initializer`, which makes a sampler from its mask.
    Sampler,
}

fn ir_space(space: builtins::Space) -> Space {
    match space {
        builtins::Space::Private => Space::Private,
        builtins::Space::Global => Space::Global,
        builtins::Space::Constant => Space::Constant,
        builtins::Space::Local => Space::Local,
        builtins::Space::Generic => Space::Generic,
    }
}

/// The IR's type for a parameter or a result of a builtin, if it has one.
pub fn ir_type(ty: Ty, pointer_bits: u32) -> Option<Type> {
    Some(match ty {
        Ty::Void => Type::VOID,
        Ty::Bool => Type::BOOL,
        Ty::Size => Type::int(pointer_bits),
        Ty::Number(scalar, lanes) => Type::number(scalar, lanes),
        Ty::Pointer(pointer) => Type::ptr(ir_space(pointer.space)),
        Ty::Image(image) => Type::of(ir::Scalar::Image(image)),
        Ty::Sampler => Type::of(ir::Scalar::Sampler),
        Ty::Event => Type::of(ir::Scalar::Event),
        Ty::MemoryOrder | Ty::MemoryScope => Type::I32,
        Ty::Pipe(Access::ReadOnly) => Type::of(ir::Scalar::ReadPipe),
        Ty::Pipe(_) => Type::of(ir::Scalar::WritePipe),
        Ty::ReserveId => Type::of(ir::Scalar::ReserveId),
        Ty::Queue | Ty::ClkEvent | Ty::NdRange | Ty::Block | Ty::Other => return None,
    })
}

/// The catalogue's name for a lane of a number.
pub fn catalogue_scalar(ty: Type, signed: bool) -> Option<Scalar> {
    match ty.scalar {
        ir::Scalar::F16 => Some(Scalar::Half),
        ir::Scalar::F32 => Some(Scalar::Float),
        ir::Scalar::F64 => Some(Scalar::Double),
        _ => ty.is_int().then(|| Scalar::integer(ty.lane_bits(), signed)),
    }
}

/// The builtins that a declared function's name may stand for. Clang does not mangle those that take any type:
/// `__to_global`, `__read_pipe_2`, `__get_pipe_num_packets_ro` and their kin.
pub fn overloads_named(name: &str, scheme: builtins::names::Scheme) -> SmallVec<[Overload; 2]> {
    if let Ok(prototype) = Prototype::demangle(name, scheme) {
        return prototype.similar_overloads().collect();
    }
    let Some(name) = name.strip_prefix("__") else { return SmallVec::new() };
    let (stem, suffix) =
        name.rsplit_once('_').filter(|it| ["2", "4", "ro", "wo"].contains(&it.1)).unwrap_or((name, ""));
    let family =
        builtins::lookup(stem).filter(|family| matches!(family.class(), Class::Pipe | Class::AddressSpace));
    let suits = |overload: &Overload| match suffix {
        "ro" => overload.params().eq([Ty::Pipe(Access::ReadOnly)]),
        "wo" => overload.params().eq([Ty::Pipe(Access::WriteOnly)]),
        _ => suffix.parse().ok().is_none_or(|count| overload.params().len() == count),
    };
    family.into_iter().flat_map(|family| family.overloads()).filter(suits).collect()
}

impl<'a> Importer<'a> {
    pub(crate) fn callee(&mut self, id: FunctionId) -> Outcome<Callee<'a>> {
        if let Some(known) = self.callees[id.index()] {
            return Ok(known);
        }
        let function = &self.source.functions[id.index()];
        let callee = match &*function.symbol.name {
            _ if function.is_defined() => Callee::Function(self.declare_function(id)?),
            "printf" => Callee::Printf,
            "__translate_sampler_initializer" => Callee::Sampler,
            name if name.starts_with("llvm.") => Callee::Intrinsic(&name["llvm.".len()..]),
            name if name.contains("__spirv_") => match spirv::Instruction::named(name) {
                Some(instruction) if instruction.is_printf() => Callee::Printf,
                Some(instruction) => Callee::Spirv(instruction),
                None => Callee::Function(self.declare_function(id)?),
            },
            _ => match self.declared_builtin(function)? {
                Some(overload) if overload.lowering() == Lowering::Printf => Callee::Printf,
                Some(overload) => Callee::Builtin(overload),
                None => Callee::Function(self.declare_function(id)?),
            },
        };
        Ok(*self.callees[id.index()].insert(callee))
    }

    /// Clang makes `__builtin_cbrtf` a call of C's `cbrtf`. In a whole program nothing else can define that.
    fn c_math_function(&self, function: &Function) -> Option<Overload> {
        let (result, params, _) = self.source.signature(function);
        let ty = |&ty: &TypeId| {
            let ty = self.layouts.form(ty).ok()?.single().filter(|ty| !ty.is_vector())?;
            catalogue_scalar(ty, true).map(Ty::scalar)
        };
        let types: SmallVec<[Ty; 4]> =
            params.iter().map(ty).collect::<Option<_>>().filter(|_| !self.settings.exports)?;
        let name = match types.first()?.element()? {
            Scalar::Float => function.symbol.name.strip_suffix('f')?,
            _ => &function.symbol.name,
        };
        let family = builtins::lookup(if name == "scalbn" { "ldexp" } else { name })?;
        let overload = family.candidates(&types).first().copied().filter(|it| it.class() == Class::Math)?;
        (overload.params().eq(types) && Some(overload.result()) == ty(&result)).then_some(overload)
    }

    fn declared_builtin(&self, function: &Function) -> Outcome<Option<Overload>> {
        let overloads = overloads_named(&function.symbol.name, self.scheme);
        let Some(first) = overloads.first() else { return Ok(self.c_math_function(function)) };
        let (result, params, _) = self.source.signature(function);
        let declared = std::iter::once(&result).chain(params).map(|&ty| self.layouts.form(ty));
        let declared = declared.collect::<Outcome<SmallVec<[Form; 8]>>>()?;
        let agrees = |overload: &Overload| {
            // The size and the alignment of a pipe's packet come last.
            let has_packet = matches!(overload.params().next(), Some(Ty::Pipe(_)));
            let packet = std::iter::repeat_n(Ty::scalar(Scalar::UInt), if has_packet { 2 } else { 0 });
            let wanted = std::iter::once(overload.result()).chain(overload.params()).chain(packet);
            let forms = wanted.map(|ty| Some(self.layouts.plain(ir_type(ty, self.module.pointer_bits)?)));
            forms.eq(declared.iter().copied().map(Some))
        };
        overloads.iter().copied().find(agrees).map(Some).ok_or_else(|| {
            let (name, result) = (&function.symbol.name, first.result());
            format!("'{name}' is declared with the wrong signature for the builtin '{result} {first}'")
        })
    }

    pub(crate) fn call(
        &mut self,
        id: FunctionId,
        attributes: Option<AttributesId>,
        result: Form,
        arguments: &[Value],
    ) -> Outcome<Operand> {
        let (callee, function) = (self.callee(id)?, &self.source.functions[id.index()]);
        if let Callee::Intrinsic(name) = callee {
            let outcome = self.intrinsic(name, attributes, result, arguments);
            return outcome.map_err(|fault| format!("'llvm.{}': {fault}", name.escape_debug()));
        }
        let operands = self.operands(arguments)?;
        let (returned, params, variadic) = self.source.signature(function);
        let mut agrees = self.layouts.form(returned)? == result;
        agrees &= operands.len() == params.len() || variadic && operands.len() > params.len();
        for (operand, &param) in operands.iter().zip(params) {
            agrees &= operand.form == self.layouts.form(param)?;
        }
        if !agrees {
            return Err(format!("the types differ from those of '{}'", function.symbol.name.escape_debug()));
        }
        let value = match callee {
            Callee::Function(made) => {
                return self.call_function(function, made, result, &operands[..params.len()]);
            }
            Callee::Builtin(overload) => {
                let values: Values = operands[..params.len()].iter().map(Operand::value).collect();
                self.b.emit(Op::Builtin(overload), result.single().unwrap_or(Type::VOID), &values)
            }
            Callee::Spirv(instruction) => return self.spirv_call(instruction, result, &operands),
            Callee::Printf => self.printf(result, &operands)?,
            Callee::Sampler | Callee::Intrinsic(_) => {
                require(result.holder == ir::Scalar::Sampler && operands.len() == 1)?;
                let mask = operands[0].values.first().and_then(|&mask| self.b.bits(mask));
                self.b.splat_bits(result.value_type(), mask.ok_or("the mask of a sampler is not constant")?)
            }
        };
        Ok(if result == Form::VOID { Operand::VOID } else { Operand::one(result, value) })
    }

    fn call_function(
        &mut self,
        function: &Function,
        made: ir::FunctionId,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let returned = returns_through_pointer(result).then(|| self.temporary(result));
        let mut values = Values::from_iter(returned.map(|(pointer, _)| pointer));
        for (index, operand) in operands.iter().enumerate() {
            values.push(self.pass(operand, param_attributes(self.source, function, index))?);
        }
        let value = self.b.emit(Op::Call(made), self.module[made].result, &values);
        match returned {
            Some((pointer, access)) => self.load(result, pointer, access),
            None if result == Form::VOID => Ok(Operand::VOID),
            None => Ok(Operand::one(result, value)),
        }
    }

    /// The argument for a parameter that has these attributes.
    fn pass(&mut self, operand: &Operand, attributes: &[Attribute]) -> Outcome<ir::Value> {
        let Some(ty) = operand.form.single() else {
            let (copy, access) = self.temporary(operand.form);
            self.store(copy, operand, access)?;
            return Ok(copy);
        };
        if let Some((form, align)) = self.passed_by_value(attributes)? {
            require(ty == Type::ptr(Space::Private) || ty == Type::ptr(Space::Generic))?;
            let size = self.layouts.size(form);
            let copy = self.b.var(size.max(1), align);
            self.copy(copy, operand.value(), size, ir::Access::aligned(align));
            return Ok(self.in_space(copy, ty));
        }
        if let (ir::Scalar::Sampler, Some(mask)) = (ty.scalar, self.b.bits(operand.value())) {
            let passed = &mut self.module.passed_samplers;
            passed.extend(Some(mask as u32).filter(|mask| !passed.contains(mask)));
        }
        Ok(operand.value())
    }

    /// What a pointer parameter stands for, if it is `byval`, and its alignment.
    pub(crate) fn passed_by_value(&self, attributes: &[Attribute]) -> Outcome<Option<(Form, u32)>> {
        let (mut form, mut align) = (None, None);
        for attribute in attributes {
            match *attribute {
                Attribute::ByValue(ty) => form = Some(self.layouts.form(ty)?),
                Attribute::Align(bytes) if bytes.is_power_of_two() => {
                    align = Some(bytes.min(limits::ALIGNMENT))
                }
                _ => {}
            }
        }
        Ok(form.map(|form| (form, align.unwrap_or(self.layouts.align(form)))))
    }

    /// The IR's `printf` takes a float as it is, so that it needs no doubles on the device.
    fn printf(&mut self, result: Form, operands: &[Operand]) -> Outcome<ir::Value> {
        require(result == Form::int(32) && operands.first().is_some_and(|format| format.form.is_pointer()))?;
        require(operands.iter().all(|operand| operand.form.single().is_some()))?;
        let mut values: Values = operands.iter().map(Operand::value).collect();
        for value in &mut values {
            let number = self.b.bits(*value).map(f64::from_bits);
            *value = match (self.b.ty(*value), self.b.as_cast(*value), number) {
                (Type::F64, Some((CastOp::FloatToFloat, narrow)), _) => narrow,
                (Type::F64, _, Some(number)) if f64::from(number as f32) == number || number.is_nan() => {
                    self.b.float(Type::F32, number)
                }
                (ty, Some((CastOp::SpaceCast, named)), _) if ty == Type::ptr(Space::Generic) => {
                    self.as_string(named)
                }
                (ty, ..) if ty.is_pointer() => self.as_string(*value),
                _ => *value,
            };
        }
        Ok(self.b.emit(Op::Printf, Type::I32, &values))
    }

    /// Calls the builtin that takes these numbers, whose integers are all `signed` or all not.
    pub(crate) fn builtin(
        &mut self,
        name: &str,
        signed: bool,
        arguments: &[ir::Value],
    ) -> Outcome<ir::Value> {
        let catalogue_type = |&value| {
            let ty = self.b.ty(value);
            catalogue_scalar(ty, signed).map_or(Ty::Other, |scalar| Ty::Number(scalar, ty.lanes))
        };
        let types: SmallVec<[Ty; 4]> = arguments.iter().map(catalogue_type).collect();
        self.builtin_taking(name, &types, arguments)
    }

    pub(crate) fn builtin_taking(
        &mut self,
        name: &str,
        types: &[Ty],
        arguments: &[ir::Value],
    ) -> Outcome<ir::Value> {
        let candidates = builtins::lookup(name).map(|family| family.candidates(types)).unwrap_or_default();
        let exact = candidates.first().filter(|overload| overload.params().eq(types.iter().copied()));
        let overload = *exact.ok_or_else(|| format!("OpenCL has no '{name}' for these types"))?;
        let result = ir_type(overload.result(), self.module.pointer_bits).unwrap_or(Type::VOID);
        Ok(self.b.emit(Op::Builtin(overload), result, arguments))
    }
}

/// A pointer of the IR's type `ty`, as the catalogue has it.
pub fn catalogue_pointer(ty: Type, to: builtins::Pointee, is_volatile: bool) -> Ty {
    let space = builtins::Space::ALL.into_iter().find(|&space| Some(ir_space(space)) == ty.space());
    space
        .map_or(Ty::Other, |space| Ty::Pointer(builtins::Pointer { to, space, is_const: false, is_volatile }))
}
