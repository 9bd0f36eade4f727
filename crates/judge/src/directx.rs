//! Runs DXIL on Vulkan. The translator puts register r of class c at binding `4 * r + c`, and everything is bound
//! by the shader's description, as a Direct3D host would.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use spiracl::cases::{Kind, Outcome, Test};
use spiracl::directx::{Class, Content, Description, Fact, Resource, Shape};
use spiracl::options::Format;
use spiracl::reflection::{
    self, ArgumentKind, Binding, BufferPlace, PrintfBuffer, Reflection, SamplerMask, Span,
};
use spiracl::runtime::{Arg, Device, Instance, Kernel, Range};
use spiracl::{Compiler, Options, Source};

use crate::Runner;

/// Along each axis of one dispatch.
const MAX_GROUPS: u32 = 65_535;

pub struct Translated {
    translator: PathBuf,
    device: Device,
}

/// Views of raw buffers hold whole words.
fn whole_words(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

/// Direct3D's samplers always take normalised coordinates.
fn sampler(mask: SamplerMask) -> Arg {
    Arg::Sampler(SamplerMask::new(true, mask.addressing(), mask.filter()))
}

/// A kernel whose n-th argument is the n-th resource.
fn reflect(description: &Description) -> Reflection {
    let mut reflection =
        Reflection { printf_strings: description.printf_strings.clone(), ..Reflection::default() };
    let mut arguments = Vec::new();
    for (ordinal, Resource { class, register, shape, content, .. }) in (0..).zip(&description.resources) {
        let binding = Binding { set: 0, binding: 4 * register + *class as u32 };
        let kind = match (content, shape, class) {
            (&Content::Printf { size }, ..) => {
                reflection.printf_buffer =
                    Some(PrintfBuffer { place: BufferPlace::StorageBuffer(binding), size });
                continue;
            }
            (&Content::Constants { size }, ..) => ArgumentKind::PodUniform(binding, Span { offset: 0, size }),
            (_, Shape::RawBuffer, _) => ArgumentKind::StorageBuffer(binding),
            (_, Shape::Sampler, _) => ArgumentKind::Sampler(binding),
            (_, Shape::TypedBuffer, Class::Srv) => ArgumentKind::UniformTexelBuffer(binding),
            (_, Shape::TypedBuffer, _) => ArgumentKind::StorageTexelBuffer(binding),
            (.., Class::Srv) => ArgumentKind::SampledImage(binding),
            _ => ArgumentKind::StorageImage(binding),
        };
        arguments.push(reflection::Argument { ordinal, kind, info: None });
    }
    reflection.kernels.push(reflection::Kernel {
        name: "main".into(),
        argument_count: description.resources.len() as u32,
        may_use_printf: reflection.printf_buffer.is_some(),
        required_workgroup_size: Some(description.group_size),
        arguments,
        ..reflection::Kernel::default()
    });
    reflection
}

fn constants(
    description: &Description,
    size: u32,
    range: &Range,
    kinds: &HashMap<u32, &Kind>,
) -> Result<Vec<u8>> {
    let mut block = vec![0; size as usize];
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    for constant in &description.constants {
        let bytes: Vec<u8> = match constant.value {
            Fact::GroupCount => {
                words(&[0, 1, 2].map(|axis| range.global[axis] / description.group_size[axis]))
            }
            Fact::WorkDim => words(&[range.dimensions]),
            Fact::GlobalOffset => words(&range.offset),
            Fact::Argument(ordinal)
            | Fact::ChannelOrder(ordinal)
            | Fact::ChannelDataType(ordinal)
            | Fact::SamplerMask(ordinal) => match (kinds.get(&ordinal), constant.value) {
                (Some(Kind::Value(bytes)), _) => bytes.clone(),
                (Some(Kind::Sampler(mask)), _) => words(&[mask.0]),
                (Some(Kind::Image(_, image)), Fact::ChannelOrder(_)) => words(&[image.format.order as u32]),
                (Some(Kind::Image(_, image)), _) => words(&[image.format.data_type as u32]),
                _ => bail!("argument {ordinal} is of the wrong kind"),
            },
        };
        ensure!(bytes.len() == constant.size as usize, "{:?} takes {} bytes", constant.value, constant.size);
        block[constant.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(block)
}

impl Translated {
    pub fn open(translator: &Path) -> Result<Self> {
        Ok(Self {
            translator: translator.into(),
            device: Instance::from_environment()?.default_adapter()?.open()?,
        })
    }

    fn build(&self, source: &Source, options: Options) -> Result<(Kernel, Description)> {
        let artifact = Compiler::new(options).emit(vec![source.clone()], Format::Dxil)?;
        let description = artifact.description.context("the shader has no description")?;
        let mut translator =
            Command::new(&self.translator).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        translator.stdin.take().context("no pipe to the translator")?.write_all(&artifact.bytes)?;
        let translated = translator.wait_with_output()?;
        ensure!(translated.status.success(), "the translator ended with {}", translated.status);
        let words = reflection::words_from_bytes(&translated.stdout)?;
        Ok((self.device.load_described(&words, reflect(&description), None)?.kernel("main")?, description))
    }

    /// `variables` are the program-scope ones, which the tests of a file share.
    fn test(
        &self,
        (kernel, description): &(Kernel, Description),
        test: &Test,
        variables: &mut Option<Arg>,
    ) -> Result<Outcome> {
        let (device, range) = (&self.device, test.settings.range());
        if (0..3).any(|axis| !range.global[axis].is_multiple_of(description.group_size[axis])) {
            return Ok(Outcome::Unsupported("work-groups of different sizes".into()));
        }
        if (0..3).any(|axis| range.global[axis] / description.group_size[axis] > MAX_GROUPS) {
            return Ok(Outcome::Unsupported(format!("more than {MAX_GROUPS} work-groups along an axis")));
        }
        let (mut kinds, mut objects) = (HashMap::new(), HashMap::new());
        for (index, kind, contents) in test.arguments() {
            let parameter = description.arguments.get(index).context("the kernel has too few arguments")?;
            let object = match kind {
                Kind::Buffer(_) => Arg::Buffer(device.buffer_from(&whole_words(contents))?),
                Kind::Within { .. } => return Ok(Outcome::Unsupported("buffers that overlap".into())),
                Kind::Image(_, image) => Arg::Image(device.image_from(*image, &contents)?),
                Kind::Sampler(mask) => sampler(*mask),
                Kind::Null(size) if parameter.local_size.is_some_and(|room| *size > room as usize) => {
                    return Ok(Outcome::Unsupported("more local memory".into()));
                }
                Kind::Null(_) if parameter.observed && parameter.local_size.is_none() => {
                    return Ok(Outcome::Unsupported("a null buffer that the kernel can see".into()));
                }
                Kind::Null(_) | Kind::Value(_) => Arg::Null,
            };
            kinds.insert(index as u32, kind);
            objects.insert(index as u32, object);
        }
        let mut args = Vec::new();
        for resource in &description.resources {
            args.push(match &resource.content {
                Content::Argument(ordinal) => objects.get(ordinal).cloned().unwrap_or_default(),
                Content::Constants { size } => Arg::bytes(&constants(description, *size, &range, &kinds)?),
                Content::LiteralSampler(mask) => sampler(*mask),
                Content::ProgramVariables { data } => {
                    variables.get_or_insert(Arg::Buffer(device.buffer_from(data)?)).clone()
                }
                Content::Printf { .. } => Arg::Unset,
            });
        }
        device.wait(device.launch(kernel, &args, &Range::new(&range.global))?)?;
        test.check(|index| match objects.get(&(index as u32)) {
            Some(Arg::Buffer(buffer)) => Ok(device.read_to_vec(buffer)?),
            Some(Arg::Image(image)) => Ok(device.read_image_to_vec(image)?),
            _ => bail!("argument {index} is no buffer"),
        })
    }
}

impl Runner for Translated {
    fn has(&self, _: &str) -> bool {
        true
    }

    fn run(&self, source: &Source, options: &Options, tests: &[Test]) -> Result<Vec<Outcome>> {
        let (mut shaders, mut variables) = (HashMap::new(), None);
        let mut run = |test: &Test| {
            let mut options = options.clone();
            options.directx.kernel = test.settings.kernel.clone();
            options.directx.local_size = test.settings.range().local.or(Some([1; 3]));
            let key = options.directx.clone();
            if !shaders.contains_key(&key) {
                shaders.insert(key.clone(), self.build(source, options)?);
            }
            self.test(&shaders[&key], test, &mut variables)
        };
        Ok(tests.iter().map(|test| run(test).unwrap_or_else(Outcome::from)).collect())
    }
}
