//! Files as people save them, headers, and the options that reach the preprocessor.

use crate::{headers, headings, headings_with, run, spellings, tokens, tokens_with};
use spiracl_options::{Macro, Options};
use spiracl_preprocessor::{Includes, MemoryIncludes};
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let clean = "#define F(x) \\\n  x + __LINE__\n// note\n#if 1\nF(a)\n#endif\n";
    let latin_1 = clean.replace("note", "caf\u{e9}").chars().map(|c| c as u8).collect();
    let variants: [Vec<u8>; 8] = [
        clean.into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        clean.replace("\\\n", "\\ \t\r\n").into(),
        clean.trim_end().into(),
        format!("{clean}\0").into(),
        latin_1,
    ];
    for text in variants {
        assert_eq!(tokens(text), "a + 5");
    }
}

#[test]
fn other_encodings_are_kept_in_strings_and_named_elsewhere() {
    assert_eq!(tokens(b"\"caf\xe9\""), "\"caf\\351\"");
    assert_eq!(headings(b"caf\xe9"), ["main.cl:1:4: error: source is not valid UTF-8"]);
    let utf_16: Vec<u8> = "\u{feff}int a;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(headings(utf_16), ["main.cl:1:4: error: null byte in source; is the file UTF-16?"]);
}

/// Files by path only, with a record of the paths asked for.
struct Watched(MemoryIncludes, RefCell<Vec<PathBuf>>);

impl Includes for Watched {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.1.borrow_mut().push(path.into());
        if path.ends_with("locked.h") {
            Err(io::ErrorKind::PermissionDenied.into())
        } else {
            self.0.read(path)
        }
    }
}

#[test]
fn each_path_is_read_once_and_listed() {
    let files =
        [("mes données/é h.h", "h __FILE__\n#include \"near.h\""), ("mes données/near.h", "n"), ("f.h", "f")];
    let includes = Watched(headers(&files), RefCell::default());
    let mut options = Options::default();
    options.preprocessor.include_directories.push("mes données".into());
    options.preprocessor.forced_includes = vec!["f.h".into(), "near.h".into()];
    let text = "#include \"é h.h\"\n#include <é h.h>\nmain";
    let ((tokens, read), reports) =
        run("src/main.cl", text.as_bytes(), &options, &includes, |it| (spellings(it), it.files_read()));
    assert_eq!(reports, []);
    assert_eq!(tokens, "f n h \"mes données/é h.h\" n h \"mes données/é h.h\" n main");
    assert_eq!(read, ["f.h", "mes données/near.h", "mes données/é h.h"].map(PathBuf::from));
    let asked = ["f.h", "near.h", "mes données/near.h", "src/é h.h", "mes données/é h.h"];
    assert_eq!(*includes.1.borrow(), asked.map(PathBuf::from));

    let refused = headings_with("#include \"locked.h\"", &Options::default(), &includes);
    assert_eq!(refused, ["main.cl:1:10: error: cannot read 'locked.h': permission denied"]);
}

#[test]
fn headers_in_memory_find_their_neighbours() {
    let includes =
        headers(&[("lib/a.h", "#include \"b.h\"\n#include \"c.h\""), ("lib/b.h", "b"), ("c.h", "c")]);
    assert_eq!(tokens_with("#include <lib/a.h>", &Options::default(), &includes), "b c");
}

#[test]
fn a_guard_with_an_else_is_no_guard() {
    let includes = headers(&[("a.h", "#ifndef A\n#define A\none\n#else\ntwo\n#endif")]);
    assert_eq!(tokens_with("#include <a.h>\n".repeat(2), &Options::default(), &includes), "one two");
}

#[test]
fn macro_options_apply_in_order_and_stay_apart() {
    let mut options = Options::default();
    let macros = &mut options.preprocessor;
    macros.define("GONE", "1");
    macros.define("TEXT(x)", "#x");
    macros.define("OPEN", "1 // \\");
    macros.define("LINES", "a\n#error b");
    macros.macros.extend(["GONE", "VULKAN"].map(|name| Macro::Undefine(name.into())));
    let got = tokens_with("GONE VULKAN TEXT(t) OPEN LINES", &options, &MemoryIncludes::new());
    assert_eq!(got, "GONE VULKAN \"t\" 1 a # error b");
}

#[test]
fn the_parser_gets_the_pragmas_that_concern_it() {
    let text = "#define N 4\n#pragma unroll N\nfor\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n\
                #pragma clang diagnostic push\n_Pragma(\"nounroll\") do";
    let expected = "#pragma unroll 4 end of line for #pragma OPENCL EXTENSION cl_khr_fp64 : enable end of line \
                    #pragma nounroll end of line do";
    assert_eq!(tokens(text), expected);
}

#[test]
fn printed_text_keeps_its_lines() {
    let includes = headers(&[("a.h", "\nh")]);
    let text = b"#define F(x) x+\n#include \"a.h\"\n  F(\na)+b\n\nc _Pragma(\"unroll\") d\n";
    let (printed, _) = run("main.cl", text, &Options::default(), &includes, |it| it.print());
    let marker = "# 6 \"main.cl\"";
    let expected =
        format!("# 2 \"a.h\"\nh\n# 4 \"main.cl\"\na+ +b\n\nc\n{marker}\n#pragma unroll\n{marker}\nd\n");
    assert_eq!(printed, expected);
}
