//! Image reads, writes and queries. An image operand followed by a sampler stands for the sampled image.

use spiracl_builtins::{Access, ImageCall, ImageKind, ImageOp, Level};
use spiracl_ir::{BinaryOp, Effects, Type, Value, Values};
use spirv::{Capability, ImageOperands, Op};

use crate::site::Site;
use crate::spirv::Instruction;

/// SPIR-V numbers channel orders and types from zero, and OpenCL C from these.
const FIRST_CHANNEL_ORDER: i64 = 0x10b0;
const FIRST_CHANNEL_TYPE: i64 = 0x10d0;

const MIPMAPS: &[Capability] = &[Capability::ImageMipmap];

impl Site<'_, '_> {
    pub(super) fn kernel_image(&mut self, call: ImageCall, args: &[Value]) -> Value {
        let (image, kind) = (args[0], call.image.kind);
        let effects = if call.image.access == Access::ReadOnly { Effects::empty() } else { Effects::READS };
        let query =
            |site: &mut Self, op| site.raw(Instruction::core(op), Effects::empty(), Type::I32, &[image]);
        let axis = match call.op {
            ImageOp::SampledRead(level) => {
                let mask = if level == Level::Gradients { ImageOperands::GRAD } else { ImageOperands::LOD };
                let mut operands = Values::from_slice(args);
                operands.insert(3, self.b.u32(mask.bits()));
                let mut instruction = Instruction::core(Op::ImageSampleExplicitLod).with_literal(3);
                match level {
                    Level::Base => operands.push(self.b.zero(Type::F32)),
                    _ => instruction = instruction.needing(MIPMAPS),
                }
                let texel = self.raw(instruction, effects, self.result.with_lanes(4), &operands);
                return if self.result.is_vector() { texel } else { self.b.extract(texel, 0) };
            }
            ImageOp::Read if kind.is_multisampled() => {
                let operands = [image, args[1], self.b.u32(ImageOperands::SAMPLE.bits()), args[2]];
                return self.raw(
                    Instruction::core(Op::ImageRead).with_literal(2),
                    effects,
                    self.result,
                    &operands,
                );
            }
            ImageOp::Read => return self.raw(Instruction::core(Op::ImageRead), effects, self.result, args),
            ImageOp::Write(Level::Base) => {
                return self.raw(Instruction::core(Op::ImageWrite), Effects::WRITES, Type::VOID, args);
            }
            ImageOp::Write(_) => {
                let operands = [image, args[1], args[3], self.b.u32(ImageOperands::LOD.bits()), args[2]];
                let instruction = Instruction::core(Op::ImageWrite).with_literal(3).needing(MIPMAPS);
                return self.raw(instruction, Effects::WRITES, Type::VOID, &operands);
            }
            ImageOp::ChannelOrder => {
                let order = query(self, Op::ImageQueryOrder);
                return self.b.binary_with(BinaryOp::Add, order, FIRST_CHANNEL_ORDER);
            }
            ImageOp::ChannelDataType => {
                let format = query(self, Op::ImageQueryFormat);
                return self.b.binary_with(BinaryOp::Add, format, FIRST_CHANNEL_TYPE);
            }
            ImageOp::MipLevels => return query(self, Op::ImageQueryLevels),
            ImageOp::Samples => return query(self, Op::ImageQuerySamples),
            ImageOp::Dim => {
                let size = self.image_size(image, kind);
                let mut lanes = self.b.lanes(size);
                lanes.truncate(kind.dimensions().into());
                lanes.resize(self.result.lanes.into(), self.b.u32(0));
                return self.b.construct(&lanes);
            }
            ImageOp::Width => 0,
            ImageOp::Height => 1,
            ImageOp::Depth => 2,
            ImageOp::ArraySize => kind.dimensions(),
        };
        let size = self.image_size(image, kind);
        let extent = self.b.extract(size, axis);
        self.b.resize(extent, self.result, false)
    }

    /// The extent along each axis, and then the number of layers.
    fn image_size(&mut self, image: Value, kind: ImageKind) -> Value {
        let ty = Type::I32.with_lanes(kind.dimensions() + u8::from(kind.is_array()));
        if kind == ImageKind::D1Buffer || kind.is_multisampled() {
            return self.raw(Instruction::core(Op::ImageQuerySize), Effects::empty(), ty, &[image]);
        }
        let level = self.b.u32(0);
        self.raw(Instruction::core(Op::ImageQuerySizeLod), Effects::empty(), ty, &[image, level])
    }
}
