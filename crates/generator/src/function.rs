//! Functions. One is written at its first call, to suit what the caller has, and later calls may reuse it.

use std::rc::Rc;

use crate::PREFIX;
use crate::generator::{Generator, Position};
use crate::outline::{optional, statement};
use crate::types::{INT, Number, Pointer, Space, Type, UINT};

const MAX_CALL_DEPTH: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Effects {
    /// It may be called inside an expression.
    None,
    Stores,
    /// It may also hold barriers, so the whole work-group must call it.
    Barriers,
}

pub struct Function {
    name: String,
    result: Type,
    parameters: Vec<Type>,
    effects: Effects,
    call_depth: u32,
}

impl Generator {
    pub fn pure_call(&mut self, result: Number) -> Option<String> {
        self.call(&result.into(), Effects::None)
    }

    pub fn call(&mut self, result: &Type, effects: Effects) -> Option<String> {
        let suits = |function: &&Rc<Function>| {
            function.result == *result
                && function.effects == effects
                && function.call_depth > self.at.call_depth
        };
        let known: Vec<_> = self.functions.iter().filter(suits).cloned().collect();
        let function = match self.pick_any(&known) {
            Some(function) if !self.one_in(4) => function,
            _ if self.at.call_depth < MAX_CALL_DEPTH && self.budget >= 4 => self.define(result, effects),
            _ => return None,
        };
        let argument = |ty: &Type| match ty {
            Type::Number(number) => Some(self.storable(*number, 0)),
            Type::Pointer(pointer) => self.pointer(pointer, usize::MAX, 1),
            _ => self.value(ty, usize::MAX),
        };
        let arguments: Option<Vec<_>> = function.parameters.iter().map(argument).collect();
        Some(format!("{}({})", function.name, arguments?.join(", ")))
    }

    /// A call that returns one of two pointers.
    pub fn choosing_call(&mut self, ty: &Pointer, age: usize) -> Option<String> {
        let (first, second) = (self.pointer(ty, age, 0)?, self.pointer(ty, age, 0)?);
        let (name, attribute) = (self.name(&format!("{PREFIX}choose")), self.inlining());
        self.declarations += &optional(&format!(
            "{attribute}{ty}{name}(int which, {ty}a, {ty}b) {{\nif (which) return a;\nreturn b;\n}}\n"
        ));
        Some(format!("{name}({}, {first}, {second})", self.condition(0)))
    }

    fn inlining(&mut self) -> &'static str {
        self.pick(&["", "static ", "__attribute__((noinline)) ", "static __attribute__((always_inline)) "])
    }

    fn parameter_type(&mut self, effects: Effects) -> Type {
        if self.below(6) < self.features.pointers
            && let Some(pointer) = self.pointer_type()
            && (effects != Effects::None || !pointer.element.has_pointers())
        {
            return Pointer { writable: pointer.writable && effects != Effects::None, ..pointer }.into();
        }
        self.passable_type()
    }

    /// A type that can be assigned, passed and returned.
    pub fn passable_type(&mut self) -> Type {
        match self.data_type(2) {
            Type::Array(..) => INT.into(),
            ty => ty,
        }
    }

    fn define(&mut self, result: &Type, effects: Effects) -> Rc<Function> {
        let parameters: Vec<_> = (0..self.random.u32(1..=4)).map(|_| self.parameter_type(effects)).collect();
        let call_depth = self.at.call_depth + 1;
        let at = Position {
            depth: 1,
            loops: 2,
            uniform: effects == Effects::Barriers,
            call_depth,
            ..Position::default()
        };
        let caller = (std::mem::take(&mut self.scope), std::mem::replace(&mut self.at, at));
        let text = self.definition(result, &parameters);
        (self.scope, self.at) = caller;

        let (name, attribute) = (self.name(&format!("{PREFIX}f")), self.inlining());
        self.declarations += &optional(&format!("{attribute}{result} {name}{text}"));
        let function = Rc::new(Function { name, result: result.clone(), parameters, effects, call_depth });
        self.functions.push(function.clone());
        function
    }

    /// What follows a function's name.
    fn definition(&mut self, result: &Type, parameters: &[Type]) -> String {
        let declare = |ty: &Type| {
            let name = self.name("a");
            self.scope.add_variable(&name, ty.clone(), Space::Private);
            ty.declare(&name)
        };
        let parameters: Vec<_> = parameters.iter().map(declare).collect();
        self.budget -= 4;
        let variables = self.variables();
        if !self.at.uniform {
            let exit = self.result(result);
            self.at.exits.push(exit);
        }
        let count = self.random.u32(1..=4);
        self.budget += 2;
        let body = self.statements(count);
        let observed = statement(&self.observe_since(0, 3));
        format!(
            "({}) {{\nuint hash = 1;\n{variables}{body}{observed}{}\n}}\n",
            parameters.join(", "),
            self.result(result)
        )
    }

    fn result(&mut self, ty: &Type) -> String {
        let value = match ty {
            Type::Number(number) if !number.is_float() => {
                let hash = self.convert("hash", UINT, number.with_lanes(1));
                Some(format!("{} ^ ({number})({hash})", self.number(*number, 1)))
            }
            _ => self.value(ty, usize::MAX),
        };
        format!("return {};", value.expect("a result holds no pointers"))
    }
}
