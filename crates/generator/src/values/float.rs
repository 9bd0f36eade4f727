//! Float operations whose results OpenCL fixes to the bit, on values far from overflow and underflow.

use crate::generator::Generator;
use crate::types::{INT, Number};

impl Generator {
    /// A value that a float variable may hold.
    pub fn quarters(&mut self) -> f32 {
        let most = self.pick(&[4, 12, 4000]);
        self.random.i32(-most..=most) as f32 / 4.0
    }

    /// A value that may be stored. For a float, that also rules out a negative zero.
    pub fn storable(&mut self, ty: Number, depth: u32) -> String {
        if !ty.is_float() {
            return self.number(ty, depth);
        }
        if depth > 0 {
            return Self::bounded(&self.number(ty, depth), ty);
        }
        match self.place(|place| place.ty == ty.into()) {
            Some(place) if !self.one_in(4) => self.spell(&place.text, 1),
            _ => self.literal(ty),
        }
    }

    /// Makes any float storable.
    pub fn bounded(value: &str, ty: Number) -> String {
        format!("(convert_{ty}(convert_{}_sat({value} * 4.0f) % 4093) * 0.25f)", INT.with_lanes(ty.lanes))
    }

    pub(super) fn float_operation(&mut self, ty: Number, depth: u32) -> String {
        let left = self.number(ty, depth);
        match self.below(8) {
            0 | 1 => format!("({left} * {})", self.storable(ty, 0)),
            2 => format!("{}({left})", self.pick(&["fabs", "floor", "ceil", "rint", "trunc", "round"])),
            3 => format!("{}({left}, {})", self.pick(&["fmin", "fmax"]), self.number(ty, depth)),
            4 => format!("(-{left})"),
            _ => format!("({left} {} {})", self.pick(&["+", "-"]), self.number(ty, depth)),
        }
    }
}
