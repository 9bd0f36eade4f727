//! Rewrites a module so that a good device runs it as the poorest one that Vulkan allows might: each float
//! quotient gets 1 or 2 ulp of further error, and on request each `Fma` becomes a multiplication and an
//! addition that must not be fused.

use anyhow::{Result, anyhow};
use rspirv::binary::{Assemble, Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, GlslStd450Op, Op};

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;

/// `rspirv`'s own loader refuses the reflection that follows the functions.
#[derive(Default)]
struct Rewriter {
    unfuse: bool,
    bound: u32,
    glsl: Option<u32>,
    float: Option<u32>,
    above_one: u32,
    instructions: Vec<Instruction>,
    exact: Vec<u32>,
}

pub fn degrade(words: &[u32], unfuse: bool) -> Result<Vec<u32>> {
    let mut rewriter = Rewriter { unfuse, ..Rewriter::default() };
    parse_words(words, &mut rewriter).map_err(|error| anyhow!("cannot parse the module: {error}"))?;
    let Rewriter { bound, mut instructions, mut exact, .. } = rewriter;
    exact.sort_unstable();
    exact.dedup();
    let decorate = |id| {
        let operands = vec![Operand::IdRef(id), Operand::Decoration(Decoration::NoContraction)];
        Instruction::new(Op::Decorate, None, None, operands)
    };
    let at = instructions.iter().position(|instruction| instruction.class.opcode == Op::Decorate);
    let at = at.expect("a kernel's buffers are decorated");
    instructions.splice(at..at, exact.into_iter().map(decorate));

    let mut result = words[..HEADER_WORDS].to_vec();
    result[BOUND] = bound;
    instructions.iter().for_each(|instruction| instruction.assemble_into(&mut result));
    Ok(result)
}

impl Rewriter {
    fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    /// Replaces `old` with `second(first(a, b), c)`.
    fn split(&mut self, old: &Instruction, [first, second]: [Op; 2], [a, b, c]: [&Operand; 3]) {
        let between = self.new_id();
        self.instructions.extend([
            Instruction::new(first, old.result_type, Some(between), vec![a.clone(), b.clone()]),
            Instruction::new(
                second,
                old.result_type,
                old.result_id,
                vec![Operand::IdRef(between), c.clone()],
            ),
        ]);
        self.exact.extend(old.result_id.into_iter().chain([between]));
    }

    fn rewrite(&mut self, old: Instruction) {
        match (old.class.opcode, &old.operands[..]) {
            (Op::ExtInstImport, [Operand::LiteralString(name)]) if name == "GLSL.std.450" => {
                self.glsl = old.result_id;
                self.instructions.push(old);
            }
            (Op::Decorate, &[Operand::IdRef(id), Operand::Decoration(Decoration::NoContraction)]) => {
                self.exact.push(id)
            }
            (Op::TypeFloat, [Operand::LiteralBit32(32)]) => {
                (self.float, self.above_one) = (old.result_id, self.new_id());
                let bits = vec![Operand::LiteralBit32(1f32.next_up().to_bits())];
                self.instructions
                    .extend([old, Instruction::new(Op::Constant, self.float, Some(self.above_one), bits)]);
            }
            (Op::ExtInst, [Operand::IdRef(set), Operand::LiteralExtInstInteger(which), a, b, c])
                if self.unfuse && Some(*set) == self.glsl && *which == GlslStd450Op::Fma as u32 =>
            {
                self.split(&old, [Op::FMul, Op::FAdd], [a, b, c]);
            }
            (Op::FDiv, [a, b]) if old.result_type == self.float => {
                self.split(&old, [Op::FDiv, Op::FMul], [a, b, &Operand::IdRef(self.above_one)]);
            }
            _ => self.instructions.push(old),
        }
    }
}

impl Consumer for Rewriter {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.bound = header.bound;
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.rewrite(instruction);
        ParseAction::Continue
    }
}
