//! Entry points: the parameters as the host sets them, and what `clGetKernelArgInfo` reports.

use spiracl_ir::{ArgumentKind, Kernel, KernelArgument, SourceType, Space, Type};
use spiracl_options::SpirvVersion;
use spiracl_source::Diagnostic;
use spiracl_spirv::{Id, Section};
use spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute as Attribute, Op,
};

use crate::{Emitter, MAX_NAME, unsupported};

impl Emitter<'_> {
    /// Writes the kernel's entry function, and gives its id.
    pub fn kernel(&mut self, kernel: &Kernel) -> Result<Id, Diagnostic> {
        let function = &self.module[kernel.function];
        if kernel.name.len() >= MAX_NAME {
            return Err(unsupported(function.loc, "so long a name"));
        }
        if kernel.required_subgroup_size.is_some() && !self.options.allows_spirv(SpirvVersion::V1_1) {
            return Err(unsupported(function.loc, "a required sub-group size before SPIR-V 1.1"));
        }
        let pointees: Vec<_> =
            kernel.arguments.iter().map(|argument| self.argument_pointee(argument)).collect();
        let id = self.writer.id();
        let parameters = self.define(id, function, &pointees)?;
        for (argument, parameter) in kernel.arguments.iter().zip(parameters) {
            self.describe(argument, parameter);
        }
        // The convention of Khronos's translator, which most drivers are built on.
        let qualifiers = |argument: &KernelArgument| {
            let is_pipe = matches!(argument.kind, ArgumentKind::Pipe(_));
            let words = [
                (argument.is_restrict, "restrict"),
                (argument.is_const, "const"),
                (argument.is_volatile, "volatile"),
                (is_pipe, "pipe"),
            ];
            words.into_iter().filter_map(|(has, word)| has.then_some(word)).collect::<Vec<_>>().join(" ")
                + ","
        };
        let types: String = kernel.arguments.iter().flat_map(|argument| [&argument.type_name, ","]).collect();
        let qualifiers: String = kernel.arguments.iter().map(qualifiers).collect();
        for (key, list) in [("kernel_arg_type", types), ("kernel_arg_type_qual", qualifiers)] {
            if (1..MAX_NAME).contains(&list.len()) {
                self.writer.string(format!("{key}.{}.{list}", kernel.name).as_bytes());
            }
        }
        Ok(id)
    }

    /// What a parameter points to, if a driver may care.
    fn argument_pointee(&mut self, argument: &KernelArgument) -> Option<Id> {
        match &argument.kind {
            &ArgumentKind::Pointer(_, Some(SourceType::Plain { ty, .. })) if ty.is_int() || ty.is_float() => {
                Some(self.pointee(ty))
            }
            ArgumentKind::Data(SourceType::Plain { .. })
            | ArgumentKind::Pointer(_, Some(SourceType::Plain { .. })) => None,
            ArgumentKind::Data(ty) | ArgumentKind::Pointer(Space::Local, Some(ty)) => Some(self.record(ty)),
            _ => None,
        }
    }

    /// A struct with the size and the alignment of `ty`.
    fn record(&mut self, ty: &SourceType) -> Id {
        let bits = self.module.pointer_bits;
        let unit = match ty.align(bits) {
            align @ ..=4 => Type::int(align * 8),
            align @ ..=64 => Type::I32.with_lanes(align as u8 / 4),
            _ => Type::I64.with_lanes(16),
        };
        let element = self.writer.ty(unit);
        let array = self.array(element, ty.size(bits) / unit.size(0));
        self.writer.shared_type(Op::TypeStruct, &[array])
    }

    fn describe(&mut self, argument: &KernelArgument, parameter: Id) {
        self.name(parameter, &argument.name);
        let attribute = match &argument.kind {
            &ArgumentKind::Data(SourceType::Plain { ty, signed }) if ty == Type::I8 || ty == Type::I16 => {
                if signed {
                    Attribute::Sext
                } else {
                    Attribute::Zext
                }
            }
            ArgumentKind::Data(SourceType::Plain { .. }) => return,
            ArgumentKind::Data(ty) => {
                self.writer.decorate(parameter, Decoration::Alignment, &[ty.align(self.module.pointer_bits)]);
                Attribute::ByVal
            }
            ArgumentKind::Pointer(..) if argument.is_restrict => Attribute::NoAlias,
            _ => return,
        };
        self.writer.decorate(parameter, Decoration::FuncParamAttr, &[attribute as u32]);
    }

    /// With their execution modes.
    pub fn entry_points(&mut self, ids: &[Id]) -> Section {
        let (mut entry_points, mut modes) = (Section::default(), Section::default());
        for (kernel, &id) in self.module.kernels.iter().zip(ids) {
            entry_points.push_text(
                Op::EntryPoint,
                &[ExecutionModel::Kernel as u32, id],
                kernel.name.as_bytes(),
                &self.built_ins,
            );
            let mut add = |mode: ExecutionMode, operands: &[u32]| {
                modes.push_parts(Op::ExecutionMode as u32, &[id, mode as u32], operands)
            };
            // What the source lets contract is already `mad`.
            if !self.options.math.allows_mad() {
                add(ExecutionMode::ContractionOff, &[]);
            }
            kernel.required_group_size.iter().for_each(|size| add(ExecutionMode::LocalSize, size));
            kernel.group_size_hint.iter().for_each(|size| add(ExecutionMode::LocalSizeHint, size));
            if let Some(size) = kernel.required_subgroup_size {
                self.writer.require(Capability::SubgroupDispatch);
                add(ExecutionMode::SubgroupSize, &[size]);
            }
        }
        entry_points.0.extend(modes.0);
        entry_points
    }
}
