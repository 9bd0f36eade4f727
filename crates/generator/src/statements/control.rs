//! Branches, loops and jumps, in which work-items go their own ways.

use crate::generator::{Counter, Generator};
use crate::outline::{optional, statement};
use crate::types::INT;

const BREAK: &str = "break;";
const CONTINUE: &str = "continue;";

impl Generator {
    /// Runs `write` where work-items may have parted, and where the jumps `exits` are also allowed.
    fn divergent<T>(&mut self, exits: &[&str], write: impl FnOnce(&mut Self) -> T) -> T {
        self.nested(|this| {
            this.at.depth -= 1;
            this.at.uniform = false;
            this.at.loops += u32::from(exits.contains(&CONTINUE));
            this.at.exits.extend(exits.iter().map(|exit| exit.to_string()));
            write(this)
        })
    }

    pub(super) fn branch(&mut self) -> Option<String> {
        Some(self.divergent(&[], |this| {
            let mut text = format!("if ({}) {{\n{}", this.condition(2), this.block());
            for _ in 0..this.pick(&[0, 0, 0, 1, 3]) {
                text += &optional(&format!("}} else if ({}) {{\n{}", this.condition(1), this.block()));
            }
            if this.one_in(2) {
                text += &optional(&format!("}} else {{\n{}", this.block()));
            }
            text + "}\n"
        }))
    }

    pub(super) fn exit(&mut self) -> Option<String> {
        let exit = self.pick_any(&self.at.exits.clone())?;
        let before = if self.one_in(2) { self.simple_statement() } else { String::new() };
        Some(format!("if ({}) {{\n{before}{exit}\n}}\n", self.condition(1)))
    }

    pub(super) fn switch(&mut self) -> Option<String> {
        let (ty, modulus) = (self.integer_type(), self.random.i32(2..8));
        let mut text = format!("switch ({} % {modulus}) {{\n", self.number(ty, 2));
        let mut labels: Vec<_> = (-1..modulus).map(|value| format!("case {value}")).collect();
        labels.push("default".into());
        self.random.shuffle(&mut labels);
        labels.truncate(self.random.usize(1..=5));
        self.divergent(&[BREAK], |this| {
            for label in labels {
                let body = if this.one_in(6) { ";\n".into() } else { format!("{{\n{}}}\n", this.block()) };
                let exit = match this.below(6) {
                    0 | 1 => String::new(),
                    2 => this.pick(&this.at.exits.clone()) + "\n",
                    _ => format!("{BREAK}\n"),
                };
                text += &optional(&format!("{label}: {body}{}", optional(&exit)));
            }
        });
        Some(text + "}\n")
    }

    /// The header of a `for` loop. `length` gives an `int` from 0 to its argument less one.
    pub(super) fn loop_header(&mut self, length: fn(&mut Self, u32) -> String) -> (String, Counter) {
        let (name, most) = (self.name("i"), self.random.i32(1..=6));
        let ty = if self.one_in(3) { self.integer_type() } else { INT };
        let first = if ty.class == INT.class { self.pick(&[0, 0, 1, -1, -3]) } else { self.pick(&[0, 0, 2]) };
        let (length, step) = (length(self, most as u32 + 1), self.pick(&[1, 1, 1, 2]));
        let (start, end) = (format!("{ty} {name} = {first}"), format!("{name}_end = {first} + {length}"));
        let header = match self.below(6) {
            0 => format!("{ty} {name} = {first} + {length}; {name}-- != ({ty}){first};"),
            1 if first < 0 => {
                format!("{ty} {name} = {first} + {length} - 1; {name} >= {first}; {name} -= {step}")
            }
            2 => format!("{start}, {end}; {name} != {name}_end; ++{name}"),
            3 => format!("{start}; (int){name} <= {first} + {length} - 1; {name} += {step}"),
            _ => format!("{start}, {end}; {name} < {name}_end; {name} += {step}"),
        };
        (format!("for ({header})"), Counter { name, range: first..=first + most - 1 })
    }

    pub(super) fn any_length(&mut self, count: u32) -> String {
        if self.one_in(2) { (count - 1).to_string() } else { format!("(int){}", self.index(count, 2)) }
    }

    pub(super) fn unroll_hint(&mut self) -> String {
        optional(self.pick(&["", "", "", "", "#pragma unroll\n", "#pragma unroll 2\n", "#pragma nounroll\n"]))
    }

    /// A loop's body, and what follows the loop. They may end in labels, by which a `goto` in an inner loop or switch
    /// repeats or leaves this one.
    fn loop_body(&mut self, counter: Option<Counter>) -> (String, String) {
        let (next, done) = (self.name("next"), self.name("done"));
        let labelled = self.eighths(2 * self.features.gotos);
        let jumps = [format!("goto {next};"), format!("goto {done};")];
        let exits = [BREAK, CONTINUE, &jumps[0], &jumps[1]];
        let body = self.divergent(&exits[..if labelled { 4 } else { 2 }], |this| {
            this.at.counters.extend(counter);
            let first = this.exit().filter(|_| this.eighths(this.features.exits));
            let mut body = statement(&first.unwrap_or_default());
            if labelled {
                body += &statement(&this.divergent(&[], |this| this.inner_exits(&jumps)));
            }
            format!("{body}{{\n{}}}\n", this.block())
        });
        match labelled {
            true => (body + &optional(&format!("{next}:;\n")), optional(&format!("{done}:;\n"))),
            false => (body, String::new()),
        }
    }

    /// A loop or a switch that holds each of `jumps`.
    fn inner_exits(&mut self, jumps: &[String]) -> String {
        let jump =
            |jump| statement(&format!("if ({}) {jump}\n", self.condition(1))) + &self.simple_statement();
        let body: String = jumps.iter().map(jump).collect();
        match self.one_in(2) {
            true => format!("{} {{\n{body}}}\n", self.loop_header(Self::any_length).0),
            false => format!(
                "switch ({}) {{\ncase 1: hash++;\ndefault:\n{body};\ncase 2: hash++;\n}}\n",
                self.index(4, 2)
            ),
        }
    }

    pub(super) fn counted_loop(&mut self) -> Option<String> {
        let (header, counter) = self.loop_header(Self::any_length);
        let (body, after) = self.loop_body(Some(counter));
        Some(format!("{}{header} {{\n{body}}}\n{after}", self.unroll_hint()))
    }

    /// A loop that tests the program's own values, and also counts.
    pub(super) fn open_loop(&mut self) -> Option<String> {
        let fuel = self.name("fuel");
        let goes_on = format!("{fuel}++ < {} && {}", self.random.u32(1..5), self.condition(1));
        let (body, after) = self.loop_body(None);
        let text = match self.below(3) {
            0 => format!("while ({goes_on}) {{\n{body}}}"),
            1 => format!("do {{\n{body}}} while ({goes_on});"),
            _ => format!("for (;;) {{\nif (!({goes_on})) break;\n{body}}}"),
        };
        Some(format!("{{\nint {fuel} = 0;\n{text}\n{after}}}\n"))
    }

    /// Statements between labels, with jumps from anywhere in them to any of those.
    pub(super) fn labels(&mut self) -> Option<String> {
        let (fuel, backward) = (self.name("fuel"), !self.one_in(3));
        let labels: Vec<_> = (0..self.random.u32(1..=3)).map(|_| self.name("label")).collect();
        let mut text = format!("{{\nint {fuel} = 0;\n");
        for passed in 0..=labels.len() {
            let jump = |(index, label): (usize, &String)| match index >= passed {
                true => Some(format!("goto {label};")),
                false => backward.then(|| format!("if ({fuel}++ < 4) goto {label};")),
            };
            let jumps: Vec<_> = labels.iter().enumerate().filter_map(jump).collect();
            text += &self.divergent(&jumps.iter().map(String::as_str).collect::<Vec<_>>(), |this| {
                this.at.depth += 1;
                this.at.loops += u32::from(backward);
                let jump =
                    this.pick_any(&jumps).map(|jump| format!("if ({}) {{\n{jump}\n}}\n", this.condition(1)));
                this.statement() + &statement(&jump.unwrap_or_default())
            });
            text.extend(labels.get(passed).map(|label| optional(&format!("{label}:;\n"))));
        }
        Some(text + "}\n")
    }

    /// A loop with several entries: by `goto`, or by the cases of a `switch` around it.
    pub(super) fn jump_into_loop(&mut self) -> Option<String> {
        let (fuel, label, inner) = (self.name("fuel"), self.name("label"), self.condition(1));
        let [first, second, third] = self.divergent(&[BREAK, CONTINUE], |this| {
            this.at.depth += 1;
            [(); 3].map(|()| this.statement())
        });
        let text = if self.one_in(2) {
            let entry = self.condition(1);
            format!(
                "if ({entry}) goto {label};\nwhile ({fuel}++ < 3) {{\n{first}if ({inner}) {{\n{label}:;\n{second}}}\n{third}}}"
            )
        } else {
            format!(
                "switch ({}) {{\ncase 0:\ndo {{\n{first}case 1:;\nif ({inner}) {{\ncase 2:;\n{second}}}\n{third}}} while ({fuel}++ < 2);\n}}",
                self.index(4, 2)
            )
        };
        Some(format!("{{\nint {fuel} = 0;\n{text}\n}}\n"))
    }
}
