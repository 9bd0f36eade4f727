//! Ids, and tables that hold each item once.

use std::hash::Hash;
use std::ops::Index;

use rustc_hash::FxHashMap;

macro_rules! ids {
    ($($id:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<u32> for $id {
            fn from(index: u32) -> Self {
                Self(index)
            }
        }

        impl<T> Index<$id> for Table<$id, T> {
            type Output = T;

            fn index(&self, id: $id) -> &T {
                &self.items[id.index()]
            }
        }
    )*};
}

ids!(TypeId ConstantId AttributesId MetadataId ScopeId GlobalId FunctionId);

#[derive(Clone, Debug)]
pub struct Table<Id, T> {
    items: Vec<T>,
    ids: FxHashMap<T, Id>,
}

impl<Id, T> Default for Table<Id, T> {
    fn default() -> Self {
        Self { items: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<Id: Copy + From<u32>, T: Clone + Eq + Hash> Table<Id, T> {
    /// The id of `item`, which is added unless the table has its equal.
    pub fn intern(&mut self, item: T) -> Id {
        *self.ids.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            Id::from(self.items.len() as u32 - 1)
        })
    }

    pub fn find(&self, item: &T) -> Option<Id> {
        self.ids.get(item).copied()
    }

    /// Every item, in the order of the ids.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}
