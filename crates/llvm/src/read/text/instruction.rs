//! Instructions.

use smallvec::SmallVec;

use super::attributes::math_flag;
use super::constants::cast_op;
use super::lexer::Kind;
use super::{Named, Parsed, Parser, fail_at};
use crate::bitcode::codes::inst::UNSUPPORTED;
use crate::model::{
    Access, Atomicity, Attributes, BinaryOp, ConstantKind, FastMath, Function, FunctionId, Op, Ordering,
    Predicate, RmwOp, Symbol, Type, TypeId,
};
use crate::read::{Outcome, Typed, unsupported_instruction};

type Operands = SmallVec<[Typed; 4]>;

/// An operation, its type if that is stated, and its operands.
type Parts = (Op, Option<TypeId>, Operands);

impl Parser<'_> {
    /// The words after an opcode that allow or promise something.
    pub(super) fn flags(&mut self) -> Parsed<FastMath> {
        let mut math = FastMath::empty();
        loop {
            match (self.token.word(), math_flag(self.token.word())) {
                (_, Some(flag)) => math |= flag,
                ("nuw" | "exact" | "disjoint" | "nneg" | "samesign" | "inbounds" | "nusw", _) => {}
                ("inrange", _) => {
                    self.advance();
                    self.skip()?;
                    continue;
                }
                _ => return Ok(math),
            }
            self.advance();
        }
    }

    /// An operation whose operands are a plain list. A comparison's predicate is read.
    pub(super) fn plain_op(&mut self, word: &str, math: FastMath) -> Parsed<Option<Op>> {
        Ok(Some(match word {
            "fneg" => Op::FNeg(math),
            "freeze" => Op::Freeze,
            "select" => Op::Select,
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::ShuffleVector,
            "icmp" | "fcmp" => {
                let suits = |it: &Predicate, own: &str| it.word() == own && it.is_float() == (word == "fcmp");
                Op::Compare(
                    self.keyword("a predicate", |own| {
                        Predicate::ALL.iter().copied().find(|it| suits(it, own))
                    })?,
                    math,
                )
            }
            _ => return Ok(BinaryOp::from_word(word).map(|op| Op::Binary(op, math))),
        }))
    }

    /// Passes a comma, unless metadata or an alignment comes after it.
    fn more(&mut self) -> bool {
        self.at(b',') && {
            let next = self.peek();
            let is_operand = next.kind != Kind::Metadata && !matches!(next.word(), "align" | "addrspace");
            is_operand.then(|| self.token = next).is_some()
        }
    }

    fn typed_values(&mut self) -> Parsed<Operands> {
        let mut operands = Operands::new();
        while operands.is_empty() || self.more() {
            operands.push(self.typed_value()?);
        }
        Ok(operands)
    }

    fn label(&mut self) -> Parsed<Typed> {
        self.expect_word("label")?;
        self.block()
    }

    pub(super) fn instruction(&mut self) -> Parsed<Typed> {
        let start = self.token.start;
        let located = |outcome: Outcome<Typed>| outcome.or_else(|fault| fail_at(start, fault));
        if matches!(self.token.word(), "tail" | "musttail" | "notail") {
            self.advance();
        }
        let word = self.take(Kind::Word, "an instruction")?.word();
        let math = self.flags()?;
        let (op, ty, operands) = match word {
            "extractvalue" | "insertvalue" => {
                let (aggregate, mut member, mut path) = (self.typed_value()?, None, Vec::new());
                if word == "insertvalue" {
                    self.expect(b',')?;
                    member = Some(self.typed_value()?);
                }
                while self.more() {
                    path.push(self.number()?);
                }
                return located(self.a.follow_path(aggregate, member, &path));
            }
            "ret" | "br" | "switch" | "unreachable" | "phi" => self.control(word)?,
            "alloca" | "getelementptr" | "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" => {
                self.memory(word)?
            }
            "call" => self.call(math)?,
            _ => match (cast_op(word), self.plain_op(word, math)?) {
                (Some(op), _) => {
                    let operand = self.typed_value()?;
                    self.expect_word("to")?;
                    (Op::Cast(op), Some(self.ty()?), [operand][..].into())
                }
                (_, Some(op @ (Op::Binary(..) | Op::Compare(..)))) => {
                    let left = self.typed_value()?;
                    self.expect(b',')?;
                    (op, None, [left, self.value(left.ty)?][..].into())
                }
                (_, Some(op)) => (op, None, self.typed_values()?),
                _ if UNSUPPORTED.iter().any(|(_, name)| *name == word) => {
                    return located(unsupported_instruction(word));
                }
                _ => return fail_at(start, format!("'{word}' is not an instruction")),
            },
        };
        match ty {
            Some(ty) => Ok(self.a.push_as(op, ty, &operands)),
            None => located(self.a.push(op, &operands)),
        }
    }

    fn control(&mut self, word: &str) -> Parsed<Parts> {
        let mut operands = Operands::new();
        let op = match word {
            "ret" if self.eat_word("void") => Op::Return,
            "ret" => self.typed_value().map(|value| operands.push(value)).map(|()| Op::Return)?,
            "br" if self.token.word() == "label" => {
                self.label().map(|to| operands.push(to)).map(|()| Op::Branch)?
            }
            "br" | "switch" => {
                operands.push(self.typed_value()?);
                self.expect(b',')?;
                operands.push(self.label()?);
                if word == "br" {
                    self.expect(b',')?;
                    operands.push(self.label()?);
                    return Ok((Op::Branch, None, operands));
                }
                self.expect(b'[')?;
                while !self.eat(b']') {
                    operands.push(self.typed_value()?);
                    self.expect(b',')?;
                    operands.push(self.label()?);
                }
                Op::Switch
            }
            "phi" => {
                let ty = self.ty()?;
                while self.at(b'[') && operands.is_empty() || self.more() {
                    self.expect(b'[')?;
                    operands.push(self.value(ty)?);
                    self.expect(b',')?;
                    operands.push(self.block()?);
                    self.expect(b']')?;
                }
                return Ok((Op::Phi, Some(ty), operands));
            }
            _ => Op::Unreachable,
        };
        Ok((op, None, operands))
    }

    /// `, align N`, if it is there.
    fn optional_alignment(&mut self) -> Parsed<Option<u32>> {
        if !self.at(b',') || self.peek().word() != "align" {
            return Ok(None);
        }
        self.advance();
        self.advance();
        self.alignment().map(Some)
    }

    /// Without an alignment, an access has its type's. Less is always safe, so this gives its first lane's.
    fn natural_alignment(&self, mut ty: TypeId) -> u32 {
        loop {
            match self.a.module.types[ty] {
                Type::Vector { element, .. } | Type::Array { element, .. } => ty = element,
                Type::Struct { ref fields, packed: false, .. } if !fields.is_empty() => ty = fields[0],
                Type::Int(bits) => return bits.div_ceil(8).next_power_of_two().min(8),
                Type::Half => return 2,
                Type::Double => return 8,
                Type::Pointer { .. } if self.a.module.triple.contains("64") => return 8,
                Type::Float | Type::Pointer { .. } => return 4,
                _ => return 1,
            }
        }
    }

    fn atomicity(&mut self) -> Parsed<Atomicity> {
        let (start, mut scope) = (self.token.start, Default::default());
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            scope = self.take(Kind::String, "a string")?.bytes();
            self.expect(b')')?;
        }
        let ordering = self.keyword("an ordering", Ordering::from_word)?;
        self.a.atomicity(ordering, &scope).or_else(|fault| fail_at(start, fault))
    }

    fn memory(&mut self, word: &str) -> Parsed<Parts> {
        match word {
            "fence" => return Ok((Op::Fence(self.atomicity()?), None, Operands::new())),
            "getelementptr" => {
                let source = self.ty()?;
                self.expect(b',')?;
                return Ok((Op::ElementPointer { source, in_bounds: false }, None, self.typed_values()?));
            }
            "alloca" => {
                let (ty, word) = (self.ty()?, self.a.module.int_type(32));
                let count = if self.more() {
                    self.typed_value()?
                } else {
                    self.a.constant(word, ConstantKind::Bits(1))
                };
                let align = self.optional_alignment()?.unwrap_or(0);
                let space =
                    if self.peek().word() == "addrspace" && self.eat(b',') { self.space()? } else { 0 };
                return Ok((Op::Alloca { ty, align }, Some(self.a.pointer_type(space)), [count][..].into()));
            }
            _ => {}
        }
        let is_atomic = self.eat_word("atomic") || matches!(word, "atomicrmw" | "cmpxchg");
        self.eat_word("weak");
        let volatile = self.eat_word("volatile");
        let modifies = (word == "atomicrmw")
            .then(|| self.keyword("an atomic operation", RmwOp::from_word))
            .transpose()?;
        let loaded =
            (word == "load").then(|| self.ty().and_then(|ty| self.expect(b',').map(|()| ty))).transpose()?;
        let operands = self.typed_values()?;
        let atomic = is_atomic.then(|| self.atomicity()).transpose()?;
        let failure =
            (word == "cmpxchg").then(|| self.keyword("an ordering", Ordering::from_word)).transpose()?;
        let stated = self.optional_alignment()?;
        let align = stated.unwrap_or_else(|| {
            if is_atomic { 1 } else { self.natural_alignment(loaded.unwrap_or(operands[0].ty)) }
        });
        let access = Access { volatile, atomic, ..Access::aligned(align) };
        let op = match (modifies, failure, loaded) {
            (Some(op), ..) => Op::Rmw(op, access),
            (_, Some(failure), _) => Op::CompareExchange(access, failure),
            (.., Some(_)) => Op::Load(access),
            _ => Op::Store(access),
        };
        Ok((op, loaded, operands))
    }

    /// Declares the callee, as taking anything, if it is an intrinsic that has no declaration.
    fn declare_if_intrinsic(&mut self, result: TypeId) {
        let name = self.token;
        if name.kind == Kind::Global
            && name.text.starts_with(b"llvm.")
            && !self.symbols.contains_key(&name.bytes())
        {
            let id = FunctionId((self.declared_functions + self.undeclared_intrinsics.len()) as u32);
            let ty = self.a.module.types.intern(Type::Function { result, params: [].into(), variadic: true });
            self.undeclared_intrinsics.push(Function::declare(Symbol::external(name.string()), ty));
            self.symbols.insert(name.bytes(), Named::Function(id));
        }
    }

    fn call(&mut self, math: FastMath) -> Parsed<Parts> {
        let (math, mut ty) = (math | self.prefix()?.math, self.ty()?);
        if let Type::Function { result, .. } = self.a.module.types[ty] {
            ty = result;
        }
        let (start, pointer) = (self.token.start, self.a.pointer_type(0));
        self.declare_if_intrinsic(ty);
        let callee = self.value(pointer)?.value;
        let callee = self.a.callee(callee).or_else(|fault| fail_at(start, fault))?;
        let mut attributes = Attributes::default();
        self.expect(b'(')?;
        let operands = self.list(b')', |this| {
            let (is_metadata, ty) = (this.token.word() == "metadata", this.ty()?);
            attributes.params.push(if is_metadata { Vec::new() } else { this.parameter_attributes()? });
            while is_metadata && !this.at(b',') && !this.at(b')') {
                this.skip()?;
            }
            if is_metadata { Ok(this.a.constant(ty, ConstantKind::Undef)) } else { this.value(ty) }
        })?;
        // Attributes and operand bundles follow, on the same line. So may the next instruction.
        while !self.token.starts_line {
            match self.token.kind {
                Kind::Mark(b'[') => self.skip()?,
                Kind::Word
                    if matches!(
                        self.token.word(),
                        "ret" | "br" | "switch" | "unreachable" | "call" | "tail" | "store" | "fence"
                    ) =>
                {
                    break;
                }
                Kind::Word | Kind::String | Kind::Group => self.attribute(&mut Vec::new())?,
                _ => break,
            }
        }
        let attributes = attributes
            .params
            .iter()
            .any(|own| !own.is_empty())
            .then(|| self.a.module.attributes.intern(attributes));
        Ok((Op::Call { callee, attributes, math }, Some(ty), operands.into()))
    }
}
