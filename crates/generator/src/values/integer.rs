//! Integer operators and builtins.

use crate::generator::Generator;
use crate::types::{Class, INT, Number, UINT};

impl Generator {
    pub(super) fn integer_operation(&mut self, ty: Number, depth: u32) -> String {
        let forms = [
            (8, "arithmetic"),
            (4, "bits"),
            (3, "shift"),
            (2, "division"),
            (1, "unary"),
            (2, "comparison"),
            (self.features.builtins * 2, "builtin"),
            (self.features.vectors.min(2), "reinterpretation"),
        ];
        let text = match self.weighted(&forms) {
            "arithmetic" => self.arithmetic(ty, depth),
            "bits" => {
                let (other, operator) = (self.other_operand(ty), self.pick(&["&", "|", "^", "^"]));
                format!("{} {operator} {}", self.number(ty, depth), self.number(other, depth))
            }
            "shift" => {
                let (other, operator) = (self.other_operand(ty), self.pick(&["<<", ">>"]));
                let amount =
                    if self.one_in(2) { self.below(70).to_string() } else { self.number(other, depth) };
                format!("{} {operator} {amount}", self.number(ty, depth))
            }
            "division" => {
                format!("{} {} {}", self.number(ty, depth), self.pick(&["/", "%"]), self.divisor(ty, depth))
            }
            "unary" if self.one_in(2) => format!("~{}", self.number(ty, depth)),
            "unary" => format!("as_{ty}(({0})(-{1}))", unsigned(ty), self.number(unsigned(ty), depth)),
            "comparison" if ty.lanes == 1 => self.condition(depth),
            "comparison" => format!("as_{ty}{}", self.comparison(ty, ty, depth)),
            "builtin" => self.builtin(ty, depth),
            _ => {
                let bytes = self.integer_type().bytes;
                let from = match (ty.lanes, ty.size() / bytes) {
                    (3, _) | (_, 0 | 17..) => unsigned(ty),
                    (_, lanes) => Number { bytes, lanes, ..ty },
                };
                format!("as_{ty}({})", self.number(from, depth))
            }
        };
        format!("(({ty})({text}))")
    }

    /// Scalars of different types convert to a common one, but vectors do not.
    fn other_operand(&mut self, ty: Number) -> Number {
        if ty.lanes == 1 && self.one_in(2) { self.integer_type() } else { ty }
    }

    fn arithmetic(&mut self, ty: Number, depth: u32) -> String {
        let operator = self.pick(&["+", "+", "-", "*"]);
        if ty.lanes > 1 {
            let (left, right) = (self.number(unsigned(ty), depth), self.number(unsigned(ty), depth));
            return format!("as_{ty}({left} {operator} {right})");
        }
        let (left, right) = if self.one_in(3) {
            // These become `int`, in which the result fits.
            (INT.with_bytes(self.pick(&[1, 2])), self.integer_type().with_bytes(self.pick(&[1, 2])))
        } else {
            let (left, right) = (UINT.with_bytes(ty.bytes.max(4)), self.other_operand(ty));
            (left, right.with_bytes(right.bytes.min(left.bytes)))
        };
        format!("{} {operator} {}", self.number(left, depth), self.number(right, depth))
    }

    /// Neither 0 nor -1.
    pub fn divisor(&mut self, ty: Number, depth: u32) -> String {
        if self.one_in(2) {
            return format!(
                "(({ty})({}){})",
                ty.with_lanes(1),
                self.pick(&[1, 2, 3, 4, 7, 8, 10, 64, -2, -5, -8])
            );
        }
        format!("(({} | ({ty})2) & ~({ty})1)", self.number(ty, depth))
    }

    fn builtin(&mut self, ty: Number, depth: u32) -> String {
        let call = |this: &mut Self, name: &str, ty, count| {
            let arguments: Vec<_> = (0..count).map(|_| this.number(ty, depth)).collect();
            format!("{name}({})", arguments.join(", "))
        };
        let any_sign = ty.with_class(self.pick(&[Class::Signed, Class::Unsigned]));
        match self.below(12) {
            0 => {
                let name = self.pick(&["clz", "popcount"]);
                call(self, name, ty, 1)
            }
            1 => format!("as_{ty}({})", call(self, "abs", any_sign, 1)),
            2 => format!("as_{ty}({})", call(self, "abs_diff", any_sign, 2)),
            3 => call(self, "bitselect", ty, 3),
            4 => format!("clamp({}, ({ty}){}, ({ty})100)", self.number(ty, depth), self.below(100)),
            5 if ty.bytes > 1 => {
                let half = ty.with_bytes(ty.bytes / 2);
                format!("upsample({}, {})", self.number(half, depth), self.number(unsigned(half), depth))
            }
            6 if ty.bytes == 4 => {
                let half = ty.with_bytes(2);
                format!(
                    "mul24(convert_{ty}({}), convert_{ty}({}))",
                    self.number(half, depth),
                    self.number(half, depth)
                )
            }
            _ => {
                let name =
                    self.pick(&["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"]);
                call(self, name, ty, 2)
            }
        }
    }
}

fn unsigned(ty: Number) -> Number {
    ty.with_class(Class::Unsigned)
}
