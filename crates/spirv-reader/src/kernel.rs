//! Entry points and exports: the names that a function has outside its module, and what a host is told of a kernel.
//!
//! The first such name is the function's own. Each further one gets a function that calls it.

use rustc_hash::FxHashMap;
use spiracl_llvm::model::{
    self, Attachment, ConstantKind, Convention, FastMath, Function, FunctionId, Metadata, MetadataId,
    ReadError, Symbol, Type, Value,
};
use spirv::{ExecutionMode, ExecutionModel};

use crate::decorations::Flags;
use crate::operands::{Operands, text};
use crate::{Id, Reader, Result};

/// Of one function.
const MAX_ENTRY_POINTS: usize = 16;

#[derive(Default)]
pub(crate) struct EntryPoints<'a> {
    /// The function of each, by its name.
    by_name: FxHashMap<String, Id>,
    by_function: FxHashMap<Id, Entry<'a>>,
    /// In the order of the module.
    functions: Vec<Id>,
    /// Khronos's translator keeps `kernel_arg_type.KERNEL.TYPE,TYPE,` and the like as strings.
    argument_lists: Vec<String>,
    /// It also makes each entry point a wrapper of an exported namesake, whose parameters have the names.
    wrapped_parameters: FxHashMap<Id, Vec<Id>>,
}

#[derive(Default)]
struct Entry<'a> {
    names: Vec<String>,
    modes: Vec<Operands<'a>>,
    /// The function for each name.
    kernels: Vec<FunctionId>,
    parameters: Vec<Id>,
}

impl<'a> EntryPoints<'a> {
    pub fn add(&mut self, mut operands: Operands) -> Result<()> {
        let ([model, function], name) = (operands.words()?, text(operands.string()?));
        if model != ExecutionModel::Kernel as u32 {
            return Err(format!("{name:?} is a shader, not a kernel"));
        }
        if self.by_name.insert(name.clone(), function).is_some() {
            return Err(format!("the kernel {name:?} is defined twice"));
        }
        let names = &mut self.by_function.entry(function).or_default().names;
        match names.len() {
            0 => self.functions.push(function),
            MAX_ENTRY_POINTS => return Err(format!("a function is more than {MAX_ENTRY_POINTS} kernels")),
            _ => {}
        }
        names.push(name);
        Ok(())
    }

    pub fn add_mode(&mut self, mut operands: Operands<'a>) -> Result<()> {
        if let Some(entry) = self.by_function.get_mut(&operands.word()?) {
            entry.modes.push(operands);
        }
        Ok(())
    }

    pub fn add_string(&mut self, mut operands: Operands) -> Result<()> {
        operands.word()?;
        self.argument_lists
            .extend(Some(text(operands.string()?)).filter(|text| text.starts_with("kernel_arg_")));
        Ok(())
    }
}

/// The items of a list in which each is followed by a comma. A C++ type may hold commas of its own.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends_item = |character| {
        depth += i32::from(matches!(character, '<' | '(')) - i32::from(matches!(character, '>' | ')'));
        character == ',' && depth == 0
    };
    list.split_terminator(ends_item).collect()
}

impl Reader<'_> {
    /// Gives `function` its public names.
    pub fn publish(&mut self, id: Id, function: FunctionId, parameters: Vec<Id>) {
        let mut symbol = self.decorations_of(id).public_symbol();
        let points = &mut self.entry_points;
        if let Some(&kernel) = symbol.as_ref().and_then(|symbol| points.by_name.get(&symbol.name)) {
            // Other modules call the kernel in its place.
            symbol = None;
            points.wrapped_parameters.insert(kernel, parameters.clone());
        }
        let names = points.by_function.get(&id).map_or(Vec::new(), |entry| entry.names.clone());
        let kernels = names.into_iter().map(|name| (Symbol::external(name), Convention::SpirKernel));
        let all = kernels.chain(symbol.map(|symbol| (symbol, Convention::SpirFunction)));
        let mut kernels = Vec::new();
        for (index, (symbol, convention)) in all.enumerate() {
            let named = if index == 0 { function } else { self.forwarder(function) };
            let own = &mut self.module.functions[named.index()];
            (own.symbol, own.convention) = (symbol, convention);
            kernels.extend((convention == Convention::SpirKernel).then_some(named));
        }
        if let Some(entry) = self.entry_points.by_function.get_mut(&id) {
            (entry.kernels, entry.parameters) = (kernels, parameters);
        }
    }

    /// A function that only calls the kernel `callee`.
    fn forwarder(&mut self, callee: FunctionId) -> FunctionId {
        let void = self.void();
        let kernel = &self.module.functions[callee.index()];
        let arguments: Vec<_> =
            (0..self.module.signature(kernel).1.len() as u32).map(Value::Argument).collect();
        let attributes = kernel.attributes;
        let mut function = Function { attributes, ..Function::declare(Symbol::default(), kernel.ty) };
        function.body.push(model::Op::Call { callee, attributes, math: FastMath::empty() }, void, &arguments);
        function.body.push(model::Op::Return, void, &[]);
        self.module.add_function(function)
    }

    /// Attaches clang's metadata to each kernel.
    pub fn describe_kernels(&mut self) -> Result<(), ReadError> {
        let points = std::mem::take(&mut self.entry_points);
        let lists: FxHashMap<_, _> = points
            .argument_lists
            .iter()
            .filter_map(|text| {
                let (key, rest) = text.split_once('.')?;
                rest.split_once('.').map(|(kernel, list)| ((key, kernel), list))
            })
            .collect();
        for id in &points.functions {
            let entry = &points.by_function[id];
            let name = entry.names[0].as_str();
            let fault = |message: &str| ReadError::new(format!("the entry point {name:?}: {message}"));
            if entry.kernels.is_empty() {
                return Err(fault("its function is not defined"));
            }
            let count = entry.parameters.len();
            let list =
                |key| lists.get(&(key, name)).map(|list| items(list)).filter(|items| items.len() == count);
            let wrapped = points.wrapped_parameters.get(id).filter(|wrapped| wrapped.len() == count);
            let mut attachments =
                self.argument_metadata(&entry.parameters, wrapped.unwrap_or(&entry.parameters), list);
            for &mode in &entry.modes {
                attachments.extend(self.execution_mode(mode).map_err(|message| fault(&message))?);
            }
            for kernel in &entry.kernels {
                self.module.functions[kernel.index()].attachments.clone_from(&attachments);
            }
        }
        Ok(())
    }

    fn argument_metadata<'l>(
        &mut self,
        parameters: &[Id],
        wrapped: &[Id],
        list: impl Fn(&'static str) -> Option<Vec<&'l str>>,
    ) -> Vec<Attachment> {
        let pairs = parameters
            .iter()
            .zip(wrapped)
            .map(|(&own, &inner)| [own, inner].map(|id| self.decorations_of(id)));
        let (mut names, mut qualifiers) = (Vec::new(), Vec::new());
        for [own, inner] in pairs {
            names.push(text(if own.name.is_empty() { inner.name } else { own.name }));
            let words =
                [(Flags::RESTRICT, "restrict"), (Flags::NO_WRITE, "const"), (Flags::VOLATILE, "volatile")];
            let words = words.into_iter().filter(|&(flag, _)| (own.flags | inner.flags).contains(flag));
            qualifiers.push(words.map(|(_, word)| word).collect::<Vec<_>>().join(" "));
        }
        let lists = [
            (
                "kernel_arg_name",
                names.iter().any(|name| !name.is_empty()).then(|| names.iter().map(String::as_str).collect()),
            ),
            ("kernel_arg_type", list("kernel_arg_type")),
            ("kernel_arg_base_type", list("kernel_arg_type")),
            (
                "kernel_arg_type_qual",
                list("kernel_arg_type_qual")
                    .or_else(|| Some(qualifiers.iter().map(String::as_str).collect())),
            ),
        ];
        let attachment = |(kind, items): (&'static str, Option<Vec<&str>>)| {
            let operands: Vec<_> = items?.into_iter().map(|item| self.module.string_metadata(item)).collect();
            Some((kind.into(), self.module.node(operands)))
        };
        lists.into_iter().filter_map(attachment).collect()
    }

    /// The other modes only permit something, or ask for what every kernel gets.
    fn execution_mode(&mut self, mut operands: Operands) -> Result<Option<Attachment>> {
        use ExecutionMode::*;
        let mode = ExecutionMode::from_u32(operands.word()?);
        let (kind, count) = match mode {
            Some(LocalSize | LocalSizeId) => ("reqd_work_group_size", 3),
            Some(LocalSizeHint | LocalSizeHintId) => ("work_group_size_hint", 3),
            Some(SubgroupSize) => ("intel_reqd_sub_group_size", 1),
            Some(VecTypeHint) => {
                return Ok(self.vector_hint(operands.word()?).map(|hint| ("vec_type_hint".into(), hint)));
            }
            _ => return Ok(None),
        };
        let mut sizes = Vec::new();
        for _ in 0..count {
            let (word, is_id) = (operands.word()?, matches!(mode, Some(LocalSizeId | LocalSizeHintId)));
            let size = if is_id { self.known_integer(word)? } else { word.into() };
            sizes.push(self.module.int_metadata(32, size.min(u32::MAX.into())));
        }
        Ok(Some((kind.into(), self.module.node(sizes))))
    }

    /// The low half of `word` gives the element, and the high half the lanes.
    fn vector_hint(&mut self, word: u32) -> Option<MetadataId> {
        let element = self.module.types.intern(match word & 0xffff {
            number @ 0..=3 => Type::Int(8 << number),
            4 => Type::Half,
            5 => Type::Float,
            6 => Type::Double,
            _ => return None,
        });
        let ty = match word >> 16 {
            0 | 1 => element,
            lanes @ (2 | 3 | 4 | 8 | 16) => self.module.types.intern(Type::Vector { element, lanes }),
            _ => return None,
        };
        let example = self.module.constant(ty, ConstantKind::Poison);
        let parts =
            [self.module.metadata.intern(Metadata::Constant(example)), self.module.int_metadata(32, 1)];
        Some(self.module.node(parts))
    }
}
