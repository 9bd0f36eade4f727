//! Vectors, arrays and structs as values.

use smallvec::SmallVec;
use spiracl_llvm::model::{self, ConstantKind, Type, TypeId, Value};
use spirv::Op;

use crate::operands::Operands;
use crate::{Reader, Result};

/// How deep, and how many in a module, the members of logical copies between different layouts may be.
const MAX_COPY_DEPTH: u32 = 32;
const MAX_COPIED_MEMBERS: u32 = 1 << 18;
/// The lane of a shuffle that is undefined.
const NO_LANE: u32 = u32::MAX;

type Values = SmallVec<[Value; 16]>;

impl Reader<'_> {
    /// Any other operation is taken for a builtin.
    pub fn composite(&mut self, op: Op, ty: TypeId, mut operands: Operands) -> Result<Value> {
        Ok(match op {
            Op::CompositeConstruct | Op::SampledImage => {
                let mut members = Values::new();
                for &id in operands.0 {
                    let part = self.operand(id)?.value;
                    match self.lanes(self.type_of(part)).1 {
                        lanes @ 2.. if members.len() < self.lanes(ty).1 as usize && self.lanes(ty).1 > 1 => {
                            (0..lanes)
                                .try_for_each(|lane| self.member(part, lane).map(|it| members.push(it)))?
                        }
                        _ => members.push(part),
                    }
                }
                self.assemble(ty, &members)?
            }
            Op::Image => self.member(self.value(&mut operands)?, 0)?,
            Op::CompositeExtract => {
                let whole = self.value(&mut operands)?;
                operands.0.iter().try_fold(whole, |part, &index| self.member(part, index))?
            }
            Op::CompositeInsert => {
                let (member, whole) = (self.value(&mut operands)?, self.value(&mut operands)?);
                let mut path = Values::from_slice(&[whole]);
                for &index in operands.0.split_last().ok_or("it has no index")?.1 {
                    path.push(self.member(path[path.len() - 1], index)?);
                }
                let steps = path.into_iter().zip(operands.0);
                steps.rfold(member, |member, (whole, &index)| self.with_member(whole, index, member))
            }
            Op::VectorExtractDynamic => {
                let pair = [self.value(&mut operands)?, self.value(&mut operands)?];
                self.emit(model::Op::ExtractElement, ty, &pair)
            }
            Op::VectorInsertDynamic => {
                let all =
                    [self.value(&mut operands)?, self.value(&mut operands)?, self.value(&mut operands)?];
                self.emit(model::Op::InsertElement, ty, &all)
            }
            Op::VectorShuffle => {
                let (first, second) = (self.value(&mut operands)?, self.value(&mut operands)?);
                let (element, count) = self.lanes(self.type_of(first));
                let lane = |&lane: &u32| match lane {
                    NO_LANE => Ok(self.module.constant(element, ConstantKind::Poison).into()),
                    _ if lane < count => self.member(first, lane),
                    _ => self.member(second, lane - count),
                };
                let lanes = operands.0.iter().map(lane).collect::<Result<Values>>()?;
                self.assemble(ty, &lanes)?
            }
            Op::CopyLogical => self.copy_logical(self.value(&mut operands)?, ty, 0)?,
            _ => self.builtin(op, ty, operands)?,
        })
    }

    fn member_count(&self, ty: TypeId) -> u64 {
        match &self.module.types[ty] {
            &Type::Vector { lanes, .. } => lanes.into(),
            &Type::Array { length, .. } => length,
            Type::Struct { fields, .. } => fields.len() as u64,
            _ => 0,
        }
    }

    pub fn member_type(&self, ty: TypeId, index: u32) -> Result<TypeId> {
        match &self.module.types[ty] {
            _ if u64::from(index) >= self.member_count(ty) => {
                Err(format!("an operand has no member {index}"))
            }
            Type::Struct { fields, .. } => Ok(fields[index as usize]),
            &Type::Array { element, .. } => Ok(element),
            _ => Ok(self.lanes(ty).0),
        }
    }

    fn member(&mut self, whole: Value, index: u32) -> Result<Value> {
        let ty = self.member_type(self.type_of(whole), index)?;
        if self.lanes(self.type_of(whole)).1 == 1 {
            return Ok(self.emit(model::Op::ExtractValue(index), ty, &[whole]));
        }
        let lane = self.int(32, index.into());
        Ok(self.emit(model::Op::ExtractElement, ty, &[whole, lane]))
    }

    fn with_member(&mut self, whole: Value, index: u32, member: Value) -> Value {
        let ty = self.type_of(whole);
        if self.lanes(ty).1 == 1 {
            return self.emit(model::Op::InsertValue(index), ty, &[whole, member]);
        }
        let lane = self.int(32, index.into());
        self.emit(model::Op::InsertElement, ty, &[whole, member, lane])
    }

    /// The composite of type `ty` that has these members.
    pub fn assemble(&mut self, ty: TypeId, members: &[Value]) -> Result<Value> {
        if members.len() as u64 != self.member_count(ty) {
            return Err(format!("its type has {} members, not {}", self.member_count(ty), members.len()));
        }
        let constant = |member: &Value| if let Value::Constant(id) = *member { Some(id) } else { None };
        if let Some(constants) = members.iter().map(constant).collect() {
            return Ok(self.module.constant(ty, ConstantKind::Aggregate(constants)).into());
        }
        let undefined = self.module.constant(ty, ConstantKind::Poison).into();
        Ok((0..)
            .zip(members)
            .fold(undefined, |whole, (index, &member)| self.with_member(whole, index, member)))
    }

    /// `scalar` in each lane of `ty`.
    pub fn splat(&mut self, scalar: Value, ty: TypeId) -> Value {
        match self.lanes(ty).1 {
            1 => scalar,
            lanes => {
                self.assemble(ty, &Values::from_elem(scalar, lanes as usize)).expect("a member for each lane")
            }
        }
    }

    fn copy_logical(&mut self, value: Value, to: TypeId, depth: u32) -> Result<Value> {
        if self.type_of(value) == to {
            return Ok(value);
        }
        if self.member_count(to) == 0 {
            return Err("the two types do not match".into());
        }
        let mut members = Values::new();
        for index in 0..u32::try_from(self.member_count(to)).unwrap_or(u32::MAX) {
            self.copied_members += 1;
            if depth == MAX_COPY_DEPTH || self.copied_members > MAX_COPIED_MEMBERS {
                return Err(format!(
                    "more than {MAX_COPIED_MEMBERS} members or {MAX_COPY_DEPTH} levels change their layout"
                ));
            }
            let member = self.member(value, index)?;
            members.push(self.copy_logical(member, self.member_type(to, index)?, depth + 1)?);
        }
        self.assemble(to, &members)
    }
}
