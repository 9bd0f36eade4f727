//! Expressions. None has a side effect, so the order of evaluation does not matter.

mod access;
mod float;
mod integer;
mod number;
mod pointer;

use crate::generator::Generator;
use crate::types::Type;

impl Generator {
    /// A value to store in something of this `age`. `None` if no pointer of the type can be had.
    pub fn value(&mut self, ty: &Type, age: usize) -> Option<String> {
        match ty {
            Type::Number(number) => {
                let depth = self.random.u32(0..=3);
                Some(self.storable(*number, depth))
            }
            Type::Pointer(pointer) => self.pointer(pointer, age, 2),
            _ => {
                let copy = |this: &mut Self| {
                    let place = this.place(|place| place.ty == *ty && place.age <= age)?;
                    Some(this.spell(&place.text, 1))
                };
                match (self.below(5), copy(self)) {
                    (0, Some(first)) => Some(format!("({} ? {first} : {})", self.condition(1), copy(self)?)),
                    (1.., Some(only)) if !self.one_in(4) => Some(only),
                    _ => Some(format!("(({ty}){})", self.initializer(ty, age)?)),
                }
            }
        }
    }

    /// What follows `=` in a declaration. Elements at the end may be left to be zero.
    pub fn initializer(&mut self, ty: &Type, age: usize) -> Option<String> {
        self.braces(ty, &mut |this, leaf| match leaf {
            Type::Number(number) => {
                let depth = u32::from(this.one_in(4));
                Some(this.storable(*number, depth))
            }
            _ => this.value(leaf, age),
        })
    }

    pub fn constant_initializer(&mut self, ty: &Type) -> Option<String> {
        self.braces(ty, &mut |this, leaf| Some(this.literal(leaf.number()?)))
    }

    fn braces(
        &mut self,
        ty: &Type,
        leaf: &mut dyn FnMut(&mut Self, &Type) -> Option<String>,
    ) -> Option<String> {
        let mut members = match ty {
            Type::Array(element, count) => vec![&**element; *count as usize],
            Type::Record(record) if record.is_union => vec![&record.members[0]],
            Type::Record(record) => record.members.iter().collect(),
            _ => return leaf(self, ty),
        };
        if !ty.has_pointers() && self.one_in(4) {
            members.truncate(1 + self.below(members.len() as u32) as usize);
        }
        let values: Option<Vec<_>> = members.into_iter().map(|member| self.braces(member, leaf)).collect();
        Some(format!("{{ {} }}", values?.join(", ")))
    }
}
