//! Joins separately compiled modules into one.
//!
//! Functions and globals are matched by name unless they are internal. A strong definition replaces a
//! weak one, the first of several weak ones stays, and either replaces a declaration.

use crate::calls;
use rustc_hash::FxHashMap;
use spiracl_ir::{ConstantKind, Function, FunctionId, Global, GlobalId, GlobalKind, Linkage, Module, Op};
use spiracl_source::{Diagnostic, Loc};
use std::borrow::Cow;

/// Joins `modules`, and checks that everything that a kernel reaches is defined.
pub fn link(modules: Vec<Module>) -> Result<Module, Diagnostic> {
    let module = merge(modules)?;
    let mut globals = Vec::new();
    for id in calls::reached_from_kernels(&module) {
        let function = &module[id];
        for inst in function.insts() {
            if let Op::Call(callee) = inst.op
                && !module[callee].is_defined()
            {
                return Err(undefined(&module[callee], inst.loc));
            }
            for &operand in function.operands(inst) {
                if let Some(&ConstantKind::Global(global)) = function.constant(operand) {
                    globals.push((global, inst.loc));
                }
            }
        }
    }
    let mut is_seen = vec![false; module.globals.len()];
    while let Some((id, used_at)) = globals.pop() {
        let global = &module[id];
        if global.kind == GlobalKind::Imported {
            return Err(undefined(global, used_at));
        }
        if !std::mem::replace(&mut is_seen[id.index()], true) {
            globals.extend(global.relocations.iter().map(|relocation| (relocation.target, global.loc)));
        }
    }
    Ok(module)
}

/// Joins `modules` into one that may still lack definitions, as a library may.
pub fn merge(modules: Vec<Module>) -> Result<Module, Diagnostic> {
    let modules = match <[Module; 1]>::try_from(modules) {
        Ok([only]) => return Ok(only),
        Err(modules) => modules,
    };
    let first = modules.first().ok_or_else(|| Diagnostic::error(Loc::NONE, "there is nothing to link"))?;
    let mut linked = Module::new(first.pointer_bits);
    let (mut functions, mut globals) = (Table::default(), Table::default());
    for mut module in modules {
        if module.pointer_bits != linked.pointer_bits {
            return Err(Diagnostic::error(Loc::NONE, "cannot link modules with 32-bit and 64-bit pointers"));
        }
        linked.named_builtins.append(&mut module.named_builtins);
        linked.passed_samplers.append(&mut module.passed_samplers);
        let function_ids = functions.assign(&module.functions);
        let global_ids = globals.assign(&module.globals);
        let raw_ids: Vec<_> = module.raw_instructions.into_iter().map(|raw| linked.intern_raw(raw)).collect();
        let global_id = |id: GlobalId| GlobalId(global_ids[id.index()]);
        for function in &mut module.functions {
            let op = |op| match op {
                Op::Call(id) => Op::Call(FunctionId(function_ids[id.index()])),
                Op::Raw { id, effects, lanewise } => Op::Raw { id: raw_ids[id.index()], effects, lanewise },
                _ => op,
            };
            function.renumber(op, global_id);
            function.prepared = false;
        }
        for relocation in module.globals.iter_mut().flat_map(|global| &mut global.relocations) {
            relocation.target = global_id(relocation.target);
        }
        place(&mut linked.functions, module.functions, &function_ids)?;
        place(&mut linked.globals, module.globals, &global_ids)?;
        for mut kernel in module.kernels {
            kernel.function = FunctionId(function_ids[kernel.function.index()]);
            linked.kernels.push(kernel);
        }
    }
    let mut is_kernel = vec![false; linked.functions.len()];
    linked.kernels.retain(|kernel| !std::mem::replace(&mut is_kernel[kernel.function.index()], true));
    Ok(linked)
}

/// A function or a global.
trait Symbol {
    const NOUN: &str;
    fn name(&self) -> &str;
    fn symbol(&self) -> Cow<'_, str> {
        self.name().into()
    }
    fn loc(&self) -> Loc;
    /// `None` for a declaration.
    fn definition(&self) -> Option<Linkage>;
    fn agrees_with(&self, other: &Self) -> bool;
}

impl Symbol for Function {
    const NOUN: &str = "function";

    fn name(&self) -> &str {
        &self.name
    }

    fn symbol(&self) -> Cow<'_, str> {
        Function::symbol(self)
    }

    fn loc(&self) -> Loc {
        self.loc
    }

    fn definition(&self) -> Option<Linkage> {
        self.is_defined().then_some(self.linkage)
    }

    fn agrees_with(&self, other: &Function) -> bool {
        self.params == other.params && self.result == other.result
    }
}

impl Symbol for Global {
    const NOUN: &str = "variable";

    fn name(&self) -> &str {
        &self.name
    }

    fn loc(&self) -> Loc {
        self.loc
    }

    fn definition(&self) -> Option<Linkage> {
        (self.kind != GlobalKind::Imported).then_some(self.linkage)
    }

    fn agrees_with(&self, other: &Global) -> bool {
        self.space == other.space
    }
}

fn undefined<S: Symbol>(symbol: &S, used_at: Loc) -> Diagnostic {
    Diagnostic::error(used_at, format!("undefined {} '{}'", S::NOUN, symbol.name()))
        .with_note(symbol.loc(), "it is declared here")
        .with_help("define it, or link the source that does")
}

/// The ids of the linked module.
#[derive(Default)]
struct Table {
    by_name: FxHashMap<String, u32>,
    count: u32,
}

impl Table {
    fn assign<S: Symbol>(&mut self, symbols: &[S]) -> Vec<u32> {
        let id = |symbol: &S| {
            let id = match symbol.definition() {
                Some(Linkage::Internal) => self.count,
                _ => *self.by_name.entry(symbol.symbol().into_owned()).or_insert(self.count),
            };
            self.count = self.count.max(id + 1);
            id
        };
        symbols.iter().map(id).collect()
    }
}

fn place<S: Symbol>(linked: &mut Vec<S>, symbols: Vec<S>, ids: &[u32]) -> Result<(), Diagnostic> {
    for (symbol, &id) in symbols.into_iter().zip(ids) {
        let Some(known) = linked.get_mut(id as usize) else {
            linked.push(symbol);
            continue;
        };
        let conflict = |problem: &str| {
            let message = format!("{} '{}' {problem}", S::NOUN, symbol.name());
            Err(Diagnostic::error(symbol.loc(), message).with_note(known.loc(), "the other one is here"))
        };
        match (known.definition(), symbol.definition()) {
            (Some(Linkage::External), Some(Linkage::External)) => return conflict("is defined twice"),
            _ if !known.agrees_with(&symbol) => return conflict("has different types in two sources"),
            (None, Some(_)) | (_, Some(Linkage::External)) => *known = symbol,
            _ => {}
        }
    }
    Ok(())
}
