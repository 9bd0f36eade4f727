//! LLVM itself must read the same module from the text and from the bitcode.

use std::io::Write;
use std::process::{Command, Stdio};

use spiracl_llvm::model::*;
use spiracl_llvm::{bitcode, text};

/// What LLVM prints after it has verified `input` and dropped its local names.
fn reprint(input: &[u8]) -> String {
    let mut opt = Command::new("opt-22");
    opt.args(["-S", "-passes=strip"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut opt = opt.spawn().expect("opt-22 is on the PATH");
    opt.stdin.take().unwrap().write_all(input).unwrap();
    let output = opt.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// A module with every kind of constant and instruction that `dialect` has.
fn sample(dialect: Dialect) -> Module {
    let recent = dialect == Dialect::Current;
    let mut m = Module { dialect, triple: "spir64".into(), data_layout: "e-G1".into(), ..Module::default() };
    let [void, float, half] = [Type::Void, Type::Float, Type::Half].map(|ty| m.types.intern(ty));
    let [bit, byte, int] = [1, 8, 32].map(|bits| m.int_type(bits));
    let vector = m.types.intern(Type::Vector { element: int, lanes: 2 });
    let bytes = m.types.intern(Type::Array { element: byte, length: 3 });
    let pair = m.types.intern(Type::Struct { name: None, fields: [int, bit].into(), packed: false });
    let (shared, private) = (m.pointer_type(int, 1), m.pointer_type(int, 0));
    let (zero, one, least) = (m.int(32, 0), m.int(32, 1), m.int(64, 1 << 63));

    let define = |m: &mut Module, name: &str, initializer: ConstantId| {
        let (symbol, ty) = (Symbol::external(name), m.constants[initializer].ty);
        let id = m.add_global(Global {
            symbol,
            ty,
            space: 1,
            is_constant: true,
            align: 4,
            initializer: Some(initializer),
        });
        m.global_address(id)
    };
    let string = m.constant(bytes, ConstantKind::Bytes([b'"', 0xff, 0].into()));
    let string = define(&mut m, "odd \"name\"\n", string);
    let to_byte = m.pointer_type(byte, 1);
    let operands = [string, zero, one].into();
    let second =
        m.constant(to_byte, ConstantKind::ElementPointer { source: bytes, in_bounds: true, operands });
    let members = [
        second,
        least,
        m.constant(int, ConstantKind::Cast(CastOp::PtrToInt, string)),
        m.constant(float, ConstantKind::Bits(0x7fa0_0001)),
        m.constant(half, ConstantKind::Bits(0x3c01)),
        m.constant(shared, ConstantKind::Null),
        m.constant(vector, ConstantKind::Undef),
    ];
    let fields = members.iter().map(|&id| m.constants[id].ty).collect();
    let record = m.types.intern(Type::Struct { name: Some("a record".into()), fields, packed: true });
    let record = m.constant(record, ConstantKind::Aggregate(members.into()));
    define(&mut m, "1st", record);

    let ty = m.types.intern(Type::Function { result: float, params: [int].into(), variadic: true });
    let attributes = Attributes {
        function: vec![AttributeFlag::NoUnwind.into(), Attribute::Text("key".into(), "a \"value\"".into())],
        params: vec![vec![AttributeFlag::SignExtend.into()]],
        ..Attributes::default()
    };
    let attributes = Some(m.attributes.intern(attributes));
    let callee = m.add_function(Function { attributes, ..Function::declare(Symbol::external("callee"), ty) });

    let scope = recent.then(|| m.scopes.intern("agent".into()));
    let atomic = |ordering| Access { atomic: Some(Atomicity::new(ordering, scope)), ..Access::aligned(4) };
    let (pointer, exact) = (Value::Argument(0), FastMath::empty());
    let mut body = Body::default();
    let slot = body.push(Op::Alloca { ty: int, align: 16 }, private, &[one.into()]);
    body.push(Op::Switch, void, &[Value::Argument(1), Value::Block(1), least.into(), Value::Block(2)]);
    let count = body.push(Op::Phi, int, &[zero.into(), Value::Block(0), Value::Inst(3), Value::Block(1)]);
    let next = body.push(Op::Binary(BinaryOp::Add, exact), int, &[count, one.into()]);
    let at = body.push(Op::ElementPointer { source: int, in_bounds: false }, shared, &[pointer, next]);
    let old = body.push(Op::Rmw(RmwOp::UMax, atomic(Ordering::Acquire)), int, &[at, next]);
    let swap = Op::CompareExchange(atomic(Ordering::AcquireRelease), Ordering::Monotonic);
    let swapped = body.push(swap, pair, &[at, old, next]);
    let swapped = body.push(Op::InsertValue(0), pair, &[swapped, old]);
    let done = body.push(Op::ExtractValue(1), bit, &[swapped]);
    let loaded = body.push(Op::Load(atomic(Ordering::Monotonic)), int, &[at]);
    body.push(Op::Store(Access { volatile: true, ..Access::aligned(2) }), void, &[loaded, slot]);
    body.push(Op::Store(atomic(Ordering::Release)), void, &[loaded, at]);
    body.push(Op::Fence(Atomicity::new(Ordering::SequentiallyConsistent, None)), void, &[]);
    let mask = m.constant(vector, ConstantKind::Elements([3, 0].into())).into();
    let lanes = body.push(Op::InsertElement, vector, &[mask, old, one.into()]);
    let lanes = body.push(Op::ShuffleVector, vector, &[lanes, mask, mask]);
    let lane = body.push(Op::ExtractElement, int, &[lanes, next]);
    let real = body.push(Op::Cast(CastOp::UiToFp), float, &[lane]);
    let math = if recent { FastMath::NO_NAN | FastMath::APPROXIMATE } else { exact };
    let mut real = body.push(Op::Call { callee, attributes, math }, float, &[lane, real]);
    if recent {
        real = body.push(Op::FNeg(math), float, &[real]);
        real = body.push(Op::Freeze, float, &[real]);
    }
    let ratio = body.push(Op::Binary(BinaryOp::FDiv, FastMath::FAST), float, &[real, real]);
    let less = body.push(Op::Compare(Predicate::FUlt, math), bit, &[real, ratio]);
    let again = body.push(Op::Select, bit, &[less, done, less]);
    body.push(Op::Branch, void, &[again, Value::Block(1), Value::Block(2)]);
    let property = m.string_metadata("llvm.loop.unroll.disable");
    let property = m.node([property]);
    body.attach("llvm.loop", m.loop_node(&[property]));
    body.push(Op::Return, void, &[]);

    let long = m.int_type(64);
    let ty = m.function_type(void, &[shared, long]);
    let operands = [Some(m.int_metadata(32, 7)), None, Some(m.string_metadata("\\\0"))];
    let node = m.node(operands);
    let declared = Function::declare(Symbol::external("k"), ty);
    let attachments = vec![("note".into(), node)];
    m.add_function(Function { body, attachments, convention: Convention::SpirKernel, ..declared });
    m.named_metadata.push(("notes".into(), vec![node]));
    m
}

#[test]
fn text_and_bitcode_hold_the_same_module() {
    for dialect in [Dialect::Current, Dialect::Llvm37] {
        let module = sample(dialect);
        let printed = reprint(text::write(&module).as_bytes());
        assert_eq!(printed, reprint(&bitcode::write(&module)));
        for expected in [r#"@"odd \22name\22\0A""#, "i64 -9223372036854775808", "float 0x7FF4000020000000"] {
            assert!(printed.contains(expected), "{expected} is not in\n{printed}");
        }
    }
}
