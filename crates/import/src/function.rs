//! Functions: their signatures, their blocks and the edges between those.
//!
//! Blocks are taken in an order in which a definition is met before the uses that it dominates, and those
//! that cannot be reached are left out. A value that is not one IR value is passed as the front end passes an
//! aggregate: through a private pointer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spiracl_builtins::names::Prototype;
use spiracl_ir::{self as ir, Access, Builder, Inlining, Space, Type, Unroll, Values};
use spiracl_llvm::model::{
    Attribute, AttributeFlag, Convention, Function, FunctionId, Inst, MetadataId, Module, Op, Value,
};
use spiracl_source::Diagnostic;

use crate::operand::{Form, Operand};
use crate::{Importer, Outcome, ill_typed, instruction, linkage, memory, require, scratch_builder};

/// An aggregate of more values than this, if it is only loaded to be stored, is copied as bytes.
const COPIED_VALUES: u64 = 16;

/// What is known about the function being translated.
#[derive(Default)]
pub struct Body {
    arguments: Vec<Operand>,
    results: Vec<Option<Operand>>,
    /// What the phis of a block take along the edge from another.
    edges: FxHashMap<(u32, u32), SmallVec<[Value; 4]>>,
    /// The factors of each product that may be fused with a sum.
    pub products: FxHashMap<ir::Value, [ir::Value; 2]>,
    /// How many times each instruction is an operand, once that has been asked.
    uses: Vec<u32>,
    /// The instruction that an error is about.
    at: usize,
}

/// The type of the parameter or the result that a value of `form` travels in.
pub fn passed_type(form: Form) -> Type {
    form.single().unwrap_or(Type::ptr(Space::Private))
}

pub fn returns_through_pointer(form: Form) -> bool {
    form != Form::VOID && form.single().is_none()
}

pub fn param_attributes<'m>(module: &'m Module, function: &Function, index: usize) -> &'m [Attribute] {
    function.attributes.and_then(|id| module.attributes[id].params.get(index)).map_or(&[], Vec::as_slice)
}

fn blocks_of(function: &Function) -> Outcome<Vec<Range<usize>>> {
    let insts = function.body.insts();
    let ends = (1..).zip(insts).filter(|(_, inst)| inst.op.is_terminator()).map(|(end, _)| end);
    let blocks: Vec<_> = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect();
    let is_block = |value: &Value| !matches!(*value, Value::Block(block) if block == 0 || block as usize >= blocks.len());
    if blocks.last().is_none_or(|last| last.end != insts.len()) {
        return Err("the last block has no terminator".into());
    }
    if !blocks.iter().all(|block| function.body.operands(&insts[block.end - 1]).iter().all(is_block)) {
        return Err("a branch leads to the first block, or to none".into());
    }
    Ok(blocks)
}

fn successors<'f>(
    function: &'f Function,
    block: &Range<usize>,
) -> impl DoubleEndedIterator<Item = u32> + use<'f> {
    let operands = function.body.operands(&function.body.insts()[block.end - 1]);
    operands.iter().filter_map(|value| if let Value::Block(block) = *value { Some(block) } else { None })
}

/// Each block comes after one that leads to it, and so after its dominators. Otherwise the file's order holds,
/// which is all that tells the structuriser where work-items meet in a loop that has several entries.
fn reading_order(function: &Function, blocks: &[Range<usize>]) -> Vec<u32> {
    let (mut is_seen, mut order) = (vec![false; blocks.len()], Vec::with_capacity(blocks.len()));
    let mut ready = BinaryHeap::from([Reverse(0)]);
    while let Some(Reverse(block)) = ready.pop() {
        order.push(block);
        let next = successors(function, &blocks[block as usize]);
        ready.extend(next.filter(|&next| !std::mem::replace(&mut is_seen[next as usize], true)).map(Reverse));
    }
    order
}

fn reverse_postorder(function: &Function, blocks: &[Range<usize>]) -> Vec<u32> {
    let (mut is_seen, mut order) = (vec![false; blocks.len()], Vec::with_capacity(blocks.len()));
    let mut path = vec![(0, successors(function, &blocks[0]))];
    while let Some((block, rest)) = path.last_mut() {
        match rest.next_back() {
            Some(next) if std::mem::replace(&mut is_seen[next as usize], true) => {}
            Some(next) => path.push((next, successors(function, &blocks[next as usize]))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

fn phis<'f>(function: &'f Function, block: &Range<usize>) -> &'f [Inst] {
    let insts = &function.body.insts()[block.clone()];
    &insts[..insts.iter().take_while(|inst| inst.op == Op::Phi).count()]
}

/// What a node of `!llvm.loop` asks for.
fn unroll_hint(module: &Module, node: MetadataId) -> Option<Unroll> {
    module.operands(node).iter().flatten().take(16).find_map(|&property| {
        let (name, values) = module.operands(property).split_first()?;
        match module.string((*name)?)?.strip_prefix(b"llvm.loop.unroll.")? {
            b"disable" => Some(Unroll::Never),
            b"enable" | b"full" => Some(Unroll::Fully),
            b"count" => match module.number((*values.first()?)?)? {
                ..=1 => Some(Unroll::Never),
                count => Some(Unroll::Times(count.try_into().ok()?)),
            },
            _ => None,
        }
    })
}

/// The hint for each block that heads a loop. It is attached to a branch that repeats the loop.
fn unroll_hints(module: &Module, function: &Function, blocks: &[Range<usize>]) -> FxHashMap<u32, Unroll> {
    let hinted = function.body.attachments().iter().filter(|(_, (kind, _))| kind == "llvm.loop");
    let hinted: Vec<_> =
        hinted.filter_map(|&(at, (_, node))| Some((at, unroll_hint(module, node)?))).collect();
    if hinted.is_empty() {
        return FxHashMap::default();
    }
    let mut ranks = vec![u32::MAX; blocks.len()];
    (0..).zip(reverse_postorder(function, blocks)).for_each(|(rank, block)| ranks[block as usize] = rank);
    let hints = hinted.into_iter().filter_map(|(at, hint)| {
        let latch = blocks.get(blocks.partition_point(|block| block.end <= at as usize))?;
        Some((successors(function, latch).take(2).min_by_key(|&next| ranks[next as usize])?, hint))
    });
    hints.collect()
}

impl Importer<'_> {
    /// Adds a declaration of the function to the module, and its body to the work list.
    pub(crate) fn declare_function(&mut self, id: FunctionId) -> Outcome<ir::FunctionId> {
        let function = &self.source.functions[id.index()];
        let (result, params, _) = self.source.signature(function);
        let result = self.layouts.form(result)?;
        let mut types = Vec::from_iter(returns_through_pointer(result).then(|| passed_type(result)));
        for &param in params {
            types.push(passed_type(self.layouts.form(param)?));
        }
        // The front end names an overloaded function by its prototype.
        let prototype = Prototype::demangle(&function.symbol.name, self.scheme).ok();
        let prototype = prototype.filter(|_| function.convention != Convention::SpirKernel);
        let name = prototype.map_or_else(|| function.symbol.name.clone(), |prototype| prototype.to_string());
        let mut declared = ir::Function::new(
            name,
            types,
            result.single().unwrap_or(Type::VOID),
            self.loc(function.symbol.position),
        );
        declared.linkage = linkage(&function.symbol);
        let has = |flag: AttributeFlag| {
            function.attributes.is_some_and(|id| self.source.attributes[id].function.contains(&flag.into()))
        };
        // Without optimisation, clang says `noinline` of every function.
        if has(AttributeFlag::AlwaysInline) {
            declared.inlining = Inlining::Always;
        } else if has(AttributeFlag::NoInline) && !has(AttributeFlag::NoOptimize) {
            declared.inlining = Inlining::Never;
        }
        let made = self.module.add_function(declared);
        self.pending_functions.extend(function.is_defined().then_some((id, made)));
        Ok(made)
    }

    pub(crate) fn define_function(&mut self, id: FunctionId, made: ir::FunctionId) -> Result<(), Diagnostic> {
        let function = &self.source.functions[id.index()];
        let mut declaration = self.module[made].declaration();
        declaration.has_gotos = function.body.blocks() > 1;
        self.b = Builder::new(declaration);
        self.b.reserve(function.body.insts().len() + 4 * function.body.blocks() as usize);
        self.body = Body { results: vec![None; function.body.insts().len()], ..Body::default() };
        self.translate_body(function).map_err(|fault| {
            let position =
                function.body.positions.get(self.body.at).copied().unwrap_or(function.symbol.position);
            let op = instruction::name(function.body.insts()[self.body.at].op);
            self.error_in(&function.symbol, position, &format!("{op}: {fault}"))
        })?;
        self.drop_built_in_addresses();
        self.module[made] = std::mem::replace(&mut self.b, scratch_builder()).finish();
        Ok(())
    }

    pub(crate) fn operand(&mut self, value: Value) -> Outcome<Operand> {
        let known = match value {
            Value::Constant(id) => return self.constant(id),
            Value::Argument(index) => self.body.arguments.get(index as usize),
            Value::Inst(index) => self.body.results.get(index as usize).and_then(Option::as_ref),
            Value::Block(_) => return ill_typed(),
        };
        let operand =
            known.filter(|it| it.form != Form::VOID).ok_or("an operand is used before it is defined")?;
        self.spend(operand.values.len() as u64)?;
        Ok(operand.clone())
    }

    fn translate_body(&mut self, function: &Function) -> Outcome<()> {
        let blocks = blocks_of(function)?;
        let (result, params, _) = self.source.signature(function);
        let result = self.layouts.form(result)?;
        for (index, &ty) in (usize::from(returns_through_pointer(result))..).zip(params) {
            let (form, value) = (self.layouts.form(ty)?, self.b.argument(index));
            let argument = match form.single() {
                Some(_) => Operand::one(form, value),
                None => self.load(form, value, Access::aligned(self.layouts.align(form)))?,
            };
            self.body.arguments.push(argument);
        }
        let hints = unroll_hints(self.source, function, &blocks);
        self.collect_edges(function, &blocks)?;
        for number in reading_order(function, &blocks) {
            let block = &blocks[number as usize];
            let mut at = block.start;
            if number != 0 {
                at += self.label(function, number, block, hints.get(&number).copied().unwrap_or_default())?;
            }
            while at < block.end {
                let (inst, before) = (&function.body.insts()[at], self.b.insts().len());
                self.body.at = at;
                self.b.loc =
                    self.loc(function.body.positions.get(at).copied().unwrap_or(function.symbol.position));
                self.b.math = self.settings.math;
                if inst.op.is_terminator() {
                    self.terminator(function, &blocks, number, result)?;
                } else if self.copy_aggregate(function, at)? {
                    at += 1;
                } else {
                    let form = self.layouts.form(inst.ty)?;
                    let made = self.instruction(inst.op, form, function.body.operands(inst))?;
                    require(made.form == form)?;
                    self.body.results[at] = Some(made);
                }
                self.spend(self.b.insts().len().saturating_sub(before) as u64)?;
                at += 1;
            }
        }
        Ok(())
    }

    fn collect_edges(&mut self, function: &Function, blocks: &[Range<usize>]) -> Outcome<()> {
        for (to, block) in (0..).zip(blocks) {
            for (position, phi) in phis(function, block).iter().enumerate() {
                self.body.at = block.start + position;
                for pair in function.body.operands(phi).chunks(2) {
                    let &[value, Value::Block(from)] = pair else { return ill_typed() };
                    // A block that has several edges to this one is listed for each.
                    let values = self.body.edges.entry((from, to)).or_default();
                    values.extend((values.len() == position).then_some(value));
                }
            }
        }
        Ok(())
    }

    /// Starts a block, and gives the number of its phis.
    fn label(
        &mut self,
        function: &Function,
        number: u32,
        block: &Range<usize>,
        hint: Unroll,
    ) -> Outcome<usize> {
        let (phis, mut types) = (phis(function, block), Vec::new());
        for (at, phi) in (block.start..).zip(phis) {
            self.body.at = at;
            types.extend(self.value_types(self.layouts.form(phi.ty)?)?);
        }
        let mut params = self.b.label_with(number, hint, &types).into_iter();
        for (at, phi) in (block.start..).zip(phis) {
            let layout = self.layouts.of(phi.ty)?;
            let values = params.by_ref().take(layout.values as usize).collect();
            self.body.results[at] = Some(Operand { form: layout.form, values });
        }
        Ok(phis.len())
    }

    fn jump(&mut self, function: &Function, blocks: &[Range<usize>], from: u32, to: u32) -> Outcome<()> {
        let phis = phis(function, &blocks[to as usize]);
        let incoming = self.body.edges.get(&(from, to)).cloned().unwrap_or_default();
        if incoming.len() != phis.len() {
            return Err("a phi has no value for this edge".into());
        }
        let mut values = Values::new();
        for (phi, value) in phis.iter().zip(incoming) {
            let operand = self.operand(value)?;
            if operand.form != self.layouts.form(phi.ty)? {
                return Err("a phi has a value of another type for this edge".into());
            }
            values.extend(operand.values);
        }
        self.b.goto_with(to, &values);
        Ok(())
    }

    fn terminator(
        &mut self,
        function: &Function,
        blocks: &[Range<usize>],
        from: u32,
        result: Form,
    ) -> Outcome<()> {
        let inst = &function.body.insts()[self.body.at];
        match (inst.op, function.body.operands(inst)) {
            (Op::Unreachable, _) => self.b.unreachable(),
            (Op::Return, []) if result == Form::VOID => self.b.ret(None),
            (Op::Return, &[value]) => {
                let operand = self.operand(value)?;
                require(operand.form == result)?;
                if returns_through_pointer(result) {
                    self.store(self.b.argument(0), &operand, Access::aligned(self.layouts.align(result)))?;
                }
                self.b.ret(result.single().map(|_| operand.value()));
            }
            (Op::Branch, &[Value::Block(to)]) => self.jump(function, blocks, from, to)?,
            (Op::Branch, &[condition, Value::Block(then), Value::Block(otherwise)]) => {
                let condition = self.operand(condition)?;
                require(condition.form == Form::BOOL)?;
                self.b.begin_if(condition.value());
                self.jump(function, blocks, from, then)?;
                self.b.begin_else();
                self.jump(function, blocks, from, otherwise)?;
                self.b.end();
            }
            (Op::Switch, &[selector, Value::Block(default), ref cases @ ..]) => {
                let selector = self.operand(selector)?;
                require(selector.form.is_int() && selector.form.lanes == 1)?;
                let (selector, arms) = self.switch_arms(&selector, default, cases)?;
                self.b.begin_switch(selector);
                for (to, constants) in arms.into_iter().chain([(default, Values::new())]) {
                    self.b.begin_case(&constants);
                    self.jump(function, blocks, from, to)?;
                }
                self.b.end();
            }
            _ => return ill_typed(),
        }
        Ok(())
    }

    /// The value to switch on, and the constants that lead to each block but the default one.
    fn switch_arms(
        &mut self,
        selector: &Operand,
        default: u32,
        cases: &[Value],
    ) -> Outcome<(ir::Value, Vec<(u32, Values)>)> {
        // What the IR cannot switch on is replaced by the position of the case that it equals.
        let is_direct = selector.form.words() == 1 && !selector.form.is_bool();
        let mut position = self.b.u32(0);
        let (mut arms, mut arm_of, mut seen) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
        for (number, pair) in (1..).zip(cases.chunks(2)) {
            let &[case @ Value::Constant(_), Value::Block(to)] = pair else { return ill_typed() };
            let case = self.operand(case)?;
            require(
                case.form == selector.form && case.values.iter().all(|&word| self.b.bits(word).is_some()),
            )?;
            if !seen.insert(case.values.clone()) {
                return Err("two cases have the same value".into());
            }
            let constant = if is_direct { case.value() } else { self.b.u32(number) };
            if !is_direct {
                let matches = self.compare_ints(ir::Compare::Eq, selector, &case);
                position = self.b.select(matches, constant, position);
            }
            if to != default {
                let arm = *arm_of.entry(to).or_insert(arms.len());
                arms.extend((arm == arms.len()).then(|| (to, Values::new())));
                arms[arm].1.push(constant);
            }
        }
        Ok((if is_direct { selector.value() } else { position }, arms))
    }

    /// Translates a load of a large aggregate together with the store that follows it, if nothing else uses it.
    fn copy_aggregate(&mut self, function: &Function, at: usize) -> Outcome<bool> {
        let body = &function.body;
        let (load, store) = (&body.insts()[at], &body.insts()[at + 1]);
        let (Op::Load(read), Op::Store(write)) = (load.op, store.op) else { return Ok(false) };
        let (&[from], &[value, to]) = (body.operands(load), body.operands(store)) else { return Ok(false) };
        let layout = self.layouts.of(load.ty)?;
        let is_large = layout.form.aggregate_type().is_some() && layout.values > COPIED_VALUES;
        let size = layout.size;
        if !is_large || value != Value::Inst(at as u32) || read.atomic.or(write.atomic).is_some() {
            return Ok(false);
        }
        if self.body.uses.is_empty() {
            self.body.uses.resize(body.insts().len(), 0);
            for operand in body.insts().iter().flat_map(|inst| body.operands(inst)) {
                if let Value::Inst(index) = *operand
                    && let Some(count) = self.body.uses.get_mut(index as usize)
                {
                    *count += 1;
                }
            }
        }
        if self.body.uses[at] > 1 {
            return Ok(false);
        }
        let access = memory::access(write).at_offset(memory::access(read).align());
        let (to, from) = (self.destination(to)?, self.pointer(from)?);
        self.copy(to, from, size, access.with_volatile(read.volatile || write.volatile));
        Ok(true)
    }
}
