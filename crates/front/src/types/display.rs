//! Types as a programmer writes them.

use super::{CONST, Kind, RESTRICT, Type, Types, VOLATILE};
use spiracl_builtins::Ty;
use spiracl_preprocessor::{Interner, Symbol};

impl Types {
    pub fn show(&self, ty: Type, names: &Interner) -> String {
        self.declare(ty, String::new(), names)
    }

    /// A declaration of `inner`, an abstract declarator, as a `ty`.
    fn declare(&self, ty: Type, inner: String, names: &Interner) -> String {
        let mut qualifiers = String::new();
        for (qualifier, word) in [(CONST, "const "), (VOLATILE, "volatile "), (RESTRICT, "restrict ")] {
            qualifiers += if ty.has(qualifier) { word } else { "" };
        }
        if let Some(space) = ty.space() {
            qualifiers = format!("{qualifiers}{} ", space.name());
        }
        let grouped = || if inner.starts_with('*') { format!("({inner})") } else { inner.clone() };
        let name = match self.kind(ty) {
            Kind::Pointer(pointee) => {
                return self.declare(pointee, format!("*{qualifiers}{inner}").trim_end().into(), names);
            }
            Kind::Array(element, length) => {
                let length = length.map_or(String::new(), |length| length.to_string());
                return self.declare(element.within(ty), format!("{}[{length}]", grouped()), names);
            }
            Kind::Function(index) => {
                let signature = self.signature(index);
                let parameters = self.show_list(signature.parameters.iter().map(|p| p.ty), names);
                return self.declare(signature.result, format!("{}({parameters})", grouped()), names);
            }
            Kind::Block(function) => return self.declare(function, format!("(^{inner})"), names),
            Kind::Record(id) => {
                let record = self.record(id);
                let keyword = if record.is_union { "union" } else { "struct" };
                match (record.tag, record.alias) {
                    (Symbol::EMPTY, Symbol::EMPTY) => format!("unnamed {keyword}"),
                    (Symbol::EMPTY, alias) => names.resolve(alias).into(),
                    (tag, _) => format!("{keyword} {}", names.resolve(tag)),
                }
            }
            Kind::Pipe(access, packet) => format!("{} {}", Ty::Pipe(access), self.show(packet, names)),
            Kind::Atomic(scalar) => format!("atomic_{}", scalar.name()),
            Kind::Number(scalar, lanes) => Ty::Number(scalar, lanes).to_string(),
            Kind::Image(image) => image.to_string(),
            Kind::Void => Ty::Void.to_string(),
            Kind::Bool => Ty::Bool.to_string(),
            Kind::Sampler => Ty::Sampler.to_string(),
            Kind::Event => Ty::Event.to_string(),
            Kind::ReserveId => Ty::ReserveId.to_string(),
            Kind::Callee => "function".into(),
        };
        qualifiers + &name + &inner
    }

    /// The types of parameters or arguments, with commas between them.
    pub fn show_list(&self, types: impl Iterator<Item = Type>, names: &Interner) -> String {
        types.map(|ty| self.show(ty.unqualified(), names)).collect::<Vec<_>>().join(", ")
    }
}
