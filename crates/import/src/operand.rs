//! Values of any LLVM type, as lists of IR values.
//!
//! | LLVM's type | Its IR values |
//! |---|---|
//! | An integer of an odd width up to 64 | One of 32 or 64 bits, with the unused bits zero |
//! | A wider integer | Words of 64 bits, lowest first, with the unused bits zero |
//! | A vector of 2, 3, 4, 8 or 16 numbers that fit in a word | One vector |
//! | Any other vector | Those of each lane |
//! | A struct or an array | Those of each member |

use smallvec::{SmallVec, smallvec};
use spiracl_ir::{Scalar, Type, Value, Values};
use spiracl_llvm::model::TypeId;

use crate::{Importer, Outcome, require};

/// A type, in a form that is equal for types that need no telling apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    /// What holds a lane, or a word of one. `Void` for an aggregate.
    pub holder: Scalar,
    /// The width of a lane. For an aggregate, the id of its type.
    pub bits: u32,
    pub lanes: u32,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub form: Form,
    pub values: Values,
}

/// Makes a value of a form from operands.
type Operation<'o, I> = &'o mut dyn FnMut(&mut I, Form, &[Operand]) -> Outcome<Operand>;

impl Form {
    pub const VOID: Form = Form { holder: Scalar::Void, bits: 0, lanes: 0 };
    pub const BOOL: Form = Form::int(1);

    pub const fn int(bits: u32) -> Form {
        let holder = match bits {
            1 => Scalar::Bool,
            8 => Scalar::I8,
            16 => Scalar::I16,
            ..=32 => Scalar::I32,
            _ => Scalar::I64,
        };
        Form { holder, bits, lanes: 1 }
    }

    pub const fn aggregate(ty: TypeId) -> Form {
        Form { holder: Scalar::Void, bits: ty.0, lanes: 1 }
    }

    pub fn aggregate_type(self) -> Option<TypeId> {
        (self.holder == Scalar::Void && self != Form::VOID).then_some(TypeId(self.bits))
    }

    pub const fn with_lanes(self, lanes: u32) -> Form {
        Form { lanes, ..self }
    }

    /// The integers of another width, in as many lanes.
    pub const fn with_bits(self, bits: u32) -> Form {
        Form::int(bits).with_lanes(self.lanes)
    }

    pub const fn lane(self) -> Form {
        self.with_lanes(1)
    }

    pub fn is_int(self) -> bool {
        Type::of(self.holder).is_int() || self.is_bool()
    }

    pub fn is_bool(self) -> bool {
        self.holder == Scalar::Bool
    }

    pub fn is_float(self) -> bool {
        Type::of(self.holder).is_float()
    }

    pub fn is_pointer(self) -> bool {
        Type::of(self.holder).is_pointer()
    }

    /// Whether it is a vector, or what a vector may be made of.
    pub fn has_lanes(self) -> bool {
        self.is_int() || self.is_float() || self.is_pointer()
    }

    /// Whether its lanes are numbers that the IR has, and that fill whole bytes.
    pub fn is_ordinary_number(self) -> bool {
        self.is_float() || self.is_int() && matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// How many IR values a lane is.
    pub fn words(self) -> usize {
        if self.is_int() { self.bits.div_ceil(64) as usize } else { 1 }
    }

    /// Whether its lanes stay together.
    pub fn is_whole(self) -> bool {
        self.lanes == 1 || matches!(self.lanes, 2 | 3 | 4 | 8 | 16) && self.words() == 1 && !self.is_pointer()
    }

    /// How many IR values it is, unless it is an aggregate.
    pub fn values(self) -> usize {
        self.words() * if self.is_whole() { 1 } else { self.lanes as usize }
    }

    /// The type of each of those.
    pub fn value_type(self) -> Type {
        Type::of(self.holder).with_lanes(if self.is_whole() { self.lanes as u8 } else { 1 })
    }

    /// The one IR value that it is, if it is one.
    pub fn single(self) -> Option<Type> {
        (self.holder != Scalar::Void && self.values() == 1).then(|| self.value_type())
    }

    pub fn stored_size(self) -> u32 {
        (self.bits * self.lanes).div_ceil(8)
    }

    pub fn align(self) -> u32 {
        let natural = self.stored_size().next_power_of_two();
        if self.lanes == 1 { natural.min(8) } else { natural }
    }
}

impl Operand {
    pub const VOID: Operand = Operand { form: Form::VOID, values: Values::new_const() };

    pub fn one(form: Form, value: Value) -> Operand {
        Operand { form, values: smallvec![value] }
    }

    /// Its first value, which for most forms is the only one.
    pub fn value(&self) -> Value {
        self.values[0]
    }
}

impl Importer<'_> {
    pub(crate) fn wrap(&self, value: Value) -> Operand {
        Operand::one(self.layouts.plain(self.b.ty(value)), value)
    }

    /// Every lane of a scalar is the scalar.
    pub(crate) fn lane(&mut self, vector: &Operand, lane: u32) -> Operand {
        let (form, words) = (vector.form.lane(), vector.form.words());
        match vector.form {
            Form { lanes: 1, .. } => vector.clone(),
            whole if whole.is_whole() => Operand::one(form, self.b.extract(vector.value(), lane as u8)),
            _ => Operand { form, values: vector.values[lane as usize * words..][..words].into() },
        }
    }

    pub(crate) fn lanes(&mut self, vector: &Operand) -> Vec<Operand> {
        (0..vector.form.lanes).map(|lane| self.lane(vector, lane)).collect()
    }

    /// The vector of these scalars, of which there is at least one.
    pub(crate) fn vector(&mut self, lanes: &[Operand]) -> Operand {
        let form = lanes[0].form.with_lanes(lanes.len() as u32);
        let values: Values = lanes.iter().flat_map(|lane| lane.values.iter().copied()).collect();
        if form.lanes > 1 && form.is_whole() {
            return Operand::one(form, self.b.construct(&values));
        }
        Operand { form, values }
    }

    /// Applies `operation` to vectors whose lanes stay together, or else to one lane at a time. It is told the
    /// form to make. An operand may be a scalar that serves every lane.
    pub(crate) fn lanewise(
        &mut self,
        result: Form,
        operands: &[Operand],
        operation: Operation<'_, Self>,
    ) -> Outcome<Operand> {
        require(result.lanes > 0 && operands.iter().all(|it| [1, result.lanes].contains(&it.form.lanes)))?;
        if result.is_whole() && operands.iter().all(|operand| operand.form.is_whole()) {
            return operation(self, result, operands);
        }
        let mut lanes = Vec::with_capacity(result.lanes as usize);
        for lane in 0..result.lanes {
            let scalars: SmallVec<[Operand; 3]> =
                operands.iter().map(|operand| self.lane(operand, lane)).collect();
            lanes.push(operation(self, result.lane(), &scalars)?);
        }
        Ok(self.vector(&lanes))
    }

    /// The value of `form` with every bit zero.
    pub(crate) fn zero(&mut self, form: Form) -> Outcome<Operand> {
        let values = self.value_types(form)?.into_iter().map(|ty| self.b.zero(ty)).collect();
        Ok(Operand { form, values })
    }

    /// `condition` is one boolean, or one for each lane of whole vectors.
    pub(crate) fn select(&mut self, condition: Value, if_true: &Operand, if_false: &Operand) -> Operand {
        let pairs = if_true.values.iter().zip(&if_false.values);
        // SPIR-V can choose between handles only by branching.
        let choose = |(&a, &b)| match self.b.ty(a).is_handle() {
            true => self.b.choose(condition, |_| a, |_| b),
            false => self.b.select(condition, a, b),
        };
        Operand { form: if_true.form, values: pairs.map(choose).collect() }
    }
}
