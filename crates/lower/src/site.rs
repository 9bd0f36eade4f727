//! The place of one call, and what all calls in a module share.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_builtins::{Scalar, Ty};
use spiracl_ir::{
    Builder, Compare, FunctionId, Global, GlobalId, GlobalKind, Library, Linkage, Module, Op, Space, Type,
    Value, Values,
};
use spiracl_options::Options;
use spiracl_source::{Diagnostic, Loc};

use crate::{printf, spirv};

pub(crate) struct Context<'m> {
    pub module: &'m mut Module,
    pub options: &'m Options,
    library: &'m mut dyn Library,
    /// By name and first parameter, which decide the other parameters.
    linked: FxHashMap<(&'static str, Ty), Option<FunctionId>>,
    pub instructions: spirv::Instructions,
    pub printf: printf::Tables,
    /// The local memory of work-group collectives, for each type.
    pub scratch: FxHashMap<Type, GlobalId>,
    error: Option<Diagnostic>,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m mut Module, library: &'m mut dyn Library, options: &'m Options) -> Self {
        Context {
            module,
            options,
            library,
            linked: FxHashMap::default(),
            instructions: spirv::Instructions::default(),
            printf: printf::Tables::default(),
            scratch: FxHashMap::default(),
            error: None,
        }
    }

    pub fn take_error(&mut self) -> Result<(), Diagnostic> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// The library's `__NAME` for these parameters, if it has one.
    pub fn link(&mut self, name: &'static str, params: &[Ty]) -> Option<FunctionId> {
        *self.linked.entry((name, params[0])).or_insert_with(|| {
            self.library.link(self.module, &format!("__{name}"), params).unwrap_or_else(|error| {
                self.error.get_or_insert(error);
                None
            })
        })
    }
}

/// A new variable with no initialiser.
pub(crate) fn variable(name: &str, space: Space, size: u32, align: u32, kind: GlobalKind) -> Global {
    let (bytes, relocations) = (Vec::new(), Vec::new());
    Global {
        name: name.into(),
        space,
        size,
        align,
        kind,
        linkage: Linkage::Internal,
        bytes,
        relocations,
        loc: Loc::NONE,
    }
}

pub(crate) fn type_of(scalar: Scalar) -> Type {
    Type::number(scalar, 1)
}

/// Builds the replacement of one call.
pub(crate) struct Site<'a, 'm> {
    pub b: &'a mut Builder,
    pub cx: &'a mut Context<'m>,
    pub options: &'m Options,
    /// The type of the call.
    pub result: Type,
}

impl<'a, 'm> Site<'a, 'm> {
    pub fn new(b: &'a mut Builder, cx: &'a mut Context<'m>, result: Type) -> Self {
        Site { b, options: cx.options, cx, result }
    }

    /// Reports an error at the call, and gives a stand-in for its value.
    pub fn fail(&mut self, message: String) -> Value {
        self.cx.error.get_or_insert(Diagnostic::error(self.b.loc, message));
        self.b.undefined(self.result)
    }

    /// Calls the library's `__NAME`, which must exist, on each lane. Scalars go to every call.
    pub fn call_library(&mut self, name: &'static str, params: &[Ty], args: &[Value]) -> Value {
        match self.cx.link(name, params) {
            Some(function) => self.map_lanes(args, |site, lane| site.call(function, lane)),
            None => self.fail(format!("the builtin library has no `{name}` for {}", params[0])),
        }
    }

    pub fn call(&mut self, function: FunctionId, args: &[Value]) -> Value {
        self.b.emit(Op::Call(function), self.cx.module[function].result, args)
    }

    fn widest(&self, values: &[Value]) -> u8 {
        values.iter().map(|&value| self.b.ty(value).lanes).max().unwrap_or(1)
    }

    /// The vector of `each` applied to every lane of `args`.
    pub fn map_lanes(&mut self, args: &[Value], mut each: impl FnMut(&mut Self, &[Value]) -> Value) -> Value {
        let mut results = SmallVec::<[Value; 16]>::new();
        for lane in 0..self.widest(args) {
            let scalars: Values = args.iter().map(|&arg| self.b.extract(arg, lane)).collect();
            results.push(each(self, &scalars));
        }
        self.b.construct(&results)
    }

    /// The arguments, with scalars that stand for vectors made into vectors.
    pub fn widened(&mut self, args: &[Value]) -> Values {
        let lanes = self.widest(args);
        args.iter()
            .map(|&arg| if self.b.ty(arg).is_vector() { arg } else { self.b.splat(arg, lanes) })
            .collect()
    }

    /// Combines the lanes of a vector from left to right.
    pub fn reduce(
        &mut self,
        vector: Value,
        mut combine: impl FnMut(&mut Self, Value, Value) -> Value,
    ) -> Value {
        let lanes = self.b.lanes(vector);
        lanes[1..].iter().fold(lanes[0], |sum, &lane| combine(self, sum, lane))
    }

    /// The integer with the same bits.
    pub fn bits_of(&mut self, value: Value) -> Value {
        self.b.bitcast(value, self.b.ty(value).as_int())
    }

    /// An integer extended or cut to `bits` bits a lane.
    pub fn resized(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        self.b.resize(value, Type::int(bits).with_lanes(self.b.ty(value).lanes), signed)
    }

    /// `if_true` where the condition holds, else `if_false`, as integers of type `ty`.
    pub fn select_ints(&mut self, condition: Value, ty: Type, if_true: i64, if_false: i64) -> Value {
        let (if_true, if_false) = (self.b.int(ty, if_true), self.b.int(ty, if_false));
        self.b.select(condition, if_true, if_false)
    }

    pub fn min(&mut self, x: Value, y: Value, signed: bool) -> Value {
        let less = self.b.compare(if signed { Compare::SLt } else { Compare::ULt }, y, x);
        self.b.select(less, y, x)
    }

    pub fn max(&mut self, x: Value, y: Value, signed: bool) -> Value {
        let less = self.b.compare(if signed { Compare::SLt } else { Compare::ULt }, x, y);
        self.b.select(less, y, x)
    }

    pub fn min_with(&mut self, x: Value, limit: i64, signed: bool) -> Value {
        let limit = self.b.int(self.b.ty(x), limit);
        self.min(x, limit, signed)
    }

    pub fn max_with(&mut self, x: Value, limit: i64, signed: bool) -> Value {
        let limit = self.b.int(self.b.ty(x), limit);
        self.max(x, limit, signed)
    }

    pub fn mul_add(&mut self, x: Value, y: Value, z: Value) -> Value {
        self.b.emit(Op::MulAdd, self.b.ty(x), &[x, y, z])
    }
}

/// The layout of a float type.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub bits: u32,
    /// The stored bits of the significand.
    pub fraction: u32,
}

impl Format {
    pub fn of(bits: u32) -> Format {
        let fraction = match bits {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Format { bits, fraction }
    }

    pub fn sign(self) -> i64 {
        1 << (self.bits - 1)
    }

    /// The mask of all but the sign.
    pub fn magnitude(self) -> i64 {
        self.sign().wrapping_sub(1)
    }

    pub fn smallest_normal(self) -> i64 {
        1 << self.fraction
    }

    pub fn infinity(self) -> i64 {
        self.magnitude() & -self.smallest_normal()
    }

    pub fn bias(self) -> i64 {
        self.infinity() >> (self.fraction + 1)
    }
}
