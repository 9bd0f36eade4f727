//! `-S`: a module as text that `spirv-as` turns back into the same words.
//!
//! `rspirv` parses, and names the opcodes and enumerants. Its own printer cannot place reflection, and spells
//! strings and floats in ways that do not assemble.

use std::collections::HashMap;

use rspirv::binary::{Consumer, Disassemble, ParseAction};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::grammar::{self, ExtInstOp, InstructionTable};
use rspirv::spirv::Op;
use spiracl::Error;

pub fn text(words: &[u32]) -> Result<String, Error> {
    let mut printer = Printer::default();
    rspirv::binary::parse_words(words, &mut printer)
        .map_err(|error| Error::new(format!("the module cannot be written as text: {error}")))?;
    Ok(printer.text)
}

#[derive(Default)]
struct Printer {
    text: String,
    /// The width of each floating-point type.
    floats: HashMap<u32, u32>,
    imports: HashMap<u32, &'static InstructionTable<ExtInstOp>>,
}

impl Consumer for Printer {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        let (major, minor) = header.version();
        self.text += &format!("; SPIR-V\n; Version: {major}.{minor}\n; Bound: {}\n", header.bound);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        match (instruction.class.opcode, instruction.result_id, &instruction.operands[..]) {
            (Op::TypeFloat, Some(id), [Operand::LiteralBit32(bits), ..]) => _ = self.floats.insert(id, *bits),
            (Op::ExtInstImport, Some(id), [Operand::LiteralString(name)]) => {
                let reflection = name.starts_with("NonSemantic.ClspvReflection.");
                let reflection =
                    reflection.then_some(&grammar::NONSEMANTIC_CLSPVREFLECTION_INSTRUCTION_TABLE);
                self.imports.extend(reflection.or(grammar::ext_inst_table(name)).map(|table| (id, table)));
            }
            (Op::Function, ..) => self.text.push('\n'),
            _ => {}
        }
        let result = instruction.result_id.map(|id| format!("%{id} =")).unwrap_or_default();
        let mut line = format!("{result:>10} Op{}", instruction.class.opname);
        line.extend(instruction.result_type.map(|id| format!(" %{id}")));
        line.extend(
            instruction.operands.iter().map(|operand| format!(" {}", self.spell(&instruction, operand))),
        );
        self.text += &(line + "\n");
        ParseAction::Continue
    }
}

impl Printer {
    fn spell(&self, instruction: &Instruction, operand: &Operand) -> String {
        let float = instruction.result_type.filter(|_| instruction.class.opcode == Op::Constant);
        match (operand, float.and_then(|ty| self.floats.get(&ty))) {
            (Operand::LiteralString(text), _) => {
                format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            (&Operand::LiteralExtInstInteger(number), _) => {
                let table = instruction.operands[0].id_ref_any().and_then(|set| self.imports.get(&set));
                let known = table.and_then(|table| table.lookup_opcode(number));
                known.map_or_else(|| number.to_string(), |known| known.opname.into())
            }
            (&Operand::LiteralBit32(bits), Some(&width)) => float_literal(bits.into(), width),
            (&Operand::LiteralBit64(bits), Some(&width)) => float_literal(bits, width),
            _ => operand.disassemble(),
        }
    }
}

/// A normal number or zero in decimal, and any other as its words.
fn float_literal(bits: u64, width: u32) -> String {
    let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    let (half_sign, half_magnitude) = (bits as u32 & 0x8000, bits as u32 & 0x7fff);
    match width {
        16 if half_magnitude == 0 || (0x400..0x7c00).contains(&half_magnitude) => {
            // The same bits read as a float are too small by the difference between the two exponent biases.
            let scale = f32::from_bits((127 + 127 - 15) << 23);
            format!("{:?}", f32::from_bits(half_sign << 16 | half_magnitude << 13) * scale)
        }
        32 if single.is_normal() || single == 0.0 => format!("{single:?}"),
        64 if double.is_normal() || double == 0.0 => format!("{double:?}"),
        64 => format!("!{:#x} !{:#x}", bits as u32, bits >> 32),
        _ => format!("!{bits:#x}"),
    }
}
