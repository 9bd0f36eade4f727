//! Types, with the layout of OpenCL C.

use spiracl_llvm::model::{self, TypeId, Value};
use spirv::{Op, StorageClass};

use crate::decorations::Flags;
use crate::operands::Operands;
use crate::{Definition, Id, Operand, Reader, Result, unsupported};

/// The address spaces of SPIR.
pub(crate) const PRIVATE: u32 = 0;
pub(crate) const GLOBAL: u32 = 1;
pub(crate) const CONSTANT: u32 = 2;
pub(crate) const LOCAL: u32 = 3;
const GENERIC: u32 = 4;

const MAX_INTEGER_BITS: u32 = 1 << 16;
const MAX_LANES: u32 = 32;
const MAX_PARAMETERS: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Type {
    pub model: TypeId,
    /// What a typed pointer points to.
    pub pointee: Option<Id>,
    /// 0 if it has none.
    pub size: u64,
    pub align: u32,
    /// Whether a packed struct is among its parts, so that a member may be at any address.
    pub has_packed: bool,
}

pub(crate) fn space(class: u32) -> Result<u32> {
    use StorageClass::*;
    Ok(match StorageClass::from_u32(class) {
        Some(Function | Private) => PRIVATE,
        Some(CrossWorkgroup | Input | DeviceOnlyALTERA | HostOnlyALTERA) => GLOBAL,
        Some(UniformConstant) => CONSTANT,
        Some(Workgroup) => LOCAL,
        Some(Generic) => GENERIC,
        Some(other) => return Err(format!("the storage class {other:?} is not supported")),
        None => return Err(format!("unknown storage class {class}")),
    })
}

impl Reader<'_> {
    pub fn ty(&self, id: Id) -> Result<Type> {
        match self.definitions.get(&id) {
            Some(&Definition::Type(ty)) => Ok(ty),
            _ => Err(self.expected(id, "a type")),
        }
    }

    pub fn pointee(&self, pointer: Operand) -> Result<Type> {
        self.ty(self.ty(pointer.ty)?.pointee.ok_or("an operand is not a typed pointer")?)
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        match (value, self.function) {
            (Value::Constant(id), _) => self.module.constants[id].ty,
            (Value::Inst(index), _) => self.body.insts()[index as usize].ty,
            (_, Some(function)) => self.module.type_of(&self.module.functions[function.index()], value),
            (_, None) => unreachable!("only constants are defined outside a function"),
        }
    }

    pub fn space_of(&self, ty: TypeId) -> Option<u32> {
        match self.module.types[ty] {
            model::Type::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    /// The element of a vector and its lanes. Anything else is one lane of itself.
    pub fn lanes(&self, ty: TypeId) -> (TypeId, u32) {
        match self.module.types[ty] {
            model::Type::Vector { element, lanes } => (element, lanes),
            _ => (ty, 1),
        }
    }

    /// The width of each lane of an integer or a boolean.
    pub fn integer_bits(&self, ty: TypeId) -> Result<u32> {
        match self.module.types[self.lanes(ty).0] {
            model::Type::Int(bits) => Ok(bits),
            _ => Err("an operand is not an integer".into()),
        }
    }

    /// The booleans of the shape of `ty`.
    pub fn booleans_like(&mut self, ty: TypeId) -> TypeId {
        match (self.module.int_type(1), self.lanes(ty).1) {
            (bit, 1) => bit,
            (element, lanes) => self.module.types.intern(model::Type::Vector { element, lanes }),
        }
    }

    pub fn void(&mut self) -> TypeId {
        self.module.types.intern(model::Type::Void)
    }

    pub fn declare_type(&mut self, op: Op, mut operands: Operands) -> Result<()> {
        let id = operands.word()?;
        let ty = match op {
            // Nothing can be said of an opaque type but that it is pointed to.
            Op::TypeVoid | Op::TypeOpaque => self.plain(model::Type::Void, 0),
            Op::TypeBool => self.plain(model::Type::Int(1), 1),
            Op::TypeInt => match operands.word()? {
                bits @ 1..=64 => self.plain(model::Type::Int(bits), bits.div_ceil(8)),
                bits @ 65..=MAX_INTEGER_BITS => {
                    Type { size: u64::from(bits.div_ceil(64)) * 8, ..self.plain(model::Type::Int(bits), 8) }
                }
                bits => return Err(format!("an integer cannot have {bits} bits")),
            },
            Op::TypeFloat => match (operands.word()?, operands.optional()) {
                (16, None) => self.plain(model::Type::Half, 2),
                (32, None) => self.plain(model::Type::Float, 4),
                (64, None) => self.plain(model::Type::Double, 8),
                _ => return Err("only IEEE 754's floats of 16, 32 and 64 bits are supported".into()),
            },
            Op::TypeVector => {
                let (element, lanes) = (self.ty(operands.word()?)?, operands.word()?);
                let is_scalar = element.size == element.align.into() && self.lanes(element.model).1 == 1;
                if !is_scalar || element.size > 8 || !(2..=MAX_LANES).contains(&lanes) {
                    return Err(format!("a vector cannot have {lanes} lanes of this type"));
                }
                self.plain(model::Type::Vector { element: element.model, lanes }, element.align * lanes)
            }
            Op::TypeArray => {
                let (element, length) = (self.ty(operands.word()?)?, self.known_integer(operands.word()?)?);
                let size = element.size.checked_mul(length).ok_or("the array is too large")?;
                let model = self.module.types.intern(model::Type::Array { element: element.model, length });
                Type { model, pointee: None, size, ..element }
            }
            Op::TypeStruct => {
                let members = operands.0.iter().map(|&member| self.ty(member)).collect::<Result<Vec<_>>>()?;
                self.record(&members, self.decorations_of(id).flags.contains(Flags::PACKED))?
            }
            Op::TypePointer | Op::TypeForwardPointer | Op::TypeUntypedPointerKHR => {
                let pointer = model::Type::Pointer { to: None, space: space(operands.word()?)? };
                let pointee = if op == Op::TypePointer { Some(operands.word()?) } else { None };
                let ty = Type { pointee, ..self.plain(pointer, self.pointer_bits / 8) };
                if let Some(Definition::Type(forward)) = self.definitions.get(&id)
                    && forward.model == ty.model
                    && forward.pointee.is_none()
                {
                    self.definitions.remove(&id);
                }
                ty
            }
            Op::TypeFunction => {
                let result = self.ty(operands.word()?)?.model;
                if operands.0.len() > MAX_PARAMETERS {
                    return Err(format!("a function cannot have more than {MAX_PARAMETERS} parameters"));
                }
                let params = operands.0.iter().map(|&id| Ok(self.ty(id)?.model)).collect::<Result<_>>()?;
                self.plain(model::Type::Function { result, params, variadic: false }, 0)
            }
            Op::TypeImage => {
                let [_, shape @ ..] = operands.words::<7>()?;
                let numbers = shape.into_iter().chain([operands.optional().unwrap_or(0)]).collect();
                let types = [self.void()].into();
                self.plain(
                    model::Type::Target { name: "spirv.Image".into(), types, numbers },
                    self.pointer_bits / 8,
                )
            }
            Op::TypeSampledImage => {
                let pair = [self.ty(operands.word()?)?, self.handle("spirv.Sampler", &[])];
                self.record(&pair, false)?
            }
            Op::TypeSampler => self.handle("spirv.Sampler", &[]),
            Op::TypeEvent => self.handle("spirv.Event", &[]),
            Op::TypeReserveId => self.handle("spirv.ReserveId", &[]),
            Op::TypePipe => self.handle("spirv.Pipe", &[operands.word()?]),
            _ => return unsupported(),
        };
        self.define(id, Definition::Type(ty))
    }

    /// A type that takes `bytes`, padded to a power of two, and is aligned to its size.
    fn plain(&mut self, ty: model::Type, bytes: u32) -> Type {
        let align = bytes.next_power_of_two();
        let size = if bytes == 0 { 0 } else { align.into() };
        Type { model: self.module.types.intern(ty), pointee: None, size, align, has_packed: false }
    }

    fn handle(&mut self, name: &str, numbers: &[u32]) -> Type {
        let ty = model::Type::Target { name: name.into(), types: [].into(), numbers: numbers.into() };
        self.plain(ty, self.pointer_bits / 8)
    }

    fn record(&mut self, members: &[Type], packed: bool) -> Result<Type> {
        let align_of = |member: &Type| if packed { 1 } else { member.align };
        let align = members.iter().map(align_of).max().unwrap_or(1);
        let end = members.iter().try_fold(0u64, |offset, member| {
            offset.checked_next_multiple_of(align_of(member).into())?.checked_add(member.size)
        });
        let size = end.and_then(|end| end.checked_next_multiple_of(align.into()));
        let fields = members.iter().map(|member| member.model).collect();
        Ok(Type {
            model: self.module.types.intern(model::Type::Struct { name: None, fields, packed }),
            pointee: None,
            size: size.ok_or("the struct is too large")?,
            align,
            has_packed: packed || members.iter().any(|member| member.has_packed),
        })
    }
}
