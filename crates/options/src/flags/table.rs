//! Every flag: its name, its value, what it does, and the field that it sets.

use super::values::{self, add_widths, choice, list, number, remove_storage, select};
use super::{Action, Flag, Group, Outcome};
use crate::{Invocation, Macro, PodArguments, Product, Query};

const fn flag(name: &'static str, value: &'static str, help: &'static str, action: Action) -> Flag {
    Flag { name, value, common: false, help, action }
}

const fn common(flag: Flag) -> Flag {
    Flag { common: true, ..flag }
}

const fn switch(name: &'static str, help: &'static str, set: fn(&mut Invocation, bool)) -> Flag {
    flag(name, "", help, Action::Switch(set))
}

const fn value(
    name: &'static str,
    shown: &'static str,
    help: &'static str,
    set: fn(&mut Invocation, &str) -> Outcome,
) -> Flag {
    flag(name, shown, help, Action::Value(set))
}

/// A switch that changes nothing here.
const fn accepted(name: &'static str, help: &'static str) -> Flag {
    switch(name, help, |_, _| ())
}

/// A switch that sets one field of the options.
macro_rules! on {
    ($name:literal, $group:ident.$field:ident, $help:literal) => {
        switch($name, $help, |i, on| i.options.$group.$field = on)
    };
}

/// A switch for a field that is on by default, so that help shows it as `-flag=0`.
macro_rules! off {
    ($name:literal, $group:ident.$field:ident, $help:literal) => {
        Flag { value: "0", ..on!($name, $group.$field, $help) }
    };
}

/// A flag whose value `$parse` turns into one field of the options.
macro_rules! set {
    ($name:literal = $shown:literal, $group:ident.$field:ident = $parse:expr, $help:literal) => {
        value($name, $shown, $help, |i, text| {
            $parse(text).map(|parsed| i.options.$group.$field = parsed.into())
        })
    };
}

/// A flag that adds floating-point types to a set of the device.
macro_rules! widths {
    ($name:literal, $field:ident, $help:literal) => {
        value($name, "16,32,64", $help, |i, text| add_widths(&mut i.options.device.$field, text))
    };
}

fn print_all(invocation: &mut Invocation, on: bool) {
    invocation.options.optimization.print_after.extend(on.then(|| "all".into()));
}

pub static GROUPS: [Group; 10] = [
    Group { title: "Input and output", steers_compiler: false, flags: FILES },
    Group { title: "Target", steers_compiler: true, flags: TARGET },
    Group { title: "Language", steers_compiler: true, flags: LANGUAGE },
    Group { title: "Floating point", steers_compiler: true, flags: MATH },
    Group { title: "Code", steers_compiler: true, flags: CODE },
    Group { title: "Kernel interface", steers_compiler: true, flags: INTERFACE },
    Group { title: "Device", steers_compiler: true, flags: DEVICE },
    Group { title: "Driver workarounds", steers_compiler: true, flags: WORKAROUNDS },
    Group { title: "Accepted with no effect", steers_compiler: true, flags: ACCEPTED },
    Group { title: "Information", steers_compiler: false, flags: INFORMATION },
];

#[rustfmt::skip]
const FILES: &[Flag] = &[
    common(flag("o", "FILE", "Write to FILE, or to standard output for `-`. The default is `a.spv`.",
        Action::Path(|i, path| i.output = Some(path)))),
    common(switch("E", "Only preprocess, to standard output by default.",
        |i, on| select(&mut i.product, Product::Preprocessed, on))),
    common(switch("S", "Write SPIR-V assembly text, to `a.spvasm` by default.",
        |i, on| select(&mut i.product, Product::Assembly, on))),
    common(switch("fsyntax-only", "Only check the source.", |i, on| select(&mut i.product, Product::Nothing, on))),
    value("output-format", "FORMAT",
        "Write `spv`, `c` (a C initialiser list), `ll`, `bc`, `hsaco` or `dxil`, if the target has that format.",
        |i, text| values::output_format(text).map(|(product, format)| {
            i.output_format = Some(format);
            if matches!(i.product, Product::Binary | Product::CList) {
                i.product = product;
            }
        })),
    value("x", "cl|ir", "Read text as OpenCL C or as LLVM IR, whatever its file is called.",
        |i, text| values::input_language(text).map(|language| i.options.language.input = Some(language))),
    common(switch("MD", "Also write a Make rule that lists the headers, beside the output.",
        |i, on| i.write_dependencies = on)),
    switch("MMD", "The same as `-MD`: there are no system headers.", |i, on| i.write_dependencies = on),
    flag("MF", "FILE", "Write that rule to FILE.",
        Action::Path(|i, path| (i.write_dependencies, i.dependency_file) = (true, Some(path)))),
    flag("description", "FILE", "Write a `directx` shader's JSON description to FILE, and not to the output's name plus `.json`.",
        Action::Path(|i, path| i.description = Some(path))),
    value("MT", "TARGET", "Name the target of that rule.", |i, text| {
        i.dependency_target = Some(text.into());
        Ok(())
    }),
    switch("MP", "Add an empty rule for each header.", |i, on| i.phony_headers = on),
    value("diagnostics-format", "text|json", "Write diagnostics as text, or as one JSON object a line.",
        |i, text| choice(text, &[("text", false), ("json", true)]).map(|json| i.json_diagnostics = json)),
    switch("color", "Colour diagnostics even off a terminal; `-color=0` never does.", |i, on| i.color = Some(on)),
    flag("verify", "", "It compares diagnostics with clang's wording, which spiracl does not share.", Action::Refused),
];

#[rustfmt::skip]
const TARGET: &[Flag] = &[
    common(value("target", "NAME", "Compile for `vulkan` (the default), `opencl`, `spir`, `amdgpu` or `directx`.",
        |i, text| text.parse().map(|target| i.options.target = target))),
    on!("fwhole-program", output.whole_program,
        "For `opencl` and `spir`: export only the kernels, and import nothing, as the other targets do."),
    value("mcpu", "PROCESSOR", "Name the GPU for `amdgpu`, such as `gfx1100`.",
        |i, text| text.parse().map(|processor| i.options.processor = Some(processor))),
    flag("rocm-device-lib-path", "DIR", "Link a code object with the ROCm device libraries in DIR.",
        Action::Path(|i, path| i.options.device_libraries = Some(path))),
    value("kernel", "NAME", "Pick the kernel that becomes the `directx` shader.",
        |i, text| values::text(text).map(|name| i.options.directx.kernel = Some(name))),
    value("local-size", "X,Y,Z", "Fix the `directx` work-group size of a kernel that requires none.",
        |i, text| values::group_size(text).map(|size| i.options.directx.local_size = Some(size))),
    value("shader-model", "VERSION", "Write `directx` shader model `6.0` to `6.7`, by default the lowest that serves.",
        |i, text| text.parse().map(|model| i.options.directx.shader_model = Some(model))),
];

#[rustfmt::skip]
const LANGUAGE: &[Flag] = &[
    common(set!("cl-std" = "VERSION", language.standard = values::standard,
        "Choose CL1.0, CL1.1, CL1.2 (the default), CL2.0 or CL3.0.")),
    common(value("D", "NAME[=VALUE]", "Define a macro.",
        |i, text| values::definition(text).map(|definition| i.options.preprocessor.macros.push(definition)))),
    value("U", "NAME", "Undefine a macro.", |i, name| {
        i.options.preprocessor.macros.push(Macro::Undefine(name.into()));
        Ok(())
    }),
    common(flag("I", "DIR", "Look for headers in DIR.",
        Action::Path(|i, path| i.options.preprocessor.include_directories.push(path)))),
    flag("include", "FILE", "Read FILE before each source.",
        Action::Path(|i, path| i.options.preprocessor.forced_includes.push(path))),
    common(on!("w", warnings.ignore, "Drop warnings.")),
    common(on!("Werror", warnings.as_errors, "Make warnings errors.")),
    set!("enable-feature-macros" = "LIST", language.features = values::features,
        "Turn on these `__opencl_c_*` features of OpenCL C 3.0."),
    on!("cl-single-precision-constant", language.single_precision_constants,
        "Read a floating-point literal with no suffix as a `float`."),
    on!("fwrapv", language.signed_wraps, "Let signed arithmetic wrap when it overflows."),
    value("spec-constant", "ID=VALUE", "Set a specialization constant of a SPIR-V input.",
        |i, text| values::specialization(text).map(|pair| i.options.language.specialization_constants.push(pair))),
    on!("cl-arm-integer-dot-product", language.arm_integer_dot_product,
        "Turn on the `cl_arm_integer_dot_product_*` extensions."),
];

#[rustfmt::skip]
const MATH: &[Flag] = &[
    common(on!("cl-fast-relaxed-math", math.fast_relaxed,
        "Trade accuracy for speed, within OpenCL's relaxed bounds.")),
    on!("cl-unsafe-math-optimizations", math.unsafe_optimizations,
        "Allow reassociation. Implies `-cl-mad-enable` and `-cl-no-signed-zeros`."),
    on!("cl-finite-math-only", math.finite_math_only, "Assume that no value is infinite or NaN."),
    on!("cl-mad-enable", math.mad_enable, "Let `a * b + c` become `mad`."),
    on!("cl-no-signed-zeros", math.no_signed_zeros, "Ignore the sign of zero."),
    on!("cl-no-signed-zeroes", math.no_signed_zeros, "The same, as `clLinkProgram` spells it."),
    on!("cl-denorms-are-zero", math.denorms_are_zero, "Allow denormals to be flushed to zero."),
    on!("cl-fp32-correctly-rounded-divide-sqrt", math.correctly_rounded_divide_sqrt,
        "Round `float` division and `sqrt` correctly."),
    on!("cl-native-math", math.native,
        "Use the device's instructions, whatever their accuracy. Implies `-cl-fast-relaxed-math`."),
    value("use-native-builtins", "LIST", "Use the device's instructions for these builtins.", |i, text| {
        i.options.math.native_builtins = list(text).map(String::from).collect();
        Ok(())
    }),
];

#[rustfmt::skip]
const CODE: &[Flag] = &[
    common(set!("spv-version" = "VERSION", output.spirv_version = values::spirv_version,
        "Choose SPIR-V 1.0 to 1.6. The default is 1.0, or 1.3 with subgroups.")),
    common(set!("O" = "LEVEL", optimization.enabled = values::optimizes,
        "Turn optimisation off with 0. Levels 1, 2, 3, s and z are the same.")),
    switch("cl-opt-disable", "The same as `-O0`.", |i, on| i.options.optimization.enabled = !on),
    common(on!("g", output.debug_info, "Record names and line numbers.")),
    on!("cl-kernel-arg-info", output.kernel_argument_info, "Reflect each argument's type name and qualifiers."),
    value("print-after", "PASS", "Print the IR after these passes, or after `all`.", |i, text| {
        i.options.optimization.print_after.extend(list(text).map(String::from));
        Ok(())
    }),
    switch("print-after-all", "The same as `-print-after=all`.", print_all),
    switch("print-before-all", "Likewise, since each pass follows another.", print_all),
];

#[rustfmt::skip]
const INTERFACE: &[Flag] = &[
    common(set!("profile" = "portable|native", interface.profile = str::parse::<crate::Profile>,
        "Pass buffers as descriptors (the default) or as device addresses.")),
    set!("arch" = "spir|spir64", interface.arch = values::arch,
        "Make pointers 32 or 64 bits wide, whatever the profile. Also spelled `spirv32` and `spirv64`."),
    switch("physical-storage-buffers", "Pass buffers as device addresses. Needs 64-bit pointers.",
        |i, on| i.options.interface.physical_storage_buffers = Some(on)),
    switch("pod-ubo", "Pass plain-data arguments in a uniform buffer.",
        |i, on| select(&mut i.options.interface.pod_arguments, PodArguments::UniformBuffer, on)),
    switch("pod-pushconstant", "Pass plain-data arguments in push constants.",
        |i, on| select(&mut i.options.interface.pod_arguments, PodArguments::PushConstants, on)),
    off!("cluster-pod-kernel-args", interface.cluster_pod_arguments,
        "Give each plain-data argument a binding of its own."),
    on!("constant-args-ubo", interface.constant_arguments_in_uniform_buffers,
        "Pass `constant` pointer arguments as uniform buffers."),
    on!("module-constants-in-storage-buffer", interface.module_constants_in_storage_buffer,
        "Put program-scope constants in a buffer that the host fills."),
    on!("distinct-kernel-descriptor-sets", interface.distinct_kernel_descriptor_sets,
        "Give each kernel a descriptor set of its own."),
    off!("work-dim", interface.work_dim, "Make `get_work_dim` 3, with no specialisation constant."),
    on!("global-offset", interface.global_offset, "Take a global offset from the host."),
    on!("global-offset-push-constant", interface.global_offset_push_constant,
        "Take the global offset in push constants."),
    on!("cl-arm-non-uniform-work-group-size", interface.arm_non_uniform_work_group_size,
        "Allow a range that is no multiple of its work-group size, before OpenCL C 2.0."),
    on!("cl-uniform-work-group-size", interface.uniform_work_group_size,
        "Assume that the range is a multiple of the work-group size."),
    on!("uniform-workgroup-size", interface.uniform_work_group_size, "The same, as clspv spells it."),
    common(on!("enable-printf", interface.printf, "Make `printf` write to a buffer that the host reads.")),
    set!("printf-buffer-size" = "BYTES", interface.printf_buffer_size = number,
        "Size that buffer. The default is 1048576."),
];

#[rustfmt::skip]
const DEVICE: &[Flag] = &[
    off!("int8", device.int8, "The device has no 8-bit arithmetic."),
    off!("int16", device.int16, "The device has no 16-bit integer arithmetic."),
    off!("int64", device.int64, "The device has no 64-bit integers."),
    off!("fp16", device.fp16, "The device has no `half` arithmetic."),
    off!("fp64", device.fp64, "The device has no `double`."),
    off!("images", device.images, "The device has no images."),
    off!("int64-atomics", device.int64_atomics, "The device has no 64-bit atomics."),
    off!("subgroups", device.subgroups, "The device has no subgroup operations."),
    value("no-8bit-storage", "ssbo,ubo,pushconstant", "The device cannot address bytes in these.",
        |i, text| remove_storage(&mut i.options.device.storage_8bit, text)),
    value("no-16bit-storage", "ssbo,ubo,pushconstant", "The device cannot address 16-bit values in these.",
        |i, text| remove_storage(&mut i.options.device.storage_16bit, text)),
    on!("float-atomics", device.float_atomics, "The device adds floats atomically."),
    on!("integer-dot-product", device.integer_dot_product, "The device has integer dot products."),
    on!("maximal-reconvergence", device.maximal_reconvergence, "The device has `VK_KHR_shader_maximal_reconvergence`."),
    on!("std430-ubo-layout", device.std430_uniform_layout, "The device lays out uniform buffers as std430."),
    on!("relaxed-ubo-layout", device.relaxed_uniform_layout, "The device takes any array stride in a uniform buffer."),
    set!("max-pushconstant-size" = "BYTES", device.max_push_constant_size = number,
        "Limit push constants. The default is 128."),
    set!("max-ubo-size" = "BYTES", device.max_uniform_buffer_size = number,
        "Limit a uniform buffer. The default is 65536."),
    widths!("fused-fma", fused_fma, "The device's `Fma` rounds once for these widths."),
    widths!("ieee-divide-sqrt", ieee_divide_sqrt, "The device's division and `Sqrt` are IEEE 754's for these widths."),
    widths!("spv-khr-fma", khr_fma, "The device has `SPV_KHR_fma` for these widths."),
    widths!("rounding-mode-rte", rounding_mode_rte, "Ask for rounding to nearest even for these widths."),
    widths!("denorm-preserve", denorm_preserve, "Ask that denormals be kept for these widths."),
    widths!("denorm-flush-to-zero", denorm_flush_to_zero, "Ask that denormals be flushed for these widths."),
    widths!("signed-zero-inf-nan-preserve", signed_zero_inf_nan_preserve,
        "Ask that signed zeros, infinities and NaNs be kept for these widths."),
];

#[rustfmt::skip]
const WORKAROUNDS: &[Flag] = &[
    on!("hack-undef", workarounds.no_undef, "Emit no `OpUndef`."),
    on!("hack-scf", workarounds.no_signed_compare, "Emit no signed integer comparison."),
    on!("hack-mul-extended", workarounds.no_mul_extended, "Emit no `OpSMulExtended` or `OpUMulExtended`."),
    on!("hack-convert-to-float", workarounds.guard_convert_to_float,
        "Keep the driver from folding away a conversion to floating point."),
    on!("hack-image1d-buffer-bgra", workarounds.swizzle_bgra_image_buffers,
        "Reorder the channels of BGRA image buffers in the kernel."),
    on!("hack-uniform-address", device.unguarded_uniform_loads,
        "Make each device address that is loaded from look different in each work-item. lavapipe reads a uniform one even in a branch that is not taken."),
    on!("tune-lavapipe", device.simd_lanes, "Shape ids, loops and accesses for lavapipe 25 or later. Needs SPIR-V 1.3."),
    on!("hack-integer-repeat", workarounds.wrap_integer_reads,
        "Wrap the coordinates of a repeating integer image in the kernel, rounding as OpenCL's formula does."),
];

#[rustfmt::skip]
const ACCEPTED: &[Flag] = &[
    accepted("long-vector", "Vectors of 8 and 16 always work."),
    accepted("inline-entry-points", "Generic pointers work without inlining."),
    accepted("rewrite-packed-structs", "Packed structs always work."),
    accepted("hack-logical-ptrtoint", "Casts between pointers and integers always work."),
    accepted("replace-physical-pointer-bitcasts", "Pointer casts always work."),
    accepted("enable-opaque-pointers", "Pointers are always opaque."),
    accepted("untyped-pointers", "No module needs `SPV_KHR_untyped_pointers`."),
    accepted("scalar-block-layout", "No module needs `VK_EXT_scalar_block_layout`."),
    accepted("vec3-to-vec4", "A 3-vector always has the layout of a 4-vector."),
    accepted("no-vec3-to-vec4", "Likewise."),
    accepted("no-dra", "Functions always reach resources directly."),
    accepted("no-smsv", "Kernels never share a `local` variable."),
    accepted("no-zero-allocas", "A variable with no initialiser has no defined value, as OpenCL C says."),
    accepted("no-inline-single", "A function that is called once is always inlined, as the driver would inline it."),
    accepted("decorate-nonuniform", "No module has an array of descriptors."),
    accepted("hack-clamp-width", "Integers are always clamped in at least 32 bits."),
    accepted("hack-dis", "Kernels never share the variable of an image or sampler argument."),
    accepted("hack-initializers", "No variable is initialised with the work-group size."),
    accepted("hack-inserts", "No struct is built by `OpCompositeInsert`."),
    accepted("hack-phis", "No `OpPhi` has a struct type."),
    accepted("hack-block-order", "Blocks are always in structured order."),
    accepted("show-ids", "`-S` shows the ids."),
    value("memmove-alloca-limit", "BYTES", "It tunes a pass that spiracl lacks.", |_, text| number(text).map(drop)),
    accepted("enable-pre", "Likewise."),
    accepted("enable-scalar-pre", "Likewise."),
    accepted("enable-load-pre", "Likewise."),
    accepted("cl-strict-aliasing", "Any type may alias any other."),
    accepted("cl-no-subgroup-ifp", "Subgroups are never promised independent progress."),
    accepted("create-library", "It belongs to `clLinkProgram`."),
    accepted("enable-link-options", "It belongs to `clLinkProgram`."),
];

#[rustfmt::skip]
const INFORMATION: &[Flag] = &[
    common(switch("help", "List the common options.", |i, _| i.query = Some(Query::Help))),
    switch("h", "The same.", |i, _| i.query = Some(Query::Help)),
    common(switch("help-all", "List every option.", |i, _| i.query = Some(Query::HelpAll))),
    common(switch("version", "Print the version.", |i, _| i.query = Some(Query::Version))),
];
