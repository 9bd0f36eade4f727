//! Math functions and float division: a library call for each lane, or the hardware's instruction
//! where that is accurate enough or the options ask for it.

use smallvec::SmallVec;
use spiracl_builtins::{Overload, Pointee, Pointer, Primitive, Scalar, Space, Ty};
use spiracl_ir::{Access, BinaryOp, MathFlags, Type, UnaryOp, Value, Values};

use crate::site::{Format, Site, type_of};

fn float_ty(ty: Type) -> Ty {
    Ty::scalar(match ty.lane_bits() {
        16 => Scalar::Half,
        32 => Scalar::Float,
        _ => Scalar::Double,
    })
}

/// The parameter of a library function that takes one lane of a builtin's parameter.
fn lane_ty(ty: Ty) -> Ty {
    match ty {
        Ty::Number(scalar, _) => Ty::scalar(scalar),
        Ty::Pointer(pointer @ Pointer { to: Pointee::Number(scalar, _), .. }) => {
            Ty::Pointer(Pointer { to: Pointee::Number(scalar, 1), space: Space::Private, ..pointer })
        }
        _ => ty,
    }
}

/// The bits of `1 / x`, if both are normal powers of two.
fn exact_inverse(x: u64, format: Format) -> Option<u64> {
    let (sign, magnitude) = (x as i64 & format.sign(), x as i64 & format.magnitude());
    let inverse = ((2 * format.bias()) << format.fraction) - magnitude;
    (magnitude % format.smallest_normal() == 0 && magnitude > 0 && inverse > 0)
        .then_some((sign | inverse) as u64)
}

impl Site<'_, '_> {
    /// Calls `__NAME` with the parameters of `overload`. A pointer, which comes last, gets a second result.
    pub fn library_builtin(&mut self, overload: Overload, args: &[Value]) -> Value {
        let name = overload.stem();
        let params: SmallVec<[Ty; 4]> = overload.params().map(lane_ty).collect();
        let Some(&Ty::Pointer(Pointer { to: Pointee::Number(second, _), .. })) = params.last() else {
            return self.call_library(name, &params, args);
        };
        let (inputs, destination) = (&args[..args.len() - 1], args[args.len() - 1]);
        let size = second.bits() / 8;
        let slot = self.b.var(size, size);
        let mut seconds = Values::new();
        let result = self.map_lanes(inputs, |site, lane| {
            let args: Values = lane.iter().copied().chain([slot]).collect();
            let first = site.call_library(name, &params, &args);
            seconds.push(site.b.load(type_of(second), slot, Access::aligned(size)));
            first
        });
        let align = size * u32::from(overload.lanes().next_power_of_two());
        let seconds = self.b.construct(&seconds);
        self.b.store(destination, seconds, Access::aligned(align));
        result
    }

    /// Whether the options let users' calls of `name` be the device's instruction.
    fn is_native(&self, name: &str) -> bool {
        !self.b.from_library && self.options.math.is_native(name)
    }

    fn may_use_instruction(&self, name: &str, primitive: Primitive, ty: Type) -> bool {
        let exact =
            primitive == Primitive::Sqrt && self.options.device.ieee_divide_sqrt.contains(ty.lane_bits());
        (exact || self.is_native(name)) && self.has_instruction(primitive, ty)
    }

    pub fn accurate(&mut self, overload: Overload, primitive: Primitive, args: &[Value]) -> Value {
        let name = overload.stem();
        if primitive == Primitive::Fma
            && let Some(fused) = self.fused_multiply_add(args)
        {
            return fused;
        }
        if self.may_use_instruction(name, primitive, self.result) {
            return self.hardware(primitive, args);
        }
        self.library_builtin(overload, args)
    }

    pub fn hardware(&mut self, primitive: Primitive, args: &[Value]) -> Value {
        let args = self.widened(args);
        let ty = self.b.ty(args[0]);
        match primitive {
            Primitive::MulAdd => self.mul_add(args[0], args[1], args[2]),
            Primitive::Divide => self.b.binary(BinaryOp::FDiv, args[0], args[1]),
            Primitive::Recip => {
                let one = self.b.float(ty, 1.0);
                self.b.binary(BinaryOp::FDiv, one, args[0])
            }
            Primitive::Exp10 => {
                let exponent = self.scaled(args[0], std::f64::consts::LOG2_10);
                self.float_instruction(Primitive::Exp2, &[exponent])
            }
            Primitive::Log10 => {
                let logarithm = self.float_instruction(Primitive::Log2, &args);
                self.scaled(logarithm, std::f64::consts::LOG10_2)
            }
            _ => self.float_instruction(primitive, &args),
        }
    }

    fn scaled(&mut self, x: Value, factor: f64) -> Value {
        let factor = self.b.float(self.b.ty(x), factor);
        self.b.binary(BinaryOp::FMul, x, factor)
    }

    /// `sqrt` or `rsqrt` at OpenCL's accuracy, as a step of another builtin.
    pub fn root(&mut self, primitive: Primitive, x: Value) -> Value {
        let name = if primitive == Primitive::Sqrt { "sqrt" } else { "rsqrt" };
        if self.may_use_instruction(name, primitive, self.b.ty(x)) {
            return self.float_instruction(primitive, &[x]);
        }
        self.call_library(name, &[float_ty(self.b.ty(x))], &[x])
    }

    /// Users' `x / y`. Vulkan's division is accurate only for divisors of moderate size.
    pub fn divide(&mut self, x: Value, y: Value) -> Value {
        let ty = self.b.ty(x);
        if let Some(inverse) = self.b.bits(y).and_then(|bits| exact_inverse(bits, Format::of(ty.lane_bits())))
        {
            let inverse = self.b.splat_bits(ty, inverse);
            return self.b.binary(BinaryOp::FMul, x, inverse);
        }
        let moderate =
            |bits| (f32::MIN_POSITIVE..=1.0 / f32::MIN_POSITIVE).contains(&f32::from_bits(bits as u32).abs());
        let known_moderate = ty.element() == Type::F32 && self.b.bits(y).is_some_and(moderate);
        let bare = self.b.math.intersects(MathFlags::APPROXIMATE | MathFlags::REASSOCIATE)
            || self.is_native("divide")
            || (known_moderate && !self.options.math.correctly_rounded_divide_sqrt);
        if bare {
            self.b.binary(BinaryOp::FDiv, x, y)
        } else if self.options.device.ieee_divide_sqrt.contains(ty.lane_bits()) {
            self.ieee_divide(x, y)
        } else {
            self.call_library("divide", &[float_ty(ty); 2], &[x, y])
        }
    }

    /// lavapipe misfolds a division if it finds an operand to be the constant +0, which it may after inlining.
    /// Negating both operands costs it nothing, and moves that to -0, which programs hardly pass around.
    fn ieee_divide(&mut self, x: Value, y: Value) -> Value {
        let negative_zero = 1 << (self.b.ty(x).lane_bits() - 1);
        let keep = [x, y].iter().any(|&operand| self.b.bits(operand) == Some(negative_zero));
        let [x, y] = [x, y].map(|operand| if keep { operand } else { self.b.unary(UnaryOp::FNeg, operand) });
        self.b.binary(BinaryOp::FDiv, x, y)
    }
}
