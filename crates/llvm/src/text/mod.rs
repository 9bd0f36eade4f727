//! Writes a module as the text that `llvm-as` reads.
//!
//! Values are numbered in order and blocks are called `b0`, `b1` and so on. Each kind of thing that can
//! appear in a line is a [`Piece`], and `put!` strings pieces together with no formatting machinery.

mod function;
mod pieces;

use crate::model::{Dialect, Function, Global, Linkage, Metadata, MetadataId, Module, Type, TypeId};
use pieces::{Fields, List, Name, Piece, Quoted, Space, Typed, put};

struct Writer<'a> {
    module: &'a Module,
    out: String,
    /// How each type is spelled.
    types: Vec<String>,
    /// The number of each metadata node. Strings and constants are written in place.
    nodes: Vec<u32>,
    /// The function being written, and the numbers of its instructions.
    function: Option<&'a Function>,
    numbers: Vec<u32>,
}

/// The text of `module`, which is all ASCII.
pub fn write(module: &Module) -> String {
    let insts: usize = module.functions.iter().map(|function| function.body.insts().len()).sum();
    let nodes = module.metadata.items().iter().scan(0, |next, item| {
        Some(std::mem::replace(next, *next + u32::from(matches!(item, Metadata::Node { .. }))))
    });
    let mut writer = Writer {
        module,
        out: String::new(),
        types: Vec::new(),
        nodes: nodes.collect(),
        function: None,
        numbers: Vec::new(),
    };
    for ty in module.types.items() {
        ty.put(&mut writer);
        writer.types.push(std::mem::take(&mut writer.out));
    }
    writer.out.reserve(4096 + 48 * insts);
    writer.header();
    module.globals.iter().for_each(|global| writer.global(global));
    module.functions.iter().for_each(|function| writer.function(function));
    writer.attribute_groups();
    writer.metadata();
    writer.out
}

impl Writer<'_> {
    fn header(&mut self) {
        let module = self.module;
        if !module.source_name.is_empty() && module.dialect == Dialect::Current {
            put!(self, "source_filename = ", Quoted(module.source_name.as_bytes()), "\n");
        }
        put!(self, "target datalayout = ", Quoted(module.data_layout.as_bytes()), "\n");
        put!(self, "target triple = ", Quoted(module.triple.as_bytes()), "\n\n");
        for (id, ty) in (0..).zip(module.types.items()) {
            if let Type::Struct { name: Some(_), fields, packed } = ty {
                put!(self, TypeId(id), " = type ", Fields(*packed, fields.iter().copied()), "\n");
            }
        }
    }

    fn global(&mut self, global: &Global) {
        let declared = global.initializer.is_none() && global.symbol.linkage == Linkage::External;
        put!(self, "@", Name(&global.symbol.name), " =", if declared { " external" } else { "" });
        put!(
            self,
            &global.symbol,
            Space(global.space),
            if global.is_constant { " constant " } else { " global " }
        );
        match global.initializer {
            Some(initializer) => put!(self, Typed(initializer)),
            None => put!(self, global.ty),
        }
        put!(self, (global.align != 0).then_some((", align ", global.align)), "\n");
    }

    fn attribute_groups(&mut self) {
        put!(self, "\n");
        for (id, attributes) in (0u32..).zip(self.module.attributes.items()) {
            if !attributes.function.is_empty() {
                put!(self, "attributes #", id, " = {", &attributes.function[..], " }\n");
            }
        }
    }

    fn metadata(&mut self) {
        put!(self, "\n");
        for (name, nodes) in &self.module.named_metadata {
            put!(self, "!", name.as_str(), " = !{", List(nodes.iter().copied()), "}\n");
        }
        for (id, item) in (0..).zip(self.module.metadata.items()) {
            if let Metadata::Node { distinct, operands } = item {
                let operands = operands.iter().map(|&operand| (operand, operand.is_none().then_some("null")));
                put!(
                    self,
                    MetadataId(id),
                    " = ",
                    distinct.then_some("distinct "),
                    "!{",
                    List(operands),
                    "}\n"
                );
            }
        }
    }
}
