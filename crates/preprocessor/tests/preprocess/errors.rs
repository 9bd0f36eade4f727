//! What users are told, and where.

use crate::{headers, headings, headings_with, run, spellings};
use spiracl_options::Options;
use spiracl_preprocessor::MemoryIncludes;
use spiracl_source::{Diagnostic, MAX_ERRORS};

#[test]
fn each_mistake_has_its_message_and_place() {
    let cases = [
        ("#bogus", "1:2: error: invalid preprocessing directive '#bogus'"),
        ("#define", "1:8: error: macro name missing"),
        ("#ifdef 3\n#endif", "1:8: error: macro name must be an identifier"),
        ("#define F(a, a)", "1:14: error: duplicate macro parameter 'a'"),
        ("#define F(a", "1:12: error: expected ')' to end the macro's parameters"),
        ("#define F(a) #b", "1:14: error: '#' is not followed by a macro parameter"),
        ("#define F a ##", "1:13: error: '##' cannot be at either end of a macro's body"),
        ("#define F(...) __VA_OPT__(", "1:16: error: __VA_OPT__ needs its tokens in parentheses"),
        ("#define A 1\n#define A  1\n#define A 2", "3:9: warning: 'A' macro redefined"),
        ("#define F(a, b)\nF(1)", "2:1: error: too few arguments for macro 'F': expected 2, found 1"),
        ("#define F()\n F(1)", "2:2: error: too many arguments for macro 'F': expected 0, found 1"),
        ("#define F(a)\nF((1)", "2:1: error: unterminated call of macro 'F': ')' is missing"),
        ("#define F(a) a ## +\nF(x)", "2:1: error: pasting formed 'x+', which is not a valid token"),
        ("#if 1", "1:2: error: unterminated conditional directive: #endif is missing"),
        ("#endif", "1:2: error: #endif without #if"),
        ("#if 0\n#else\n#else\n#endif", "3:2: error: #else after #else"),
        ("#if 1\n#endif x", "2:8: warning: extra tokens at end of #endif directive"),
        ("#if 1 / 0\n#endif", "1:7: error: division by zero in #if"),
        ("#if 1.5\n#endif", "1:5: error: floating-point literal in preprocessor expression"),
        ("#if F(1)\n#endif", "1:5: error: function-like macro 'F' is not defined"),
        ("#if 1 2\n#endif", "1:7: error: expected an operator in preprocessor expression, found '2'"),
        ("#if\n#endif", "1:4: error: expected a value in preprocessor expression, found the end of the line"),
        ("#error don't see http://x", "1:2: error: don't see http://x"),
        ("#warning", "1:2: warning: #warning"),
        ("#include \"no.h\"\n#bogus", "1:10: error: 'no.h' file not found"),
        ("#include no", "1:10: error: expected \"FILENAME\" or <FILENAME>"),
        ("#line x", "1:7: error: expected a line number from 0 to 2147483647"),
        ("#line 40\n\n @", "41:2: error: unexpected character '@'"),
        ("#pragma vendor x", "1:9: warning: unknown pragma 'vendor' ignored"),
        ("#pragma message(\"a\" \"b\")", "1:9: warning: ab"),
        ("_Pragma(1)", "1:1: error: _Pragma takes one string literal in parentheses"),
        ("a \\\n  \"b", "2:3: error: missing terminating \" character"),
        ("a /* b", "1:3: error: unterminated /* comment"),
        ("#define A /* b", "1:11: error: unterminated /* comment"),
        ("a \u{2212} b", "1:3: error: unexpected character U+2212"),
        ("a\u{a0}b", "1:2: warning: treating U+00A0 as a space"),
    ];
    for (text, expected) in cases {
        assert_eq!(headings(text), [format!("main.cl:{expected}")], "{text}");
    }
}

#[test]
fn a_report_shows_the_macro_and_include_trails() {
    let includes = headers(&[("a.h", "#define INNER(x) x + bad\n#define OUTER INNER(1)\nint v = OUTER;\n")]);
    let (_, reports) =
        run("main.cl", b"\n#include \"a.h\"\n", &Options::default(), &includes, |preprocessor| {
            let bad = preprocessor.interner.intern("bad");
            let token =
                std::iter::repeat_with(|| preprocessor.next_token()).take(9).find(|token| token.is(bad));
            let error = Diagnostic::error(token.unwrap().loc, "unknown name").with_help("declare it");
            preprocessor.diagnostics.report(error);
        });
    let expected = "\
a.h:3:9: error: unknown name
3 | int v = OUTER;
  |         ^^^^^
a.h:2:15: note: expanded from macro 'OUTER'
2 | #define OUTER INNER(1)
  |               ^^^^^
a.h:1:22: note: expanded from macro 'INNER'
1 | #define INNER(x) x + bad
  |                      ^^^
main.cl:2:10: note: included from here
help: declare it
";
    assert_eq!(reports[0].render(false), expected);
    assert!(reports[0].render(true).contains("\x1b[91merror:"));
}

#[test]
fn warnings_can_be_dropped_or_promoted() {
    let mut options = Options::default();
    options.warnings.as_errors = true;
    assert_eq!(headings_with("#warning w", &options, &MemoryIncludes::new()), ["main.cl:1:2: error: w"]);
    options.warnings.ignore = true;
    assert_eq!(headings_with("#warning w", &options, &MemoryIncludes::new()), [""; 0]);
}

#[test]
fn errors_stop_at_the_cap() {
    let headings = headings("#error e\n".repeat(1000));
    assert_eq!(
        headings[MAX_ERRORS - 1..],
        ["main.cl:20:2: error: e", "error: too many errors; stopping here"]
    );
}

/// Whatever is cut off, the result is a report and not a panic or a hang.
#[test]
fn every_truncation_of_a_source_is_survived() {
    let sources: [&[u8]; 4] = [
        include_bytes!("../inputs/lexing.cl"),
        include_bytes!("../inputs/operators.cl"),
        include_bytes!("../inputs/rescanning.cl"),
        include_bytes!("../inputs/conditionals.cl"),
    ];
    for source in sources {
        for end in 0..source.len() {
            let (_, reports) =
                run("main.cl", &source[..end], &Options::default(), &MemoryIncludes::new(), spellings);
            assert!(reports.iter().all(|report| report.to_string().starts_with("main.cl:")), "{reports:?}");
        }
    }
}
