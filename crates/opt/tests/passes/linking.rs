//! Linking joins symbols by name, and names those that it cannot.

use crate::{check, interpreter, parse};
use spiracl_opt::link;

const CALLER: &str = "
    kernel \"k\" 1 \"\"
    function \"f\" -> i32 external
    function \"k\" global* global* i32 -> void external
      %out:global* = Argument 0
      %in:global* = Argument 1
      %n:i32 = Argument 2
      %value:i32 = Call 0
      Store align 4 %out %value
      Return";

/// A module whose `f` gives `value` through an internal function.
fn definition(linkage: &str, value: u8) -> String {
    format!(
        "function \"helper\" -> i32\n Return {value}:i32
         function \"f\" -> i32 {linkage}\n %value:i32 = Call 0\n Return %value"
    )
}

fn first_byte(texts: &[&str]) -> Result<u8, String> {
    let module = link(texts.iter().map(|text| parse(text)).collect()).map_err(|error| error.message)?;
    check("link", &module);
    Ok(interpreter::run(&module, 0, 0)[0])
}

#[test]
fn the_strong_definition_wins_in_any_order() {
    let (weak, other_weak, strong) =
        (definition("weak", 1), definition("weak", 2), definition("external", 3));
    assert_eq!(first_byte(&[CALLER, &weak, &other_weak]), Ok(1));
    assert_eq!(first_byte(&[&weak, CALLER, &strong]), Ok(3));
    assert_eq!(first_byte(&[&strong, &weak, CALLER]), Ok(3));
}

#[test]
fn faults_name_the_symbol() {
    let (internal, strong) = (definition("", 1), definition("external", 3));
    assert_eq!(first_byte(&[CALLER, &internal]), Err("undefined function 'f'".into()));
    assert_eq!(first_byte(&[CALLER, &strong, &strong]), Err("function 'f' is defined twice".into()));
    let other_type = "function \"f\" -> f32 external\n Return 1:f32";
    assert_eq!(
        first_byte(&[CALLER, other_type]),
        Err("function 'f' has different types in two sources".into())
    );
    let table = "global \"t\" Constant 4 align 4 Imported External \"\"";
    let reader = format!("{table}\n{}", CALLER.replace("Call 0", "Load align 4 @0:constant*"));
    assert_eq!(first_byte(&[&reader]), Err("undefined variable 't'".into()));
}
