//! `printf`, in clspv's buffer format.
//!
//! Word 0 of the buffer counts the words written after it. A call reserves its record with one atomic
//! addition, then writes the id of its format and each argument, padded to whole words. A `%s` argument
//! is the id of another format, whose text is the string.

use rustc_hash::FxHashMap;
use spiracl_builtins::{Atomic, Scalar};
use spiracl_ir::BinaryOp::{Or, Shl};
use spiracl_ir::{
    Access, CastOp, Compare, ConstantKind, Function, GlobalId, GlobalKind, Module, Op, PrintfFormat, Space,
    Type, Value,
};

use crate::atomics::Object;
use crate::site::{Site, variable};
use crate::synchronize::{GLOBAL_FENCE, Order, Ordering};

#[derive(Default)]
pub(crate) struct Tables {
    buffer: Option<GlobalId>,
    ids: FxHashMap<(String, Vec<u32>), u32>,
}

/// The conversion letter of each specification that takes an argument.
pub fn conversions(format: &str) -> Vec<char> {
    let mut letters = Vec::new();
    let mut characters = format.chars();
    while characters.any(|c| c == '%') {
        letters
            .extend(characters.find(|&c| "%diouxXfFeEgGaAcsp".contains(c)).filter(|&letter| letter != '%'));
    }
    letters
}

fn is_printable(ty: Type) -> bool {
    ty.is_int() || ty.is_float() || ty.is_bool() || ty.is_pointer()
}

fn string_at(module: &Module, id: GlobalId, offset: usize) -> Option<String> {
    let global = &module[id];
    let bytes = global.bytes.get(offset..).unwrap_or_default().split(|&byte| byte == 0).next()?;
    (global.space == Space::Constant).then(|| String::from_utf8_lossy(bytes).into_owned())
}

/// The text that a pointer is known to point to.
pub fn known_string(module: &Module, function: &Function, mut pointer: Value) -> Option<String> {
    let mut offset = 0i64;
    while let Some((op, operands)) = function.definition(pointer) {
        match op {
            Op::PtrAdd { stride } => {
                offset = offset.checked_add(function.signed(operands[1])?.checked_mul(stride.into())?)?
            }
            Op::Alias | Op::Cast(CastOp::SpaceCast) => {}
            _ => return None,
        }
        pointer = operands[0];
    }
    let &ConstantKind::Global(id) = function.constant(pointer)? else { return None };
    string_at(module, id, offset.try_into().ok()?)
}

impl Site<'_, '_> {
    pub fn printf(&mut self, args: &[Value]) -> Value {
        if !self.options.interface.printf {
            return self.b.u32(0);
        }
        let format = known_string(self.cx.module, self.b, args[0]);
        let letters = format.as_deref().map(conversions);
        if let (Some(format), Some([])) = (&format, letters.as_deref()) {
            // clvk drops the rest of the buffer after a format with no conversion.
            let record = [self.format_id("%s", &[4]), self.format_id(&format.replace("%%", "%"), &[])];
            return self.write_record(&record);
        }
        let wanted = letters.as_ref().map_or(args.len() - 1, Vec::len);
        let (mut record, mut sizes) = (vec![Value::NONE], Vec::new());
        for index in 0..wanted {
            // C leaves a missing or unsuitable argument undefined, but the host must find a whole record.
            let arg = args.get(index + 1).copied().filter(|&arg| is_printable(self.b.ty(arg)));
            let arg = arg.unwrap_or_else(|| self.b.u32(0));
            let is_constant = self.b.ty(arg).space() == Some(Space::Constant);
            let start = record.len();
            if letters.as_ref().map_or(is_constant, |letters| letters[index] == 's') {
                record.push(self.string_id(arg, &[]));
            } else {
                self.append_words(arg, &mut record);
            }
            sizes.push((record.len() - start) as u32 * 4);
        }
        record[0] = self.string_id(args[0], &sizes);
        self.write_record(&record)
    }

    fn format_id(&mut self, format: &str, sizes: &[u32]) -> Value {
        let formats = &mut self.cx.module.printf_formats;
        let id = *self.cx.printf.ids.entry((format.into(), sizes.into())).or_insert_with(|| {
            formats.push(PrintfFormat { format: format.into(), argument_sizes: sizes.into() });
            formats.len() as u32 - 1
        });
        self.b.u32(id)
    }

    /// The id of the string at `pointer`. One that is chosen at run time is found by its address.
    fn string_id(&mut self, pointer: Value, sizes: &[u32]) -> Value {
        if let Some(text) = known_string(self.cx.module, self.b, pointer) {
            return self.format_id(&text, sizes);
        }
        let mut id = self.format_id("", sizes);
        if self.b.ty(pointer).space() != Some(Space::Constant) {
            return id;
        }
        for global in (0..self.cx.module.globals.len() as u32).map(GlobalId) {
            let is_whole = |text: &String| text.len() + 1 == self.cx.module[global].size as usize;
            if let Some(text) = string_at(self.cx.module, global, 0).filter(is_whole) {
                let address = self.b.global(global, Space::Constant);
                let (matches, candidate) =
                    (self.b.compare(Compare::Eq, pointer, address), self.format_id(&text, sizes));
                id = self.b.select(matches, candidate, id);
            }
        }
        id
    }

    fn append_words(&mut self, mut value: Value, words: &mut Vec<Value>) {
        let ty = self.b.ty(value);
        if ty.is_pointer() {
            value = self.b.cast(CastOp::PtrToInt, value, self.cx.module.size_type());
        } else if ty == Type::F16 {
            value = self.b.cast(CastOp::FloatToFloat, value, Type::F32);
        } else if ty.is_bool() {
            value = self.resized(value, 32, false);
        }
        let (bits, lanes) = (self.b.ty(value).lane_bits(), self.b.lanes(value));
        if bits == 64 {
            for lane in lanes {
                let pair = self.b.bitcast(lane, Type::I32.with_lanes(2));
                words.extend(self.b.lanes(pair));
            }
            return;
        }
        for group in lanes.chunks(32 / bits as usize) {
            let mut word = self.b.u32(0);
            for (index, &lane) in (0..).zip(group) {
                let lane = self.bits_of(lane);
                let lane = self.resized(lane, 32, false);
                let placed = self.b.binary_with(Shl, lane, index * i64::from(bits));
                word = self.b.binary(Or, word, placed);
            }
            words.push(word);
        }
    }

    /// Gives 0, or -1 if the buffer is full.
    fn write_record(&mut self, record: &[Value]) -> Value {
        let (module, size) = (&mut *self.cx.module, self.options.interface.printf_buffer_size);
        let buffer = *self.cx.printf.buffer.get_or_insert_with(|| {
            module.add_global(variable("printf_buffer", Space::Global, size, 4, GlobalKind::PrintfBuffer))
        });
        let pointer = self.b.global(buffer, Space::Global);
        let ordering = Ordering { order: Order::Relaxed, memories: GLOBAL_FENCE, across_device: true };
        let length = self.b.u32(record.len() as u32);
        let start = self.atomic(Atomic::Add, Object { pointer, scalar: Scalar::UInt, ordering }, &[length]);
        let address = self.b.ptr_add(pointer, start, 4);

        // A record that is cut off still gets its id, from which the host can tell that it is.
        let mut fits = Value::NONE;
        for (first, words) in [(0, &record[..1]), (1, &record[1..])] {
            let starts_that_fit = (size / 4).saturating_sub((first + words.len()) as u32);
            fits = self.b.compare_with(Compare::ULt, start, starts_that_fit.into());
            self.b.begin_if(fits);
            for (index, &word) in (first as i64 + 1..).zip(words) {
                let slot = self.b.ptr_offset(address, index * 4);
                self.b.store(slot, word, Access::aligned(4));
            }
            self.b.end();
        }
        self.select_ints(fits, Type::I32, 0, -1)
    }
}
