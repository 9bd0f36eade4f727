//! Reads the items of a module. `body` reads instructions.

use super::body::Body;
use super::words::{Parsed, SPACES, Words};
use crate::{
    ArgumentKind, Field, Function, FunctionId, Global, GlobalId, GlobalKind, Inlining, Kernel,
    KernelArgument, Linkage, Module, PrintfFormat, RawInstruction, Relocation, Scalar, SourceType, verify,
};
use spiracl_source::Loc;
use std::str::FromStr;

/// How deep the type of a kernel argument may be.
const MAX_TYPE_DEPTH: u32 = 256;

impl FromStr for Module {
    type Err = String;

    /// Reads the text form as it stands, with no folding, and verifies it.
    fn from_str(text: &str) -> Result<Module, String> {
        let mut module = Module::new(32);
        let mut body = Body::default();
        for (index, line) in text.lines().enumerate() {
            let mut words = Words(line);
            let parsed = words.peek().map_or(Ok(()), |_| item(&mut module, &mut body, &mut words));
            parsed
                .and_then(|()| words.peek().map_or(Ok(()), |extra| Err(format!("unexpected '{extra}'"))))
                .map_err(|message| format!("line {}: {message}", index + 1))?;
        }
        verify(&module).map(|()| module)
    }
}

fn item<'a>(module: &mut Module, body: &mut Body<'a>, words: &mut Words<'a>) -> Parsed<()> {
    // An item's position in its table is only there for the reader.
    if words.peek().is_some_and(|word| word.parse::<u32>().is_ok()) {
        words.word()?;
        words.expect("=")?;
    }
    if words.eat("module") {
        module.pointer_bits = words.one_of([32, 64])?;
    } else if words.eat("global") {
        module.globals.push(global(words)?);
    } else if words.eat("raw") {
        module.raw_instructions.push(raw(words)?);
    } else if words.eat("printf") {
        let format = words.string()?;
        let argument_sizes =
            std::iter::from_fn(|| words.peek().map(|_| words.number())).collect::<Parsed<_>>()?;
        module.printf_formats.push(PrintfFormat { format, argument_sizes });
    } else if words.eat("kernel") {
        module.kernels.push(kernel(words)?);
    } else if words.eat("argument") {
        module.kernels.last_mut().ok_or("an argument needs a kernel")?.arguments.push(argument(words)?);
    } else if words.eat("function") {
        module.functions.push(function(words)?);
        *body = Body::default();
    } else {
        body.instruction(module.functions.last_mut().ok_or("an instruction needs a function")?, words)?;
    }
    Ok(())
}

fn global(words: &mut Words) -> Parsed<Global> {
    Ok(Global {
        name: words.string()?,
        space: words.one_of(SPACES)?,
        size: words.number()?,
        align: words.align()?,
        kind: words.one_of([GlobalKind::Defined, GlobalKind::Imported, GlobalKind::PrintfBuffer])?,
        linkage: words.one_of([Linkage::Internal, Linkage::External, Linkage::Weak])?,
        bytes: words.bytes()?,
        relocations: words.each_after("pointer", |words| {
            Ok(Relocation {
                offset: words.number()?,
                target: GlobalId(words.number()?),
                addend: words.number()?,
            })
        })?,
        loc: Loc::NONE,
    })
}

fn raw(words: &mut Words) -> Parsed<RawInstruction> {
    Ok(RawInstruction {
        opcode: words.number()?,
        literal_operands: words.after("literals", Words::number)?.unwrap_or(0),
        set: words.after("set", Words::string)?,
        capabilities: words.each_after("capability", Words::number)?,
        extensions: words.each_after("extension", Words::string)?,
        pointee: words.after("pointee", Words::ty)?,
        member: words.after("member", Words::number)?,
    })
}

fn kernel(words: &mut Words) -> Parsed<Kernel> {
    let triple = |words: &mut Words| Ok([words.number()?, words.number()?, words.number()?]);
    Ok(Kernel {
        name: words.string()?,
        function: FunctionId(words.number()?),
        attributes: words.string()?,
        required_group_size: words.after("size", triple)?,
        group_size_hint: words.after("hint", triple)?,
        required_subgroup_size: words.after("subgroup", Words::number)?,
        vector_type_hint: words.after("vector", |words| Ok((words.ty()?, words.eat("signed"))))?,
        arguments: Vec::new(),
    })
}

fn argument(words: &mut Words) -> Parsed<KernelArgument> {
    let (name, type_name) = (words.string()?, words.string()?);
    Ok(KernelArgument {
        name,
        base_type_name: words.after("base", Words::string)?.unwrap_or_else(|| type_name.clone()),
        type_name,
        is_const: words.eat("const"),
        is_volatile: words.eat("volatile"),
        is_restrict: words.eat("restrict"),
        has_signless_texels: words.eat("signless"),
        kind: match words.word()? {
            "data" => ArgumentKind::Data(source_type(words, 0)?),
            "pointer" => {
                ArgumentKind::Pointer(words.one_of(SPACES)?, words.after("to", |it| source_type(it, 0))?)
            }
            "sampler" => ArgumentKind::Sampler,
            "pipe" => ArgumentKind::Pipe(source_type(words, 0)?),
            other => match words.ty()?.scalar {
                Scalar::Image(image) if other == "image" => ArgumentKind::Image(image),
                _ => return Err("unknown kind of argument".into()),
            },
        },
        loc: Loc::NONE,
    })
}

fn source_type(words: &mut Words, depth: u32) -> Parsed<SourceType> {
    if depth > MAX_TYPE_DEPTH {
        return Err("the type is nested too deeply".into());
    }
    if words.eat("array") {
        return Ok(SourceType::Array {
            length: words.number()?,
            element: source_type(words, depth + 1)?.into(),
        });
    }
    if !words.eat("record") {
        return Ok(SourceType::Plain { signed: words.eat("signed"), ty: words.ty()? });
    }
    let (size, align, mut fields) = (words.number()?, words.align()?, Vec::new());
    words.expect("{")?;
    while !words.eat("}") {
        fields.push(Field {
            name: words.string()?,
            offset: words.number()?,
            ty: source_type(words, depth + 1)?,
        });
    }
    Ok(SourceType::Record { size, align, fields: fields.into() })
}

fn function(words: &mut Words) -> Parsed<Function> {
    let name = words.string()?;
    let params = std::iter::from_fn(|| (!words.eat("->")).then(|| words.ty())).collect::<Parsed<_>>()?;
    let mut function = Function::new(name, params, words.ty()?, Loc::NONE);
    while words.peek().is_some() {
        match words.word()? {
            "always_inline" => function.inlining = Inlining::Always,
            "noinline" => function.inlining = Inlining::Never,
            "external" => function.linkage = Linkage::External,
            "weak" => function.linkage = Linkage::Weak,
            "library" => function.from_library = true,
            "gotos" => function.has_gotos = true,
            other => return Err(format!("unknown attribute '{other}'")),
        }
    }
    Ok(function)
}
