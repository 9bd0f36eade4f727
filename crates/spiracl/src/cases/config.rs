//! A file in the format of piglit's program tester: a `[config]` section and any number of `[test]`
//! sections, in a `.program_test` file or between `/*!` and `!*/` in OpenCL C.

use std::path::{Path, PathBuf};

use crate::Source;
use crate::runtime::Range;
use anyhow::{Context, Result, anyhow, bail, ensure};

use super::argument::Argument;
use super::values::parse_integer;

pub const BOOLEANS: [(&str, bool); 4] = [("0", false), ("1", true), ("false", false), ("true", true)];

pub enum Code {
    Source(Source),
    Module(PathBuf),
}

#[derive(Default)]
pub struct Config {
    pub name: Option<String>,
    pub code: Option<Code>,
    /// Versions of OpenCL C, times ten.
    pub min_version: u32,
    pub max_version: Option<u32>,
    pub platform_regex: Option<String>,
    pub device_regex: Option<String>,
    /// Extensions and features.
    pub required: Vec<String>,
    pub build_options: String,
    pub expect_build_fail: bool,
    /// What `[config]` gives every test.
    pub defaults: Settings,
    pub tests: Vec<Test>,
}

#[derive(Clone)]
pub struct Settings {
    pub kernel: Option<String>,
    pub expect_fail: bool,
    dimensions: usize,
    global: [u32; 3],
    local: Option<[u32; 3]>,
    offset: [u32; 3],
}

pub struct Test {
    pub name: String,
    pub settings: Settings,
    pub inputs: Vec<Argument>,
    pub outputs: Vec<Argument>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kernel: None,
            expect_fail: false,
            dimensions: 1,
            global: [1; 3],
            local: Some([1; 3]),
            offset: [0; 3],
        }
    }
}

fn boolean(value: &str) -> Result<bool> {
    Ok(BOOLEANS
        .iter()
        .find(|(name, _)| *name == value)
        .with_context(|| format!("'{value}' is not true or false"))?
        .1)
}

fn number(value: &str) -> Result<u32> {
    parse_integer(value)?.try_into().with_context(|| format!("{value} is out of range"))
}

fn triple(value: &str) -> Result<[u32; 3]> {
    let numbers = value.split_whitespace().map(number).collect::<Result<Vec<_>>>()?;
    numbers.try_into().map_err(|_| anyhow!("three numbers are needed, such as '16 0 0'"))
}

impl Settings {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let given = Some(value).filter(|value| !value.eq_ignore_ascii_case("null"));
        match key {
            "kernel_name" => self.kernel = given.map(String::from),
            "expect_test_fail" => self.expect_fail = boolean(value)?,
            "dimensions" => self.dimensions = number(value)? as usize,
            "global_size" => self.global = triple(value)?,
            "local_size" => self.local = given.map(triple).transpose()?,
            "global_offset" => self.offset = given.map_or(Ok([0; 3]), triple)?,
            _ => bail!("'{key}' does not belong in this section"),
        }
        ensure!((1..=3).contains(&self.dimensions), "a range has 1, 2 or 3 dimensions");
        Ok(())
    }

    pub fn range(&self) -> Range {
        let range = Range::new(&self.global[..self.dimensions]).with_offset(&self.offset[..self.dimensions]);
        self.local.map_or(range, |local| range.with_local(&local[..self.dimensions]))
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}

fn section_name(line: &str) -> Option<&str> {
    let name = without_comment(line).trim_start().strip_prefix('[')?.strip_suffix(']')?.trim();
    ["config", "test", "program source", "program binary"].contains(&name).then_some(name)
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(path, Source::read(path)?)
    }

    /// `source` is the contents of the file at `path`.
    pub fn of(path: &Path, source: Source) -> Result<Self> {
        let text = String::from_utf8_lossy(&source.text);
        let mut config = Self::default();
        if path.extension().is_some_and(|extension| extension == "program_test") {
            config.parse(path, text.trim_start_matches('\u{feff}'), 1)?;
            return Ok(config);
        }
        if let Some((before, rest)) = text.split_once("/*!")
            && let Some((comment, _)) = rest.rsplit_once("!*/")
        {
            config.parse(path, comment, before.matches('\n').count() + 1)?;
        }
        config.code = Some(Code::Source(source));
        Ok(config)
    }

    fn parse(&mut self, path: &Path, text: &str, first_line: usize) -> Result<()> {
        let mut lines = (first_line..).zip(text.lines()).peekable();
        let mut has_config = false;
        while let Some((number, line)) = lines.next() {
            let mut line = without_comment(line).to_string();
            while line.ends_with('\\') {
                line.pop();
                line += lines.next().map_or("", |(_, next)| without_comment(next));
            }
            let parsed = match section_name(&line) {
                _ if line.trim().is_empty() => Ok(()),
                Some("config") if !has_config => {
                    has_config = true;
                    Ok(())
                }
                Some("program source") => {
                    // Blank lines stand for what precedes it, so that diagnostics give this file's lines.
                    let mut text = "\n".repeat(number);
                    while let Some((_, line)) = lines.next_if(|(_, line)| section_name(line).is_none()) {
                        text.extend([line, "\n"]);
                    }
                    self.set_code(Code::Source(Source::new(path.to_string_lossy(), text)))
                }
                _ if !has_config => Err(anyhow!("the [config] section must come first")),
                Some("test") => self.add_test(),
                Some("config") => Err(anyhow!("there can be only one [config] section")),
                Some(_) => {
                    Err(anyhow!("a module cannot be written inline; name one with program_binary_file"))
                }
                None => self.entry(path, &line),
            };
            parsed.with_context(|| format!("{}:{number}", path.display()))?;
        }
        ensure!(has_config, "there is no [config] section");
        Ok(())
    }

    fn set_code(&mut self, code: Code) -> Result<()> {
        ensure!(self.code.replace(code).is_none(), "there can be only one program");
        Ok(())
    }

    fn add_test(&mut self) -> Result<()> {
        ensure!(!self.expect_build_fail, "a program that is not to build can have no tests");
        let name = format!("test {}", self.tests.len() + 1);
        self.tests.push(Test {
            name,
            settings: self.defaults.clone(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        });
        Ok(())
    }

    fn entry(&mut self, path: &Path, line: &str) -> Result<()> {
        let (key, value) = line.split_once(':').context("expected 'key: value', [config] or [test]")?;
        let (key, value) = (key.trim(), value.trim());
        if let Some(test) = self.tests.last_mut() {
            return test.set(key, value);
        }
        match key {
            "name" => self.name = Some(value.into()),
            "clc_version_min" => self.min_version = number(value)?,
            "clc_version_max" => self.max_version = Some(number(value)?).filter(|&version| version != 0),
            "platform_regex" => self.platform_regex = Some(value.into()),
            "device_regex" => self.device_regex = Some(value.into()),
            "require_platform_extensions" | "require_device_extensions" | "require_device_features" => {
                self.required.extend(value.split_whitespace().map(String::from));
            }
            "need_image_support" => self.required.extend(boolean(value)?.then(|| "__opencl_c_images".into())),
            "program_source_file" => {
                self.set_code(Code::Source(Source::read(path.with_file_name(value))?))?
            }
            "program_binary_file" => self.set_code(Code::Module(path.with_file_name(value)))?,
            "build_options" => self.build_options = value.into(),
            "expect_build_fail" => self.expect_build_fail = boolean(value)?,
            _ => self.defaults.set(key, value)?,
        }
        Ok(())
    }
}

impl Test {
    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let arguments = match key {
            "arg_in" => &mut self.inputs,
            "arg_out" => &mut self.outputs,
            "name" => {
                self.name = value.into();
                return Ok(());
            }
            _ => return self.settings.set(key, value),
        };
        let argument = Argument::parse(value, key == "arg_out")?;
        ensure!(
            arguments.iter().all(|other| other.index != argument.index),
            "{key} {} is given twice",
            argument.index
        );
        arguments.push(argument);
        Ok(())
    }
}
