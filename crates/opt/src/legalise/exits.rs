//! Restricts jumps to those that SPIR-V's structured control flow allows.
//!
//! Call a block, a switch or a loop *breakable*. An `if` that is exited from inside another construct
//! is wrapped in a block and so becomes breakable too. A jump that SPIR-V forbids becomes an exit
//! from the innermost breakable construct, with extra results: a route that says where the jump was
//! going, and its values. After the construct a test of the route either finishes the jump or exits
//! the next one in the same way. Jumps share those results by type, so a chain of constructs costs
//! the same at each link.

use super::{chains, runs};
use smallvec::SmallVec;
use spiracl_ir::{Builder, Compare, Function, Op, Rewriter, Type, Value, Values};

/// Afterwards an `Exit` names the construct directly around it, the innermost block, switch or loop,
/// or the innermost loop. A `Continue` names the innermost loop. Long `else if` chains are flat,
/// long switches are split, and long runs of early exits are in groups.
///
/// Any later rebuild may undo this.
pub fn single_level_exits(function: &mut Function) {
    super::split_long_switches(function);
    if let Some(flat) = chains::flatten(function) {
        *function = flat;
    }
    if let Some(grouped) = runs::group(function) {
        *function = grouped;
    }
    if let Some(constructs) = plan(function) {
        *function = rebuild(function, &constructs);
        crate::tidy(function, false);
    }
}

/// How many values of each type.
#[derive(Clone, Default)]
struct Counts(SmallVec<[(Type, usize); 2]>);

impl Counts {
    fn of(&mut self, ty: Type) -> &mut usize {
        let index = self.0.iter().position(|&(known, _)| known == ty).unwrap_or(self.0.len());
        self.0.extend((index == self.0.len()).then_some((ty, 0)));
        &mut self.0[index].1
    }

    fn include(&mut self, other: &Counts) {
        for &(ty, count) in &other.0 {
            *self.of(ty) = count.max(*self.of(ty));
        }
    }

    fn types(&self) -> impl Iterator<Item = Type> {
        self.0.iter().flat_map(|&(ty, count)| std::iter::repeat_n(ty, count))
    }

    /// The position, among these, of each value in a list of `types`, if there is room for it.
    fn positions(&self, types: impl Iterator<Item = Type>) -> impl Iterator<Item = Option<usize>> {
        let mut taken = Counts::default();
        types.map(move |ty| {
            let rank = *taken.of(ty);
            *taken.of(ty) += 1;
            let index = self.0.iter().position(|&(known, count)| known == ty && rank < count)?;
            Some(self.0[..index].iter().map(|(_, count)| count).sum::<usize>() + rank)
        })
    }
}

/// A breakable construct.
#[derive(Clone)]
struct Construct {
    label: Value,
    end: Value,
    /// The outermost target of the routed jumps inside it.
    farthest: Value,
    carried: Counts,
    /// Whether a jump routed through this construct exits the next one out, and whether one repeats it.
    arrives: [bool; 2],
}

impl Construct {
    fn is_routed(&self) -> bool {
        self.farthest < self.label
    }
}

/// Where the walk is, in terms of positions among the breakable constructs.
#[derive(Default)]
struct Position {
    open: Vec<Value>,
    breakable: Vec<usize>,
    loops: Vec<Value>,
    next: usize,
}

impl Position {
    /// Steps over an instruction. Gives the breakable construct that it opens or closes.
    fn step(&mut self, constructs: &[Construct], at: Value, op: Op) -> Option<usize> {
        if let Op::End(label) = op {
            self.open.pop();
            self.loops.pop_if(|open| *open == label);
            return self.breakable.pop_if(|index| constructs[*index].label == label);
        }
        self.open.extend(op.opens_construct().then_some(at));
        self.loops.extend(matches!(op, Op::Loop(_)).then_some(at));
        constructs.get(self.next).filter(|construct| construct.label == at)?;
        self.breakable.push(self.next);
        self.next += 1;
        Some(self.next - 1)
    }

    /// The target of a jump that is not allowed here, and whether it repeats it.
    fn forbidden(&self, constructs: &[Construct], op: Op) -> Option<(Value, bool)> {
        let (Op::Exit(target) | Op::Continue(target)) = op else { return None };
        let innermost = self.breakable.last().map(|&index| &constructs[index].label);
        let is_allowed = [self.open.last(), innermost, self.loops.last()].contains(&Some(&target));
        (!is_allowed).then_some((target, matches!(op, Op::Continue(_))))
    }
}

/// The breakable constructs in order, unless the function needs no change.
fn plan(function: &Function) -> Option<Vec<Construct>> {
    let (mut labels, mut open) = (Vec::new(), Vec::new());
    for (at, inst) in function.iter() {
        match inst.op {
            Op::End(_) => drop(open.pop()),
            Op::Exit(target) if function[target].op == Op::If && open.last() != Some(&target) => {
                labels.push(target)
            }
            op if op.opens_construct() => {
                open.push(at);
                labels.extend((op != Op::If).then_some(at));
            }
            _ => {}
        }
    }
    labels.sort_unstable();
    labels.dedup();
    let blank = |label| Construct {
        label,
        end: label,
        farthest: label,
        carried: Counts::default(),
        arrives: [false; 2],
    };
    let mut constructs: Vec<_> = labels.into_iter().map(blank).collect();
    let mut position = Position::default();
    for (at, inst) in function.iter().filter(|(_, inst)| inst.op.is_control()) {
        let mut routed = None;
        if let Some((target, repeats)) = position.forbidden(&constructs, inst.op) {
            let last = position.breakable
                [position.breakable.partition_point(|&index| constructs[index].label <= target)];
            constructs[last].arrives[usize::from(repeats)] = true;
            let mut carried = Counts::default();
            function.operands(inst).iter().for_each(|&value| *carried.of(function.ty(value)) += 1);
            routed = Some((target, carried));
        }
        if let (Some(index), Op::End(_)) = (position.step(&constructs, at, inst.op), inst.op) {
            constructs[index].end = at;
            routed = Some((constructs[index].farthest, constructs[index].carried.clone()));
        }
        if let (Some((target, carried)), Some(&index)) = (routed, position.breakable.last())
            && target < constructs[index].label
        {
            constructs[index].farthest = constructs[index].farthest.min(target);
            constructs[index].carried.include(&carried);
        }
    }
    constructs.iter().any(|it| it.is_routed() || function[it.label].op == Op::If).then_some(constructs)
}

/// The route of a jump. Zero is no jump.
fn route(target: Value, repeats: bool) -> u32 {
    1 + 2 * target.index() as u32 + u32::from(repeats)
}

struct Router<'a> {
    builder: Builder,
    rewriter: Rewriter<'a>,
}

fn rebuild(old: &Function, constructs: &[Construct]) -> Function {
    let mut router = Router { builder: Builder::replacing(old), rewriter: Rewriter::new(old) };
    router.builder.keeps_constructs = true;
    let mut position = Position::default();
    for (at, inst) in old.iter() {
        let Router { builder, rewriter } = &mut router;
        if !inst.op.is_control() {
            rewriter.copy(builder, at);
            continue;
        }
        let operands = rewriter.operands(builder, inst);
        builder.loc = inst.loc;
        let forbidden = position.forbidden(constructs, inst.op);
        let stepped = position.step(constructs, at, inst.op).map(|index| &constructs[index]);
        let innermost = position.breakable.last().map(|&index| &constructs[index]);
        match (inst.op, stepped, forbidden.zip(innermost)) {
            (_, _, Some(((target, repeats), innermost))) => {
                let route = builder.u32(route(target, repeats));
                router.pass_through(innermost, route, &operands);
            }
            (Op::Exit(target), ..) => match constructs.binary_search_by_key(&target, |it| it.label) {
                Ok(index) => router.exit(&constructs[index], operands),
                Err(_) => rewriter.copy_with(builder, at, &operands),
            },
            (Op::If, Some(_), _) => {
                rewriter.set(at, builder.begin_block());
                builder.begin_if(operands[0]);
            }
            (Op::End(label), Some(construct), _) => {
                if old[label].op == Op::If {
                    builder.end();
                }
                rewriter.pending = builder.end();
                if let Some(outer) = innermost.filter(|_| construct.is_routed() && builder.is_reachable()) {
                    router.follow_routes(construct, outer);
                }
            }
            _ => rewriter.copy_with(builder, at, &operands),
        }
    }
    router.builder.finish()
}

impl Router<'_> {
    fn leave(&mut self, construct: &Construct, results: &[Value]) {
        let label = self.rewriter.value(&mut self.builder, construct.label);
        self.builder.exit(label, results);
    }

    /// Exits `construct` as the source meant to.
    fn exit(&mut self, construct: &Construct, mut results: Values) {
        if construct.is_routed() {
            results.push(self.builder.u32(0));
            results.extend(construct.carried.types().map(|ty| self.builder.undefined(ty)));
        }
        self.leave(construct, &results);
    }

    /// Exits `construct` on the way to somewhere else.
    fn pass_through(&mut self, construct: &Construct, route: Value, values: &[Value]) {
        let builder = &mut self.builder;
        let mut results: Values =
            self.rewriter.old.types_after(construct.end).map(|ty| builder.undefined(ty)).collect();
        results.push(route);
        let first = results.len();
        results.extend(construct.carried.types().map(|ty| builder.undefined(ty)));
        let positions = construct.carried.positions(values.iter().map(|&value| builder.ty(value)));
        positions
            .zip(values)
            .for_each(|(position, &value)| position.into_iter().for_each(|at| results[first + at] = value));
        self.leave(construct, &results);
    }

    /// After the end of `construct`, takes each routed jump one step on.
    fn follow_routes(&mut self, construct: &Construct, outer: &Construct) {
        let old = self.rewriter.old;
        let own = old.types_after(construct.end).count();
        let (taken, carried) =
            (self.rewriter.pending[own], Values::from_slice(&self.rewriter.pending[own + 1..]));
        for repeats in [false, true].into_iter().filter(|&repeats| construct.arrives[usize::from(repeats)]) {
            let arrived = self.builder.compare_with(Compare::Eq, taken, route(outer.label, repeats).into());
            self.builder.begin_if(arrived);
            let types = old.types_after(if repeats { outer.label } else { outer.end });
            let values: Values =
                construct.carried.positions(types).flatten().map(|position| carried[position]).collect();
            if repeats {
                let label = self.rewriter.value(&mut self.builder, outer.label);
                self.builder.repeat(label, &values);
            } else {
                self.exit(outer, values);
            }
            self.builder.end();
        }
        if construct.farthest < outer.label {
            let goes_on = self.builder.compare_with(Compare::Ne, taken, 0);
            self.builder.begin_if(goes_on);
            self.pass_through(outer, taken, &carried);
            self.builder.end();
        }
    }
}
