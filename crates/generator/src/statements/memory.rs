//! The patterns of memory access that optimisers look for, on memory that may overlap.

use crate::generator::Generator;
use crate::outline::statement;
use crate::place::{HOLE, Place, Span};
use crate::types::{Class, Number, Space};

impl Generator {
    /// An element of an array of numbers, most often in a buffer.
    fn element(&mut self, writable: bool) -> Option<(Place, Number)> {
        let global = self.at.call_depth == 0 && !self.one_in(4);
        let place = self.place(|place| {
            let indexed = place.text.contains(HOLE) && place.ty.number().is_some();
            indexed && (place.writable || !writable) && (place.space == Space::Global || !global)
        })?;
        let ty = place.ty.number()?;
        Some((place, ty))
    }

    /// `value`, in a form that can be stored as a `to`.
    fn fitted(&mut self, value: &str, from: Number, to: Number) -> String {
        let first = if from.lanes == 1 { value.into() } else { format!("({value}).s0") };
        let converted = match from.lanes == to.lanes {
            true => self.convert(value, from, to),
            false => format!("(({to})({}))", self.convert(&first, from.with_lanes(1), to.with_lanes(1))),
        };
        if to.is_float() && from != to { Self::bounded(&converted, to) } else { converted }
    }

    /// A tight loop in which some addresses step and others stay.
    pub(super) fn stream(&mut self) -> Option<String> {
        let (header, counter) = self.loop_header(Self::any_length);
        let mut body = String::new();
        for _ in 0..self.random.u32(1..=3) {
            let ((target, to), (source, from)) = (self.element(true)?, self.element(false)?);
            let [target, source] = [target, source].map(|place| {
                self.nested(|this| {
                    if !this.one_in(3) {
                        this.at.counters.push(counter.clone());
                    }
                    this.spell(&place.text, 1)
                })
            });
            let value = self.fitted(&source, from, to);
            body += &statement(&match to.class {
                _ if self.one_in(4) => format!("{target} = {value};\n"),
                Class::Unsigned => format!("{target} += {value};\n"),
                Class::Signed => format!("{target} ^= ~{value};\n"),
                Class::Float => {
                    format!("{target} = {};\n", Self::bounded(&format!("({target} + {value})"), to))
                }
            });
        }
        Some(format!("{}{header} {{\n{body}}}\n", self.unroll_hint()))
    }

    fn long_span(&mut self, length: u32, writable: bool) -> Option<(Span, Number)> {
        let span = self.span(|Span { pointer, start, .. }| {
            let steady = !start.contains(HOLE) && pointer.element.number().is_some();
            steady && pointer.count >= length && (pointer.writable || !writable)
        })?;
        let ty = span.pointer.element.number()?;
        Some((span, ty))
    }

    /// Loads of neighbouring elements and stores to others, in a mixed order.
    pub(super) fn run(&mut self) -> Option<String> {
        let length = self.pick(&[2, 2, 3, 4, 4, 8]);
        let ((source, from), (target, to)) = (self.long_span(length, false)?, self.long_span(length, true)?);
        let name = self.name("k");
        let [read, write] = [&source, &target].map(|span| {
            let room = span.pointer.count - length;
            match self.one_in(2) {
                true => format!("{length} * {}", self.index(room / length + 1, 2)),
                false => self.index(room + 1, 2),
            }
        });
        let mut order: Vec<_> = (0..length).collect();
        if self.one_in(3) {
            self.random.shuffle(&mut order);
        }
        let (mut text, mut stores) =
            (format!("{{\nint {name}r = {read}, {name}w = {write};\n"), String::new());
        let interleaved = self.one_in(3);
        for (position, lane) in order.into_iter().enumerate() {
            text += &format!("{from} {name}_{lane} = {}[{name}r + {lane}];\n", source.start);
            let value = self.fitted(&format!("{name}_{lane}"), from, to);
            let at = if self.one_in(8) { self.below(length) as usize } else { position };
            stores += &statement(&format!("{}[{name}w + {at}] = {value};\n", target.start));
            for list in [&mut text, &mut stores] {
                if self.one_in(4 * length) {
                    *list += &self.simple_statement();
                }
            }
            if interleaved && self.one_in(2) {
                text += &std::mem::take(&mut stores);
            }
        }
        Some(text + &stores + "}\n")
    }

    pub(super) fn vector_store(&mut self) -> Option<String> {
        let ty = self.scalar_type().with_lanes(self.lanes().max(2));
        let address = self.vector_address(ty, true, 1)?;
        Some(format!("vstore{}({}, {address});\n", ty.lanes, self.storable(ty, 2)))
    }
}
