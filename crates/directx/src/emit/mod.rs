//! Writes the entry function as LLVM IR, a lane at a time: DXIL itself, or the stage before it.
//!
//! Each block of the graph is one LLVM block. A phi is written with blanks, which are filled once every
//! jump has been seen.

mod arithmetic;
mod arrays;
mod atomic;
mod call;
mod declare;
mod features;
mod resources;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{self as ir, ConstantKind, Inst, Scalar, Type};
use spiracl_llvm::model::{self as llvm, Body, Dialect, FastMath, Op, Predicate, TypeId, Value};
use spiracl_opt::cfg::{BasicBlock, Cfg, Terminator};
use spiracl_options::Options;

use crate::interface::Shader;
use crate::operation::{Dx, Operations};

type Lanes = SmallVec<[Value; 16]>;

struct Emitter<'a> {
    source: &'a ir::Module,
    function: &'a ir::Function,
    shader: &'a Shader,
    operations: Operations,
    module: llvm::Module,
    body: Body,
    /// By scalar.
    types: [Option<TypeId>; 8],
    /// Where each instruction's lanes start in `lanes`.
    starts: Vec<u32>,
    lanes: Vec<Value>,
    /// By operation and the type that it is overloaded on.
    declared: FxHashMap<(Dx, Type), llvm::FunctionId>,
    /// One for each resource.
    handles: Vec<Value>,
    arrays: FxHashMap<u32, arrays::Storage>,
    /// Some fence or atomic orders memory across work-groups.
    orders_device: bool,
    /// The operations in use.
    used: Vec<Dx>,
    reads_typed_uav: bool,
}

#[derive(Clone, Default)]
struct Block<'a> {
    /// Where each jump here comes from, and its values.
    jumps: Vec<(u32, &'a [ir::Value])>,
    /// Each phi's index, and which lane of which value of a jump it takes.
    phis: Vec<(usize, usize, u8)>,
}

/// Gives the module, and the bits of the optional features that it needs.
pub(crate) fn emit(
    source: &ir::Module,
    options: &Options,
    shader: &Shader,
    operations: Operations,
) -> (llvm::Module, u64) {
    let function = &source[source.kernels[0].function];
    let mut emitter = Emitter {
        source,
        function,
        shader,
        operations,
        module: llvm::Module { dialect: operations.dialect, ..llvm::Module::default() },
        body: Body::with_capacity(2 * function.insts().len()),
        types: [None; 8],
        starts: vec![0; function.insts().len()],
        lanes: Vec::with_capacity(2 * function.insts().len()),
        declared: FxHashMap::default(),
        handles: Vec::new(),
        arrays: FxHashMap::default(),
        orders_device: atomic::orders_device(source, function),
        used: Vec::new(),
        reads_typed_uav: false,
    };
    emitter.declare_arrays();
    emitter.create_handles();
    emitter.blocks(&Cfg::of(function));
    emitter.finish(options)
}

impl<'a> Emitter<'a> {
    fn blocks(&mut self, cfg: &Cfg<'a>) {
        let mut blocks = vec![Block::default(); cfg.blocks.len()];
        for (index, block) in (0..).zip(&cfg.blocks) {
            if let Terminator::Jump(values) = block.terminator {
                blocks[block.successors[0]].jumps.push((index, values));
            }
        }
        for (block, Block { jumps, phis }) in cfg.blocks.iter().zip(&mut blocks) {
            for at in block.insts.clone() {
                let inst = &self.function.insts()[at];
                let lanes = match inst.op {
                    ir::Op::Param(position) | ir::Op::Result(position) => {
                        let (ty, blanks) =
                            (self.ty(inst.ty), Lanes::from_elem(Value::Block(0), 2 * jumps.len()));
                        let phi = |lane| {
                            phis.push((self.body.insts().len(), position as usize, lane));
                            self.body.push(Op::Phi, ty, &blanks)
                        };
                        (0..inst.ty.lanes).map(phi).collect()
                    }
                    _ => self.instruction(inst),
                };
                self.starts[at] = self.lanes.len() as u32;
                self.lanes.extend(lanes);
            }
            self.terminator(block);
        }
        for Block { jumps, phis } in &blocks {
            for &(phi, position, lane) in phis {
                for (index, &(from, values)) in jumps.iter().enumerate() {
                    let incoming = [self.lane(values[position], lane), Value::Block(from)];
                    self.body.operands_mut(phi)[2 * index..][..2].copy_from_slice(&incoming);
                }
            }
        }
    }

    fn terminator(&mut self, block: &BasicBlock) {
        let mut operands: Lanes = block.successors.iter().map(|&next| Value::Block(next as u32)).collect();
        let op = match &block.terminator {
            Terminator::Jump(_) => Op::Branch,
            &Terminator::Branch(condition) => {
                operands.insert(0, self.lane(condition, 0));
                Op::Branch
            }
            Terminator::Switch(selector, arms) => return self.switch(*selector, arms, &operands),
            // DXIL has no `unreachable`.
            Terminator::Return(_) | Terminator::Unreachable => Op::Return,
        };
        self.push(op, Type::VOID, &operands);
    }

    /// dxil-spirv, and so Direct3D on Linux, gets a switch wrong if it has two arms or a 64-bit selector.
    fn switch(&mut self, selector: ir::Value, arms: &[&[ir::Value]], targets: &[Value]) {
        let (is_wide, mut selector) = (self.function.ty(selector) == Type::I64, self.lane(selector, 0));
        let mut cases: Vec<(Value, u32)> = Vec::new();
        for (arm, constants) in (0..).zip(arms) {
            cases.extend(constants.iter().map(|&constant| (self.lane(constant, 0), arm)));
        }
        let (equals, default) = (Op::Compare(Predicate::Eq, FastMath::empty()), arms.len() - 1);
        if is_wide || arms.len() == 2 {
            selector = cases.iter().fold(self.u32(default as u32), |otherwise, &(constant, arm)| {
                let operands =
                    [self.push(equals, Type::BOOL, &[selector, constant]), self.u32(arm), otherwise];
                self.push(Op::Select, Type::I32, &operands)
            });
            cases = (0..default as u32).map(|arm| (self.u32(arm), arm)).collect();
        }
        let (op, operands): (_, Lanes) = match cases[..] {
            [] => (Op::Branch, targets[default..].into()),
            [(constant, _)] => (
                Op::Branch,
                [self.push(equals, Type::BOOL, &[selector, constant]), targets[0], targets[1]][..].into(),
            ),
            _ => {
                let cases = cases.iter().flat_map(|&(constant, arm)| [constant, targets[arm as usize]]);
                (Op::Switch, [selector, targets[default]].into_iter().chain(cases).collect())
            }
        };
        self.push(op, Type::VOID, &operands);
    }

    fn instruction(&mut self, inst: &Inst) -> Lanes {
        let operands = self.function.operands(inst);
        match inst.op {
            ir::Op::Nop | ir::Op::Bound(_) | ir::Op::Element(_) => Lanes::new(),
            ir::Op::Alias | ir::Op::Construct => self.all_lanes(operands),
            ir::Op::Extract(lane) => Lanes::from_elem(self.lane(operands[0], lane), 1),
            ir::Op::Cast(ir::CastOp::Bitcast) => {
                let lanes = self.all_lanes(operands);
                self.reinterpret(&lanes, self.function.ty(operands[0]).element(), inst.ty.element())
            }
            ir::Op::Load(access) => self.load(operands[0], inst.ty, access.volatile),
            ir::Op::Store(access) => self.store(operands[0], operands[1], access.volatile),
            ir::Op::Raw { id, lanewise, .. } => match self.operations.find(id) {
                Some(op) if lanewise => self.each_lane(inst, |emitter, lane| emitter.operate(op, inst, lane)),
                Some(op) => self.operation(op, inst),
                None => self.synchronize(self.source[id].opcode, inst),
            },
            _ => self.each_lane(inst, |emitter, lane| emitter.arithmetic(inst, lane)),
        }
    }

    fn each_lane(&mut self, inst: &Inst, mut write: impl FnMut(&mut Self, &[Value]) -> Value) -> Lanes {
        let one = |lane| {
            let operands: SmallVec<[Value; 4]> =
                self.function.operands(inst).iter().map(|&operand| self.lane(operand, lane)).collect();
            write(self, &operands)
        };
        (0..inst.ty.lanes).map(one).collect()
    }

    /// Every lane of a scalar is the scalar. The validator refuses undefined values, so they are zero.
    fn lane(&mut self, value: ir::Value, lane: u8) -> Value {
        let ty = self.function.ty(value);
        let lane = if ty.is_vector() { usize::from(lane) } else { 0 };
        match self.function.constant(value) {
            None => self.lanes[self.starts[value.index()] as usize + lane],
            Some(&ConstantKind::Bits(bits)) => self.bits(ty, bits),
            Some(ConstantKind::Lanes(lanes)) => self.bits(ty, lanes[lane]),
            Some(_) => self.bits(ty, 0),
        }
    }

    fn all_lanes(&mut self, values: &[ir::Value]) -> Lanes {
        let function = self.function;
        let each =
            values.iter().flat_map(|&value| (0..function.ty(value).lanes).map(move |lane| (value, lane)));
        each.map(|(value, lane)| self.lane(value, lane)).collect()
    }

    /// The type of one lane.
    fn ty(&mut self, ty: Type) -> TypeId {
        let (row, ty) = match ty.scalar {
            Scalar::Bool => (1, llvm::Type::Int(1)),
            Scalar::I16 => (2, llvm::Type::Int(16)),
            Scalar::I32 => (3, llvm::Type::Int(32)),
            Scalar::I64 => (4, llvm::Type::Int(64)),
            Scalar::F16 => (5, llvm::Type::Half),
            Scalar::F32 => (6, llvm::Type::Float),
            Scalar::F64 => (7, llvm::Type::Double),
            Scalar::I8 => return self.module.int_type(8),
            _ => (0, llvm::Type::Void),
        };
        *self.types[row].get_or_insert_with(|| self.module.types.intern(ty))
    }

    fn bits(&mut self, ty: Type, bits: u64) -> Value {
        let ty = self.ty(ty);
        self.module.constant(ty, llvm::ConstantKind::Bits(bits)).into()
    }

    fn u32(&mut self, value: u32) -> Value {
        self.bits(Type::I32, value.into())
    }

    /// What stands for an operand that an operation does not use.
    fn unused(&mut self, ty: Type) -> Value {
        let ty = self.ty(ty);
        self.module.constant(ty, llvm::ConstantKind::Undef).into()
    }

    fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let ty = self.ty(ty);
        self.body.push(op, ty, operands)
    }

    fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Constant(id) => self.module.constants[id].ty,
            Value::Inst(index) => self.body.insts()[index as usize].ty,
            Value::Argument(_) | Value::Block(_) => {
                unreachable!("a shader has no arguments, and a block no type")
            }
        }
    }

    /// The bits of a constant.
    fn known(&self, value: Value) -> Option<u64> {
        let Value::Constant(id) = value else { return None };
        match self.module.constants[id].kind {
            llvm::ConstantKind::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    fn is_dxil(&self) -> bool {
        self.module.dialect == Dialect::Llvm37
    }
}
