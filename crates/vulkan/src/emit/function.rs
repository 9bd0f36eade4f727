//! Writes one function: its header, its values' ids and the walk over its instructions.

use super::control::Frame;
use super::variables::Variable;
use super::{Emitter, MAX_PARAMETERS};
use rustc_hash::FxHashMap;
use spiracl_ir::{ConstantKind, Function, FunctionId, Inlining, Op, Type, Value};
use spiracl_source::{Diagnostic, Loc};
use spiracl_spirv::{Id, Words};
use spirv::{FunctionControl, Op as Spirv, StorageClass};

pub(super) struct FunctionWriter<'a, 'b> {
    pub emitter: &'b mut Emitter<'a>,
    pub function: &'a Function,
    ids: Vec<Id>,
    constant_ids: Vec<Id>,
    pub frames: Vec<Frame>,
    /// The block being written.
    pub block: Id,
    /// What the `Param` or `Result` instructions that come next stand for.
    pub pending: Words,
    /// The `Case` instructions of each switch.
    pub cases: FxHashMap<Value, Vec<Value>>,
    pub local_arrays: FxHashMap<u32, Variable>,
    /// The module-scope variables that it names.
    pub variables: Vec<Variable>,
    /// The last place in the user's source.
    pub loc: Loc,
}

impl<'a> Emitter<'a> {
    /// Gives the module-scope variables that the function names.
    pub(super) fn function(&mut self, id: FunctionId) -> Result<Vec<Variable>, Diagnostic> {
        let function = &self.module[id];
        if function.params.len() > MAX_PARAMETERS {
            let message = format!(
                "'{}' has more than the {MAX_PARAMETERS} parameters that SPIR-V allows",
                function.name
            );
            return Err(Diagnostic::error(function.loc, message));
        }
        let mut writer = FunctionWriter {
            emitter: self,
            function,
            ids: vec![0; function.insts().len()],
            constant_ids: vec![0; function.constants().len()],
            frames: Vec::new(),
            block: 0,
            pending: Words::new(),
            cases: FxHashMap::default(),
            local_arrays: FxHashMap::default(),
            variables: Vec::new(),
            loc: function.loc,
        };
        writer.header(id);
        writer.look_ahead();
        writer.body()?;
        writer.push(Spirv::FunctionEnd, &[]);
        Ok(writer.variables)
    }

    pub(super) fn function_id(&mut self, function: FunctionId) -> Id {
        if self.function_ids[function.index()] == 0 {
            self.function_ids[function.index()] = self.writer.id();
        }
        self.function_ids[function.index()]
    }
}

impl FunctionWriter<'_, '_> {
    fn header(&mut self, id: FunctionId) {
        let function = self.function;
        let types: Words = [function.result].iter().chain(&function.params).map(|&ty| self.ty(ty)).collect();
        let signature = self.emitter.writer.shared_type(Spirv::TypeFunction, &types);
        let control = if function.inlining == Inlining::Always {
            FunctionControl::INLINE
        } else {
            FunctionControl::NONE
        };
        let id = self.emitter.function_id(id);
        if self.emitter.options.output.debug_info {
            self.emitter.writer.names.push_text(Spirv::Name, &[id], function.name.as_bytes(), &[]);
        }
        self.push(Spirv::Function, &[types[0], id, control.bits(), signature]);
        for (index, &ty) in types[1..].iter().enumerate() {
            self.ids[index] = self.value(Spirv::FunctionParameter, ty, &[]);
        }
        let entry = self.emitter.writer.id();
        self.start_block(entry);
    }

    /// Declares the function's arrays, which must come first, and finds each switch's cases.
    fn look_ahead(&mut self) {
        let mut switches = Vec::new();
        for (at, inst) in self.function.iter() {
            match inst.op {
                Op::Switch => switches.push(at),
                Op::End(label) => drop(switches.pop_if(|switch| *switch == label)),
                Op::Case => switches
                    .last()
                    .into_iter()
                    .for_each(|&switch| self.cases.entry(switch).or_default().push(at)),
                Op::Element(array) if !self.local_arrays.contains_key(&array) => {
                    let Emitter { variables, writer, interface, .. } = &mut *self.emitter;
                    let Some(ty) = variables.function_array(writer, array) else { continue };
                    let class = StorageClass::Function;
                    let (pointer, element) =
                        (writer.pointer(class, ty), writer.ty(interface.arrays[array as usize].element));
                    let id = self.value(Spirv::Variable, pointer, &[class as u32]);
                    self.local_arrays.insert(array, Variable { id, class, element, row_length: None });
                }
                _ => {}
            }
        }
    }

    fn body(&mut self) -> Result<(), Diagnostic> {
        let mut line = None;
        for (at, inst) in self.function.iter() {
            if inst.loc != Loc::NONE {
                self.loc = inst.loc;
            }
            let capability_count = self.emitter.checked_capabilities;
            self.ids[at.index()] = match inst.op {
                Op::Nop | Op::Argument(_) => continue,
                Op::Param(index) | Op::Result(index) => self.pending[index as usize],
                op if op.is_control() => {
                    line = None;
                    self.control(at)?;
                    0
                }
                _ => {
                    if self.emitter.options.output.debug_info && line.replace(self.loc) != Some(self.loc) {
                        self.line();
                    }
                    self.instruction(inst)?
                }
            };
            if self.emitter.writer.capabilities.len() > capability_count {
                self.emitter.check_capabilities(self.loc)?;
            }
        }
        Ok(())
    }

    fn line(&mut self) {
        if let Some(position) = self.emitter.sources.position(self.loc) {
            let file = self.emitter.writer.string(position.file.as_bytes());
            self.push(Spirv::Line, &[file, position.line, position.column]);
        }
    }

    pub fn ty(&mut self, ty: Type) -> Id {
        self.emitter.writer.ty(ty)
    }

    pub fn id(&mut self, value: Value) -> Id {
        if !value.is_constant() {
            return self.ids[value.index()];
        }
        if self.constant_ids[value.index()] == 0 {
            let (constant, writer) = (&self.function.constants()[value.index()], &mut self.emitter.writer);
            self.constant_ids[value.index()] = match &constant.kind {
                &ConstantKind::Bits(bits) => writer.splat(constant.ty, bits),
                ConstantKind::Lanes(lanes) => writer.lanes(constant.ty, lanes.iter().copied()),
                _ => {
                    let op = if self.emitter.options.workarounds.no_undef {
                        Spirv::ConstantNull
                    } else {
                        Spirv::Undef
                    };
                    let ty = writer.ty(constant.ty);
                    writer.shared_value(op, &[ty])
                }
            };
        }
        self.constant_ids[value.index()]
    }

    pub fn ids(&mut self, values: &[Value]) -> Words {
        values.iter().map(|&value| self.id(value)).collect()
    }

    pub fn push(&mut self, op: Spirv, operands: &[u32]) {
        self.emitter.writer.code.push(op, operands);
    }

    /// Writes an instruction that has a result.
    pub fn value(&mut self, op: Spirv, ty: Id, operands: &[u32]) -> Id {
        self.emitter.writer.value(op, ty, operands)
    }

    pub fn start_block(&mut self, label: Id) {
        self.block = label;
        self.push(Spirv::Label, &[label]);
    }
}
