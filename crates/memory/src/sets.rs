//! Interned sets of objects.

use crate::ObjectId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Growing a set one object at a time costs the square of this.
pub(crate) const MAX_MEMBERS: usize = 1024;

pub(crate) type Members = SmallVec<[ObjectId; 4]>;

/// A set of one object has that object's number, so the common case needs no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Set(u32);

impl Set {
    const SEVERAL: u32 = 1 << 31;
    /// For an undefined pointer, and for a value that is no pointer.
    pub const EMPTY: Set = Set(u32::MAX);

    pub const fn of(object: ObjectId) -> Set {
        Set(object.0)
    }

    pub fn only(self) -> Option<ObjectId> {
        (self.0 & Set::SEVERAL == 0).then_some(ObjectId(self.0))
    }
}

#[derive(Default)]
pub(crate) struct Sets {
    lists: Vec<Members>,
    ids: FxHashMap<Members, Set>,
    /// An object that a set had no room for. The sets are then wrong.
    pub excess: Option<ObjectId>,
}

impl Sets {
    /// In order of their numbers.
    pub fn members(&self, set: Set) -> impl Iterator<Item = ObjectId> {
        let several = self.lists.get((set.0 ^ Set::SEVERAL) as usize).map_or(&[][..], |list| list);
        set.only().into_iter().chain(several.iter().copied())
    }

    /// The objects that share a set with another.
    pub fn mixed(&self) -> impl Iterator<Item = ObjectId> {
        self.lists.iter().flatten().copied()
    }

    pub fn has_unknown(&self, set: Set) -> bool {
        self.reserved_members(set).any(|object| object.unknown_space().is_some())
    }

    /// Whether pointers into the set are whole integers, since offsets and tags cannot describe them.
    pub fn is_encoded(&self, set: Set) -> bool {
        self.reserved_members(set).any(|object| object != ObjectId::NULL)
    }

    fn reserved_members(&self, set: Set) -> impl Iterator<Item = ObjectId> {
        self.members(set).take_while(|object| !object.is_ordinary())
    }

    pub fn intern(&mut self, mut members: Members) -> Set {
        members.sort_unstable();
        members.dedup();
        self.excess = self.excess.or(members.get(MAX_MEMBERS).copied());
        match members[..] {
            [] => Set::EMPTY,
            [only] => Set::of(only),
            _ => *self.ids.entry(members).or_insert_with_key(|members| {
                self.lists.push(members.clone());
                Set((self.lists.len() as u32 - 1) | Set::SEVERAL)
            }),
        }
    }

    pub fn union(&mut self, a: Set, b: Set) -> Set {
        match (a, b) {
            (Set::EMPTY, set) | (set, Set::EMPTY) => set,
            _ if a == b || self.excess.is_some() => a,
            _ => self.intern(self.members(a).chain(self.members(b)).collect()),
        }
    }
}
