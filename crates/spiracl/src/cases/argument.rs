//! The value of an `arg_in` or `arg_out` line, and comparing a result with it.

use crate::host::{Numeric, Scalar};
use crate::reflection::{Addressing, Filter, SamplerMask};
use crate::runtime::{ChannelOrder, ChannelType, ImageDescription, ImageFormat, ImageKind};
use anyhow::{Context, Result, bail, ensure};

use super::values::{self, Number, parse_float, parse_integer};

/// How many differences of one argument are shown.
const SHOWN_DIFFERENCES: usize = 8;

pub struct Argument {
    pub index: usize,
    pub kind: Kind,
}

pub enum Kind {
    Value(Vec<u8>),
    /// `NULL`: a null buffer, or this many bytes of local memory.
    Null(usize),
    Buffer(Data),
    /// `size` bytes of the buffer that is an earlier argument, from `offset` on.
    Within {
        whole: usize,
        offset: usize,
        size: usize,
    },
    Image(Data, ImageDescription),
    Sampler(SamplerMask),
}

pub struct Data {
    element: Numeric,
    pub bytes: Vec<u8>,
    tolerance: Tolerance,
    /// The result is printed, and compared with nothing.
    pub is_printed: bool,
}

#[derive(Clone, Copy)]
enum Tolerance {
    Absolute(Number),
    Ulp(u64),
}

/// The words of a line that are still to be read.
struct Words<'a>(&'a [&'a str]);

impl<'a> Words<'a> {
    fn next(&mut self, what: &str) -> Result<&'a str> {
        self.0.split_off_first().copied().with_context(|| format!("{what} is missing"))
    }

    fn eat(&mut self, keyword: &str) -> bool {
        self.0.first().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
            && self.0.split_off_first().is_some()
    }

    /// The word after `keyword`.
    fn field(&mut self, keyword: &str) -> Result<&'a str> {
        ensure!(self.eat(keyword), "'{keyword}' is missing");
        self.next(keyword)
    }

    fn choice<T: Copy>(
        &mut self,
        keyword: &str,
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T> {
        let word = self.field(keyword)?;
        let found = choices.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        Ok(found.with_context(|| format!("'{word}' is not a known {keyword}"))?.1)
    }

    fn values(&mut self) -> Words<'a> {
        let end = self
            .0
            .iter()
            .position(|word| matches!(*word, "tolerance" | "image_type"))
            .unwrap_or(self.0.len());
        Words(self.0.split_off(..end).unwrap_or_default())
    }
}

fn parse_type(name: &str) -> Result<Numeric> {
    Numeric::from_name(name).with_context(|| format!("'{name}' is not a type such as int or float4"))
}

/// As in C, an integer that starts with 0 is octal.
fn parse_number(scalar: Scalar, text: &str) -> Result<Number> {
    let octal = text.trim_start_matches(['+', '-']).starts_with('0') && !matches!(scalar, Scalar::Float(_));
    match i128::from_str_radix(text, 8) {
        Ok(value) if octal => Ok(Number::Integer(value)),
        _ => Number::parse(scalar, text),
    }
}

impl Argument {
    pub fn parse(text: &str, is_output: bool) -> Result<Self> {
        let words: Vec<_> = text.split_whitespace().collect();
        let mut words = Words(&words);
        let index = words.next("the index")?.parse().context("an argument starts with its index")?;
        let kind = match words.next("the type")? {
            "buffer" => parse_buffer(&mut words, is_output)?,
            "image" => parse_image(&mut words, is_output)?,
            "sampler" => parse_sampler(&mut words)?,
            name => match (parse_type(name)?, words.eat("null")) {
                (element, true) => Kind::Null(element.size()),
                (element, false) => Kind::Value(parse_values(words.values(), element, 1, false)?),
            },
        };
        if let Some(word) = words.0.first() {
            bail!("'{word}' is out of place");
        }
        ensure!(
            !is_output || matches!(kind, Kind::Buffer(_) | Kind::Image(..)),
            "arg_out must be a buffer or an image, with values"
        );
        Ok(Self { index, kind })
    }
}

fn parse_values(mut words: Words, element: Numeric, count: usize, is_output: bool) -> Result<Vec<u8>> {
    if words.eat("random") {
        ensure!(!is_output && words.0.is_empty(), "'random' stands alone, and only in arg_in");
        let mut generator = fastrand::Rng::with_seed(count as u64);
        return values::pack(element, count, |_| Number::random(element.scalar, &mut generator));
    }
    let repeats = words.eat("repeat");
    let numbers =
        words.0.iter().map(|word| parse_number(element.scalar, word)).collect::<Result<Vec<_>>>()?;
    let needed = count.saturating_mul(element.lanes);
    ensure!(
        numbers.len() == needed || (repeats && !numbers.is_empty()),
        "{needed} values are needed, not {}",
        numbers.len()
    );
    values::pack(element, count, |lane| numbers[lane % numbers.len()])
}

fn parse_data(
    values: Words,
    rest: &mut Words,
    element: Numeric,
    count: usize,
    is_output: bool,
) -> Result<Data> {
    let is_float = matches!(element.scalar, Scalar::Float(_));
    let mut tolerance = Tolerance::Absolute(Number::parse(element.scalar, "0")?);
    if is_output && rest.eat("tolerance") {
        let amount = rest.next("the tolerance")?;
        tolerance = match rest.eat("ulp") {
            true if is_float => Tolerance::Ulp(parse_integer(amount)?.try_into()?),
            true => bail!("a tolerance in ulp needs a floating-point type"),
            false if is_float => Tolerance::Absolute(Number::Float(parse_float(amount)?)),
            false => Tolerance::Absolute(Number::Integer(parse_integer(amount)?)),
        };
    }
    Ok(Data {
        element,
        bytes: parse_values(values, element, count, is_output)?,
        tolerance,
        is_printed: false,
    })
}

fn parse_buffer(words: &mut Words, is_output: bool) -> Result<Kind> {
    let shape = words.next("the type")?.strip_suffix(']').and_then(|shape| shape.split_once('['));
    let (name, count) = shape.context("a buffer's type looks like int[4]")?;
    let (element, count): (_, usize) =
        (parse_type(name)?, count.parse().context("a buffer's type looks like int[4]")?);
    if words.eat("null") {
        // piglit passes the size of a `cl_mem` here, and its tests may count on that much local memory.
        return Ok(Kind::Null(count.saturating_mul(element.size()).max(8)));
    }
    if words.eat("within") {
        let mut number = |what| anyhow::Ok(usize::try_from(parse_integer(words.next(what)?)?)?);
        let (whole, offset) = (number("the other argument")?, number("the offset")?);
        return Ok(Kind::Within { whole, offset, size: count.saturating_mul(element.size()) });
    }
    if is_output && words.eat("print") {
        let (bytes, tolerance) = (values::zeros(element, count)?, Tolerance::Ulp(0));
        return Ok(Kind::Buffer(Data { element, bytes, tolerance, is_printed: true }));
    }
    parse_data(words.values(), words, element, count, is_output).map(Kind::Buffer)
}

fn parse_image(words: &mut Words, is_output: bool) -> Result<Kind> {
    let element = parse_type(words.next("the type")?)?;
    let values = words.values();
    let kind = words.choice("image_type", [("2d", ImageKind::Plane), ("3d", ImageKind::Volume)])?;
    let mut size = |keyword| anyhow::Ok(u32::try_from(parse_integer(words.field(keyword)?)?)?);
    let size = [
        size("image_width")?,
        size("image_height")?,
        if kind == ImageKind::Volume { size("image_depth")? } else { 1 },
    ];
    let order =
        words.choice("image_channel_order", ChannelOrder::ALL.iter().map(|&order| (order.name(), order)))?;
    let data_type =
        words.choice("image_channel_data_type", ChannelType::ALL.iter().map(|&ty| (ty.name(), ty)))?;
    let format = ImageFormat { order, data_type };
    ensure!(
        format.pixel_size() == element.size() as u64,
        "a pixel has {} bytes, unlike {element}",
        format.pixel_size()
    );
    let pixels = size.iter().fold(1usize, |pixels, &along| pixels.saturating_mul(along as usize));
    Ok(Kind::Image(
        parse_data(values, words, element, pixels, is_output)?,
        ImageDescription { kind, format, size },
    ))
}

fn parse_sampler(words: &mut Words) -> Result<Kind> {
    let normalized = words.choice("normalized_coords", super::config::BOOLEANS)?;
    let addressing = words.choice(
        "addressing_mode",
        [
            ("none", Addressing::None),
            ("clamp_to_edge", Addressing::ClampToEdge),
            ("clamp", Addressing::Clamp),
            ("repeat", Addressing::Repeat),
            ("mirrored_repeat", Addressing::MirroredRepeat),
        ],
    )?;
    let filter = words.choice("filter_mode", [("nearest", Filter::Nearest), ("linear", Filter::Linear)])?;
    Ok(Kind::Sampler(SamplerMask::new(normalized, addressing, filter)))
}

impl Data {
    /// `result`, as what follows the index in an `arg_out` line.
    pub fn spell(&self, result: &[u8]) -> String {
        let (element, size) = (self.element, self.bytes.len());
        let lanes = values::lanes(element, &result[..size]).map(|bits| values::show(element.scalar, bits));
        format!("buffer {element}[{}] {}", size / element.size(), lanes.collect::<Vec<_>>().join(" "))
    }

    /// A line for each of the first lanes in which `result` differs from these values.
    pub fn differences(&self, result: &[u8]) -> Vec<String> {
        let Numeric { scalar, lanes } = self.element;
        let pairs = values::lanes(self.element, result).zip(values::lanes(self.element, &self.bytes));
        let mut wrong =
            pairs.enumerate().filter(|&(_, (got, expected))| !self.tolerance.allows(scalar, got, expected));
        let show = |bits| format!("{} ({bits:#x})", values::show(scalar, bits));
        let describe = |(index, (got, expected))| {
            let lane = if lanes == 1 { String::new() } else { format!(".s{:x}", index % lanes) };
            format!("[{}]{lane}: got {}, expected {}", index / lanes, show(got), show(expected))
        };
        let mut lines: Vec<_> = wrong.by_ref().take(SHOWN_DIFFERENCES).map(describe).collect();
        match wrong.count() {
            0 => {}
            more => lines.push(format!(": {more} more values differ")),
        }
        lines
    }
}

impl Tolerance {
    fn allows(self, scalar: Scalar, got: u64, expected: u64) -> bool {
        use Number::{Float, Integer};
        let value = |bits| Number::from_bits(scalar, bits);
        let (got, wanted) = match (value(got), value(expected), self) {
            (Integer(got), Integer(wanted), Self::Absolute(Integer(most))) => {
                return (got - wanted).abs() <= most;
            }
            (Float(got), Float(wanted), _) => (got, wanted),
            _ => return false,
        };
        let digits = match scalar.size() {
            2 => 11,
            4 => 24,
            _ => 53,
        };
        let most = match self {
            // A tolerance of a whole significand is how a test says that any value will do.
            Self::Ulp(count) if count >> digits != 0 => return true,
            _ if !wanted.is_finite() => return got == wanted || (got.is_nan() && wanted.is_nan()),
            Self::Ulp(count) => {
                let step = |bits| if let Float(next) = value(bits) { (next - wanted).abs() } else { 0.0 };
                let outward = step(expected + 1);
                count as f64 * if outward.is_finite() { outward } else { step(expected - 1) }
            }
            Self::Absolute(Float(most)) => most,
            Self::Absolute(Integer(most)) => most as f64,
        };
        (got - wanted).abs() <= most
    }
}
