//! The numbers of blocks and records, and the abbreviations of each block.

use super::stream::Abbreviation;
use super::stream::Field::{self, Fixed, Variable};

const fn layout(code: u32, fields: &'static [Field]) -> Abbreviation {
    Abbreviation { code, fields, rest: None }
}

const fn with_array(code: u32, fields: &'static [Field], element: Field) -> Abbreviation {
    Abbreviation { code, fields, rest: Some(element) }
}

const ID: Field = Variable(6);
const BYTE: Field = Fixed(8);

pub mod module {
    pub const BLOCK: u32 = 8;
    pub const VERSION: u32 = 1;
    pub const TRIPLE: u32 = 2;
    pub const DATA_LAYOUT: u32 = 3;
    pub const GLOBAL: u32 = 7;
    pub const FUNCTION: u32 = 8;
    pub const ALIAS: u32 = 14;
    pub const SOURCE_NAME: u32 = 16;
    pub const INDIRECT_FUNCTION: u32 = 18;
    pub const STRING_TABLE_BLOCK: u32 = 23;
}

pub mod attributes {
    pub const LIST_BLOCK: u32 = 9;
    pub const GROUP_BLOCK: u32 = 10;
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;

    pub const ALIGN: u64 = 1;
    pub const BY_VALUE: u64 = 3;
}

pub mod constant {
    use super::*;

    pub const BLOCK: u32 = 11;
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const WIDE_INTEGER: u32 = 5;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const TERMINATED_STRING: u32 = 9;
    pub const BINARY: u32 = 10;
    pub const CAST: u32 = 11;
    pub const ELEMENT_POINTER: u32 = 12;
    pub const SELECT: u32 = 13;
    pub const EXTRACT_ELEMENT: u32 = 14;
    pub const INSERT_ELEMENT: u32 = 15;
    pub const SHUFFLE_VECTOR: u32 = 16;
    pub const COMPARE: u32 = 17;
    pub const RESIZING_SHUFFLE_VECTOR: u32 = 19;
    pub const ELEMENT_POINTER_IN_BOUNDS: u32 = 20;
    pub const DATA: u32 = 22;
    pub const ELEMENT_POINTER_WITH_INDEX: u32 = 24;
    pub const UNARY: u32 = 25;
    pub const POISON: u32 = 26;
    pub const ELEMENT_POINTER_WITH_FLAGS: u32 = 32;
    pub const INLINE_ASSEMBLY: [u32; 4] = [18, 23, 28, 30];

    pub const ABBREVIATIONS: &[Abbreviation] =
        &[layout(SET_TYPE, &[ID]), layout(INTEGER, &[Variable(8)]), with_array(STRING, &[], BYTE)];
}

pub mod inst {
    use super::*;

    pub const BLOCK: u32 = 12;
    pub const DECLARE_BLOCKS: u32 = 1;
    pub const BINARY: u32 = 2;
    pub const CAST: u32 = 3;
    pub const EXTRACT_ELEMENT: u32 = 6;
    pub const INSERT_ELEMENT: u32 = 7;
    pub const SHUFFLE_VECTOR: u32 = 8;
    pub const OLD_COMPARE: u32 = 9;
    pub const RETURN: u32 = 10;
    pub const BRANCH: u32 = 11;
    pub const SWITCH: u32 = 12;
    pub const UNREACHABLE: u32 = 15;
    pub const PHI: u32 = 16;
    pub const ALLOCA: u32 = 19;
    pub const LOAD: u32 = 20;
    pub const EXTRACT_VALUE: u32 = 26;
    pub const INSERT_VALUE: u32 = 27;
    pub const COMPARE: u32 = 28;
    pub const SELECT: u32 = 29;
    pub const CALL: u32 = 34;
    pub const FENCE: u32 = 36;
    pub const TYPED_RMW: u32 = 38;
    pub const ATOMIC_LOAD: u32 = 41;
    pub const ELEMENT_POINTER: u32 = 43;
    pub const STORE: u32 = 44;
    pub const ATOMIC_STORE: u32 = 45;
    pub const COMPARE_EXCHANGE: u32 = 46;
    pub const UNARY: u32 = 56;
    pub const FREEZE: u32 = 58;
    pub const RMW: u32 = 59;
    /// Records that are no instructions: the count of blocks, operand bundles and debug information.
    pub const IGNORED: [u32; 11] = [DECLARE_BLOCKS, 33, 35, 55, 60, 61, 62, 63, 64, 65, 66];
    /// Exceptions, variable arguments and computed jumps.
    pub const UNSUPPORTED: [(u32, &str); 11] = [
        (13, "invoke"),
        (23, "va_arg"),
        (31, "indirectbr"),
        (39, "resume"),
        (47, "landingpad"),
        (48, "cleanupret"),
        (49, "catchret"),
        (50, "catchpad"),
        (51, "cleanuppad"),
        (52, "catchswitch"),
        (57, "callbr"),
    ];

    pub const CALL_HAS_MATH: u64 = 1 << 17;

    pub const ABBREVIATIONS: &[Abbreviation] = &[
        layout(BINARY, &[ID, ID, Fixed(4)]),
        layout(CAST, &[ID, ID, Fixed(4)]),
        layout(ELEMENT_POINTER, &[Fixed(1), ID, ID, ID]),
        layout(LOAD, &[ID, ID, Variable(4), Fixed(1)]),
        layout(STORE, &[ID, ID, Variable(4), Fixed(1)]),
        layout(COMPARE, &[ID, ID, Fixed(6)]),
        layout(EXTRACT_ELEMENT, &[ID, ID]),
        layout(INSERT_ELEMENT, &[ID, ID, ID]),
    ];
}

pub mod symbols {
    use super::*;

    pub const BLOCK: u32 = 14;
    pub const ENTRY: u32 = 1;
    pub const FUNCTION_ENTRY: u32 = 3;

    pub const ABBREVIATIONS: &[Abbreviation] = &[with_array(ENTRY, &[Variable(8)], BYTE)];
}

pub mod metadata {
    use super::*;

    pub const BLOCK: u32 = 15;
    pub const ATTACHMENT_BLOCK: u32 = 16;
    pub const KIND_BLOCK: u32 = 22;
    pub const STRING: u32 = 1;
    pub const VALUE: u32 = 2;
    pub const NODE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_NODE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED_NODE: u32 = 10;
    pub const ATTACHMENT: u32 = 11;
    pub const STRINGS: u32 = 35;
    pub const GLOBAL_ATTACHMENT: u32 = 36;
    pub const INDEX_OFFSET: u32 = 38;
    pub const INDEX: u32 = 39;

    pub const ABBREVIATIONS: &[Abbreviation] =
        &[with_array(STRING, &[], BYTE), with_array(NAME, &[], BYTE), with_array(KIND, &[ID], BYTE)];
}

pub mod types {
    pub const BLOCK: u32 = 17;
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const DOUBLE: u32 = 4;
    pub const OPAQUE: u32 = 6;
    pub const INTEGER: u32 = 7;
    pub const POINTER: u32 = 8;
    pub const HALF: u32 = 10;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const STRUCT: u32 = 18;
    pub const NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const TOKEN: u32 = 22;
    pub const OPAQUE_POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
    /// The types that no value in OpenCL has.
    pub const FOREIGN: [(u32, &str); 8] = [
        (5, "label"),
        (13, "x86_fp80"),
        (14, "fp128"),
        (15, "ppc_fp128"),
        (16, "metadata"),
        (17, "x86_mmx"),
        (23, "bfloat"),
        (24, "x86_amx"),
    ];
}

pub mod scopes {
    pub const BLOCK: u32 = 26;
    pub const NAME: u32 = 1;
}
