//! Statements: blocks, declarations and assignments, and the choice among all the forms.
//!
//! Each function has a variable `hash`, into which it mixes values so that they reach an output.

mod control;
mod group;
mod memory;

use crate::function::Effects;
use crate::generator::{Form, Generator};
use crate::outline::{optional, statement};
use crate::place::Place;
use crate::types::{Class, INT, Number, Space, Type};

const MAX_DEPTH: u32 = 5;
const MAX_LOOPS: u32 = 3;

impl Generator {
    pub fn statements(&mut self, count: u32) -> String {
        (0..count).map(|_| self.statement()).collect()
    }

    pub fn statement(&mut self) -> String {
        let Some(budget) = self.budget.checked_sub(1) else { return self.simple_statement() };
        self.budget = budget;
        let (has, at) = (&self.features, &self.at);
        let nests = u32::from(at.depth < MAX_DEPTH);
        let (loops, together) =
            (nests * u32::from(at.loops < MAX_LOOPS), u32::from(at.uniform) * has.barriers);
        let forms: [(u32, Form); 18] = [
            (9, |this| Some(this.simple_statement())),
            (2, Self::sequenced),
            (has.pointers + has.records.min(2), Self::copy),
            (has.calls, Self::call_statement),
            (4 * nests, Self::branch),
            (has.switches * nests, Self::switch),
            (has.loops * loops, Self::counted_loop),
            (has.loops.min(2) * loops, Self::open_loop),
            (has.gotos * loops, Self::labels),
            (has.gotos.min(1) * loops, Self::jump_into_loop),
            (2 * has.exits, Self::exit),
            (has.streams * loops, Self::stream),
            (has.runs, Self::run),
            (has.vectors.min(2), Self::vector_store),
            (has.atomics, Self::atomic),
            (2 * together, Self::exchange),
            (2 * together * loops, Self::group_loop),
            (together * nests, Self::group_branch),
        ];
        statement(&self.first_form(&forms))
    }

    /// The inside of a pair of braces.
    fn block(&mut self) -> String {
        self.nested(|this| {
            let age = this.scope.age();
            let variables = if this.budget > 0 && this.one_in(3) { this.variables() } else { String::new() };
            let count = if this.budget > 0 { this.random.u32(1..=3) } else { 1 };
            variables + &this.statements(count) + &this.observe_since(age, 2)
        })
    }

    /// Declarations. They stand only at the head of a block, where no jump can pass them.
    pub fn variables(&mut self) -> String {
        let count = self.random.u32(1..=if self.at.depth == 0 { 6 } else { 2 });
        (0..count).filter_map(|_| self.variable()).collect()
    }

    pub fn variable(&mut self) -> Option<String> {
        let ty = if self.below(9) < self.features.pointers { self.holder_type()? } else { self.data_type(3) };
        let (name, age) = (self.name("v"), self.scope.age());
        let value = match ty {
            Type::Array(..) | Type::Record(_) => self.initializer(&ty, age),
            _ => self.value(&ty, age),
        }?;
        let aligned = ty.solid_size().is_some() && self.eighths(2 * self.features.casts);
        let attribute = if aligned && ty.alignment() < 16 { " __attribute__((aligned(16)))" } else { "" };
        let text = format!("{}{attribute} = {value};\n", ty.declare(&name));
        let alignment = Some(if aligned { ty.alignment().max(16) } else { ty.alignment() });
        self.scope.add(Place { text: name, ty, space: Space::Private, writable: true, alignment, age });
        Some(optional(&text))
    }

    /// A pointer, or something that holds pointers.
    fn holder_type(&mut self) -> Option<Type> {
        let pointer = Type::from(self.pointer_type()?);
        Some(match self.below(8) {
            0 => pointer.array(2),
            1 => {
                let members = vec![self.data_type(1), pointer];
                self.record(members, false, false)
            }
            _ => pointer,
        })
    }

    /// Mixes into the hash up to `most` of the places that were declared at `age` or later.
    pub fn observe_since(&mut self, age: usize, most: usize) -> String {
        let mut places = self.scope.places[age..].to_vec();
        places.retain(|place| place.writable && place.space != Space::Global && place.ty.number().is_some());
        self.random.shuffle(&mut places);
        let observe = |place: &Place| Some(Self::observe(&self.spell(&place.text, 0), place.ty.number()?));
        places.iter().take(most).filter_map(observe).collect()
    }

    fn observe(value: &str, ty: Number) -> String {
        let lanes = (0..ty.lanes).map(|lane| {
            let lane = if ty.lanes == 1 { "x".into() } else { format!("x.s{lane:x}") };
            match (ty.class, ty.bytes) {
                (Class::Float, _) => format!("convert_int_sat({lane} * 4)"),
                (_, 8) => format!("(uint)({lane} >> 32) * 7 + (uint){lane}"),
                _ => lane,
            }
        });
        let mixed: String = lanes.map(|lane| format!(" hash = hash * 33 + {lane};")).collect();
        statement(&format!("{{ {ty} x = {value};{mixed} }}\n"))
    }

    fn simple_statement(&mut self) -> String {
        match self.assignment() {
            Some(assignment) if !self.one_in(3) => statement(&format!("{assignment};\n")),
            _ => {
                let ty = self.number_type();
                Self::observe(&self.number(ty, 2), ty)
            }
        }
    }

    /// An expression with one side effect.
    fn assignment(&mut self) -> Option<String> {
        let (target, ty) = self.lvalue(true, 2)?;
        let depth = self.random.u32(0..=3);
        if ty.is_float() || self.one_in(2) {
            let from =
                if ty.lanes == 1 && !ty.is_float() && self.one_in(3) { self.integer_type() } else { ty };
            return Some(format!("{target} = {}", self.storable(from, depth)));
        }
        let promoted = ty.lanes == 1 && ty.bytes < 4;
        let wraps = promoted || ty.class == Class::Unsigned;
        Some(match self.pick(&["+", "+", "-", "*", "++", "--", "^", "^", "|", "&", "<<", ">>", "/", "%"]) {
            "++" if wraps => format!("{target}++"),
            "--" if wraps => format!("--{target}"),
            operator @ ("+" | "-" | "*") if wraps => {
                format!(
                    "{target} {operator}= {}",
                    self.number(if promoted { INT.with_bytes(2) } else { ty }, depth)
                )
            }
            operator @ ("/" | "%") => format!("{target} {operator}= {}", self.divisor(ty, depth)),
            operator @ ("|" | "&" | "<<" | ">>") => {
                format!("{target} {operator}= {}", self.number(ty, depth))
            }
            _ => format!("{target} ^= {}", self.number(ty, depth)),
        })
    }

    /// Side effects under the operators that order them.
    fn sequenced(&mut self) -> Option<String> {
        let (first, second, condition) = (self.assignment()?, self.assignment()?, self.condition(1));
        let third = self.condition(0);
        Some(match self.below(3) {
            0 => format!("hash += {condition} && ({first}, {third});\n"),
            1 => format!("hash += ({first}, {condition}) || ({second}, {third});\n"),
            _ => format!("hash += {condition} ? ({first}, 5) : ({second}, {third});\n"),
        })
    }

    /// Assigns a record or a pointer.
    fn copy(&mut self) -> Option<String> {
        let place = self.place(|place| place.writable && place.ty.number().is_none())?;
        let age = if place.ty.has_pointers() { place.age } else { usize::MAX };
        let (value, name) = (self.value(&place.ty, age)?, self.name("c"));
        let target = self.spell(&place.text, 1);
        // C allows the two sides to overlap only exactly.
        if place.ty.solid_size().is_some() || self.one_in(4) {
            return Some(format!("{{ {} = {value}; {target} = {name}; }}\n", place.ty.declare(&name)));
        }
        Some(format!("{target} = {value};\n"))
    }

    fn call_statement(&mut self) -> Option<String> {
        let together = self.at.uniform && self.eighths(2 * self.features.barriers);
        let (ty, name) = (if self.one_in(2) { INT.into() } else { self.passable_type() }, self.name("r"));
        let call = self.call(&ty, if together { Effects::Barriers } else { Effects::Stores })?;
        Some(self.nested(|this| {
            let age = this.scope.age();
            this.scope.add_variable(&name, ty.clone(), Space::Private);
            format!("{{\n{} = {call};\n{}}}\n", ty.declare(&name), this.observe_since(age, 3))
        }))
    }
}
