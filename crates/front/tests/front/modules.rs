//! What a module holds besides the code of its kernels.

use crate::module;
use spiracl_front::Roots;
use spiracl_ir::{ArgumentKind, Effects, GlobalKind, Linkage, Module, Op, Relocation, Space, Unroll};

fn ops(module: &Module) -> Vec<Op> {
    module.functions.iter().flat_map(|function| function.insts()).map(|inst| inst.op).collect()
}

#[test]
fn only_what_the_roots_reach_is_lowered() {
    let source = "extern constant int outside; constant int unused = 1; int elsewhere(void);
        static int hidden(void) { return get_local_id(0); }
        int offered(void) { return elsewhere() + outside + get_group_id(0); }
        int called(void) { return 1; }
        kernel void k(global int *p) { *p = called(); if (0) elsewhere(); }";
    let functions = |module: &Module| {
        let mut found: Vec<_> = module.functions.iter().map(|f| (f.name.clone(), f.is_defined())).collect();
        found.sort();
        found.into_iter().map(|(name, defined)| if defined { name } else { name + "?" }).collect::<Vec<_>>()
    };
    let whole = module(source, "", Roots::Kernels);
    assert_eq!((functions(&whole), whole.globals.len()), (vec!["called".into(), "k".into()], 0));
    assert_eq!(whole.named_builtins, ["get_group_id"]);

    let part = module(source, "", Roots::Exports);
    assert_eq!(functions(&part), ["called", "elsewhere?", "k", "offered"]);
    assert!(part.functions.iter().all(|function| function.linkage == Linkage::External));
    let globals: Vec<_> = part.globals.iter().map(|global| (global.name.as_str(), global.kind)).collect();
    assert_eq!(globals, [("unused", GlobalKind::Defined), ("outside", GlobalKind::Imported)]);
}

#[test]
fn initializers_become_bytes_and_relocations() {
    let source =
        "constant short t[4] = { 1, -2 }; constant struct { char c; constant short *p; } s = { 3, t + 2 };";
    let module = module(source, "", Roots::Exports);
    let [t, s] = &module.globals[..] else { panic!("two globals") };
    assert_eq!((t.size, t.align, &t.bytes[..]), (8, 2, &[1, 0, 0xfe, 0xff][..]));
    assert_eq!((s.size, &s.bytes[..]), (8, &[3][..]));
    assert_eq!(s.relocations, [Relocation { offset: 4, target: spiracl_ir::GlobalId(0), addend: 4 }]);
}

#[test]
fn kernels_keep_their_source_signatures() {
    let source = "typedef struct { char c; float3 v; } T; enum E { A };
        kernel __attribute__((vec_type_hint(uint4), reqd_work_group_size(1 + 1, 3, 4)))
        void k(global const unsigned int *restrict p, T t, enum E e, local volatile T *l,
               write_only image2d_t i) {}";
    let module = module(source, "", Roots::Kernels);
    let kernel = &module.kernels[0];
    assert_eq!(kernel.required_group_size, Some([2, 3, 4]));
    assert_eq!(kernel.attributes, "vec_type_hint(uint4) reqd_work_group_size(2,3,4)");
    let names: Vec<_> = kernel.arguments.iter().map(|a| format!("{} {}", a.type_name, a.name)).collect();
    assert_eq!(names, ["uint* p", "T t", "enum E e", "T* l", "image2d_t i"]);
    let [p, t, _, l, _] = &kernel.arguments[..] else { panic!("five arguments") };
    assert!(p.is_const && p.is_restrict && !p.is_volatile && l.is_volatile);
    assert!(matches!(&t.kind, ArgumentKind::Data(layout) if layout.size(32) == 32));
    assert!(matches!(l.kind, ArgumentKind::Pointer(Space::Local, Some(_))));
}

#[test]
fn loops_keep_their_requests_to_unroll() {
    let requests = [
        ("_Pragma(\"unroll\")", Unroll::Fully),
        ("_Pragma(\"unroll 2 * 2\")", Unroll::Times(4)),
        ("_Pragma(\"unroll(1)\")", Unroll::Never),
        ("_Pragma(\"nounroll\")", Unroll::Never),
        ("_Pragma(\"clang loop vectorize(enable) unroll_count(3)\")", Unroll::Times(3)),
        ("__attribute__((opencl_unroll_hint(8)))", Unroll::Times(8)),
        ("", Unroll::Unspecified),
    ];
    for (request, unroll) in requests {
        let source = format!("kernel void k(global int *p) {{ if (*p) {request} while (*p) p++; }}");
        assert!(ops(&module(&source, "", Roots::Kernels)).contains(&Op::Loop(unroll)), "{request}");
    }
}

#[test]
fn contraction_follows_its_pragma_and_stays_within_an_expression() {
    let fused = |body: &str| {
        let source = format!("kernel void k(global float *p, float a, float b) {{ {body} }}");
        ops(&module(&source, "", Roots::Kernels)).iter().filter(|&&op| op == Op::MulAdd).count()
    };
    assert_eq!(fused("p[0] = a * b + a; p[1] -= a * b; float t = a * a; p[2] = t + b;"), 2);
    assert_eq!(fused("{ _Pragma(\"OPENCL FP_CONTRACT OFF\") p[0] = a * b + a; } p[1] = b * b - a;"), 1);
}

#[test]
fn raw_instructions_carry_their_attributes() {
    let source = r#"
        __attribute__((const, spirv_ext_inst("GLSL.std.450", 31))) float root(float);
        __attribute__((spirv_op(349), spirv_capability(61, 63), spirv_extension("SPV_X"), const, convergent))
        int sum(uint scope, __attribute__((spirv_literal)) uint operation, int value);
        kernel void k(global float *p) { *p = sum(3, 1 + 1, root(*p)); }"#;
    let module = module(source, "", Roots::Kernels);
    let [root, sum] = &module.raw_instructions[..] else { panic!("two instructions") };
    assert_eq!((root.set.as_deref(), root.opcode), (Some("GLSL.std.450"), 31));
    assert_eq!((sum.opcode, sum.literal_operands, &sum.capabilities[..]), (349, 2, &[61, 63][..]));
    assert_eq!(sum.extensions, ["SPV_X"]);
    let effects = ops(&module).into_iter().filter(|op| matches!(op, Op::Raw { .. })).map(Op::effects);
    assert_eq!(effects.collect::<Vec<_>>(), [Effects::empty(), Effects::CONVERGENT]);
}
