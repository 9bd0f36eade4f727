//! Random programs compute the same before and after each pass.

use crate::generator::{Shape, program};
use crate::{check, hoist, interpreter, parse, prepare, rotate};
use spiracl_ir::{Function, Module, Op, Type};

/// How many programs each test tries. `SPIRACL_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SPIRACL_SEEDS").map_or(150, |count| count.parse().expect("a number"))
}

/// The two pointers are the same, overlap, and are apart.
fn outputs(module: &Module) -> [Vec<u8>; 3] {
    [(0, 7), (4, 0), (32, 0x9e37_79b9)].map(|(distance, number)| interpreter::run(module, distance, number))
}

fn keeps_meaning(shape: Shape, transform: impl Fn(&mut Module, u64)) {
    for seed in seeds() {
        let original = parse(&program(seed, shape));
        let mut module = original.clone();
        transform(&mut module, seed);
        check("all", &module);
        assert!(outputs(&original) == outputs(&module), "seed {seed}:\n{original}\nbecame\n{module}");
    }
}

#[test]
fn optimising() {
    keeps_meaning(Shape { gotos: false, any_access: true }, |module, _| prepare(module, true));
}

#[test]
fn structurising() {
    keeps_meaning(Shape { gotos: true, any_access: true }, |module, seed| {
        prepare(module, seed % 2 == 0);
        assert!(module.functions.iter().all(|function| !function.has_gotos));
    });
}

#[test]
fn shaping_loops() {
    for gotos in [false, true] {
        keeps_meaning(Shape { gotos, any_access: true }, |module, _| {
            prepare(module, true);
            hoist(module);
            rotate(module);
        });
    }
}

#[test]
fn legalising() {
    let narrow = [Type::I8, Type::I16];
    for gotos in [false, true] {
        keeps_meaning(Shape { gotos, any_access: false }, |module, seed| {
            let widths = [&narrow[..], &narrow[..1], &narrow[1..]][seed as usize % 3];
            prepare(module, seed % 2 == 0);
            spiracl_opt::split_wide_vectors(module).expect("the module is small");
            check("split_wide_vectors", module);
            spiracl_opt::widen_integers(module, widths);
            check("widen_integers", module);
            for function in module.functions.iter_mut().filter(|function| function.is_defined()) {
                spiracl_opt::tidy(function, seed % 2 == 0);
                spiracl_opt::single_level_exits(function);
                assert_jumps_are_allowed(function);
                let types = function.insts().iter().map(|inst| inst.ty);
                for ty in types.chain(function.constants().iter().map(|constant| constant.ty)) {
                    assert!(
                        ty.lanes <= 4 && !widths.contains(&ty.element()),
                        "seed {seed}: {ty} in {function}"
                    );
                }
            }
        });
    }
}

pub fn assert_jumps_are_allowed(function: &Function) {
    let mut open = Vec::new();
    for (at, inst) in function.iter() {
        let innermost = |test: fn(Op) -> bool| open.iter().copied().rfind(|&label| test(function[label].op));
        let is_allowed = match inst.op {
            Op::Continue(label) | Op::Exit(label)
                if innermost(|op| matches!(op, Op::Loop(_))) == Some(label) =>
            {
                true
            }
            Op::Exit(label) => [innermost(|_| true), innermost(|op| op != Op::If)].contains(&Some(label)),
            op => !matches!(op, Op::Continue(_)),
        };
        assert!(is_allowed, "%{} in {function}", at.index());
        open.extend(inst.op.opens_construct().then_some(at));
        open.pop_if(|label| inst.op == Op::End(*label));
    }
}

#[test]
fn text_round_trips() {
    for seed in seeds().take(20) {
        let mut module = parse(&program(seed, Shape { gotos: seed % 2 == 0, any_access: true }));
        for _ in 0..2 {
            let again = parse(&module.to_string());
            assert_eq!(again.to_string(), module.to_string());
            assert_eq!(outputs(&again), outputs(&module));
            prepare(&mut module, true);
        }
    }
}
