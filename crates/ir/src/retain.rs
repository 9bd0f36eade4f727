//! Drops instructions from a function in place, which is several times cheaper than a rebuild.

use crate::{Function, Op, Value};

impl Function {
    /// Keeps the instructions for which `keep` holds, and the constants that they use. `keep` may
    /// replace an operand by a value that is visible there, or by `Value::NONE` to drop it.
    /// Parameters and results that remain are numbered afresh.
    pub fn retain(&mut self, mut keep: impl FnMut(Value, Op, &mut [Value]) -> bool) {
        let mut moved = vec![Value::NONE; self.insts.len()];
        let mut is_used = vec![false; self.constants.len()];
        let (mut inst_count, mut operand_count, mut position) = (0, 0, 0);
        for index in 0..self.insts.len() {
            let mut inst = self.insts[index];
            let range = inst.first_operand as usize..(inst.first_operand + inst.operand_count) as usize;
            if !keep(Value::inst(index), inst.op, &mut self.operands[range.clone()]) {
                continue;
            }
            inst.first_operand = operand_count as u32;
            for slot in range {
                self.operands[operand_count] = match self.operands[slot] {
                    Value::NONE => continue,
                    operand if operand.is_constant() => {
                        is_used[operand.index()] = true;
                        operand
                    }
                    operand => moved[operand.index()],
                };
                operand_count += 1;
            }
            inst.operand_count = operand_count as u32 - inst.first_operand;
            match &mut inst.op {
                Op::End(label) | Op::Exit(label) | Op::Continue(label) => {
                    *label = moved[label.index()];
                    position = 0;
                }
                Op::Loop(_) => position = 0,
                Op::Param(number) | Op::Result(number) => {
                    *number = position;
                    position += 1;
                }
                _ => {}
            }
            moved[index] = Value::inst(inst_count);
            self.insts[inst_count] = inst;
            inst_count += 1;
        }
        self.insts.truncate(inst_count);
        self.operands.truncate(operand_count);
        if is_used.contains(&false) {
            self.retain_constants(&is_used, moved);
        }
    }

    fn retain_constants(&mut self, is_used: &[bool], mut moved: Vec<Value>) {
        moved.clear();
        let mut count = 0;
        self.constants.retain(|_| {
            let is_used = is_used[moved.len()];
            moved.push(Value::constant(count));
            count += usize::from(is_used);
            is_used
        });
        for operand in self.operands.iter_mut().filter(|operand| operand.is_constant()) {
            *operand = moved[operand.index()];
        }
    }
}
