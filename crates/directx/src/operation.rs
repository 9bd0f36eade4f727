//! DXIL's operations, and how the IR holds them: as raw instructions, in a block of the module's table.

use spiracl_ir::{Builder, Effects, Module, Op, RawId, RawInstruction, Type, Value};
use spiracl_llvm::model::Dialect;

/// What a call of an operation may be assumed not to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purity {
    Pure,
    Reads,
    Writes,
    /// It depends on which other threads reach it.
    Wave,
}

macro_rules! operations {
    ($($name:ident = $code:literal $class:literal $intrinsic:literal $purity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Dx {
            $($name,)*
        }

        impl Dx {
            const ALL: &[Dx] = &[$(Dx::$name,)*];

            pub fn code(self) -> u32 {
                match self { $(Dx::$name => $code,)* }
            }

            /// The name of its function after `dx.op.`. A final dot stands for the type that it is overloaded on.
            pub fn class(self) -> &'static str {
                match self { $(Dx::$name => $class,)* }
            }

            /// Likewise after `llvm.`, if LLVM 22 has an intrinsic with the same operands.
            pub fn intrinsic(self) -> Option<&'static str> {
                Some(match self { $(Dx::$name => $intrinsic,)* }).filter(|name| !name.is_empty())
            }

            pub fn purity(self) -> Purity {
                match self { $(Dx::$name => Purity::$purity,)* }
            }
        }
    };
}

operations! {
    Abs = 6 "unary." "fabs." Pure,
    Saturate = 7 "unary." "dx.saturate." Pure,
    IsInf = 9 "isSpecialFloat." "dx.isinf." Pure,
    Cos = 12 "unary." "cos." Pure,
    Sin = 13 "unary." "sin." Pure,
    Tan = 14 "unary." "tan." Pure,
    Acos = 15 "unary." "acos." Pure,
    Asin = 16 "unary." "asin." Pure,
    Atan = 17 "unary." "atan." Pure,
    Cosh = 18 "unary." "cosh." Pure,
    Sinh = 19 "unary." "sinh." Pure,
    Tanh = 20 "unary." "tanh." Pure,
    Exp2 = 21 "unary." "exp2." Pure,
    Fraction = 22 "unary." "dx.frac." Pure,
    Log2 = 23 "unary." "log2." Pure,
    Sqrt = 24 "unary." "sqrt." Pure,
    Rsqrt = 25 "unary." "dx.rsqrt." Pure,
    Rint = 26 "unary." "roundeven." Pure,
    Floor = 27 "unary." "floor." Pure,
    Ceil = 28 "unary." "ceil." Pure,
    Trunc = 29 "unary." "trunc." Pure,
    ReverseBits = 30 "unary." "bitreverse." Pure,
    CountBits = 31 "unaryBits." "ctpop." Pure,
    FirstBitLow = 32 "unaryBits." "dx.firstbitlow." Pure,
    FirstBitHigh = 33 "unaryBits." "dx.firstbituhigh." Pure,
    FMax = 35 "binary." "maxnum." Pure,
    FMin = 36 "binary." "minnum." Pure,
    SMax = 37 "binary." "smax." Pure,
    SMin = 38 "binary." "smin." Pure,
    UMax = 39 "binary." "umax." Pure,
    UMin = 40 "binary." "umin." Pure,
    FMad = 46 "tertiary." "fmuladd." Pure,
    Fma = 47 "tertiary." "fma." Pure,
    SMad = 48 "tertiary." "dx.imad." Pure,
    UMad = 49 "tertiary." "dx.umad." Pure,
    Dot2 = 54 "dot2." "dx.dot2." Pure,
    Dot3 = 55 "dot3." "dx.dot3." Pure,
    Dot4 = 56 "dot4." "dx.dot4." Pure,
    CreateHandle = 57 "createHandle" "" Reads,
    LoadConstants = 59 "cbufferLoadLegacy." "" Reads,
    SampleLevel = 62 "sampleLevel." "" Reads,
    TextureLoad = 66 "textureLoad." "" Reads,
    TextureStore = 67 "textureStore." "" Writes,
    BufferLoad = 68 "bufferLoad." "" Reads,
    BufferStore = 69 "bufferStore." "" Writes,
    Dimensions = 72 "getDimensions" "" Reads,
    AtomicUpdate = 78 "atomicBinOp." "" Writes,
    AtomicCompareExchange = 79 "atomicCompareExchange." "" Writes,
    Barrier = 80 "barrier" "" Wave,
    ThreadId = 93 "threadId." "dx.thread.id" Pure,
    GroupId = 94 "groupId." "dx.group.id" Pure,
    ThreadIdInGroup = 95 "threadIdInGroup." "dx.thread.id.in.group" Pure,
    FlattenedThreadId = 96 "flattenedThreadIdInGroup." "dx.flattened.thread.id.in.group" Pure,
    MakeDouble = 101 "makeDouble." "" Pure,
    SplitDouble = 102 "splitDouble." "" Pure,
    WaveIsFirst = 110 "waveIsFirstLane" "dx.wave.is.first.lane" Wave,
    WaveLaneIndex = 111 "waveGetLaneIndex" "dx.wave.getlaneindex" Reads,
    WaveLaneCount = 112 "waveGetLaneCount" "dx.wave.get.lane.count" Pure,
    WaveAny = 113 "waveAnyTrue" "dx.wave.any" Wave,
    WaveAll = 114 "waveAllTrue" "dx.wave.all" Wave,
    WaveAllEqual = 115 "waveActiveAllEqual." "" Wave,
    WaveBallot = 116 "waveActiveBallot" "" Wave,
    WaveReadAt = 117 "waveReadLaneAt." "dx.wave.readlane." Wave,
    WaveReadFirst = 118 "waveReadLaneFirst." "" Wave,
    WaveReduce = 119 "waveActiveOp." "" Wave,
    WaveReduceBits = 120 "waveActiveBit." "" Wave,
    WavePrefix = 121 "wavePrefixOp." "" Wave,
    HalfToFloat = 131 "legacyF16ToF32" "dx.legacyf16tof32." Pure,
    RawLoad = 139 "rawBufferLoad." "" Reads,
    RawStore = 140 "rawBufferStore." "" Writes,
    AnnotateHandle = 216 "annotateHandle" "" Pure,
    HandleFromBinding = 217 "createHandleFromBinding" "" Pure,

    // Intrinsics that DXIL has only as expansions.
    FClamp = 0 "" "dx.nclamp." Pure,
    SClamp = 0 "" "dx.sclamp." Pure,
    UClamp = 0 "" "dx.uclamp." Pure,
    Lerp = 0 "" "dx.lerp." Pure,
}

/// Where a module's table of raw instructions has DXIL's operations.
#[derive(Clone, Copy)]
pub(crate) struct Operations {
    first: u32,
    pub dialect: Dialect,
}

impl Operations {
    pub fn add_to(module: &mut Module, dialect: Dialect) -> Operations {
        let first = module.raw_instructions.len() as u32;
        // SPIR-V's opcodes have 16 bits, so no pass takes one of these for an instruction that it knows.
        let entry = |&op: &Dx| RawInstruction { opcode: 1 << 16 | op as u32, ..RawInstruction::default() };
        module.raw_instructions.extend(Dx::ALL.iter().map(entry));
        Operations { first, dialect }
    }

    pub fn find(self, id: RawId) -> Option<Dx> {
        Dx::ALL.get(id.0.checked_sub(self.first)? as usize).copied()
    }

    /// One call, which takes each lane of a vector operand as an operand.
    pub fn call(self, b: &mut Builder, op: Dx, effects: Effects, ty: Type, operands: &[Value]) -> Value {
        b.emit(Op::Raw { id: RawId(self.first + op as u32), effects, lanewise: false }, ty, operands)
    }

    pub fn pure(self, b: &mut Builder, op: Dx, ty: Type, operands: &[Value]) -> Value {
        self.call(b, op, Effects::empty(), ty, operands)
    }

    /// A call for each lane, which gives the type of its first operand.
    pub fn lanewise(self, b: &mut Builder, op: Dx, operands: &[Value]) -> Value {
        self.lanewise_to(b, op, b.ty(operands[0]), operands)
    }

    pub fn lanewise_to(self, b: &mut Builder, op: Dx, ty: Type, operands: &[Value]) -> Value {
        let effects = if op.purity() == Purity::Wave { Effects::CONVERGENT } else { Effects::empty() };
        b.emit(Op::Raw { id: RawId(self.first + op as u32), effects, lanewise: true }, ty, operands)
    }
}
