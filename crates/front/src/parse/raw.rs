//! Functions that attributes make into raw SPIR-V instructions.

use super::attribute::{Attribute, Attributes};
use super::{Parser, Result};
use crate::tree::{Definition, FunctionId};
use crate::types::Kind;
use spiracl_builtins::Effects;
use spiracl_ir::RawInstruction;
use spiracl_preprocessor::TokenKind;
use spiracl_source::Loc;

#[derive(Clone, Debug, Default)]
pub struct Raw {
    instruction: RawInstruction,
    has_opcode: bool,
}

impl Parser<'_, '_> {
    pub(super) fn raw_operands(&mut self, attribute: Attribute, raw: &mut Raw) -> Result {
        let instruction = &mut raw.instruction;
        loop {
            match attribute {
                Attribute::Capability => instruction.capabilities.push(self.word_constant(0)?),
                Attribute::Extension => instruction.extensions.push(self.text()?),
                Attribute::ExtendedInstruction => {
                    instruction.set = Some(self.text()?);
                    self.expect(TokenKind::Comma)?;
                    (instruction.opcode, raw.has_opcode) = (self.word_constant(0)?, true);
                    return Ok(());
                }
                _ => {
                    let loc = self.token.loc;
                    (instruction.opcode, raw.has_opcode) = (self.word_constant(0)?, true);
                    return match instruction.opcode {
                        0..=0xffff => Ok(()),
                        _ => self.fail(loc, "a SPIR-V opcode has 16 bits"),
                    };
                }
            }
            if !self.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    pub(super) fn declare_raw(
        &mut self,
        id: FunctionId,
        raw: Raw,
        attributes: &Attributes,
        loc: Loc,
    ) -> Result {
        let Raw { mut instruction, has_opcode } = raw;
        if !has_opcode {
            return self.fail(loc, "a raw instruction needs the attribute spirv_op or spirv_ext_inst");
        }
        let signature = self.types.signature(self.tree[id].signature);
        let mut problem = (self.types.is_aggregate(signature.result)
            || self.types.is_pointer(signature.result))
        .then_some((loc, "a raw instruction cannot give a struct, a union or a pointer"));
        for (position, parameter) in signature.parameters.iter().enumerate() {
            let pointee = self.types.pointee(parameter.ty).map(|pointee| self.types.kind(pointee));
            let found = match pointee {
                _ if self.types.is_aggregate(parameter.ty) => {
                    "a raw instruction cannot take a struct or a union"
                }
                _ if parameter.literal && (position >= 32 || !parameter.ty.is_integer()) => {
                    "only an integer among the first 32 parameters can be a spirv_literal"
                }
                Some(Kind::Number(scalar, 1) | Kind::Atomic(scalar)) if instruction.pointee.is_none() => {
                    instruction.pointee = Some(spiracl_ir::Type::number(scalar, 1));
                    continue;
                }
                Some(_) => "a raw instruction can take one pointer, which must point to a scalar",
                None => {
                    instruction.literal_operands |= u32::from(parameter.literal) << (position % 32);
                    continue;
                }
            };
            problem = problem.or(Some((parameter.loc, found)));
        }
        if let Some((loc, message)) = problem {
            return self.fail(loc, message);
        }
        let mut effects = attributes.memory.unwrap_or(Effects::READS | Effects::WRITES);
        effects.set(Effects::CONVERGENT, attributes.convergent || attributes.memory.is_none());
        self.tree[id].definition = Definition::Raw(Box::new(instruction), effects);
        Ok(())
    }
}
