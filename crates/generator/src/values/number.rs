//! What scalars and vectors of every class share: leaves, conversions, choices and the making of vectors.

use crate::generator::Generator;
use crate::outline::part;
use crate::types::{Class, INT, Number};

impl Generator {
    /// An expression of exactly the type `ty`, which binds as tightly as a cast.
    pub fn number(&mut self, ty: Number, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty, 0) };
        let (features, vector) = (&self.features, u32::from(ty.lanes > 1));
        let forms = [
            (4, "leaf"),
            (14, "operation"),
            (2, "conversion"),
            (2, "choice"),
            (features.vectors, "swizzle"),
            (3 * vector, "join"),
            (vector, "shuffle"),
            (2 * vector, "load"),
            (features.calls.min(1), "call"),
        ];
        let text = match self.weighted(&forms) {
            "operation" if ty.is_float() => Some(self.float_operation(ty, depth)),
            "operation" => Some(self.integer_operation(ty, depth)),
            "conversion" => {
                let from = self.scalar_type().with_lanes(ty.lanes);
                let value = self.number(from, depth);
                Some(self.convert(&value, from, ty))
            }
            "choice" => Some(self.choice(ty, depth)),
            "swizzle" => {
                let from = ty.with_lanes(self.lanes().max(2));
                Some(format!("({}){}", self.number(from, depth), self.swizzle(from.lanes, ty.lanes, false)))
            }
            "join" => Some(self.join(ty, depth)),
            "shuffle" if ty.lanes != 3 => {
                let from = ty.with_lanes(self.pick(&[2, 4]));
                let mask = self.number(ty.with_class(Class::Unsigned), 0);
                Some(format!("shuffle2({}, {}, {mask})", self.number(from, depth), self.number(from, depth)))
            }
            "load" => self.vector_address(ty, false, depth).map(|at| format!("vload{}({at})", ty.lanes)),
            "call" => self.pure_call(ty),
            _ => None,
        };
        text.map_or_else(|| self.leaf(ty, depth + 1), |text| mark(ty, &text))
    }

    fn leaf(&mut self, ty: Number, depth: u32) -> String {
        let found = match self.below(12) {
            0 | 1 => None,
            2 => Some(self.known_number()),
            3..=5 => {
                self.place(|place| place.ty == ty.into()).map(|place| (self.spell(&place.text, depth), ty))
            }
            _ => self.lvalue(false, depth),
        };
        let Some((mut text, from)) = found else { return self.literal(ty) };
        if from.lanes > 1 && from.lanes != ty.lanes {
            text = format!("({text}){}", self.swizzle(from.lanes, ty.lanes, false));
        }
        let from = from.with_lanes(if from.lanes > 1 { ty.lanes } else { 1 });
        let converted = self.convert(&text, from, ty.with_lanes(from.lanes));
        mark(ty, &if from.lanes == ty.lanes { converted } else { format!("(({ty})({converted}))") })
    }

    /// The bits of a lane, often near an edge.
    pub fn bits(&mut self, bytes: u32) -> u64 {
        let width = 8 * bytes;
        let bits = match self.below(6) {
            0 | 1 => self.random.u64(0..9),
            2 => self.random.u64(1..5).wrapping_neg(),
            3 => (1u64 << self.pick(&[7, 8, 15, 16, 31, 32, 63]).min(width - 1)) - self.random.u64(0..2),
            _ => self.random.u64(..),
        };
        bits & (u64::MAX >> (64 - width))
    }

    pub fn literal(&mut self, ty: Number) -> String {
        if ty.lanes > 1 {
            let count = self.pick(&[1, ty.lanes, ty.lanes]);
            let lanes: Vec<_> = (0..count).map(|_| self.literal(ty.with_lanes(1))).collect();
            return format!("(({ty})({}))", lanes.join(", "));
        }
        if ty.is_float() {
            return format!("({ty}){:?}f", self.quarters());
        }
        format!("({ty}){:#x}", self.bits(ty.bytes))
    }

    pub fn convert(&mut self, value: &str, from: Number, to: Number) -> String {
        let rounding = self.pick(&["", "", "", "_rte", "_rtz", "_rtp", "_rtn"]);
        match (from.is_float(), to.is_float()) {
            _ if from == to => value.into(),
            (true, false) => format!("convert_{to}_sat{rounding}({value})"),
            (false, true) if from.bytes > 2 && !self.one_in(4) => {
                format!("convert_{to}(convert_{}({value}))", INT.with_bytes(2).with_lanes(to.lanes))
            }
            (_, true) => format!("convert_{to}{rounding}({value})"),
            _ if self.below(24) < self.features.builtins => format!("convert_{to}_sat({value})"),
            _ if to.lanes == 1 => format!("({to}){value}"),
            _ => format!("convert_{to}({value})"),
        }
    }

    fn choice(&mut self, ty: Number, depth: u32) -> String {
        let (yes, no) = (self.number(ty, depth), self.number(ty, depth));
        if self.one_in(2) && ty.lanes > 1 {
            let mask = self.number(ty.with_class(Class::Signed), depth);
            return if self.one_in(2) {
                format!("({mask} ? {yes} : {no})")
            } else {
                format!("select({no}, {yes}, {mask})")
            };
        }
        format!("(({ty})({} ? {yes} : {no}))", self.condition(depth))
    }

    fn join(&mut self, ty: Number, depth: u32) -> String {
        let (mut parts, mut left) = (Vec::new(), ty.lanes);
        while left > 0 {
            let fitting: Vec<_> = [1, 1, 2, 3, 4, 8].into_iter().filter(|&lanes| lanes <= left).collect();
            let lanes = self.pick(&fitting);
            parts.push(self.number(ty.with_lanes(lanes), depth.saturating_sub(parts.len() as u32)));
            left -= lanes;
        }
        format!("(({ty})({}))", parts.join(", "))
    }

    /// An `int` that is 0 or 1.
    pub fn condition(&mut self, depth: u32) -> String {
        let (inner, features) = (depth.saturating_sub(1), &self.features);
        let forms = [
            (6, "compare"),
            (5, "bit"),
            (3 * depth.min(1), "logic"),
            (features.vectors / 2, "lanes"),
            (features.pointers / 2, "pointers"),
        ];
        let text = match self.weighted(&forms) {
            "logic" => {
                let operator = self.pick(&["&&", "||", "&& !", "|| !", "&", "^"]);
                format!("({} {operator} {})", self.condition(inner), self.condition(inner))
            }
            "lanes" => {
                let ty = self.scalar_type().with_lanes(self.lanes().max(2));
                format!("{}{}", self.pick(&["any", "all"]), self.comparison(ty, ty, inner))
            }
            "pointers" => self.pointer_comparison().unwrap_or_else(|| self.condition(inner)),
            "compare" => {
                let (left, right) = (self.scalar_type(), self.scalar_type());
                self.comparison(left, right, depth)
            }
            _ => {
                let ty = self.integer_type();
                format!("(({} & {}) != 0)", self.number(ty, depth), self.pick(&[1, 2, 3, 4, 16]))
            }
        };
        part("condition", self.pick(&["0", "1"]), &text)
    }

    pub fn comparison(&mut self, left: Number, right: Number, depth: u32) -> String {
        let operator = self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]);
        format!("({} {operator} {})", self.number(left, depth), self.number(right, depth.saturating_sub(1)))
    }
}

fn mark(ty: Number, text: &str) -> String {
    part(&ty.to_string(), &format!("(({ty})1)"), text)
}
