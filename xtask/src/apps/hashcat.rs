//! hashcat runs its self-test and then recovers a made-up word, in ten hash modes.
//!
//! The modes take turns at the attacks, and at the general and the `-O` kernels, since each pairing is
//! a program of its own.

use std::fs;

use anyhow::{Result, ensure};

use super::{App, Check, Site};

const WORD: &str = "quillbrook";

const FILES: [(&str, &str); 4] = [
    ("words", "marrowfen\nquillbrook\nvelthorn\n"),
    ("heads", "marrow\nquill\nvel\n"),
    ("tails", "fen\nbrook\nthorn\n"),
    ("rules", "u\nr\n$b $r $o $o $k\nc $1\n"),
];

const LIST: &[&str] = &["--attack-mode=0", "words"];
const RULES: &[&str] = &["--attack-mode=0", "heads", "--rules-file=rules"];
const PAIRS: &[&str] = &["--attack-mode=1", "heads", "tails"];
const MASK: &[&str] = &["--attack-mode=3", "?luillbro?l?l"];

struct Mode {
    name: &'static str,
    number: u32,
    attack: &'static [&'static str],
    optimised: bool,
    /// Of `WORD`.
    hash: &'static str,
}

const MODES: [Mode; 10] = [
    Mode {
        name: "md5",
        number: 0,
        attack: RULES,
        optimised: false,
        hash: "aaddc2491f188f789d4c812817ceb386",
    },
    Mode {
        name: "sha1",
        number: 100,
        attack: PAIRS,
        optimised: false,
        hash: "24e0b649fead0ddac9701852094108ca3e5f3c15",
    },
    Mode {
        name: "ntlm",
        number: 1000,
        attack: PAIRS,
        optimised: true,
        hash: "82f4d4b1aee9b7b5bfaa923d2e08ac6f",
    },
    Mode {
        name: "sha256",
        number: 1400,
        attack: RULES,
        optimised: true,
        hash: "1f5739974e06595429400ef81fc0483a1849687a693957a2287ae2e1d714a9f8",
    },
    Mode {
        name: "sha512",
        number: 1700,
        attack: MASK,
        optimised: true,
        hash: "4b77002589131c829d661b3b687d2634f4f40b25300208e5afc24e42a65840ff\
               3eef6176ba7345ef5c41f79ba73a892f9d22598f5710b2cb1e3d43eff89bf62c",
    },
    Mode {
        name: "sha3",
        number: 17400,
        attack: MASK,
        optimised: true,
        hash: "5046925d9581f7f184b1109bfa81f43f13b33b46fa7d67c64771ccff30bebd58",
    },
    Mode {
        name: "blake2b",
        number: 600,
        attack: MASK,
        optimised: true,
        hash: "$BLAKE2$ff622363593dcb7f10c662b17ab0cee2c222cd5c2196fc41048001dd20ef82c4\
               0a575027c8298abf779bb4781cfdb8174a266afc79f951daaec5eef850d25760",
    },
    Mode {
        name: "md5crypt",
        number: 500,
        attack: LIST,
        optimised: true,
        hash: "$1$fenwick$S9FD.ia03qY.aOptbWqjC/",
    },
    Mode {
        name: "bcrypt",
        number: 3200,
        attack: LIST,
        optimised: false,
        hash: "$2a$04$abcdefghijklmnopqrstuuJZbD4gopEhatIXlxksfbR7DUgrzcSWy",
    },
    Mode {
        name: "pbkdf2",
        number: 10900,
        attack: LIST,
        optimised: false,
        hash: "sha256:100:ZmVud2ljaw==:oXoJKVbZHmsW1FH4/DQBZvvFvXfQ/ZW74AJv9MjfO8E=",
    },
];

pub fn app() -> App {
    let checks = MODES.map(|mode| Check::new(mode.name, move |site| recover(site, &mode)));
    App { name: "hashcat", packages: &["hashcat"], checks: checks.into() }
}

fn recover(site: &Site, mode: &Mode) -> Result<String> {
    for (name, text) in FILES.into_iter().chain([("hash", mode.hash)]) {
        fs::write(site.folder.join(name), text)?;
    }
    let mut command = site.command("hashcat")?;
    command.args(["--backend-ignore-cuda", "--backend-ignore-hip", "--opencl-device-types=1,2"]);
    command.args(["--hwmon-disable", "--potfile-disable", "--outfile=found", "--outfile-format=2"]);
    command.arg(format!("--hash-type={}", mode.number)).args(mode.optimised.then_some("-O"));
    let log = site.logged("hashcat", command.arg("hash").args(mode.attack))?;
    ensure!(log.contains("[spiracl]"), "it used another platform");
    ensure!(log.contains("Finished self-test") && !log.contains("self-test failed"), "its self-test failed");
    let found = fs::read_to_string(site.folder.join("found"))?;
    ensure!(found.trim_end() == WORD, "it found {found:?}");
    Ok(format!("mode {} passed its self-test and found the word", mode.number))
}
