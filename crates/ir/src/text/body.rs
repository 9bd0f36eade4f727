//! Reads the instructions of a function. A value may have any name after its `%`, and a
//! later value may take the name again.

use super::words::{Parsed, Words, named, number, parse_type};
use crate::fold::float_bits;
use crate::{
    Access, BinaryOp, CastOp, Compare, Constant, ConstantKind, Function, FunctionId, GlobalId, Input, Inst,
    Op, Overload, RawId, Type, UnaryOp, Unroll, Value,
};
use rustc_hash::FxHashMap;
use spiracl_source::Loc;

#[derive(Default)]
pub(super) struct Body<'a> {
    names: FxHashMap<&'a str, Value>,
    constants: FxHashMap<Constant, Value>,
    open: Vec<Value>,
}

impl<'a> Body<'a> {
    pub fn instruction(&mut self, function: &mut Function, words: &mut Words<'a>) -> Parsed<()> {
        let at = Value::inst(function.insts.len());
        let (mut name, mut ty) = (None, Type::VOID);
        if words.peek().is_some_and(|word| word.starts_with('%')) {
            let word = words.word()?;
            let (own_name, type_name) = word.split_once(':').unwrap_or((word, "void"));
            (name, ty) = (Some(own_name), parse_type(type_name)?);
            words.expect("=")?;
        }
        let op = self.operation(words, function.insts.last().map(|inst| inst.op))?;
        self.open.extend(op.opens_construct().then_some(at));
        let first_operand = function.operands.len() as u32;
        while words.peek().is_some_and(|word| word.contains(['%', ':'])) {
            let operand = self.operand(function, words.word()?)?;
            function.operands.push(operand);
        }
        self.names.extend(name.map(|name| (name, at)));
        let operand_count = function.operands.len() as u32 - first_operand;
        function.insts.push(Inst {
            op,
            ty,
            math: words.flags(),
            no_signed_wrap: words.eat("no_signed_wrap"),
            loc: Loc::NONE,
            first_operand,
            operand_count,
        });
        Ok(())
    }

    fn value(&self, name: &str) -> Parsed<Value> {
        self.names.get(name).copied().ok_or_else(|| format!("unknown value '{name}'"))
    }

    fn operand(&mut self, function: &mut Function, word: &str) -> Parsed<Value> {
        let Some((text, type_name)) = word.split_once(':') else { return self.value(word) };
        Ok(*self.constants.entry(constant(text, parse_type(type_name)?)?).or_insert_with_key(|constant| {
            function.constants.push(constant.clone());
            Value::constant(function.constants.len() - 1)
        }))
    }

    fn operation(&mut self, words: &mut Words, previous: Option<Op>) -> Parsed<Op> {
        let access = |words: &mut Words| {
            words.align().map(|it| Access::aligned(it).with_volatile(words.eat("volatile")))
        };
        let position = if let Some(Op::Param(index) | Op::Result(index)) = previous { index + 1 } else { 0 };
        Ok(match words.word()? {
            "Argument" => Op::Argument(words.number()?),
            "Extract" => Op::Extract(words.number()?),
            "Var" => Op::Var { size: words.number()?, align: words.align()? },
            "PtrAdd" => Op::PtrAdd { stride: words.number()? },
            "Load" => Op::Load(access(words)?),
            "Store" => Op::Store(access(words)?),
            "Copy" => Op::Copy { size: words.number()?, access: access(words)? },
            "Zero" => Op::Zero { size: words.number()?, access: access(words)? },
            "Call" => Op::Call(FunctionId(words.number()?)),
            "Builtin" => Op::Builtin(Overload::parse(&words.string()?).ok_or("unknown builtin")?),
            "Raw" => Op::Raw {
                id: RawId(words.number()?),
                effects: words.flags(),
                lanewise: words.eat("lanewise"),
            },
            "Input" => Op::Input(words.one_of(inputs())?),
            "Bound" => Op::Bound(words.number()?),
            "Element" => Op::Element(words.number()?),
            "Loop" => Op::Loop(unroll(words)?),
            "Param" => Op::Param(position),
            "Result" => Op::Result(position),
            "End" => Op::End(self.open.pop().ok_or("no construct is open")?),
            "Exit" => Op::Exit(self.value(words.word()?)?),
            "Continue" => Op::Continue(self.value(words.word()?)?),
            "Label" => Op::Label(words.number()?, unroll(words)?),
            "Goto" => Op::Goto(words.number()?),
            word => plain_operation(word).ok_or_else(|| format!("unknown operation '{word}'"))?,
        })
    }
}

fn unroll(words: &mut Words) -> Parsed<Unroll> {
    Ok(match () {
        () if words.eat("Never") => Unroll::Never,
        () if words.eat("Fully") => Unroll::Fully,
        () => words.after("Times", Words::number)?.map_or(Unroll::Unspecified, Unroll::Times),
    })
}

fn inputs() -> impl Iterator<Item = Input> {
    use Input::*;
    let by_dimension =
        [GlobalId, LocalId, GroupId, GlobalSize, LocalSize, EnqueuedLocalSize, NumGroups, GlobalOffset];
    let others = [WorkDim, SubgroupMaxSize, SubgroupId, SubgroupLocalId, NumSubgroups];
    by_dimension.into_iter().flat_map(|input| [0, 1, 2].map(input)).chain(others)
}

/// An operation that is only its name.
fn plain_operation(word: &str) -> Option<Op> {
    use {self::Compare::*, BinaryOp::*, CastOp::*};
    let binary =
        [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, FAdd, FSub, FMul, FDiv];
    let numeric_casts =
        [Trunc, ZExt, SExt, FloatToSigned, FloatToUnsigned, SignedToFloat, UnsignedToFloat, FloatToFloat];
    let casts = numeric_casts.into_iter().chain([Bitcast, PtrToInt, IntToPtr, SpaceCast]);
    let values = [Op::Nop, Op::Alias, Op::MulAdd, Op::Select, Op::Construct, Op::Printf];
    let control = [Op::Block, Op::If, Op::Else, Op::Switch, Op::Case, Op::Return, Op::Unreachable];
    (named(word, binary).map(Op::Binary))
        .or_else(|| named(word, [UnaryOp::Not, UnaryOp::FNeg]).map(Op::Unary))
        .or_else(|| named(word, [Eq, Ne, ULt, ULe, SLt, SLe, FEq, FNe, FLt, FLe]).map(Op::Compare))
        .or_else(|| named(word, casts).map(Op::Cast))
        .or_else(|| named(word, values.into_iter().chain(control)))
}

fn constant(text: &str, ty: Type) -> Parsed<Constant> {
    let lane = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).or(Err(format!("expected a number, found '{text}'"))),
        None if ty.element() == Type::F32 => number::<f32>(text).map(|value| value.to_bits().into()),
        None if ty.is_float() => number(text).map(|value| float_bits(ty, value)),
        None => number::<i128>(text).map(|value| value as u64),
    };
    let kind = if text == "undefined" {
        ConstantKind::Undefined
    } else if let Some(id) = text.strip_prefix('@') {
        ConstantKind::Global(GlobalId(number(id)?))
    } else {
        let lanes: Box<[u64]> =
            text.split(',').map(|text| Ok(lane(text)? & ty.lane_mask())).collect::<Parsed<_>>()?;
        match lanes.len() {
            _ if lanes.iter().all(|&bits| bits == lanes[0]) => ConstantKind::Bits(lanes[0]),
            count if count == ty.lanes.into() => ConstantKind::Lanes(lanes),
            _ => return Err(format!("'{text}' does not have the lanes of {ty}")),
        }
    };
    Ok(Constant { ty, kind })
}
