//! Writes random programs that end and have one meaning, as text, so that nothing in them is folded.

use fastrand::Rng;
use spiracl_ir::Type;
use std::fmt::Write;

const SCALARS: [Type; 6] = [Type::I32, Type::I32, Type::I8, Type::I16, Type::I64, Type::I32];
/// The bytes behind every pointer.
const OBJECT: u32 = 32;
const LABELS: u32 = 5;

#[derive(Clone, Copy)]
pub struct Shape {
    pub gotos: bool,
    /// Whether memory is accessed at every type, or only at those that legalising leaves.
    pub any_access: bool,
}

struct Target {
    label: String,
    results: Vec<Type>,
    /// For a loop: its next count, and the types of its other parameters.
    repeat: Option<(String, Vec<Type>)>,
}

struct Generator {
    rng: Rng,
    shape: Shape,
    text: String,
    names: usize,
    values: Vec<(String, Type)>,
    /// Each with its type, and the one type that it is accessed at if it has one.
    pointers: Vec<(String, &'static str, Option<Type>)>,
    /// Loop counters, which stay below 4.
    counters: Vec<String>,
    targets: Vec<Target>,
    /// The parameter and result of each function so far. The last is being written.
    signatures: Vec<(Type, Type)>,
    labels_left: Vec<u32>,
}

pub fn program(seed: u64, shape: Shape) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        shape,
        text: "module 32\nkernel \"k\" 2 \"\"\n".into(),
        names: 0,
        values: Vec::new(),
        pointers: Vec::new(),
        counters: Vec::new(),
        targets: Vec::new(),
        signatures: Vec::new(),
        labels_left: Vec::new(),
    };
    for is_kernel in [false, false, true] {
        generator.function(is_kernel);
    }
    generator.text
}

impl Generator {
    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.text, "{}", text.as_ref()).unwrap();
    }

    fn define(&mut self, ty: impl ToString, operation: impl AsRef<str>) -> String {
        self.names += 1;
        self.line(format!("%{}:{} = {}", self.names, ty.to_string(), operation.as_ref()));
        format!("%{}", self.names)
    }

    /// Defines a value that later code may use.
    fn offer(&mut self, ty: Type, operation: impl AsRef<str>) -> String {
        let name = self.define(ty, operation);
        self.values.push((name.clone(), ty));
        name
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn ty(&mut self) -> Type {
        let lanes = self.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 8, 16]);
        self.pick(&SCALARS).with_lanes(lanes)
    }

    fn access_type(&mut self) -> Type {
        loop {
            let ty = self.ty();
            if ty.size(32) <= OBJECT && (self.shape.any_access || ty.lanes <= 4 && ty.lane_bits() >= 32) {
                return ty;
            }
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        let lane = |it: &mut Self| {
            let any = it.rng.i64(..);
            it.pick(&[0, 1, -1, 2, 3, 4, 8, 255, 256, 0xffff, 0xffff_ffff, ty.sign_bit() as i64, any])
                .to_string()
        };
        let count = self.pick(&[1, 1, ty.lanes]);
        format!("{}:{ty}", (0..count).map(|_| lane(self)).collect::<Vec<_>>().join(","))
    }

    fn value(&mut self, ty: Type, depth: u32) -> String {
        let known: Vec<_> = self.values.iter().filter(|it| it.1 == ty).map(|it| it.0.clone()).collect();
        if depth == 0 || self.rng.u8(..5) == 0 {
            return if known.is_empty() || self.rng.u8(..4) == 0 {
                self.constant(ty)
            } else {
                self.pick(&known)
            };
        }
        let operation =
            if ty.is_bool() { self.condition(ty, depth - 1) } else { self.arithmetic(ty, depth - 1) };
        self.offer(ty, operation)
    }

    fn condition(&mut self, ty: Type, depth: u32) -> String {
        let operand = self.pick(&SCALARS).with_lanes(ty.lanes);
        let (op, operand) = match self.rng.u8(..8) {
            0 => return format!("Not {}", self.value(ty, depth)),
            1 => return format!("Select {}", self.list(&[ty; 3], depth)),
            2 => (self.pick(&["And", "Or", "Xor", "Eq", "Ne"]), ty),
            _ => (self.pick(&["Eq", "Ne", "ULt", "ULe", "SLt", "SLe"]), operand),
        };
        format!("{op} {}", self.list(&[operand; 2], depth + 1))
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> String {
        let other = self.pick(&SCALARS).with_lanes(ty.lanes);
        match self.rng.u8(..16) {
            0..3 if other.lane_bits() > ty.lane_bits() => format!("Trunc {}", self.value(other, depth + 1)),
            0..4 => {
                let from = if other.lane_bits() < ty.lane_bits() { other } else { ty.as_bool() };
                format!("{} {}", self.pick(&["ZExt", "SExt"]), self.value(from, depth))
            }
            4 => {
                let condition = self.pick(&[Type::BOOL, ty.as_bool()]);
                format!("Select {}", self.list(&[condition, ty, ty], depth))
            }
            5 if ty.is_vector() => {
                format!("Construct {}", self.list(&vec![ty.element(); ty.lanes.into()], depth.min(1)))
            }
            5 => {
                let vector = ty.with_lanes(self.pick(&[2, 4, 8]));
                format!("Extract {} {}", self.rng.u8(..vector.lanes), self.value(vector, depth))
            }
            6 => {
                let lanes = ty.size(32) * 8 / other.lane_bits();
                let from = if lanes.is_power_of_two() && lanes <= 16 && ty.lanes != 3 {
                    other.with_lanes(lanes as u8)
                } else {
                    ty
                };
                format!("Bitcast {}", self.value(from, depth))
            }
            7 | 8 => {
                let (left, any) = (self.value(ty, depth), self.value(ty, 0));
                let masked = self.define(ty, format!("And {any} {}:{ty}", ty.lane_bits() - 1));
                let constant = format!("{}:{ty}", self.rng.u32(..ty.lane_bits()));
                let count = self.pick(&[masked, constant.clone(), constant, format!("4:{ty}")]);
                format!("{} {left} {count}", self.pick(&["Shl", "LShr", "AShr"]))
            }
            9 => {
                let divisor = self.pick(&[1, 2, 3, 8, 10, -2, -7]);
                format!(
                    "{} {} {divisor}:{ty}",
                    self.pick(&["UDiv", "SDiv", "URem", "SRem"]),
                    self.value(ty, depth)
                )
            }
            10 => format!("Not {}", self.value(ty, depth)),
            _ => format!(
                "{} {}",
                self.pick(&["Add", "Add", "Sub", "Mul", "And", "Or", "Xor"]),
                self.list(&[ty; 2], depth)
            ),
        }
    }

    fn list(&mut self, types: &[Type], depth: u32) -> String {
        types.iter().map(|&ty| self.value(ty, depth)).collect::<Vec<_>>().join(" ")
    }

    /// An address with `size` bytes behind it, in the object that `base` points to.
    fn address(&mut self, base: &str, space: &str, size: u32) -> String {
        let step = self.pick(&[if self.shape.any_access { 1 } else { 4 }, 4, 4, 8]);
        let places = (OBJECT - size) / step + 1;
        let index = match self.rng.u8(..40) {
            0 if places >= 4 => {
                let any = self.value(Type::I32, 1);
                self.define(Type::I32, format!("And {any} 3:i32"))
            }
            1..12 if places >= 4 && !self.counters.is_empty() => self.pick(&self.counters.clone()),
            _ => format!("{}:i32", self.rng.u32(..places)),
        };
        self.define(space, format!("PtrAdd {step} {base} {index}"))
    }

    fn access(&mut self) -> (String, Type) {
        let (base, space, whole) = self.pick(&self.pointers.clone());
        let ty = whole.unwrap_or_else(|| self.access_type());
        (if whole.is_some() { base } else { self.address(&base, space, ty.size(32)) }, ty)
    }

    fn variable(&mut self) {
        let (name, ty) = (self.define("private*", format!("Var {OBJECT} align 8")), self.access_type());
        let whole = (self.rng.bool() || !self.shape.any_access && self.rng.bool()).then_some(ty);
        let first = self.value(ty, 1);
        self.line(match whole {
            Some(_) => format!("Store align 1 {name} {first}"),
            None => format!("Zero {OBJECT} align 1 {name}"),
        });
        self.pointers.push((name, "private*", whole));
    }

    fn function(&mut self, is_kernel: bool) {
        let (param, result) = if is_kernel { (Type::I32, Type::VOID) } else { (self.ty(), self.ty()) };
        let second = if is_kernel { "global*" } else { "private*" };
        let attributes =
            [self.pick(&["", "", "noinline", "always_inline"]), if self.shape.gotos { "gotos" } else { "" }];
        self.line(format!("function \"f\" global* {second} {param} -> {result} {}", attributes.join(" ")));
        self.pointers = vec![
            (self.define("global*", "Argument 0"), "global*", None),
            (self.define(second, "Argument 1"), second, None),
        ];
        self.values.clear();
        self.offer(param, "Argument 2");
        self.signatures.push((param, result));
        if self.shape.gotos {
            self.line("%fuel:private* = Var 4 align 4\nStore align 4 %fuel 12:i32");
            self.labels_left = (0..LABELS).collect();
        }
        (0..3).for_each(|_| self.variable());
        self.statements(if is_kernel { 10 } else { 4 }, 4);
        while let Some(label) = self.labels_left.pop() {
            self.label(label);
        }
        self.finish();
    }

    /// Returns, having mixed some of memory into the buffer.
    fn finish(&mut self) {
        for offset in [32, 64] {
            let (address, ty) = self.access();
            let value = self.define(ty, format!("Load align 1 {address}"));
            let out = self.define("global*", format!("PtrAdd 1 {} {offset}:i32", self.pointers[0].0));
            self.line(format!("Store align 1 {out} {value}"));
        }
        let result = self.signatures[self.signatures.len() - 1].1;
        let value = if result == Type::VOID { String::new() } else { self.value(result, 2) };
        self.line(format!("Return {value}"));
    }

    /// A goto skips definitions, so only the arguments and the first variables are used after a label.
    fn label(&mut self, number: u32) {
        self.line(format!("Label {number}"));
        self.values.truncate(1);
    }

    fn statements(&mut self, most: usize, depth: u32) {
        for _ in 0..self.rng.usize(most / 3..=most) {
            match self.rng.u8(..if depth == 0 { 14 } else { 20 }) {
                0..4 => {
                    let (address, ty) = self.access();
                    self.offer(ty, format!("Load align 1 {address}"));
                }
                4..9 => {
                    let (address, ty) = self.access();
                    let value = self.value(ty, 3);
                    self.line(format!("Store align 1 {address} {value}"));
                }
                9 => self.copy(),
                10 => self.call(),
                11..14 if self.shape.gotos => self.goto(),
                11 => self.variable(),
                12 => self.pointer_through_memory(),
                13 => self.store_floats(),
                _ => self.construct(depth - 1),
            }
        }
    }

    /// Adds another name for the start of an object, by way of two temporaries.
    fn pointer_through_memory(&mut self) {
        let (pointer, space, whole) = self.pick(&self.pointers.clone());
        let [first, second] = [(); 2].map(|()| self.define("private*", "Var 4 align 4"));
        self.line(format!("Store align 4 {first} {pointer}\nCopy 4 align 4 {second} {first}"));
        let loaded = self.define(space, format!("Load align 4 {second}"));
        self.pointers.push((loaded, space, whole.or(Some(Type::I32))));
    }

    fn store_floats(&mut self) {
        let (address, ty) = self.access();
        let floats = [Type::F16, Type::F32, Type::F64].map(|float| float.with_lanes(ty.lanes));
        if let Some(float) = floats.into_iter().find(|float| float.as_int() == ty) {
            let bits = self.value(ty, 2);
            let value = self.define(float, format!("Bitcast {bits}"));
            let negated = self.define(float, format!("FNeg {value}"));
            self.line(format!("Store align 1 {address} {negated}"));
        }
    }

    fn copy(&mut self) {
        let ((to, to_space, a), (from, from_space, b)) =
            (self.pick(&self.pointers.clone()), self.pick(&self.pointers.clone()));
        if a.or(b).is_none() && to != from && [to_space, from_space] != ["global*"; 2] {
            let size = if self.shape.any_access {
                self.rng.u32(1..=OBJECT)
            } else {
                4 * self.rng.u32(1..=OBJECT / 4)
            };
            let (to, from) = (self.address(&to, to_space, size), self.address(&from, from_space, size));
            self.line(format!("Copy {size} align 1 {to} {from}"));
        }
    }

    fn call(&mut self) {
        let (pointer, space, whole) = self.pick(&self.pointers.clone());
        if self.signatures.len() > 1 && space == "private*" && whole.is_none() {
            let callee = self.rng.usize(..self.signatures.len() - 1);
            let (param, result) = self.signatures[callee];
            let argument = self.value(param, 2);
            self.offer(result, format!("Call {callee} {} {pointer} {argument}", self.pointers[0].0));
        }
    }

    fn goto(&mut self) {
        if self.rng.bool() && !self.labels_left.is_empty() {
            let index = self.rng.usize(..self.labels_left.len());
            let label = self.labels_left.swap_remove(index);
            return self.label(label);
        }
        let condition = self.value(Type::BOOL, 2);
        let taken = self.burn_fuel(&condition);
        let (label, target) = (self.define("void", format!("If {taken}")), self.rng.u32(..LABELS));
        self.line(format!("Goto {target}\nElse\nExit {label}\nEnd"));
    }

    /// `condition`, a limited number of times.
    fn burn_fuel(&mut self, condition: &str) -> String {
        let fuel = self.define(Type::I32, "Load align 4 %fuel");
        let less = self.define(Type::I32, format!("Sub {fuel} 1:i32"));
        self.line(format!("Store align 4 %fuel {less}"));
        let has_fuel = self.define(Type::BOOL, format!("SLt 0:i32 {fuel}"));
        self.define(Type::BOOL, format!("And {has_fuel} {condition}"))
    }

    fn construct(&mut self, depth: u32) {
        let results: Vec<Type> = (0..self.rng.u8(..3)).map(|_| self.ty()).collect();
        let kind = self.pick(&["If", "If", "Block", "Switch", "Loop"]);
        let operands = match kind {
            "If" => self.value(Type::BOOL, 2),
            "Switch" => {
                let any = self.value(Type::I8, 2);
                self.define(Type::I8, format!("And {any} 3:i8"))
            }
            "Loop" if self.shape.gotos => self.list(&results, 1),
            "Loop" => format!("{} {} 0:i32", self.pick(&["", "", "Fully"]), self.list(&results, 1)),
            _ => String::new(),
        };
        let label = self.define("void", format!("{kind} {operands}"));
        self.targets.push(Target { label, results: results.clone(), repeat: None });
        let markers = match kind {
            "If" => &["", "Else"][..],
            "Switch" => &["Case 0:i8", "Case 1:i8 3:i8", "Case"],
            _ => &[""],
        };
        for (index, marker) in markers.iter().enumerate() {
            self.line(marker);
            let outside =
                (self.values.clone(), self.pointers.len(), self.counters.len(), self.labels_left.len());
            if kind == "Loop" {
                self.loop_head(&results);
            }
            self.statements(3, depth);
            self.jump(index == 0 && kind != "Loop");
            self.values = outside.0;
            if outside.3 != self.labels_left.len() {
                self.values.truncate(1);
            }
            self.pointers.truncate(outside.1);
            self.counters.truncate(outside.2);
        }
        self.targets.pop();
        self.line("End");
        results.into_iter().for_each(|ty| drop(self.offer(ty, "Result")));
    }

    fn loop_head(&mut self, params: &[Type]) {
        if self.shape.gotos {
            self.values.truncate(1);
        }
        params.iter().for_each(|&ty| drop(self.offer(ty, "Param")));
        let (goes_on, next) = if self.shape.gotos {
            (self.burn_fuel("1:bool"), String::new())
        } else {
            let count = self.offer(Type::I32, "Param");
            let bound = self.rng.u32(..=4);
            self.counters.push(count.clone());
            (
                self.define(Type::BOOL, format!("SLt {count} {bound}:i32")),
                self.define(Type::I32, format!("Add {count} 1:i32")),
            )
        };
        let (results, test) = (self.list(params, 0), self.define("void", format!("If {goes_on}")));
        let target = self.targets.last_mut().unwrap();
        target.repeat = Some((next, params.to_vec()));
        let text = format!("Exit {test}\nElse\nExit {} {results}\nEnd", target.label);
        self.line(text);
    }

    fn jump(&mut self, stays_near: bool) {
        let is_near = stays_near || self.rng.u8(..3) > 0;
        if !is_near && self.rng.u8(..8) == 0 {
            return self.finish();
        }
        let index = if is_near { self.targets.len() - 1 } else { self.rng.usize(..self.targets.len()) };
        let Target { label, results, repeat } = &self.targets[index];
        let (text, types, last) = match repeat.clone().filter(|_| self.rng.u8(..5) > 0) {
            Some((next, params)) => (format!("Continue {label}"), params, next),
            None => (format!("Exit {label}"), results.clone(), String::new()),
        };
        let values = self.list(&types, 2);
        self.line(format!("{text} {values} {last}"));
    }
}
