//! LLVM's atomic instructions, as OpenCL's builtins.
//!
//! What has no builtin is a compare-and-swap loop on the word that holds the object. No other work-item can see
//! private memory, so there an atomic is a load and a store.

use spiracl_builtins::{Pointee, Ty};
use spiracl_ir::BinaryOp::{self, And, LShr, Or, Shl, Sub, Xor};
use spiracl_ir::{self as ir, CastOp, Compare, Space, Type, Unroll, Value};
use spiracl_llvm::model::{self, Access, Atomicity, Ordering, RmwOp};

use crate::call::{catalogue_pointer, catalogue_scalar};
use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, ill_typed, memory, require};

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`
const ALL_MEMORY: u32 = 3;

/// The values of a `memory_order` and a `memory_scope`.
#[derive(Clone, Copy)]
struct Order {
    order: u32,
    scope: u32,
}

const RELAXED: u32 = 0;
const ACQUIRE: u32 = 2;
const RELEASE: u32 = 3;
const ACQUIRE_RELEASE: u32 = 4;
const SEQUENTIAL: u32 = 5;

fn memory_order(ordering: Ordering) -> u32 {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => RELAXED,
        Ordering::Acquire => ACQUIRE,
        Ordering::Release => RELEASE,
        Ordering::AcquireRelease => ACQUIRE_RELEASE,
        Ordering::SequentiallyConsistent => SEQUENTIAL,
    }
}

/// Makes the new contents of an object from the old ones.
type Update<'u, 'a> = &'u mut dyn FnMut(&mut Importer<'a>, &Operand) -> Outcome<Operand>;

impl<'a> Importer<'a> {
    fn order(&self, atomicity: Option<Atomicity>) -> Outcome<Order> {
        let Some(atomicity) = atomicity else { return ill_typed() };
        let name = atomicity.scope().and_then(|id| self.source.scopes.items().get(id.index()));
        let scope = match name.map_or("", |name| name.trim_end_matches("-one-as")) {
            "singlethread" | "workitem" | "work_item" => 0,
            "workgroup" | "work_group" => 1,
            "device" | "agent" => 2,
            "subgroup" | "sub_group" | "wavefront" => 4,
            _ => 3,
        };
        Ok(Order { order: memory_order(atomicity.ordering), scope })
    }

    pub(crate) fn fence(&mut self, atomicity: Atomicity) -> Outcome<Operand> {
        let Order { order, scope } = self.order(Some(atomicity))?;
        let arguments = [ALL_MEMORY, order, scope].map(|word| self.b.u32(word));
        let types = [Ty::scalar(spiracl_builtins::Scalar::UInt), Ty::MemoryOrder, Ty::MemoryScope];
        self.builtin_taking("atomic_work_item_fence", &types, &arguments)?;
        Ok(Operand::VOID)
    }

    /// Whether the builtins take an object of `form` at `pointer`.
    fn has_builtins(&self, pointer: Value, form: Form) -> bool {
        let is_shared =
            matches!(self.b.ty(pointer).space(), Some(Space::Global | Space::Local | Space::Generic));
        is_shared && form.lanes == 1 && form.is_ordinary_number() && form.bits >= 32
    }

    /// Calls an `_explicit` builtin on an object of type `ty`.
    fn explicit(
        &mut self,
        name: &str,
        (ty, signed): (Type, bool),
        pointer: Value,
        operands: &[Value],
        order: Order,
    ) -> Outcome<Value> {
        let Some(scalar) = catalogue_scalar(ty, signed) else { return ill_typed() };
        let mut types = vec![catalogue_pointer(self.b.ty(pointer), Pointee::Atomic(scalar), true)];
        for &operand in operands {
            let ty = self.b.ty(operand);
            types.push(if ty.is_pointer() {
                catalogue_pointer(ty, Pointee::Number(scalar, 1), false)
            } else {
                Ty::scalar(scalar)
            });
        }
        // An exchange that fails stores nothing, and so releases nothing.
        let failure = match order.order {
            RELEASE => RELAXED,
            ACQUIRE_RELEASE => ACQUIRE,
            order => order,
        };
        let orders = &[order.order, failure][..operands.len().max(1)];
        types.extend(orders.iter().map(|_| Ty::MemoryOrder).chain([Ty::MemoryScope]));
        let options = orders.iter().chain([&order.scope]).map(|&word| self.b.u32(word));
        let arguments: ir::Values = [pointer].iter().chain(operands).copied().chain(options).collect();
        self.builtin_taking(&format!("atomic_{name}_explicit"), &types, &arguments)
    }

    /// Gives the word that was there.
    fn exchange_word(
        &mut self,
        pointer: Value,
        expected: Value,
        desired: Value,
        order: Order,
    ) -> Outcome<Value> {
        let ty = self.b.ty(expected);
        let (found, access) = self.temporary(self.layouts.plain(ty));
        self.b.store(found, expected, access);
        self.explicit("compare_exchange_strong", (ty, false), pointer, &[found, desired], order)?;
        Ok(self.b.load(ty, found, access))
    }

    fn as_bits(&mut self, operand: &Operand) -> Outcome<Operand> {
        let bits = Form::int(operand.form.bits * operand.form.lanes);
        if operand.form.is_pointer() {
            self.cast(model::CastOp::PtrToInt, operand, bits)
        } else {
            self.bitcast(operand, bits)
        }
    }

    fn as_form(&mut self, bits: &Operand, form: Form) -> Outcome<Operand> {
        if form.is_pointer() {
            self.cast(model::CastOp::IntToPtr, bits, form)
        } else {
            self.bitcast(bits, form)
        }
    }

    /// Replaces the object by what `update` makes of it, if there is one, and gives what it was.
    fn update(
        &mut self,
        access: Access,
        pointer: Value,
        form: Form,
        update: Option<Update<'_, 'a>>,
    ) -> Outcome<Operand> {
        let order = self.order(access.atomic)?;
        let is_number = form.is_int() || form.is_float() || form.is_pointer() && form.lanes == 1;
        let bits = if is_number { form.bits * form.lanes } else { 0 };
        if !matches!(bits, 8 | 16 | 32 | 64) {
            return Err("only numbers and pointers of 8, 16, 32 or 64 bits can be atomic".into());
        }
        let word = Form::int(bits.max(32));
        if !self.has_builtins(pointer, word) {
            let old = self.load(form, pointer, memory::access(access))?;
            if let Some(update) = update {
                let new = update(self, &old)?;
                self.store(pointer, &new, memory::access(access))?;
            }
            return Ok(old);
        }
        let (pointer, position) = self.containing_word(pointer, bits);
        let object = |this: &mut Self, value: Value| {
            let lowered = Operand::one(word, this.b.binary(LShr, value, position));
            let own = this.resize(&lowered, Form::int(bits), false);
            Ok::<_, String>((this.as_form(&own, form)?, own))
        };
        let first_order = if update.is_some() { Order { order: RELAXED, ..order } } else { order };
        let first = self.explicit("load", (word.value_type(), false), pointer, &[], first_order)?;
        let Some(update) = update else { return Ok(object(self, first)?.0) };

        let (label, expected) = self.b.begin_loop(&[first], Unroll::Unspecified);
        let (old, old_bits) = object(self, expected[0])?;
        let new = update(self, &old)?;
        let new_bits = self.as_bits(&new)?;
        let changes = self.arithmetic(Xor, &old_bits, &new_bits)?;
        let changes = self.resize(&changes, word, false).value();
        let changes = self.b.binary(Shl, changes, position);
        let desired = self.b.binary(Xor, expected[0], changes);
        let found = self.exchange_word(pointer, expected[0], desired, order)?;
        let exchanged = self.b.compare(Compare::Eq, found, expected[0]);
        self.b.begin_if(exchanged);
        self.b.exit(label, &old.values);
        self.b.end();
        self.b.repeat(label, &[found]);
        Ok(Operand { form, values: self.b.end() })
    }

    /// The word that holds an object of so many bits, and the position of the object's lowest bit in it.
    fn containing_word(&mut self, pointer: Value, bits: u32) -> (Value, Value) {
        if bits >= 32 {
            return (pointer, self.b.zero(Type::int(bits)));
        }
        let address = self.b.cast(CastOp::PtrToInt, pointer, self.module.size_type());
        let address = self.b.resize(address, Type::I32, false);
        let (within, zero) = (self.b.binary_with(And, address, 3), self.b.u32(0));
        let back = self.b.binary(Sub, zero, within);
        (self.b.ptr_add(pointer, back, 1), self.b.binary_with(Shl, within, 3))
    }

    pub(crate) fn atomic_load(&mut self, access: Access, pointer: Value, form: Form) -> Outcome<Operand> {
        self.update(access, pointer, form, None)
    }

    pub(crate) fn atomic_store(&mut self, access: Access, pointer: Value, operand: &Operand) -> Outcome<()> {
        if !self.has_builtins(pointer, operand.form) {
            return self.read_modify_write(RmwOp::Exchange, access, pointer, operand).map(drop);
        }
        let order = self.order(access.atomic)?;
        self.explicit("store", (operand.form.value_type(), false), pointer, &operand.values, order).map(drop)
    }

    /// Gives the old value, and whether it was the expected one.
    pub(crate) fn compare_exchange(
        &mut self,
        mut access: Access,
        failure: Ordering,
        pointer: Value,
        expected: &Operand,
        desired: &Operand,
    ) -> Outcome<(Operand, Operand)> {
        let form = expected.form;
        require(form == desired.form && form.lanes == 1 && (form.is_int() || form.is_pointer()))?;
        // One ordering serves for success and failure.
        if let Some(Atomicity { ordering, .. }) = &mut access.atomic {
            *ordering = match (*ordering, failure) {
                (Ordering::Monotonic, _) | (_, Ordering::SequentiallyConsistent) => failure,
                (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
                _ => *ordering,
            };
        }
        let old = if self.has_builtins(pointer, form) {
            Operand::one(
                form,
                self.exchange_word(pointer, expected.value(), desired.value(), self.order(access.atomic)?)?,
            )
        } else {
            self.update(
                access,
                pointer,
                form,
                Some(&mut |this, old| {
                    let matches = this.compare(model::Predicate::Eq, old, expected)?;
                    Ok(this.select(matches, desired, old))
                }),
            )?
        };
        let exchanged = self.compare(model::Predicate::Eq, &old, expected)?;
        Ok((old, Operand::one(Form::BOOL, exchanged)))
    }

    pub(crate) fn read_modify_write(
        &mut self,
        op: RmwOp,
        access: Access,
        pointer: Value,
        operand: &Operand,
    ) -> Outcome<Operand> {
        use RmwOp::*;
        let form = operand.form;
        let on_floats = matches!(op, FAdd | FSub | FMax | FMin | FMaximum | FMinimum);
        require(
            op == Exchange || form.is_whole() && if on_floats { form.is_float() } else { form.is_int() },
        )?;
        let name = match op {
            Exchange => Some("exchange"),
            Add | FAdd => Some("fetch_add"),
            Sub | FSub => Some("fetch_sub"),
            And => Some("fetch_and"),
            Or => Some("fetch_or"),
            Xor => Some("fetch_xor"),
            Max | UMax | FMax => Some("fetch_max"),
            Min | UMin | FMin => Some("fetch_min"),
            _ => None,
        };
        let Some(name) = name.filter(|_| self.has_builtins(pointer, form)) else {
            return self.update(
                access,
                pointer,
                form,
                Some(&mut |this, old| this.modified(op, old, operand)),
            );
        };
        let (ty, order) = ((form.value_type(), matches!(op, Max | Min)), self.order(access.atomic)?);
        Ok(Operand::one(form, self.explicit(name, ty, pointer, &operand.values, order)?))
    }

    fn modified(&mut self, op: RmwOp, old: &Operand, operand: &Operand) -> Outcome<Operand> {
        let (form, both) = (old.form, [old.clone(), operand.clone()]);
        let intrinsic = match op {
            RmwOp::Exchange => return Ok(operand.clone()),
            RmwOp::Add => return self.arithmetic(BinaryOp::Add, old, operand),
            RmwOp::Sub => return self.arithmetic(Sub, old, operand),
            RmwOp::And => return self.arithmetic(And, old, operand),
            RmwOp::Or => return self.arithmetic(Or, old, operand),
            RmwOp::Xor => return self.arithmetic(Xor, old, operand),
            RmwOp::Nand => {
                let both = self.arithmetic(And, old, operand)?;
                return self.arithmetic_with(Xor, &both, -1);
            }
            RmwOp::FAdd | RmwOp::FSub => {
                let op = if op == RmwOp::FAdd { BinaryOp::FAdd } else { BinaryOp::FSub };
                return Ok(Operand::one(form, self.b.binary(op, old.value(), operand.value())));
            }
            RmwOp::IncrementWrap => {
                let (wraps, zero) = (self.compare_ints(Compare::ULe, operand, old), self.int(form, 0));
                let next = self.arithmetic_with(BinaryOp::Add, old, 1)?;
                return Ok(self.select(wraps, &zero, &next));
            }
            RmwOp::DecrementWrap => {
                // Zero wraps around to the greatest number, so one test covers both cases.
                let next = self.arithmetic_with(Sub, old, 1)?;
                let wraps = self.compare_ints(Compare::ULe, operand, &next);
                return Ok(self.select(wraps, operand, &next));
            }
            RmwOp::SubIfNoBorrow => {
                let (borrows, next) =
                    (self.compare_ints(Compare::ULt, old, operand), self.arithmetic(Sub, old, operand)?);
                return Ok(self.select(borrows, old, &next));
            }
            RmwOp::SubSaturate => "usub.sat",
            RmwOp::Max => "smax",
            RmwOp::Min => "smin",
            RmwOp::UMax => "umax",
            RmwOp::UMin => "umin",
            RmwOp::FMax => "maxnum",
            RmwOp::FMin => "minnum",
            RmwOp::FMaximum => "maximum",
            RmwOp::FMinimum => "minimum",
        };
        self.numeric_intrinsic(intrinsic, form, &both)
    }
}
