//! Tests of the passes, on the IR's text form.

mod files;
mod generator;
mod growth;
mod interpreter;
mod linking;
mod loops;
mod random;

use spiracl_ir::{Module, verify};
use spiracl_opt::Settings;

fn parse(text: &str) -> Module {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn check(pass: &str, module: &Module) {
    verify(module).unwrap_or_else(|error| panic!("after {pass}: {error}"));
}

fn hoist(module: &mut Module) {
    spiracl_opt::hoist_invariants(module, &Settings { optimise: true, after_pass: &check });
}

fn rotate(module: &mut Module) {
    for function in &mut module.functions {
        if let Some(rotated) = spiracl_opt::rotate_loops(function, 0) {
            *function = rotated;
        }
    }
    check("rotate", module);
}

fn prepare(module: &mut Module, optimise: bool) {
    spiracl_opt::prepare(module, &Settings { optimise, after_pass: &check }).expect("the module is valid");
    check("prepare", module);
}
