//! Long and deep programs stay linear in size, and growth that cannot be avoided is refused.

use crate::random::assert_jumps_are_allowed;
use crate::{check, interpreter, parse, prepare};
use spiracl_ir::{Function, Module, Op};
use spiracl_opt::Settings;

const KERNEL: &str = "kernel \"k\" 0 \"\"\nfunction \"k\" global* global* i32 -> void";
const ARGUMENTS: &str = "%out:global* = Argument 0\n%in:global* = Argument 1\n%n:i32 = Argument 2\n";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn depth(function: &Function) -> i32 {
    let step = |op: Op| i32::from(op.opens_construct()) - i32::from(matches!(op, Op::End(_)));
    let depths = function.insts().iter().scan(0, |depth, inst| {
        *depth += step(inst.op);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Optimises and legalises, checks the results, and gives the kernel.
fn compile(text: &str) -> Function {
    let original = parse(text);
    let mut module = original.clone();
    prepare(&mut module, true);
    module.functions.iter_mut().for_each(spiracl_opt::single_level_exits);
    check("single_level_exits", &module);
    for number in [0, 77, 299, 5000] {
        assert_eq!(interpreter::run(&module, 0, number), interpreter::run(&original, 0, number));
    }
    let function = module.functions.swap_remove(0);
    assert_jumps_are_allowed(&function);
    function
}

fn assert_linear(program: impl Fn(usize) -> String) -> Function {
    let size = |function: &Function| {
        function.insts().iter().map(|inst| 1 + function.operands(inst).len()).sum::<usize>()
    };
    let (small, large) = (compile(&program(150)), compile(&program(1500)));
    assert!(size(&large) < 12 * size(&small), "{} became {}", size(&small), size(&large));
    large
}

#[test]
fn an_else_if_chain_ends_up_flat() {
    let function = assert_linear(|count| {
        let link = |i| {
            format!(
                "%c:bool = Eq %n {i}:i32\n%if{i} = If %c\nStore align 4 %v {}:i32\nExit %if{i}\nElse\n",
                i * 3
            )
        };
        let ends = lines(count, |i| format!("Exit %if{}\nEnd\n", count - 1 - i));
        format!(
            "{KERNEL}\n{ARGUMENTS}%v:private* = Var 4 align 4\nStore align 4 %v 9:i32\n{}{ends}\
             %x:i32 = Load align 4 %v\nStore align 4 %out %x\nReturn",
            lines(count, link)
        )
    });
    assert!(depth(&function) < 32);
}

#[test]
fn exits_through_many_blocks() {
    assert_linear(|count| {
        let blocks = lines(count, |i| format!("%b{i} = Block\n"));
        let cases = lines(count, |i| format!("Case {i}:i32\nExit %b{i} {i}:i32\n"));
        let ends = lines(count - 1, |i| {
            format!("End\n%r:i32 = Result\n%x:i32 = Xor %r %n\nExit %b{} %x\n", count - 2 - i)
        });
        format!(
            "{KERNEL}\n{ARGUMENTS}{blocks}%s = Switch %n\n{cases}Case\nReturn\nEnd\nUnreachable\n{ends}\
             End\n%r:i32 = Result\nStore align 4 %out %r\nReturn"
        )
    });
}

#[test]
fn many_gotos_to_one_label_do_not_nest() {
    let function = assert_linear(|count| {
        let test = |i| {
            format!(
                "Store align 4 %out {i}:i32\n%c:bool = Eq %n {i}:i32\n%if = If %c\nGoto 0\nElse\nExit %if\nEnd\n"
            )
        };
        format!("{KERNEL} gotos\n{ARGUMENTS}{}Label 0\nReturn", lines(count, test))
    });
    assert!(depth(&function) < 32);
}

/// Forty functions, each of which calls the next twice with `param`.
fn doubling_calls(param: &str, argument: &str) -> Module {
    let header = format!("function \"f\" {param} -> void always_inline\n%a:{param} = Argument 0\n");
    let callers = lines(40, |i| format!("{header}Call {next} %a\nCall {next} %a\nReturn\n", next = i + 2));
    let leaf = "Store align 4 volatile 0:global* 1:i32\nReturn";
    parse(&format!("{KERNEL}\n{ARGUMENTS}Call 1 {argument}\nReturn\n{callers}{header}{leaf}"))
}

#[test]
fn optional_inlining_keeps_to_its_budget() {
    let mut module = doubling_calls("i32", "%n");
    prepare(&mut module, true);
    assert!(module.functions.iter().map(|function| function.insts().len()).sum::<usize>() < 20_000);
}

#[test]
fn inlining_that_cannot_be_avoided_has_a_limit() {
    let mut module = doubling_calls("sampler", "1:sampler");
    let error = spiracl_opt::prepare(&mut module, &Settings { optimise: false, after_pass: &|_, _| {} });
    assert!(error.is_err_and(|error| error.message.contains("must be inlined")));
}

#[test]
fn recursion_is_refused() {
    let mut module = parse(&format!("{KERNEL}\n{ARGUMENTS}Call 0 %out %in %n\nReturn"));
    let error = spiracl_opt::prepare(&mut module, &Settings { optimise: true, after_pass: &check });
    assert!(error.is_err_and(|error| error.message == "recursive call to 'k'"));
}
