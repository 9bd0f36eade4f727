//! Lowers image builtins to DXIL's texture operations.
//!
//! Direct3D samples neither integer textures nor at unnormalised coordinates. So a nearest read finds its
//! texel in the shader and loads it, which is also exact. Only a linear one goes through a sampler.

use spiracl_builtins::{Access, Image, ImageCall, ImageKind, ImageOp, Level, Scalar};
use spiracl_ir::BinaryOp::{And, FAdd, FDiv, FMul, FSub, Or, Sub};
use spiracl_ir::{Builder, CastOp, Compare, Effects, Function, Inst, MathFlags, Op, Type, Value, Values};
use spiracl_reflection::{Addressing, Filter, SamplerMask};
use spiracl_source::Diagnostic;

use super::{Interface, resource};
use crate::operation::Dx;
use crate::{Class, Content, Fact, Shape, Texel, unsupported};

const NORMALIZED: u32 = 1;
const ADDRESSING: u32 = 0xe;

/// The image of one call.
#[derive(Clone, Copy)]
struct Subject {
    image: Image,
    handle: Value,
    /// Four floats or four integers.
    texel: Type,
}

impl Subject {
    /// How many coordinates it takes, the layer included.
    fn rank(self) -> usize {
        usize::from(self.image.kind.dimensions()) + usize::from(self.image.kind.is_array())
    }
}

fn ordinal(body: &Function, value: Value) -> Option<u32> {
    body.argument_position(value).map(|position| position as u32)
}

/// A type that each argument is read or written as. Queries share that view, so that its type matches the format.
pub(super) fn texels(body: &Function) -> Vec<Option<Scalar>> {
    let mut texels = vec![None; body.params.len()];
    for inst in body.insts() {
        if let Op::Builtin(overload) = inst.op
            && let Some(call) = overload.image()
            && let Some(position) = ordinal(body, body.operands(inst)[0])
        {
            texels[position as usize] = texels[position as usize].or(call.texel);
        }
    }
    texels
}

fn shape(kind: ImageKind) -> Shape {
    match (kind.dimensions(), kind.is_array()) {
        _ if kind == ImageKind::D1Buffer => Shape::TypedBuffer,
        (1, false) => Shape::Texture1d,
        (1, true) => Shape::Texture1dArray,
        (2, false) => Shape::Texture2d,
        (2, true) => Shape::Texture2dArray,
        _ => Shape::Texture3d,
    }
}

/// Whether the bits of `mask` under `field` are `wanted`.
fn has(b: &mut Builder, mask: Value, field: u32, wanted: u32) -> Value {
    let bits = b.binary_with(And, mask, field.into());
    b.compare_with(Compare::Eq, bits, wanted.into())
}

fn with_float(b: &mut Builder, op: spiracl_ir::BinaryOp, x: Value, y: f64) -> Value {
    let y = b.float(Type::F32, y);
    b.binary(op, x, y)
}

impl Interface {
    /// `operands` are the new values of those of `inst`, which is in `body`.
    pub(super) fn image(
        &mut self,
        b: &mut Builder,
        call: ImageCall,
        body: &Function,
        inst: &Inst,
        operands: &[Value],
    ) -> Result<Value, Diagnostic> {
        let (old, kind) = (body.operands(inst), call.image.kind);
        if kind.is_multisampled() {
            return Err(unsupported(inst.loc, "a multisampled image"));
        }
        let position =
            ordinal(body, old[0]).ok_or_else(|| unsupported(inst.loc, "a choice between images"))?;
        let (view, texel) = match call.texel.or(self.texels[position as usize]) {
            Some(Scalar::Int) => (Texel::Int, Type::I32),
            Some(Scalar::UInt) => (Texel::Uint, Type::I32),
            _ => (Texel::Float, Type::F32),
        };
        let class = if call.image.access == Access::ReadOnly { Class::Srv } else { Class::Uav };
        let handle = self.handle(b, resource(class, shape(kind), Some(view), Content::Argument(position)));
        let subject = Subject { image: call.image, handle, texel: texel.with_lanes(4) };
        let leading = |b: &mut Builder, vector| Values::from_slice(&b.lanes(vector)[..subject.rank()]);
        b.math = MathFlags::empty();
        let value = match call.op {
            ImageOp::SampledRead(Level::Base) => {
                let (mask, sampler) = match (body.bits(old[1]), ordinal(body, old[1])) {
                    (Some(bits), _) => {
                        (b.u32(bits as u32), Content::LiteralSampler(SamplerMask(bits as u32)))
                    }
                    (_, Some(ordinal)) => {
                        (self.fact(b, Fact::SamplerMask(ordinal), 0), Content::Argument(ordinal))
                    }
                    _ => return Err(unsupported(inst.loc, "a choice between samplers")),
                };
                let coordinates = leading(b, operands[2]);
                self.sample(b, subject, mask, sampler, &coordinates)
            }
            ImageOp::Read => {
                let coordinates = leading(b, operands[1]);
                self.load(b, subject, &coordinates)
            }
            ImageOp::Write(Level::Base) => {
                let texel = if b.ty(operands[2]).is_vector() { operands[2] } else { b.splat(operands[2], 4) };
                let coordinates = leading(b, operands[1]);
                let operands =
                    [handle, b.construct(&coordinates), b.cast(CastOp::FloatToFloat, texel, subject.texel)];
                let op = if kind == ImageKind::D1Buffer { Dx::BufferStore } else { Dx::TextureStore };
                return Ok(self.operations.call(b, op, Effects::WRITES, Type::VOID, &operands));
            }
            ImageOp::Width => self.extent(b, subject, 0),
            ImageOp::Height => self.extent(b, subject, 1),
            ImageOp::Depth => self.extent(b, subject, 2),
            ImageOp::ArraySize => self.extent(b, subject, kind.dimensions()),
            ImageOp::Dim => {
                let mut extents: Values =
                    (0..kind.dimensions()).map(|axis| self.extent(b, subject, axis)).collect();
                extents.resize(inst.ty.lanes.into(), b.u32(0));
                b.construct(&extents)
            }
            ImageOp::ChannelOrder => self.fact(b, Fact::ChannelOrder(position), 0),
            ImageOp::ChannelDataType => self.fact(b, Fact::ChannelDataType(position), 0),
            _ => return Err(unsupported(inst.loc, "mipmaps")),
        };
        // A depth image gives one lane, and half and size_t results have other widths.
        let value = if inst.ty.is_vector() { value } else { b.extract(value, 0) };
        Ok(if inst.ty.is_float() {
            b.cast(CastOp::FloatToFloat, value, inst.ty)
        } else {
            b.resize(value, inst.ty, false)
        })
    }

    /// The size along an axis. The number of layers follows the last.
    fn extent(&mut self, b: &mut Builder, subject: Subject, axis: u8) -> Value {
        let sizes = self.operations.pure(
            b,
            Dx::Dimensions,
            Type::I32.with_lanes(subject.rank() as u8),
            &[subject.handle],
        );
        b.extract(sizes, axis)
    }

    /// Outside the image this gives zeros, which is OpenCL's border colour.
    fn load(&mut self, b: &mut Builder, subject: Subject, coordinates: &[Value]) -> Value {
        let op = if subject.image.kind == ImageKind::D1Buffer { Dx::BufferLoad } else { Dx::TextureLoad };
        let effects =
            if subject.image.access == Access::ReadOnly { Effects::empty() } else { Effects::READS };
        let operands = [subject.handle, b.construct(coordinates)];
        self.operations.call(b, op, effects, subject.texel, &operands)
    }

    fn sample(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        mask: Value,
        sampler: Content,
        coordinates: &[Value],
    ) -> Value {
        let can_filter = subject.texel.is_float() && b.ty(coordinates[0]).is_float();
        let is_linear = if can_filter {
            has(b, mask, Filter::Linear as u32, Filter::Linear as u32)
        } else {
            b.bool(false)
        };
        let label = b.begin_if(is_linear);
        if b.is_reachable() {
            let texel = self.filter(b, subject, mask, sampler, coordinates);
            b.exit(label, &[texel]);
        }
        b.begin_else();
        let indices: Values =
            (0..).zip(coordinates).map(|(axis, &x)| self.nearest(b, subject, mask, axis, x)).collect();
        let texel = self.load(b, subject, &indices);
        b.exit(label, &[texel]);
        b.end_with(subject.texel)
    }

    fn filter(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        mask: Value,
        sampler: Content,
        coordinates: &[Value],
    ) -> Value {
        let is_normalised = has(b, mask, NORMALIZED, NORMALIZED);
        let mut coordinates = Values::from_slice(coordinates);
        for (axis, x) in (0..subject.image.kind.dimensions()).zip(&mut coordinates) {
            let extent = self.extent(b, subject, axis);
            let extent = b.cast(CastOp::UnsignedToFloat, extent, Type::F32);
            let scaled = b.binary(FDiv, *x, extent);
            let floor = |b: &mut Builder, x| self.operations.lanewise(b, Dx::Floor, &[x]);
            let scaled = spiracl_lower::keep_between_centres(b, *x, extent, scaled, floor);
            *x = b.select(is_normalised, *x, scaled);
        }
        let sampler = self.handle(b, resource(Class::Sampler, Shape::Sampler, None, sampler));
        let operands = [subject.handle, sampler, b.construct(&coordinates)];
        self.operations.pure(b, Dx::SampleLevel, subject.texel, &operands)
    }

    /// The index along `axis` of the texel that holds `x`.
    fn nearest(&mut self, b: &mut Builder, subject: Subject, mask: Value, axis: u8, x: Value) -> Value {
        let (operations, extent) = (self.operations, self.extent(b, subject, axis));
        let is_layer = axis == subject.image.kind.dimensions();
        let [to_edge, repeats, mirrors] =
            [Addressing::ClampToEdge, Addressing::Repeat, Addressing::MirroredRepeat]
                .map(|mode| has(b, mask, ADDRESSING, mode as u32));
        let index = if b.ty(x).is_int() {
            x
        } else if is_layer {
            let layer = operations.lanewise(b, Dx::Rint, &[x]);
            b.cast(CastOp::FloatToSigned, layer, Type::I32)
        } else {
            let half = with_float(b, FMul, x, 0.5);
            let periods = operations.lanewise(b, Dx::Rint, &[half]);
            let even = b.binary(FAdd, periods, periods);
            let distance = b.binary(FSub, x, even);
            let (mirrored, repeated) =
                (operations.lanewise(b, Dx::Abs, &[distance]), operations.lanewise(b, Dx::Fraction, &[x]));
            let folded = b.select(mirrors, mirrored, x);
            let folded = b.select(repeats, repeated, folded);
            let (scale, is_normalised) =
                (b.cast(CastOp::UnsignedToFloat, extent, Type::F32), has(b, mask, NORMALIZED, NORMALIZED));
            let scaled = b.binary(FMul, folded, scale);
            let position = b.select(is_normalised, scaled, x);
            let corner = operations.lanewise(b, Dx::Floor, &[position]);
            b.cast(CastOp::FloatToSigned, corner, Type::I32)
        };
        let (first, last) = (b.u32(0), b.binary_with(Sub, extent, 1));
        let raised = operations.lanewise(b, Dx::SMax, &[index, first]);
        let inside = operations.lanewise(b, Dx::SMin, &[raised, last]);
        let stays_inside = [repeats, mirrors, b.bool(is_layer)]
            .into_iter()
            .fold(to_edge, |any, next| b.binary(Or, any, next));
        b.select(stays_inside, inside, index)
    }
}
