//! Compiles an expression into a kernel and evaluates it on the Vulkan device.

use super::degrade::degrade;
use super::functions::{Arguments, Function};
use crate::format::Format;
use anyhow::Result;
use spiracl::Compiler;
use spiracl::host::Target;
use spiracl::options::{FloatWidths, Profile};
use spiracl::runtime::{Arg, Instance, Range};

const GROUP_SIZE: usize = 64;

/// What the compiler knows of `Fma`, and what the device does with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusing {
    /// The compiler is told in which types the device fuses, and in which it divides exactly.
    Known,
    /// It is told only where the device fuses, as for a GPU, and `float` quotients are made worse.
    Fused,
    /// It is told nothing, as when compiling ahead of time.
    Unknown,
    /// It is not told, and the module is rewritten so that nothing fuses.
    Unfused,
}

impl Fusing {
    pub const ALL: [Self; 4] = [Self::Known, Self::Fused, Self::Unknown, Self::Unfused];
}

pub struct Bench {
    target: Target,
}

/// Inputs on the device, padded to whole work-groups.
pub struct Batch {
    pub inputs: Vec<Arguments>,
    format: Format,
    buffers: Vec<Arg>,
}

impl Bench {
    pub fn open() -> Result<Self> {
        let device = Instance::from_environment()?.default_adapter()?.open()?;
        Ok(Self { target: Target::new(device, Some(Profile::Portable)) })
    }

    pub fn device_name(&self) -> String {
        let info = self.target.device().info();
        format!("{}, {}", info.name, info.driver)
    }

    pub fn supports(&self, format: Format) -> bool {
        let features = self.target.options().device;
        [features.fp16, true, features.fp64][format as usize]
    }

    /// Whether `float` may flush its denormals, or the device is seen to flush those of another type.
    pub fn flushes(&self, format: Format) -> Result<bool> {
        let batch = self.upload(vec![[format.min_normal(), 0.5, 0.0]], format)?;
        let words = self.compile(&Function::expression("x * y"), format, Fusing::Unknown, false)?;
        Ok(format == Format::Float || self.run(&words, &batch, false)?[0] == 0.0)
    }

    pub fn upload(&self, inputs: Vec<Arguments>, format: Format) -> Result<Batch> {
        let column = |size: usize, bits: &dyn Fn(&Arguments) -> u64| -> Result<Arg> {
            let mut bytes = Vec::new();
            inputs.iter().for_each(|arguments| bytes.extend(&bits(arguments).to_le_bytes()[..size]));
            bytes.resize(size * inputs.len().next_multiple_of(GROUP_SIZE), 0);
            Ok(Arg::Buffer(self.target.device().buffer_from(&bytes)?))
        };
        let floats = (0..3).map(|i| column(format.bytes(), &|arguments| format.encode(arguments[i])));
        let buffers =
            floats.chain([column(4, &|arguments| arguments[1] as i32 as u64)]).collect::<Result<_>>()?;
        Ok(Batch { inputs, format, buffers })
    }

    pub fn compile(
        &self,
        function: &Function,
        format: Format,
        fusing: Fusing,
        relaxed: bool,
    ) -> Result<Vec<u32>> {
        let mut options = self.target.options().clone();
        options.apply(function.option.into_iter().chain(relaxed.then_some("-cl-fast-relaxed-math")))?;
        if fusing != Fusing::Known {
            options.device.ieee_divide_sqrt = FloatWidths::NONE;
        }
        if matches!(fusing, Fusing::Unknown | Fusing::Unfused) {
            options.device.fused_fma = FloatWidths::NONE;
            options.device.khr_fma = FloatWidths::NONE;
        }
        // Many devices lack these, so only the functions of doubles may need them.
        if format != Format::Double {
            (options.device.fp64, options.device.int64) = (false, false);
        }
        let ty = format.name();
        let source = format!(
            "{extension}
            typedef {ty} T;
            typedef {unsigned} U;
            kernel void evaluate(global T *xs, global T *ys, global T *zs, global int *ns, global {result} *results) {{
                uint g = get_global_id(0);
                T x = xs[g], y = ys[g], z = zs[g], t;
                int n = ns[g], i;
                results[g] = ({expression});
            }}",
            extension = if format == Format::Half { "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" } else { "" },
            unsigned = ["ushort", "uint", "ulong"][format as usize],
            result = if function.returns_int { "int" } else { ty },
            expression = function.expression,
        );
        let module = Compiler::new(options).compile_str(&source)?;
        match fusing {
            Fusing::Known | Fusing::Unknown => Ok(module.words().to_vec()),
            Fusing::Fused | Fusing::Unfused => degrade(module.words(), fusing == Fusing::Unfused),
        }
    }

    pub fn run(&self, words: &[u32], batch: &Batch, returns_int: bool) -> Result<Vec<f64>> {
        let (device, format) = (self.target.device(), batch.format);
        let size = if returns_int { 4 } else { format.bytes() };
        let count = batch.inputs.len().next_multiple_of(GROUP_SIZE);
        let results = device.buffer((size * count) as u64)?;
        let args = [&batch.buffers[..], &[Arg::Buffer(results.clone())]].concat();
        let range = Range::new(&[u32::try_from(count)?]).with_local(&[GROUP_SIZE as u32]);
        device.launch(&device.load(words)?.kernel("evaluate")?, &args, &range)?;
        let decode = |bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            if returns_int { f64::from(bits as i32) } else { format.decode(bits) }
        };
        Ok(device.read_to_vec(&results)?.chunks(size).take(batch.inputs.len()).map(decode).collect())
    }
}
