//! Describes kernels to the host: their arguments as the source has them, and their attributes.

use super::{Source, ir_space};
use crate::tree::Function;
use crate::types::{CONST, Kind, Parameter, RESTRICT, RecordId, Type, VOLATILE, Written};
use rustc_hash::FxHashMap;
use spiracl_builtins::Space;
use spiracl_ir::{self as ir, ArgumentKind, Field, Kernel, KernelArgument, SourceType};
use spiracl_preprocessor::Symbol;
use std::sync::Arc;

pub struct Describer<'a> {
    source: Source<'a>,
    /// Shared, since a record may hold another many times over.
    records: FxHashMap<RecordId, SourceType>,
}

impl<'a> Describer<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Describer { source, records: FxHashMap::default() }
    }

    /// Gives nothing for a function that is not a kernel.
    pub fn describe(&mut self, function: &Function, id: ir::FunctionId) -> Option<Kernel> {
        let attributes = function.kernel.as_ref()?;
        let parameters = &self.source.types.signature(function.signature).parameters;
        Some(Kernel {
            name: self.source.names.resolve(function.name).into(),
            function: id,
            arguments: parameters.iter().map(|parameter| self.argument(parameter)).collect(),
            required_group_size: attributes.required_group_size,
            group_size_hint: attributes.group_size_hint,
            required_subgroup_size: attributes.required_subgroup_size,
            vector_type_hint: attributes.vector_type_hint.map(|ty| (self.source.ir_type(ty), ty.is_signed())),
            attributes: attributes.spellings.join(" "),
        })
    }

    fn argument(&mut self, &Parameter { name, ty, loc, written, .. }: &Parameter) -> KernelArgument {
        let types = self.source.types;
        let pointee = types.pointee(ty);
        KernelArgument {
            name: self.source.names.resolve(name).into(),
            type_name: self.type_name(ty, written),
            base_type_name: self.base_type_name(ty),
            kind: match types.kind(ty) {
                Kind::Pointer(to) => {
                    ArgumentKind::Pointer(ir_space(to), types.is_complete(to).then(|| self.layout(to)))
                }
                Kind::Image(image) => ArgumentKind::Image(image),
                Kind::Sampler => ArgumentKind::Sampler,
                Kind::Pipe(_, packet) => ArgumentKind::Pipe(self.layout(packet)),
                _ => ArgumentKind::Data(self.layout(ty)),
            },
            is_const: pointee.is_some_and(|to| to.has(CONST) || to.space() == Some(Space::Constant)),
            is_volatile: pointee.is_some_and(|to| to.has(VOLATILE)),
            is_restrict: ty.has(RESTRICT),
            has_signless_texels: false,
            loc,
        }
    }

    /// The type as it was spelt, without qualifiers.
    fn type_name(&self, ty: Type, written: Written) -> String {
        let Source { types, names, .. } = self.source;
        match (types.kind(ty), written) {
            (Kind::Pointer(to), _) => self.type_name(to, written) + "*",
            (Kind::Pipe(_, packet), _) => self.type_name(packet, written),
            (Kind::Image(_), Written::Typedef(name, _)) => names.resolve(name).into(),
            (_, Written::Typedef(name, meant)) if meant.is(ty) => names.resolve(name).into(),
            (_, Written::Enum(name, meant)) if meant.is(ty) && name != Symbol::EMPTY => {
                format!("enum {}", names.resolve(name))
            }
            (Kind::Array(..), _) => self.array_name(ty, written),
            _ => types.show(ty.unqualified(), names),
        }
    }

    /// For a pointer to an array, hosts have always seen clang's spelling, which keeps the qualifiers.
    fn array_name(&self, array: Type, written: Written) -> String {
        let (mut element, mut lengths) = (array, String::new());
        while let Kind::Array(inner, length) = self.source.types.kind(element) {
            if matches!(written, Written::Typedef(_, meant) if meant.is(element)) {
                break;
            }
            lengths += &length.map_or("[]".into(), |length| format!("[{length}]"));
            element = inner;
        }
        let mut name = self.type_name(element, written);
        if matches!(written, Written::Plainly) && name.starts_with('u') && element.is_integer() {
            name.replace_range(..1, "unsigned ");
        }
        let qualifiers = [(CONST, "const "), (VOLATILE, "volatile ")];
        let qualifiers =
            qualifiers.map(|(qualifier, word)| if array.has(qualifier) { word } else { "" }).concat();
        format!("{qualifiers}__{} {name}{lengths}", array.space().unwrap_or(Space::Private).name())
    }

    fn base_type_name(&self, ty: Type) -> String {
        match self.source.types.kind(ty) {
            Kind::Pointer(to) => self.base_type_name(to) + "*",
            Kind::Pipe(_, packet) => self.base_type_name(packet),
            Kind::Image(image) => image.kind.name().into(),
            _ => self.source.types.show(ty.unqualified(), self.source.names),
        }
    }

    fn layout(&mut self, ty: Type) -> SourceType {
        let Source { types, names, .. } = self.source;
        match types.kind(ty) {
            Kind::Array(element, length) => {
                SourceType::Array { element: Arc::new(self.layout(element)), length: length.unwrap_or(0) }
            }
            Kind::Record(id) => self.records.get(&id).cloned().unwrap_or_else(|| {
                let fields = types.record(id).fields.iter().map(|field| Field {
                    name: names.resolve(field.name).into(),
                    offset: field.offset,
                    ty: self.layout(field.ty),
                });
                let ty = ty.unqualified();
                let record = SourceType::Record {
                    size: types.size(ty),
                    align: types.align(ty),
                    fields: fields.collect(),
                };
                self.records.entry(id).or_insert(record).clone()
            }),
            Kind::Bool => SourceType::Plain { ty: ir::Type::I8, signed: false },
            Kind::Atomic(scalar) => self.layout(Type::scalar(scalar)),
            _ => SourceType::Plain { ty: self.source.ir_type(ty), signed: ty.is_signed() },
        }
    }
}
