//! The kernel tests on devices that lack optional features, which `SPIRACL_WITHOUT` takes from lavapipe.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::fetch::judges::Judges;
use crate::test::test_files;
use crate::{jobs, shell};

/// Seconds for all the tests on one device.
const TIME_LIMIT: u32 = 600;

/// Each of these devices has the whole language, by other means.
const SAMPLE: [&str; 2] = [
    "vulkan-1.2,storage8,storage16,int8,int16,std430-uniforms,push-descriptors,high-limits,unified-memory",
    "vulkan-1.3,storage8,storage16,int8,int16,float-atomics,dot-product,high-limits,timestamps",
];

const WHOLE_LANGUAGE: [&str; 12] = [
    "addresses",
    "addresses,push-descriptors",
    "addresses,std430-uniforms",
    "dot-product",
    "float-atomics",
    "high-limits",
    "int8",
    "int16",
    "storage8",
    "storage16",
    "unified-memory",
    "vulkan-1.2",
];

/// On these a test may be skipped, or refused for what it needs, but must not give a wrong value.
const PART_OF_LANGUAGE: [&str; 7] = [
    "fp16",
    "fp64",
    "int64",
    "int64-atomics",
    "subgroups",
    "vulkan-1.3,unformatted-reads",
    "vulkan-1.3,unformatted-writes",
];

pub fn test(judges: &Judges, compiler: &Path, all: bool) -> Result<()> {
    let files = test_files(&shell::root().join("tests/cases"))?;
    let masks = if all { [&SAMPLE[..], &WHOLE_LANGUAGE, &PART_OF_LANGUAGE].concat() } else { SAMPLE.into() };
    let outcomes = jobs::map("poorer devices", &masks, |mask| {
        let mut command = shell::limited(compiler, TIME_LIMIT);
        judges.equip(&mut command)?;
        command.env("SPIRACL_WITHOUT", mask).env("SPIRACL_VALIDATE", "1").env_remove("SPIRACL_PROFILE");
        shell::attempt(command.args(["test", "--quiet"]).args(&files))
    });
    let mut failures = 0;
    for (mask, outcome) in masks.iter().zip(outcomes) {
        let problem = outcome?.err().filter(|said| !(PART_OF_LANGUAGE.contains(mask) && only_lacks(said)));
        failures += usize::from(problem.is_some());
        println!("without {mask}: {}", problem.map_or("ok".into(), |said| format!("FAILED\n{said}")));
    }
    ensure!(failures == 0, "{failures} devices");
    Ok(())
}

/// Whether the run came to its end, and each failure was a refusal.
fn only_lacks(said: &str) -> bool {
    said.trim_end().ends_with(" skipped")
        && said.split("FAIL  ").skip(1).all(|failure| failure.contains("which the device lacks"))
}
