//! Help for a name that is misspelt, reserved, or brought from C or CUDA.

use crate::parse::Parser;
use crate::scope::{Entity, Tag};
use spiracl_builtins::{ImageKind, Scalar, Ty, families};
use spiracl_preprocessor::{Interner, Symbol, kw};

impl Parser<'_, '_> {
    /// What a program may have meant by a name that nothing declares.
    pub fn suggestion(&self, name: Symbol, as_type: bool) -> Option<String> {
        let word = self.spell(name);
        let tag = self.scopes.tags.get(name).map(|tag| match tag {
            Tag::Record(id) => format!("write '{}'", self.show(self.types.record(id).ty)),
            Tag::Enum(_) => format!("write 'enum {word}'"),
        });
        tag.or_else(|| translation(word)).or_else(|| self.respelling(word, as_type))
    }

    fn respelling(&self, word: &str, as_type: bool) -> Option<String> {
        let is_type = |name: &Symbol| matches!(self.scopes.names.get(*name), Entity::Typedef(_));
        let declared = self.scopes.visible().filter(|name| !as_type || is_type(name));
        let mut names: Vec<String> = declared.map(|name| self.spell(name).into()).collect();
        for scalar in Scalar::ALL {
            names.extend([1, 2, 3, 4, 8, 16].map(|lanes| Ty::Number(scalar, lanes).to_string()));
        }
        names.extend(ImageKind::ALL.map(|kind| kind.name().into()));
        let words = "void bool unsigned size_t sampler_t event_t const volatile restrict static inline \
                     struct typedef return kernel __kernel global __global local __local constant __constant";
        names.extend(words.split(' ').map(String::from));
        if !as_type {
            names.extend(families().map(|family| family.name().into()));
        }
        did_you_mean(word, names.iter().map(String::as_str))
    }
}

/// For the keywords that are ordinary names in C.
pub fn keyword_advice(word: Symbol, names: &Interner) -> Option<String> {
    use kw::*;
    [HALF, KERNEL, GLOBAL, LOCAL, CONSTANT, PRIVATE, GENERIC]
        .contains(&word)
        .then(|| format!("'{}' is a keyword in OpenCL C, so it cannot be a name", names.resolve(word)))
}

/// How OpenCL C says what C or CUDA calls `word`.
fn translation(word: &str) -> Option<String> {
    if let Some(vector) = word.strip_prefix("make_").and_then(Ty::number_named) {
        return Some(format!("in OpenCL C this is '({vector})(...)'"));
    }
    let sized = |scalar: &Scalar| {
        let sign = if scalar.is_signed() { "" } else { "u" };
        !scalar.is_float() && word == format!("{sign}int{}_t", scalar.bits())
    };
    let own = match word {
        "threadIdx" => "get_local_id(n)",
        "blockIdx" => "get_group_id(n)",
        "blockDim" => "get_local_size(n)",
        "gridDim" => "get_num_groups(n)",
        "__syncthreads" => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
        "__global__" => "kernel",
        "__shared__" => "local",
        "__constant__" => "constant",
        "atomicAdd" => "atomic_add",
        "memcpy" => "__builtin_memcpy",
        "memmove" => "__builtin_memmove",
        "memset" => "__builtin_memset",
        "offsetof" => "__builtin_offsetof",
        _ => Scalar::ALL.iter().copied().find(sized)?.name(),
    };
    Some(format!("in OpenCL C this is '{own}'"))
}

/// A help text that offers the candidate nearest to a misspelt `word`, if one is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    let allowed = (word.len() / 3).min(4);
    let near = candidates
        .filter(|name| *name != word && word.len() < 80 && name.len().abs_diff(word.len()) <= allowed);
    let (distance, name) =
        near.map(|name| (strsim::osa_distance(word, name), name)).min_by_key(|pair| pair.0)?;
    (distance <= allowed).then(|| format!("did you mean '{name}'?"))
}
