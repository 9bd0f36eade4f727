//! Pragmas. Those that set a mode take effect wherever they stand, so the rest of the parser never sees them.
//! Those that govern a loop stay in the stream for the statement that follows.

use super::{Parser, Result};
use spiracl_ir::Unroll;
use spiracl_options::Extension;
use spiracl_preprocessor::{Number, Token, TokenKind, kw, parse_number};
use spiracl_source::Loc;

pub struct Pragmas {
    /// `a * b + c` may be fused.
    pub contract: bool,
    /// `cl_khr_fp16` is enabled, so `half` is more than a storage format.
    pub half: bool,
    /// `cl_clang_storage_class_specifiers` is enabled.
    pub storage_classes: bool,
    /// The greatest alignment of a member.
    pub pack: Option<u32>,
    /// Each with its label, which may be empty.
    pushed_packs: Vec<(String, Option<u32>)>,
}

impl Pragmas {
    pub fn new(library: bool) -> Pragmas {
        Pragmas {
            contract: !library,
            half: library,
            storage_classes: false,
            pack: None,
            pushed_packs: Vec::new(),
        }
    }
}

pub fn unroll_by(count: u32) -> Unroll {
    if count <= 1 { Unroll::Never } else { u16::try_from(count).map_or(Unroll::Fully, Unroll::Times) }
}

impl Parser<'_, '_> {
    #[cold]
    pub(super) fn standalone_pragmas(&mut self) {
        while self.at(TokenKind::Pragma) && !matches!(self.next.symbol, kw::UNROLL | kw::NOUNROLL) {
            let opener = self.shift();
            if self.token.is(kw::CLANG) && self.next.is(kw::LOOP) {
                self.token = opener;
                return;
            }
            let loc = self.token.loc;
            let mut words = Vec::new();
            while !matches!(self.token.kind, TokenKind::PragmaEnd | TokenKind::Eof) {
                let token = self.shift();
                words.push(token.spelling(self.input.names()).to_owned());
            }
            self.shift();
            self.set_mode(&words.iter().map(String::as_str).collect::<Vec<_>>(), loc);
        }
    }

    fn set_mode(&mut self, words: &[&str], loc: Loc) {
        match *words {
            ["OPENCL" | "STDC", "FP_CONTRACT", state @ ("ON" | "OFF" | "DEFAULT")] => {
                self.pragmas.contract = state != "OFF";
            }
            ["clang", "fp", ref settings @ ..] => {
                if let Some(setting) = settings.windows(3).find(|setting| setting[0] == "contract") {
                    self.pragmas.contract = setting[2] != "off";
                }
            }
            ["OPENCL", "EXTENSION", name, ":", state @ ("enable" | "disable")] => {
                self.set_extension(name, state == "enable", loc);
            }
            ["OPENCL", "EXTENSION", _, ":", "begin" | "end"]
            | ["STDC", "FENV_ACCESS" | "CX_LIMITED_RANGE", _] => {}
            ["pack", "(", ref operands @ .., ")"] if self.set_pack(operands).is_some() => {}
            _ => self.warn(loc, format!("'#pragma {}' is not understood, and is ignored", words.join(" "))),
        }
    }

    fn set_extension(&mut self, name: &str, enable: bool, loc: Loc) {
        match Extension::from_name(name).filter(|&extension| self.dialect.has(extension)) {
            Some(Extension::KhrFp16) => self.pragmas.half = enable,
            Some(Extension::ClangStorageClassSpecifiers) => self.pragmas.storage_classes = enable,
            None if name == "all" && !enable => {
                (self.pragmas.half, self.pragmas.storage_classes) = (false, false)
            }
            None if enable => {
                self.warn(loc, format!("the extension '{name}' is not supported, and is ignored"))
            }
            _ => {}
        }
    }

    fn set_pack(&mut self, operands: &[&str]) -> Option<()> {
        let pragmas = &mut self.pragmas;
        let asked = match operands.last().map(|word| parse_number(word)) {
            Some(Ok(Number::Integer(number))) if matches!(number.value, 0 | 1 | 2 | 4 | 8 | 16) => {
                Some(number.value as u32)
            }
            Some(Ok(_)) => return None,
            _ => None,
        };
        let label = operands.get(2).filter(|word| parse_number(word).is_err()).copied();
        match operands {
            [] => pragmas.pack = None,
            ["push", ..] => pragmas.pushed_packs.push((label.unwrap_or_default().into(), pragmas.pack)),
            ["pop", ..] => {
                let is_meant = |(pushed, _): &(String, _)| label.is_none_or(|label| label == pushed);
                let position = pragmas.pushed_packs.iter().rposition(is_meant)?;
                pragmas.pack = pragmas.pushed_packs.drain(position..).next()?.1;
            }
            _ => drop(asked?),
        }
        if let Some(asked) = asked {
            pragmas.pack = (asked != 0).then_some(asked);
        }
        Some(())
    }

    /// `#pragma unroll`, `#pragma nounroll` or `#pragma clang loop`.
    pub(super) fn loop_pragma(&mut self) -> Unroll {
        let open = self.open;
        self.advance();
        let name = self.advance();
        let unroll = self.loop_pragma_operands(name);
        while !matches!(self.advance().kind, TokenKind::PragmaEnd | TokenKind::Eof) {}
        self.open = open;
        unroll.unwrap_or_default()
    }

    fn loop_pragma_operands(&mut self, name: Token) -> Result<Unroll> {
        match name.symbol {
            kw::NOUNROLL => return Ok(Unroll::Never),
            kw::UNROLL if self.at(TokenKind::PragmaEnd) => return Ok(Unroll::Fully),
            kw::UNROLL => return self.unroll_count(),
            _ => {}
        }
        let mut unroll = Unroll::Unspecified;
        while self.at_name() && self.next.kind == TokenKind::LParen {
            let option = self.advance().symbol;
            match (self.spell(option), self.spell(self.next.symbol)) {
                ("unroll_count", _) => {
                    unroll = self.unroll_count()?;
                    continue;
                }
                ("unroll", "disable") => unroll = Unroll::Never,
                ("unroll", _) => unroll = Unroll::Fully,
                _ => {}
            }
            self.skip_group();
        }
        Ok(unroll)
    }

    fn unroll_count(&mut self) -> Result<Unroll> {
        let loc = self.token.loc;
        match self.integer_constant()? {
            ..0 => self.fail(loc, "an unroll count cannot be negative"),
            count => Ok(unroll_by(u32::try_from(count).unwrap_or(u32::MAX))),
        }
    }
}
