//! Choosing and spelling lvalues: indices, swizzles, and views of memory as another type.

use crate::generator::{Counter, Generator};
use crate::outline::part;
use crate::place::{HOLE, Place, Span};
use crate::types::{INT, Number, Pointer, Type, UINT};

impl Generator {
    pub fn place(&mut self, suits: impl Fn(&Place) -> bool) -> Option<Place> {
        let found: Vec<_> =
            (0..self.scope.places.len()).filter(|&at| suits(&self.scope.places[at])).collect();
        self.pick_any(&found).map(|at| self.scope.places[at].clone())
    }

    pub fn span(&mut self, suits: impl Fn(&Span) -> bool) -> Option<Span> {
        let found: Vec<_> = (0..self.scope.spans.len()).filter(|&at| suits(&self.scope.spans[at])).collect();
        self.pick_any(&found).map(|at| self.scope.spans[at].clone())
    }

    /// Writes an index into each hole of `text`.
    pub fn spell(&mut self, text: &str, depth: u32) -> String {
        let fill = |(position, piece): (usize, &str)| match position % 2 {
            0 => piece.into(),
            _ => self.index(piece.parse().expect("a hole holds a length"), depth),
        };
        text.split(HOLE).enumerate().map(fill).collect()
    }

    /// An integer from 0 to `count - 1`, of any type.
    pub fn index(&mut self, count: u32, depth: u32) -> String {
        if let Some(counter) = self.pick_any(&self.at.counters.clone())
            && !self.one_in(3)
        {
            return self.counted_index(&counter, count);
        }
        if count == 1 || depth == 0 || self.one_in(2) {
            return self.below(count).to_string();
        }
        let ty = self.integer_type();
        let (value, half) = (self.number(ty, depth - 1), (count - 1) / 2);
        let index = match self.below(5) {
            // The bits that are set here fall off the top.
            4 if count > 4 => {
                let scale = self.pick(&["<< 2", "* 4u"]);
                format!(
                    "(((uint){value} & {:#x}u | 0x40000000u) {scale})",
                    0xc000_0000 | ((1u32 << ((count - 1) / 4 + 1).ilog2()) - 1)
                )
            }
            0 => format!("({value} & {})", (1 << count.ilog2()) - 1),
            1 => format!("((int){value} % {} + {half})", half + 1),
            2 => format!("clamp((int){value}, 0, {})", count - 1),
            _ => format!("((uint){value} % {count}u)"),
        };
        part("", "0", &index)
    }

    /// An index that steps with `counter`, as far as `count` allows. Some forms wrap around on their way.
    pub fn counted_index(&mut self, counter: &Counter, count: u32) -> String {
        let (name, first, last) = (&counter.name, *counter.range.start(), *counter.range.end());
        let (room, width) = (count as i32 - 1, last - first);
        if width > room || self.one_in(10) {
            let from =
                self.pick(&["(uchar)(252 + ", "(uint)(4294967293u + ", "(ushort)(-2 + ", "(uint)(3 * "]);
            return format!("({from}{name}) % {count}u)");
        }
        let step = self.random.i32(1..=(room / width.max(1)).clamp(1, 4));
        let slack = self.random.i32(0..=room - step * width);
        let (rising, falling) = (slack - step * first, slack + step * last);
        match self.below(8) {
            0 => format!("({falling} - {step} * (int){name})"),
            1 => format!("(((int){name} - {first}) * {step} + {slack})"),
            2 => format!("((long){name} * {step} + {rising})"),
            3 => format!("((uint){name} * {step}u + {}u)", rising as u32),
            4 => format!("((int)((uint){name} * {step}u + 2147483646u) - 2147483646u + {}u)", rising as u32),
            _ => format!("((int){name} * {step} + {rising})"),
        }
    }

    /// Picks `count` of `lanes` lanes. With `distinct`, it can be assigned to.
    pub fn swizzle(&mut self, lanes: u32, count: u32, distinct: bool) -> String {
        if count * 2 == lanes && self.one_in(2) {
            return self.pick(&[".lo", ".hi", ".even", ".odd"]).into();
        }
        let mut order: Vec<_> = (0..lanes).collect();
        self.random.shuffle(&mut order);
        let order: Vec<_> =
            (0..count as usize).map(|lane| if distinct { order[lane] } else { self.pick(&order) }).collect();
        if lanes <= 4 && count <= 4 && self.one_in(2) {
            let letters: String = order.iter().map(|&lane| ['x', 'y', 'z', 'w'][lane as usize]).collect();
            return format!(".{letters}");
        }
        order.iter().fold(".s".into(), |text, lane| format!("{text}{lane:x}"))
    }

    /// An lvalue of some number type: a place, some of its lanes, or memory seen as another type.
    pub fn lvalue(&mut self, writable: bool, depth: u32) -> Option<(String, Number)> {
        if self.below(14) < self.features.casts {
            let ty = self.integer_type().with_lanes(self.lanes());
            if let Some(view) = self.view(&ty.into(), writable, depth) {
                return Some((view, ty));
            }
        }
        let place = self.place(|place| place.ty.number().is_some() && (place.writable || !writable))?;
        let (text, ty) = (self.spell(&place.text, depth), place.ty.number()?);
        let lanes = self.pick(&[1, 1, 2, 3, 4, 8, 16, 16]);
        if lanes >= ty.lanes {
            return Some((text, ty));
        }
        Some((text + &self.swizzle(ty.lanes, lanes, writable), ty.with_lanes(lanes)))
    }

    /// An lvalue of type `ty`, in memory that may have been declared as another.
    pub fn view(&mut self, ty: &Type, writable: bool, depth: u32) -> Option<String> {
        let span = self.span(|span| span.fits(ty).is_some() && (span.pointer.writable || !writable))?;
        let pointer = Pointer { element: ty.clone(), ..span.pointer.clone() };
        let (start, index) = (self.spell(&span.start, depth), self.index(span.fits(ty)?, depth));
        Some(format!("(({pointer}){start})[{index}]"))
    }

    /// The last two arguments of a `vloadn` or a `vstoren` of `ty`.
    pub fn vector_address(&mut self, ty: Number, writable: bool, depth: u32) -> Option<String> {
        let (lane, casts) = (Type::from(ty.with_lanes(1)), self.features.casts > 0);
        let count = |span: &Span| match span.pointer.element == lane {
            true => span.pointer.count,
            false => span.fits(&lane).filter(|_| casts).unwrap_or(0),
        };
        let span = self.span(|span| count(span) >= ty.lanes && (span.pointer.writable || !writable))?;
        let vectors = self.random.u32(1..=count(&span) / ty.lanes);
        let (offset, skip) =
            (self.index(vectors, depth), self.index(count(&span) - vectors * ty.lanes + 1, depth));
        let pointer = Pointer { element: lane.clone(), ..span.pointer.clone() };
        Some(format!("{offset}, ({pointer}){} + {skip}", self.spell(&span.start, depth)))
    }

    /// A loop counter, or a work-item function.
    pub fn known_number(&mut self) -> (String, Number) {
        if let Some(counter) = self.pick_any(&self.at.counters.clone())
            && !self.one_in(3)
        {
            return (format!("(int){}", counter.name), INT);
        }
        let function = self.pick(&[
            "global_id",
            "global_id",
            "local_id",
            "local_id",
            "group_id",
            "local_size",
            "global_size",
            "num_groups",
            "global_offset",
        ]);
        (format!("(uint)get_{function}({})", self.pick(&[0, 0, 0, 1, 2])), UINT)
    }
}
