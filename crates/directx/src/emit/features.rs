//! What a shader needs of a device. The validator works these out too, and wants exactly its own answer.

use spiracl_ir::Type;
use spiracl_llvm::model::{BinaryOp, CastOp, Op, Value};

use super::Emitter;
use crate::operation::Dx;
use crate::{Class, Shape};

/// The same facts in two spellings.
#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    /// For the entry point's metadata.
    pub flags: u64,
    /// For the container.
    pub bits: u64,
    pub has_16_bits: bool,
}

impl Emitter<'_> {
    pub(super) fn features(&mut self) -> Features {
        let [double, long, half, short] = [Type::F64, Type::I64, Type::F16, Type::I16].map(|ty| self.ty(ty));
        let [mut doubles, mut double_extensions, mut longs, mut narrow, mut shared_long_atomics] = [false; 5];
        for inst in self.body.insts() {
            let operands =
                self.body.operands(inst).iter().filter(|operand| !matches!(operand, Value::Block(_)));
            for ty in operands.map(|&operand| self.type_of(operand)).chain([inst.ty]) {
                use CastOp::{FpToSi, FpToUi, SiToFp, UiToFp};
                doubles |= ty == double;
                double_extensions |= ty == double
                    && matches!(
                        inst.op,
                        Op::Binary(BinaryOp::FDiv, _) | Op::Cast(FpToSi | FpToUi | SiToFp | UiToFp)
                    );
                longs |= ty == long;
                shared_long_atomics |= ty == long && matches!(inst.op, Op::Rmw(..) | Op::CompareExchange(..));
                narrow |= ty == half || ty == short;
            }
        }
        let resources = &self.shader.description.resources;
        let waves = Dx::WaveIsFirst.code()..=Dx::WavePrefix.code();
        let facts = [
            (doubles, 1 << 2, 0x1),
            (resources.iter().any(|resource| resource.shape == Shape::RawBuffer), 1 << 4, 0),
            (narrow, 1 << 5 | 1 << 23, 0x4_0000),
            (double_extensions || self.used.contains(&Dx::Fma), 1 << 6, 0x20),
            (self.reads_typed_uav, 1 << 13, 0x800),
            (resources.iter().filter(|resource| resource.class == Class::Uav).count() > 8, 1 << 15, 0x8),
            (self.used.iter().any(|op| waves.contains(&op.code())), 1 << 19, 0x4000),
            (longs, 1 << 20, 0x8000),
            (shared_long_atomics, 1 << 28, 0x80_0000),
        ];
        let held = facts.into_iter().filter(|&(holds, ..)| holds);
        let (flags, bits) = held.fold((0, 0), |(flags, bits), (_, flag, bit)| (flags | flag, bits | bit));
        Features { flags, bits, has_16_bits: narrow }
    }
}
