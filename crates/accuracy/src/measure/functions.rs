//! Every math function: how to call it, its references, its limits and where its inputs should gather.

use crate::format::{Format, power_of_two};
use crate::reference::double::{self, Scaled, in_half_turns, odd};
use crate::reference::elementary::{self as wide_math, Angle, LN2, LN10, exp_parts, ln};
use crate::reference::rough;
use crate::reference::wide::wide;
use std::f64::consts::PI;

/// The arguments `x`, `y` (or `n`) and `z`.
pub type Arguments = [f64; 3];

/// The parameters after the first.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Unary,
    Binary,
    WithInt,
    Ternary,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Unary, Self::Binary, Self::WithInt, Self::Ternary];

    pub fn arity(self) -> usize {
        [1, 2, 2, 3][self as usize]
    }
}

/// The limit under `-cl-fast-relaxed-math`, where that differs.
#[derive(Clone, Copy)]
pub struct Relaxed {
    pub description: &'static str,
    /// The absolute error allowed, given the arguments and the true value.
    pub allowance: fn(Arguments, f64) -> f64,
}

#[derive(Clone)]
pub struct Function {
    pub name: &'static str,
    /// OpenCL C in `x`, `y`, `z` and `n`. It may use the variables `t`, of their type, and `int i`.
    pub expression: String,
    pub option: Option<&'static str>,
    pub shape: Shape,
    pub returns_int: bool,
    /// In ulp, for each type that has the function. Zero means correctly rounded.
    pub limits: [Option<f64>; 3],
    pub relaxed: Option<Relaxed>,
    /// The reference for special values, for half and float, and for what is correctly rounded.
    pub rough: fn(Arguments, Format) -> f64,
    pub precise: Option<fn(Arguments) -> Scaled>,
    /// Errors are counted in the ulp of this number where the true value is smaller.
    pub least_scale: fn(Arguments) -> f64,
    pub either_zero: bool,
}

type Rough = fn(Arguments, Format) -> f64;

fn exact(name: &'static str, shape: Shape, rough: Rough) -> Function {
    let arguments = ["x", "x, y", "x, n", "x, y, z"][shape as usize];
    Function {
        name,
        expression: format!("{name}({arguments})"),
        option: None,
        shape,
        returns_int: false,
        limits: [Some(0.0); 3],
        relaxed: None,
        rough,
        precise: None,
        least_scale: |_| 0.0,
        either_zero: false,
    }
}

impl Function {
    /// An expression that is only to be evaluated, and has no reference.
    pub fn expression(expression: &str) -> Self {
        exact("an expression", Shape::Ternary, |_, _| f64::NAN).call(expression)
    }

    fn call(self, expression: &str) -> Self {
        Self { expression: expression.to_owned(), ..self }
    }

    fn int(self) -> Self {
        Self { returns_int: true, ..self }
    }

    fn either_zero(self) -> Self {
        Self { either_zero: true, ..self }
    }

    fn limits(self, limits: [f64; 3]) -> Self {
        Self { limits: limits.map(Some), ..self }
    }

    /// The limit for half, and the one that float and double share.
    fn within(self, half: f64, others: f64, precise: fn(Arguments) -> Scaled) -> Self {
        Self { precise: Some(precise), ..self.limits([half, others, others]) }
    }

    fn relaxed(self, relaxed: Relaxed) -> Self {
        Self { relaxed: Some(relaxed), ..self }
    }

    /// A float-only variant under another name.
    fn variant(&self, name: &'static str, limit: f64) -> Self {
        Self { name, limits: [None, Some(limit), None], ..self.clone() }
    }
}

fn float_ulps(count: f64, value: f64) -> f64 {
    count * Format::Float.ulp(value)
}

const ULP_8192: Relaxed =
    Relaxed { description: "8192 ulp", allowance: |_, value| float_ulps(8192.0, value) };

const SINE: Relaxed = Relaxed {
    description: "2^-11 absolute within [-π, π]",
    allowance: |[x, ..], _| if x.abs() <= PI { power_of_two(-11) } else { f64::INFINITY },
};

const TANGENT: Relaxed = Relaxed {
    description: "as sin(x) / cos(x)",
    allowance: |arguments, value| {
        let error = (SINE.allowance)(arguments, value);
        error * (1.0 + value.abs()) / (arguments[0].cos().abs() - error).max(0.0)
    },
};

const EXPONENTIAL: Relaxed = Relaxed {
    description: "3 + floor(2 abs(x)) ulp",
    allowance: |[x, ..], value| float_ulps(3.0 + (2.0 * x.abs()).floor(), value),
};

const LOGARITHM: Relaxed = Relaxed {
    description: "2^-21 absolute within [0.5, 2], else 3 ulp",
    allowance: |[x, ..], value| {
        if (0.5..=2.0).contains(&x) { power_of_two(-21) } else { float_ulps(3.0, value) }
    },
};

const POWER: Relaxed = Relaxed {
    description: "as exp2(y log2(x))",
    allowance: |[x, y, _], value| {
        let from_logarithm =
            if (0.5..=2.0).contains(&x.abs()) { (y.abs() * power_of_two(-21)).exp_m1() } else { 0.0 };
        float_ulps(8192.0, value) + from_logarithm * value.abs().max(Format::Float.min_normal())
    },
};

const DIVISION: Relaxed = Relaxed {
    description: "2.5 ulp for operands within 2^±62",
    allowance: |[x, y, _], value| {
        let inside = |x: f64| (power_of_two(-62)..=power_of_two(62)).contains(&x.abs());
        if inside(x) && inside(y) { float_ulps(2.5, value) } else { f64::INFINITY }
    },
};

const LOG_GAMMA: Relaxed = Relaxed {
    description: "8192 ulp of 1 or more",
    allowance: |_, value| float_ulps(8192.0, value.abs().max(1.0)),
};

pub fn all() -> Vec<Function> {
    let mut functions = [exact_functions(), exponentials(), trigonometric(), others()].concat();
    let find =
        |name: &str| functions.iter().find(|function| function.name == name).expect("a listed function");
    let mut variants = Vec::new();
    for name in [
        "half_cos",
        "half_exp",
        "half_exp10",
        "half_exp2",
        "half_log",
        "half_log10",
        "half_log2",
        "half_powr",
        "half_rsqrt",
        "half_sin",
        "half_sqrt",
        "half_tan",
    ] {
        let full = find(&name["half_".len()..]);
        variants.push(full.variant(name, 8192.0).call(&format!("half_{}", full.expression)));
    }
    variants.push(find("x / y").variant("half_divide", 8192.0).call("half_divide(x, y)"));
    variants.push(find("1 / x").variant("half_recip", 8192.0).call("half_recip(x)"));
    for (name, full) in [("x / y, correctly rounded", "x / y"), ("sqrt, correctly rounded", "sqrt")] {
        let option = Some("-cl-fp32-correctly-rounded-divide-sqrt");
        variants.push(Function { option, ..find(full).variant(name, 0.0) });
    }
    functions.extend(variants);
    functions.sort_by_key(|function| function.name);
    functions
}

fn exact_functions() -> Vec<Function> {
    use Shape::{Binary, Ternary, Unary, WithInt};
    vec![
        exact("ceil", Unary, |[x, ..], _| x.ceil()),
        exact("copysign", Binary, |[x, y, _], _| x.copysign(if y.is_nan() { 1.0 } else { y })),
        exact("fabs", Unary, |[x, ..], _| x.abs()),
        exact("fdim", Binary, |[x, y, _], _| libm::fdim(x, y)),
        exact("floor", Unary, |[x, ..], _| x.floor()),
        exact("fma", Ternary, |[x, y, z], format| rough::fma(x, y, z, format)),
        exact("fmax", Binary, |[x, y, _], _| x.max(y)).either_zero(),
        exact("fmin", Binary, |[x, y, _], _| x.min(y)).either_zero(),
        exact("fmod", Binary, |[x, y, _], _| libm::fmod(x, y)),
        exact("fract", Unary, |[x, ..], format| rough::fract(x, format)).call("fract(x, &t)"),
        exact("fract: whole part", Unary, |[x, ..], _| x.floor()).call("fract(x, &t), t"),
        exact("frexp", Unary, |[x, ..], _| libm::frexp(x).0).call("frexp(x, &i)"),
        exact("frexp: exponent", Unary, |[x, ..], _| libm::frexp(x).1.into()).call("frexp(x, &i), i").int(),
        exact("ilogb", Unary, |[x, ..], _| rough::ilogb(x)).int(),
        exact("ldexp", WithInt, |[x, n, _], _| libm::scalbn(x, n as i32)),
        exact("lgamma_r: sign", Unary, |[x, ..], _| rough::gamma_sign(x)).call("lgamma_r(x, &i), i").int(),
        exact("logb", Unary, |[x, ..], _| rough::logb(x)),
        exact("maxmag", Binary, |[x, y, _], _| rough::maxmag(x, y)).either_zero(),
        exact("minmag", Binary, |[x, y, _], _| match x.abs() - y.abs() {
            gap if gap < 0.0 => x,
            gap if gap > 0.0 => y,
            _ => x.min(y),
        })
        .either_zero(),
        exact("modf", Unary, |[x, ..], _| libm::modf(x).0).call("modf(x, &t)"),
        exact("modf: whole part", Unary, |[x, ..], _| x.trunc()).call("modf(x, &t), t"),
        exact("nan", WithInt, |_, _| f64::NAN).call("nan((U)n)"),
        exact("nextafter", Binary, |[x, y, _], format| rough::nextafter(x, y, format)),
        exact("remainder", Binary, |[x, y, _], _| libm::remainder(x, y)),
        exact("remquo", Binary, |[x, y, _], _| libm::remainder(x, y)).call("remquo(x, y, &i)"),
        exact("remquo: quotient", Binary, |[x, y, _], _| rough::quotient_bits(x, y))
            .call("remquo(x, y, &i), i % 128")
            .int(),
        exact("rint", Unary, |[x, ..], _| x.round_ties_even()),
        exact("round", Unary, |[x, ..], _| x.round()),
        exact("trunc", Unary, |[x, ..], _| x.trunc()),
    ]
}

/// A function of one argument, from its reference in doubles and its reference in double-double.
macro_rules! unary {
    ($name:literal, $half:literal, $others:literal, |$x:ident| $rough:expr, $precise:expr) => {
        exact($name, Shape::Unary, |[$x, ..], _| $rough).within($half, $others, |[$x, ..]| $precise)
    };
}

fn exponentials() -> Vec<Function> {
    use Shape::{Binary, WithInt};
    let power = |name, shape, rough| {
        exact(name, shape, rough).within(4.0, 16.0, |[x, y, _]| double::pow(x, y)).relaxed(POWER)
    };
    vec![
        unary!("exp", 2.0, 3.0, |x| libm::exp(x), exp_parts(wide(x))).relaxed(EXPONENTIAL),
        unary!("exp2", 2.0, 3.0, |x| libm::exp2(x), double::exp2(x)).relaxed(EXPONENTIAL),
        unary!("exp10", 2.0, 3.0, |x| libm::pow(10.0, x), double::exp10(x)).relaxed(ULP_8192),
        unary!("expm1", 2.0, 3.0, |x| libm::expm1(x), double::expm1(x)),
        unary!("cosh", 2.0, 4.0, |x| libm::cosh(x), double::cosh(x)).relaxed(ULP_8192),
        unary!("sinh", 2.0, 4.0, |x| libm::sinh(x), double::sinh(x)).relaxed(ULP_8192),
        unary!("tanh", 2.0, 5.0, |x| libm::tanh(x), odd(x.clamp(-99.0, 99.0), |x| wide_math::tanh(wide(x))))
            .relaxed(ULP_8192),
        unary!("log", 2.0, 3.0, |x| libm::log(x), (ln(wide(x)), 0)).relaxed(LOGARITHM),
        unary!("log2", 2.0, 3.0, |x| libm::log2(x), (ln(wide(x)) / *LN2, 0)).relaxed(LOGARITHM),
        unary!("log10", 2.0, 3.0, |x| libm::log10(x), (ln(wide(x)) / *LN10, 0)),
        unary!("log1p", 2.0, 2.0, |x| libm::log1p(x), odd(x, |x| wide_math::ln1p(wide(x)))),
        unary!("acosh", 2.0, 4.0, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, double::acosh(x)),
        unary!("asinh", 2.0, 4.0, |x| libm::asinh(x), double::asinh(x)),
        unary!("atanh", 2.0, 5.0, |x| libm::atanh(x), odd(x, |x| wide_math::atanh(wide(x)))),
        power("pow", Binary, |[x, y, _], _| libm::pow(x, y)),
        power("pown", WithInt, |[x, n, _], _| libm::pow(x, n)),
        power("powr", Binary, |[x, y, _], _| rough::powr(x, y)),
        exact("rootn", WithInt, |[x, n, _], _| rough::rootn(x, n))
            .within(4.0, 16.0, |[x, n, _]| double::root(x, n))
            .relaxed(ULP_8192),
    ]
}

fn trigonometric() -> Vec<Function> {
    let sin = unary!("sin", 2.0, 4.0, |x| libm::sin(x), (Angle::radians(x).sin(), 0)).relaxed(SINE);
    let cos = unary!("cos", 2.0, 4.0, |x| libm::cos(x), (Angle::radians(x).cos(), 0)).relaxed(SINE);
    vec![
        Function { name: "sincos", ..sin.clone() }.call("sincos(x, &t)"),
        Function { name: "sincos: cosine", ..cos.clone() }.call("sincos(x, &t), t"),
        sin,
        cos,
        unary!("tan", 2.5, 5.0, |x| libm::tan(x), (Angle::radians(x).tan(), 0)).relaxed(TANGENT),
        unary!("sinpi", 2.0, 4.0, |x| rough::sinpi(x), odd(x, |x| Angle::half_turns(x).sin())),
        unary!("cospi", 2.0, 4.0, |x| rough::cospi(x), (Angle::half_turns(x).cos(), 0)),
        unary!("tanpi", 2.0, 6.0, |x| rough::tanpi(x), odd(x, |x| Angle::half_turns(x).tan())),
        unary!("asin", 2.0, 4.0, |x| libm::asin(x), double::asin(x)),
        unary!("acos", 2.0, 4.0, |x| libm::acos(x), (wide_math::acos(wide(x)), 0)),
        unary!("atan", 2.0, 5.0, |x| libm::atan(x), double::atan2(x, 1.0)),
        unary!("asinpi", 2.0, 5.0, |x| libm::asin(x) / PI, in_half_turns(double::asin(x))),
        unary!("acospi", 2.0, 5.0, |x| libm::acos(x) / PI, in_half_turns((wide_math::acos(wide(x)), 0))),
        unary!("atanpi", 2.0, 5.0, |x| libm::atan(x) / PI, in_half_turns(double::atan2(x, 1.0))),
        exact("atan2", Shape::Binary, |[y, x, _], _| libm::atan2(y, x))
            .within(2.0, 6.0, |[y, x, _]| double::atan2(y, x)),
        exact("atan2pi", Shape::Binary, |[y, x, _], _| libm::atan2(y, x) / PI).within(
            2.0,
            6.0,
            |[y, x, _]| in_half_turns(double::atan2(y, x)),
        ),
    ]
}

fn others() -> Vec<Function> {
    use Shape::{Binary, Unary};
    // OpenCL sets lgamma no limit. Ours is absolute near the zeros that it has below zero.
    let lgamma = Function {
        least_scale: |[x, ..]| if x < 0.0 { 16.0 } else { power_of_two(-16) },
        ..unary!("lgamma", 4.0, 16.0, |x| libm::lgamma(x), double::lgamma(x)).relaxed(LOG_GAMMA)
    };
    vec![
        exact("x / y", Binary, |[x, y, _], _| x / y).call("x / y").limits([1.0, 2.5, 0.0]).relaxed(DIVISION),
        exact("1 / x", Unary, |[x, ..], _| 1.0 / x).call("1 / x").limits([1.0, 2.5, 0.0]),
        exact("sqrt", Unary, |[x, ..], _| x.sqrt()).limits([1.5, 3.0, 0.0]),
        unary!("rsqrt", 1.0, 2.0, |x| 1.0 / x.sqrt(), double::root(x, -2.0)),
        unary!("cbrt", 2.0, 2.0, |x| libm::cbrt(x), double::root(x, 3.0)),
        exact("hypot", Binary, |[x, y, _], _| libm::hypot(x, y))
            .within(2.0, 4.0, |[x, y, _]| double::hypot(x, y)),
        unary!("erf", 4.0, 16.0, |x| libm::erf(x), double::erf(x)),
        unary!("erfc", 4.0, 16.0, |x| libm::erfc(x), double::erfc(x)),
        unary!("tgamma", 4.0, 16.0, |x| libm::tgamma(x), double::tgamma(x)),
        Function { name: "lgamma_r", ..lgamma.clone() }.call("lgamma_r(x, &i)"),
        lgamma,
    ]
}
