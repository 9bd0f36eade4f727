//! The OpenCL C source of builtins that have no instruction.
//!
//! The build script splits `library/**/*.cl` into top-level items and indexes them by name, so a
//! compile reads only the items that it reaches.

use crate::Family;

/// One top-level declaration: a function, a table, an enum or a typedef.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Item {
    /// Ranges of `TEXT`, rather than pointers, which the loader would have to relocate.
    name: (u32, u32),
    text: (u32, u32),
    /// Whether it is a template over `gentype`.
    pub generic: bool,
}

static TEXT: &str = include_str!(concat!(env!("OUT_DIR"), "/library.cl"));
/// Sorted by name.
static ITEMS: &[Item] = &include!(concat!(env!("OUT_DIR"), "/library.rs"));

impl Item {
    /// Its source, with no comments.
    pub fn text(&self) -> &'static str {
        &TEXT[self.text.0 as usize..self.text.1 as usize]
    }

    fn name(&self) -> &'static str {
        &TEXT[self.name.0 as usize..self.name.1 as usize]
    }
}

/// The items that declare `name`: several for an overloaded function, none for an unknown name.
pub fn items(name: &str) -> &'static [Item] {
    let rest = &ITEMS[ITEMS.partition_point(|item| item.name() < name)..];
    &rest[..rest.iter().take_while(|item| item.name() == name).count()]
}

/// Like [`crate::lookup`], with the builtins that are hidden from users' code: the library's hardware
/// primitives, and the names internal to AMD's device library.
pub fn lookup(name: &str) -> Option<Family> {
    Family::named(name, true)
}
