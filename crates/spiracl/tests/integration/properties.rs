//! Random expressions and types, judged by the device and by clang.

use fastrand::Rng;

use crate::workspace::Workspace;

const INTEGERS: [&str; 8] = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const FLOATS: [&str; 2] = ["float", "double"];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// An operand's bits. A float's stay clear of the denormals, which devices flush.
fn operand(random: &mut Rng, ty: &str) -> u64 {
    let sign = pick(random, &[1.0, -1.0]);
    let (halves, any) =
        (f64::from(random.u8(..9)) / 2.0, (random.f64() + 0.5) * 2f64.powi(random.i32(-30..40)));
    let float = sign * pick(random, &[halves, any, any]);
    let (edge, noise) =
        ((1u64 << pick(random, &[0, 1, 3, 5, 7, 8, 15, 16, 31, 32, 63])) - random.u64(..2), random.u64(..));
    match ty {
        "float" => (float as f32).to_bits().into(),
        "double" => float.to_bits(),
        _ => pick(random, &[edge, edge.wrapping_neg(), noise]),
    }
}

/// An expression in `A` and `B` that is defined for all their values. It is paired with whether it is an integer
/// constant expression when they are literals.
fn expression(random: &mut Rng, ty: &str) -> (String, bool) {
    let (to, rounding) = (pick(random, &INTEGERS), pick(random, &["", "_rte", "_rtz", "_rtp", "_rtn"]));
    let (comparison, float) = (pick(random, &["<", "<=", "==", "!=", ">"]), pick(random, &FLOATS));
    let bits = |ty| if ty == "float" { "as_uint" } else { "as_ulong" };
    let text = match (FLOATS.contains(&ty), random.u8(..8)) {
        (true, 0..3) => format!("{}(A {} B)", bits(ty), pick(random, &["+", "-", "*"])),
        (true, 3) => format!(
            "{}({}(A))",
            bits(ty),
            pick(random, &["floor", "ceil", "rint", "round", "trunc", "fabs", "-"])
        ),
        (true, 4) => format!("A {comparison} B"),
        (true, 5 | 6) => format!("convert_{to}_sat{rounding}(A)"),
        (true, _) | (false, 0) => format!("{}(convert_{float}{rounding}(A))", bits(float)),
        (false, 1) => format!("convert_{to}_sat(A)"),
        (false, 2) => format!("{}(A)", pick(random, &["abs", "clz", "popcount"])),
        (false, 3) => {
            let names = ["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate", "abs_diff"];
            format!("{}(A, B)", pick(random, &names))
        }
        (false, 4) => return (format!("A {} (({to})B & ~1 | 2)", pick(random, &["/", "%"])), true),
        (false, _) => {
            return (
                format!(
                    "A {} ({to})B",
                    pick(random, &["+", "-", "*", "<<", ">>", "&", "|", "^", comparison])
                ),
                true,
            );
        }
    };
    (text, false)
}

/// Each expression is evaluated three times: by the front end where it can, by the folder, and by the device.
#[test]
fn folding_agrees_with_the_device() {
    let mut random = Rng::with_seed(1);
    let (mut inputs, mut statements, mut lines) = (Vec::new(), String::new(), Vec::new());
    for case in 0..400 {
        let ty = pick(&mut random, &[&INTEGERS[..], &FLOATS, &FLOATS].concat());
        let ((text, is_constant), operands) =
            (expression(&mut random, ty), [(); 2].map(|()| operand(&mut random, ty)));
        let with = |[a, b]: [String; 2]| {
            let typed = |bits| match ty {
                "float" => format!("as_float((uint){bits})"),
                "double" => format!("as_double({bits})"),
                _ => format!("(({ty}){bits})"),
            };
            format!("(ulong)({})", text.replace('A', &typed(a)).replace('B', &typed(b)))
        };
        let literal = with(operands.map(|bits| format!("{bits}ul")));
        let variable = with(["a", "b"].map(String::from));
        let loaded = with([0, 1].map(|side| format!("in[{}]", 2 * case + side)));
        let front =
            if is_constant { format!("constant ulong front{case} = {literal};") } else { String::new() };
        let first = if is_constant { format!("front{case}") } else { literal.clone() };
        let [a, b] = operands;
        statements += &format!(
            "{front} {{ ulong a = {a}ul, b = {b}ul, right = {loaded}; wrong[{case}] = {first} != right | ({variable} != right) << 1; }}\n"
        );
        inputs.extend(operands.map(|bits| bits.to_string()));
        lines.push(literal);
    }
    let test = format!(
        "/*!\n[config]\nbuild_options: -w -fwrapv\n[test]\nkernel_name: k\narg_in: 0 buffer ulong[{}] {}\n\
         arg_out: 1 buffer int[{}] repeat 0\n!*/\nkernel void k(global const ulong *in, global int *wrong) {{\n{statements}}}",
        inputs.len(),
        inputs.join(" "),
        lines.len(),
    );
    let outcome = Workspace::new(&[("fold.cl", &test)]).run("test fold.cl");
    let printed = String::from_utf8(outcome.stdout).unwrap();
    let named = printed
        .split('[')
        .skip(1)
        .filter_map(|rest| lines.get(rest.split(']').next()?.parse::<usize>().ok()?));
    assert_eq!(outcome.status, Some(0), "{printed}{:#?}", named.collect::<Vec<_>>());
}

/// Declares record number `number`, and gives the constant expressions that describe its layout.
fn record(random: &mut Rng, number: usize, declarations: &mut String) -> Vec<String> {
    let attribute = |random: &mut Rng| match random.u8(..10) {
        0 => " __attribute__((packed))".into(),
        1 => format!(" __attribute__((aligned({})))", 1 << random.u8(..7)),
        2 => format!(" __attribute__((packed, aligned({})))", 1 << random.u8(..4)),
        _ => String::new(),
    };
    let mut facts = vec![format!("sizeof(T{number})"), format!("__alignof__(T{number})")];
    let mut members = String::new();
    for member in 0..random.u8(1..6) {
        let scalar = pick(random, &[&INTEGERS[..], &FLOATS, &["half"]].concat());
        let ty = match random.u8(..8) {
            0 | 1 if number > 0 => format!("T{}", random.usize(number.saturating_sub(4)..number)),
            2 => format!("{scalar}{}", pick(random, &[2, 3, 4, 8, 16])),
            3 => pick(random, &["global char *", "bool", "size_t", "enum E", "Aligned", "Loose"]).into(),
            _ => scalar.into(),
        };
        let text = format!(
            "{ty} m{member}{}{};",
            pick(random, &["", "", "", "[1]", "[3]", "[0]"]),
            attribute(random)
        );
        let text = if ty == "Aligned" { format!("{ty} m{member};") } else { text };
        members += &if random.u8(..8) == 0 { format!("union {{ char pad{member}; {text} }};") } else { text };
        facts.push(format!("__builtin_offsetof(T{number}, m{member})"));
    }
    let (kind, pack) =
        (pick(random, &["struct", "struct", "union"]), pick(random, &["", "", "", "", "1", "2", "8"]));
    *declarations +=
        &format!("#pragma pack({pack})\ntypedef {kind} {{ {members} }}{} T{number};\n", attribute(random));
    facts
}

#[test]
fn records_are_laid_out_as_clang_lays_them_out() {
    for (seed, arch) in [(1, "spir"), (2, "spir64")] {
        let mut random = Rng::with_seed(seed);
        let mut declarations = String::from(
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nenum E { ONE };\n\
             typedef short Aligned __attribute__((aligned(8)));\ntypedef long Loose __attribute__((aligned(2)));\n",
        );
        let facts: Vec<_> =
            (0..400).flat_map(|number| record(&mut random, number, &mut declarations)).collect();
        let workspace = Workspace::new(&[(
            "ask.cl",
            &format!("{declarations}constant uint facts[] = {{ {} }};", facts.join(", ")),
        )]);
        let module =
            workspace.judge("clang-22", &["-target", arch, "-w", "-S", "-emit-llvm", "-o", "-", "ask.cl"]);
        let values = module.lines().find(|line| line.starts_with("@facts")).unwrap().split("i32 ").skip(1);
        let values: Vec<_> = values.map(|rest| rest.split([',', ']']).next().unwrap()).collect();
        assert_eq!(values.len(), facts.len());
        let assertion = |(fact, value)| format!("_Static_assert({fact} == {value}, \"\");\n");
        let assertions: String = facts.iter().zip(values).map(assertion).collect();
        Workspace::new(&[("check.cl", &(declarations + &assertions))])
            .succeed(&format!("check.cl -w -arch={arch} -fsyntax-only"));
    }
}
