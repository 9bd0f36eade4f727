//! Records how each object is used, and picks the element type of those that are one array.

use crate::analysis::{Analysis, Instance};
use crate::dispatch::INLINE_TARGETS;
use crate::sets::{Members, Set, Sets};
use crate::{ObjectId, Objects, Storage, Target};
use spiracl_ir::{CastOp, Effects, Function, FunctionId, Module, Op, Space, Type, Value};

/// How the module uses one object.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub read: bool,
    pub written: bool,
    pub volatile: bool,
    /// A pointer into it is compared or escapes, so a kernel can tell whether it is null or another object.
    pub observed: bool,
    /// A pointer into it becomes an integer, or is stored.
    pub escapes: bool,
    /// A function other than its owner accesses it.
    pub shared: bool,
    shape: Option<Shape>,
    /// The largest element that every copy and fill of it can move whole.
    granule: Option<u32>,
    /// The element that its atomic operations need.
    atomic: Option<Type>,
}

/// The loads and stores of one object, summed up.
#[derive(Clone, Copy, Debug)]
struct Shape {
    /// The type of every access, if there is one and each is aligned to it.
    whole: Option<Type>,
    /// Likewise for the lanes.
    lane: Option<Type>,
    /// In bytes, of the pieces that accesses break into.
    narrowest: u32,
    widest: u32,
    /// In bytes, of whole accesses.
    largest: u32,
}

impl Usage {
    pub fn is_accessed(&self) -> bool {
        self.read || self.written
    }

    pub fn has_atomics(&self) -> bool {
        self.atomic.is_some()
    }

    /// The size of the type that the source takes it for: its largest access where all have the same
    /// lanes, and otherwise its narrowest.
    pub fn apparent_size(&self) -> u32 {
        self.shape.map_or(1, |shape| if shape.lane.is_some() { shape.largest } else { shape.narrowest })
    }

    fn record(&mut self, ty: Type, align: u32) {
        let lane_size = ty.lane_bits() / 8;
        let piece = lane_size.min(align);
        let chunk = ty.with_lanes(ty.lanes.min(4));
        let whole = (chunk.lanes != 3 && align >= lane_size * u32::from(chunk.lanes)).then_some(chunk);
        let lane = (piece == lane_size).then_some(ty.element());
        let shape =
            self.shape.get_or_insert(Shape { whole, lane, narrowest: piece, widest: piece, largest: 0 });
        shape.whole = shape.whole.filter(|_| shape.whole == whole);
        shape.lane = shape.lane.filter(|_| shape.lane == lane);
        shape.narrowest = shape.narrowest.min(piece);
        shape.widest = shape.widest.max(piece);
        shape.largest = shape.largest.max(ty.size(0).next_power_of_two());
    }

    /// The type of all accesses where they agree. Otherwise words, unless all are narrower.
    pub(crate) fn element(&self, storage: Storage, target: &dyn Target) -> Type {
        let granule = self.granule.unwrap_or(u32::MAX);
        let word =
            Shape { whole: None, lane: None, narrowest: granule.min(4), widest: granule.min(4), largest: 0 };
        let Shape { whole, lane, narrowest, widest, .. } = self.shape.unwrap_or(word);
        let narrowest = narrowest.min(granule);
        if let Some(atomic) = self.atomic {
            return if narrowest * 8 >= atomic.lane_bits() { atomic } else { atomic.as_int() };
        }
        let unit = if narrowest == widest || widest < 4 { narrowest } else { 4 };
        if unit < 4 && !target.can_store(storage, unit * 8) {
            return Type::I32;
        }
        let fits = |ty: &Type| ty.lane_bits() == unit * 8 && ty.size(0) <= granule;
        whole.filter(fits).or(lane.filter(fits)).unwrap_or(Type::int(unit * 8))
    }
}

#[derive(Default)]
pub(crate) struct KernelCensus {
    /// In order of their numbers.
    pub escaped: Vec<ObjectId>,
    /// It accesses global or constant memory through an unknown pointer.
    pub decodes_buffers: bool,
}

pub(crate) struct Census {
    pub usage: Vec<Usage>,
    pub kernels: Vec<KernelCensus>,
    has_addresses: bool,
}

impl Census {
    /// The objects behind `set`, with unknowns spelled out and null left out. Device memory is last.
    pub fn targets(&self, sets: &Sets, objects: &Objects, set: Set, kernel: Option<usize>) -> Members {
        let mut targets = Members::new();
        for object in sets.members(set).filter(|&object| object != ObjectId::NULL) {
            let Some(space) = object.unknown_space() else {
                targets.push(object);
                continue;
            };
            let escaped = kernel.map_or(&[][..], |kernel| &self.kernels[kernel].escaped);
            let device = self.has_addresses.then_some(ObjectId::DEVICE);
            targets
                .extend(escaped.iter().copied().chain(device).filter(|&object| objects[object].is_in(space)));
        }
        targets.sort_unstable_by_key(|&object| (object == ObjectId::DEVICE, object));
        targets.dedup();
        targets
    }
}

pub(crate) fn take(module: &Module, objects: &Objects, analysis: &Analysis, target: &dyn Target) -> Census {
    let mut census = Census {
        usage: vec![Usage::default(); objects.count()],
        kernels: Vec::new(),
        has_addresses: target.has_addresses(),
    };
    let reached = analysis.reached(&analysis.entries);
    let mut escapes = vec![Vec::new(); analysis.instances.len()];
    for &index in &reached {
        escapes[index] = escaping_sets(module, analysis, &analysis.instances[index], &mut census.usage);
    }
    let mut everywhere = Vec::new();
    for (id, object) in objects.iter() {
        everywhere.extend(object.stored_pointers.iter().map(|pointer| pointer.target));
        everywhere.extend(object.persistent.then_some(id));
    }
    for &entry in &analysis.entries {
        let sets = analysis.reached(&[entry]).into_iter().flat_map(|index| &escapes[index]);
        let mut escaped: Vec<ObjectId> =
            sets.flat_map(|&set| analysis.sets.members(set)).chain(everywhere.iter().copied()).collect();
        escaped.retain(|object| object.is_ordinary());
        escaped.sort_unstable();
        escaped.dedup();
        for object in &escaped {
            let usage = &mut census.usage[object.index()];
            (usage.escapes, usage.observed) = (true, true);
        }
        census.kernels.push(KernelCensus { escaped, decodes_buffers: false });
    }
    for &index in &reached {
        Recorder { module, objects, analysis, census: &mut census, instance: &analysis.instances[index] }
            .run();
    }
    census
}

/// The sets whose pointers an instance turns into integers. Also notes which objects it compares.
fn escaping_sets(module: &Module, analysis: &Analysis, instance: &Instance, usage: &mut [Usage]) -> Vec<Set> {
    let function = &module[instance.context.function];
    let sets = &analysis.sets;
    let mut callees = instance.callees.iter().map(|&callee| &analysis.instances[callee]);
    let mut escaping = Vec::new();
    for &at in &analysis.summaries[instance.context.function.index()].relevant {
        let operand = |index: usize| analysis.set_of(instance, function.operands(&function[at])[index]);
        match function[at].op {
            Op::Store(_) => escaping.push(operand(1)),
            Op::Cast(CastOp::PtrToInt) => escaping.push(operand(0)),
            Op::Compare(_) if sets.has_unknown(operand(0)) || sets.has_unknown(operand(1)) => {
                escaping.extend([operand(0), operand(1)]);
            }
            Op::Compare(_) if operand(0) != operand(1) || operand(0).only().is_none() => {
                for object in sets.members(operand(0)).chain(sets.members(operand(1))) {
                    usage[object.index()].observed = true;
                }
            }
            Op::Call(_) => {
                let params =
                    callees.next().into_iter().flat_map(|callee| callee.context.params.iter().enumerate());
                escaping.extend(
                    params.filter(|&(_, &set)| sets.has_unknown(set)).map(|(index, _)| operand(index)),
                );
            }
            _ => {}
        }
        let result = analysis.set_of(instance, at);
        if result.only().is_none() && sets.has_unknown(result) {
            escaping.push(result);
        }
        escaping.pop_if(|set| *set == Set::EMPTY);
    }
    escaping.push(if sets.has_unknown(instance.result) { instance.result } else { Set::EMPTY });
    escaping.dedup();
    escaping
}

struct Recorder<'a> {
    module: &'a Module,
    objects: &'a Objects,
    analysis: &'a Analysis,
    census: &'a mut Census,
    instance: &'a Instance,
}

impl Recorder<'_> {
    fn run(&mut self) {
        let id: FunctionId = self.instance.context.function;
        let function: &Function = &self.module[id];
        for &at in &self.analysis.summaries[id.index()].relevant {
            let inst = &function[at];
            let operands = function.operands(inst);
            let in_memory = |ty| crate::rewrite::memory_type(ty, self.module.pointer_bits);
            match inst.op {
                Op::Load(access) | Op::Store(access) => {
                    let stored = operands.get(1).map(|&value| function.ty(value));
                    let ty = in_memory(stored.unwrap_or(inst.ty));
                    self.each(operands[0], stored.is_some(), access.volatile, |usage| {
                        usage.record(ty, access.align())
                    });
                }
                Op::Copy { size, access } | Op::Zero { size, access } => {
                    let granule = access.at_offset(size).align();
                    for (index, &pointer) in operands.iter().enumerate() {
                        self.each(pointer, index == 0, access.volatile, |usage| {
                            usage.granule = Some(usage.granule.map_or(granule, |other| other.min(granule)));
                        });
                    }
                }
                Op::Raw { id, effects, .. } => {
                    let pointee = self.module[id].pointee.unwrap_or(Type::I32);
                    for &pointer in operands.iter().filter(|&&operand| function.ty(operand).is_pointer()) {
                        self.each(pointer, effects.contains(Effects::WRITES), false, |usage| {
                            usage.read = true;
                            usage.record(pointee, pointee.size(0));
                            usage.atomic = Some(match usage.atomic {
                                Some(other) if other != pointee => {
                                    Type::int(other.lane_bits().max(pointee.lane_bits()))
                                }
                                _ => pointee,
                            });
                        });
                    }
                }
                _ => {}
            }
        }
    }

    fn each(&mut self, pointer: Value, writes: bool, volatile: bool, mut record: impl FnMut(&mut Usage)) {
        let set = self.analysis.set_of(self.instance, pointer);
        let kernel = self.instance.context.kernel;
        let targets = self.census.targets(&self.analysis.sets, self.objects, set, kernel);
        for &id in &targets {
            let (object, usage) = (&self.objects[id], &mut self.census.usage[id.index()]);
            usage.written |= writes;
            usage.read |= !writes;
            usage.volatile |= volatile;
            usage.shared |=
                object.owner != Some(self.instance.context.function) || targets.len() > INLINE_TARGETS;
            record(usage);
            if let Some(kernel) = kernel
                && id.is_ordinary()
                && object.size.is_none()
                && object.space != Space::Local
            {
                self.census.kernels[kernel].decodes_buffers |= self.analysis.sets.has_unknown(set);
            }
        }
    }
}
