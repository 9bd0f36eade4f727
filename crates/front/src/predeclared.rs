//! The names that OpenCL C declares, decoded from their spelling when a program first uses them.

use crate::check::Special;
use crate::parse::{Parser, Reported};
use crate::scope::Entity;
use crate::types::Type;
use spiracl_builtins::{Access, Image, ImageKind, Scalar, Ty, library, reinterpret_target};
use spiracl_options::Extension;
use spiracl_preprocessor::{Symbol, Token};
use spiracl_source::Diagnostic;

enum Meaning {
    Type(Type),
    Reinterpret(Type),
    Constant(u64),
    /// A type of device-side enqueue, which no target has.
    Enqueue,
}

/// The first version that has something, and the extension that it needs.
type Needs = (u32, Option<Extension>);

const ALWAYS: Needs = (100, None);
const SINCE_2_0: Needs = (200, None);

/// What a type needs because of the numbers in it.
pub fn extension_of(scalar: Scalar) -> Option<Extension> {
    match scalar {
        Scalar::Half => Some(Extension::KhrFp16),
        Scalar::Double => Some(Extension::KhrFp64),
        _ => None,
    }
}

impl Parser<'_, '_> {
    pub fn predeclared(&mut self, name: Symbol) -> Entity {
        let text = self.spell(name);
        match self.decode(text) {
            Some((_, (since, extension))) if self.dialect.lack(since, extension).is_some() => {
                Entity::Undeclared
            }
            Some((Meaning::Type(ty), _)) => Entity::Typedef(ty),
            Some((Meaning::Reinterpret(ty), _)) => Entity::Reinterpret(ty),
            Some((Meaning::Constant(value), _)) => self.scopes.add_constant(Type::INT, value),
            Some((Meaning::Enqueue, _)) => Entity::Undeclared,
            None => {
                let family =
                    if self.in_library() { library::lookup(text) } else { spiracl_builtins::lookup(text) };
                let special = || Special::named(text).map(Entity::Special);
                family.map(Entity::Builtin).or_else(special).unwrap_or(Entity::Undeclared)
            }
        }
    }

    fn decode(&self, name: &str) -> Option<(Meaning, Needs)> {
        let number = |ty| match ty {
            Ty::Number(scalar, lanes) => (Type::vector(scalar, lanes), (100, extension_of(scalar))),
            _ => (self.types.size_type(name.ends_with("ptrdiff_t") || name.ends_with("_intptr_t")), ALWAYS),
        };
        if let Some((ty, needs)) = Ty::number_named(name).map(number) {
            return Some((Meaning::Type(ty), needs));
        }
        if let Some((ty, needs)) = reinterpret_target(name).map(number) {
            return Some((Meaning::Reinterpret(ty), needs));
        }
        if let Some(kind) = ImageKind::ALL.into_iter().find(|kind| kind.name() == name) {
            return Some((Meaning::Type(Type::image(Image { kind, access: Access::ReadOnly })), ALWAYS));
        }
        if let Some((scalar, _)) = name.strip_prefix("atomic_").and_then(|value| self.atomic_value(value)) {
            return Some((Meaning::Type(Type::atomic(scalar)), (200, extension_of(scalar))));
        }
        let constant = |value| (Meaning::Constant(value), SINCE_2_0);
        Some(match name {
            "size_t" | "uintptr_t" => (Meaning::Type(self.types.size_type(false).pointer_sized()), ALWAYS),
            "ptrdiff_t" | "intptr_t" => (Meaning::Type(self.types.size_type(true).pointer_sized()), ALWAYS),
            "sampler_t" => (Meaning::Type(Type::SAMPLER), ALWAYS),
            "event_t" => (Meaning::Type(Type::EVENT), ALWAYS),
            "cl_mem_fence_flags" => (Meaning::Type(Type::UINT), ALWAYS),
            "memory_order" | "memory_scope" => (Meaning::Type(Type::UINT), SINCE_2_0),
            "kernel_enqueue_flags_t" | "clk_profiling_info" => (Meaning::Type(Type::INT), SINCE_2_0),
            "reserve_id_t" => (Meaning::Type(Type::RESERVE_ID), (200, Some(Extension::Pipes))),
            "queue_t" | "clk_event_t" | "ndrange_t" => {
                (Meaning::Enqueue, (200, Some(Extension::DeviceEnqueue)))
            }
            "memory_order_relaxed" | "memory_scope_work_item" => constant(0),
            "memory_scope_work_group" => constant(1),
            "memory_order_acquire" | "memory_scope_device" => constant(2),
            "memory_order_release" | "memory_scope_all_svm_devices" | "memory_scope_all_devices" => {
                constant(3)
            }
            "memory_order_acq_rel" | "memory_scope_sub_group" => constant(4),
            "memory_order_seq_cst" => constant(5),
            _ => return None,
        })
    }

    /// The type that `atomic_NAME` holds.
    fn atomic_value(&self, name: &str) -> Option<(Scalar, u8)> {
        match (name, Ty::number_named(name)) {
            ("flag", _) => Type::INT.number(),
            ("size_t" | "uintptr_t", _) => self.types.size_type(false).number(),
            ("ptrdiff_t" | "intptr_t", _) => self.types.size_type(true).number(),
            (_, Some(Ty::Number(scalar, 1))) if scalar.bits() >= 32 || scalar.is_float() => Some((scalar, 1)),
            _ => None,
        }
    }

    /// Reports a name that has no meaning, once.
    #[cold]
    pub fn undeclared(&mut self, name: Token, as_type: bool) -> Reported {
        if matches!(self.lookup(name.symbol), Entity::Invalid) {
            return Reported;
        }
        let text = self.spell(name.symbol);
        let lack = self.decode(text).and_then(|(_, (since, extension))| self.dialect.lack(since, extension));
        let mut diagnostic = Diagnostic::error(
            name.loc,
            match &lack {
                Some(lack) => format!("'{text}' {lack}"),
                None if as_type => format!("unknown type name '{text}'"),
                None => format!("use of undeclared identifier '{text}'"),
            },
        );
        if lack.is_none() && !self.in_library() {
            diagnostic.help = self.suggestion(name.symbol, as_type);
        }
        if matches!(self.scopes.names.get(name.symbol), Entity::Undeclared) {
            self.poison(name.symbol);
        }
        self.report(diagnostic)
    }
}
