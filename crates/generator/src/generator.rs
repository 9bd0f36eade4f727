//! The state of generation, and the random choice of types.

use std::ops::RangeInclusive;
use std::rc::Rc;

use crate::PREFIX;
use crate::function::Function;
use crate::outline::optional;
use crate::place::Scope;
use crate::types::{Class, INT, Number, Pointer, Record, Type, UCHAR};

/// How much of each thing a program has: 0 for none, up to 4.
pub struct Features {
    pub narrow: u32,
    pub wide: u32,
    pub floats: u32,
    pub vectors: u32,
    pub builtins: u32,
    pub records: u32,
    pub unions: u32,
    pub pointers: u32,
    pub casts: u32,
    pub generic: u32,
    pub calls: u32,
    pub loops: u32,
    pub switches: u32,
    pub gotos: u32,
    pub exits: u32,
    pub barriers: u32,
    pub atomics: u32,
    pub streams: u32,
    pub runs: u32,
}

/// A variable of a loop that only its header changes.
#[derive(Clone)]
pub struct Counter {
    pub name: String,
    pub range: RangeInclusive<i32>,
}

/// What may be done at the statement that is being written.
#[derive(Clone, Default)]
pub struct Position {
    pub depth: u32,
    pub loops: u32,
    pub counters: Vec<Counter>,
    /// Statements that jump out of here.
    pub exits: Vec<String>,
    /// Whether the whole work-group gets here together.
    pub uniform: bool,
    pub call_depth: u32,
}

pub struct Generator {
    pub random: fastrand::Rng,
    pub features: Features,
    pub scope: Scope,
    pub at: Position,
    /// How many more statements to write.
    pub budget: u32,
    pub group_size: u32,
    /// Memory that neighbours may read, in whose address `lid` stands for its owner.
    pub shared: Vec<(String, Pointer)>,
    /// The arrays of atomic counters.
    pub counters: Vec<&'static str>,
    pub functions: Vec<Rc<Function>>,
    /// What precedes the kernel.
    pub declarations: String,
    records: Vec<Type>,
    names: u32,
}

impl Generator {
    pub fn new(seed: u64, generic: bool) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut some = |percent| if random.u32(0..100) < percent { random.u32(1..=4) } else { 0 };
        let features = Features {
            narrow: some(65),
            wide: some(50),
            floats: some(35),
            vectors: some(55),
            builtins: some(50),
            records: some(55),
            unions: some(35),
            pointers: some(70),
            casts: some(45),
            generic: some(if generic { 100 } else { 0 }),
            calls: some(60),
            loops: some(80),
            switches: some(45),
            gotos: some(35),
            exits: some(60),
            barriers: some(35),
            atomics: some(30),
            streams: some(60),
            runs: some(55),
        };
        Self {
            budget: random.u32(10..36),
            random,
            features,
            scope: Scope::default(),
            at: Position::default(),
            group_size: 1,
            shared: Vec::new(),
            counters: Vec::new(),
            functions: Vec::new(),
            declarations: String::new(),
            records: Vec::new(),
            names: 0,
        }
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.random.u32(0..bound)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    /// True in `amount` cases of eight.
    pub fn eighths(&mut self, amount: u32) -> bool {
        self.below(8) < amount
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    pub fn pick_any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| self.pick(choices))
    }

    pub fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut left = self.below(choices.iter().map(|(weight, _)| weight).sum());
        let chosen = choices.iter().find(|(weight, _)| {
            let here = left < *weight;
            left = left.saturating_sub(*weight);
            here
        });
        chosen.expect("the weights add up to more than was drawn").1
    }

    /// Tries forms, by their weights, until one applies.
    pub fn first_form(&mut self, forms: &[(u32, Form)]) -> String {
        loop {
            if let Some(text) = self.weighted(forms)(self) {
                return text;
            }
        }
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Runs `write`, and then forgets what it declared and where it went.
    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (age, at) = (self.scope.age(), self.at.clone());
        self.at.depth += 1;
        let written = write(self);
        self.scope.forget_since(age);
        self.at = at;
        written
    }

    pub fn integer_type(&mut self) -> Number {
        let Features { narrow, wide, .. } = self.features;
        let bytes = self.weighted(&[(narrow, 1), (narrow, 2), (5, 4), (wide, 8)]);
        Number { class: self.pick(&[Class::Signed, Class::Unsigned]), bytes, lanes: 1 }
    }

    pub fn lanes(&mut self) -> u32 {
        if !self.eighths(self.features.vectors) {
            return 1;
        }
        self.weighted(&[(8, 2), (6, 3), (10, 4), (3, 8), (1, 16)])
    }

    pub fn scalar_type(&mut self) -> Number {
        if self.below(12) >= self.features.floats {
            return self.integer_type();
        }
        INT.with_class(Class::Float).with_bytes(self.weighted(&[(6, 4), (self.features.wide, 8)]))
    }

    pub fn number_type(&mut self) -> Number {
        self.scalar_type().with_lanes(self.lanes())
    }

    /// A type with no pointers, and up to `depth` arrays and records inside one another.
    pub fn data_type(&mut self, depth: u32) -> Type {
        if depth == 0 {
            return self.number_type().into();
        }
        let Features { records, unions, .. } = self.features;
        let ty = match self.weighted(&[(6, "number"), (3, "array"), (records, "struct"), (unions, "union")]) {
            "number" => self.number_type().into(),
            "array" => self.data_type(depth - 1).array(self.random.u32(1..=5)),
            _ if self.one_in(2) && !self.records.is_empty() => self.pick(&self.records.clone()),
            "struct" => {
                let members = (0..self.random.u32(1..=4)).map(|_| self.data_type(depth - 1)).collect();
                let packed = self.below(16) < self.features.casts;
                self.record(members, false, packed)
            }
            _ => {
                let size = self.pick(&[4, 8, 8, 16]);
                let members = (0..self.random.u32(2..=3)).map(|_| self.solid_type(size)).collect();
                self.record(members, true, false)
            }
        };
        if ty.leaves() > 20 { self.number_type().into() } else { ty }
    }

    /// A type of `size` bytes, a power of two, that all belong to integers.
    pub fn solid_type(&mut self, size: u32) -> Type {
        let lane = self.integer_type();
        let lane = lane.with_bytes(lane.bytes.min(size));
        let count = size / lane.bytes;
        match self.weighted(&[(4, "array"), (self.features.vectors, "vector"), (2, "halves"), (1, "packed")])
        {
            "halves" if size > 1 => {
                let members = vec![self.solid_type(size / 2), self.solid_type(size / 2)];
                self.record(members, false, false)
            }
            "packed" if size >= 4 => {
                let rest = Type::from(UCHAR).array(size / 2 - 1);
                let members = vec![UCHAR.into(), self.solid_type(size / 2), rest];
                self.record(members, false, true)
            }
            _ if count == 1 => lane.into(),
            "vector" => lane.with_lanes(count).into(),
            _ => Type::from(lane).array(count),
        }
    }

    /// Declares a new struct or union.
    pub fn record(&mut self, members: Vec<Type>, is_union: bool, packed: bool) -> Type {
        let name = format!("{} {PREFIX}{}", if is_union { "union" } else { "struct" }, self.name("t"));
        let declare = |(index, member): (usize, &Type)| format!(" {};", member.declare(&format!("m{index}")));
        let body: String = members.iter().enumerate().map(declare).collect();
        let attribute = if packed { " __attribute__((packed))" } else { "" };
        self.declarations += &optional(&format!("{name} {{{body} }}{attribute};\n"));
        let ty = Type::Record(Record { name, is_union, packed, members }.into());
        if !ty.has_pointers() {
            self.records.push(ty.clone());
        }
        ty
    }
}

/// Writes one kind of statement, unless what it needs is not in scope.
pub type Form = fn(&mut Generator) -> Option<String>;
