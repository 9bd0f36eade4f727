//! The attributes of functions, results and parameters.

use super::TypeId;
use super::instruction::spelled;

spelled! {
    /// An attribute with no value. LLVM 22 reads `readnone` and `readonly` on a function as `memory(...)`.
    AttributeFlag {
        AlwaysInline = 2 "alwaysinline",
        NoAlias = 9 "noalias",
        NoDuplicate = 12 "noduplicate",
        NoInline = 14 "noinline",
        NoUnwind = 18 "nounwind",
        ReadNone = 20 "readnone",
        ReadOnly = 21 "readonly",
        SignExtend = 24 "signext",
        ZeroExtend = 34 "zeroext",
        NoOptimize = 37 "optnone",
        Convergent = 43 "convergent",
        WillReturn = 61 "willreturn",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Flag(AttributeFlag),
    Align(u32),
    ByValue(TypeId),
    ByReference(TypeId),
    /// `"key"="value"`
    Text(Box<str>, Box<str>),
}

impl From<AttributeFlag> for Attribute {
    fn from(flag: AttributeFlag) -> Self {
        Self::Flag(flag)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    pub function: Vec<Attribute>,
    pub result: Vec<Attribute>,
    /// It may be shorter than the list of parameters.
    pub params: Vec<Vec<Attribute>>,
}
