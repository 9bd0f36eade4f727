//! Describes a kernel to the host, from its parameters and whatever metadata it has.
//!
//! The parameters' types decide how arguments are passed. Metadata adds names, signs, and what pointers point to.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spiracl_builtins::Ty;
use spiracl_ir::{self as ir, ArgumentKind, Field, Kernel, KernelArgument, Scalar, SourceType, Space};
use spiracl_llvm::model::{
    Attribute, AttributeFlag, Function, FunctionId, Metadata, MetadataId, Module, Type, TypeId,
};

use crate::call::{Callee, catalogue_scalar};
use crate::function::param_attributes;
use crate::operand::Form;
use crate::types::Parts;
use crate::{Importer, Outcome, limits};

/// The operands of the node that is attached to a function as `kind`.
fn attached<'m>(module: &'m Module, function: &Function, kind: &str) -> &'m [Option<MetadataId>] {
    function.attachments.iter().find(|(own, _)| own == kind).map_or(&[], |&(_, node)| module.operands(node))
}

/// What the metadata `kind` says about one parameter.
pub fn argument_text<'m>(
    module: &'m Module,
    function: &Function,
    kind: &str,
    index: usize,
) -> Option<&'m str> {
    let text = module.string((*attached(module, function, kind).get(index)?)?)?;
    str::from_utf8(text).ok().filter(|text| !text.contains('\0'))
}

/// The scalar or the vector that clang names so: `uint4`, or `uint __attribute__((ext_vector_type(4)))`.
fn number_named(name: &str) -> Option<Ty> {
    let (scalar, lanes) = name.split_once(" __attribute__((ext_vector_type(").unwrap_or((name, ""));
    let scalar = scalar.replace("unsigned ", "u").replace("signed ", "");
    Ty::number_named(&format!("{scalar}{}", lanes.trim_end_matches(')')))
}

fn number_name(ty: ir::Type, signed: bool) -> Option<String> {
    Some(Ty::Number(catalogue_scalar(ty, signed)?, ty.lanes).to_string())
}

/// C++ lets a kernel take a `bool`, which a host passes as a byte, or a generic pointer, which is to a buffer.
fn from_host(ty: ir::Type) -> ir::Type {
    match ty.scalar {
        Scalar::Bool if !ty.is_vector() => ir::Type::I8,
        Scalar::Ptr(Space::Generic) => ir::Type::ptr(Space::Global),
        _ => ty,
    }
}

impl Importer<'_> {
    pub(crate) fn kernel(&mut self, id: FunctionId) -> Outcome<Kernel> {
        let (source, function) = (self.source, &self.source.functions[id.index()]);
        let (result, params, variadic) = source.signature(function);
        let (Callee::Function(made), Form::VOID, false) =
            (self.callee(id)?, self.layouts.form(result)?, variadic)
        else {
            return Err("a kernel takes a fixed list of arguments, and returns nothing".into());
        };
        if function.symbol.name.is_empty() || function.symbol.name.contains('\0') {
            return Err("this is no name for a kernel".into());
        }
        let argument = |(index, &ty)| {
            self.argument(function, index, ty)
                .map_err(|fault| format!("argument {index} of the kernel: {fault}"))
        };
        let arguments = params.iter().enumerate().map(argument).collect::<Outcome<_>>()?;
        let numbers = |kind| {
            let number =
                |id: &Option<MetadataId>| u32::try_from(source.number((*id)?)?).ok().filter(|&it| it > 0);
            let numbers = attached(source, function, kind).iter().map(number).collect::<Option<Vec<u32>>>();
            numbers.ok_or_else(|| format!("'{kind}' is not a list of positive numbers"))
        };
        // SYCL leaves out the dimensions that a kernel does not have.
        let size = |kind| {
            let given = numbers(kind)?;
            Ok::<_, String>(
                (!given.is_empty()).then(|| [0, 1, 2].map(|at| given.get(at).copied().unwrap_or(1))),
            )
        };
        let mut kernel = Kernel {
            name: function.symbol.name.clone(),
            function: self.entry_function(made),
            arguments,
            required_group_size: size("reqd_work_group_size")?,
            group_size_hint: size("work_group_size_hint")?,
            required_subgroup_size: numbers("intel_reqd_sub_group_size")?.first().copied(),
            vector_type_hint: self.vector_type_hint(function),
            attributes: String::new(),
        };
        let sizes = [
            ("reqd_work_group_size", kernel.required_group_size),
            ("work_group_size_hint", kernel.group_size_hint),
        ];
        let sizes =
            sizes.into_iter().filter_map(|(name, size)| size.map(|[x, y, z]| format!("{name}({x},{y},{z})")));
        let hint = kernel
            .vector_type_hint
            .and_then(|(ty, signed)| Some(format!("vec_type_hint({})", number_name(ty, signed)?)));
        let subgroups =
            kernel.required_subgroup_size.map(|size| format!("intel_reqd_sub_group_size({size})"));
        kernel.attributes = sizes.chain(hint).chain(subgroups).collect::<Vec<_>>().join(" ");
        Ok(kernel)
    }

    /// `function`, or one that adapts what a host passes and calls it.
    fn entry_function(&mut self, function: ir::FunctionId) -> ir::FunctionId {
        let inner = &mut self.module[function];
        if inner.params.iter().all(|&ty| from_host(ty) == ty) {
            return function;
        }
        let mut outer = inner.declaration();
        outer.params.iter_mut().for_each(|ty| *ty = from_host(*ty));
        inner.linkage = ir::Linkage::Internal;
        let mut b = ir::Builder::new(outer);
        let adapt = |(index, &ty): (usize, &ir::Type)| match ty {
            ir::Type::BOOL => b.compare_with(ir::Compare::Ne, b.argument(index), 0),
            _ => b.cast(ir::CastOp::SpaceCast, b.argument(index), ty),
        };
        let arguments: ir::Values = inner.params.iter().enumerate().map(adapt).collect();
        b.emit(ir::Op::Call(function), ir::Type::VOID, &arguments);
        self.module.add_function(b.finish())
    }

    fn vector_type_hint(&self, function: &Function) -> Option<(ir::Type, bool)> {
        let &[Some(example), Some(signed)] = attached(self.source, function, "vec_type_hint") else {
            return None;
        };
        let Metadata::Constant(example) = self.source.metadata[example] else { return None };
        let form = self
            .layouts
            .form(self.source.constants[example].ty)
            .ok()
            .filter(|form| form.is_ordinary_number())?;
        Some((form.single()?, self.source.number(signed)? != 0))
    }

    fn argument(&self, function: &Function, index: usize, ty: TypeId) -> Outcome<KernelArgument> {
        let text = |kind| argument_text(self.source, function, kind, index);
        let type_name = text("kernel_arg_type").or(text("kernel_arg_base_type"));
        let base_type_name = text("kernel_arg_base_type").or(type_name);
        let element_name = base_type_name.map(|name| name.strip_suffix('*').unwrap_or(name).trim_end());
        let named = element_name.and_then(number_named).and_then(|ty| match ty {
            Ty::Number(scalar, lanes) => {
                Some(SourceType::Plain { ty: ir::Type::number(scalar, lanes), signed: scalar.is_signed() })
            }
            _ => None,
        });
        let (form, attributes) = (self.layouts.form(ty)?, param_attributes(self.source, function, index));
        let form = form
            .single()
            .filter(|&ty| from_host(ty) != ty)
            .map_or(form, |ty| self.layouts.plain(from_host(ty)));
        let has = |flag: AttributeFlag| attributes.contains(&Attribute::Flag(flag));
        let kind = match (form.holder, self.passed_by_value(attributes)?) {
            (Scalar::Ptr(Space::Private), Some((record, align))) => {
                ArgumentKind::Data(self.record_argument(record, align)?)
            }
            (Scalar::Void, _) => ArgumentKind::Data(self.record_argument(form, self.layouts.align(form))?),
            (Scalar::Ptr(space @ (Space::Global | Space::Constant | Space::Local)), None)
                if form.lanes == 1 =>
            {
                ArgumentKind::Pointer(space, named.or_else(|| self.pointee(ty, element_name)))
            }
            (Scalar::Image(image), _) => ArgumentKind::Image(image),
            (Scalar::Sampler, _) => ArgumentKind::Sampler,
            (Scalar::ReadPipe | Scalar::WritePipe, _) => {
                ArgumentKind::Pipe(named.unwrap_or(SourceType::Plain { ty: ir::Type::I8, signed: false }))
            }
            _ if form.is_ordinary_number() && form.is_whole() => {
                let signed = match named {
                    Some(SourceType::Plain { signed, .. }) => signed,
                    _ => form.is_int() && !has(AttributeFlag::ZeroExtend),
                };
                ArgumentKind::Data(SourceType::Plain { ty: form.value_type(), signed })
            }
            _ => return Err("a host cannot pass a value of this type".into()),
        };
        let is_qualified =
            |word| text("kernel_arg_type_qual").is_some_and(|words| words.split(' ').any(|it| it == word));
        let type_name = type_name.map_or_else(|| spelling(&kind), String::from);
        Ok(KernelArgument {
            name: text("kernel_arg_name").map_or_else(|| format!("arg{index}"), String::from),
            base_type_name: base_type_name.map_or_else(|| type_name.clone(), String::from),
            type_name,
            is_const: is_qualified("const") || form.holder == Scalar::Ptr(Space::Constant),
            has_signless_texels: false,
            is_volatile: is_qualified("volatile"),
            is_restrict: form.is_pointer()
                && !matches!(kind, ArgumentKind::Data(_))
                && (is_qualified("restrict") || has(AttributeFlag::NoAlias)),
            kind,
            loc: self.loc(function.symbol.position),
        })
    }

    /// What a pointer's own type says that it points to, or else the struct that metadata names.
    fn pointee(&self, pointer: TypeId, name: Option<&str>) -> Option<SourceType> {
        let ty = match self.source.types[pointer] {
            Type::Pointer { to: Some(to), .. } => to,
            _ => self.layouts.record_named(name?.rsplit(' ').next()?)?,
        };
        self.source_type(self.layouts.form(ty).ok()?, &mut FxHashMap::default()).ok()
    }

    /// An aggregate, or whatever else comes through a pointer to the work-item's own copy.
    fn record_argument(&self, form: Form, align: u32) -> Outcome<SourceType> {
        // Back ends walk the whole of a type, so it must not be larger than it looks.
        self.spend(self.layouts.described_parts(form))?;
        let fields = match self.source_type(form, &mut FxHashMap::default())? {
            SourceType::Record { fields, .. } => fields,
            ty => [Field { name: String::new(), offset: 0, ty }].into(),
        };
        match self.layouts.size(form) {
            size @ 1..=limits::ARGUMENT_SIZE => Ok(SourceType::Record { size, align, fields }),
            size => Err(format!("a host cannot pass a value of {size} bytes")),
        }
    }

    fn source_type(&self, form: Form, known: &mut FxHashMap<Form, SourceType>) -> Outcome<SourceType> {
        self.spend(1)?;
        if let Some(known) = known.get(&form) {
            return Ok(known.clone());
        }
        let (size, align) = (self.layouts.size(form), self.layouts.align(form));
        let made = match *self.layouts.parts(form) {
            Parts::None if form.is_whole() && (form.is_ordinary_number() || form.is_pointer()) => {
                return Ok(SourceType::Plain { ty: form.value_type(), signed: form.is_int() });
            }
            Parts::None => SourceType::Array {
                element: SourceType::Plain { ty: ir::Type::I8, signed: false }.into(),
                length: size,
            },
            Parts::Array { element, length } => SourceType::Array {
                element: Arc::new(self.source_type(element, known)?),
                length: length as u32,
            },
            Parts::Fields(ref fields) => {
                let mut made = Vec::with_capacity(fields.len());
                for field in fields {
                    made.push(Field {
                        name: String::new(),
                        offset: field.offset,
                        ty: self.source_type(field.form, known)?,
                    });
                }
                SourceType::Record { size, align, fields: made.into() }
            }
        };
        Ok(known.entry(form).or_insert(made).clone())
    }
}

/// A name for an argument's type, where metadata gives none.
fn spelling(kind: &ArgumentKind) -> String {
    let of = |ty: Option<&SourceType>| match ty {
        Some(&SourceType::Plain { ty, signed }) => number_name(ty, signed).unwrap_or_else(|| "void*".into()),
        Some(_) => "struct".into(),
        None => "void".into(),
    };
    match kind {
        ArgumentKind::Data(ty) | ArgumentKind::Pipe(ty) => of(Some(ty)),
        ArgumentKind::Pointer(_, pointee) => of(pointee.as_ref()) + "*",
        ArgumentKind::Image(image) => image.kind.name().into(),
        ArgumentKind::Sampler => Ty::Sampler.to_string(),
    }
}
