//! The blocks that list types, attributes, constants and metadata.

use rustc_hash::FxHashMap;

use super::{Writer, codes, signed};
use crate::model::{Attribute, Constant, ConstantKind, Metadata, Type};

impl Writer<'_> {
    pub(super) fn types(&mut self) {
        use codes::types::*;
        let types = self.module.types.items();
        self.stream.enter(BLOCK, &[]);
        self.stream.record(COUNT, &[types.len() as u64]);
        for ty in types {
            if let Type::Struct { name: Some(name), .. } | Type::Target { name, .. } = ty {
                self.add(name.bytes()).emit(NAME);
            }
            match ty {
                Type::Void => self.emit(VOID),
                Type::Half => self.emit(HALF),
                Type::Float => self.emit(FLOAT),
                Type::Double => self.emit(DOUBLE),
                Type::Int(bits) => self.add([*bits]).emit(INTEGER),
                Type::Pointer { to: Some(to), space } => self.add([to.0, *space]).emit(POINTER),
                Type::Pointer { to: None, space } => self.add([*space]).emit(OPAQUE_POINTER),
                Type::Vector { element, lanes } => self.add([*lanes, element.0]).emit(VECTOR),
                Type::Array { element, length } => self.add([*length, element.0.into()]).emit(ARRAY),
                Type::Struct { name, fields, packed } => {
                    self.add([*packed]).add(fields.iter().map(|field| field.0));
                    self.emit(if name.is_some() { NAMED_STRUCT } else { STRUCT });
                }
                Type::Function { result, params, variadic } => {
                    self.add([*variadic])
                        .add([result.0])
                        .add(params.iter().map(|param| param.0))
                        .emit(FUNCTION);
                }
                Type::Target { types, numbers, .. } => {
                    self.add([types.len() as u64]).add(types.iter().map(|ty| ty.0));
                    self.add(numbers.iter().copied()).emit(TARGET);
                }
            }
        }
        self.stream.leave();
    }

    /// A group is the attributes of one slot: the function, its result or a parameter. A list names groups.
    pub(super) fn attributes(&mut self) {
        use codes::attributes::*;
        let all = self.module.attributes.items();
        if all.is_empty() {
            return;
        }
        let mut groups = FxHashMap::default();
        let mut lists = Vec::new();
        self.stream.enter(GROUP_BLOCK, &[]);
        for attributes in all {
            let slots = [(u32::MAX, &attributes.function), (0, &attributes.result)];
            let slots = slots.into_iter().chain((1..).zip(&attributes.params));
            let list = slots.filter(|(_, group)| !group.is_empty()).map(|(slot, group)| {
                let next = groups.len() as u32 + 1;
                *groups.entry((slot, group)).or_insert_with(|| {
                    self.add([next, slot]);
                    group.iter().for_each(|attribute| self.attribute(attribute));
                    self.emit(GROUP);
                    next
                })
            });
            lists.push(list.collect::<Vec<_>>());
        }
        self.stream.leave();
        self.stream.enter(LIST_BLOCK, &[]);
        lists.into_iter().for_each(|list| self.add(list).emit(LIST));
        self.stream.leave();
    }

    /// A form, a key, and the value that the form calls for.
    fn attribute(&mut self, attribute: &Attribute) {
        match attribute {
            Attribute::Flag(flag) => self.add([0, flag.code()]),
            Attribute::Align(align) => self.add([1, 1, *align]),
            Attribute::ByValue(ty) => self.add([6, 3, ty.0]),
            Attribute::ByReference(ty) => self.add([6, 69, ty.0]),
            Attribute::Text(key, value) => {
                self.add([4u8]).add(key.bytes().chain([0])).add(value.bytes().chain([0]))
            }
        };
    }

    pub(super) fn constants(&mut self) {
        use codes::constant::*;
        let module = self.module;
        let mut current = None;
        self.stream.enter(BLOCK, ABBREVIATIONS);
        for Constant { ty, kind } in module.constants.items() {
            if matches!(kind, ConstantKind::Global(_) | ConstantKind::Function(_)) {
                continue;
            }
            if current.replace(*ty) != Some(*ty) {
                self.add([ty.0]).emit(SET_TYPE);
            }
            match kind {
                ConstantKind::Global(_) | ConstantKind::Function(_) => {}
                ConstantKind::Expression(..) => panic!("only a module that was read has expressions"),
                ConstantKind::Null => self.emit(NULL),
                ConstantKind::Undef => self.emit(UNDEF),
                ConstantKind::Poison => self.emit(POISON),
                ConstantKind::Bits(bits) => match module.types[*ty] {
                    Type::Int(width) => {
                        let unused = 64u32.saturating_sub(width);
                        self.add([signed((bits << unused) as i64 >> unused)]).emit(INTEGER);
                    }
                    _ => self.add([*bits]).emit(FLOAT),
                },
                ConstantKind::Bytes(bytes) => self.add(bytes.iter().copied()).emit(STRING),
                ConstantKind::Elements(elements) => self.stream.record(DATA, elements),
                ConstantKind::Aggregate(members) => {
                    self.operands.extend(members.iter().map(|id| u64::from(self.constants[id.index()])));
                    self.emit(AGGREGATE);
                }
                ConstantKind::Cast(op, id) => {
                    let operand = [module.constants[*id].ty.0, self.constant_number(*id)];
                    self.add([op.code()]).add(operand).emit(CAST);
                }
                ConstantKind::ElementPointer { source, in_bounds, operands } => {
                    self.add([source.0]);
                    for &id in operands {
                        self.add([module.constants[id].ty.0, self.constant_number(id)]);
                    }
                    self.emit(if *in_bounds { ELEMENT_POINTER_IN_BOUNDS } else { ELEMENT_POINTER });
                }
            }
        }
        self.stream.leave();
    }

    pub(super) fn metadata(&mut self) {
        use codes::metadata::*;
        let module = self.module;
        self.stream.enter(BLOCK, ABBREVIATIONS);
        for item in module.metadata.items() {
            match item {
                Metadata::String(text) => self.add(text.iter().copied()).emit(STRING),
                Metadata::Constant(id) => {
                    self.add([module.constants[*id].ty.0, self.constant_number(*id)]).emit(VALUE);
                }
                Metadata::Node { distinct, operands } => {
                    self.add(operands.iter().map(|operand| operand.map_or(0, |id| id.0 + 1)));
                    self.emit(if *distinct { DISTINCT_NODE } else { NODE });
                }
            }
        }
        for (name, nodes) in &module.named_metadata {
            self.add(name.bytes()).emit(NAME);
            self.add(nodes.iter().map(|node| node.0)).emit(NAMED_NODE);
        }
        for function in &module.functions {
            let on_insts = function.body.attachments().iter().map(|(_, attachment)| attachment);
            for (kind, _) in function.attachments.iter().chain(on_insts) {
                let next = self.kinds.len() as u64;
                if !self.kinds.contains_key(&**kind) {
                    self.kinds.insert(kind, next);
                    self.add([next]).add(kind.bytes()).emit(KIND);
                }
            }
        }
        self.stream.leave();
    }
}
