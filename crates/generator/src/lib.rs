//! Random OpenCL C programs that have exactly one right result.
//!
//! A seed first picks how often each feature occurs, turning many off, so that programs differ in kind and not only
//! in detail. The text is then written top down, by type. Each form is safe whatever its operands are:
//!
//! - Signed arithmetic goes through the unsigned type, or has operands too narrow to overflow.
//! - An index is reduced to its array's length, or is an affine function of a counter whose range is known.
//! - Every loop and backward jump has a counter that nothing else writes.
//! - A pointer only takes the address of what was declared before it, so it cannot dangle.
//! - A work-item writes only its own memory, and reads its neighbour's only between barriers.
//! - A float that is stored is a small multiple of a quarter, so none is ever a NaN, an infinity or a denormal.
//! - Only memory without floats, pointers or padding is seen as another type. Programs do break C's rule on
//!   effective types there, as real kernels do.
//!
//! So any operand may be replaced by another of its type, and any statement removed, which is how a [`Program`] shrinks.

mod function;
mod generator;
mod kernel;
mod outline;
mod place;
pub mod shapes;
mod statements;
mod types;
mod values;

use generator::Generator;
use outline::Outline;

/// Stands for the prefix of each program-scope name, which lets many programs share a file.
const PREFIX: char = '$';

/// OpenCL C 1.2 has no generic pointers, but on a CPU a private pointer can stand for one.
const PRELUDE: &str = "\
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#if __OPENCL_C_VERSION__ >= 200
#define GENERIC(type, pointer) ((type)(pointer))
#else
#define GENERIC(type, pointer) ((type)(size_t)(pointer))
#endif
";

/// A kernel, what it calls, and how it is launched.
#[derive(Clone)]
pub struct Program {
    seed: u64,
    code: Outline,
    /// The lines of its `[test]` section.
    launch: String,
}

impl Program {
    /// A program with `generic` pointers needs OpenCL C 2.0, except on a CPU.
    pub fn generate(seed: u64, generic: bool) -> Self {
        let (code, launch) = Generator::new(seed, generic).program();
        Self { seed, code: Outline::parse(&code), launch }
    }

    /// The name of its test.
    pub fn name(&self) -> String {
        format!("p{}", self.seed)
    }

    /// A program from which no one part can be taken while `fails` still holds. Some candidates do not compile.
    pub fn shrink(&self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let with = |code: &Outline| Self { seed: self.seed, code: code.clone(), launch: self.launch.clone() };
        with(&self.code.shrink(|code| fails(&with(code))))
    }
}

/// A file for `spiracl test` that prints the buffers of each program after its launch.
pub fn test_file(programs: &[Program]) -> String {
    let (mut tests, mut code) = (String::new(), String::new());
    for program in programs {
        let name = program.name();
        tests += &format!("\n[test]\nname: {name}\nkernel_name: {name}_main\n{}", program.launch);
        code += &format!("\n{}", program.code.text().replace(PREFIX, &format!("{name}_")));
    }
    format!("/*!\n[config]\n{tests}!*/\n{PRELUDE}{code}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_one_program() {
        let text = |seed| test_file(&[Program::generate(seed, seed % 2 == 0)]);
        for seed in 0..50 {
            assert_eq!(text(seed), text(seed));
            assert_ne!(text(seed).len(), text(seed + 1000).len());
        }
    }

    #[test]
    fn shrinking_keeps_what_fails_and_little_else() {
        let has_switch = |program: &Program| program.code.text().contains("switch");
        let program = (0..).map(|seed| Program::generate(seed, false)).find(has_switch).unwrap();
        let small = program.shrink(has_switch).code.text();
        assert_eq!(small.matches("switch").count(), 1, "{small}");
        assert!(small.len() < program.code.text().len() / 3, "{small}");
    }
}
