//! From a function of spiracl's IR to the body of an LLVM function.
//!
//! This module has what every target does alike: blocks, phis, arithmetic and vectors. A [`Backend`] has the
//! rest: memory, calls, and the types and constants that are not numbers.

mod blocks;
mod builder;
mod plain;

use smallvec::SmallVec;
use spiracl_ir as ir;
use spiracl_opt::cfg::{Cfg, Terminator};
use spiracl_source::Diagnostic;

use crate::model::{Body, MetadataId, Op, TypeId, Value};
use blocks::Layout;
pub use builder::Builder;
pub use plain::{binary, cast, fast_math, plain, predicate};

pub type Values = SmallVec<[Value; 4]>;

pub trait Backend {
    fn builder(&mut self) -> &mut Builder;

    /// The type of a pointer or a handle.
    fn opaque_type(&mut self, scalar: ir::Scalar) -> TypeId;

    /// A constant pointer or handle. A sampler is asked for in the entry block, so it may take instructions.
    fn opaque_constant(&mut self, constant: &ir::Constant) -> Value;

    /// Translates any instruction but control flow and `Construct`, and gives its value if it has one. It may
    /// add blocks, and may leave the work to [`plain`]. Each `Var` is asked for in the entry block.
    fn instruction(&mut self, call: Site) -> Result<Option<Value>, Diagnostic>;

    fn ty(&mut self, ty: ir::Type) -> TypeId {
        self.builder().number_type(ty).unwrap_or_else(|| self.opaque_type(ty.scalar))
    }
}

/// An instruction, with its operands translated.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub function: &'a ir::Function,
    pub inst: &'a ir::Inst,
    pub operands: &'a [Value],
}

impl Site<'_> {
    /// An operand as the IR has it.
    pub fn source(&self, index: usize) -> ir::Value {
        self.function.operands(self.inst)[index]
    }

    pub fn source_type(&self, index: usize) -> ir::Type {
        self.function.ty(self.source(index))
    }
}

struct Translator<'a, B> {
    backend: &'a mut B,
    function: &'a ir::Function,
    insts: Vec<Option<Value>>,
    constants: Vec<Option<Value>>,
}

/// Translates `function` after whatever the builder holds, which may be code that makes the `arguments`.
pub fn body(
    backend: &mut impl Backend,
    function: &ir::Function,
    arguments: &[Value],
) -> Result<Body, Diagnostic> {
    let mut insts = vec![None; function.insts().len()];
    insts.iter_mut().zip(arguments).for_each(|(slot, &argument)| *slot = Some(argument));
    let constants = vec![None; function.constants().len()];
    Translator { backend, function, insts, constants }.run()
}

impl<B: Backend> Translator<'_, B> {
    fn run(mut self) -> Result<Body, Diagnostic> {
        let function = self.function;
        let cfg = Cfg::of(function);
        let mut layout = Layout::of(&cfg, function);
        let unneeded = plain::extracts_within_shuffles(function);
        for (at, _) in function.iter().filter(|(_, inst)| matches!(inst.op, ir::Op::Var { .. })) {
            self.instruction(at)?;
        }
        for (index, constant) in function.constants().iter().enumerate() {
            if constant.ty.scalar == ir::Scalar::Sampler {
                self.value(ir::Value::constant(index));
            }
        }
        let mut passed = Values::new();
        for (index, block) in cfg.blocks.iter().enumerate() {
            if !layout.begin(index, &self.backend.builder().body) {
                continue;
            }
            for at in block.insts.clone().map(ir::Value::inst) {
                match function[at].op {
                    ir::Op::Nop | ir::Op::Argument(_) | ir::Op::Var { .. } => {}
                    ir::Op::Extract(_) if unneeded[at.index()] => {}
                    ir::Op::Param(position) | ir::Op::Result(position) => {
                        let ty = self.backend.ty(function[at].ty);
                        let phi = layout.parameter(index, position, ty, &mut self.backend.builder().body);
                        self.insts[at.index()] = phi.or_else(|| passed.get(position as usize).copied());
                    }
                    _ => self.instruction(at)?,
                }
            }
            passed = self.terminator(&cfg, index, &mut layout);
        }
        let mut body = std::mem::take(&mut self.backend.builder().body);
        layout.resolve(&mut body);
        Ok(body)
    }

    fn value(&mut self, value: ir::Value) -> Value {
        if !value.is_constant() {
            return self.insts[value.index()].expect("a definition comes before its uses");
        }
        *self.constants[value.index()].get_or_insert_with(|| {
            let constant = &self.function.constants()[value.index()];
            self.backend.builder().number(constant).unwrap_or_else(|| self.backend.opaque_constant(constant))
        })
    }

    fn values(&mut self, values: &[ir::Value]) -> Values {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn instruction(&mut self, at: ir::Value) -> Result<(), Diagnostic> {
        let (function, inst) = (self.function, &self.function[at]);
        self.insts[at.index()] = match inst.op {
            ir::Op::Alias => Some(self.value(function.operands(inst)[0])),
            ir::Op::Construct => Some(self.construct(inst)),
            _ => {
                let operands = self.values(function.operands(inst));
                self.backend.instruction(Site { function, inst, operands: &operands })?
            }
        };
        Ok(())
    }

    /// Ends a block. If it runs on into the next, this gives that block's parameters.
    fn terminator(&mut self, cfg: &Cfg, index: usize, layout: &mut Layout) -> Values {
        let block = &cfg.blocks[index];
        let target = |successor: usize| layout.target(block.successors[successor]);
        let (op, operands) = match &block.terminator {
            Terminator::Jump(values) => {
                let (values, target) = (self.values(values), target(0));
                if !layout.jump(block.successors[0], &values, &self.backend.builder().body) {
                    return values;
                }
                (Op::Branch, Values::from_slice(&[target]))
            }
            Terminator::Branch(condition) => {
                (Op::Branch, Values::from_slice(&[self.value(*condition), target(0), target(1)]))
            }
            Terminator::Switch(selector, arms) => {
                let mut operands = Values::from_slice(&[self.value(*selector), target(arms.len() - 1)]);
                for (arm, constants) in arms.iter().enumerate() {
                    operands
                        .extend(constants.iter().flat_map(|&constant| [self.value(constant), target(arm)]));
                }
                (Op::Switch, operands)
            }
            Terminator::Return(value) => (Op::Return, self.values(value.as_slice())),
            Terminator::Unreachable => (Op::Unreachable, Values::new()),
        };
        let builder = self.backend.builder();
        layout.note_terminator(&builder.body);
        builder.effect(op, &operands);
        if let ir::Op::Continue(label) = self.function.insts()[block.insts.end].op
            && let ir::Op::Loop(unroll) = self.function[label].op
            && let Some(node) = *layout.loops.entry(label).or_insert_with(|| unroll_request(builder, unroll))
        {
            builder.body.attach("llvm.loop", node);
        }
        Values::new()
    }
}

fn unroll_request(builder: &mut Builder, unroll: ir::Unroll) -> Option<MetadataId> {
    let module = &mut builder.module;
    let (name, count) = match unroll {
        ir::Unroll::Unspecified => return None,
        ir::Unroll::Never => ("llvm.loop.unroll.disable", None),
        ir::Unroll::Fully => ("llvm.loop.unroll.enable", None),
        ir::Unroll::Times(count) => ("llvm.loop.unroll.count", Some(module.int_metadata(32, count.into()))),
    };
    let name = module.string_metadata(name);
    let request = module.node([name].into_iter().chain(count));
    Some(module.loop_node(&[request]))
}
