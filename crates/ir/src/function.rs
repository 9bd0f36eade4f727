//! Functions, their instructions and their constants.

use crate::{GlobalId, MathFlags, Op, Type};
use smallvec::SmallVec;
use spiracl_builtins::names::{Prototype, Scheme};
use spiracl_source::Loc;
use std::borrow::Cow;
use std::ops::Index;

/// An instruction of a function, or one of its constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);

pub type Values = SmallVec<[Value; 4]>;

impl Value {
    const CONSTANT: u32 = 1 << 31;
    /// Stands in a table for "no value yet". It names nothing.
    pub const NONE: Value = Value(u32::MAX);

    pub const fn inst(index: usize) -> Value {
        Value(index as u32)
    }

    pub const fn constant(index: usize) -> Value {
        Value(index as u32 | Value::CONSTANT)
    }

    pub const fn is_constant(self) -> bool {
        self.0 & Value::CONSTANT != 0
    }

    /// The index among the instructions, or among the constants.
    pub const fn index(self) -> usize {
        (self.0 & !Value::CONSTANT) as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The same bits in every lane, zero-extended. A null pointer is 0, and a sampler is its `CLK_` mask.
    Bits(u64),
    /// The bits of each lane, not all equal.
    Lanes(Box<[u64]>),
    /// The address of a program-scope or local variable.
    Global(GlobalId),
    Undefined,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub math: MathFlags,
    /// An `Add`, `Sub` or `Mul` whose signed result is known to fit, as C promises of `int` and `long`.
    pub no_signed_wrap: bool,
    pub loc: Loc,
    pub(crate) first_operand: u32,
    pub(crate) operand_count: u32,
}

const _: () = assert!(size_of::<Inst>() <= 36);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Unspecified,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Internal,
    /// Visible to other modules.
    External,
    /// Visible, but another module's definition may replace it.
    Weak,
}

/// A function, or with no instructions the declaration of one.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub params: Vec<Type>,
    pub result: Type,
    pub loc: Loc,
    pub inlining: Inlining,
    pub linkage: Linkage,
    /// From the builtin library: its float division is the hardware's, and user options leave it alone.
    pub from_library: bool,
    /// It may hold `Label`, `Goto` and code after a terminator. Only the structuriser accepts that.
    pub has_gotos: bool,
    /// Its builder reuses a pure instruction that is visible rather than repeat it, and so will the
    /// builder of a function that replaces it. Set before building, and never with `has_gotos`.
    pub numbered: bool,
    /// The optimiser is done with this body. A rebuilt function starts without the mark.
    pub prepared: bool,
    pub(crate) insts: Vec<Inst>,
    pub(crate) operands: Vec<Value>,
    pub(crate) constants: Vec<Constant>,
}

impl Function {
    pub fn new(name: String, params: Vec<Type>, result: Type, loc: Loc) -> Function {
        Function {
            name,
            params,
            result,
            loc,
            inlining: Inlining::default(),
            linkage: Linkage::default(),
            from_library: false,
            has_gotos: false,
            numbered: false,
            prepared: false,
            insts: Vec::new(),
            operands: Vec::new(),
            constants: Vec::new(),
        }
    }

    /// The same name, signature and attributes, with no body.
    pub fn declaration(&self) -> Function {
        Function {
            inlining: self.inlining,
            linkage: self.linkage,
            from_library: self.from_library,
            numbered: self.numbered,
            ..Function::new(self.name.clone(), self.params.clone(), self.result, self.loc)
        }
    }

    /// The name that linkers know it by. An overloadable function, whose name lists its parameters, has clang's.
    pub fn symbol(&self) -> Cow<'_, str> {
        let mangled = || Prototype::parse(&self.name, Scheme::default()).ok()?.mangle(Scheme::default()).ok();
        self.name.ends_with(')').then(mangled).flatten().map_or(Cow::Borrowed(&self.name), Cow::Owned)
    }

    pub fn is_defined(&self) -> bool {
        !self.insts.is_empty()
    }

    pub fn insts(&self) -> &[Inst] {
        &self.insts
    }

    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }

    /// Each instruction with the value that names it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, &Inst)> + ExactSizeIterator {
        self.insts.iter().enumerate().map(|(index, inst)| (Value::inst(index), inst))
    }

    pub fn operands(&self, inst: &Inst) -> &[Value] {
        &self.operands[inst.first_operand as usize..][..inst.operand_count as usize]
    }

    pub fn ty(&self, value: Value) -> Type {
        if value.is_constant() { self.constants[value.index()].ty } else { self[value].ty }
    }

    /// The operation and operands that make `value`, unless it is a constant.
    pub fn definition(&self, value: Value) -> Option<(Op, &[Value])> {
        (!value.is_constant()).then(|| (self[value].op, self.operands(&self[value])))
    }

    /// The types of the parameters or results that follow `marker`: a loop's opener, a label or an `End`.
    pub fn types_after(&self, marker: Value) -> impl Iterator<Item = Type> {
        let rest = self.insts[marker.index() + 1..].iter();
        rest.take_while(|inst| matches!(inst.op, Op::Param(_) | Op::Result(_))).map(|inst| inst.ty)
    }

    /// The position of the parameter that `value` is.
    pub fn argument_position(&self, value: Value) -> Option<usize> {
        (!value.is_constant() && value.index() < self.params.len()).then_some(value.index())
    }

    pub fn constant(&self, value: Value) -> Option<&ConstantKind> {
        value.is_constant().then(|| &self.constants[value.index()].kind)
    }

    /// The bits of a constant that is the same in every lane.
    pub fn bits(&self, value: Value) -> Option<u64> {
        match self.constant(value) {
            Some(&ConstantKind::Bits(bits)) => Some(bits),
            _ => None,
        }
    }

    /// The same, read as a signed integer.
    pub fn signed(&self, value: Value) -> Option<i64> {
        self.bits(value).map(|bits| self.ty(value).sign_extend(bits))
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        self.constant(value) == Some(&ConstantKind::Undefined)
    }

    /// Renumbers what the body refers to, for linking or after functions and globals were dropped.
    pub fn renumber(&mut self, mut op: impl FnMut(Op) -> Op, mut global: impl FnMut(GlobalId) -> GlobalId) {
        for inst in &mut self.insts {
            inst.op = op(inst.op);
        }
        for constant in &mut self.constants {
            if let ConstantKind::Global(id) = &mut constant.kind {
                *id = global(*id);
            }
        }
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.0 as usize]
    }
}
