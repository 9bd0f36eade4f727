//! Long input is ordinary, and deep input is refused before the stack runs out.

use crate::{compile, module};
use spiracl_front::{Roots, limits};
use spiracl_ir::Op;

const LONG: usize = 5000;

fn kernel(body: &str) -> String {
    let prelude = "struct S { global struct S *next; }; int f(int x) { return x; }";
    format!("{prelude} kernel void k(global int *p, global struct S *s, float x) {{ {body} }}")
}

fn numbered(item: impl Fn(usize) -> String) -> String {
    (0..LONG).map(item).collect()
}

#[test]
fn long_chains_stay_shallow() {
    let bodies = [
        format!("*p = {} 1;", "p[1] + ".repeat(LONG)),
        format!("*p = {} 1;", "x * x - ".repeat(LONG)),
        format!("*p = {} 1;", "p[1] && ".repeat(LONG)),
        format!("{} *p = 1;", "++*p, ".repeat(LONG)),
        format!("*p = {} 1;", numbered(|n| format!("*p == {n} ? p[{n}] : "))),
        numbered(|n| format!("if (*p == {n}) p[{n}] = 1; else ")) + ";",
        format!("switch (*p) {{ {} }}", numbered(|n| format!("case {n}: p[{n}] = 1; "))),
        numbered(|n| format!("if (p[{n}]) goto skip{n}; *p = 1; skip{n}: ")),
    ];
    for body in bodies {
        let module = module(&kernel(&body), "", Roots::Kernels);
        let function = &module[module.kernels[0].function];
        let depths = function.insts().iter().scan(0, |depth, inst| {
            *depth += i32::from(inst.op.opens_construct()) - i32::from(matches!(inst.op, Op::End(_)));
            Some(*depth)
        });
        assert!(depths.max() < Some(4) && !function.has_gotos, "{body:.60}");
    }
}

/// Each shape, nested `depth` times.
fn nests(depth: usize) -> Vec<String> {
    let shapes = [
        ("*p = ", "(", "1", ")", ";"),
        ("*p = ", "p[1] + (", "1", ")", ";"),
        ("*p = ", "f(", "1", ")", ";"),
        ("*p = ", "abs(", "*p", ")", ";"),
        ("*p = ", "p[", "0", "]", ";"),
        ("*p = ", "- ", "*p", "", ";"),
        ("*p = ", "(int)", "x", "", ";"),
        ("", "*p = ", "1", "", ";"),
        ("*p = ", "p[1] ? ", "1", " : 0", ";"),
        ("*p = ", "({ ", "1", "; })", ";"),
        ("*p = ", "({ int y = ", "1", "; y; })", ";"),
        ("*p = ", "(int){ ", "1", " }", ";"),
        ("*p = ", "(int2)(1, ", "*p", ").y", ";"),
        ("*p = ", "sizeof(int[", "1", " / 4 + 1])", ";"),
        ("s = s", "", "", "->next", ";"),
        ("", "{", "*p = 1;", "}", ""),
        ("", "if (*p) {", "*p = 1;", "}", ""),
        ("", "for (; *p;) ", "*p = 1;", "", ""),
        ("", "switch (*p) { case 1: ", "*p = 1;", "}", ""),
        ("int ", "(", "y", ")", ";"),
        ("int y = ", "{", "1", "}", ";"),
        ("", "struct { ", "int y;", " } y;", ""),
        ("", "__typeof__(", "int", ")", " y;"),
        ("*p = ", "_Generic(1, int: ", "1", ")", ";"),
        ("*p = ", "__builtin_astype(", "1", ", int)", ";"),
        ("*p = ", "(int[]){ [0] = ", "1", " }[0]", ";"),
    ];
    let nest = |(before, open, inner, close, after): (_, &str, _, &str, _)| {
        kernel(&format!("{before}{}{inner}{}{after}", open.repeat(depth), close.repeat(depth)))
    };
    shapes.map(nest).into()
}

#[test]
fn nesting_within_the_limit_compiles() {
    for source in nests(limits::NESTING as usize / 8) {
        assert_eq!(module(&source, "", Roots::Kernels).kernels.len(), 1);
    }
}

#[test]
fn nesting_beyond_the_limit_is_one_error() {
    for source in nests(LONG) {
        let (module, reports) = compile(&source, "", Roots::Kernels);
        assert!(module.is_none() && reports.len() == 1, "{source:.200}");
        assert!(reports[0].message.contains("nested more than"), "{}", reports[0].message);
    }
}

#[test]
fn oversized_types_are_refused() {
    let pointers = (0..300).map(|n| format!("typedef T{n} *T{};", n + 1)).collect::<String>();
    let cases = [
        ("typedef int T0;".to_owned() + &pointers, "nested more than 256 deep"),
        ("typedef int T[1 << 20][1 << 20];".into(), "larger than 2 GiB"),
        ("struct S { char a[1 << 30], b[1 << 30], c[1 << 30]; };".into(), "larger than 2 GiB"),
        ("constant char t[1 << 30] = { 1 };".into(), "larger than 256 MiB"),
        ("constant char t[] = { [0 ... 1 << 26] = 1 };".into(), "more than 16,777,216 values"),
        ("constant int t[] = { [1L << 40] = 1 };".into(), "beyond the end"),
    ];
    for (source, words) in cases {
        let (_, reports) = compile(&source, "", Roots::Kernels);
        assert!(reports.iter().any(|report| report.message.contains(words)), "{source:.80}");
    }
}

#[test]
fn every_cut_of_a_program_is_a_module_or_an_error() {
    let source = include_str!("../../../../tests/cases/language/initializers.cl");
    for (cut, _) in source.match_indices([' ', ',', '}', '(']) {
        for text in [&source[..cut], &(source[..cut].to_owned() + &source[cut + 1..])] {
            let (module, reports) = compile(text, "", Roots::Exports);
            assert!(module.is_some() || !reports.is_empty());
        }
    }
}
