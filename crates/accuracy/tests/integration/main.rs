mod device;
mod judge;
mod references;

use spiracl_accuracy::coefficients;
use spiracl_accuracy::measure::functions::{self, Function};

fn function(name: &str) -> Function {
    functions::all().into_iter().find(|function| function.name == name).unwrap()
}

#[test]
fn the_committed_coefficients_are_what_the_generator_makes() {
    let committed = std::fs::read_to_string(coefficients::PATH).unwrap();
    assert!(committed == coefficients::generate().unwrap(), "run `cargo xtask coefficients`");
}
