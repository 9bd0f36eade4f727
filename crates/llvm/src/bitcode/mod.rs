//! Writes a module as LLVM bitcode.
//!
//! The layout is module version 1, with names in a symbol table block: LLVM 3.7 wrote it and every later
//! LLVM reads it, so one writer serves both dialects. Values are numbered globals first, then functions,
//! then constants, all of which are at module level, and then a function's arguments and instructions.

pub(crate) mod codes;
mod function;
mod stream;
mod tables;

use rustc_hash::FxHashMap;

use crate::model::{ConstantId, ConstantKind, Dialect, Function, Global, Linkage, Module, Symbol};
use stream::Stream;

struct Writer<'a> {
    module: &'a Module,
    stream: Stream,
    /// The operands of the record being made.
    operands: Vec<u64>,
    /// The value number of each constant.
    constants: Vec<u32>,
    first_local: u32,
    /// The value number of each instruction of the function being written.
    numbers: Vec<u32>,
    /// The number of each kind of metadata attachment.
    kinds: FxHashMap<&'a str, u64>,
}

pub fn write(module: &Module) -> Vec<u8> {
    let globals = module.globals.len() as u32;
    let mut next = globals + module.functions.len() as u32;
    let constants = module.constants.items().iter().map(|constant| match constant.kind {
        ConstantKind::Global(id) => id.0,
        ConstantKind::Function(id) => globals + id.0,
        _ => {
            next += 1;
            next - 1
        }
    });
    let mut writer = Writer {
        module,
        stream: Stream::new([b'B', b'C', 0xC0, 0xDE]),
        operands: Vec::new(),
        constants: constants.collect(),
        first_local: next,
        numbers: Vec::new(),
        kinds: FxHashMap::default(),
    };
    writer.module();
    writer.stream.finish()
}

/// A power of two as its logarithm plus one, and 0 as 0.
fn alignment(align: u32) -> u64 {
    align.checked_ilog2().map_or(0, |log| u64::from(log) + 1)
}

/// A signed number, with its sign in the low bit.
fn signed(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

fn linkage(symbol: &Symbol) -> u64 {
    match symbol.linkage {
        Linkage::External => 0,
        Linkage::Internal => 3,
        Linkage::Private => 9,
        Linkage::Weak => 16,
    }
}

impl Writer<'_> {
    /// Adds operands to the record being made.
    fn add<N: Into<u64>>(&mut self, operands: impl IntoIterator<Item = N>) -> &mut Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    fn emit(&mut self, code: u32) {
        self.stream.record(code, &self.operands);
        self.operands.clear();
    }

    fn constant_number(&self, id: ConstantId) -> u32 {
        self.constants[id.index()]
    }

    fn module(&mut self) {
        use codes::module::*;
        let module = self.module;
        self.stream.enter(BLOCK, &[]);
        self.stream.record(VERSION, &[1]);
        self.types();
        self.attributes();
        self.add(module.triple.bytes()).emit(TRIPLE);
        self.add(module.data_layout.bytes()).emit(DATA_LAYOUT);
        if !module.source_name.is_empty() && module.dialect == Dialect::Current {
            self.add(module.source_name.bytes()).emit(SOURCE_NAME);
        }
        module.globals.iter().for_each(|global| self.global(global));
        module.functions.iter().for_each(|function| self.prototype(function));
        self.constants();
        self.metadata();
        self.scopes();
        self.symbols();
        module
            .functions
            .iter()
            .filter(|function| function.is_defined())
            .for_each(|function| self.body(function));
        self.stream.leave();
    }

    fn global(&mut self, global: &Global) {
        const EXPLICIT_TYPE: u32 = 2;
        let initializer = global.initializer.map_or(0, |id| self.constant_number(id) + 1);
        self.add([
            global.ty.0,
            global.space << 2 | EXPLICIT_TYPE | u32::from(global.is_constant),
            initializer,
        ]);
        // The zeros are the section and the thread-local mode.
        self.add([linkage(&global.symbol), alignment(global.align), 0, global.symbol.visibility as u64, 0]);
        self.emit(codes::module::GLOBAL);
    }

    fn prototype(&mut self, function: &Function) {
        let attributes = function.attributes.map_or(0, |id| u64::from(id.0) + 1);
        self.add([function.ty.0.into(), function.convention.code(), (!function.is_defined()).into()]);
        // The zeros are the alignment, the section, and seven more fields that some readers expect.
        self.add([linkage(&function.symbol), attributes, 0, 0, function.symbol.visibility as u64])
            .add([0u64; 7]);
        self.emit(codes::module::FUNCTION);
    }

    fn scopes(&mut self) {
        let named = self.module.scopes.items();
        if !named.is_empty() {
            self.stream.enter(codes::scopes::BLOCK, &[]);
            for name in ["singlethread", ""].into_iter().chain(named.iter().map(|name| &**name)) {
                self.add(name.bytes()).emit(codes::scopes::NAME);
            }
            self.stream.leave();
        }
    }

    fn symbols(&mut self) {
        let module = self.module;
        let globals = module.globals.iter().map(|global| &global.symbol);
        self.stream.enter(codes::symbols::BLOCK, codes::symbols::ABBREVIATIONS);
        for (number, symbol) in
            (0u32..).zip(globals.chain(module.functions.iter().map(|function| &function.symbol)))
        {
            self.add([number]).add(symbol.name.bytes()).emit(codes::symbols::ENTRY);
        }
        self.stream.leave();
    }
}
