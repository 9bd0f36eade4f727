//! The sections of a SPIR-V module, with its types and constants each written once.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{RawInstruction, Scalar, Type};
use spirv::{AddressingModel, Capability, Decoration, MemoryModel, Op, StorageClass};

pub type Id = u32;
pub type Words = SmallVec<[u32; 8]>;

/// A run of instructions.
#[derive(Default)]
pub struct Section(pub Vec<u32>);

impl Section {
    pub fn push(&mut self, op: Op, operands: &[u32]) {
        self.push_parts(op as u32, operands, &[]);
    }

    pub fn push_parts(&mut self, opcode: u32, first: &[u32], rest: &[u32]) {
        self.0.push(((1 + first.len() + rest.len()) as u32) << 16 | opcode);
        self.0.extend_from_slice(first);
        self.0.extend_from_slice(rest);
    }

    pub fn push_text(&mut self, op: Op, before: &[u32], text: &[u8], after: &[u32]) {
        let length = text.len() / 4 + 1;
        self.0.push(((1 + before.len() + length + after.len()) as u32) << 16 | op as u32);
        self.0.extend_from_slice(before);
        self.0.extend((0..length).map(|word| pack(text, 4 * word, 4) as u32));
        self.0.extend_from_slice(after);
    }
}

/// The little-endian number in `size` bytes at `offset`. Bytes past the end are zero.
pub fn pack(bytes: &[u8], offset: usize, size: usize) -> u64 {
    bytes.iter().skip(offset).take(size).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

#[derive(Default)]
pub struct Writer {
    last_id: Id,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<String>,
    pub imports: Vec<(String, Id)>,
    pub strings: Section,
    pub names: Section,
    pub decorations: Section,
    pub globals: Section,
    /// The functions.
    pub code: Section,
    /// By scalar and number of lanes.
    value_types: [[Id; 16]; 9],
    scalars: FxHashMap<(Id, u64), Id>,
    /// Other types and constants, by opcode and operands.
    declared: FxHashMap<Words, Id>,
    texts: FxHashMap<Vec<u8>, Id>,
}

impl Writer {
    /// With room for `words` of code.
    pub fn with_capacity(words: usize) -> Writer {
        Writer { code: Section(Vec::with_capacity(words)), ..Writer::default() }
    }

    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn bound(&self) -> u32 {
        self.last_id + 1
    }

    pub fn require(&mut self, capability: Capability) {
        self.require_number(capability as u32);
    }

    fn require_number(&mut self, capability: u32) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn extension(&mut self, name: &str) {
        if !self.extensions.iter().any(|known| known == name) {
            self.extensions.push(name.into());
        }
    }

    pub fn import(&mut self, name: &str) -> Id {
        if let Some(&(_, id)) = self.imports.iter().find(|(known, _)| known == name) {
            return id;
        }
        let id = self.id();
        self.imports.push((name.into(), id));
        id
    }

    pub fn string(&mut self, text: &[u8]) -> Id {
        if let Some(&id) = self.texts.get(text) {
            return id;
        }
        let id = self.id();
        self.strings.push_text(Op::String, &[id], text, &[]);
        self.texts.insert(text.into(), id);
        id
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push_parts(Op::Decorate as u32, &[target, decoration as u32], operands);
    }

    pub fn decorate_member(&mut self, target: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        self.decorations.push_parts(
            Op::MemberDecorate as u32,
            &[target, member, decoration as u32],
            operands,
        );
    }

    /// A type that no other shares, so that it can be decorated.
    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push_parts(op as u32, &[id], operands);
        id
    }

    /// A constant or a variable that no other shares.
    pub fn new_value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.push_parts(op as u32, &[ty, id], operands);
        id
    }

    /// What `declare` gave the first time for this opcode and these words.
    pub fn once(&mut self, op: Op, words: &[u32], declare: impl FnOnce(&mut Writer) -> Id) -> Id {
        let key: Words = [op as u32].into_iter().chain(words.iter().copied()).collect();
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = declare(self);
        self.declared.insert(key, id);
        id
    }

    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.once(op, operands, |writer| writer.new_type(op, operands))
    }

    /// `words` begins with the type.
    pub fn shared_value(&mut self, op: Op, words: &[u32]) -> Id {
        self.once(op, words, |writer| writer.new_value(op, words[0], &words[1..]))
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.shared_type(Op::TypePointer, &[class as u32, pointee])
    }

    /// Void, a boolean, a number or a vector. Every integer is unsigned.
    pub fn ty(&mut self, ty: Type) -> Id {
        let (row, op, operands, capability): (usize, Op, &[u32], _) = match ty.scalar {
            Scalar::Bool => (1, Op::TypeBool, &[], None),
            Scalar::I8 => (2, Op::TypeInt, &[8, 0], Some(Capability::Int8)),
            Scalar::I16 => (3, Op::TypeInt, &[16, 0], Some(Capability::Int16)),
            Scalar::I32 => (4, Op::TypeInt, &[32, 0], None),
            Scalar::I64 => (5, Op::TypeInt, &[64, 0], Some(Capability::Int64)),
            Scalar::F16 => (6, Op::TypeFloat, &[16], Some(Capability::Float16)),
            Scalar::F32 => (7, Op::TypeFloat, &[32], None),
            Scalar::F64 => (8, Op::TypeFloat, &[64], Some(Capability::Float64)),
            _ => (0, Op::TypeVoid, &[], None),
        };
        let column = usize::from(ty.lanes - 1);
        if self.value_types[row][column] == 0 {
            self.value_types[row][column] = if ty.is_vector() {
                if ty.lanes > 4 {
                    self.require(Capability::Vector16);
                }
                let element = self.ty(ty.element());
                self.new_type(Op::TypeVector, &[element, ty.lanes.into()])
            } else {
                capability.into_iter().for_each(|capability| self.require(capability));
                self.new_type(op, operands)
            };
        }
        self.value_types[row][column]
    }

    pub fn u32(&mut self, value: u32) -> Id {
        self.splat(Type::I32, value.into())
    }

    pub fn splat(&mut self, ty: Type, bits: u64) -> Id {
        if ty.is_vector() {
            return self.lanes(ty, std::iter::repeat_n(bits, ty.lanes.into()));
        }
        let type_id = self.ty(ty);
        if let Some(&id) = self.scalars.get(&(type_id, bits)) {
            return id;
        }
        let words = [bits as u32, (bits >> 32) as u32];
        let id = match ty.lane_bits() {
            1 => self.new_value(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, type_id, &[]),
            64 => self.new_value(Op::Constant, type_id, &words),
            _ => self.new_value(Op::Constant, type_id, &words[..1]),
        };
        self.scalars.insert((type_id, bits), id);
        id
    }

    pub fn lanes(&mut self, ty: Type, bits: impl Iterator<Item = u64>) -> Id {
        let mut words = Words::from_slice(&[self.ty(ty)]);
        words.extend(bits.map(|bits| self.splat(ty.element(), bits)));
        if ty.is_vector() { self.shared_value(Op::ConstantComposite, &words) } else { words[1] }
    }

    /// Adds an instruction that has a result to the code.
    pub fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push_parts(op as u32, &[ty, id], operands);
        id
    }

    /// Adds `raw` to the code, and what it needs to the module. Gives its value of type `ty`, or 0 if it has none.
    pub fn raw(&mut self, raw: &RawInstruction, ty: Id, mut operands: Words) -> Id {
        raw.capabilities.iter().for_each(|&capability| self.require_number(capability));
        raw.extensions.iter().for_each(|name| self.extension(name));
        let opcode = match &raw.set {
            Some(set) => {
                operands.insert_from_slice(0, &[self.import(set), raw.opcode]);
                Op::ExtInst as u32
            }
            None if ty == self.ty(Type::VOID) => {
                self.code.push_parts(raw.opcode, &operands, &[]);
                return 0;
            }
            None => raw.opcode,
        };
        let whole = if raw.member.is_some() { self.shared_type(Op::TypeStruct, &[ty, ty]) } else { ty };
        let id = self.id();
        self.code.push_parts(opcode, &[whole, id], &operands);
        raw.member.map_or(id, |member| self.value(Op::CompositeExtract, ty, &[id, member]))
    }

    /// The whole module. `entry_points` holds the execution modes too.
    pub fn assemble(
        &self,
        version: u32,
        model: (AddressingModel, MemoryModel),
        entry_points: &Section,
    ) -> Vec<u32> {
        let mut header = Section(vec![spirv::MAGIC_NUMBER, version, 0, self.bound(), 0]);
        self.capabilities.iter().for_each(|&capability| header.push(Op::Capability, &[capability]));
        self.extensions.iter().for_each(|name| header.push_text(Op::Extension, &[], name.as_bytes(), &[]));
        self.imports
            .iter()
            .for_each(|(name, id)| header.push_text(Op::ExtInstImport, &[*id], name.as_bytes(), &[]));
        header.push(Op::MemoryModel, &[model.0 as u32, model.1 as u32]);
        let sections =
            [&header, entry_points, &self.strings, &self.names, &self.decorations, &self.globals, &self.code];
        sections.map(|section| &section.0[..]).concat()
    }
}
