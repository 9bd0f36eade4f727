//! What a kernel takes, known before it is lowered.

use super::{Numeric, Scalar};
use crate::reflection::{self, ArgumentKind, Declaration};
use crate::runtime::{self, Arg, ImageKind};
use spiracl_ir as ir;

/// A kernel as its source declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// Its name.
    pub name: String,
    /// Its parameters, in order.
    pub parameters: Vec<Parameter>,
    /// From `reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    /// Its attributes, separated by spaces.
    pub attributes: String,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, or nothing if a module does not say.
    pub name: String,
    /// What it takes.
    pub kind: ParameterKind,
    /// Its type, or the type that it points to, if that is a number or a vector.
    pub element: Option<Numeric>,
    /// Its type name and qualifiers, unless a module does not say.
    pub declaration: Option<Declaration>,
}

/// What a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// Plain data of this many bytes.
    Value(u32),
    /// A `global` or `constant` pointer.
    Buffer,
    /// A `local` pointer.
    Local,
    /// An image, of the kind given unless a module does not say.
    Image(Option<ImageKind>),
    /// A sampler.
    Sampler,
    /// Anything: a module neither uses nor describes it.
    Unknown,
}

/// No real kernel has more parameters, so a module that claims to is damaged.
const MAX_PARAMETERS: u32 = 1 << 16;

impl Signature {
    pub(super) fn from_source(kernel: &ir::Kernel, pointer_bits: u32) -> Self {
        Self {
            name: kernel.name.clone(),
            parameters: kernel
                .arguments
                .iter()
                .map(|argument| Parameter::from_source(argument, pointer_bits))
                .collect(),
            required_group_size: kernel.required_group_size,
            attributes: kernel.attributes.clone(),
        }
    }

    pub(super) fn from_reflection(kernel: &reflection::Kernel) -> Result<Self, runtime::Error> {
        if kernel.argument_count > MAX_PARAMETERS {
            return Err(runtime::Error::InvalidModule(format!("'{}' has too many parameters", kernel.name)));
        }
        let unknown =
            Parameter { name: String::new(), kind: ParameterKind::Unknown, element: None, declaration: None };
        let mut parameters = vec![unknown; kernel.argument_count as usize];
        for argument in &kernel.arguments {
            parameters[argument.ordinal as usize] = Parameter::from_reflection(argument);
        }
        Ok(Self {
            name: kernel.name.clone(),
            parameters,
            required_group_size: kernel.required_workgroup_size,
            attributes: kernel.attributes.clone(),
        })
    }

    /// Checks that there is an argument of the right kind and size for each parameter.
    pub fn check(&self, args: &[Arg]) -> Result<(), runtime::Error> {
        if args.len() > self.parameters.len() {
            let problem = format!("is one too many: '{}' takes {}", self.name, self.parameters.len());
            return Err(runtime::Error::Argument { ordinal: self.parameters.len() as u32, problem });
        }
        for (ordinal, parameter) in self.parameters.iter().enumerate() {
            let arg = args.get(ordinal).unwrap_or(&Arg::Unset);
            if !parameter.accepts(arg) {
                return Err(arg.mismatch(ordinal as u32, &parameter.describe()));
            }
        }
        Ok(())
    }
}

impl Parameter {
    fn from_source(argument: &ir::KernelArgument, pointer_bits: u32) -> Self {
        use ir::ArgumentKind::*;
        let (kind, element) = match &argument.kind {
            Data(ty) => (ParameterKind::Value(ty.size(pointer_bits)), Some(ty)),
            Pointer(ir::Space::Local, pointee) => (ParameterKind::Local, pointee.as_ref()),
            Pointer(_, pointee) => (ParameterKind::Buffer, pointee.as_ref()),
            Image(image) => (ParameterKind::Image(image_kind(image.kind.name())), None),
            Sampler => (ParameterKind::Sampler, None),
            Pipe(_) => (ParameterKind::Unknown, None),
        };
        let declaration = Some(spiracl_vulkan::declaration(argument));
        Self { name: argument.name.clone(), kind, element: element.and_then(numeric), declaration }
    }

    fn from_reflection(argument: &reflection::Argument) -> Self {
        use ArgumentKind::*;
        let declaration = argument.info.as_ref().and_then(|info| info.declaration.clone());
        let type_name = declaration.as_ref().map_or("", |declared| &declared.type_name);
        let element = Numeric::from_name(type_name.trim_end_matches('*'));
        let kind = match argument.kind {
            StorageBuffer(_) | UniformBuffer(_) | PointerPushConstant(_) | PointerUniform(..) => {
                ParameterKind::Buffer
            }
            PodStorageBuffer(..) if type_name.ends_with('*') => ParameterKind::Buffer,
            PodStorageBuffer(_, span) | PodUniform(_, span) | PodPushConstant(span) => {
                ParameterKind::Value(element.map_or(span.size, |element| element.size() as u32))
            }
            SampledImage(_) | StorageImage(_) => ParameterKind::Image(image_kind(type_name)),
            UniformTexelBuffer(_) | StorageTexelBuffer(_) => ParameterKind::Image(Some(ImageKind::Buffer)),
            Sampler(_) => ParameterKind::Sampler,
            Workgroup { .. } => ParameterKind::Local,
        };
        let name = argument.info.as_ref().map(|info| info.name.clone()).unwrap_or_default();
        Self { name, kind, element, declaration }
    }

    /// Whether `arg` is of the right kind and size.
    pub fn accepts(&self, arg: &Arg) -> bool {
        match (self.kind, arg) {
            (ParameterKind::Value(size), Arg::Bytes(bytes)) => {
                // Without its type, three lanes in a module look like 3/4 of what a host passes.
                bytes.len() == size as usize
                    || (self.declaration.is_none() && bytes.len() * 3 == size as usize * 4)
            }
            (ParameterKind::Image(kind), Arg::Image(image)) => {
                kind.is_none_or(|kind| kind == image.description().kind)
            }
            (ParameterKind::Buffer, Arg::Buffer(_) | Arg::Null)
            | (ParameterKind::Local, Arg::Local(_))
            | (ParameterKind::Sampler, Arg::Sampler(_))
            | (ParameterKind::Unknown, _) => true,
            _ => false,
        }
    }

    /// Whether its declaration lets the kernel change what the host can see.
    pub fn is_output(&self) -> bool {
        let writable = |declared: &Declaration| {
            declared.type_qualifier & Declaration::TYPE_CONST == 0
                && declared.address_qualifier != Declaration::ADDRESS_CONSTANT
                && declared.access_qualifier != Declaration::ACCESS_READ_ONLY
        };
        matches!(self.kind, ParameterKind::Buffer | ParameterKind::Image(_))
            && self.declaration.as_ref().is_none_or(writable)
    }

    /// What it takes, in words.
    pub fn describe(&self) -> String {
        let kind = match self.kind {
            ParameterKind::Value(size) => format!("a value of {size} bytes"),
            ParameterKind::Buffer => "a buffer".into(),
            ParameterKind::Local => "local memory".into(),
            ParameterKind::Image(_) => "an image".into(),
            ParameterKind::Sampler => "a sampler".into(),
            ParameterKind::Unknown => "anything".into(),
        };
        match &self.declaration {
            Some(declared) => format!("{kind} ({} {})", declared.type_name, self.name),
            None => kind,
        }
    }
}

fn numeric(source: &ir::SourceType) -> Option<Numeric> {
    use ir::Scalar::*;
    let &ir::SourceType::Plain { ty, signed } = source else { return None };
    let size = ir::Type::of(ty.scalar).size(0) as usize;
    let scalar = match ty.scalar {
        F16 | F32 | F64 => Scalar::Float(size),
        I8 | I16 | I32 | I64 if signed => Scalar::Signed(size),
        I8 | I16 | I32 | I64 => Scalar::Unsigned(size),
        _ => return None,
    };
    Some(Numeric { scalar, lanes: ty.lanes.into() })
}

fn image_kind(type_name: &str) -> Option<ImageKind> {
    Some(match type_name {
        "image1d_t" => ImageKind::Line,
        "image1d_array_t" => ImageKind::LineArray,
        "image1d_buffer_t" => ImageKind::Buffer,
        "image2d_t" | "image2d_depth_t" => ImageKind::Plane,
        "image2d_array_t" | "image2d_array_depth_t" => ImageKind::PlaneArray,
        "image3d_t" => ImageKind::Volume,
        _ => return None,
    })
}
