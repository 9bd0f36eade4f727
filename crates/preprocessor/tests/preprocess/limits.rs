//! Large inputs work, and those past a limit are refused. Tests run on threads with 2 MiB of stack.

use crate::{headers, headings, headings_with, run, tokens, tokens_with};
use spiracl_options::Options;
use spiracl_preprocessor::{MemoryIncludes, TokenKind, limits};

fn nested(open: &str, inner: &str, close: &str, depth: u32) -> String {
    [open.repeat(depth as usize), inner.into(), close.repeat(depth as usize)].concat()
}

#[test]
fn macro_calls_nest_to_the_limit() {
    let text = |depth| format!("#define F(x, ...) x __VA_OPT__(#x)\n{}", nested("F(", "a", ")", depth));
    assert_eq!(tokens(text(limits::NESTING)), "a");
    assert_eq!(
        headings(text(limits::NESTING + 9)),
        ["main.cl:2:1025: error: macro calls are nested more than 512 deep"]
    );
}

#[test]
fn expressions_nest_to_the_limit() {
    let text = |depth| format!("#if {}\nyes\n#endif", nested("(", "1", ")", depth));
    assert_eq!(tokens(text(limits::NESTING - 1)), "yes");
    assert_eq!(
        headings(text(10_000)),
        ["main.cl:1:517: error: preprocessor expression is nested more than 512 deep"]
    );
}

#[test]
fn long_chains_need_no_stack() {
    let chain: String = (0..20_000).map(|n| format!("#define M{n} M{}\n", n + 1)).collect();
    assert_eq!(tokens(chain + "M0"), "M20000");
    assert_eq!(tokens(format!("#if 0{} == 20000\nyes\n#endif", " + 1".repeat(20_000))), "yes");
    assert_eq!(tokens(nested("#if 1\n", "yes\n", "#else\nno\n#endif\n", 20_000)), "yes");
}

#[test]
fn exponential_expansion_is_refused() {
    for (body, seed) in [("x x x x x x x x", "a"), ("PASTE(x, x)", "a"), ("TEXT(x)", "\"a\"")] {
        let text = format!(
            "#define PASTE(a, b) a ## b\n#define TEXT(a) #a\n#define F(x) {body}\n{}",
            nested("F(", seed, ")", 60)
        );
        let drain =
            |it: &mut spiracl_preprocessor::Preprocessor| while it.next_token().kind != TokenKind::Eof {};
        let (_, reports) =
            run("main.cl", text.as_bytes(), &Options::default(), &MemoryIncludes::new(), drain);
        let messages: Vec<&str> = reports.iter().map(|report| report.message.as_str()).collect();
        assert_eq!(
            messages,
            [format!("macro expansion is too large: the limit is {} tokens", limits::EXPANSION)]
        );
    }
}

#[test]
fn endless_inclusion_is_refused() {
    let includes = headers(&[("a.h", "#include \"a.h\"\n#include \"a.h\"\n")]);
    let got = headings_with("#include \"a.h\"", &Options::default(), &includes);
    assert_eq!(got, ["a.h:1:10: error: #include is nested more than 200 deep"]);
}

/// Entering the header each time would pass the limit on inclusions.
#[test]
fn a_guarded_header_is_entered_once() {
    let includes = headers(&[("a", "/* top */\n#ifndef A\n#define A\na\n#endif // A\n")]);
    assert_eq!(
        tokens_with("#include<a>\n".repeat(limits::INCLUSIONS + 1), &Options::default(), &includes),
        "a"
    );
}
