//! Runs the IR as one work-item, in one flat memory of 32-bit addresses.

use spiracl_ir::{CastOp, Function, FunctionId, Module, Op, Type, Value};
use std::collections::HashMap;

type Lanes = [u64; 16];

/// What undefined values and fresh variables hold.
const GARBAGE: u64 = 0xa5a5_a5a5_a5a5_a5a5;
pub const BUFFER_SIZE: usize = 96;
const BUFFER: usize = 64;

/// Runs the first kernel, whose arguments are two pointers into one buffer and a number. Gives the buffer.
pub fn run(module: &Module, distance: u64, number: u32) -> Vec<u8> {
    let mut memory: Vec<u8> = (0..BUFFER + BUFFER_SIZE).map(|index| (index * 37 + 11) as u8).collect();
    let arguments = [BUFFER as u64, BUFFER as u64 + distance, number.into()].map(|bits| [bits; 16]);
    call(module, module.kernels[0].function, &arguments, &mut memory);
    memory[BUFFER..].to_vec()
}

fn to_bytes(ty: Type, lanes: &Lanes) -> Vec<u8> {
    let size = ty.element().size(32) as usize;
    lanes[..ty.lanes.into()].iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(size)).collect()
}

fn from_bytes(ty: Type, bytes: &[u8]) -> Lanes {
    let mut lanes = [0; 16];
    for (lane, chunk) in lanes[..ty.lanes.into()].iter_mut().zip(bytes.chunks(ty.element().size(32) as usize))
    {
        *lane = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    }
    lanes
}

/// The markers after each opener, up to its end, and the position of each goto label.
fn landmarks(function: &Function) -> (HashMap<Value, Vec<Value>>, HashMap<u32, Value>) {
    let (mut markers, mut labels, mut open) = (HashMap::<_, Vec<_>>::new(), HashMap::new(), Vec::new());
    for (at, inst) in function.iter() {
        match inst.op {
            Op::Else | Op::Case => markers.entry(open[open.len() - 1]).or_default().push(at),
            Op::End(_) => markers.entry(open.pop().unwrap()).or_default().push(at),
            Op::Label(number, _) => drop(labels.insert(number, at)),
            op => open.extend(op.opens_construct().then_some(at)),
        }
    }
    (markers, labels)
}

fn call(module: &Module, id: FunctionId, arguments: &[Lanes], memory: &mut Vec<u8>) -> Lanes {
    let function = &module[id];
    let (markers, labels) = landmarks(function);
    let mut values = vec![[GARBAGE; 16]; function.insts().len()];
    let (frame, mut passed, mut at) = (memory.len(), Vec::new(), Value::inst(0));
    loop {
        let (inst, here) = (&function[at], at);
        let get = |&value: &Value| match function.ty(value) {
            ty if function.is_undefined(value) => [GARBAGE & ty.lane_mask(); 16],
            ty if value.is_constant() => {
                std::array::from_fn(|lane| function.lane(value, lane as u8 % ty.lanes).unwrap())
            }
            _ => values[value.index()],
        };
        let operands: Vec<Lanes> = function.operands(inst).iter().map(get).collect();
        let mut result = [0; 16];
        match inst.op {
            Op::Argument(index) => result = arguments[index as usize],
            Op::Param(index) | Op::Result(index) => result = passed[index as usize],
            Op::Nop | Op::Block | Op::Label(..) => {}
            Op::Loop(_) => passed = operands,
            Op::If if operands[0][0] == 0 => at = markers[&at][0],
            Op::If => {}
            Op::Switch => {
                let matches = |case: &&Value| {
                    let constants = function.operands(&function[**case]);
                    constants.is_empty()
                        || constants.iter().any(|&it| function.bits(it) == Some(operands[0][0]))
                };
                at = *markers[&at].iter().find(matches).unwrap();
            }
            Op::Exit(label) => (at, passed) = (*markers[&label].last().unwrap(), operands),
            Op::Continue(label) => (at, passed) = (label, operands),
            Op::Goto(number) => at = labels[&number],
            Op::Return => {
                memory.truncate(frame);
                return operands.first().copied().unwrap_or(result);
            }
            Op::Call(callee) => result = call(module, callee, &operands, memory),
            op => {
                let types: Vec<Type> = function.operands(inst).iter().map(|&it| function.ty(it)).collect();
                result = compute(op, inst.ty, &types, &operands, memory);
            }
        }
        values[here.index()] = result;
        at = Value::inst(at.index() + 1);
    }
}

fn compute(op: Op, ty: Type, types: &[Type], operands: &[Lanes], memory: &mut Vec<u8>) -> Lanes {
    let address = |index: usize| operands[index][0] as usize;
    let mut result = [0; 16];
    match op {
        Op::Alias | Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::SpaceCast) => result = operands[0],
        Op::Construct => result.iter_mut().zip(operands).for_each(|(lane, operand)| *lane = operand[0]),
        Op::Extract(lane) => result[0] = operands[0][usize::from(lane)],
        Op::Cast(CastOp::Bitcast) => result = from_bytes(ty, &to_bytes(types[0], &operands[0])),
        Op::Var { size, .. } => {
            result[0] = memory.len() as u64;
            memory.resize(memory.len() + size as usize, GARBAGE as u8);
        }
        Op::PtrAdd { stride } => {
            result[0] =
                operands[0][0].wrapping_add_signed(types[1].sign_extend(operands[1][0]) * i64::from(stride));
        }
        Op::Load(_) => result = from_bytes(ty, &memory[address(0)..]),
        Op::Store(_) => {
            let bytes = to_bytes(types[1], &operands[1]);
            memory[address(0)..][..bytes.len()].copy_from_slice(&bytes);
        }
        Op::Copy { size, .. } => memory.copy_within(address(1)..address(1) + size as usize, address(0)),
        Op::Zero { size, .. } => memory[address(0)..][..size as usize].fill(0),
        _ => {
            for lane in 0..usize::from(ty.lanes) {
                let bits =
                    operands.iter().zip(types).map(|(operand, ty)| operand[lane % usize::from(ty.lanes)]);
                let bits: Vec<u64> = bits.collect();
                result[lane] = op.evaluate(types[0], ty, &bits).unwrap_or_else(|| panic!("cannot run {op}"));
            }
        }
    }
    result
}
