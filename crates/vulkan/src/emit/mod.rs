//! Prints a legalised module as SPIR-V words.

mod access;
mod arithmetic;
mod control;
mod function;
mod variables;

use crate::bound::Spec;
use crate::interface::Interface;
use spiracl_ir::{Module, RawInstruction, Type};
use spiracl_opt::reached_functions;
use spiracl_options::{FloatWidths, Options, SpirvVersion};
use spiracl_source::{Diagnostic, Loc, SourceMap};
use spiracl_spirv::{Id, MAX_ID, MAX_PARAMETERS, MAX_PREDECESSORS, Section, Writer};
use spirv::{AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};
use variables::{Variable, Variables};

// SPIR-V's universal limits.
const MAX_NESTING: usize = 1023;
const MAX_INTERFACE: usize = 60_000;

struct Emitter<'a> {
    module: &'a Module,
    options: &'a Options,
    interface: &'a Interface,
    sources: &'a SourceMap,
    writer: Writer,
    variables: Variables<'a>,
    function_ids: Vec<Id>,
    checked_capabilities: usize,
    version: SpirvVersion,
}

pub(crate) fn emit(
    module: &Module,
    options: &Options,
    interface: &Interface,
    sources: &SourceMap,
) -> Result<Vec<u32>, Diagnostic> {
    let size: usize = module.functions.iter().map(|function| function.insts().len()).sum();
    let mut emitter = Emitter {
        module,
        options,
        interface,
        sources,
        writer: Writer::with_capacity(6 * size),
        variables: Variables::new(options, interface),
        function_ids: vec![0; module.functions.len()],
        checked_capabilities: 0,
        version: options.output.spirv_version.unwrap_or(SpirvVersion::V1_0),
    };
    emitter.writer.require(Capability::Shader);
    let mut named: Vec<Option<Vec<Variable>>> = vec![None; module.functions.len()];
    let mut interfaces = Vec::new();
    for kernel in &module.kernels {
        let mut variables = Vec::new();
        for function in reached_functions(module, [kernel.function]) {
            if named[function.index()].is_none() {
                named[function.index()] = Some(emitter.function(function)?);
            }
            variables.extend(named[function.index()].iter().flatten());
        }
        variables.sort_unstable_by_key(|variable: &Variable| variable.id);
        variables.dedup_by_key(|variable| variable.id);
        interfaces.push(variables);
    }
    emitter.finish(&interfaces)
}

impl Emitter<'_> {
    /// Refuses what the options forbid, at the line that first needs it.
    fn check_capabilities(&mut self, loc: Loc) -> Result<(), Diagnostic> {
        use Capability::*;
        let device = &self.options.device;
        for &number in &self.writer.capabilities[self.checked_capabilities..] {
            let (allowed, what) = match Capability::from_u32(number) {
                Some(Float16) => (device.fp16, "arithmetic on half, which -fp16=0 or the device rules out"),
                Some(Float64) => (device.fp64, "double precision, which -fp64=0 or the device rules out"),
                Some(Int64) => (device.int64, "64-bit integers, which the device lacks"),
                Some(Int64Atomics) => (device.int64_atomics, "64-bit atomics, which the device lacks"),
                _ if (GroupNonUniform as u32..=GroupNonUniformQuad as u32).contains(&number)
                    || number == GroupNonUniformRotateKHR as u32 =>
                {
                    self.version = self.version.max(SpirvVersion::V1_3);
                    (
                        self.options.allows_spirv(SpirvVersion::V1_3),
                        "subgroups, and so -spv-version=1.3 or later",
                    )
                }
                _ => continue,
            };
            if !allowed {
                return Err(Diagnostic::error(loc, format!("this needs {what}")));
            }
        }
        self.checked_capabilities = self.writer.capabilities.len();
        Ok(())
    }

    fn finish(mut self, interfaces: &[Vec<Variable>]) -> Result<Vec<u32>, Diagnostic> {
        let entry_points = self.entry_points(interfaces)?;
        self.reflection();
        let version = self.version;
        let writer = &mut self.writer;
        let addresses = self.options.device_addresses();
        if addresses {
            writer.require(Capability::PhysicalStorageBufferAddresses);
        }
        let core_since = [
            (SpirvVersion::V1_3, "SPV_KHR_storage_buffer_storage_class", true),
            (SpirvVersion::V1_5, "SPV_KHR_physical_storage_buffer", addresses),
            (SpirvVersion::V1_6, "SPV_KHR_non_semantic_info", true),
        ];
        for (_, name, _) in core_since.into_iter().filter(|&(since, _, is_used)| is_used && version < since) {
            writer.extension(name);
        }
        if writer.bound() > MAX_ID {
            return Err(Diagnostic::error(
                Loc::NONE,
                format!("the module needs more than the {MAX_ID} ids that SPIR-V allows"),
            ));
        }

        let addressing =
            if addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        writer.strings.push(
            Op::Source,
            &[spirv::SourceLanguage::OpenCL_C as u32, self.options.language.standard.number()],
        );
        Ok(writer.assemble(version.word(), (addressing, spirv::MemoryModel::GLSL450), &entry_points))
    }

    /// With their execution modes.
    fn entry_points(&mut self, interfaces: &[Vec<Variable>]) -> Result<Section, Diagnostic> {
        let (mut entry_points, mut modes) = (Section::default(), Section::default());
        let specialised = self.interface.bindings.spec_constants.workgroup_size.is_some();
        if specialised {
            let sizes = [0, 1, 2].map(|axis| self.variables.spec(&mut self.writer, Spec::LocalSize(axis)));
            let ty = self.writer.ty(Type::I32.with_lanes(3));
            let size = self.writer.new_value(Op::SpecConstantComposite, ty, &sizes);
            self.writer.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
        let float_modes = self.float_modes();
        let is_collective =
            |raw: &RawInstruction| raw.capabilities.contains(&(Capability::GroupNonUniform as u32));
        let reconverges = self.options.device.maximal_reconvergence
            && self.module.raw_instructions.iter().any(is_collective);
        for (kernel, variables) in self.module.kernels.iter().zip(interfaces) {
            let is_listed = |variable: &&Variable| {
                self.version >= SpirvVersion::V1_4 || variable.class == StorageClass::Input
            };
            let listed: Vec<Id> = variables.iter().filter(is_listed).map(|variable| variable.id).collect();
            if variables.len() + kernel.name.len() > MAX_INTERFACE {
                let message = format!("this kernel uses more than {MAX_INTERFACE} variables");
                return Err(Diagnostic::error(self.module[kernel.function].loc, message));
            }
            let id = self.function_id(kernel.function);
            entry_points.push_text(
                Op::EntryPoint,
                &[spirv::ExecutionModel::GLCompute as u32, id],
                kernel.name.as_bytes(),
                &listed,
            );
            if let Some([x, y, z]) = kernel.required_group_size.filter(|_| !specialised) {
                modes.push(Op::ExecutionMode, &[id, ExecutionMode::LocalSize as u32, x, y, z]);
            }
            if reconverges {
                self.writer.extension("SPV_KHR_maximal_reconvergence");
                modes.push(Op::ExecutionMode, &[id, ExecutionMode::MaximallyReconvergesKHR as u32]);
            }
            for &(mode, bits) in &float_modes {
                modes.push(Op::ExecutionMode, &[id, mode as u32, bits]);
            }
        }
        if interfaces.is_empty() {
            // A program may have no kernel, but a module must have an entry point. The reflection leaves it out.
            let (void, id, label) = (self.writer.ty(Type::VOID), self.writer.id(), self.writer.id());
            let signature = self.writer.shared_type(Op::TypeFunction, &[void]);
            self.writer.code.push(Op::Function, &[void, id, 0, signature]);
            self.writer.code.push(Op::Label, &[label]);
            self.writer.code.push(Op::Return, &[]);
            self.writer.code.push(Op::FunctionEnd, &[]);
            entry_points.push_text(
                Op::EntryPoint,
                &[spirv::ExecutionModel::GLCompute as u32, id],
                b"no kernel",
                &[],
            );
            modes.push(Op::ExecutionMode, &[id, ExecutionMode::LocalSize as u32, 1, 1, 1]);
        }
        entry_points.0.extend(modes.0);
        Ok(entry_points)
    }

    /// The modes that the options ask for, with the width of each.
    fn float_modes(&mut self) -> Vec<(ExecutionMode, u32)> {
        let device = &self.options.device;
        let asked: [(FloatWidths, _, _); 4] = [
            (device.rounding_mode_rte, ExecutionMode::RoundingModeRTE, Capability::RoundingModeRTE),
            (device.denorm_preserve, ExecutionMode::DenormPreserve, Capability::DenormPreserve),
            (device.denorm_flush_to_zero, ExecutionMode::DenormFlushToZero, Capability::DenormFlushToZero),
            (
                device.signed_zero_inf_nan_preserve,
                ExecutionMode::SignedZeroInfNanPreserve,
                Capability::SignedZeroInfNanPreserve,
            ),
        ];
        let mut modes = Vec::new();
        for (widths, mode, capability) in asked {
            for (bits, needs) in
                [(16, Capability::Float16), (32, Capability::Shader), (64, Capability::Float64)]
            {
                if widths.contains(bits) && self.writer.has(needs) {
                    self.writer.require(capability);
                    modes.push((mode, bits));
                }
            }
        }
        if !modes.is_empty() && self.version < SpirvVersion::V1_4 {
            self.writer.extension("SPV_KHR_float_controls");
        }
        modes
    }

    fn reflection(&mut self) {
        let mut reflection = self.interface.reflection.clone();
        for (described, kernel) in reflection.kernels.iter_mut().zip(&self.module.kernels) {
            described.function = self.function_id(kernel.function);
        }
        reflection.workgroup_variables = std::mem::take(&mut self.variables.workgroup_variables);
        reflection.emit(self);
    }
}

impl spiracl_reflection::Emitter for Emitter<'_> {
    fn constant(&mut self, value: u32) -> u32 {
        self.writer.u32(value)
    }

    fn string(&mut self, text: &[u8]) -> u32 {
        self.writer.string(text)
    }

    fn instruction(&mut self, number: u32, operands: &[u32]) -> u32 {
        let (void, set) = (self.writer.ty(Type::VOID), self.writer.import(spiracl_reflection::IMPORT_NAME));
        let id = self.writer.id();
        self.writer.code.push_parts(Op::ExtInst as u32, &[void, id, set, number], operands);
        id
    }
}
