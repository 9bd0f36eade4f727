//! The instructions that become calls of `__spirv_NAME`. A literal operand becomes an `i32` argument.

use smallvec::SmallVec;
use spiracl_llvm::model::{self, Convention, FastMath, Function, Symbol, Type, TypeId, Value};
use spirv::{Op, OpenclStd100Op as Std};

use crate::operands::Operands;
use crate::{Definition, Reader, Result, unsupported};

type Values = SmallVec<[Value; 8]>;

pub(crate) fn instruction_set(name: &str) -> Result<Definition> {
    match name {
        "OpenCL.std" => Ok(Definition::OpenClInstructions),
        "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Ok(Definition::IgnoredInstructions),
        _ if name.starts_with("NonSemantic.") => Ok(Definition::IgnoredInstructions),
        _ => Err(format!("the instruction set {name:?} is not supported")),
    }
}

/// Whether it is a builtin that has neither a result nor a result type.
pub(crate) fn gives_nothing(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        ControlBarrier
            | MemoryBarrier
            | AtomicStore
            | AtomicFlagClear
            | ImageWrite
            | GroupWaitEvents
            | CommitReadPipe
            | CommitWritePipe
            | GroupCommitReadPipe
            | GroupCommitWritePipe
            | SubgroupBlockWriteINTEL
    )
}

/// Which operand of a builtin is a literal, if any is. `None` if it is no builtin.
fn literal_operand(op: Op) -> Option<Option<usize>> {
    use Op::*;
    let within = |ranges: &[(Op, Op)]| ranges.iter().any(|&(first, last)| (first..=last).contains(&op));
    let operations = [
        (GroupIAdd, GroupSMax),
        (GroupNonUniformIAdd, GroupNonUniformLogicalXor),
        (GroupIMulKHR, GroupLogicalXorKHR),
    ];
    let plain = [
        (ImageQueryFormat, ImageQuerySize),
        (ImageQueryLevels, ImageQuerySamples),
        (Any, SignBitSet),
        (BitFieldInsert, BitCount),
        (AtomicLoad, AtomicXor),
        (GroupAll, GroupBroadcast),
        (ReadPipe, GroupReserveWritePipePackets),
        (GroupNonUniformElect, GroupNonUniformShuffleDown),
        (SubgroupShuffleINTEL, SubgroupBlockReadINTEL),
    ];
    Some(match op {
        GenericCastToPtrExplicit | GroupNonUniformBallotBitCount => Some(1),
        _ if within(&operations) => Some(1),
        ImageSampleExplicitLod | ImageFetch | ImageRead | SDot | UDot | SUDot => Some(2),
        ImageWrite | SDotAccSat | UDotAccSat | SUDotAccSat => Some(3),
        SatConvertSToU | SatConvertUToS | FMod | Dot | FmaKHR | GenericPtrMemSemantics => None,
        AtomicFlagTestAndSet | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => None,
        GroupNonUniformRotateKHR | ReadClockKHR | ConvertFToBF16INTEL | ConvertBF16ToFINTEL => None,
        _ if within(&plain) || gives_nothing(op) => None,
        _ => return None,
    })
}

impl Reader<'_> {
    pub fn builtin(&mut self, op: Op, ty: TypeId, mut operands: Operands) -> Result<Value> {
        let (op, arguments) = match op {
            Op::ExtInst => return self.extended_instruction(ty, operands),
            Op::ArithmeticFenceEXT => return self.value(&mut operands),
            Op::UntypedGroupAsyncCopyKHR => (op, self.arguments(&operands.words::<7>()?, None)?),
            // The call's pointers are opaque, so it is told the size of an element.
            Op::GroupAsyncCopy => {
                let ids = operands.words::<6>()?;
                let mut arguments = self.arguments(&ids, None)?;
                arguments.insert(3, self.int(32, self.pointee(self.operand(ids[1])?)?.size));
                (Op::UntypedGroupAsyncCopyKHR, arguments)
            }
            _ => match literal_operand(op) {
                Some(literal) => (op, self.arguments(operands.0, literal)?),
                None => return unsupported(),
            },
        };
        self.call(format!("__spirv_{op:?}"), ty, &arguments)
    }

    fn extended_instruction(&mut self, ty: TypeId, mut operands: Operands) -> Result<Value> {
        let [set, number] = operands.words()?;
        let Some(Definition::OpenClInstructions) = self.definitions.get(&set) else {
            return Err(self.expected(set, "an instruction set"));
        };
        let op = Std::from_u32(number).ok_or_else(|| format!("OpenCL.std has no instruction {number}"))?;
        let literal = match op {
            Std::vloadn | Std::vload_halfn | Std::vloada_halfn => Some(2),
            Std::vstore_half_r | Std::vstore_halfn_r | Std::vstorea_halfn_r => Some(3),
            _ => None,
        };
        let arguments = self.arguments(operands.0, literal)?;
        self.call(format!("__spirv_ocl_{op:?}"), ty, &arguments)
    }

    fn arguments(&mut self, words: &[u32], literal: Option<usize>) -> Result<Values> {
        let argument = |(index, &word): (usize, &u32)| match literal == Some(index) {
            true => Ok(self.int(32, word.into())),
            false => Ok(self.operand(word)?.value),
        };
        words.iter().enumerate().map(argument).collect()
    }

    /// Calls a function that the importer knows by `name`. A number after it tells its overloads apart.
    pub fn call(&mut self, name: String, result: TypeId, arguments: &[Value]) -> Result<Value> {
        if self.function.is_none() {
            return unsupported();
        }
        let params = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let ty = self.module.types.intern(Type::Function { result, params, variadic: false });
        let module = &mut self.module;
        let callee = *self.helpers.entry((name, ty)).or_insert_with_key(|(name, _)| {
            let symbol = Symbol::external(format!("{name}.{}", module.functions.len()));
            module.add_function(Function {
                convention: Convention::SpirFunction,
                ..Function::declare(symbol, ty)
            })
        });
        Ok(self.body.push(
            model::Op::Call { callee, attributes: None, math: FastMath::empty() },
            result,
            arguments,
        ))
    }
}
