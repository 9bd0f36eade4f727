//! Kernels in SPIR-V assembly that check the values of their own instructions.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::workspace::Workspace;

const HEAD: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k""#;

const TYPES: &str = "
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uchar = OpTypeInt 8 0
    %ushort = OpTypeInt 16 0
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %float = OpTypeFloat 32
    %uchar4 = OpTypeVector %uchar 4
    %uint2 = OpTypeVector %uint 2
    %uint4 = OpTypeVector %uint 4
    %global_uint = OpTypePointer CrossWorkgroup %uint
    %private_uint = OpTypePointer Function %uint
    %signature = OpTypeFunction %void %global_uint %uint
    %true = OpConstantTrue %bool
    %false = OpConstantFalse %bool";

/// A kernel in which a line that ends with `=> VALUE` gives a 32-bit or boolean result that must have that value.
///
/// `%c7` is a constant, `%v7` the same number unknown to the compiler, and `%f1_5` the float 1.5, also unknown. An `m`
/// before the digits is a minus. The last work-item of the one work-group reports.
#[derive(Default)]
pub struct Kernel {
    pub annotations: &'static str,
    pub declarations: &'static str,
    pub body: &'static str,
    pub functions: &'static str,
    pub items: u32,
}

impl Kernel {
    /// The assembly text, and the bits of each result.
    fn assembly(&self) -> (String, Vec<u32>) {
        let Kernel { annotations, declarations, body, functions, .. } = self;
        let (mut constants, mut values, mut expected) = (String::new(), String::new(), Vec::new());
        let all = [annotations, declarations, body, functions];
        let ids: BTreeSet<_> = all.iter().flat_map(|text| text.split_whitespace()).collect();
        for id in ids.into_iter().filter(|id| id.len() > 2 && id.starts_with('%')) {
            let Ok(number) = id[2..].replace('m', "-").replace('_', ".").parse::<f64>() else { continue };
            let bits = if &id[1..2] == "f" { (number as f32).to_bits() } else { number as i64 as u32 };
            if &id[1..2] == "c" {
                writeln!(constants, "{id} = OpConstant %uint {bits}").unwrap();
                continue;
            }
            let ty = if &id[1..2] == "f" { "%float" } else { "%uint" };
            writeln!(constants, "{id}_bits = OpConstant %uint {bits}").unwrap();
            writeln!(values, "{id}_sum = OpIAdd %uint {id}_bits %zero\n{id} = OpBitcast {ty} {id}_sum")
                .unwrap();
        }
        for line in body.lines() {
            let (instruction, value) = line.split_once("=>").unwrap_or((line, ""));
            writeln!(values, "{instruction}").unwrap();
            let (n, id) = (expected.len(), instruction.split_whitespace().next().unwrap_or_default());
            let word = match value.trim() {
                "" => continue,
                "true" | "false" => format!("OpSelect %uint {id} %one %none"),
                _ => format!("OpBitcast %uint {id}"),
            };
            expected.push(match value.trim() {
                value if value.contains('.') => value.parse::<f32>().unwrap().to_bits(),
                value => value.parse::<i64>().map_or((value == "true").into(), |number| number as u32),
            });
            writeln!(constants, "%index{n} = OpConstant %uint {n}").unwrap();
            writeln!(values, "%word{n} = {word}\n%slot{n} = OpPtrAccessChain %global_uint %mine %index{n}")
                .unwrap();
            writeln!(values, "OpStore %slot{n} %word{n}").unwrap();
        }
        let text = format!(
            "{HEAD}\n{annotations}\nOpDecorate %linear BuiltIn LocalInvocationIndex\n{TYPES}
            %input_ulong = OpTypePointer Input %ulong\n%linear = OpVariable %input_ulong Input
            %one = OpConstant %uint 1\n%none = OpConstant %uint 0\n%count = OpConstant %uint {}
            %last = OpConstant %uint {}\n{constants}{declarations}
            %k = OpFunction %void None %signature\n%out = OpFunctionParameter %global_uint
            %zero = OpFunctionParameter %uint\n%entry = OpLabel
            %wide_id = OpLoad %ulong %linear\n%id = OpUConvert %uint %wide_id
            %is_last = OpIEqual %bool %id %last\n%skip = OpSelect %uint %is_last %none %count
            %mine = OpPtrAccessChain %global_uint %out %skip
            {values}OpReturn\nOpFunctionEnd\n{functions}",
            expected.len(),
            self.items.max(1) - 1,
        );
        (text, expected)
    }

    /// A folder with k.spv, and the test of its values.
    pub fn assemble(&self) -> Workspace {
        let (text, expected) = self.assembly();
        let (count, items) = (expected.len(), self.items.max(1));
        let values: Vec<_> = expected.iter().map(u32::to_string).collect();
        let test = format!(
            "/*!\n[config]\nglobal_size: {items} 0 0\nlocal_size: {items} 0 0\n[test]\nkernel_name: k\n\
             arg_in: 0 buffer uint[{}] repeat 0\narg_in: 1 uint 0\narg_out: 0 buffer uint[{count}] {}\n!*/",
            2 * count,
            values.join(" ")
        );
        let folder = Workspace::new(&[("k.spvasm", &text), ("k.cl", &test)]);
        folder.judge("spirv-as", &["--target-env", "spv1.6", "k.spvasm", "-o", "k.spv"]);
        folder
    }

    #[track_caller]
    pub fn check(&self, flags: &str) {
        let folder = self.assemble();
        for level in ["-O0", "-O2"] {
            let outcome = folder.run(&format!("test k.cl --program k.spv {level} {flags}"));
            let said = String::from_utf8_lossy(&outcome.stdout);
            assert!(said.contains("1 passed, 0 failed"), "{level}: {said}{}", outcome.stderr);
        }
    }
}
