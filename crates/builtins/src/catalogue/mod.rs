//! The rows, gathered into one table and hashed by name at compile time.

mod atomics;
mod groups;
mod images;
mod math;
mod memory;
mod notation;
mod numeric;
mod row;

pub(crate) use row::Row;

use crate::Class;

const SECTIONS: &[(Class, &[Row])] = &[
    (Class::WorkItem, groups::WORK_ITEM),
    (Class::Synchronization, groups::SYNCHRONIZATION),
    (Class::Math, math::MATH),
    (Class::Integer, numeric::INTEGER),
    (Class::Common, numeric::COMMON),
    (Class::Geometric, numeric::GEOMETRIC),
    (Class::Relational, numeric::RELATIONAL),
    (Class::Conversion, numeric::CONVERSION),
    (Class::Shuffle, numeric::SHUFFLE),
    (Class::VectorData, memory::VECTOR_DATA),
    (Class::AsyncCopy, memory::ASYNC_COPY),
    (Class::AddressSpace, memory::ADDRESS_SPACE),
    (Class::Printf, memory::PRINTF),
    (Class::Atomic, atomics::ATOMIC),
    (Class::Image, images::IMAGE),
    (Class::WorkGroup, groups::WORK_GROUP),
    (Class::SubGroup, groups::SUB_GROUP),
    (Class::Pipe, memory::PIPE),
    (Class::Enqueue, memory::ENQUEUE),
    (Class::Clock, groups::CLOCK),
];

const COUNT: usize = {
    let (mut count, mut section) = (0, 0);
    while section < SECTIONS.len() {
        count += SECTIONS[section].1.len();
        section += 1;
    }
    count
};

const SLOTS: usize = 1024;
const NO_ROW: u16 = u16::MAX;

struct Table {
    /// The first row of each name, by open addressing.
    slots: [u16; SLOTS],
    /// For each row, the next of the same name.
    next: [u16; COUNT],
    rows: [Row; COUNT],
}

static TABLE: Table = {
    let mut table = Table { slots: [NO_ROW; SLOTS], next: [NO_ROW; COUNT], rows: [SECTIONS[0].1[0]; COUNT] };
    // Going backwards and pushing on the front of each name's list keeps the lists in written order.
    let (mut index, mut section) = (COUNT, SECTIONS.len());
    while section > 0 {
        section -= 1;
        let (class, mut rows) = SECTIONS[section];
        while let [rest @ .., row] = rows {
            index -= 1;
            table.rows[index] = Row { class, ..*row };
            let slot = table.slot_of(row.name_bytes());
            table.next[index] = table.slots[slot];
            table.slots[slot] = index as u16;
            rows = rest;
        }
    }
    table
};

impl Table {
    /// The slot that holds `name`, or the empty one where it belongs.
    const fn slot_of(&self, name: &[u8]) -> usize {
        let (mut hash, mut index) = (0u32, 0);
        while index < name.len() {
            hash = (hash ^ name[index] as u32).wrapping_mul(0x9e37_79b1);
            index += 1;
        }
        let mut slot = (hash >> (32 - SLOTS.ilog2())) as usize;
        while self.slots[slot] != NO_ROW && !self.rows[self.slots[slot] as usize].is_named(name) {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}

/// The first row with this name.
pub(crate) fn find(name: &str) -> Option<u16> {
    Some(TABLE.slots[TABLE.slot_of(name.as_bytes())]).filter(|&row| row != NO_ROW)
}

pub(crate) fn row_at(index: u16) -> &'static Row {
    &TABLE.rows[index as usize]
}

/// The first row of every name, in written order.
pub(crate) fn first_rows() -> impl Iterator<Item = u16> {
    (0..COUNT as u16).filter(|&index| find(row_at(index).name()) == Some(index))
}

/// The row `first` and the later ones of its name.
pub(crate) fn rows_named_like(first: u16) -> impl Iterator<Item = (u16, &'static Row)> {
    let next = |&index: &u16| Some(TABLE.next[index as usize]).filter(|&next| next != NO_ROW);
    std::iter::successors(Some(first), next).map(|index| (index, row_at(index)))
}
