//! What the annotations say of each id. Those that only permit an optimisation may be left out.

use spiracl_llvm::model::{FastMath, Linkage, Symbol};
use spirv::{Decoration, FPFastMathMode, FunctionParameterAttribute as Attribute, LinkageType, Op};

use crate::operands::{Operands, text};
use crate::{Id, Reader, Result};

const MAX_ALIGNMENT: u64 = 1 << 29;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const PACKED = 1;
        const VOLATILE = 2;
        const CONSTANT = 4;
        const NO_WRITE = 8;
        const RESTRICT = 16;
        const BY_VALUE = 32;
        const SATURATED = 64;
        const UNSIGNED = 128;
    }
}

#[derive(Clone, Copy)]
enum Alignment {
    Literal(u32),
    Constant(Id),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Decorations<'a> {
    pub name: &'a [u32],
    pub linkage: Option<(&'a [u32], LinkageType)>,
    pub flags: Flags,
    pub math: FastMath,
    pub built_in: Option<u32>,
    pub spec_id: Option<u32>,
    pub rounding: Option<u32>,
    alignment: Option<Alignment>,
}

impl<'a> Decorations<'a> {
    fn add(&mut self, mut operands: Operands<'a>) -> Result<()> {
        let Some(decoration) = Decoration::from_u32(operands.word()?) else { return Ok(()) };
        match decoration {
            Decoration::CPacked => self.flags |= Flags::PACKED,
            Decoration::Volatile => self.flags |= Flags::VOLATILE,
            Decoration::Constant => self.flags |= Flags::CONSTANT,
            Decoration::Restrict => self.flags |= Flags::RESTRICT,
            Decoration::SaturatedConversion => self.flags |= Flags::SATURATED,
            Decoration::FuncParamAttr => {
                self.flags |= match Attribute::from_u32(operands.word()?) {
                    Some(Attribute::ByVal) => Flags::BY_VALUE,
                    Some(Attribute::Zext) => Flags::UNSIGNED,
                    Some(Attribute::NoAlias) => Flags::RESTRICT,
                    Some(Attribute::NoWrite) => Flags::NO_WRITE,
                    _ => Flags::empty(),
                }
            }
            Decoration::NoSignedWrap => self.math |= FastMath::NO_SIGNED_WRAP,
            Decoration::FPFastMathMode => self.math |= fast_math(operands.word()?),
            Decoration::FPRoundingMode => self.rounding = Some(operands.word()?),
            Decoration::BuiltIn => self.built_in = Some(operands.word()?),
            Decoration::SpecId => self.spec_id = Some(operands.word()?),
            Decoration::Alignment => self.alignment = Some(Alignment::Literal(operands.word()?)),
            Decoration::AlignmentId => self.alignment = Some(Alignment::Constant(operands.word()?)),
            Decoration::LinkageAttributes => {
                let (name, kind) = (operands.string()?, operands.word()?);
                let kind = LinkageType::from_u32(kind).ok_or(format!("unknown linkage type {kind}"))?;
                self.linkage = Some((name, kind));
            }
            _ => {}
        }
        Ok(())
    }

    /// Names belong to one id, so a group gives none.
    fn join(&mut self, group: &Self) {
        self.flags |= group.flags;
        self.math |= group.math;
        self.built_in = self.built_in.or(group.built_in);
        self.spec_id = self.spec_id.or(group.spec_id);
        self.rounding = self.rounding.or(group.rounding);
        self.alignment = self.alignment.or(group.alignment);
    }

    pub fn is_imported(&self) -> bool {
        matches!(self.linkage, Some((_, LinkageType::Import)))
    }

    /// The symbol that other modules know it by.
    pub fn public_symbol(&self) -> Option<Symbol> {
        let (name, kind) = self.linkage?;
        let linkage = match kind {
            LinkageType::Import | LinkageType::Export => Linkage::External,
            _ => Linkage::Weak,
        };
        Some(Symbol { linkage, ..Symbol::external(text(name)) })
    }

    pub fn internal_symbol(&self, id: Id) -> Symbol {
        let name =
            text(if self.name.is_empty() { self.linkage.map_or(&[], |(name, _)| name) } else { self.name });
        Symbol { linkage: Linkage::Internal, ..Symbol::external(format!("{name}%{id}")) }
    }
}

fn fast_math(mask: u32) -> FastMath {
    let meanings = [
        (FPFastMathMode::NOT_NAN, FastMath::NO_NAN),
        (FPFastMathMode::NOT_INF, FastMath::NO_INFINITY),
        (FPFastMathMode::NSZ, FastMath::NO_SIGNED_ZERO),
        (FPFastMathMode::ALLOW_RECIP, FastMath::RECIPROCAL),
        (FPFastMathMode::FAST, FastMath::FAST),
        (FPFastMathMode::ALLOW_CONTRACT, FastMath::CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC, FastMath::REASSOCIATE),
    ];
    meanings.into_iter().filter(|(bit, _)| mask & bit.bits() != 0).map(|(_, flag)| flag).collect()
}

/// `None` for 0, which some producers write where they know nothing.
pub(crate) fn alignment(bytes: u64) -> Result<Option<u32>> {
    match bytes {
        0 => Ok(None),
        ..=MAX_ALIGNMENT if bytes.is_power_of_two() => Ok(Some(bytes as u32)),
        _ => Err(format!("{bytes} is no alignment")),
    }
}

impl<'a> Reader<'a> {
    pub fn annotate(&mut self, op: Op, mut operands: Operands<'a>) -> Result<()> {
        let target = self.decorations.entry(operands.word()?).or_default();
        match op {
            Op::Name => target.name = operands.string()?,
            Op::GroupDecorate => {
                let group = *target;
                operands.0.iter().for_each(|&id| self.decorations.entry(id).or_default().join(&group));
            }
            _ => target.add(operands)?,
        }
        Ok(())
    }

    pub fn decorations_of(&self, id: Id) -> Decorations<'a> {
        self.decorations.get(&id).copied().unwrap_or_default()
    }

    pub fn stated_alignment(&self, decorations: &Decorations) -> Result<Option<u32>> {
        match decorations.alignment {
            Some(Alignment::Literal(bytes)) => alignment(bytes.into()),
            Some(Alignment::Constant(id)) => alignment(self.known_integer(id)?),
            None => Ok(None),
        }
    }
}
