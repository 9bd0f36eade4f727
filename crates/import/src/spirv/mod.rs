//! Calls of `__spirv_NAME`, which stand for the SPIR-V instruction `OpNAME`. SYCL's LLVM IR has them, and the SPIR-V
//! reader writes them.
//!
//! Each becomes the catalogue's builtin that does the same, with its operands adapted. SPIR-V's integers have no sign,
//! so the instruction's name gives the sign, and the overload is the one whose types then fit. Anything that does not
//! fit gives `None`, and the caller reports the instruction with its operands' types.

mod atomics;
mod groups;
mod images;
mod numeric;
mod variables;

use std::fmt;

use smallvec::SmallVec;
use spiracl_builtins::names::{self, Prototype, Scheme};
use spiracl_builtins::{Overload, Pointee, Ty, library};
use spiracl_ir::{Builder, CastOp, Compare, Op, Space, Type, Value, Values};

use crate::call::{catalogue_pointer, catalogue_scalar, ir_type};
use crate::operand::{Form, Operand};
use crate::{Importer, Outcome};

/// What a declaration's name says.
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// `ControlBarrier`, `ocl_s_max` or `BuiltInWorkDim`.
    name: &'a str,
    /// What follows the name: a result type such as `_Ruint4`, and then `_sat`, `_rte` or `_ToLocal`.
    postfixes: &'a str,
    /// What the first pointer points to, if the name is mangled.
    pointee: Pointee,
}

impl<'a> Instruction<'a> {
    /// `symbol` may be mangled, and may end in a dot and a number.
    pub fn named(symbol: &'a str) -> Option<Self> {
        let symbol = symbol.split('.').next()?;
        let plain = match symbol.strip_prefix("_Z") {
            Some(mangled) => {
                let (length, rest) = mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit())?);
                rest.get(..length.parse().ok()?)?
            }
            None => symbol,
        };
        let whole = plain.strip_prefix("__spirv_")?;
        let end = if whole.starts_with("ocl_") { whole.find("_R") } else { whole.find('_') };
        let (name, postfixes) = whole.split_at(end.unwrap_or(whole.len()));
        let params =
            Prototype::demangle(symbol, Scheme::default()).map_or(Vec::new(), |prototype| prototype.params);
        let pointee = params.iter().find_map(|param| match param {
            names::Type::Pointer(_, to) => match **to {
                names::Type::Number(scalar, lanes) => Some(Pointee::Number(scalar, lanes)),
                _ => None,
            },
            _ => None,
        });
        Some(Instruction {
            name: name.trim_end_matches('_'),
            postfixes,
            pointee: pointee.unwrap_or(Pointee::Other),
        })
    }

    pub fn is_printf(self) -> bool {
        self.name == "ocl_printf"
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name.escape_debug().to_string();
        match (name.strip_prefix("ocl_"), name.strip_prefix("BuiltIn")) {
            (Some(name), _) => write!(f, "OpenCL.std's {name}"),
            (_, Some(name)) => write!(f, "the built-in variable {name}"),
            _ => write!(f, "Op{name}"),
        }
    }
}

impl Importer<'_> {
    pub(crate) fn spirv_call(
        &mut self,
        instruction: Instruction,
        result: Form,
        operands: &[Operand],
    ) -> Outcome<Operand> {
        let args: Values = operands.iter().flat_map(|operand| operand.values.iter().copied()).collect();
        let types: SmallVec<[Type; 8]> = args.iter().map(|&arg| self.b.ty(arg)).collect();
        let mut is_plain = true;
        for form in
            operands.iter().map(|operand| operand.form).chain((result != Form::VOID).then_some(result))
        {
            is_plain &= self
                .members(form)?
                .iter()
                .all(|&(it, _)| it.single().map(|ty| self.layouts.plain(ty)) == Some(it));
        }
        if is_plain && instruction.name == "SampledImage" && self.value_types(result)?[..] == types[..] {
            return Ok(Operand { form: result, values: args });
        }
        let ty = if result == Form::VOID { Some(Type::VOID) } else { result.single() };
        let mut site = Site::new(&mut self.b, self.module.pointer_bits);
        match ty.filter(|_| is_plain).and_then(|ty| site.instruction(instruction, &args, ty)) {
            Some(_) if result == Form::VOID => Ok(Operand::VOID),
            Some(value) if value != Value::NONE && Some(self.b.ty(value)) == ty => {
                Ok(Operand::one(result, value))
            }
            _ => {
                let types: Vec<_> = types.iter().map(Type::to_string).collect();
                Err(format!(
                    "{instruction} is not supported, or not with these operands ({})",
                    types.join(", ")
                ))
            }
        }
    }
}

struct Site<'b> {
    b: &'b mut Builder,
    /// The type of `size_t`.
    size: Type,
    /// What pointers are taken to point to, where nothing else picks the overload.
    pointee: Pointee,
}

impl<'b> Site<'b> {
    fn new(b: &'b mut Builder, pointer_bits: u32) -> Self {
        Site { b, size: Type::int(pointer_bits), pointee: Pointee::Other }
    }

    fn instruction(&mut self, instruction: Instruction, args: &[Value], result: Type) -> Option<Value> {
        let Instruction { name, postfixes, pointee } = instruction;
        if let Some(name) = name.strip_prefix("ocl_") {
            self.extended(name, args, result)
        } else if let Some(name) = name.strip_prefix("BuiltIn") {
            self.built_in(name, args, result)
        } else if let Some(name) = name.strip_prefix("Atomic") {
            self.atomic(name, args, result)
        } else if let Some(name) = name.strip_prefix("Image") {
            self.image(name, postfixes.starts_with("_Ru"), args, result)
        } else if name.contains("Pipe") {
            self.pipe(name, args, result)
        } else if name.ends_with("AsyncCopy") || name.ends_with("AsyncCopyKHR") {
            self.async_copy(pointee, args)
        } else if let Some(name) = name.strip_prefix("GroupNonUniform") {
            self.non_uniform(name, args, result)
        } else if let Some(name) = name.strip_prefix("Group") {
            self.group(name, args, result)
        } else if let Some(name) = name.strip_prefix("Subgroup") {
            self.intel_sub_group(name.strip_suffix("INTEL")?, args, result)
        } else if name.contains("Convert") {
            self.conversion(name, postfixes, args, result)
        } else {
            match (name, args) {
                ("ControlBarrier" | "MemoryBarrier", _) => self.barrier(args),
                ("GenericCastToPtrExplicit" | "GenericCastToPtr", &[pointer, ..]) => {
                    let name = match result.space()? {
                        Space::Global => "to_global",
                        Space::Local => "to_local",
                        _ => "to_private",
                    };
                    self.call(name, false, &[pointer], result)
                }
                ("GenericPtrMemSemantics", _) => self.memory_of(args),
                ("IsValidReserveId", _) => self.call("is_valid_reserve_id", false, args, result),
                ("SpecConstant", &[_, default]) => Some(default),
                ("ReadClockKHR", &[scope]) => self.clock(scope, result),
                _ => self.numeric(name, args, result),
            }
        }
    }

    /// Calls the overload of the builtin `name` that takes `args` and gives `result`. If there are two, it is the one
    /// for `signed` integers. It emits nothing if there is none.
    fn call(&mut self, name: &str, signed: bool, args: &[Value], result: Type) -> Option<Value> {
        let (overload, operands) = self.resolve(name, signed, args, result)?;
        Some(self.b.emit(Op::Builtin(overload), result, &operands))
    }

    fn resolve(
        &mut self,
        name: &str,
        signed: bool,
        args: &[Value],
        result: Type,
    ) -> Option<(Overload, Values)> {
        let types: SmallVec<[Ty; 8]> =
            args.iter().map(|&arg| self.catalogue_type(self.b.ty(arg), signed)).collect();
        let fits = |overload: &Overload| {
            let passes = |(param, &arg): (Ty, &Value)| match (self.ir_type(param), self.b.ty(arg)) {
                (Some(param), arg) if param == Type::ptr(Space::Generic) => {
                    arg.space().is_some_and(|space| space != Space::Constant)
                }
                (param, arg) => param == Some(arg),
            };
            self.ir_type(overload.result()) == Some(result) && overload.params().zip(args).all(passes)
        };
        let candidates = library::lookup(name)?.candidates(&types);
        let overload = candidates
            .into_iter()
            .filter(fits)
            .min_by_key(|overload| overload.scalar().is_signed() != signed)?;
        let operands = overload.params().zip(args).map(|(param, &arg)| match self.ir_type(param) {
            Some(ty) if ty.is_pointer() => self.b.cast(CastOp::SpaceCast, arg, ty),
            _ => arg,
        });
        Some((overload, operands.collect()))
    }

    /// As much of a type as picks an overload.
    fn catalogue_type(&self, ty: Type, signed: bool) -> Ty {
        match ty.scalar {
            spiracl_ir::Scalar::Ptr(_) => catalogue_pointer(ty, self.pointee, false),
            spiracl_ir::Scalar::Image(image) => Ty::Image(image),
            _ => catalogue_scalar(ty, signed).map_or(Ty::Other, |scalar| Ty::Number(scalar, ty.lanes)),
        }
    }

    fn ir_type(&self, ty: Ty) -> Option<Type> {
        ir_type(ty, self.size.lane_bits())
    }

    /// A scalar integer as one of type `to`.
    fn index(&mut self, value: Value, to: Type) -> Option<Value> {
        let ty = self.b.ty(value);
        (ty.is_int() && !ty.is_vector()).then(|| self.b.resize(value, to, false))
    }

    /// A boolean as the `int` that a builtin takes. LLVM IR may have an integer in its place.
    fn predicate(&mut self, value: Value) -> Option<Value> {
        let holds = self.truth(value, Type::BOOL)?;
        Some(self.b.cast(CastOp::ZExt, holds, Type::I32))
    }

    /// Whether each lane is other than zero, as booleans or as OpenCL C has truth in integers.
    fn truth(&mut self, value: Value, result: Type) -> Option<Value> {
        let ty = self.b.ty(value);
        if ty.lanes != result.lanes || ![ty, result].iter().all(|ty| ty.is_int() || ty.is_bool()) {
            return None;
        }
        let holds = if ty.is_bool() { value } else { self.b.compare_with(Compare::Ne, value, 0) };
        Some(self.b.cast(if result.is_vector() { CastOp::SExt } else { CastOp::ZExt }, holds, result))
    }

    /// Calls a builtin that answers with an `int`.
    fn test(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let answer = self.call(name, true, args, Type::I32)?;
        self.truth(answer, result)
    }

    fn each_lane(
        &mut self,
        value: Value,
        mut map: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        let lanes =
            self.b.lanes(value).into_iter().map(|lane| map(self, lane)).collect::<Option<Values>>()?;
        Some(self.b.construct(&lanes))
    }
}
