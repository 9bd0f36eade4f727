//! What each type of the module is made of, and where its parts lie in memory.
//!
//! The layout is SPIR's, whatever the module says: everything is aligned to its size, rounded up to a power of
//! two, except that no integer needs more than eight bytes. A type comes after those that it is made of, so one
//! pass describes them all. One that cannot be described is an error only where it is used.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_builtins::{Access, Image, ImageKind};
use spiracl_ir::{self as ir, Scalar, Space};
use spiracl_llvm::model::{Module, Type, TypeId};
use spiracl_llvm::opencl::image_numbers;

use crate::operand::Form;
use crate::{Importer, Outcome, limits};

pub struct Layout {
    pub form: Form,
    /// The distance between two of them in an array.
    pub size: u32,
    pub align: u32,
    /// How many IR values one of them is.
    pub values: u64,
    pub parts: Parts,
    depth: u32,
    described_parts: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Parts {
    None,
    Array { element: Form, length: u64 },
    Fields(Box<[Field]>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub form: Form,
    pub offset: u32,
    /// The position of its first value among the aggregate's.
    pub first_value: u64,
}

pub struct Layouts<'a> {
    pointer_bits: u32,
    by_type: Vec<Outcome<Layout>>,
    /// The first type that has these parts, size and alignment, which stands for all that do.
    aggregates: FxHashMap<(Parts, u32, u32), u32>,
    records: FxHashMap<&'a str, TypeId>,
}

/// The scalars and vectors in a value, each with its offset.
pub type Members = SmallVec<[(Form, u32); 2]>;

pub fn space(number: u32) -> Outcome<Space> {
    Ok(match number {
        0 => Space::Private,
        // SYCL tells memory on the device (5) from memory on the host (6).
        1 | 5 | 6 => Space::Global,
        2 => Space::Constant,
        3 => Space::Local,
        4 => Space::Generic,
        _ => return Err(format!("address space {number} is not supported")),
    })
}

/// The image type that the operands of `OpTypeImage` describe.
fn image(numbers: &[u32]) -> Outcome<Image> {
    let images = ImageKind::ALL.into_iter().flat_map(|kind| Access::ALL.map(|access| Image { kind, access }));
    let is_described = |image: &Image| {
        let [dimension, depth, arrayed, multisampled, .., access] = image_numbers(*image);
        // A depth of 2 says nothing either way.
        matches!(*numbers, [a, b, c, d, ..] if [a, b % 2, c, d] == [dimension, depth, arrayed, multisampled])
            && numbers.get(6).copied().unwrap_or(0) == access
    };
    { images }.find(is_described).ok_or_else(|| format!("the image type {numbers:?} is not one of OpenCL's"))
}

impl<'a> Layouts<'a> {
    pub fn new(source: &'a Module, pointer_bits: u32) -> Layouts<'a> {
        let mut layouts = Layouts {
            pointer_bits,
            by_type: Vec::new(),
            aggregates: FxHashMap::default(),
            records: FxHashMap::default(),
        };
        for (id, ty) in (0..).map(TypeId).zip(source.types.items()) {
            if let Type::Struct { name: Some(name), .. } = ty {
                layouts.records.extend(name.split_once('.').map(|(_, own)| (own, id)));
            }
            let layout = layouts.describe(ty);
            layouts.by_type.push(layout);
        }
        layouts
    }

    pub fn of(&self, ty: TypeId) -> Outcome<&Layout> {
        match self.by_type.get(ty.index()) {
            Some(layout) => layout.as_ref().map_err(String::clone),
            None => Err("a type holds itself".into()),
        }
    }

    pub fn form(&self, ty: TypeId) -> Outcome<Form> {
        Ok(self.of(ty)?.form)
    }

    /// The form of an IR type.
    pub fn plain(&self, ty: ir::Type) -> Form {
        let has_bits = ty.is_int() || ty.is_float() || ty.is_bool();
        let bits = if has_bits { ty.lane_bits() } else { self.pointer_bits };
        if ty == ir::Type::VOID {
            Form::VOID
        } else {
            Form { holder: ty.scalar, bits, lanes: ty.lanes.into() }
        }
    }

    fn aggregate(&self, form: Form) -> Option<&Layout> {
        self.by_type[form.aggregate_type()?.index()].as_ref().ok()
    }

    pub fn parts(&self, form: Form) -> &Parts {
        self.aggregate(form).map_or(&Parts::None, |layout| &layout.parts)
    }

    pub fn size(&self, form: Form) -> u32 {
        self.aggregate(form)
            .map_or_else(|| form.stored_size().next_multiple_of(form.align()), |layout| layout.size)
    }

    pub fn align(&self, form: Form) -> u32 {
        self.aggregate(form).map_or_else(|| form.align(), |layout| layout.align)
    }

    pub fn values(&self, form: Form) -> u64 {
        self.aggregate(form).map_or_else(|| form.values() as u64, |layout| layout.values)
    }

    /// The member of an aggregate at `index`.
    pub fn field(&self, form: Form, index: u64) -> Outcome<Field> {
        let field = match *self.parts(form) {
            Parts::None => None,
            Parts::Array { element, length } => (index < length).then(|| Field {
                form: element,
                offset: (index * u64::from(self.size(element))) as u32,
                first_value: index.saturating_mul(self.values(element)),
            }),
            Parts::Fields(ref fields) => fields.get(index as usize).copied(),
        };
        field.ok_or_else(|| format!("the type has no member {index}"))
    }

    fn simple(&self, form: Form) -> Layout {
        let (size, align) = (self.size(form), form.align());
        Layout {
            form,
            size,
            align,
            values: form.values() as u64,
            parts: Parts::None,
            depth: 0,
            described_parts: 1,
        }
    }

    fn describe(&mut self, ty: &Type) -> Outcome<Layout> {
        let scalar = match *ty {
            Type::Void => Scalar::Void,
            Type::Half => Scalar::F16,
            Type::Float => Scalar::F32,
            Type::Double => Scalar::F64,
            Type::Int(bits @ 1..=limits::INTEGER_BITS) => return Ok(self.simple(Form::int(bits))),
            Type::Int(bits) => return Err(format!("an integer of {bits} bits is not supported")),
            Type::Pointer { space: number, .. } => Scalar::Ptr(space(number)?),
            Type::Vector { element, lanes } => {
                let form = self.form(element)?;
                if !form.has_lanes() || form.lanes != 1 || !(1..=limits::LANES).contains(&lanes) {
                    return Err(format!("this vector of {lanes} lanes is not supported"));
                }
                return Ok(self.simple(Form { lanes, ..form }));
            }
            Type::Array { element, length } => return self.array(element, length),
            Type::Struct { ref fields, packed, .. } => {
                let fields = fields.iter().map(|&field| self.form(field)).collect::<Outcome<Vec<_>>>()?;
                return self.record(&fields, packed);
            }
            Type::Function { .. } => return Err("a function is used as a value".into()),
            Type::Target { ref name, ref numbers, .. } => match &**name {
                "spirv.Image" => Scalar::Image(image(numbers)?),
                "spirv.SampledImage" => {
                    let pair = [Scalar::Image(image(numbers)?), Scalar::Sampler];
                    return self.record(&pair.map(|part| self.plain(ir::Type::of(part))), false);
                }
                "spirv.Sampler" => Scalar::Sampler,
                "spirv.Event" => Scalar::Event,
                "spirv.Pipe" if numbers.first() == Some(&1) => Scalar::WritePipe,
                "spirv.Pipe" => Scalar::ReadPipe,
                "spirv.ReserveId" => Scalar::ReserveId,
                _ => {
                    return Err(format!(
                        "the type '{:.80}' is not supported",
                        name.escape_debug().to_string()
                    ));
                }
            },
        };
        Ok(self.simple(self.plain(ir::Type::of(scalar))))
    }

    fn array(&mut self, element: TypeId, length: u64) -> Outcome<Layout> {
        let &Layout { form, size, align, values, depth, .. } = self.of(element)?;
        let (size, values) = (length.saturating_mul(size.into()), length.saturating_mul(values));
        self.finish(Parts::Array { element: form, length }, size, align, values, depth)
    }

    fn record(&mut self, members: &[Form], packed: bool) -> Outcome<Layout> {
        let (mut size, mut align, mut values, mut depth) = (0u64, 1, 0u64, 0);
        let fields = members.iter().map(|&form| {
            let own_align = if packed { 1 } else { self.align(form) };
            let offset = size.next_multiple_of(own_align.into());
            let field = Field { form, offset: offset as u32, first_value: values };
            (size, align) = (offset + u64::from(self.size(form)), align.max(own_align));
            values = values.saturating_add(self.values(form));
            depth = depth.max(self.aggregate(form).map_or(0, |layout| layout.depth));
            field
        });
        let parts = Parts::Fields(fields.collect());
        self.finish(parts, size.next_multiple_of(align.into()), align, values, depth)
    }

    fn finish(&mut self, parts: Parts, size: u64, align: u32, values: u64, depth: u32) -> Outcome<Layout> {
        if size > limits::OBJECT_SIZE {
            return Err(format!("a type is larger than {} bytes", limits::OBJECT_SIZE));
        }
        if depth >= limits::DEPTH {
            return Err(format!("a type is nested more than {} levels deep", limits::DEPTH));
        }
        let described_parts = match &parts {
            Parts::None => 1,
            Parts::Array { element, .. } => self.described_parts(*element).saturating_add(1),
            Parts::Fields(fields) => {
                fields.iter().map(|it| self.described_parts(it.form)).fold(1, u64::saturating_add)
            }
        };
        let (size, own) = (size as u32, self.by_type.len() as u32);
        let first = *self.aggregates.entry((parts.clone(), size, align)).or_insert(own);
        Ok(Layout {
            form: Form::aggregate(TypeId(first)),
            size,
            align,
            values,
            parts,
            depth: depth + 1,
            described_parts,
        })
    }

    /// The struct, union or class that clang makes for the source's `name`.
    pub fn record_named(&self, name: &str) -> Option<TypeId> {
        self.records.get(name).copied()
    }

    /// How many types `form` is made of, counting each as often as it is named.
    pub fn described_parts(&self, form: Form) -> u64 {
        self.aggregate(form).map_or(1, |layout| layout.described_parts)
    }
}

impl Importer<'_> {
    pub(crate) fn members(&self, form: Form) -> Outcome<Members> {
        if self.layouts.values(form) > limits::MEMBERS {
            return Err(format!("an aggregate value has more than {} members", limits::MEMBERS));
        }
        let mut members = Members::new();
        self.add_members(form, 0, &mut members)?;
        Ok(members)
    }

    fn add_members(&self, form: Form, start: u32, members: &mut Members) -> Outcome<()> {
        self.spend(1)?;
        match *self.layouts.parts(form) {
            _ if self.layouts.values(form) == 0 => {}
            Parts::None => members.push((form, start)),
            Parts::Array { element, length } => {
                let stride = self.layouts.size(element);
                (0..length as u32)
                    .try_for_each(|index| self.add_members(element, start + index * stride, members))?;
            }
            Parts::Fields(ref fields) => {
                fields
                    .iter()
                    .try_for_each(|field| self.add_members(field.form, start + field.offset, members))?;
            }
        }
        Ok(())
    }

    /// The type of each IR value that one of `form` is.
    pub(crate) fn value_types(&self, form: Form) -> Outcome<SmallVec<[ir::Type; 4]>> {
        let mut types = SmallVec::new();
        for (member, _) in self.members(form)? {
            types.extend(std::iter::repeat_n(member.value_type(), member.values()));
        }
        Ok(types)
    }
}
