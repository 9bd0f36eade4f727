//! Lowers image builtins to SPIR-V's image instructions.
//!
//! Vulkan samples 3D images and arrays only at normalised coordinates. For those the sampler that is
//! bound is a normalised one, and the kernel scales its coordinates if the program's sampler is not.

use crate::bound::{ArgumentId, Bound, BoundTable, Texel};
use crate::interface::{DataLayout, Property};
use crate::{BufferFact, Launch};
use spiracl_builtins::{Access, Image, ImageCall, ImageKind, ImageOp, Level, Scalar};
use spiracl_ir::{
    BinaryOp, Builder, CastOp, Compare, Effects, Function, Inst, MathFlags, Module, Op, Overload,
    RawInstruction, Type, Value, Values,
};
use spiracl_lower::keep_between_centres;
use spiracl_options::Options;
use spiracl_reflection::{Addressing, Filter, SamplerMask};
use spiracl_source::Diagnostic;
use spirv::{Capability, Op as Spirv};

const CL_BGRA: i64 = 0x10b6;
pub(crate) const NORMALIZED: u32 = 1;

fn needs_normalised_sampler(image: Image) -> bool {
    image.kind == ImageKind::D3 || image.kind.is_array()
}

fn may_swizzle(call: ImageCall, options: &Options) -> bool {
    options.workarounds.swizzle_bgra_image_buffers
        && call.image.kind == ImageKind::D1Buffer
        && call.op == ImageOp::Read
}

fn texel_of(scalar: Scalar) -> Texel {
    match scalar {
        Scalar::Int => Texel::Signed,
        Scalar::UInt => Texel::Unsigned,
        _ => Texel::Float,
    }
}

fn may_wrap(call: ImageCall, options: &Options) -> bool {
    options.workarounds.wrap_integer_reads && matches!(call.texel, Some(Scalar::Int | Scalar::UInt))
}

/// The facts about its images and samplers that a kernel needs from the host, in clspv's order.
pub(crate) fn properties(body: &Function, options: &Options) -> Vec<(Property, usize)> {
    let property = |inst: &Inst| {
        let Op::Builtin(overload) = inst.op else { return None };
        let call = overload.image()?;
        let (property, operand) = match call.op {
            ImageOp::ChannelDataType => (Property::ChannelDataType, 0),
            ImageOp::SampledRead(_) if needs_normalised_sampler(call.image) || may_wrap(call, options) => {
                (Property::SamplerMask, 1)
            }
            op if op == ImageOp::ChannelOrder || may_swizzle(call, options) => (Property::ChannelOrder, 0),
            _ => return None,
        };
        Some((property, body.argument_position(body.operands(inst)[operand])?))
    };
    let mut properties: Vec<_> = body.insts().iter().filter_map(property).collect();
    properties.sort_unstable();
    properties.dedup();
    properties
}

/// The type in which a kernel reads or writes an image argument, if it does.
pub(crate) fn accessed_texel(body: &Function, ordinal: usize) -> Option<Scalar> {
    body.insts().iter().find_map(|inst| match inst.op {
        Op::Builtin(overload) if body.operands(inst).first() == Some(&Value::inst(ordinal)) => {
            overload.image()?.texel
        }
        _ => None,
    })
}

pub(crate) struct Images<'a> {
    pub launch: &'a Launch,
    pub module: &'a mut Module,
    pub table: &'a mut BoundTable,
    pub options: &'a Options,
    pub layout: &'a DataLayout,
    pub kernel: usize,
    /// The function that holds the call.
    pub body: &'a Function,
}

/// The image of one call.
#[derive(Clone, Copy)]
struct Subject {
    image: Image,
    ordinal: usize,
    handle: Value,
}

impl Subject {
    /// How many coordinates it takes, the layer included.
    fn rank(self) -> u8 {
        self.image.kind.dimensions() + u8::from(self.image.kind.is_array())
    }

    fn has_levels(self) -> bool {
        self.image.access == Access::ReadOnly && self.image.kind != ImageKind::D1Buffer
    }
}

impl Images<'_> {
    /// `operands` are the new values of those of `inst`.
    pub fn lower(
        &mut self,
        b: &mut Builder,
        overload: Overload,
        inst: &Inst,
        operands: &[Value],
    ) -> Result<Value, Diagnostic> {
        let unsupported = || {
            Diagnostic::error(
                inst.loc,
                format!("this form of '{}' is not available on Vulkan", overload.name()),
            )
        };
        let call =
            overload.image().filter(|call| !call.image.kind.is_multisampled()).ok_or_else(unsupported)?;
        let old = self.body.operands(inst);
        let ordinal = self.body.argument_position(old[0]).ok_or_else(|| {
            Diagnostic::error(inst.loc, "Vulkan needs this image to be one particular kernel argument")
        })?;
        let texel = self.texel(ordinal, call.texel.or_else(|| accessed_texel(self.body, ordinal)));
        let handle =
            self.table.read(b, Bound::Image(ArgumentId { kernel: self.kernel, ordinal }, call.image, texel));
        let subject = Subject { image: call.image, ordinal, handle };
        let ty = if texel == Texel::Float { Type::F32 } else { Type::I32 }.with_lanes(4);
        b.math = MathFlags::empty();
        let size = |images: &mut Self, b: &mut Builder, axis| {
            let size = images.size(b, subject);
            b.extract(size, axis)
        };
        let value = match call.op {
            ImageOp::SampledRead(Level::Base) => {
                self.sample(b, subject, old[1], operands[2], ty, may_wrap(call, self.options))?
            }
            ImageOp::Read => self.read(b, subject, operands[1], ty, may_swizzle(call, self.options)),
            ImageOp::Write(Level::Base) => return Ok(self.write(b, subject, operands[1], operands[2], ty)),
            ImageOp::Width => size(self, b, 0),
            ImageOp::Height => size(self, b, 1),
            ImageOp::Depth => size(self, b, 2),
            ImageOp::ArraySize => size(self, b, subject.rank() - 1),
            ImageOp::Dim => {
                let axes = call.image.kind.dimensions();
                let lanes: Values = (0..inst.ty.lanes)
                    .map(|axis| if axis < axes { size(self, b, axis) } else { b.u32(0) })
                    .collect();
                b.construct(&lanes)
            }
            ImageOp::ChannelOrder => {
                self.property(b, Property::ChannelOrder, ordinal).ok_or_else(unsupported)?
            }
            ImageOp::ChannelDataType => {
                self.property(b, Property::ChannelDataType, ordinal).ok_or_else(unsupported)?
            }
            _ => return Err(unsupported()),
        };
        // A depth image gives one lane, and half and size_t results have other widths.
        let value = if inst.ty.is_vector() { value } else { b.extract(value, 0) };
        Ok(if inst.ty.is_float() {
            b.cast(CastOp::FloatToFloat, value, inst.ty)
        } else {
            b.resize(value, inst.ty, false)
        })
    }

    /// A query shares the variable of the image's reads or writes, so that its type matches the format.
    /// With none, only the launch can say. So too with the sign, if the accesses do not state it.
    fn texel(&self, ordinal: usize, accessed: Option<Scalar>) -> Texel {
        let told =
            |signed| self.launch.buffers.contains(&(ordinal as u32, BufferFact::IntegerImage { signed }));
        match accessed {
            Some(scalar) if scalar.is_float() => Texel::Float,
            _ if told(true) => Texel::Signed,
            _ if told(false) => Texel::Unsigned,
            _ => accessed.map_or(Texel::Float, texel_of),
        }
    }

    fn property(&mut self, b: &mut Builder, property: Property, ordinal: usize) -> Option<Value> {
        let offset = self.layout.property_offset(self.kernel, property, ordinal)?;
        Some(self.table.read(b, Bound::Word(self.layout.push_block(self.kernel), offset)))
    }

    fn raw(
        &mut self,
        b: &mut Builder,
        raw: RawInstruction,
        effects: Effects,
        ty: Type,
        operands: &[Value],
    ) -> Value {
        b.emit(Op::Raw { id: self.module.intern_raw(raw), effects, lanewise: false }, ty, operands)
    }

    fn size(&mut self, b: &mut Builder, subject: Subject) -> Value {
        let operands = [subject.handle, b.u32(0)];
        let (op, operands) = if subject.has_levels() {
            (Spirv::ImageQuerySizeLod, &operands[..])
        } else {
            (Spirv::ImageQuerySize, &operands[..1])
        };
        let raw = instruction(op, Some(Capability::ImageQuery), None);
        self.raw(b, raw, Effects::empty(), Type::I32.with_lanes(subject.rank()), operands)
    }

    fn read(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        coordinate: Value,
        ty: Type,
        swizzle: bool,
    ) -> Value {
        let operands = [subject.handle, leading(b, coordinate, subject.rank()), b.u32(LOD), b.u32(0)];
        let texel = if subject.has_levels() {
            self.raw(b, instruction(Spirv::ImageFetch, None, Some(2)), Effects::empty(), ty, &operands)
        } else if subject.image.access == Access::ReadOnly {
            self.raw(b, instruction(Spirv::ImageFetch, None, None), Effects::empty(), ty, &operands[..2])
        } else {
            let raw = instruction(Spirv::ImageRead, Some(Capability::StorageImageReadWithoutFormat), None);
            self.raw(b, raw, Effects::READS, ty, &operands[..2])
        };
        let Some(order) = self.property(b, Property::ChannelOrder, subject.ordinal).filter(|_| swizzle)
        else {
            return texel;
        };
        let mut lanes = b.lanes(texel);
        lanes.swap(0, 2);
        let (is_bgra, swapped) = (b.compare_with(Compare::Eq, order, CL_BGRA), b.construct(&lanes));
        b.select(is_bgra, swapped, texel)
    }

    fn write(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        coordinate: Value,
        texel: Value,
        ty: Type,
    ) -> Value {
        let texel = if b.ty(texel).is_vector() { texel } else { b.splat(texel, 4) };
        let operands =
            [subject.handle, leading(b, coordinate, subject.rank()), b.cast(CastOp::FloatToFloat, texel, ty)];
        let raw = instruction(Spirv::ImageWrite, Some(Capability::StorageImageWriteWithoutFormat), None);
        self.raw(b, raw, Effects::WRITES, Type::VOID, &operands)
    }

    fn sample(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        sampler: Value,
        coordinate: Value,
        ty: Type,
        wrap: bool,
    ) -> Result<Value, Diagnostic> {
        // With `mask`, the bound sampler is normalised whatever the program's is.
        let (bound, mask) = match (self.body.bits(sampler), self.body.argument_position(sampler)) {
            (Some(bits), _) if needs_normalised_sampler(subject.image) => {
                (Bound::LiteralSampler(SamplerMask(bits as u32 | NORMALIZED)), Some(b.u32(bits as u32)))
            }
            (Some(bits), _) => (Bound::LiteralSampler(SamplerMask(bits as u32)), None),
            (_, Some(ordinal)) => (
                Bound::Sampler(ArgumentId { kernel: self.kernel, ordinal }),
                self.property(b, Property::SamplerMask, ordinal),
            ),
            _ => {
                return Err(Diagnostic::error(
                    b.loc,
                    "Vulkan needs this sampler to be one constant or one kernel argument",
                ));
            }
        };
        let wrapping = mask.or(self.body.bits(sampler).map(|bits| b.u32(bits as u32))).filter(|_| wrap);
        let mut lanes = b.lanes(coordinate);
        lanes.truncate(subject.rank().into());
        for (axis, lane) in (0..).zip(&mut lanes) {
            let is_layer = axis == subject.image.kind.dimensions();
            if b.ty(*lane).is_int() {
                let corner = b.cast(CastOp::SignedToFloat, *lane, Type::F32);
                *lane = if is_layer { corner } else { centre(b, corner) };
            } else if let Some(mask) = wrapping.filter(|_| !is_layer) {
                *lane = self.wrap(b, *lane, mask);
            }
            if let Some(mask) = mask
                .filter(|&mask| !is_layer && b.bits(mask).is_none_or(|bits| bits as u32 & NORMALIZED == 0))
            {
                *lane = self.normalise(b, subject, axis, *lane, mask);
            }
        }
        let operands =
            [subject.handle, self.table.read(b, bound), b.construct(&lanes), b.u32(LOD), b.zero(Type::F32)];
        Ok(self.raw(
            b,
            instruction(Spirv::ImageSampleExplicitLod, None, Some(3)),
            Effects::empty(),
            ty,
            &operands,
        ))
    }

    fn floor(&mut self, b: &mut Builder, value: Value) -> Value {
        let floor = RawInstruction {
            opcode: spirv::GlslStd450Op::Floor as u32,
            set: Some("GLSL.std.450".into()),
            ..RawInstruction::default()
        };
        self.raw(b, floor, Effects::empty(), Type::F32, &[value])
    }

    /// OpenCL repeats by `s - floor(s)`. Just below zero that rounds to 1, which is the first texel.
    fn wrap(&mut self, b: &mut Builder, coordinate: Value, mask: Value) -> Value {
        let mode = b.binary_with(BinaryOp::And, mask, (Filter::Nearest as u32 - 1).into());
        let repeats = b.compare_with(Compare::Eq, mode, (Addressing::Repeat as u32 | NORMALIZED).into());
        let whole = self.floor(b, coordinate);
        let wrapped = b.binary(BinaryOp::FSub, coordinate, whole);
        b.select(repeats, wrapped, coordinate)
    }

    /// A nearest read goes to the texel's centre first, so that rounding cannot pick its neighbour.
    fn normalise(
        &mut self,
        b: &mut Builder,
        subject: Subject,
        axis: u8,
        coordinate: Value,
        mask: Value,
    ) -> Value {
        let has = |b: &mut Builder, bit: u32| {
            let masked = b.binary_with(BinaryOp::And, mask, bit.into());
            b.compare_with(Compare::Ne, masked, 0)
        };
        let (is_normalised, is_linear) = (has(b, NORMALIZED), has(b, Filter::Linear as u32));
        let corner = self.floor(b, coordinate);
        let nearest = centre(b, corner);
        let position = b.select(is_linear, coordinate, nearest);
        let size = self.size(b, subject);
        let extent = b.extract(size, axis);
        let extent = b.cast(CastOp::UnsignedToFloat, extent, Type::F32);
        let scaled = b.binary(BinaryOp::FDiv, position, extent);
        let between = keep_between_centres(b, position, extent, scaled, |b, x| self.floor(b, x));
        let scaled = b.select(is_linear, between, scaled);
        b.select(is_normalised, coordinate, scaled)
    }
}

const LOD: u32 = spirv::ImageOperands::LOD.bits();

/// `mask_at` is the position of the literal that names the image operands.
fn instruction(op: Spirv, capability: Option<Capability>, mask_at: Option<u32>) -> RawInstruction {
    RawInstruction {
        opcode: op as u32,
        capabilities: capability.into_iter().map(|capability| capability as u32).collect(),
        literal_operands: mask_at.map_or(0, |position| 1 << position),
        ..RawInstruction::default()
    }
}

fn leading(b: &mut Builder, vector: Value, count: u8) -> Value {
    let lanes = b.lanes(vector);
    b.construct(&lanes[..count.into()])
}

fn centre(b: &mut Builder, corner: Value) -> Value {
    let half = b.float(Type::F32, 0.5);
    b.binary(BinaryOp::FAdd, corner, half)
}
