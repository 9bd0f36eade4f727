//! Random macros, which call, paste and stringise one another and themselves, must expand as clang expands them.

use fastrand::Rng;

/// Macro n takes n % 4 parameters, with none meaning that it is like an object. The last is variadic.
const MACROS: usize = 8;
const PARAMETERS: [&str; 3] = ["a", "b", "c"];

struct Group {
    random: Rng,
    /// Each group has macros of its own.
    number: usize,
}

impl Group {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Commas and brackets only stand in whole calls, so each call gets the right number of arguments.
    fn text(&mut self, parameters: &[&str], depth: u32) -> String {
        let piece = |this: &mut Self| {
            let (callee, word) = (this.random.usize(..MACROS), this.pick(&["x", "y", "1", "0"]));
            let name = format!("M{}_{callee}", this.number);
            let parameter = this.pick(&[parameters, &[word]].concat());
            match this.random.u8(..12) {
                0..4 if depth > 0 && callee % 4 > 0 => {
                    let extra = if callee == MACROS - 1 { this.random.usize(..2) } else { 0 };
                    let arguments: Vec<_> =
                        (0..callee % 4 + extra).map(|_| this.text(parameters, depth - 1)).collect();
                    format!("{name}{}({})", this.pick(&["", " "]), arguments.join(this.pick(&[",", " , "])))
                }
                4 if callee % 4 == 0 => name,
                // Only a later rescan can give this one its arguments.
                5 if callee % 4 == 1 => format!("{name}{}", this.pick(&[" +", " EMPTY (x)"])),
                6 if parameters.contains(&parameter) => format!("#{parameter}"),
                7 if !parameters.is_empty() => format!("M{}_ ## {}", this.number, callee / 4 * 4),
                8 => this.pick(&["+", "-", "\"s\\n\"", "'\"'", "", "EMPTY"]).into(),
                _ => parameter.into(),
            }
        };
        (0..self.random.u8(1..4)).map(|_| piece(self)).collect::<Vec<_>>().join(" ")
    }

    fn source(mut self) -> String {
        let mut source = String::new();
        for index in 0..MACROS {
            let parameters = &PARAMETERS[..index % 4];
            let (list, variable) = match index {
                _ if parameters.is_empty() => (String::new(), ""),
                _ if index < MACROS - 1 => (format!("({})", parameters.join(", ")), ""),
                _ => (
                    "(a, b, c, ...)".into(),
                    self.pick(&["__VA_ARGS__", "#__VA_ARGS__", "__VA_OPT__(a + b)"]),
                ),
            };
            let body = self.text(parameters, 1);
            // C does not say whether the space before empty arguments outlasts a macro that ends in them.
            source += &format!("#define M{}_{index}{list} {variable} {body}\n", self.number);
        }
        for _ in 0..4 {
            let text = self.text(&[], 2);
            let [left, right] = [(); 2].map(|()| self.pick(&["", "x", "EMPTY", "y + x"]));
            source += &format!("{text} TEXT({text}) JOIN({left}, {right});\n");
        }
        source
    }
}

#[test]
fn expand_as_in_clang() {
    let prelude = "#define EMPTY\n#define QUOTE(...) #__VA_ARGS__\n#define TEXT(...) QUOTE(__VA_ARGS__)\n#define JOIN(a, b) a ## b\n";
    let groups = (0..400).map(|number| Group { random: Rng::with_seed(number as u64), number }.source());
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/random-macros.cl");
    std::fs::write(path, prelude.to_owned() + &groups.collect::<String>()).unwrap();
    crate::against_clang::compare_file(path);
}
