//! Picks the variables to split, and cuts each into slots.
//!
//! A slot ends wherever a write begins or ends. Between such cuts it takes the widest type that is
//! accessed there, in this variable or in one that it is copied to or from, so that a pointer or a
//! float stays one on its way through a temporary.

use spiracl_ir::{Function, Op, Type, Value};
use std::ops::Range;

/// A larger variable stays in memory.
pub(crate) const MAX_SIZE: u32 = 2048;

/// A byte of a variable.
#[derive(Clone, Copy)]
pub(super) struct Place {
    object: u32,
    pub offset: u32,
}

impl Place {
    const NONE: Place = Place { object: u32::MAX, offset: 0 };

    pub fn after(self, bytes: u32) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub offset: u32,
    pub ty: Type,
    /// The `Var`.
    pub declared: Value,
}

struct Object {
    declared: Value,
    size: u32,
    stays: bool,
    /// The type of every access, while each is a load or store at offset 0. `VOID` before the first.
    whole: Option<Type>,
    /// The last value stored, and whether another was.
    stored: Value,
    varies: bool,
    has_opaque: bool,
    first_byte: usize,
    slots: Range<usize>,
}

/// What begins at one byte of a variable.
#[derive(Clone, Copy)]
struct Byte {
    is_cut: bool,
    widest: Type,
    narrowest: Type,
}

pub(super) struct Layout {
    pub pointer_bits: u32,
    pub slots: Vec<Slot>,
    objects: Vec<Object>,
    /// Where each instruction points, if into a variable.
    places: Vec<Place>,
}

impl Layout {
    /// `takes` is asked about each variable that can be split, with its type if it has just one.
    pub fn of(
        function: &Function,
        pointer_bits: u32,
        takes: impl Fn(Option<Type>) -> bool,
    ) -> Option<Layout> {
        let first = function.insts().iter().position(|inst| matches!(inst.op, Op::Var { .. }))?;
        let places = vec![Place::NONE; function.insts().len()];
        let mut layout = Layout { pointer_bits, slots: Vec::new(), objects: Vec::new(), places };
        layout.scan(function, first);
        let mut byte_count = 0;
        for object in &mut layout.objects {
            object.stays |= !takes(object.whole)
                || object.whole.is_none() && (object.has_opaque || object.size > MAX_SIZE);
            if !object.stays && object.whole.is_none() {
                object.first_byte = byte_count;
                byte_count += object.size as usize + 1;
            }
        }
        if layout.objects.iter().all(|object| object.stays) {
            return None;
        }
        let bytes = if byte_count > 0 { layout.map_bytes(function, byte_count) } else { Vec::new() };
        layout.cut(&bytes);
        Some(layout)
    }

    /// Where `pointer` points, if into a variable that is split.
    pub fn place(&self, pointer: Value) -> Option<Place> {
        let place = *self.places.get(pointer.index()).filter(|_| !pointer.is_constant())?;
        self.objects.get(place.object as usize).is_some_and(|object| !object.stays).then_some(place)
    }

    pub fn all_slots(&self, place: Place) -> Range<usize> {
        self.objects[place.object as usize].slots.clone()
    }

    /// The slots that `size` bytes at `place` overlap.
    pub fn slots_in(&self, place: Place, size: u32) -> Range<usize> {
        let all = self.all_slots(place);
        if size == 0 || all.len() == 1 {
            return all.start..all.start + usize::from(size != 0);
        }
        let slots = &self.slots[all.clone()];
        let first = slots.partition_point(|slot| slot.offset <= place.offset) - 1;
        let count = slots[first..].iter().take_while(|slot| slot.offset < place.offset + size).count();
        all.start + first..all.start + first + count
    }

    /// The one constant or argument that a handle variable is ever given. It needs no merging,
    /// which matters where a dispatch loop hides that the store comes first.
    pub fn only_value(&self, place: Place) -> Option<Value> {
        let object = &self.objects[place.object as usize];
        (object.whole.is_some_and(Type::is_handle) && !object.varies && object.stored != Value::NONE)
            .then_some(object.stored)
    }

    fn scan(&mut self, function: &Function, first: usize) {
        for (at, inst) in (first..).map(Value::inst).zip(&function.insts()[first..]) {
            let operands = function.operands(inst);
            match (inst.op, operands) {
                (Op::Var { size, .. }, _) => {
                    self.places[at.index()] = Place { object: self.objects.len() as u32, offset: 0 };
                    self.objects.push(Object {
                        declared: at,
                        size,
                        stays: false,
                        whole: Some(Type::VOID),
                        stored: Value::NONE,
                        varies: false,
                        has_opaque: false,
                        first_byte: 0,
                        slots: 0..0,
                    });
                }
                (Op::PtrAdd { .. } | Op::Alias, &[base, ..]) => {
                    let Some(place) = self.place(base) else { continue };
                    let (from, bytes) = function.base_and_offset(at);
                    match u32::try_from(bytes.wrapping_add(place.offset.into())) {
                        Ok(offset) if from == base || inst.op == Op::Alias => {
                            self.places[at.index()] = Place { offset, ..place };
                        }
                        _ => self.escape(base),
                    }
                }
                (Op::Load(access), &[pointer]) if !access.volatile => self.access(pointer, Ok(inst.ty)),
                (Op::Store(access), &[pointer, value]) if !access.volatile => {
                    self.escape(value);
                    self.access(pointer, Ok(function.ty(value)));
                    if let Some(place) = self.place(pointer) {
                        let object = &mut self.objects[place.object as usize];
                        let is_fixed = value.is_constant() || value.index() < function.params.len();
                        object.varies |= !is_fixed || ![Value::NONE, value].contains(&object.stored);
                        object.stored = value;
                    }
                }
                (Op::Copy { size, access } | Op::Zero { size, access }, _) if !access.volatile => {
                    operands.iter().for_each(|&pointer| self.access(pointer, Err(size)));
                }
                _ => operands.iter().for_each(|&operand| self.escape(operand)),
            }
        }
    }

    fn escape(&mut self, value: Value) {
        if let Some(place) = self.place(value) {
            self.objects[place.object as usize].stays = true;
        }
    }

    /// Notes an access of a type, or else of so many bytes.
    fn access(&mut self, pointer: Value, extent: Result<Type, u32>) {
        let Some(place) = self.place(pointer) else { return };
        let object = &mut self.objects[place.object as usize];
        let size = extent.map_or_else(|size| size, |ty| ty.size(self.pointer_bits));
        let is_opaque = extent.is_ok_and(|ty| !ty.is_int() && !ty.is_float() && !ty.is_pointer());
        object.has_opaque |= is_opaque;
        object.stays |= place.offset.saturating_add(size) > object.size && !is_opaque;
        let agrees = |ty: &Type| place.offset == 0 && [Some(Type::VOID), Some(*ty)].contains(&object.whole);
        object.whole = extent.ok().filter(agrees);
    }

    /// Where the byte that `pointer` points to is in the map, if its variable has several slots.
    fn byte(&self, pointer: Value) -> Option<usize> {
        let place = self.place(pointer)?;
        let object = &self.objects[place.object as usize];
        object.whole.is_none().then_some(object.first_byte + place.offset as usize)
    }

    fn map_bytes(&self, function: &Function, count: usize) -> Vec<Byte> {
        let mut bytes = vec![Byte { is_cut: false, widest: Type::VOID, narrowest: Type::VOID }; count];
        let size_of = |ty: Type| ty.size(self.pointer_bits) as usize;
        let offer = |byte: &mut Byte, ty: Type| {
            if ty != Type::VOID && (byte.widest == Type::VOID || size_of(ty) > size_of(byte.widest)) {
                byte.widest = ty;
            }
            if ty != Type::VOID && (byte.narrowest == Type::VOID || size_of(ty) < size_of(byte.narrowest)) {
                byte.narrowest = ty;
            }
        };
        let mut copies = Vec::new();
        for inst in function.insts() {
            let operands = function.operands(inst);
            match inst.op {
                Op::Load(_) | Op::Store(_) => {
                    let Some(start) = self.byte(operands[0]) else { continue };
                    let ty = operands.get(1).map_or(inst.ty, |&value| function.ty(value));
                    offer(&mut bytes[start], ty);
                    for lane in bytes[start..start + size_of(ty)].iter_mut().step_by(size_of(ty.element())) {
                        offer(lane, ty.element());
                    }
                    bytes[start].is_cut |= operands.len() == 2;
                    bytes[start + size_of(ty)].is_cut |= operands.len() == 2;
                }
                Op::Copy { size, .. } | Op::Zero { size, .. } => {
                    for start in operands.iter().filter_map(|&pointer| self.byte(pointer)) {
                        (bytes[start].is_cut, bytes[start + size as usize].is_cut) = (true, true);
                    }
                    if let &[to, from] = operands {
                        copies.extend(self.byte(to).zip(self.byte(from)).map(|(to, from)| (to, from, size)));
                    }
                }
                _ => {}
            }
        }
        let backwards = copies.iter().rev().map(|&(to, from, size)| (from, to, size));
        for (to, from, size) in copies.iter().copied().chain(backwards) {
            for offset in 0..size as usize {
                let Byte { widest, narrowest, .. } = bytes[from + offset];
                offer(&mut bytes[to + offset], widest);
                offer(&mut bytes[to + offset], narrowest);
            }
        }
        bytes
    }

    fn cut(&mut self, bytes: &[Byte]) {
        for object in self.objects.iter_mut().filter(|object| !object.stays) {
            let (first, declared) = (self.slots.len(), object.declared);
            if let Some(ty) = object.whole {
                self.slots.push(Slot { offset: 0, ty, declared });
            } else {
                let mut offset = 0;
                while offset < object.size {
                    let rest = &bytes[object.first_byte..][offset as usize..object.size as usize];
                    let ty = slot_type(rest, offset, self.pointer_bits);
                    self.slots.push(Slot { offset, ty, declared });
                    offset += ty.size(self.pointer_bits);
                }
            }
            object.slots = first..self.slots.len();
        }
    }
}

/// The type of the slot at the start of `bytes`, which is `offset` into its variable.
fn slot_type(bytes: &[Byte], offset: u32, pointer_bits: u32) -> Type {
    let inside = |ty: Type| bytes.get(1..ty.size(pointer_bits) as usize);
    let is_uncut =
        |&ty: &Type| ty != Type::VOID && inside(ty).is_some_and(|rest| rest.iter().all(|byte| !byte.is_cut));
    let is_filler = |ty: &Type| {
        let is_untyped = |rest: &[Byte]| rest.iter().all(|byte| byte.widest == Type::VOID);
        offset.is_multiple_of(ty.size(pointer_bits)) && is_uncut(ty) && inside(*ty).is_some_and(is_untyped)
    };
    let Byte { widest, narrowest, .. } = bytes[0];
    let accessed = [widest, widest.element(), narrowest].into_iter().find(is_uncut);
    accessed.or_else(|| [Type::I32, Type::I16].into_iter().find(is_filler)).unwrap_or(Type::I8)
}
