//! A module under construction, with the body of its current function.

use rustc_hash::FxHashMap;
use spiracl_ir as ir;

use crate::model::{
    BinaryOp, Body, CastOp, ConstantKind, FastMath, Function, FunctionId, Module, Op, Predicate, Symbol,
    Type, TypeId, Value,
};

pub struct Builder {
    pub module: Module,
    pub body: Body,
    /// The parameter types of the current function.
    pub params: Vec<TypeId>,
    pub void: TypeId,
    number_types: FxHashMap<ir::Type, TypeId>,
    declared: FxHashMap<String, FunctionId>,
}

impl Builder {
    pub fn new(mut module: Module) -> Builder {
        let void = module.types.intern(Type::Void);
        let (body, params, number_types, declared) = Default::default();
        Builder { module, body, params, void, number_types, declared }
    }

    /// The type of `void`, of booleans or of numbers.
    pub fn number_type(&mut self, ty: ir::Type) -> Option<TypeId> {
        if let Some(&known) = self.number_types.get(&ty) {
            return Some(known);
        }
        let mut id = self.module.types.intern(match ty.scalar {
            ir::Scalar::Void => Type::Void,
            ir::Scalar::F16 => Type::Half,
            ir::Scalar::F32 => Type::Float,
            ir::Scalar::F64 => Type::Double,
            _ if ty.is_int() || ty.is_bool() => Type::Int(ty.lane_bits()),
            _ => return None,
        });
        if ty.is_vector() {
            id = self.module.types.intern(Type::Vector { element: id, lanes: ty.lanes.into() });
        }
        self.number_types.insert(ty, id);
        Some(id)
    }

    /// The same, for a type that is known to be one of those.
    pub fn ty(&mut self, ty: ir::Type) -> TypeId {
        self.number_type(ty).expect("the type is neither a pointer nor a handle")
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        match value {
            Value::Argument(index) => self.params[index as usize],
            Value::Inst(index) => self.body.insts()[index as usize].ty,
            Value::Constant(id) => self.module.constants[id].ty,
            Value::Block(_) => panic!("a block has no type"),
        }
    }

    pub fn constant(&mut self, ty: TypeId, kind: ConstantKind) -> Value {
        self.module.constant(ty, kind).into()
    }

    pub fn int(&mut self, bits: u32, value: u64) -> Value {
        self.module.int(bits, value).into()
    }

    /// A constant that is a boolean or a number, or a vector of them.
    pub fn number(&mut self, constant: &ir::Constant) -> Option<Value> {
        let ty = self.number_type(constant.ty)?;
        let lanes = match &constant.kind {
            ir::ConstantKind::Bits(bits) if !constant.ty.is_vector() => {
                return Some(self.constant(ty, ConstantKind::Bits(*bits)));
            }
            ir::ConstantKind::Bits(0) => return Some(self.constant(ty, ConstantKind::Null)),
            ir::ConstantKind::Bits(bits) => vec![*bits; constant.ty.lanes.into()].into(),
            ir::ConstantKind::Lanes(lanes) => lanes.clone(),
            _ => return Some(self.constant(ty, ConstantKind::Undef)),
        };
        let kind = match constant.ty.is_bool() {
            true => ConstantKind::Aggregate(lanes.iter().map(|&lane| self.module.int(1, lane)).collect()),
            false => ConstantKind::Elements(lanes),
        };
        Some(self.constant(ty, kind))
    }

    /// The number with `bits` in every lane.
    pub fn splat(&mut self, ty: ir::Type, bits: u64) -> Value {
        let constant = ir::Constant { ty, kind: ir::ConstantKind::Bits(bits & ty.lane_mask()) };
        self.number(&constant).expect("the type is neither a pointer nor a handle")
    }

    pub fn push(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Value {
        self.body.push(op, ty, operands)
    }

    /// An instruction that gives no value.
    pub fn effect(&mut self, op: Op, operands: &[Value]) {
        self.body.push(op, self.void, operands);
    }

    /// A cast to the value's own type is the value.
    pub fn cast(&mut self, op: CastOp, value: Value, to: TypeId) -> Value {
        if self.type_of(value) == to { value } else { self.push(Op::Cast(op), to, &[value]) }
    }

    /// An operation with no math flags.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.push(Op::Binary(op, FastMath::empty()), self.type_of(left), &[left, right])
    }

    /// A comparison of scalars, with no math flags.
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        let bit = self.ty(ir::Type::BOOL);
        self.push(Op::Compare(predicate, FastMath::empty()), bit, &[left, right])
    }

    /// Builds straight-line code that runs unless `condition` holds.
    pub fn unless(&mut self, condition: Value, build: impl FnOnce(&mut Builder)) {
        let [inside, after] = [1, 2].map(|step| Value::Block(self.body.blocks() + step));
        self.effect(Op::Branch, &[condition, after, inside]);
        build(self);
        self.effect(Op::Branch, &[after]);
    }

    /// The function called `name`. The first time, `describe` gets a plain declaration to finish.
    pub fn declare(
        &mut self,
        name: &str,
        result: TypeId,
        params: &[TypeId],
        describe: impl FnOnce(&mut Module, &mut Function),
    ) -> FunctionId {
        if let Some(&known) = self.declared.get(name) {
            return known;
        }
        let mut function =
            Function::declare(Symbol::external(name), self.module.function_type(result, params));
        describe(&mut self.module, &mut function);
        let id = self.module.add_function(function);
        self.declared.insert(name.into(), id);
        id
    }

    /// Whether [`Builder::declare`] has been asked for `name`.
    pub fn has_declared(&self, name: &str) -> bool {
        self.declared.contains_key(name)
    }

    pub fn call(&mut self, callee: FunctionId, math: FastMath, arguments: &[Value]) -> Value {
        let function = &self.module.functions[callee.index()];
        let op = Op::Call { callee, attributes: function.attributes, math };
        self.push(op, self.module.signature(function).0, arguments)
    }

    /// Calls `llvm.STEM`, whose name goes on with the types that it is `overloaded` on.
    pub fn intrinsic(
        &mut self,
        stem: &str,
        overloaded: &[TypeId],
        result: TypeId,
        math: FastMath,
        arguments: &[Value],
    ) -> Value {
        let mut name = format!("llvm.{stem}");
        overloaded.iter().for_each(|&ty| name.extend([".", &self.suffix(ty)]));
        let params: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let callee = self.declare(&name, result, &params, |_, _| ());
        self.call(callee, math, arguments)
    }

    fn suffix(&self, ty: TypeId) -> String {
        match self.module.types[ty] {
            Type::Half => "f16".into(),
            Type::Float => "f32".into(),
            Type::Double => "f64".into(),
            Type::Int(bits) => format!("i{bits}"),
            Type::Pointer { space, .. } => format!("p{space}"),
            Type::Vector { element, lanes } => format!("v{lanes}{}", self.suffix(element)),
            _ => panic!("only numbers, vectors and pointers overload an intrinsic here"),
        }
    }
}
