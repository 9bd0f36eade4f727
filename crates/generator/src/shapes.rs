//! Programs of any size, each of which grows in one way. Every kernel's first argument is `global uint *p`.

pub struct Shape {
    pub name: &'static str,
    pub source: fn(usize) -> String,
}

const fn shape(name: &'static str, source: fn(usize) -> String) -> Shape {
    Shape { name, source }
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn kernel(before: &str, body: &str) -> String {
    format!(
        "{before}\nkernel void k(global uint *p, global uint *q) {{\nuint x = p[get_global_id(0)];\n{body}\n*p = x;\n}}\n"
    )
}

/// A kernel of `count` statements.
fn body(count: usize, statement: impl Fn(usize) -> String) -> String {
    kernel("", &each(count, |i| statement(i) + "\n"))
}

/// `count` declarations, and a kernel that uses each.
fn used(count: usize, declaration: impl Fn(usize) -> String, statement: impl Fn(usize) -> String) -> String {
    kernel(&each(count, |i| declaration(i) + "\n"), &each(count, |i| statement(i) + "\n"))
}

/// `count` variables, which are all live across `middle`.
fn around(count: usize, middle: &str) -> String {
    kernel(
        "",
        &(each(count, |i| format!("uint v{i} = q[{i}];\n"))
            + middle
            + &each(count, |i| format!("x += v{i};\n"))),
    )
}

fn call_chain(count: usize, attribute: &str) -> String {
    let link = |i| {
        format!(
            "{attribute} uint f{}(uint x, uint *y) {{ *y ^= x; return f{i}(x * 3 + *y, y) ^ {i}; }}\n",
            i + 1
        )
    };
    kernel(
        &format!("uint f0(uint x, uint *y) {{ return x; }}\n{}", each(count, link)),
        &format!("uint y = 1; x = f{count}(x, &y);"),
    )
}

/// These are ordinary input at any size, and their cost grows with it.
pub const LONG: &[Shape] = &[
    shape("statements", |n| body(n, |i| format!("x = x * 3 + {i};"))),
    shape("stores", |n| body(n, |i| format!("q[{i}] = x + p[{i}];"))),
    shape("indexed-stores", |n| body(n, |i| format!("q[x + {i}] += q[x ^ {i}];"))),
    shape("variables", |n| around(n, "")),
    shape("variables-in-a-loop", |n| {
        around(n, &format!("while (q[x++]) {{ {} }}", each(n, |i| format!("v{i} ^= x;"))))
    }),
    shape("variables-and-branches", |n| {
        around(n, &each(n, |i| format!("if (x & {i}) {{ v{i}++; q[0] = {i}; }}\n")))
    }),
    shape("variables-and-exits", |n| {
        around(
            n,
            &format!("while (q[x++]) {{ {} }}", each(n, |i| format!("v{i} ^= x; if (q[{i}]) break;\n"))),
        )
    }),
    shape("arrays", |n| body(n, |i| format!("uint a{i}[4] = {{ x, 1, 2, {i} }}; x = a{i}[x & 3];"))),
    shape("array-elements", |n| {
        kernel("", &format!("uint a[] = {{ {} }}; x = a[x];", each(n, |i| format!("x + {i},"))))
    }),
    shape("expression", |n| kernel("", &format!("x = {} 1;", each(n, |i| format!("q[{i}] * x + "))))),
    shape("conditions", |n| kernel("", &format!("x = {} 1;", each(n, |i| format!("q[{i}] != x && "))))),
    shape("choices", |n| kernel("", &format!("x = {} 1;", each(n, |i| format!("x == {i} ? q[{i}] : "))))),
    shape("else-if", |n| kernel("", &(each(n, |i| format!("if (x == {i}) x = q[{i}]; else\n")) + ";"))),
    shape("cases", |n| {
        kernel("", &format!("switch (x) {{ {} }}", each(n, |i| format!("case {i}: x = q[{i}]; break;\n"))))
    }),
    shape("cases-of-one-arm", |n| {
        kernel("", &format!("switch (x) {{ {} x = *q; }}", each(n, |i| format!("case {}:", 3 * i))))
    }),
    shape("fall-through", |n| {
        kernel("", &format!("switch (x) {{ {} }}", each(n, |i| format!("case {i}: x += q[{i}];\n"))))
    }),
    shape("returns", |n| body(n, |i| format!("if (q[{i}] == x) return;"))),
    shape("loops", |n| body(n, |i| format!("for (uint i = 0; i < x; i++) q[i] += {i};"))),
    shape("unrolled-loops", |n| {
        body(n, |i| {
            format!("{{ uint a[4]; for (int i = 0; i < 4; i++) a[i] = x + i; x = a[1] * a[3] + {i}; }}")
        })
    }),
    shape("forward-gotos", |n| body(n, |i| format!("if (q[{i}]) goto l{i}; x++; l{i}:;"))),
    shape("backward-gotos", |n| body(n, |i| format!("l{i}: x++; if (q[x]) goto l{i};"))),
    shape("barriers", |n| {
        kernel(
            "",
            &format!("local uint t[8]; {}", each(n, |i| format!("t[x & 7] = {i}; barrier(1); x += t[1];\n"))),
        )
    }),
    shape("builtins", |n| {
        body(n, |i| format!("x += pow(sin((float)x), {i}.5f) + convert_uint_sat(as_float(x));"))
    }),
    shape("vectors", |n| {
        kernel(
            "",
            &format!(
                "uchar16 v = x; {} x = v.s3;",
                each(n, |i| format!("v = v.s123456789abcdef0 * v + (uchar){i};\n"))
            ),
        )
    }),
    shape("atomics", |n| body(n, |i| format!("x += atomic_add(q + {i}, x);"))),
    shape("formats", |n| body(n, |i| format!("printf(\"{i} %u\", x);"))),
    shape("pointer-steps", |n| body(n, |i| format!("q += *q; if (x == {i}) q = p;"))),
    shape("functions", |n| {
        used(n, |i| format!("uint f{i}(uint x) {{ return x * x + {i}; }}"), |i| format!("x = f{i}(x);"))
    }),
    shape("functions-with-pointers", |n| {
        used(
            n,
            |i| format!("__attribute__((noinline)) void f{i}(global uint *p) {{ *p += {i}; }}"),
            |i| format!("f{i}(q + x);"),
        )
    }),
    shape("calls", |n| {
        kernel(
            "void f(uint *x, global uint *q) { while (q[*x]) *x = *x * 3 + 1; }",
            &each(n, |_| "f(&x, q);\n".into()),
        )
    }),
    shape("call-chain", |n| call_chain(n, "")),
    shape("call-chain-noinline", |n| call_chain(n, "__attribute__((noinline))")),
    shape("parameters", |n| {
        let (parameters, sum) = (each(n, |i| format!(", uint a{i}")), each(n, |i| format!(" + x * a{i}")));
        let function =
            format!("static __attribute__((noinline)) uint f(uint x{parameters}) {{ return x{sum}; }}");
        kernel(&function, &format!("x = f(x{0}) + f(1{0});", each(n, |i| format!(", q[{i}]"))))
    }),
    shape("overloads", |n| {
        let function = |i| {
            format!(
                "struct s{i} {{ uint m; }}; __attribute__((overloadable)) uint f{}(struct s{i} s) {{ return s.m * {i}; }}",
                i / 32
            )
        };
        used(n, function, |i| format!("x = f{}((struct s{i}){{ x }});", i / 32))
    }),
    shape("kernels", |n| {
        let kernels = each(n, |i| {
            format!(
                "kernel void k{i}(global uint *p, uint x) {{ local uint t[2]; t[x] = f(x); p[{i}] = *t; }}\n"
            )
        });
        kernel(&format!("__attribute__((noinline)) uint f(uint x) {{ return x * x; }}\n{kernels}"), "")
    }),
    shape("table", |n| {
        kernel(&format!("constant uint t[] = {{ {} }};", each(20 * n, |i| format!("{i},"))), "x = t[x];")
    }),
    shape("table-of-structs", |n| {
        let rows = each(5 * n, |i| format!("{{ {}, {i}.5f, {{ 1, 2 }} }},", i % 100));
        kernel(
            &format!("constant struct {{ char c; float f; short s[2]; }} t[] = {{ {rows} }};"),
            "x = t[x].c + t[x].f;",
        )
    }),
    shape("designators", |n| {
        kernel(
            &format!("constant uint t[] = {{ {} }};", each(n, |i| format!("[{}] = 1,", n - i))),
            "x = t[x];",
        )
    }),
    shape("tables", |n| {
        used(n, |i| format!("constant uint t{i}[] = {{ 1, {i} }};"), |i| format!("x = t{i}[x & 1];"))
    }),
    shape("string", |n| {
        kernel(&format!("constant char t[] = {};", "\"0123456789abcdef\"\n".repeat(n)), "x = t[x];")
    }),
    shape("members", |n| {
        let uses = each(n, |i| format!("x += ((global struct s *)q)->m{i};\n"));
        kernel(&format!("struct s {{ {} }};", each(n, |i| format!("uint m{i};"))), &uses)
    }),
    shape("types", |n| {
        used(
            n,
            |i| format!("typedef struct {{ uint m[{}]; }} t{i};", i + 1),
            |i| format!("x += ((global t{i} *)q)->m[0];"),
        )
    }),
    shape("enumerators", |n| {
        kernel(
            &format!("enum {{ {} }};", each(n, |i| format!("e{i},"))),
            &each(n, |i| format!("x = x * e{i} + 1;\n")),
        )
    }),
    shape("macros", |n| used(n, |i| format!("#define M{i}(a) a * a + {i}"), |i| format!("x = M{i}(x);"))),
    shape("macro-chain", |n| {
        kernel(
            &(each(n, |i| format!("#define M{i}(a) M{}(a)\n", i + 1)) + &format!("#define M{n}(a) a")),
            "x = M0(1);",
        )
    }),
    shape("conditionals", |n| {
        kernel(&format!("#if 0\n{}#endif", each(10 * n, |i| format!("#elif {i} < 0\n"))), "")
    }),
];

fn nest(depth: usize, [before, open, inner, close, after]: [&str; 5]) -> String {
    let prelude = "#define M(a) a\nuint f(uint x) { return x + 1; }";
    kernel(prelude, &format!("{before}{}{inner}{}{after}", open.repeat(depth), close.repeat(depth)))
}

/// These compile at a depth of 120, and are refused when they are deep enough.
pub const DEEP: &[Shape] = &[
    shape("brackets", |n| nest(n, ["x = ", "q[1] + (", "x", ")", ";"])),
    shape("arguments", |n| nest(n, ["x = ", "f(", "x", ")", ";"])),
    shape("builtin-arguments", |n| nest(n, ["x = ", "tgamma(", "(float)x", ")", ";"])),
    shape("macro-arguments", |n| nest(n, ["x = ", "M(", "x", ")", ";"])),
    shape("statement-expressions", |n| nest(n, ["x = ", "({ uint y = ", "x", "; y; })", ";"])),
    shape("compound-literals", |n| nest(n, ["x = ", "(uint[]){ [0] = ", "x", " }[0]", ";"])),
    shape("branches", |n| nest(n, ["", "if (q[x]) { x++; ", "", "q[x] = 1; }", ""])),
    shape("nested-loops", |n| nest(n, ["", "for (uint i = 0; i < x; i++) ", "q[i]++;", "", ""])),
    shape("nested-switches", |n| nest(n, ["", "switch (q[x]) { case 1: x++; default: ", "x++;", "}", ""])),
    shape("structs", |n| {
        nest(
            n,
            ["", "struct { char c; ", "uint y[2];", " } y[1];", "((uchar *)y)[x] = 1; x = ((uchar *)y)[*q];"],
        )
    }),
    shape("dimensions", |n| {
        kernel(
            &format!("constant uint t[2]{} = {{ 1, 2 }};", "[1]".repeat(n)),
            &format!("x = t[x]{};", "[0]".repeat(n)),
        )
    }),
    shape("preprocessor-expression", |n| nest(n, ["#if ", "(", "1", ")", "\n#endif"])),
];

/// `level` defines the name with the first number, by using twice that with the second.
fn doubling(levels: usize, first: &str, level: fn(usize, usize) -> String, last: &str) -> String {
    let levels_text = each(levels, |i| level(i + 1, i) + "\n");
    kernel(&format!("{first}\n{levels_text}"), &last.replace('N', &levels.to_string()))
}

/// Written out, these would double with each step. They either compile or are refused.
pub const EXPLOSIVE: &[Shape] = &[
    shape("doubling-macros", |n| {
        doubling(n, "#define M0 x = x * x + q[x];", |i, j| format!("#define M{i} M{j} M{j}"), "MN")
    }),
    shape("doubling-calls", |n| {
        let level =
            |i, j| format!("__attribute__((always_inline)) void f{i}(uint *x) {{ f{j}(x); f{j}(x); }}");
        doubling(n, "void f0(uint *x) { *x = *x * *x + 1; }", level, "fN(&x);")
    }),
    shape("doubling-image-calls", |n| {
        let level = |i, j| format!("uint f{i}(image2d_t t, uint x) {{ return f{j}(t, f{j}(t, x)); }}");
        doubling(
            n,
            "uint f0(image2d_t t, uint x) { return read_imageui(t, (int2)x).x; }",
            level,
            "x = fN(t, x);",
        )
        .replace("global uint *q", "image2d_t t")
    }),
    shape("doubling-structs", |n| {
        let level = |i, j| format!("struct s{i} {{ struct s{j} a, b; }};");
        doubling(
            n,
            "struct s0 { char c; short s; };",
            level,
            "struct sN s = *(global struct sN *)q; x = ((char *)&s)[x];",
        )
    }),
    shape("doubling-unions", |n| {
        let level = |i, j| format!("union u{i} {{ union u{j} a, b; }};");
        doubling(
            n,
            "union u0 { char c; uint u; };",
            level,
            "union uN u = { 0 }; ((char *)&u)[x] = 1; *(global union uN *)q = u;",
        )
    }),
    shape("doubling-empty-structs", |n| {
        doubling(
            n,
            "struct s0 {};",
            |i, j| format!("struct s{i} {{ struct s{j} a, b; }};"),
            "struct sN s = {}; *(global struct sN *)q = s;",
        )
    }),
    shape("doubling-unrolling", |n| {
        nest(n, ["", "\n#pragma unroll\nfor (int i = 0; i < 2; i++)", "x = x * x + i;", "", ""])
    }),
    shape("doubling-array", |n| kernel("", &format!("uchar a[1ul << {n}] = {{ 1 }}; a[x] = 2; x = a[*q];"))),
    shape("doubling-table", |n| kernel(&format!("constant uchar t[1ul << {n}] = {{ 1 }};"), "x = t[x];")),
    shape("doubling-range", |n| kernel("", &format!("uint a[] = {{ [0 ... 1ul << {n}] = x }}; x = a[x];"))),
    shape("doubling-case-range", |n| {
        kernel("", &format!("switch ((ulong)x) {{ case 1 ... 1ul << {n}: x = *q; }}"))
    }),
];

/// These cost more than their size, so that only a limit bounds them.
pub const TANGLED: &[Shape] = &[
    shape("tangled-gotos", |n| body(n, |i| format!("l{i}: x++; if (q[x]) goto l{};", (i * 7919 + 1) % n))),
    shape("pointer-targets", |n| {
        kernel(
            "",
            &format!(
                "uint *t = &x; {} x = *t;",
                each(n, |i| format!("uint v{i} = {i}; if (q[{i}]) t = &v{i};\n"))
            ),
        )
    }),
    shape("pointer-uses", |n| {
        kernel(
            "",
            &format!(
                "uint *t = &x; {}",
                each(n, |i| format!("uint v{i} = {i}; if (q[{i}]) t = &v{i}; x += *t;\n"))
            ),
        )
    }),
];
