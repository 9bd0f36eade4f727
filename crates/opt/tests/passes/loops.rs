//! Hoisting and rotation. The interpreter panics on a division that SPIR-V leaves undefined.

use crate::{hoist, interpreter, parse, prepare, rotate};
use spiracl_ir::{BinaryOp, Module, Op};

fn kernel(body: &str) -> Module {
    parse(&format!(
        r#"kernel "k" 0 ""
        function "k" global* global* i32 -> void
          %a:global* = Argument 0
          %b:global* = Argument 1
          %n:i32 = Argument 2
          {body}
          Return"#
    ))
}

/// `for (i = 0; i < n; i++) *a += INT_MIN / n`, in the shape that the front end gives it.
const SUM: &str = "
    %loop = Loop 0:i32
      %i:i32 = Param
      %more:bool = SLt %i %n
      %test = If %more
        Exit %test
      Else
        Exit %loop
      End
      %quotient:i32 = SDiv -2147483648:i32 %n
      %old:i32 = Load align 4 %a
      %new:i32 = Add %old %quotient
      Store align 4 %a %new
      %next:i32 = Add %i 1:i32
      Continue %loop %next
    End";

#[test]
fn a_plain_loop_loses_its_division_and_its_accesses() {
    let (original, mut module) = (kernel(SUM), kernel(SUM));
    prepare(&mut module, true);
    hoist(&mut module);
    let ops = module.functions[0].insts().iter().map(|inst| inst.op);
    let body: Vec<Op> = ops
        .skip_while(|op| !matches!(op, Op::Loop(_)))
        .take_while(|op| !matches!(op, Op::Continue(_)))
        .collect();
    let is_costly = |op: &Op| matches!(op, Op::Binary(BinaryOp::SDiv) | Op::Load(_) | Op::Store(_));
    assert!(!body.is_empty() && !body.iter().any(is_costly), "{module}");
    for number in [0, u32::MAX, 3] {
        assert_eq!(interpreter::run(&module, 4, number), interpreter::run(&original, 4, number));
    }
}

#[test]
fn a_test_that_repeats_an_outer_loop_keeps_that_loop_finite() {
    let original = kernel(
        "%outer = Loop 0:i32
          %i:i32 = Param
          %done:bool = Eq %i %n
          %first = If %done
            Exit %outer
          Else
            Exit %first
          End
          %next_i:i32 = Add %i 1:i32
          %inner = Loop 0:i32
            %j:i32 = Param
            %full:bool = Eq %j 2:i32
            %second = If %full
              Continue %outer %next_i
            Else
              Exit %second
            End
            %slot:global* = PtrAdd 4 %a %i
            Store align 4 %slot %j
            %next_j:i32 = Add %j 1:i32
            Continue %inner %next_j
          End
          Unreachable
        End",
    );
    let mut module = original.clone();
    rotate(&mut module);
    assert_eq!(interpreter::run(&module, 4, 3), interpreter::run(&original, 4, 3));
}
