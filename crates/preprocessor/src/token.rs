//! Tokens: twelve bytes, `Copy`.

use crate::{Interner, Symbol};
use spiracl_source::Loc;

macro_rules! token_kinds {
    ($($name:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum TokenKind {
            /// A name or a keyword: compare the symbol with those in [`kw`](crate::kw).
            Identifier,
            /// For [`parse_number`](crate::parse_number).
            Number,
            /// With its quotes, for [`parse_char`](crate::parse_char).
            Char,
            /// With its quotes, for [`parse_string`](crate::parse_string).
            String,
            /// Opens a pragma that concerns the parser. Its words follow, up to a `PragmaEnd`.
            Pragma,
            PragmaEnd,
            Eof,
            /// A stray character or an unclosed quote. The preprocessor reports these and passes none on.
            Invalid,
            /// In a macro's body, the parameter whose position is the token's symbol.
            #[doc(hidden)]
            Parameter,
            /// The end of an expansion of the macro whose number is the token's symbol.
            #[doc(hidden)]
            MacroEnd,
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl TokenKind {
            /// The spelling of a punctuator; for other kinds, words for use in a message.
            pub fn text(self) -> &'static str {
                match self {
                    Self::Identifier => "identifier",
                    Self::Number => "number",
                    Self::Char => "character constant",
                    Self::String => "string literal",
                    Self::Pragma => "#pragma",
                    Self::PragmaEnd => "end of line",
                    Self::Eof => "end of file",
                    Self::Invalid | Self::Parameter | Self::MacroEnd => "invalid token",
                    $(Self::$name => $text,)*
                }
            }
        }
    };
}

token_kinds! {
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Dot "." Arrow "->" Ellipsis "..." Comma "," Semicolon ";" Colon ":" Question "?"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Bang "!" AmpAmp "&&" PipePipe "||" Shl "<<" Shr ">>"
    Less "<" Greater ">" LessEq "<=" GreaterEq ">=" EqEq "==" BangEq "!="
    Eq "=" PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%="
    AmpEq "&=" PipeEq "|=" CaretEq "^=" ShlEq "<<=" ShrEq ">>="
    Hash "#" HashHash "##"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u16,
    /// The spelling of a name, literal or digraph; otherwise [`Symbol::EMPTY`].
    pub symbol: Symbol,
    pub loc: Loc,
}

const _: () = assert!(size_of::<Token>() == 12);

impl Token {
    /// White space comes before the token.
    pub(crate) const SPACE: u16 = 1;
    /// The token is the first of its line.
    pub(crate) const LINE_START: u16 = 2;
    /// The flags that describe the white space before the token.
    pub(crate) const LAYOUT: u16 = Self::SPACE | Self::LINE_START;
    /// A macro's name, met inside that macro's expansion, which is therefore never expanded.
    pub(crate) const NO_EXPAND: u16 = 4;

    pub const fn new(kind: TokenKind, symbol: Symbol, loc: Loc) -> Self {
        Self { kind, flags: 0, symbol, loc }
    }

    /// Whether the token is the given name or keyword.
    #[inline]
    pub fn is(self, word: Symbol) -> bool {
        self.kind == TokenKind::Identifier && self.symbol == word
    }

    pub fn spelling(self, interner: &Interner) -> &str {
        if self.symbol == Symbol::EMPTY { self.kind.text() } else { interner.resolve(self.symbol) }
    }

    #[inline]
    pub(crate) fn has(self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// Puts the token where `other` stood, as far as white space goes.
    #[inline]
    pub(crate) fn take_layout(&mut self, other: Token) {
        self.flags = self.flags & !Self::LAYOUT | other.flags & Self::LAYOUT;
    }
}
