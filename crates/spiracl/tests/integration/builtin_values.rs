//! Conversions and integer functions at every type, run on edge values and held against exact arithmetic.

use std::fmt::Write;

use rustc_apfloat::ieee::{Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use spiracl::builtins::Scalar;

use crate::workspace::Workspace;

/// An expression in `x`, `y` and `z`, and for each input the bits that it must give, if any are certain.
struct Check {
    expression: String,
    result: Scalar,
    expected: Vec<Option<u64>>,
}

fn unsigned(scalar: Scalar) -> &'static str {
    Scalar::integer(scalar.bits(), false).name()
}

fn mask(scalar: Scalar) -> u64 {
    u64::MAX >> (64 - scalar.bits())
}

fn list(values: impl Iterator<Item = u64>) -> String {
    values.map(|value| format!(" {value:#x}")).collect()
}

/// Runs each check on two inputs at a time, so that vectors take part.
fn run(ty: Scalar, inputs: &[[u64; 3]], checks: &[Check], flags: &str) {
    let (name, count) = (ty.name(), inputs.len());
    assert_eq!(count % 2, 0);
    let mut source = String::from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    source += "kernel void k(global ulong2 *out, global const ulong2 *in, global const ulong2 *certain) {\n";
    source += "size_t i = get_global_id(0), n = get_global_size(0); ushort2 stored;\n";
    for (index, variable) in ["x", "y", "z"].into_iter().enumerate() {
        let _ = writeln!(
            source,
            "{name}2 {variable} = as_{name}2(convert_{}2(in[i + {index} * n]));",
            unsigned(ty)
        );
    }
    for Check { expression, result, .. } in checks {
        let _ = writeln!(
            source,
            "out[i] = convert_ulong2(as_{}2({expression})) & certain[i]; i += n;",
            unsigned(*result)
        );
    }
    let all = || {
        checks
            .iter()
            .flat_map(|check| check.expected.iter().map(|bits| bits.map(|bits| bits & mask(check.result))))
    };
    let (total, items) = (count * checks.len(), count / 2);
    let test = format!(
        "/*!\n[config]\n[test]\nname: {name}\nkernel_name: k\nglobal_size: {items} 0 0\n\
         arg_out: 0 buffer ulong[{total}]{}\narg_in: 1 buffer ulong[{}]{}\narg_in: 2 buffer ulong[{total}]{}\n!*/\n{source}}}",
        list(all().map(|bits| bits.unwrap_or(0))),
        count * 3,
        list((0..3).flat_map(|variable| inputs.iter().map(move |input| input[variable]))),
        list(all().map(|bits| if bits.is_some() { u64::MAX } else { 0 })),
    );
    let outcome = Workspace::new(&[("k.cl", &test)]).run(&format!("test k.cl -cl-std=CL2.0 {flags}"));
    let report = String::from_utf8_lossy(&outcome.stdout);
    let legend: Vec<_> =
        checks.iter().enumerate().map(|(index, check)| (index * count, &check.expression)).collect();
    assert!(
        outcome.status == Some(0) && report.starts_with("pass"),
        "{report}{}\nfrom index: {legend:?}",
        outcome.stderr
    );
}

fn range(scalar: Scalar) -> (i128, i128) {
    let low = if scalar.is_signed() { -(1 << (scalar.bits() - 1)) } else { 0 };
    (low, low + i128::from(mask(scalar)))
}

fn integer(bits: u64, scalar: Scalar) -> i128 {
    let value = i128::from(bits & mask(scalar));
    if value > range(scalar).1 { value - (1 << scalar.bits()) } else { value }
}

fn saturate(value: i128, scalar: Scalar) -> i128 {
    value.clamp(range(scalar).0, range(scalar).1)
}

/// Any float or 64-bit integer is exactly a quad.
fn exact(bits: u64, scalar: Scalar) -> Quad {
    match scalar {
        Scalar::Half => Half::from_bits(bits.into()).convert(&mut false).value,
        Scalar::Float => Single::from_bits(bits.into()).convert(&mut false).value,
        Scalar::Double => Double::from_bits(bits.into()).convert(&mut false).value,
        _ => Quad::from_i128(integer(bits, scalar)).value,
    }
}

/// The bits of the rounded value, and whether it is subnormal.
fn rounded(value: Quad, to: Scalar, round: Round) -> (u64, bool) {
    fn narrow<T: Float>(value: Quad, round: Round) -> (u64, bool)
    where
        Quad: FloatConvert<T>,
    {
        let narrowed: T = value.convert_r(round, &mut false).value;
        (narrowed.to_bits() as u64, narrowed.is_denormal())
    }
    match to {
        Scalar::Half => narrow::<Half>(value, round),
        Scalar::Float => narrow::<Single>(value, round),
        _ => narrow::<Double>(value, round),
    }
}

/// Values around each power of two that matters to some type, with ties and near ties.
fn conversion_inputs(from: Scalar) -> Vec<u64> {
    let powers = [0, 1, 7, 8, 11, 12, 15, 16, 24, 25, 31, 32, 53, 54, 62, 63, 64];
    let mut inputs = vec![0, 0];
    if !from.is_float() {
        let near = |power: u32| [0, 1, -1, 3, -17].map(|step| (1i128 << power) + step + (1 << power >> 24));
        inputs.extend(
            powers
                .into_iter()
                .flat_map(near)
                .chain(powers.map(|power| (1 << power) - 1))
                .flat_map(|value| [value as u64, -value as u64]),
        );
        return inputs;
    }
    let factors = [
        1.0,
        1.25,
        1.5,
        1.0 + 0.5f64.powi(11),
        1.0 + 3.0 * 0.5f64.powi(11),
        1.0 + 0.5f64.powi(24),
        1.0 - 0.5f64.powi(12),
    ];
    for power in powers
        .into_iter()
        .map(|power| power as i32)
        .chain([-1, -14, -15, -24, -25, -26, -100, -127, -150, 128, 300])
    {
        for factor in factors {
            let value = exact((2f64.powi(power) * factor).to_bits(), Scalar::Double);
            let (bits, _) = rounded(value, from, Round::TowardZero);
            inputs.extend(
                [bits.saturating_sub(1), bits, bits + 1]
                    .into_iter()
                    .flat_map(|bits| [bits, bits | 1 << (from.bits() - 1)]),
            );
        }
    }
    inputs.extend([Quad::NAN, -Quad::INFINITY].map(|value| rounded(value, from, Round::TowardZero).0));
    // A device may flush subnormal operands.
    inputs.retain(|&bits| !rounded(exact(bits, from), from, Round::TowardZero).1);
    inputs
}

fn convert(bits: u64, from: Scalar, to: Scalar, saturating: bool, round: Round) -> Option<u64> {
    let value = exact(bits, from);
    if to.is_float() {
        let (result, subnormal) = rounded(value, to, round);
        // A device may flush what it rounds itself.
        let may_flush = subnormal && round == Round::NearestTiesToEven;
        return (!value.is_nan() && !may_flush).then_some(result);
    }
    let whole = if value.is_nan() { 0 } else { value.to_i128_r(128, round, &mut false).value };
    let defined = !from.is_float() || (!value.is_nan() && saturate(whole, to) == whole);
    if saturating { Some(saturate(whole, to) as u64) } else { defined.then_some(whole as u64) }
}

#[test]
fn conversions_saturate_and_round_exactly() {
    let modes = [
        ("_rte", Round::NearestTiesToEven),
        ("_rtz", Round::TowardZero),
        ("_rtp", Round::TowardPositive),
        ("_rtn", Round::TowardNegative),
    ];
    for from in Scalar::ALL {
        let inputs = conversion_inputs(from);
        let mut checks = Vec::new();
        for (mode, round) in modes {
            for to in Scalar::ALL {
                for saturation in if to.is_float() { &[""][..] } else { &["", "_sat"] } {
                    let expected = inputs
                        .iter()
                        .map(|&bits| convert(bits, from, to, !saturation.is_empty(), round))
                        .collect();
                    checks.push(Check {
                        expression: format!("convert_{}2{saturation}{mode}(x)", to.name()),
                        result: to,
                        expected,
                    });
                }
            }
            if matches!(from, Scalar::Float | Scalar::Double) {
                let expected = inputs
                    .iter()
                    .map(|&bits| Some(rounded(exact(bits, from), Scalar::Half, round).0))
                    .collect();
                let expression = format!("(vstore_half2{mode}(x, 0, (private half *)&stored), stored)");
                checks.push(Check { expression, result: Scalar::UShort, expected });
            }
        }
        run(from, &inputs.iter().map(|&bits| [bits; 3]).collect::<Vec<_>>(), &checks, "");
    }
}

/// Wrapping loses nothing: the product of two 64-bit numbers has 128 bits.
fn high_product(x: i128, y: i128, shift: u32) -> i128 {
    x.wrapping_mul(y) >> shift
}

fn integer_checks(ty: Scalar, inputs: &[[u64; 3]]) -> Vec<Check> {
    let width = ty.bits();
    let raw = |x: i128| x as u64 & mask(ty);
    let field = |x: i128, offset: u32, count: u32| (x >> offset) & ((1 << count) - 1);
    let signed_field = |x: i128, count: u32| field(x, width - count, count) << (128 - count) >> (128 - count);
    let (half, rest) = (width / 2, width - 3);
    type Model<'a> = &'a dyn Fn(i128, i128, i128) -> i128;
    let models: &[(&str, Model)] = &[
        ("abs(x)", &|x, _, _| x.abs()),
        ("abs_diff(x, y)", &|x, y, _| (x - y).abs()),
        ("add_sat(x, y)", &|x, y, _| saturate(x + y, ty)),
        ("sub_sat(x, y)", &|x, y, _| saturate(x - y, ty)),
        ("hadd(x, y)", &|x, y, _| (x + y) >> 1),
        ("rhadd(x, y)", &|x, y, _| (x + y + 1) >> 1),
        ("clamp(x, min(y, z), max(y, z))", &|x, y, z| x.clamp(y.min(z), y.max(z))),
        ("mul_hi(x, y)", &|x, y, _| high_product(x, y, width)),
        ("mad_hi(x, y, z)", &|x, y, z| high_product(x, y, width) + z),
        ("mad_sat(x, y, z)", &|x, y, z| saturate(x.saturating_mul(y).saturating_add(z), ty)),
        ("clz(x)", &|x, _, _| (raw(x).leading_zeros() - (64 - width)).into()),
        ("ctz(x)", &|x, _, _| raw(x).trailing_zeros().min(width).into()),
        ("popcount(x)", &|x, _, _| raw(x).count_ones().into()),
        ("bit_reverse(x)", &|x, _, _| (raw(x).reverse_bits() >> (64 - width)).into()),
        ("rotate(x, y)", &|x, y, _| {
            let moved = i128::from(raw(x)) << (y as u32 % width);
            moved | moved >> width
        }),
        ("bitfield_extract_unsigned(x, 1, 5)", &|x, _, _| field(x, 1, 5)),
        (&format!("bitfield_extract_unsigned(x, 0, {width})"), &|x, _, _| x),
        (&format!("bitfield_extract_signed(x, 3, {rest})"), &|x, _, _| signed_field(x, rest)),
        (&format!("bitfield_extract_signed(x, {width}, 0)"), &|_, _, _| 0),
        (&format!("bitfield_insert(x, y, 0, {width})"), &|_, y, _| y),
        (&format!("bitfield_insert(x, y, {width}, 0)"), &|x, _, _| x),
        (&format!("bitfield_insert(x, y, 2, {half})"), &|x, y, _| {
            x ^ (field(x, 2, half) ^ field(y, 0, half)) << 2
        }),
    ];
    let check = |expression: &str, result, model: Model| {
        let values = inputs.iter().map(|input| input.map(|bits| integer(bits, ty)));
        Check {
            expression: expression.into(),
            result,
            expected: values.map(|[x, y, z]| Some(model(x, y, z) as u64)).collect(),
        }
    };
    let mut checks: Vec<_> = models.iter().map(|&(expression, model)| check(expression, ty, model)).collect();
    if width < 64 {
        let (expression, doubled) =
            (format!("upsample(x, as_{}2(y))", unsigned(ty)), Scalar::integer(width * 2, false));
        checks.push(check(&expression, doubled, &|x, y, _| x << width | i128::from(raw(y))));
    }
    checks
}

#[test]
fn integer_functions_are_exact() {
    for ty in Scalar::ALL.into_iter().filter(|ty| !ty.is_float()) {
        let (top, root) = (1u64 << (ty.bits() - 1), 1u64 << (ty.bits() / 2));
        let edges =
            [0, 1, 2, u64::MAX, top, top - 1, top + 1, root, root.wrapping_neg() + 1, 0x9e37_79b9_7f4a_7c15];
        let inputs: Vec<_> =
            (0..1000).map(|index| [edges[index % 10], edges[index / 10 % 10], edges[index / 100]]).collect();
        let checks = integer_checks(ty, &inputs);
        run(ty, &inputs, &checks, "");
        if ty.bits() >= 32 {
            run(ty, &inputs, &checks, "-hack-mul-extended");
        }
    }
}

#[test]
fn the_raw_instruction_example_runs() {
    let source = include_str!("../../../../examples/raw-instructions.cl");
    assert!(Workspace::new(&[("raw.cl", source)]).succeed("test raw.cl").starts_with(b"pass"));
    let (_, code) = source.split_once("!*/\n").unwrap();
    assert!(include_str!("../../../../docs/builtins.md").contains(code));
}

#[test]
fn printf_writes_each_kind_of_argument() {
    let source = r#"
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(int n) {
            printf("plain 100%%\n");
            printf("%d %c %lx %.2f %s %s\n", -n, 'a' + n, 0x123456789abL * n, n / 4.0f, "fixed" + 1, n ? "yes" : "no");
            printf("%v3hhd %v2hu %v3hlf %v2ld\n", (char3)(-1, n, 3), (ushort2)(65535, n), (float3)n, (long2)(-1, n));
            printf("%d\n", printf("%g ", (half)n, "ignored"));
            printf("[%s] %d\n", n);
        }"#;
    let output = Workspace::new(&[("k.cl", source)]).succeed("run k.cl --global 1 1 -w");
    assert_eq!(
        String::from_utf8(output).unwrap(),
        "plain 100%\n-1 b 123456789ab 0.25 ixed yes\n-1,1,3 65535,1 1.000000,1.000000,1.000000 -1,1\n1 0\n[] 0\n"
    );
}
