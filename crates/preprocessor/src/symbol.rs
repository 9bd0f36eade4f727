//! Interned spellings, and the ones whose numbers are known at compile time.

/// The number of a spelling in an [`Interner`](crate::Interner). Numbers are dense, so they can index a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub(crate) u32);

impl Symbol {
    /// The empty string.
    pub const EMPTY: Symbol = Symbol(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is a keyword in some version of OpenCL C, or one of clang's.
    #[inline]
    pub const fn is_keyword(self) -> bool {
        self.0.wrapping_sub(1) < KEYWORD_COUNT
    }
}

macro_rules! known_symbols {
    (keywords { $($keyword:ident $keyword_text:literal)* } words { $($word:ident $word_text:literal)* }) => {
        const KEYWORD_COUNT: u32 = [$($keyword_text),*].len() as u32;
        known_symbols!($($keyword $keyword_text)* $($word $word_text)*);
    };
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),* }

        /// The spellings of the known symbols, in order from [`Symbol::EMPTY`].
        pub(crate) const KNOWN: &[&str] = &["", $($text),*];
        pub(crate) const KNOWN_TEXT: &str = concat!($($text),*);

        /// Keywords and other words that every interner starts with. They can be used as patterns.
        pub mod kw {
            use super::{Number, Symbol};
            $(#[doc = concat!("`", $text, "`")] pub const $name: Symbol = Symbol(Number::$name as u32 + 1);)*
        }
    };
}

known_symbols! {
    keywords {
        AUTO "auto" BREAK "break" CASE "case" CHAR "char" CONST "const" CONTINUE "continue"
        DEFAULT "default" DO "do" DOUBLE "double" ELSE "else" ENUM "enum" EXTERN "extern" FLOAT "float"
        FOR "for" GOTO "goto" IF "if" INLINE "inline" INT "int" LONG "long" REGISTER "register"
        RESTRICT "restrict" RETURN "return" SHORT "short" SIGNED "signed" SIZEOF "sizeof" STATIC "static"
        STRUCT "struct" SWITCH "switch" TYPEDEF "typedef" UNION "union" UNSIGNED "unsigned" VOID "void"
        VOLATILE "volatile" WHILE "while"
        BOOL "bool" TRUE "true" FALSE "false" HALF "half" VEC_STEP "vec_step" PIPE "pipe" KERNEL "kernel"
        __KERNEL "__kernel" GLOBAL "global" __GLOBAL "__global" LOCAL "local" __LOCAL "__local"
        CONSTANT "constant" __CONSTANT "__constant" PRIVATE "private" __PRIVATE "__private"
        GENERIC "generic" __GENERIC "__generic" READ_ONLY "read_only" __READ_ONLY "__read_only"
        WRITE_ONLY "write_only" __WRITE_ONLY "__write_only" READ_WRITE "read_write"
        __READ_WRITE "__read_write"
        ALIGNAS "_Alignas" ALIGNOF "_Alignof" ATOMIC "_Atomic" C99_BOOL "_Bool" COMPLEX "_Complex"
        FLOAT16 "_Float16" GENERIC_SELECTION "_Generic" IMAGINARY "_Imaginary" NORETURN "_Noreturn"
        STATIC_ASSERT "_Static_assert" THREAD_LOCAL "_Thread_local"
        __ALIGNOF "__alignof" __ALIGNOF__ "__alignof__" __ASM "__asm" __ASM__ "__asm__"
        __ATTRIBUTE "__attribute" __ATTRIBUTE__ "__attribute__" __AUTO_TYPE "__auto_type" __CONST "__const"
        __CONST__ "__const__" __EXTENSION__ "__extension__" __FP16 "__fp16" __FUNC__ "__func__"
        __FUNCTION__ "__FUNCTION__" __PRETTY_FUNCTION__ "__PRETTY_FUNCTION__" __INLINE "__inline"
        __INLINE__ "__inline__" __LABEL__ "__label__" __RESTRICT "__restrict" __RESTRICT__ "__restrict__"
        __SIGNED "__signed" __SIGNED__ "__signed__" __TYPEOF "__typeof" __TYPEOF__ "__typeof__"
        __VOLATILE "__volatile" __VOLATILE__ "__volatile__"
    }
    words {
        BLOCK "block" TYPEOF "typeof"
        DEFINE "define" DEFINED "defined" ELIF "elif" ELIFDEF "elifdef" ELIFNDEF "elifndef" ENDIF "endif"
        ERROR "error" IDENT "ident" IFDEF "ifdef" IFNDEF "ifndef" INCLUDE "include"
        INCLUDE_NEXT "include_next" LINE "line" PRAGMA "pragma" UNDEF "undef" WARNING "warning"
        VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__"
        CLANG "clang" FP "fp" LOOP "loop" MESSAGE "message" NOUNROLL "nounroll" ONCE "once" PACK "pack"
        POP_MACRO "pop_macro" PUSH_MACRO "push_macro" UNROLL "unroll" GCC "GCC" OPENCL "OPENCL" STDC "STDC"
    }
}
