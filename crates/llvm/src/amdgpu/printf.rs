//! `printf`, in the form that ROCm's OpenCL runtime reads.
//!
//! `!llvm.printf.fmts` lists each call as `id:count:size...:format`. The call reserves a record with
//! `__printf_alloc`, and stores its id and then each argument, in whole words. A `%s` is its text.

use spiracl_ir as ir;
use spiracl_lower::{conversions, known_string};
use spiracl_source::Diagnostic;

use crate::model::{Access, CastOp, ConstantKind, Op, Predicate, Value};
use crate::opencl::Emitter;
use crate::translate::Site;

/// The runtime's parser takes these characters only as escapes.
fn escaped(format: &str) -> String {
    let escapes = [
        ('\x07', "\\a"),
        ('\x08', "\\b"),
        ('\x0c', "\\f"),
        ('\n', "\\n"),
        ('\r', "\\r"),
        ('\x0b', "\\v"),
        (':', "\\72"),
    ];
    escapes.into_iter().fold(format.into(), |text, (character, escape)| text.replace(character, escape))
}

/// What one argument puts in the record: values with their sizes.
type Parts = Vec<(Value, u32)>;

impl Emitter<'_> {
    pub(crate) fn buffered_printf(&mut self, site: Site) -> Result<Value, Diagnostic> {
        let format = self.literal(site, 0)?;
        let mut record = vec![(self.b.int(32, self.printf_formats.len() as u64 + 1), 4)];
        let mut sizes = Vec::new();
        for (index, letter) in (1..site.operands.len()).zip(conversions(&format)) {
            let parts = if letter == 's' {
                self.text_argument(site, index)?
            } else {
                self.number_argument(site, index, letter)
            };
            sizes.push(format!("{}:", parts.iter().map(|part| part.1).sum::<u32>()));
            record.extend(parts);
        }
        let entry = format!(
            "{}:{}:{}{}",
            self.printf_formats.len() + 1,
            sizes.len(),
            sizes.concat(),
            escaped(&format)
        );
        let entry = self.b.module.string_metadata(entry);
        self.printf_formats.push(self.b.module.node([entry]));

        let pointer = self.pointer_type(ir::Space::Global);
        let size = self.b.int(32, record.iter().map(|part| u64::from(part.1)).sum());
        let start = self.call_named("__printf_alloc", pointer, &[size]);
        let b = &mut self.b;
        let (null, byte, int) =
            (b.constant(pointer, ConstantKind::Null), b.ty(ir::Type::I8), b.ty(ir::Type::I32));
        let is_full = b.compare(Predicate::Eq, start, null);
        b.unless(is_full, |b| {
            let mut offset = 0;
            for (value, size) in record {
                let index = b.int(32, offset);
                let at =
                    b.push(Op::ElementPointer { source: byte, in_bounds: true }, pointer, &[start, index]);
                b.effect(Op::Store(Access::aligned(4)), &[value, at]);
                offset += u64::from(size);
            }
        });
        Ok(b.cast(CastOp::SExt, is_full, int))
    }

    fn literal(&self, site: Site, index: usize) -> Result<String, Diagnostic> {
        known_string(self.source, site.function, site.source(index))
            .ok_or_else(|| self.refusal(site.inst.loc, "a `printf` of a string that is chosen at run time"))
    }

    fn text_argument(&mut self, site: Site, index: usize) -> Result<Parts, Diagnostic> {
        let mut bytes = self.literal(site, index)?.into_bytes();
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Ok(bytes.chunks(4).map(|bytes| (self.b.int(32, word(bytes)), 4)).collect())
    }

    /// An argument that does not fill whole words has its lanes widened.
    fn number_argument(&mut self, site: Site, index: usize, letter: char) -> Parts {
        let (mut value, mut ty) = (site.operands[index], site.source_type(index));
        let size = |ty: ir::Type| ty.with_lanes(ty.lanes.next_power_of_two()).size(64);
        if ty.is_pointer() {
            value = self.pointer_to_int(value, ty);
        } else if ty.is_bool() || size(ty) % 4 != 0 {
            let (op, wide) = match ty {
                ir::Type::F16 => (CastOp::FpExt, ir::Type::F32),
                _ if ty.is_bool() || "xXuo".contains(letter) => (CastOp::ZExt, ir::Type::I32),
                _ => (CastOp::SExt, ir::Type::I32),
            };
            ty = wide.with_lanes(ty.lanes);
            let wide = self.b.ty(ty);
            value = self.b.cast(op, value, wide);
        }
        vec![(value, size(ty))]
    }
}
