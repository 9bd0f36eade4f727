//! Failures, grouped by kind.

use std::collections::BTreeMap;

/// Programs that are named under each kind.
const EXAMPLES: usize = 3;

#[derive(Default)]
pub struct Failures {
    kinds: BTreeMap<String, Vec<(String, String)>>,
}

impl Failures {
    /// Records that `program` failed, saying `message`.
    pub fn add(&mut self, program: String, message: String) {
        self.kinds.entry(kind(&message)).or_default().push((program, message));
    }

    pub fn count(&self) -> usize {
        self.kinds.values().map(Vec::len).sum()
    }

    /// Prints the commonest kind first: with one failure in full, or `all` of them.
    pub fn print(&self, all: bool) {
        let mut kinds: Vec<_> = self.kinds.iter().collect();
        kinds.sort_by_key(|(_, failures)| std::cmp::Reverse(failures.len()));
        for (kind, failures) in kinds {
            println!("\n{:4} x {kind}", failures.len());
            for (index, (program, message)) in failures.iter().enumerate() {
                if all || index < EXAMPLES {
                    println!("       {program}");
                }
                if all || index == 0 {
                    from_first_error(message).take(6).for_each(|line| println!("         {line:.240}"));
                }
            }
        }
    }
}

fn from_first_error(message: &str) -> impl Iterator<Item = &str> {
    message.lines().skip(message.lines().position(|line| line.contains("error")).unwrap_or(0))
}

/// The first error, less its place and the names and numbers in it.
fn kind(message: &str) -> String {
    let line = from_first_error(message).next().unwrap_or("no message");
    let line = line.split_once("error: ").map_or(line, |(_, reason)| reason);
    let unquoted = line.split('\'').step_by(2).collect::<Vec<_>>().join("_");
    let parts = unquoted.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty());
    format!("{:.160}", parts.collect::<Vec<_>>().join("N"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn failures_that_differ_in_names_and_numbers_are_one_kind() {
        let message = "a.cl:1:2: warning: odd\na.cl:30:4: error: 'f' takes 12 arguments\n";
        assert_eq!(super::kind(message), "_ takes N arguments");
    }
}
