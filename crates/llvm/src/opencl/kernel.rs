//! Kernels: their parameters, and the metadata that tells a driver about the source.

use spiracl_builtins::{Access, names};
use spiracl_ir::{self as ir, ArgumentKind, KernelArgument, SourceType};
use spiracl_source::Diagnostic;

use super::{Emitter, calls};
use crate::model::{
    Attachment, Attribute, AttributeFlag, Attributes, ConstantKind, Convention, Function, Metadata, Module,
    Symbol, Type, TypeId, Value, Visibility,
};
use crate::translate::{self, Backend, Values};

impl Emitter<'_> {
    pub(super) fn kernel(&mut self, kernel: &ir::Kernel) -> Result<(), Diagnostic> {
        let function = &self.source[kernel.function];
        let mut attributes = Attributes { function: self.definition_attributes(), ..Attributes::default() };
        let uniform = !self.options.non_uniform_work_groups();
        attributes
            .function
            .push(Attribute::Text("uniform-work-group-size".into(), uniform.to_string().into()));
        let (convention, visibility) = match self.gpu {
            Some(_) => {
                attributes.function.push(self.group_size_range(kernel)?);
                (Convention::AmdGpuKernel, Visibility::Protected)
            }
            None => (Convention::SpirKernel, Visibility::Default),
        };
        let params =
            kernel.arguments.iter().zip(&function.params).map(|(argument, &ty)| self.parameter(argument, ty));
        (self.b.params, attributes.params) = params.unzip();
        let ty = self.b.module.function_type(self.b.void, &self.b.params);
        let symbol = Symbol { visibility, ..Symbol::external(&kernel.name) };
        let attachments = self.kernel_metadata(kernel);
        let attributes = Some(self.b.module.attributes.intern(attributes));
        let id = self.b.module.add_function(Function {
            convention,
            attributes,
            attachments,
            ..Function::declare(symbol, ty)
        });

        let arguments: Values =
            (0..).zip(&kernel.arguments).map(|(index, argument)| self.argument(index, argument)).collect();
        self.b.module.functions[id.index()].body = translate::body(self, function, &arguments)?;
        Ok(())
    }

    /// The size and the alignment of an aggregate that is passed by value.
    fn aggregate(&self, argument: &KernelArgument) -> Option<(u32, u32)> {
        match &argument.kind {
            ArgumentKind::Data(ty @ (SourceType::Record { .. } | SourceType::Array { .. })) => {
                Some((ty.size(self.source.pointer_bits), ty.align(self.source.pointer_bits)))
            }
            _ => None,
        }
    }

    fn parameter(&mut self, argument: &KernelArgument, ty: ir::Type) -> (TypeId, Vec<Attribute>) {
        if let Some((size, align)) = self.aggregate(argument) {
            let fields = [self.filler_type(size, align.min(8))].into();
            let record = self.b.module.types.intern(Type::Struct { name: None, fields, packed: false });
            let (space, passing) = match self.gpu {
                Some(_) => (ir::Space::Constant, Attribute::ByReference(record)),
                None => (ir::Space::Private, Attribute::ByValue(record)),
            };
            return (self.pointer_type(space), vec![passing, Attribute::Align(align)]);
        }
        let attributes = match &argument.kind {
            ArgumentKind::Pointer(_, pointee) => {
                let align = pointee.as_ref().map(|ty| Attribute::Align(ty.align(self.source.pointer_bits)));
                let alone = argument.is_restrict.then_some(AttributeFlag::NoAlias.into());
                alone.into_iter().chain(align).collect()
            }
            ArgumentKind::Data(SourceType::Plain { signed, .. }) if self.gpu.is_none() => {
                calls::extension(ty, *signed)
            }
            _ => Vec::new(),
        };
        (self.ty(ty), attributes)
    }

    /// A work-item may write to an aggregate argument, so it gets a copy. LLVM drops one that is only read.
    fn argument(&mut self, index: u32, argument: &KernelArgument) -> Value {
        self.aggregate(argument).map_or(Value::Argument(index), |(size, align)| {
            let own = self.variable(size, align);
            self.copy(own, Value::Argument(index), size, ir::Access::aligned(align));
            own
        })
    }

    fn kernel_metadata(&mut self, kernel: &ir::Kernel) -> Vec<Attachment> {
        let hint = kernel.vector_type_hint.map(|(ty, signed)| (self.b.ty(ty), signed));
        let module = &mut self.b.module;
        let each = |text: fn(&KernelArgument) -> String| kernel.arguments.iter().map(text);
        let spaces = kernel.arguments.iter().map(address_space);
        let mut nodes = vec![
            numbers(module, "kernel_arg_addr_space", spaces),
            strings(module, "kernel_arg_access_qual", self.source[kernel.function].params.iter().map(access)),
            strings(module, "kernel_arg_type", each(|argument| argument.type_name.clone())),
            strings(module, "kernel_arg_base_type", each(|argument| argument.base_type_name.clone())),
            strings(module, "kernel_arg_type_qual", each(qualifiers)),
        ];
        if self.options.output.kernel_argument_info {
            nodes.push(strings(module, "kernel_arg_name", each(|argument| argument.name.clone())));
        }
        nodes.extend(hint.map(|(ty, signed)| {
            let example = module.constant(ty, ConstantKind::Poison);
            let parts =
                [module.metadata.intern(Metadata::Constant(example)), module.int_metadata(32, signed.into())];
            ("vec_type_hint".into(), module.node(parts))
        }));
        nodes.extend(kernel.group_size_hint.map(|size| numbers(module, "work_group_size_hint", size)));
        nodes.extend(kernel.required_group_size.map(|size| numbers(module, "reqd_work_group_size", size)));
        nodes.extend(
            kernel.required_subgroup_size.map(|size| numbers(module, "intel_reqd_sub_group_size", [size])),
        );
        nodes
    }
}

fn numbers(module: &mut Module, kind: &'static str, numbers: impl IntoIterator<Item = u32>) -> Attachment {
    let operands: Vec<_> = numbers.into_iter().map(|number| module.int_metadata(32, number.into())).collect();
    (kind.into(), module.node(operands))
}

fn strings(module: &mut Module, kind: &'static str, strings: impl Iterator<Item = String>) -> Attachment {
    let operands: Vec<_> = strings.map(|text| module.string_metadata(text)).collect();
    (kind.into(), module.node(operands))
}

/// Metadata has SPIR's numbers on every target.
fn address_space(argument: &KernelArgument) -> u32 {
    names::Target::Spir.number(calls::named_space(match argument.kind {
        ArgumentKind::Pointer(space, _) => space,
        ArgumentKind::Image(_) | ArgumentKind::Pipe(..) => ir::Space::Global,
        ArgumentKind::Data(_) | ArgumentKind::Sampler => ir::Space::Private,
    }))
}

fn access(ty: &ir::Type) -> String {
    match ty.scalar {
        ir::Scalar::Image(image) => image.access.name(),
        ir::Scalar::ReadPipe => Access::ReadOnly.name(),
        ir::Scalar::WritePipe => Access::WriteOnly.name(),
        _ => "none",
    }
    .into()
}

fn qualifiers(argument: &KernelArgument) -> String {
    let words = [
        (argument.is_restrict, "restrict"),
        (argument.is_const, "const"),
        (argument.is_volatile, "volatile"),
        (matches!(argument.kind, ArgumentKind::Pipe(..)), "pipe"),
    ];
    words.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect::<Vec<_>>().join(" ")
}
