//! The pieces of memory that pointers point into.

use spiracl_ir::{FunctionId, Global, GlobalId, Space};
use spiracl_source::Loc;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// What a null pointer points into.
    pub const NULL: ObjectId = ObjectId(0);
    /// All the memory that device addresses reach.
    pub const DEVICE: ObjectId = ObjectId(1);

    const SPACES: [Space; 5] = [Space::Private, Space::Global, Space::Constant, Space::Local, Space::Generic];
    const FIRST_UNKNOWN: u32 = 2;

    /// Stands for any object of `space` that escapes.
    pub(crate) const fn unknown(space: Space) -> ObjectId {
        ObjectId(ObjectId::FIRST_UNKNOWN + space as u32)
    }

    pub(crate) fn unknown_space(self) -> Option<Space> {
        ObjectId::SPACES.get(self.0.checked_sub(ObjectId::FIRST_UNKNOWN)? as usize).copied()
    }

    /// Whether this is one object of its own, rather than null, device memory or an unknown.
    pub(crate) const fn is_ordinary(self) -> bool {
        self.0 > ObjectId::unknown(Space::Generic).0
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// How an object can be accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// As arrays of any types at once.
    Buffer,
    /// As words, for reading.
    Uniform,
    /// As one array, which work-items share.
    Workgroup,
    /// As one array.
    Private,
    /// As any type, by address.
    Device,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub storage: Storage,
    pub space: Space,
    /// In bytes, unless the host decides.
    pub size: Option<u32>,
    /// For an argument: the index of its kernel.
    pub kernel: Option<usize>,
    /// For a private variable: the function that declares it.
    pub owner: Option<FunctionId>,
    /// It outlives a launch, so a stored pointer to it must mean the same to every kernel, however
    /// that was lowered. It holds global and constant variables alike. At most one object is so.
    pub persistent: bool,
    /// A buffer that has a device address in place of a descriptor. Pointers into it are still offsets,
    /// unless the program could tell: then its storage becomes `Device`.
    pub by_address: bool,
    /// The first bytes of an object that starts with a value. The rest are zero.
    pub bytes: Option<Vec<u8>>,
    pub stored_pointers: Vec<StoredPointer>,
    pub loc: Loc,
}

/// A pointer within an object's first value.
#[derive(Clone, Copy, Debug)]
pub struct StoredPointer {
    pub at: u32,
    pub target: ObjectId,
    pub offset: i64,
}

impl Object {
    pub fn new(storage: Storage, space: Space, size: Option<u32>, loc: Loc) -> Object {
        Object {
            name: String::new(),
            storage,
            space,
            size,
            kernel: None,
            owner: None,
            persistent: false,
            by_address: false,
            bytes: None,
            stored_pointers: Vec::new(),
            loc,
        }
    }

    /// An array of the shader's own, for a variable that is in no buffer.
    pub fn array_for(global: &Global) -> Object {
        let storage = if global.space == Space::Local { Storage::Workgroup } else { Storage::Private };
        Object {
            name: global.name.clone(),
            bytes: (global.space == Space::Constant).then(|| global.bytes.clone()),
            ..Object::new(storage, global.space, Some(global.size), global.loc)
        }
    }

    /// Appends a variable to a buffer that starts with a value, unless it would pass `limit` bytes. Gives its offset.
    pub fn append(&mut self, global: &Global, limit: usize) -> Option<u32> {
        let bytes = self.bytes.get_or_insert_default();
        let offset = bytes.len().next_multiple_of(global.align as usize);
        let end = (offset + global.size.max(1) as usize).next_multiple_of(4);
        (end <= limit).then(|| {
            bytes.resize(offset, 0);
            bytes.extend_from_slice(&global.bytes);
            bytes.resize(end, 0);
            self.size = Some(end as u32);
            offset as u32
        })
    }

    /// Whether a pointer of `space` can point into it.
    pub(crate) fn is_in(&self, space: Space) -> bool {
        let global_and_constant = self.persistent || self.storage == Storage::Device;
        match space {
            Space::Generic => self.space != Space::Constant,
            Space::Constant if global_and_constant => true,
            _ => self.space == space,
        }
    }
}

pub struct Objects(Vec<Object>);

impl Default for Objects {
    /// Only the reserved ones.
    fn default() -> Objects {
        let reserved = Object::new(Storage::Device, Space::Global, None, Loc::NONE);
        Objects(vec![reserved; ObjectId::unknown(Space::Generic).index() + 1])
    }
}

impl Objects {
    pub fn add(&mut self, object: Object) -> ObjectId {
        self.0.push(object);
        ObjectId(self.0.len() as u32 - 1)
    }

    /// Notes the pointers in the first values of `globals`. `home` gives a variable's object and offset, if it is in use.
    pub fn store_pointers(&mut self, globals: &[Global], home: impl Fn(GlobalId) -> Option<(ObjectId, u32)>) {
        for (id, global) in (0..).map(GlobalId).zip(globals) {
            let Some((object, start)) = home(id) else { continue };
            self[object].stored_pointers.extend(global.relocations.iter().filter_map(|relocation| {
                let (target, offset) = home(relocation.target)?;
                let offset = i64::from(offset) + relocation.addend;
                Some(StoredPointer { at: start + relocation.offset, target, offset })
            }));
        }
    }

    /// The object that the analysis knows `id` as.
    pub(crate) fn resolve(&self, id: ObjectId) -> ObjectId {
        if self[id].by_address && self[id].storage == Storage::Device { ObjectId::DEVICE } else { id }
    }

    pub(crate) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        (0..).map(ObjectId).zip(&self.0)
    }
}

impl Index<ObjectId> for Objects {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.0[id.index()]
    }
}

impl IndexMut<ObjectId> for Objects {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.0[id.index()]
    }
}
