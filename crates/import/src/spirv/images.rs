//! Image reads, writes and queries. A sampled image is two operands: the image and the sampler.

use spiracl_builtins::ImageKind;
use spiracl_ir::{ArgumentKind, BinaryOp, Scalar, Type, Value, Values};
use spirv::ImageOperands;

use super::Site;
use crate::Importer;
use crate::call::Callee;

/// SPIR-V numbers channel orders and types from zero, and OpenCL C from these.
const FIRST_CHANNEL_ORDER: i64 = 0x10b0;
const FIRST_CHANNEL_TYPE: i64 = 0x10d0;

/// Each is followed by arguments that the builtin takes as they are.
const PASSED: ImageOperands = ImageOperands::LOD.union(ImageOperands::GRAD).union(ImageOperands::SAMPLE);
const HINTS: ImageOperands = ImageOperands::SIGN_EXTEND
    .union(ImageOperands::ZERO_EXTEND)
    .union(ImageOperands::NONTEMPORAL)
    .union(ImageOperands::NON_PRIVATE_TEXEL)
    .union(ImageOperands::VOLATILE_TEXEL);

impl Importer<'_> {
    /// SPIR-V need not say whether integer texels are signed, and Vulkan must.
    pub(crate) fn note_signless_texels(&mut self) {
        let is_access = |callee: &Callee| matches!(callee, Callee::Spirv(it) if it.name.starts_with("Image"));
        if self.callees.iter().flatten().any(is_access) {
            let arguments = self.module.kernels.iter_mut().flat_map(|kernel| &mut kernel.arguments);
            arguments.for_each(|it| it.has_signless_texels = matches!(it.kind, ArgumentKind::Image(_)));
        }
    }
}

impl Site<'_> {
    /// `unsigned` is whether the call's name says that the texels are.
    pub(super) fn image(
        &mut self,
        name: &str,
        unsigned: bool,
        args: &[Value],
        result: Type,
    ) -> Option<Value> {
        let Scalar::Image(image) = self.b.ty(*args.first()?).scalar else { return None };
        let coordinate = match name {
            "SampleExplicitLod" => 2,
            "Read" | "Fetch" | "Write" => 1,
            _ => return self.query(name.strip_prefix("Query")?, image.kind, args, result),
        };
        let (given, options) = args.split_at_checked(coordinate + 1 + usize::from(name == "Write"))?;
        let mask = options.first().map_or(Some(0), |&mask| self.b.bits(mask))?;
        let mask = ImageOperands::from_bits(mask as u32).filter(|&mask| (PASSED | HINTS).contains(mask))?;
        let mut operands = Values::from_slice(&given[..coordinate]);
        let axes = image.kind.dimensions() + u8::from(image.kind.is_array());
        operands.push(self.with_lanes(given[coordinate], axes.next_power_of_two())?);
        match options {
            &[_, level] if mask.contains(ImageOperands::LOD) && self.b.bits(level) == Some(0) => {}
            [_, across, down] => {
                let lanes = image.kind.dimensions().next_power_of_two();
                operands.extend([self.with_lanes(*across, lanes)?, self.with_lanes(*down, lanes)?]);
            }
            _ => operands.extend(options.iter().skip(1).copied()),
        }

        let (texel, lanes) = (
            given.get(coordinate + 1).filter(|_| name == "Write"),
            if image.kind.is_depth() { 1 } else { 4 },
        );
        let element = texel.map_or(result, |&texel| self.b.ty(texel)).element();
        let letters = match element {
            Type::F32 => "f",
            Type::F16 => "h",
            _ if unsigned || mask.contains(ImageOperands::ZERO_EXTEND) => "ui",
            _ => "i",
        };
        if let Some(&texel) = texel {
            operands.push(self.with_lanes(texel, lanes)?);
            return self.call(&format!("write_image{letters}"), true, &operands, Type::VOID);
        }
        let texel = self.call(&format!("read_image{letters}"), true, &operands, element.with_lanes(lanes))?;
        self.with_lanes(texel, result.lanes)
    }

    /// Drops lanes of a number, or adds zeros.
    fn with_lanes(&mut self, value: Value, count: u8) -> Option<Value> {
        let ty = Some(self.b.ty(value)).filter(|ty| ty.is_int() || ty.is_float())?;
        if ty.lanes == count {
            return Some(value);
        }
        let mut lanes = self.b.lanes(value);
        lanes.resize(count.into(), self.b.zero(ty.element()));
        Some(self.b.construct(&lanes))
    }

    fn query(&mut self, name: &str, kind: ImageKind, args: &[Value], result: Type) -> Option<Value> {
        let (image, element) = (&args[..1], Some(result.element()).filter(|ty| ty.is_int())?);
        let (name, first) = match name {
            "Order" => ("get_image_channel_order", FIRST_CHANNEL_ORDER),
            "Format" => ("get_image_channel_data_type", FIRST_CHANNEL_TYPE),
            "Levels" => ("get_image_num_mip_levels", 0),
            "Samples" => ("get_image_num_samples", 0),
            "Size" | "SizeLod" => {
                let level = args.get(1).copied().unwrap_or_else(|| self.b.u32(0));
                let (level, mut lanes) = (self.index(level, Type::I32)?, Values::new());
                for name in
                    &["get_image_width", "get_image_height", "get_image_depth"][..kind.dimensions().into()]
                {
                    let mut extent = self.call(name, true, image, Type::I32)?;
                    if self.b.bits(level) != Some(0) {
                        let pair = [self.b.binary(BinaryOp::LShr, extent, level), self.b.u32(1)];
                        extent = self.call("max", false, &pair, Type::I32)?;
                    }
                    lanes.push(self.b.resize(extent, element, false));
                }
                if kind.is_array() {
                    let layers = self.call("get_image_array_size", true, image, self.size)?;
                    lanes.push(self.b.resize(layers, element, false));
                }
                lanes.resize(result.lanes.into(), self.b.zero(element));
                return Some(self.b.construct(&lanes));
            }
            _ => return None,
        };
        let answer = self.call(name, true, image, Type::I32)?;
        let answer = self.b.binary_with(BinaryOp::Sub, answer, first);
        Some(self.b.resize(answer, element, false))
    }
}
