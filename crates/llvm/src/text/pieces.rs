//! How types, constants, names and attributes are spelled.

use super::Writer;
use crate::model::{
    Attribute, ConstantId, ConstantKind, FastMath, Linkage, Metadata, MetadataId, Symbol, Type, TypeId,
    Value, Visibility,
};

pub(super) trait Piece {
    fn put(self, writer: &mut Writer);
}

macro_rules! put {
    ($writer:expr, $($piece:expr),+) => {{
        $(Piece::put($piece, $writer);)+
    }};
}
pub(super) use put;

/// Pieces between commas.
pub(super) struct List<I>(pub I);
/// The fields of a struct, and whether it is packed.
pub(super) struct Fields<I>(pub bool, pub I);
/// A value after its type.
pub(super) struct Typed<V>(pub V);
pub(super) struct Quoted<'a>(pub &'a [u8]);
/// An identifier, quoted if it must be.
pub(super) struct Name<'a>(pub &'a str);
/// An address space, left out if it is 0.
pub(super) struct Space(pub u32);
/// Bits as the number of this type.
struct Number(TypeId, u64);
/// The low digits of a number in hexadecimal.
struct Hex(u64, u32);

impl Piece for &str {
    #[inline]
    fn put(self, writer: &mut Writer) {
        writer.out.push_str(self);
    }
}

impl Piece for u64 {
    fn put(mut self, writer: &mut Writer) {
        let (mut digits, mut start) = ([0; 20], 20);
        while start == 20 || self != 0 {
            start -= 1;
            digits[start] = b'0' + (self % 10) as u8;
            self /= 10;
        }
        digits[start..].iter().for_each(|&digit| writer.out.push((digit & 0x7f).into()));
    }
}

impl Piece for u32 {
    fn put(self, writer: &mut Writer) {
        u64::from(self).put(writer);
    }
}

impl Piece for Hex {
    fn put(self, writer: &mut Writer) {
        let digit = |index: u32| char::from(b"0123456789ABCDEF"[(self.0 >> (4 * index) & 15) as usize]);
        writer.out.extend((0..self.1).rev().map(digit));
    }
}

impl<P: Piece> Piece for Option<P> {
    fn put(self, writer: &mut Writer) {
        if let Some(piece) = self {
            piece.put(writer);
        }
    }
}

impl<A: Piece, B: Piece> Piece for (A, B) {
    fn put(self, writer: &mut Writer) {
        put!(writer, self.0, self.1);
    }
}

impl<I: Iterator<Item: Piece>> Piece for List<I> {
    fn put(self, writer: &mut Writer) {
        for (index, item) in self.0.enumerate() {
            put!(writer, (index != 0).then_some(", "), item);
        }
    }
}

impl<I: Iterator<Item: Piece>> Piece for Fields<I> {
    fn put(self, writer: &mut Writer) {
        put!(writer, self.0.then_some("<"), "{ ", List(self.1), " }", self.0.then_some(">"));
    }
}

impl Piece for Quoted<'_> {
    fn put(self, writer: &mut Writer) {
        put!(writer, "\"");
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => writer.out.push(byte.into()),
                _ => put!(writer, "\\", Hex(byte.into(), 2)),
            }
        }
        put!(writer, "\"");
    }
}

impl Piece for Name<'_> {
    fn put(self, writer: &mut Writer) {
        let plain = self.0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.');
        match self.0.starts_with(|first: char| !first.is_ascii_digit()) && plain {
            true => put!(writer, self.0),
            false => put!(writer, Quoted(self.0.as_bytes())),
        }
    }
}

impl Piece for Space {
    fn put(self, writer: &mut Writer) {
        if self.0 != 0 {
            put!(writer, " addrspace(", self.0, ")");
        }
    }
}

impl Piece for TypeId {
    fn put(self, writer: &mut Writer) {
        writer.out.push_str(&writer.types[self.index()]);
    }
}

impl Piece for &Type {
    fn put(self, writer: &mut Writer) {
        match self {
            Type::Void => put!(writer, "void"),
            Type::Half => put!(writer, "half"),
            Type::Float => put!(writer, "float"),
            Type::Double => put!(writer, "double"),
            Type::Int(bits) => put!(writer, "i", *bits),
            Type::Pointer { to: None, space } => put!(writer, "ptr", Space(*space)),
            Type::Pointer { to: Some(to), space } => put!(writer, *to, Space(*space), "*"),
            Type::Vector { element, lanes } => put!(writer, "<", *lanes, " x ", *element, ">"),
            Type::Array { element, length } => put!(writer, "[", *length, " x ", *element, "]"),
            Type::Struct { name: Some(name), .. } => put!(writer, "%", Name(name)),
            Type::Struct { fields, packed, .. } => put!(writer, Fields(*packed, fields.iter().copied())),
            Type::Function { result, params, variadic } => {
                let more = variadic.then_some(if params.is_empty() { "..." } else { ", ..." });
                put!(writer, *result, " (", List(params.iter().copied()), more, ")");
            }
            Type::Target { name, types, numbers } => {
                put!(writer, "target(", Quoted(name.as_bytes()));
                types.iter().for_each(|&ty| put!(writer, ", ", ty));
                numbers.iter().for_each(|&number| put!(writer, ", ", number));
                put!(writer, ")");
            }
        }
    }
}

impl Piece for Number {
    fn put(self, writer: &mut Writer) {
        let Number(ty, bits) = self;
        match writer.module.types[ty] {
            Type::Int(1) => put!(writer, if bits == 0 { "false" } else { "true" }),
            Type::Int(width) => {
                let unused = 64u32.saturating_sub(width);
                let signed = (bits << unused) as i64 >> unused;
                put!(writer, (signed < 0).then_some("-"), signed.unsigned_abs());
            }
            Type::Half => put!(writer, "0xH", Hex(bits, 4)),
            // A float is written as the double that equals it. Converting a NaN might change its payload.
            Type::Float => {
                let wide = match f32::from_bits(bits as u32) {
                    nan if nan.is_nan() => (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29,
                    number => f64::from(number).to_bits(),
                };
                put!(writer, "0x", Hex(wide, 16));
            }
            _ => put!(writer, "0x", Hex(bits, 16)),
        }
    }
}

impl Piece for ConstantId {
    fn put(self, writer: &mut Writer) {
        let module = writer.module;
        let constant = &module.constants[self];
        let ty = &module.types[constant.ty];
        let (open, close) = if matches!(ty, Type::Vector { .. }) { ("<", ">") } else { ("[", "]") };
        match (&constant.kind, ty) {
            (ConstantKind::Null, Type::Pointer { .. }) => put!(writer, "null"),
            (ConstantKind::Null, _) => put!(writer, "zeroinitializer"),
            (ConstantKind::Undef, _) => put!(writer, "undef"),
            (ConstantKind::Poison, _) => put!(writer, "poison"),
            (ConstantKind::Bits(bits), _) => put!(writer, Number(constant.ty, *bits)),
            (ConstantKind::Bytes(bytes), _) => put!(writer, "c", Quoted(bytes)),
            (ConstantKind::Elements(all), Type::Vector { element, .. } | Type::Array { element, .. }) => {
                put!(
                    writer,
                    open,
                    List(all.iter().map(|&bits| ((*element, " "), Number(*element, bits)))),
                    close
                );
            }
            (ConstantKind::Elements(_), _) => panic!("only arrays and vectors have elements"),
            (ConstantKind::Expression(..), _) => panic!("only a module that was read has expressions"),
            (ConstantKind::Aggregate(all), Type::Struct { packed, .. }) => {
                put!(writer, Fields(*packed, all.iter().copied().map(Typed)));
            }
            (ConstantKind::Aggregate(all), _) => {
                put!(writer, open, List(all.iter().copied().map(Typed)), close)
            }
            (ConstantKind::Global(id), _) => put!(writer, "@", Name(&module.globals[id.index()].symbol.name)),
            (ConstantKind::Function(id), _) => {
                put!(writer, "@", Name(&module.functions[id.index()].symbol.name))
            }
            (ConstantKind::Cast(op, value), _) => {
                put!(writer, op.word(), " (", Typed(*value), " to ", constant.ty, ")")
            }
            (ConstantKind::ElementPointer { source, in_bounds, operands }, _) => {
                put!(writer, "getelementptr ", in_bounds.then_some("inbounds "), "(", *source, ", ");
                put!(writer, List(operands.iter().copied().map(Typed)), ")");
            }
        }
    }
}

impl Piece for Value {
    fn put(self, writer: &mut Writer) {
        match self {
            Value::Argument(index) => put!(writer, "%", index),
            Value::Inst(index) => put!(writer, "%", writer.numbers[index as usize]),
            Value::Constant(id) => put!(writer, id),
            Value::Block(index) => put!(writer, "%b", index),
        }
    }
}

impl<V: Into<Value>> Piece for Typed<V> {
    fn put(self, writer: &mut Writer) {
        match (self.0.into(), writer.function) {
            (Value::Constant(id), _) => put!(writer, writer.module.constants[id].ty, " ", id),
            (block @ Value::Block(_), _) => put!(writer, "label ", block),
            (value, function) => {
                put!(writer, function.map(|function| writer.module.type_of(function, value)), " ", value);
            }
        }
    }
}

impl Piece for MetadataId {
    fn put(self, writer: &mut Writer) {
        match &writer.module.metadata[self] {
            Metadata::String(text) => put!(writer, "!", Quoted(text)),
            Metadata::Constant(id) => put!(writer, Typed(*id)),
            Metadata::Node { .. } => put!(writer, "!", writer.nodes[self.index()]),
        }
    }
}

/// The linkage and the visibility, each after a space.
impl Piece for &Symbol {
    fn put(self, writer: &mut Writer) {
        let linkage = match self.linkage {
            Linkage::External => "",
            Linkage::Internal => " internal",
            Linkage::Private => " private",
            Linkage::Weak => " weak",
        };
        let visibility = match self.visibility {
            Visibility::Default => "",
            Visibility::Hidden => " hidden",
            Visibility::Protected => " protected",
        };
        put!(writer, linkage, visibility);
    }
}

/// Each after a space.
impl Piece for &[Attribute] {
    fn put(self, writer: &mut Writer) {
        for attribute in self {
            match attribute {
                Attribute::Flag(flag) => put!(writer, " ", flag.word()),
                Attribute::Align(align) => put!(writer, " align ", *align),
                Attribute::ByValue(ty) => put!(writer, " byval(", *ty, ")"),
                Attribute::ByReference(ty) => put!(writer, " byref(", *ty, ")"),
                Attribute::Text(key, value) => {
                    put!(writer, " ", Quoted(key.as_bytes()), "=", Quoted(value.as_bytes()))
                }
            }
        }
    }
}

/// Each after a space.
impl Piece for FastMath {
    fn put(self, writer: &mut Writer) {
        let mut bits = self.bits();
        while bits != 0 {
            put!(writer, " ", FastMath::WORDS[bits.trailing_zeros() as usize]);
            bits &= bits - 1;
        }
    }
}
