//! Pointers: addresses, offsets, casts, choices and comparisons.

use crate::generator::Generator;
use crate::outline::{part, plain};
use crate::place::Span;
use crate::types::{Pointer, Space, Type, UCHAR};

impl Generator {
    /// A type of pointer for which there is something to point at.
    pub fn pointer_type(&mut self) -> Option<Pointer> {
        let long = self.one_in(2);
        let span = self.span(|span| span.pointer.count > 1 || !long)?;
        let mut pointer = span.pointer.clone();
        if self.eighths(self.features.casts) {
            let size = self.pick(&[1, 2, 4, 4, 8, 16]);
            let element = self.solid_type(size);
            if let Some(count) = span.fits(&element).filter(|_| !matches!(element, Type::Array(..))) {
                pointer = Pointer { element, count, ..pointer };
            }
        }
        if pointer.space != Space::Constant && self.eighths(2 * self.features.generic) {
            pointer.space = Space::Generic;
        }
        pointer.count = self.random.u32(1..=pointer.count);
        pointer.writable &= !self.one_in(5);
        Some(pointer)
    }

    /// A pointer to something no younger than `age`.
    pub fn pointer(&mut self, ty: &Pointer, age: usize, depth: u32) -> Option<String> {
        let first = self.address(ty, age, depth)?;
        let Some(depth) = depth.checked_sub(1) else { return Some(first) };
        let text = match self.below(8) {
            0..=2 => format!("({} ? {first} : {})", self.condition(depth), self.pointer(ty, age, depth)?),
            3 if self.eighths(self.features.casts) => {
                let step = self.pick(&[0, 1, 4, 16]);
                let bytes = Pointer { element: UCHAR.into(), ..ty.clone() };
                match self.one_in(2) {
                    true => format!("(({ty})(({bytes})((uintptr_t){first} + {step}) - {step}))"),
                    false => format!("(({ty})(uintptr_t){first})"),
                }
            }
            4 if self.eighths(self.features.calls) => self.choosing_call(ty, age).unwrap_or(first.clone()),
            _ => return Some(first),
        };
        Some(part("", &plain(&first), &text))
    }

    fn address(&mut self, ty: &Pointer, age: usize, depth: u32) -> Option<String> {
        let casts = self.features.casts > 0;
        let count = |span: &Span| match span.pointer.element == ty.element {
            true => span.pointer.count,
            false => span.fits(&ty.element).filter(|_| casts).unwrap_or(0),
        };
        let span = self.span(|span| {
            let Pointer { space, writable, .. } = span.pointer;
            let reaches = space == ty.space || (ty.space == Space::Generic && space != Space::Constant);
            reaches && span.age <= age && (writable || !ty.writable) && count(span) >= ty.count
        })?;
        let start = self.spell(&span.start, depth);
        let start = if span.pointer.space == ty.space {
            format!("({ty}){start}")
        } else {
            format!("GENERIC({ty}, {start})")
        };
        let room = count(&span) - ty.count;
        Some(match self.below(4) {
            _ if room == 0 => format!("({start})"),
            0 => format!("({start} + {room} - {})", self.index(room + 1, depth)),
            1 => format!("(&({start} + {room})[(int){} - {room}])", self.index(room + 1, depth)),
            _ => format!("({start} + {})", self.index(room + 1, depth)),
        })
    }

    /// Any two pointers may be tested for equality, but only those into one array are ordered.
    pub(super) fn pointer_comparison(&mut self) -> Option<String> {
        if self.one_in(3) {
            let span =
                self.span(|span| span.pointer.count > 1 && !span.start.contains(crate::place::HOLE))?;
            let [left, right] =
                [(); 2].map(|()| format!("({} + {})", span.start, self.index(span.pointer.count, 1)));
            return Some(match self.one_in(2) {
                true => format!("({left} < {right})"),
                false => format!("({left} - {right} > {})", self.random.i32(-1..=1)),
            });
        }
        // A compiler may keep equal constants in one place.
        let ty = self.pointer_type().filter(|ty| ty.space != Space::Constant)?;
        let (left, right) = (self.address(&ty, usize::MAX, 1)?, self.address(&ty, usize::MAX, 1)?);
        Some(format!("({left} {} {right})", self.pick(&["==", "!="])))
    }
}
