//! Functions and instructions as text.

use super::Writer;
use super::pieces::{List, Name, Piece, Quoted, Typed, put};
use crate::model::{
    Access, Atomicity, Attribute, Attributes, AttributesId, Convention, Dialect, Function, Inst, Op, Type,
    Value,
};

const NO_ATTRIBUTES: &Attributes =
    &Attributes { function: Vec::new(), result: Vec::new(), params: Vec::new() };

impl Piece for Atomicity {
    fn put(self, writer: &mut Writer) {
        if let Some(scope) = self.scope() {
            put!(writer, " syncscope(", Quoted(writer.module.scopes[scope].as_bytes()), ")");
        }
        put!(writer, " ", self.ordering.word());
    }
}

impl Piece for Convention {
    fn put(self, writer: &mut Writer) {
        put!(writer, (self != Convention::C).then_some((" ", self.word())));
    }
}

fn volatile(access: Access) -> Option<&'static str> {
    access.volatile.then_some(" volatile")
}

fn alignment(access: Access) -> (&'static str, u32) {
    (", align ", 1 << access.align_log2)
}

fn of_param(attributes: &Attributes, index: usize) -> &[Attribute] {
    attributes.params.get(index).map_or(&[], Vec::as_slice)
}

impl<'a> Writer<'a> {
    fn attributes(&self, id: Option<AttributesId>) -> &'a Attributes {
        id.map_or(NO_ATTRIBUTES, |id| &self.module.attributes[id])
    }

    pub(super) fn function(&mut self, function: &'a Function) {
        let (result, params, variadic) = self.module.signature(function);
        let (attributes, defined) = (self.attributes(function.attributes), function.is_defined());
        put!(self, if defined { "\ndefine" } else { "\ndeclare" }, &function.symbol, function.convention);
        put!(self, &attributes.result[..], " ", result, " @", Name(&function.symbol.name), "(");
        let listed = (0u32..).zip(params).map(|(index, &ty)| {
            ((ty, of_param(attributes, index as usize)), defined.then_some((" %", index)))
        });
        put!(self, List(listed), variadic.then_some(if params.is_empty() { "..." } else { ", ..." }), ")");
        put!(self, function.attributes.filter(|_| !attributes.function.is_empty()).map(|id| (" #", id.0)));
        if defined {
            function.attachments.iter().for_each(|(kind, node)| put!(self, " !", &**kind, " ", *node));
            self.function = Some(function);
            self.module.number_values(function, params.len() as u32, &mut self.numbers);
            self.body(function);
        }
        put!(self, "\n");
    }

    fn body(&mut self, function: &'a Function) {
        let mut attachments = function.body.attachments().iter().peekable();
        let (mut block, mut starts_block) = (0u32, true);
        put!(self, " {\n");
        for (index, inst) in (0..).zip(function.body.insts()) {
            if starts_block {
                put!(self, "b", block, ":\n");
                block += 1;
            }
            starts_block = inst.op.is_terminator();
            put!(self, "  ");
            if !matches!(self.module.types[inst.ty], Type::Void) {
                put!(self, Value::Inst(index), " = ");
            }
            self.instruction(function, inst);
            while let Some((_, (kind, node))) = attachments.next_if(|(at, _)| *at == index) {
                put!(self, ", !", &**kind, " ", *node);
            }
            put!(self, "\n");
        }
        put!(self, "}");
    }

    fn instruction(&mut self, function: &Function, inst: &Inst) {
        let module = self.module;
        let operands = function.body.operands(inst);
        let all = (" ", List(operands.iter().copied().map(Typed)));
        let pairs = |from: usize| operands[from..].chunks_exact(2).map(|pair| (pair[0], pair[1]));
        let atomic = |access: Access| access.atomic.map(|_| " atomic");
        let recent_alignment = |access| (module.dialect == Dialect::Current).then_some(alignment(access));
        match inst.op {
            Op::Return if operands.is_empty() => put!(self, "ret void"),
            Op::Return => put!(self, "ret", all),
            Op::Branch => put!(self, "br", all),
            Op::Switch => {
                put!(self, "switch ", Typed(operands[0]), ", ", Typed(operands[1]), " [\n");
                pairs(2).for_each(|(case, block)| put!(self, "    ", Typed(case), ", ", Typed(block), "\n"));
                put!(self, "  ]");
            }
            Op::Unreachable => put!(self, "unreachable"),
            Op::Phi => {
                let incoming = pairs(0).map(|(value, block)| (("[ ", value), (", ", (block, " ]"))));
                put!(self, "phi ", inst.ty, " ", List(incoming));
            }
            Op::FNeg(math) => put!(self, "fneg", math, all),
            Op::Freeze => put!(self, "freeze", all),
            Op::Binary(op, math) => put!(self, op.word(), math, " ", Typed(operands[0]), ", ", operands[1]),
            Op::Compare(predicate, math) => {
                put!(self, if predicate.is_float() { "fcmp" } else { "icmp" }, math, " ");
                put!(self, predicate.word(), " ", Typed(operands[0]), ", ", operands[1]);
            }
            Op::Cast(op) => put!(self, op.word(), all, " to ", inst.ty),
            Op::Select => put!(self, "select", all),
            Op::ExtractElement => put!(self, "extractelement", all),
            Op::InsertElement => put!(self, "insertelement", all),
            Op::ShuffleVector => put!(self, "shufflevector", all),
            Op::ExtractValue(index) => put!(self, "extractvalue", all, ", ", index),
            Op::InsertValue(index) => put!(self, "insertvalue", all, ", ", index),
            Op::Alloca { ty, align } => {
                put!(self, "alloca ", ty, ",", all, ", align ", align);
                if let Type::Pointer { space: space @ 1.., .. } = module.types[inst.ty] {
                    put!(self, ", addrspace(", space, ")");
                }
            }
            Op::ElementPointer { source, in_bounds } => {
                put!(self, "getelementptr ", in_bounds.then_some("inbounds "), source, ",", all);
            }
            Op::Load(access) => {
                put!(self, "load", atomic(access), volatile(access), " ", inst.ty, ",", all);
                put!(self, access.atomic, alignment(access));
            }
            Op::Store(access) => {
                put!(self, "store", atomic(access), volatile(access), all, access.atomic, alignment(access));
            }
            Op::Rmw(op, access) => {
                put!(
                    self,
                    "atomicrmw",
                    volatile(access),
                    " ",
                    op.word(),
                    all,
                    access.atomic,
                    recent_alignment(access)
                );
            }
            Op::CompareExchange(access, failure) => {
                put!(self, "cmpxchg", volatile(access), all, access.atomic, " ", failure.word());
                put!(self, recent_alignment(access));
            }
            Op::Fence(atomicity) => put!(self, "fence", atomicity),
            Op::Call { callee, attributes: id, math } => {
                let callee = &module.functions[callee.index()];
                let attributes = self.attributes(id);
                let ty = if module.signature(callee).2 { callee.ty } else { inst.ty };
                put!(self, "call", math, callee.convention, &attributes.result[..], " ", ty);
                let arguments = operands.iter().enumerate().map(|(index, &value)| {
                    ((module.type_of(function, value), of_param(attributes, index)), (" ", value))
                });
                put!(self, " @", Name(&callee.symbol.name), "(", List(arguments), ")");
                put!(self, id.filter(|_| !attributes.function.is_empty()).map(|id| (" #", id.0)));
            }
        }
    }
}
