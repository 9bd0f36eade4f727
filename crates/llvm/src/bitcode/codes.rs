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
    pub const SOURCE_NAME: u32 = 16;
}

pub mod attributes {
    pub const LIST_BLOCK: u32 = 9;
    pub const GROUP_BLOCK: u32 = 10;
    pub const LIST: u32 = 2;
    pub const GROUP: u32 = 3;
}

pub mod constant {
    use super::*;

    pub const BLOCK: u32 = 11;
    pub const SET_TYPE: u32 = 1;
    pub const NULL: u32 = 2;
    pub const UNDEF: u32 = 3;
    pub const INTEGER: u32 = 4;
    pub const FLOAT: u32 = 6;
    pub const AGGREGATE: u32 = 7;
    pub const STRING: u32 = 8;
    pub const CAST: u32 = 11;
    pub const ELEMENT_POINTER: u32 = 12;
    pub const ELEMENT_POINTER_IN_BOUNDS: u32 = 20;
    pub const DATA: u32 = 22;
    pub const POISON: u32 = 26;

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

    pub const ABBREVIATIONS: &[Abbreviation] = &[with_array(ENTRY, &[Variable(8)], BYTE)];
}

pub mod metadata {
    use super::*;

    pub const BLOCK: u32 = 15;
    pub const ATTACHMENT_BLOCK: u32 = 16;
    pub const STRING: u32 = 1;
    pub const VALUE: u32 = 2;
    pub const NODE: u32 = 3;
    pub const NAME: u32 = 4;
    pub const DISTINCT_NODE: u32 = 5;
    pub const KIND: u32 = 6;
    pub const NAMED_NODE: u32 = 10;
    pub const ATTACHMENT: u32 = 11;

    pub const ABBREVIATIONS: &[Abbreviation] =
        &[with_array(STRING, &[], BYTE), with_array(NAME, &[], BYTE), with_array(KIND, &[ID], BYTE)];
}

pub mod types {
    pub const BLOCK: u32 = 17;
    pub const COUNT: u32 = 1;
    pub const VOID: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const DOUBLE: u32 = 4;
    pub const INTEGER: u32 = 7;
    pub const POINTER: u32 = 8;
    pub const HALF: u32 = 10;
    pub const ARRAY: u32 = 11;
    pub const VECTOR: u32 = 12;
    pub const STRUCT: u32 = 18;
    pub const NAME: u32 = 19;
    pub const NAMED_STRUCT: u32 = 20;
    pub const FUNCTION: u32 = 21;
    pub const OPAQUE_POINTER: u32 = 25;
    pub const TARGET: u32 = 26;
}

pub mod scopes {
    pub const BLOCK: u32 = 26;
    pub const NAME: u32 = 1;
}
