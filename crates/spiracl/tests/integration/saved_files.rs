//! However an editor saved a file, and wherever, it gives the same module and passes the same tests.

use std::fs;

use crate::workspace::Workspace;

const HEADER: &str = "#pragma once\n// café\n#define TWICE(x) \\\n    (2 * (x))\n";
const KERNEL: &str = "\
/*!
[config]
kernel_name: k # café
[test]
arg_out: 0 buffer int[2] 26 \\
    98
!*/
#include \"en-tête.h\"
constant char text[] = \"a\\
b\"; // A comment goes on \\
to here.
kernel void k(global int *out) {
    out[0] = TWICE(__LINE__); /* café */
    out[1] = text[1];
}
";

/// Only comments hold anything but ASCII, apart from the header's name.
fn latin_1(text: &str) -> Vec<u8> {
    text.split('é').map(str::as_bytes).collect::<Vec<_>>().join(&0xe9)
}

#[test]
fn each_way_of_saving_gives_the_clean_files_module() {
    let ways: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        latin_1,
        |text| text.replace("\\\n", "\\ \n").into(),
        |text| text.trim_end().into(),
        |text| text.replace("    ", "\t").replace('\n', " \n").into(),
        |text| {
            [
                &[0xef, 0xbb, 0xbf],
                &latin_1(text.replace("\\\n", "\\\t\n").replace('\n', "\r\n").trim_end())[..],
            ]
            .concat()
        },
    ];
    let workspace = Workspace::new(&[("k.cl", KERNEL), ("en-tête.h", HEADER)]);
    let clean = workspace.succeed("k.cl -o -");
    let mut files = String::new();
    for (number, save) in ways.into_iter().enumerate() {
        let folder = format!("Mes données ({number})");
        fs::create_dir(workspace.path(&folder)).unwrap();
        fs::write(workspace.path(&folder).join("l'été 1.cl"), save(KERNEL)).unwrap();
        fs::write(workspace.path(&folder).join("en-tête.h"), save(HEADER)).unwrap();
        let file = format!(" \"{folder}/l'été 1.cl\"");
        assert!(workspace.succeed(&format!("-w -o - {file}")) == clean, "{file}");
        files += &file;
    }
    assert!(workspace.succeed(&format!("test -w --quiet {files}")).starts_with(b"8 passed, 0 failed"));
}

#[test]
fn a_test_file_may_start_with_a_byte_order_mark() {
    let test = "\u{feff}[config]\r\nprogram_source_file: k é.cl\r\n[test]\r\nkernel_name: k\r\narg_out: 0 buffer int[1] 7";
    let workspace =
        Workspace::new(&[("k.program_test", test), ("k é.cl", "kernel void k(global int *p) { *p = 7; }")]);
    assert!(workspace.succeed("test --quiet k.program_test").starts_with(b"1 passed, 0 failed"));
}

#[test]
fn utf_16_is_named_as_the_cause() {
    let workspace = Workspace::new(&[]);
    for (mark, bytes) in [
        ("\u{feff}", u16::to_le_bytes as fn(u16) -> [u8; 2]),
        ("\u{feff}", u16::to_be_bytes),
        ("", u16::to_le_bytes),
    ] {
        fs::write(
            workspace.path("k.cl"),
            format!("{mark}{KERNEL}").encode_utf16().flat_map(bytes).collect::<Vec<_>>(),
        )
        .unwrap();
        let said = workspace.fail("k.cl -fsyntax-only");
        assert!(said.lines().next().unwrap().contains("UTF-16"), "{said}");
    }
}
