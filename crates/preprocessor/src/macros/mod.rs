//! Macros: their table, definition and expansion.
//!
//! The table is an array indexed by symbol. A name starts out unexamined, and the first time that it matters
//! the predefined macros are consulted. Definitions are never changed or freed, so one that is redefined while
//! its arguments are being read stays usable.

mod define;
mod dynamic;
mod expand;
mod predefined;
mod substitute;

pub(crate) use expand::Expander;
pub(crate) use substitute::quoted;

use crate::{Preprocessor, Symbol, Token, TokenKind};
use dynamic::Dynamic;
use rustc_hash::FxHashMap;
use spiracl_source::Loc;

/// What a name means: one of two constants, or else an index into the definitions.
type Meaning = u32;
const UNEXAMINED: Meaning = u32::MAX;
const UNDEFINED: Meaning = u32::MAX - 1;

#[derive(Clone, Copy, Default)]
struct Definition {
    /// The location of the name, and the bytes from there to the end of the body.
    loc: Loc,
    length: u32,
    /// The body's range in [`Macros::bodies`].
    start: u32,
    end: u32,
    /// The count includes a variadic parameter.
    parameters: u16,
    function_like: bool,
    variadic: bool,
    /// The body has `#`, `##` or `__VA_OPT__`.
    has_operators: bool,
    predefined: bool,
    dynamic: Option<Dynamic>,
    /// An expansion is being rescanned, in which the macro is not expanded again.
    active: bool,
}

impl Definition {
    fn body(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Default)]
pub(crate) struct Macros {
    meanings: Vec<Meaning>,
    definitions: Vec<Definition>,
    bodies: Vec<Token>,
    /// The stacks of `#pragma push_macro`.
    saved: FxHashMap<Symbol, Vec<Meaning>>,
}

impl Macros {
    /// False if the name is known not to be a macro's.
    #[inline(always)]
    pub fn may_define(&self, name: Symbol) -> bool {
        self.meaning(name) != UNDEFINED
    }

    #[inline(always)]
    fn meaning(&self, name: Symbol) -> Meaning {
        self.meanings.get(name.index()).copied().unwrap_or(UNEXAMINED)
    }

    fn set(&mut self, name: Symbol, meaning: Meaning) {
        if self.meanings.len() <= name.index() {
            self.meanings.resize(name.index() + 256, UNEXAMINED);
        }
        self.meanings[name.index()] = meaning;
    }

    fn add(&mut self, name: Symbol, definition: Definition) {
        self.set(name, self.definitions.len() as Meaning);
        self.definitions.push(definition);
    }

    pub fn undefine(&mut self, name: Symbol) {
        self.set(name, UNDEFINED);
    }

    pub fn save(&mut self, name: Symbol) {
        let meaning = self.meaning(name);
        self.saved.entry(name).or_default().push(meaning);
    }

    pub fn restore(&mut self, name: Symbol) {
        if let Some(meaning) = self.saved.get_mut(&name).and_then(Vec::pop) {
            self.set(name, meaning);
        }
    }

    /// The token that goes after an expansion of definition `index`.
    fn end_marker(index: usize) -> Token {
        Token::new(TokenKind::MacroEnd, Symbol(index as u32), Loc::NONE)
    }

    #[inline(always)]
    pub fn end_expansion(&mut self, marker: Token) {
        self.definitions[marker.symbol.index()].active = false;
    }
}

impl Preprocessor<'_> {
    pub(crate) fn is_defined(&mut self, name: Symbol) -> bool {
        self.find_macro(name).is_some()
    }

    /// The index of the name's definition.
    #[inline(always)]
    fn find_macro(&mut self, name: Symbol) -> Option<usize> {
        if self.macros.meaning(name) == UNEXAMINED {
            self.examine(name);
        }
        Some(self.macros.meaning(name)).filter(|&meaning| meaning != UNDEFINED).map(|index| index as usize)
    }

    #[inline(never)]
    fn examine(&mut self, name: Symbol) {
        self.macros.undefine(name);
        let text = self.interner.resolve(name);
        if let Some(dynamic) = Dynamic::named(text) {
            self.macros
                .add(name, Definition { dynamic: Some(dynamic), predefined: true, ..Definition::default() });
        } else if let Some(definition) = predefined::definition(text, self.options) {
            self.define_from_text("<built-in>", &definition, true);
        }
    }
}
