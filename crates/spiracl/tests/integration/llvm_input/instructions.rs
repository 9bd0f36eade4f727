//! Every instruction and intrinsic, at ordinary and odd types, against what LLVM's own `lli` computes.
//!
//! A case is the body of a function that reads a record of inputs and writes a record of results. One module holds
//! many cases, and is run by `lli` on the host and by spiracl, from text and from bitcode, on Vulkan.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use spiracl::host::Target;
use spiracl::runtime::{Arg, Instance, Range};
use spiracl::{MemoryIncludes, Source};

use crate::workspace::Workspace;

const RECORDS: usize = 32;
/// Bytes for each of a record's three inputs, and for each result.
const SLOT: usize = 128;

/// In these, `T` is the type, `B` its booleans, `{n}` the number in every lane, `W` the width and `S` a suffix.
/// The last line makes `%r`, whose type comes first.
const INTEGER_PRELUDE: &str = "%s = urem T %b, {W}
    %next = add T %b, {1}
    %unfit = icmp ule T %next, {1}
    %d = select B %unfit, T {1}, T %b
    %minus = sub T {0}, %a
    %least = icmp eq T %a, %minus
    %e = select B %least, T {0}, T %a";

const INTEGER_CASES: &[&str] = &[
    "T add T %a, %b",
    "T sub T %a, %b",
    "T mul T %a, %b",
    "T udiv T %a, %d",
    "T urem T %a, %d",
    "T sdiv T %e, %d",
    "T srem T %e, %d",
    "T xor T %a, %b",
    "T shl T %a, %s",
    "T lshr T %a, %s",
    "T ashr T %a, %s",
    "B icmp eq T %a, %b",
    "B icmp ne T %a, %b",
    "B icmp ult T %a, %b",
    "B icmp uge T %a, %b",
    "B icmp sgt T %a, %b",
    "B icmp sle T %a, %b",
    "<i200> sext T %a to <i200>",
    "<i200> zext T %a to <i200>",
    "T freeze T %a",
    "T call T @llvm.abs.S(T %a, i1 false)",
    "T call T @llvm.smin.S(T %a, T %b)",
    "T call T @llvm.umax.S(T %a, T %b)",
    "T call T @llvm.ctpop.S(T %a)",
    "T call T @llvm.ctlz.S(T %a, i1 false)",
    "T call T @llvm.cttz.S(T %a, i1 false)",
    "T call T @llvm.bitreverse.S(T %a)",
    "T call T @llvm.fshl.S(T %a, T %b, T %c)",
    "T call T @llvm.fshr.S(T %a, T %b, T %c)",
    "T call T @llvm.fshr.S(T %a, T %a, T %c)",
    "T call T @llvm.sadd.sat.S(T %a, T %b)",
    "T call T @llvm.ssub.sat.S(T %a, T %b)",
    "T call T @llvm.uadd.sat.S(T %a, T %b)",
    "T call T @llvm.usub.sat.S(T %a, T %b)",
    "T call T @llvm.sshl.sat.S(T %a, T %s)",
    "T call T @llvm.ushl.sat.S(T %a, T %s)",
    "<i8> call <i8> @llvm.scmp.<i8>.S(T %a, T %b)",
    "B %p = call {T, B} @llvm.sadd.with.overflow.S(T %a, T %b)\n extractvalue {T, B} %p, 1",
    "B %p = call {T, B} @llvm.usub.with.overflow.S(T %a, T %b)\n extractvalue {T, B} %p, 1",
    "B %p = call {T, B} @llvm.umul.with.overflow.S(T %a, T %s)\n extractvalue {T, B} %p, 1",
    "B %p = call {T, B} @llvm.smul.with.overflow.S(T %a, T %s)\n extractvalue {T, B} %p, 1",
    "T %p = call {T, B} @llvm.umul.with.overflow.S(T %a, T %b)\n extractvalue {T, B} %p, 0",
];

const VECTOR_CASES: &[&str] = &[
    "E %i = urem i32 %index, N\n extractelement T %a, i32 %i",
    "T %i = urem i32 %index, N\n %x = extractelement T %b, i64 0\n insertelement T %a, E %x, i32 %i",
    "<3 x E> shufflevector T %a, T %b, <3 x i32> <i32 N, i32 0, i32 1>",
    "E call E @llvm.vector.reduce.add.S(T %a)",
    "E call E @llvm.vector.reduce.smax.S(T %a)",
    "i32 call i32 @llvm.experimental.cttz.elts.i32.S(T %a, i1 false)",
    "T call T @llvm.vector.reverse.S(T %a)",
];

/// A NaN that arithmetic gives may have any payload, so each float result that is one is replaced.
const FLOAT_CASES: &[&str] = &[
    "T fadd T %a, %b",
    "T fmul T %a, %b",
    "T fneg T %a",
    "T frem T %a, %b",
    "T call T @llvm.fabs.S(T %a)",
    "T call T @llvm.floor.S(T %a)",
    "T call T @llvm.round.S(T %a)",
    "T call T @llvm.roundeven.S(T %a)",
    "T call T @llvm.copysign.S(T %a, T %b)",
    "T call T @llvm.minimum.S(T %a, T %b)",
    "T call T @llvm.maximum.S(T %a, T %b)",
    "T %m = call T @llvm.maxnum.S(T %a, T %b)\n call T @llvm.fabs.S(T %m)",
    "T %n = and <i32> %raw, {3}\n call T @llvm.ldexp.S.<i32>(T %a, <i32> %n)",
    "T %p = call {T, <i32>} @llvm.frexp.S.<i32>(T %a)\n extractvalue {T, <i32>} %p, 0",
    "T %p = call {T, T} @llvm.modf.S(T %a)\n extractvalue {T, T} %p, 1",
    "T %n = trunc <i32> %raw to <i7>\n sitofp <i7> %n to T",
    "T %n = trunc <i32> %raw to B\n uitofp B %n to T",
    "<i32> call <i32> @llvm.fptosi.sat.<i32>.S(T %a)",
    "<i5> call <i5> @llvm.fptosi.sat.<i5>.S(T %a)",
    "<i33> call <i33> @llvm.fptoui.sat.<i33>.S(T %a)",
    "B call B @llvm.is.fpclass.S(T %a, i32 3)",
    "B call B @llvm.is.fpclass.S(T %a, i32 612)",
    "B call B @llvm.is.fpclass.S(T %a, i32 264)",
    "B call B @llvm.is.fpclass.S(T %a, i32 60)",
];

const FLOAT_PREDICATES: &str = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true";

#[derive(Clone, Copy)]
struct Shape {
    element: &'static str,
    /// Zero for a scalar.
    lanes: usize,
}

impl Shape {
    fn of(self, element: &str) -> String {
        if self.lanes == 0 { element.into() } else { format!("<{} x {element}>", self.lanes) }
    }

    fn suffix(self, element: &str) -> String {
        let element = element.replace("half", "f16").replace("float", "f32").replace("double", "f64");
        if self.lanes == 0 { element } else { format!("v{}{element}", self.lanes) }
    }

    fn spell(self, template: &str) -> String {
        let mut text = template.to_owned();
        for element in ["i5", "i7", "i8", "i32", "i33", "i200"] {
            text = text.replace(&format!(".<{element}>"), &format!(".{}", self.suffix(element)));
            text = text.replace(&format!("<{element}>"), &self.of(element));
        }
        for (name, number, element) in [
            ("0", "0", self.element),
            ("1", "1", self.element),
            ("W", &self.element[1..], self.element),
            ("3", "3", "i32"),
        ] {
            let constant =
                if self.lanes == 0 { number.into() } else { format!("splat ({element} {number})") };
            text = text.replace(&format!("{{{name}}}"), &constant);
        }
        let text = text.replace('S', &self.suffix(self.element)).replace('N', &self.lanes.to_string());
        text.replace('T', &self.of(self.element)).replace('B', &self.of("i1")).replace('E', self.element)
    }

    /// A whole case, from the lines that make `%a`, `%b` and `%c` and a template.
    fn case(self, inputs: &str, template: &str) -> (String, String) {
        let split = if template.starts_with("<3") { "<3 x E>".len() } else { template.find(' ').unwrap() };
        let (result, lines) = template.split_at(split);
        let (before, last) = lines.rsplit_once('\n').unwrap_or(("", lines));
        let mut body = format!("{inputs}\n{before}\n%r = {last}\n");
        body += &match result {
            "T" if !self.element.starts_with('i') => {
                "%nan = fcmp uno T %r, %r\n%o = select B %nan, T zeroinitializer, T %r\nstore T %o, ptr addrspace(1) %out".into()
            }
            _ => format!("store {result} %r, ptr addrspace(1) %out, align 8"),
        };
        (self.spell(lines), self.spell(&body))
    }
}

fn integer_cases(element: &'static str, lanes: usize) -> Vec<(String, String)> {
    let shape = Shape { element, lanes };
    let bits = element[1..].parse::<usize>().unwrap() * lanes.max(1);
    let wider = (bits + 1).next_multiple_of(64);
    let mut inputs = String::from("%index = load i32, ptr addrspace(1) %in\n");
    for (position, name) in ["a", "b", "c"].into_iter().enumerate() {
        write!(
            inputs,
            "%{name}.at = getelementptr i8, ptr addrspace(1) %in, i64 {}
            %{name}.wide = load i{wider}, ptr addrspace(1) %{name}.at, align 8
            %{name}.bits = trunc i{wider} %{name}.wide to i{bits}
            %{name} = bitcast i{bits} %{name}.bits to T\n",
            position * SLOT
        )
        .unwrap();
    }
    let swap =
        element[1..].parse::<usize>().unwrap().is_multiple_of(16).then_some(&"T call T @llvm.bswap.S(T %a)");
    let templates = INTEGER_CASES.iter().chain(swap).chain(VECTOR_CASES.iter().filter(|_| lanes > 1));
    let fits = |template: &&&str| !template.contains("<i200>") || lanes <= 4 && element != "i256";
    templates
        .filter(fits)
        .map(|template| shape.case(&format!("{inputs}{INTEGER_PRELUDE}"), template))
        .collect()
}

fn float_cases(element: &'static str, lanes: usize) -> Vec<(String, String)> {
    let shape = Shape { element, lanes };
    let (floats, convert) =
        (shape.of("float"), [("half", "fptrunc"), ("float", "bitcast"), ("double", "fpext")]);
    let convert = convert.into_iter().find(|(name, _)| *name == element).unwrap().1;
    let inputs = format!(
        "%x = load {floats}, ptr addrspace(1) %in, align 8
        %second = getelementptr i8, ptr addrspace(1) %in, i64 {SLOT}
        %y = load {floats}, ptr addrspace(1) %second, align 8
        %third = getelementptr i8, ptr addrspace(1) %second, i64 {SLOT}
        %raw = load <i32>, ptr addrspace(1) %third, align 8
        %a = {convert} {floats} %x to T
        %b = {convert} {floats} %y to T"
    );
    let comparisons = FLOAT_PREDICATES.split(' ').map(|predicate| format!("B fcmp {predicate} T %a, %b"));
    let templates = FLOAT_CASES.iter().map(|&template| template.to_owned()).chain(comparisons);
    // LLVM cannot compile this one for the host.
    let templates = templates.filter(|template| element != "half" || !template.contains("modf"));
    templates.map(|template| shape.case(&inputs, &template)).collect()
}

/// Random bytes, with runs of zeros and ones for carries to cross, and some equal operands.
fn integer_records() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut bytes = Vec::new();
    for record in 0..RECORDS {
        for input in 0..3 {
            let (filler, length) =
                ([0, 0xff][random.usize(..2)], [0, 1, 3, 9, SLOT, SLOT][random.usize(..6)]);
            match input {
                1 if record % 5 == 0 => bytes.extend_from_within(bytes.len() - SLOT..),
                _ if record % 7 == 6 => {
                    bytes.extend((0..SLOT).map(|_| [0, 0x80, 0x7f, 0xff][random.usize(..4)]))
                }
                _ => bytes.extend((0..SLOT).map(|at| if at < length { random.u8(..) } else { filler })),
            }
        }
    }
    bytes
}

fn float_records() -> Vec<u8> {
    let numbers =
        [0.0, -0.0, 0.5, -1.5, 2.5, 3.0, -7.25, 20.0, -100.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut random = fastrand::Rng::with_seed(2);
    let word = |at: usize| {
        if at / (SLOT / 4) % 3 == 2 { random.u32(..) } else { random.choice(numbers).unwrap().to_bits() }
    };
    (0..RECORDS * 3 * SLOT / 4).map(word).flat_map(u32::to_le_bytes).collect()
}

/// Runs the functions `@case.N` of `module`, which are called `names`, both ways.
fn compare(module: &str, names: &[&str], records: &[u8]) {
    let (stride, mut all) = (names.len() * SLOT, String::new());
    for case in 0..names.len() {
        writeln!(all, "%out.{case} = getelementptr i8, ptr addrspace(1) %out, i64 {}", case * SLOT).unwrap();
        writeln!(all, "call void @case.{case}(ptr addrspace(1) %in, ptr addrspace(1) %out.{case})").unwrap();
    }
    let module = format!(
        "{module}
        define void @record(ptr addrspace(1) %ins, ptr addrspace(1) %outs, i64 %id) {{
          %in = getelementptr [{} x i8], ptr addrspace(1) %ins, i64 %id
          %out = getelementptr [{stride} x i8], ptr addrspace(1) %outs, i64 %id
          {all}
          ret void
        }}",
        3 * SLOT
    );
    let (size, bytes) =
        (RECORDS * stride, records.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>());
    let host = format!(
        r#"{module}
        @ins = addrspace(1) global [{} x i8] c"{bytes}", align 128
        @outs = addrspace(1) global [{size} x i8] zeroinitializer, align 128
        declare i64 @write(i32, ptr addrspace(1), i64)
        define i32 @main() {{
          br label %loop
        loop:
          %id = phi i64 [0, %0], [%next, %loop]
          call void @record(ptr addrspace(1) @ins, ptr addrspace(1) @outs, i64 %id)
          %next = add i64 %id, 1
          %more = icmp ult i64 %next, {RECORDS}
          br i1 %more, label %loop, label %done
        done:
          call i64 @write(i32 1, ptr addrspace(1) @outs, i64 {size})
          ret i32 0
        }}"#,
        records.len()
    );
    let device = format!(
        r#"target triple = "spir64"
        {module}
        declare spir_func i64 @_Z13get_global_idj(i32)
        define spir_kernel void @all(ptr addrspace(1) %ins, ptr addrspace(1) %outs) {{
          %id = call spir_func i64 @_Z13get_global_idj(i32 0)
          call void @record(ptr addrspace(1) %ins, ptr addrspace(1) %outs, i64 %id)
          ret void
        }}"#
    );
    let workspace = Workspace::new(&[("host.ll", &host), ("device.ll", &device)]);
    workspace.judge("llvm-as-22", &["device.ll"]);
    let expected = Command::new("lli-22")
        .args(["-O1", "--jit-kind=mcjit"])
        .arg(workspace.path("host.ll"))
        .output()
        .unwrap();
    assert_eq!(expected.stdout.len(), size, "{}", String::from_utf8_lossy(&expected.stderr));

    let are_alike = workspace.succeed("device.ll -o -") == workspace.succeed("device.bc -o -");
    for input in &["device.bc", "device.ll"][..if are_alike { 1 } else { 2 }] {
        let results = run(Source::read(workspace.path(input)).unwrap(), records, size);
        let mut wrong = BTreeMap::new();
        for (index, (got, expected)) in results.chunks(SLOT).zip(expected.stdout.chunks(SLOT)).enumerate() {
            if let Some(at) = (0..SLOT).find(|&at| got[at] != expected[at]) {
                let fault = format!(
                    "in record {}, byte {at} is {:#x}, not {:#x}",
                    index / names.len(),
                    got[at],
                    expected[at]
                );
                wrong.insert(names[index % names.len()], fault);
            }
        }
        assert!(wrong.is_empty(), "{input}: {wrong:#?}");
    }
}

/// The `size` bytes that the kernel writes.
fn run(source: Source, records: &[u8], size: usize) -> Vec<u8> {
    let target = Target::new(Instance::new(true).unwrap().default_adapter().unwrap().open().unwrap(), None);
    let built = target.build(vec![source], target.options(), &MemoryIncludes::new());
    let (device, kernel) =
        (target.device(), built.unwrap_or_else(|error| panic!("{error}")).kernel("all").unwrap());
    let results = device.buffer_from(&vec![0; size]).unwrap();
    let arguments = [Arg::Buffer(device.buffer_from(records).unwrap()), Arg::Buffer(results.clone())];
    device.wait(kernel.launch(&arguments, &Range::new(&[RECORDS as u32])).unwrap()).unwrap();
    device.read_to_vec(&results).unwrap()
}

fn check(cases: &[(String, String)], records: &[u8]) {
    let mut module = String::new();
    for (index, (_, body)) in cases.iter().enumerate() {
        let header = format!("define void @case.{index}(ptr addrspace(1) %in, ptr addrspace(1) %out)");
        writeln!(module, "{header} {{\n{body}\nret void\n}}").unwrap();
    }
    compare(&module, &cases.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), records);
}

fn integers(shapes: &[(&'static str, usize)]) {
    let cases: Vec<_> = shapes.iter().flat_map(|&(element, lanes)| integer_cases(element, lanes)).collect();
    check(&cases, &integer_records());
}

#[test]
fn ordinary_integers() {
    integers(&[("i8", 0), ("i32", 0), ("i64", 0), ("i16", 3)]);
}

#[test]
fn odd_integers() {
    integers(&[("i1", 0), ("i3", 0), ("i24", 0), ("i33", 0), ("i48", 0)]);
}

#[test]
fn wide_integers() {
    integers(&[("i65", 0), ("i128", 0), ("i256", 0)]);
}

#[test]
fn odd_vectors() {
    integers(&[("i1", 8), ("i7", 4), ("i33", 2), ("i32", 1), ("i8", 5)]);
}

#[test]
fn floats() {
    let shapes = [("float", 0), ("double", 0), ("half", 2), ("float", 5)];
    check(&shapes.map(|(element, lanes)| float_cases(element, lanes)).concat(), &float_records());
}

#[test]
fn aggregates_memory_and_control() {
    let module = include_str!("programs.ll");
    let names: Vec<_> = module.lines().filter_map(|line| line.strip_prefix("; Case: ")).collect();
    compare(module, &names, &integer_records());
}
