//! `__attribute__((...))` and `[[...]]`.

use super::pragma::unroll_by;
use super::raw::Raw;
use super::{Parser, Result};
use crate::limits;
use crate::tree::KernelAttributes;
use crate::types::Type;
use spiracl_builtins::Effects;
use spiracl_ir::{Inlining, Unroll};
use spiracl_preprocessor::{TokenKind, kw};
use spiracl_source::Loc;

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// Zero if none was asked for.
    pub align: u32,
    pub packed: bool,
    pub overloadable: bool,
    pub weak: bool,
    pub literal: bool,
    pub inlining: Inlining,
    pub unroll: Option<Unroll>,
    /// What `const` or `pure` leaves of a function's effects on memory.
    pub memory: Option<Effects>,
    pub convergent: bool,
    pub vector: Option<VectorSize>,
    pub kernel: Option<Box<KernelAttributes>>,
    pub raw: Option<Box<Raw>>,
}

#[derive(Clone, Copy, Debug)]
pub enum VectorSize {
    Lanes(u32),
    Bytes(u32),
}

#[derive(Clone, Copy)]
pub enum Attribute {
    Aligned,
    Packed,
    Overloadable,
    Weak,
    Inline(Inlining),
    Memory(Effects),
    Convergent,
    VectorLanes,
    VectorBytes,
    Unroll,
    RequiredGroupSize,
    GroupSizeHint,
    RequiredSubgroupSize,
    VectorTypeHint,
    Opcode,
    ExtendedInstruction,
    Capability,
    Extension,
    Literal,
    /// Known, and of no consequence to what a program computes here.
    Harmless,
}

fn attribute_named(name: &str) -> Option<Attribute> {
    use Attribute::*;
    Some(match name {
        "aligned" => Aligned,
        "packed" => Packed,
        "overloadable" => Overloadable,
        "weak" => Weak,
        "always_inline" => Inline(Inlining::Always),
        "noinline" => Inline(Inlining::Never),
        "const" => Memory(Effects::empty()),
        "pure" => Memory(Effects::READS),
        "convergent" => Convergent,
        "ext_vector_type" => VectorLanes,
        "vector_size" => VectorBytes,
        "opencl_unroll_hint" => Unroll,
        "reqd_work_group_size" => RequiredGroupSize,
        "work_group_size_hint" => GroupSizeHint,
        "intel_reqd_sub_group_size" => RequiredSubgroupSize,
        "vec_type_hint" => VectorTypeHint,
        "spirv_op" => Opcode,
        "spirv_ext_inst" => ExtendedInstruction,
        "spirv_capability" => Capability,
        "spirv_extension" => Extension,
        "spirv_literal" => Literal,
        "align_value" | "annotate" | "artificial" | "assume_aligned" | "cold" | "deprecated" | "endian"
        | "fallthrough" | "flag_enum" | "flatten" | "format" | "gnu_inline" | "hot" | "leaf" | "likely"
        | "malloc" | "may_alias" | "maybe_unused" | "minsize" | "no_sanitize" | "nodebug" | "nodiscard"
        | "noduplicate" | "noescape" | "nomerge" | "nonnull" | "noreturn" | "nosvm" | "nothrow"
        | "optnone" | "returns_nonnull" | "section" | "uninitialized" | "unlikely" | "unused" | "used"
        | "visibility" | "warn_unused_result" => Harmless,
        _ => return None,
    })
}

/// For `__has_attribute`.
pub fn is_attribute(name: &str) -> bool {
    attribute_named(name).is_some()
}

impl Parser<'_, '_> {
    #[inline]
    pub(super) fn at_attribute(&self) -> bool {
        self.token.is(kw::__ATTRIBUTE__)
            || self.token.is(kw::__ATTRIBUTE)
            || self.at(TokenKind::LBracket) && self.next.kind == TokenKind::LBracket
    }

    /// Adds any attributes that stand here.
    #[inline]
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result {
        while self.at_attribute() {
            self.nested_heavily(|parser| parser.attribute_list(into))?;
        }
        Ok(())
    }

    /// Reads attributes that have nothing to act on.
    pub(super) fn skip_attributes(&mut self) -> Result {
        if self.at_attribute() { self.attributes(&mut Attributes::default()) } else { Ok(()) }
    }

    #[inline(never)]
    fn attribute_list(&mut self, into: &mut Attributes) -> Result {
        let (open, close) = match self.eat(TokenKind::Identifier) {
            true => (TokenKind::LParen, TokenKind::RParen),
            false => (TokenKind::LBracket, TokenKind::RBracket),
        };
        self.expect(open)?;
        self.expect(open)?;
        loop {
            if self.at(TokenKind::Identifier) && self.next.kind == TokenKind::Colon {
                // A namespace, as in `gnu::packed`.
                self.advance();
                self.advance();
                self.expect(TokenKind::Colon)?;
            }
            if self.at(TokenKind::Identifier) {
                self.attribute(into)?;
            }
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(close)?;
        self.expect(close)
    }

    fn attribute(&mut self, into: &mut Attributes) -> Result {
        let name = self.advance();
        let spelling = self.spell(name.symbol);
        let bare = spelling.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(spelling);
        if matches!(bare, "mode" | "cleanup") {
            // To ignore these would change what a program computes.
            return self.fail(name.loc, format!("the attribute '{bare}' is not supported"));
        }
        let attribute = attribute_named(bare).unwrap_or_else(|| {
            self.warn(name.loc, format!("unknown attribute '{}' ignored", self.spell(name.symbol)));
            Attribute::Harmless
        });
        let has_operands = self.at(TokenKind::LParen) && self.next.kind != TokenKind::RParen;
        match attribute {
            Attribute::Packed => into.packed = true,
            Attribute::Overloadable => into.overloadable = true,
            Attribute::Weak => into.weak = true,
            Attribute::Inline(inlining) => into.inlining = inlining,
            Attribute::Memory(effects) => into.memory = Some(effects),
            Attribute::Convergent => into.convergent = true,
            Attribute::Literal => into.literal = true,
            Attribute::Harmless => {}
            Attribute::Aligned if !has_operands => into.align = into.align.max(16),
            Attribute::Unroll if !has_operands => into.unroll = Some(Unroll::Fully),
            _ => {
                self.expect(TokenKind::LParen)?;
                self.attribute_operands(attribute, into)?;
                return self.expect(TokenKind::RParen);
            }
        }
        if self.at(TokenKind::LParen) {
            self.skip_group();
        }
        Ok(())
    }

    fn attribute_operands(&mut self, attribute: Attribute, into: &mut Attributes) -> Result {
        match attribute {
            Attribute::Aligned => into.align = into.align.max(self.alignment(1)?),
            Attribute::VectorLanes => into.vector = Some(VectorSize::Lanes(self.word_constant(1)?)),
            Attribute::VectorBytes => into.vector = Some(VectorSize::Bytes(self.word_constant(1)?)),
            Attribute::Unroll => into.unroll = Some(unroll_by(self.word_constant(1)?)),
            Attribute::Opcode
            | Attribute::ExtendedInstruction
            | Attribute::Capability
            | Attribute::Extension => {
                self.raw_operands(attribute, into.raw.get_or_insert_default())?;
            }
            _ => self.kernel_operands(attribute, into.kernel.get_or_insert_default())?,
        }
        Ok(())
    }

    fn kernel_operands(&mut self, attribute: Attribute, kernel: &mut KernelAttributes) -> Result {
        let loc = self.token.loc;
        let spelling = match attribute {
            Attribute::VectorTypeHint => {
                let ty = self.type_name()?;
                if ty.number().is_none() {
                    return self.fail(loc, "vec_type_hint takes a scalar or vector type");
                }
                kernel.vector_type_hint = Some(ty);
                format!("vec_type_hint({})", self.show(ty))
            }
            Attribute::RequiredSubgroupSize => {
                format!(
                    "intel_reqd_sub_group_size({})",
                    kernel.required_subgroup_size.insert(self.word_constant(1)?)
                )
            }
            _ => {
                let mut size = [self.word_constant(1)?; 3];
                for dimension in &mut size[1..] {
                    self.expect(TokenKind::Comma)?;
                    *dimension = self.word_constant(1)?;
                }
                let (name, field) = match attribute {
                    Attribute::GroupSizeHint => ("work_group_size_hint", &mut kernel.group_size_hint),
                    _ => ("reqd_work_group_size", &mut kernel.required_group_size),
                };
                *field = Some(size);
                format!("{name}({},{},{})", size[0], size[1], size[2])
            }
        };
        kernel.spellings.push(spelling);
        Ok(())
    }

    pub(super) fn word_constant(&mut self, least: u32) -> Result<u32> {
        let loc = self.token.loc;
        let value = u32::try_from(self.integer_constant()?).ok().filter(|&value| value >= least);
        value.ok_or_else(|| self.error(loc, format!("expected a number from {least} to {}", u32::MAX)))
    }

    pub(super) fn alignment(&mut self, least: u32) -> Result<u32> {
        let loc = self.token.loc;
        let align = self.word_constant(least)?;
        if align.count_ones() > 1 || align > limits::ALIGNMENT {
            return self
                .fail(loc, format!("an alignment must be a power of two, at most {}", limits::ALIGNMENT));
        }
        Ok(align)
    }

    /// The vector of `element` that an attribute asks for.
    pub(super) fn vector_of(&mut self, element: Type, size: VectorSize, loc: Loc) -> Result<Type> {
        let Some((scalar, 1)) = element.number() else {
            return self.fail(loc, format!("a vector cannot have elements of type '{}'", self.show(element)));
        };
        match match size {
            VectorSize::Lanes(lanes) => lanes,
            VectorSize::Bytes(bytes) if bytes.is_power_of_two() => bytes / (scalar.bits() / 8),
            VectorSize::Bytes(_) => 0,
        } {
            lanes @ (2 | 3 | 4 | 8 | 16) => Ok(Type::vector(scalar, lanes as u8).within(element)),
            _ => self.fail(loc, "a vector must have 2, 3, 4, 8 or 16 elements"),
        }
    }
}
