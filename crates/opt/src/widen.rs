//! Joins neighbouring accesses to a buffer into one of up to 16 bytes, and tells each its alignment.
//!
//! In a stretch with no branch, barrier or atomic, accesses with one base form a group. A load joins
//! its group if no store since the group's first may overlap it. A group of stores ends when another
//! access may overlap one of them. Each group is then cut into aligned runs with no gaps: a run of loads
//! is made at its first, and a run of stores at its last. No byte is touched that was not before.

use crate::address::{Addresses, Span};
use crate::alias::Roots;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spiracl_ir::{Access, Builder, Function, Op, Rewriter, Space, Type, Value, Values};

const MAX_SIZE: u32 = 16;
/// How many accesses wait for neighbours.
const CAPACITY: usize = 128;

#[derive(Clone, Copy)]
struct Member {
    at: Value,
    span: Span,
    ty: Type,
    align: u32,
}

struct Group {
    is_store: bool,
    members: SmallVec<[Member; 4]>,
}

/// One access that stands for its members.
struct Run {
    ty: Type,
    offset: i32,
    align: u32,
    members: SmallVec<[Member; 4]>,
}

#[derive(Default)]
struct Planner {
    groups: Vec<Group>,
    /// The stores of this stretch.
    stores: Vec<Member>,
    waiting: usize,
    runs: Vec<Run>,
}

pub(crate) fn run(old: &Function, roots: Roots, pointer_bits: u32) -> Option<Function> {
    let is_in = |pointer, spaces: [Space; 2]| spaces.map(Type::ptr).contains(&old.ty(pointer));
    old.insts().iter().find(|inst| matches!(inst.op, Op::Bound(_)) && inst.ty.is_pointer())?;
    let mut addresses = Addresses::new(old, roots);
    let mut planner = Planner::default();
    for (at, inst) in old.iter() {
        let operands = old.operands(inst);
        match inst.op {
            // Private and local memory are apart from every buffer.
            Op::Load(access) | Op::Store(access)
                if !access.volatile && is_in(operands[0], [Space::Private, Space::Local]) => {}
            Op::Load(access) | Op::Store(access)
                if !access.volatile && is_in(operands[0], [Space::Global, Space::Constant]) =>
            {
                let ty = operands.get(1).map_or(inst.ty, |&stored| old.ty(stored));
                let span = addresses.span(operands[0], ty.size(pointer_bits));
                planner.add(Member { at, span, ty, align: access.align() }, operands.len() == 2);
            }
            op if op.is_control() || !op.effects().is_empty() => planner.end_stretch(),
            _ => {}
        }
    }
    (!planner.runs.is_empty()).then(|| rebuild(old, &planner.runs))
}

impl Planner {
    fn add(&mut self, member: Member, is_store: bool) {
        if self.waiting == CAPACITY {
            self.end_stretch();
        }
        self.waiting += 1;
        let overlaps = |other: &Member| other.span.may_overlap(&member.span);
        let is_overlapped = |group: &mut Group| group.is_store && group.members.iter().any(overlaps);
        for group in self.groups.extract_if(.., is_overlapped) {
            // These stores may now be made as late as the last of them.
            let at = group.members[group.members.len() - 1].at;
            self.stores.extend(group.members.iter().map(|&member| Member { at, ..member }));
            cut(group, &mut self.runs);
        }
        let is_behind_store = |group: &mut Group| {
            let first = &group.members[0];
            !is_store
                && !group.is_store
                && first.span.base == member.span.base
                && self.stores.iter().any(|store| store.at > first.at && overlaps(store))
        };
        self.groups.extract_if(.., is_behind_store).for_each(|group| cut(group, &mut self.runs));
        self.stores.extend(is_store.then_some(member));
        if !member.span.is_compact || !(member.ty.is_int() || member.ty.is_float()) {
            return;
        }
        let is_own =
            |group: &&mut Group| group.is_store == is_store && group.members[0].span.base == member.span.base;
        match self.groups.iter_mut().find(is_own) {
            Some(group) => group.members.push(member),
            None => self.groups.push(Group { is_store, members: [member].into_iter().collect() }),
        }
    }

    fn end_stretch(&mut self) {
        self.groups.drain(..).for_each(|group| cut(group, &mut self.runs));
        self.stores.clear();
        self.waiting = 0;
    }
}

fn cut(mut group: Group, runs: &mut Vec<Run>) {
    group.members.sort_by_key(|member| (member.span.offset, u32::MAX - member.span.size));
    let mut rest = &group.members[..];
    while let [first, ..] = rest {
        let align = first.align.max(first.span.align());
        let (count, size) = longest_run(rest, align.min(MAX_SIZE));
        let members;
        (members, rest) = rest.split_at(count);
        if count == 1 && (first.align >= align.min(size) || first.ty.lanes == 3) {
            continue;
        }
        let lane = members.iter().map(|member| member.ty.element()).reduce(|a, b| match a == b {
            true => a,
            false => Type::int(a.lane_bits().min(b.lane_bits())),
        });
        let ty = lane.map_or(first.ty, |lane| lane.with_lanes((size / lane.size(0)) as u8));
        runs.push(Run { ty, offset: first.span.offset, align, members: members.into() });
    }
}

/// How many of the first `members` fill a power of two of bytes, at most `limit`, and how many bytes.
fn longest_run(members: &[Member], limit: u32) -> (usize, u32) {
    let start = members[0].span;
    let (mut best, mut end) = ((1, start.size), 0);
    for (index, member) in members.iter().enumerate() {
        let from = member.span.offset.wrapping_sub(start.offset) as u32;
        if from > end || from + member.span.size > limit || !from.is_multiple_of(member.ty.element().size(0))
        {
            break;
        }
        end = end.max(from + member.span.size);
        if end.is_power_of_two() {
            best = (index + 1, end);
        }
    }
    best
}

fn rebuild(old: &Function, runs: &[Run]) -> Function {
    let mut members = FxHashMap::default();
    for (index, run) in runs.iter().enumerate() {
        members.extend(run.members.iter().map(|member| (member.at, (index, member))));
    }
    let mut loaded = vec![Value::NONE; runs.len()];
    Rewriter::rebuild(old, |rewriter, b, at, inst| {
        let is_store = matches!(inst.op, Op::Store(_));
        let &(index, own) = (is_store || matches!(inst.op, Op::Load(_))).then(|| members.get(&at))??;
        let run = &runs[index];
        if is_store && run.members.iter().any(|member| member.at > at) {
            return Some(Value::NONE);
        }
        if loaded[index] == Value::NONE {
            let pointer = rewriter.value(b, old.operands(inst)[0]);
            let start = b.ptr_offset(pointer, run.offset.wrapping_sub(own.span.offset).into());
            if is_store {
                let value = run.join(b, |b, member| rewriter.value(b, old.operands(&old[member.at])[1]));
                b.store(start, value, Access::aligned(run.align));
                return Some(Value::NONE);
            }
            loaded[index] = b.load(run.ty, start, Access::aligned(run.align));
        }
        Some(run.part(b, loaded[index], own))
    })
}

impl Run {
    /// The lanes of the run that a member covers.
    fn lanes_of(&self, member: &Member) -> std::ops::Range<u8> {
        let (size, from) = (self.ty.element().size(0), member.span.offset.wrapping_sub(self.offset) as u32);
        (from / size) as u8..((from + member.span.size) / size) as u8
    }

    /// How many lanes of the run make one of a member.
    fn ratio(&self, member: &Member) -> u8 {
        (member.ty.lane_bits() / self.ty.lane_bits()) as u8
    }

    fn part(&self, b: &mut Builder, whole: Value, member: &Member) -> Value {
        let pieces: Values = self.lanes_of(member).map(|lane| b.extract(whole, lane)).collect();
        let lane = |pieces: &[Value]| {
            let bits = b.construct(pieces);
            b.bitcast(bits, member.ty.element())
        };
        let lanes: Values = pieces.chunks(self.ratio(member).into()).map(lane).collect();
        b.construct(&lanes)
    }

    /// Stores in one run never overlap.
    fn join(&self, b: &mut Builder, mut value_of: impl FnMut(&mut Builder, &Member) -> Value) -> Value {
        let mut pieces = Values::new();
        for member in &self.members {
            let value = value_of(b, member);
            for lane in b.lanes(value) {
                let bits = b.bitcast(lane, self.ty.with_lanes(self.ratio(member)));
                pieces.extend(b.lanes(bits));
            }
        }
        b.construct(&pieces)
    }
}
