//! Options that cannot be used together.

use super::OptionError;
use crate::{Extension, Features, Options, PodArguments, Target};

/// Flags that contradict each other outright.
const EXCLUSIVE: [(&str, &str); 6] = [
    ("pod-ubo", "pod-pushconstant"),
    ("uniform-workgroup-size", "cl-arm-non-uniform-work-group-size"),
    ("vec3-to-vec4", "no-vec3-to-vec4"),
    ("E", "S"),
    ("E", "fsyntax-only"),
    ("S", "output-format"),
];

fn conflict(first: &str, second: &str) -> String {
    format!("'-{first}' and '-{second}' cannot be used together")
}

/// Checks the flags `given` in one parse, which led to `options`. A runtime may well describe a device that has
/// a rounding mode for a type that it lacks, so only flags are held to this.
pub(super) fn among(given: &[&str], options: &Options) -> Result<(), String> {
    if let Some((first, second)) = EXCLUSIVE.iter().find(|(a, b)| given.contains(a) && given.contains(b)) {
        return Err(conflict(first, second));
    }
    let device = &options.device;
    for (flag, widths) in [("rounding-mode-rte", device.rounding_mode_rte), ("spv-khr-fma", device.khr_fma)] {
        for (bits, present) in [(16, device.fp16), (64, device.fp64)] {
            if given.contains(&flag) && widths.contains(bits) && !present {
                return Err(conflict(&format!("{flag}={bits}"), &format!("fp{bits}=0")));
            }
        }
    }
    if let Features::Listed(listed) = options.language.features {
        let needs =
            [(Extension::Fp64, device.fp64, "fp64=0"), (Extension::Images, device.images, "images=0")];
        for (feature, present, flag) in needs {
            if listed.contains(feature) && !present {
                return Err(conflict(&format!("enable-feature-macros={}", feature.name()), flag));
            }
        }
    }
    Ok(())
}

impl Options {
    /// Checks that one module can meet all of these options. Parsing and compiling both call it.
    pub fn validate(&self) -> Result<(), OptionError> {
        let (interface, device) = (&self.interface, &self.device);
        let both_denormal_modes = [16, 32, 64].into_iter().find(|&bits| {
            device.denorm_preserve.contains(bits) && device.denorm_flush_to_zero.contains(bits)
        });
        let asked_for_addresses = interface.physical_storage_buffers == Some(true);
        let for_amdgpu = self.target == Target::AmdGpu;
        Err(OptionError(if for_amdgpu && self.processor.is_none() {
            "the amdgpu target needs a processor: add '-mcpu', as in '-mcpu=gfx1100'".into()
        } else if !for_amdgpu && self.processor.is_some() {
            "'-mcpu' belongs to '--target amdgpu'".into()
        } else if self.target != Target::DirectX && self.directx != Default::default() {
            "'-kernel', '-local-size' and '-shader-model' belong to '--target directx'".into()
        } else if self.target == Target::DirectX && self.device_addresses() {
            "the directx target has no device addresses".into()
        } else if for_amdgpu && self.pointer_bits() == 32 {
            conflict("target=amdgpu", "arch=spir")
        } else if asked_for_addresses && self.pointer_bits() == 32 {
            "'-physical-storage-buffers' needs 64-bit pointers: add '-arch=spir64'".into()
        } else if self.device_addresses() && interface.constant_arguments_in_uniform_buffers {
            let cause = if asked_for_addresses { "physical-storage-buffers" } else { "profile=native" };
            conflict(cause, "constant-args-ubo")
        } else if interface.pod_arguments == PodArguments::PushConstants && !interface.cluster_pod_arguments {
            conflict("pod-pushconstant", "cluster-pod-kernel-args=0")
        } else if let Some(bits) = both_denormal_modes {
            conflict(&format!("denorm-preserve={bits}"), &format!("denorm-flush-to-zero={bits}"))
        } else {
            return Ok(());
        }))
    }
}
