//! Writes the text form.

use crate::{
    Access, ArgumentKind, Constant, ConstantKind, Function, Global, Inlining, Inst, Kernel, Linkage, Module,
    Op, RawInstruction, Scalar, SourceType, Type, Unroll, Value,
};
use std::fmt::{Display, Formatter, Result};

/// Deeper constructs are not indented further, so that the text stays linear in size.
const MAX_INDENT: usize = 32;

struct Quoted<'a>(&'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "\"{}\"", self.0.escape_ascii())
    }
}

fn quoted(text: &str) -> Quoted<'_> {
    Quoted(text.as_bytes())
}

fn flags(f: &mut Formatter, flags: &[(bool, &str)]) -> Result {
    flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, name)| write!(f, " {name}"))
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let name = match self.scalar {
            Scalar::Ptr(space) => format!("{space:?}*"),
            Scalar::Image(image) => format!("{}.{}", image.kind.name(), image.access.name()),
            Scalar::Target(index) => format!("target.{index}"),
            scalar => format!("{scalar:?}"),
        };
        f.write_str(&name.to_lowercase())?;
        if self.is_vector() { write!(f, "x{}", self.lanes) } else { Ok(()) }
    }
}

fn lane(f: &mut Formatter, ty: Type, bits: u64) -> Result {
    match ty.scalar {
        _ if ty.is_int() => write!(f, "{}", ty.sign_extend(bits)),
        _ if !ty.is_float() => write!(f, "{bits}"),
        _ if ty.float_value(bits).is_nan() => write!(f, "{bits:#x}"),
        Scalar::F64 => write!(f, "{:?}", ty.float_value(bits)),
        _ => write!(f, "{:?}", ty.float_value(bits) as f32),
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.kind {
            ConstantKind::Bits(bits) => lane(f, self.ty, *bits)?,
            ConstantKind::Lanes(lanes) => {
                for (index, &bits) in lanes.iter().enumerate() {
                    f.write_str(if index == 0 { "" } else { "," })?;
                    lane(f, self.ty, bits)?;
                }
            }
            ConstantKind::Global(id) => write!(f, "@{}", id.0)?,
            ConstantKind::Undefined => f.write_str("undefined")?,
        }
        write!(f, ":{}", self.ty)
    }
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "align {}", self.align())?;
        flags(f, &[(self.volatile, "volatile")])
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match *self {
            Op::Unary(op) => write!(f, "{op:?}"),
            Op::Binary(op) => write!(f, "{op:?}"),
            Op::Compare(op) => write!(f, "{op:?}"),
            Op::Cast(op) => write!(f, "{op:?}"),
            Op::Var { size, align } => write!(f, "Var {size} align {align}"),
            Op::PtrAdd { stride } => write!(f, "PtrAdd {stride}"),
            Op::Load(access) => write!(f, "Load {access}"),
            Op::Store(access) => write!(f, "Store {access}"),
            Op::Copy { size, access } => write!(f, "Copy {size} {access}"),
            Op::Zero { size, access } => write!(f, "Zero {size} {access}"),
            Op::Call(id) => write!(f, "Call {}", id.0),
            Op::Builtin(overload) => write!(f, "Builtin {}", quoted(&overload.to_string())),
            Op::Raw { id, effects, lanewise } => {
                write!(f, "Raw {}", id.0)?;
                effects.iter_names().try_for_each(|(name, _)| write!(f, " {name}"))?;
                flags(f, &[(lanewise, "lanewise")])
            }
            Op::Input(input) => write!(f, "Input {input:?}"),
            Op::Loop(Unroll::Unspecified) => f.write_str("Loop"),
            Op::Loop(Unroll::Times(count)) => write!(f, "Loop Times {count}"),
            Op::Loop(unroll) => write!(f, "Loop {unroll:?}"),
            Op::End(_) => f.write_str("End"),
            Op::Exit(label) => write!(f, "Exit %{}", label.index()),
            Op::Continue(label) => write!(f, "Continue %{}", label.index()),
            Op::Argument(number) => write!(f, "Argument {number}"),
            Op::Extract(number) => write!(f, "Extract {number}"),
            Op::Bound(number) => write!(f, "Bound {number}"),
            Op::Element(number) => write!(f, "Element {number}"),
            Op::Param(_) => f.write_str("Param"),
            Op::Result(_) => f.write_str("Result"),
            Op::Label(number, Unroll::Unspecified) => write!(f, "Label {number}"),
            Op::Label(number, unroll) => write!(f, "Label {number} {unroll:?}"),
            Op::Goto(number) => write!(f, "Goto {number}"),
            op => write!(f, "{op:?}"),
        }
    }
}

fn instruction(f: &mut Formatter, function: &Function, at: Value, inst: &Inst) -> Result {
    if inst.op.opens_construct() {
        write!(f, "%{} = ", at.index())?;
    } else if inst.ty != Type::VOID {
        write!(f, "%{}:{} = ", at.index(), inst.ty)?;
    }
    write!(f, "{}", inst.op)?;
    for operand in function.operands(inst) {
        match function.constants.get(operand.index()).filter(|_| operand.is_constant()) {
            Some(constant) => write!(f, " {constant}")?,
            None => write!(f, " %{}", operand.index())?,
        }
    }
    let on_floats = function.operands(inst).iter().any(|&operand| function.ty(operand).is_float());
    inst.math.iter_names().filter(|_| on_floats).try_for_each(|(name, _)| write!(f, " {name}"))?;
    flags(f, &[(inst.no_signed_wrap, "no_signed_wrap")])?;
    writeln!(f)
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "function {}", quoted(&self.name))?;
        self.params.iter().try_for_each(|param| write!(f, " {param}"))?;
        write!(f, " -> {}", self.result)?;
        flags(
            f,
            &[
                (self.inlining == Inlining::Always, "always_inline"),
                (self.inlining == Inlining::Never, "noinline"),
                (self.linkage == Linkage::External, "external"),
                (self.linkage == Linkage::Weak, "weak"),
                (self.from_library, "library"),
                (self.has_gotos, "gotos"),
            ],
        )?;
        writeln!(f)?;
        let mut depth = 1_usize;
        for (at, inst) in self.iter() {
            depth = depth.saturating_sub(matches!(inst.op, Op::Else | Op::Case | Op::End(_)).into());
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENT))?;
            instruction(f, self, at, inst)?;
            depth += usize::from(inst.op.opens_construct() || matches!(inst.op, Op::Else | Op::Case));
        }
        Ok(())
    }
}

impl Display for Global {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let Global { space, size, align, kind, linkage, .. } = self;
        write!(f, "global {} {space:?} {size} align {align} {kind:?} {linkage:?}", quoted(&self.name))?;
        write!(f, " {}", Quoted(&self.bytes))?;
        self.relocations
            .iter()
            .try_for_each(|to| write!(f, " pointer {} {} {}", to.offset, to.target.0, to.addend))
    }
}

impl Display for RawInstruction {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "raw {} literals {}", self.opcode, self.literal_operands)?;
        self.set.iter().try_for_each(|set| write!(f, " set {}", quoted(set)))?;
        self.capabilities.iter().try_for_each(|capability| write!(f, " capability {capability}"))?;
        self.extensions.iter().try_for_each(|extension| write!(f, " extension {}", quoted(extension)))?;
        self.pointee.iter().try_for_each(|pointee| write!(f, " pointee {pointee}"))?;
        self.member.iter().try_for_each(|member| write!(f, " member {member}"))
    }
}

impl Display for SourceType {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            SourceType::Plain { ty, signed } => write!(f, "{}{ty}", if *signed { "signed " } else { "" }),
            SourceType::Array { element, length } => write!(f, "array {length} {element}"),
            SourceType::Record { size, align, fields } => {
                write!(f, "record {size} align {align} {{")?;
                fields.iter().try_for_each(|field| {
                    write!(f, " {} {} {}", quoted(&field.name), field.offset, field.ty)
                })?;
                f.write_str(" }")
            }
        }
    }
}

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "kernel {} {} {}", quoted(&self.name), self.function.0, quoted(&self.attributes))?;
        self.required_group_size.iter().try_for_each(|[x, y, z]| write!(f, " size {x} {y} {z}"))?;
        self.group_size_hint.iter().try_for_each(|[x, y, z]| write!(f, " hint {x} {y} {z}"))?;
        self.required_subgroup_size.iter().try_for_each(|size| write!(f, " subgroup {size}"))?;
        if let Some((ty, signed)) = self.vector_type_hint {
            write!(f, " vector {ty}")?;
            flags(f, &[(signed, "signed")])?;
        }
        for argument in &self.arguments {
            write!(f, "\n  argument {} {}", quoted(&argument.name), quoted(&argument.type_name))?;
            if argument.base_type_name != argument.type_name {
                write!(f, " base {}", quoted(&argument.base_type_name))?;
            }
            flags(
                f,
                &[
                    (argument.is_const, "const"),
                    (argument.is_volatile, "volatile"),
                    (argument.is_restrict, "restrict"),
                    (argument.has_signless_texels, "signless"),
                ],
            )?;
            match &argument.kind {
                ArgumentKind::Data(ty) => write!(f, " data {ty}"),
                ArgumentKind::Pointer(space, None) => write!(f, " pointer {space:?}"),
                ArgumentKind::Pointer(space, Some(pointee)) => write!(f, " pointer {space:?} to {pointee}"),
                ArgumentKind::Image(image) => write!(f, " image {}", Type::of(Scalar::Image(*image))),
                ArgumentKind::Sampler => f.write_str(" sampler"),
                ArgumentKind::Pipe(ty) => write!(f, " pipe {ty}"),
            }?;
        }
        Ok(())
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "module {}", self.pointer_bits)?;
        for (index, global) in self.globals.iter().enumerate() {
            writeln!(f, "{index} = {global}")?;
        }
        for (index, raw) in self.raw_instructions.iter().enumerate() {
            writeln!(f, "{index} = {raw}")?;
        }
        for (index, format) in self.printf_formats.iter().enumerate() {
            write!(f, "{index} = printf {}", quoted(&format.format))?;
            format.argument_sizes.iter().try_for_each(|size| write!(f, " {size}"))?;
            writeln!(f)?;
        }
        self.kernels.iter().try_for_each(|kernel| writeln!(f, "{kernel}"))?;
        self.functions
            .iter()
            .enumerate()
            .try_for_each(|(index, function)| write!(f, "\n{index} = {function}"))
    }
}
