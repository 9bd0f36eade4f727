//! The lvalues that are in scope: each variable, and everything that can be reached from it.

use crate::types::{Pointer, Space, Type};

/// Encloses the length of an array where an index is still to be written.
pub const HOLE: char = '@';

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    pub space: Space,
    pub writable: bool,
    /// `None` where no address may be taken: in a packed struct, or of what is not an lvalue.
    pub alignment: Option<u32>,
    /// Grows with each declaration. What is older lives at least as long.
    pub age: usize,
}

/// Elements that lie side by side.
#[derive(Clone)]
pub struct Span {
    /// An expression for the address of the first.
    pub start: String,
    pub pointer: Pointer,
    pub alignment: u32,
    pub age: usize,
}

impl Span {
    /// How many of `ty` fit, if the memory may be seen as that type.
    pub fn fits(&self, ty: &Type) -> Option<u32> {
        let count = self.pointer.element.solid_size()? * self.pointer.count / ty.solid_size()?;
        (count > 0 && ty.alignment() <= self.alignment).then_some(count)
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<Place>,
    pub spans: Vec<Span>,
}

impl Scope {
    /// The age of the next variable.
    pub fn age(&self) -> usize {
        self.places.len()
    }

    pub fn forget_since(&mut self, age: usize) {
        self.places.truncate(age);
        self.spans.retain(|span| span.age < age);
    }

    pub fn add_variable(&mut self, name: &str, ty: Type, space: Space) {
        let (writable, alignment) = (space != Space::Constant, Some(ty.alignment()));
        self.add(Place { text: name.into(), ty, space, writable, alignment, age: self.age() });
    }

    /// Adds what a pointer that never changes points at.
    pub fn add_memory(&mut self, start: &str, pointer: Pointer, alignment: u32) {
        self.add_span(Span { start: start.into(), pointer, alignment, age: self.age() });
    }

    pub fn add(&mut self, place: Place) {
        let Place { text, ty, space, writable, alignment, age } = place.clone();
        let inner = |text, ty: &Type, packed: bool| Place {
            text,
            ty: ty.clone(),
            alignment: alignment.filter(|_| !packed).map(|_| ty.alignment()),
            ..place.clone()
        };
        let span = |start, element: &Type, count| {
            // Nothing is stored through a pointer to pointers, which could outlive its target.
            let writable = writable && !element.has_pointers();
            let pointer = Pointer { space, element: element.clone(), count, writable };
            alignment.map(|alignment| Span { start, pointer, alignment, age })
        };
        if let Type::Array(element, count) = &ty {
            if !matches!(**element, Type::Array(..)) {
                self.spans.extend(span(text.clone(), element, *count));
            }
            return self.add(inner(format!("{text}[{HOLE}{count}{HOLE}]"), element, false));
        }
        self.places.push(place.clone());
        self.spans.extend(span(format!("(&{text})"), &ty, 1));
        match &ty {
            Type::Record(record) => {
                for (index, member) in record.members.iter().enumerate() {
                    self.add(inner(format!("{text}.m{index}"), member, record.packed));
                }
            }
            Type::Pointer(pointer) => {
                let alignment = pointer.element.alignment();
                self.add_span(Span { start: text, pointer: Pointer::clone(pointer), alignment, age });
            }
            _ => {}
        }
    }

    fn add_span(&mut self, span: Span) {
        let (start, Pointer { space, element, count, writable }) = (&span.start, span.pointer.clone());
        let text = if count == 1 { format!("(*{start})") } else { format!("{start}[{HOLE}{count}{HOLE}]") };
        let alignment = Some(element.alignment());
        self.add(Place { text, ty: element, space, writable, alignment, age: span.age });
        self.spans.push(span);
    }
}
