//! What the work-items of a group do together, and pipes.

use spiracl_builtins::{Pointee, Scalar};
use spiracl_ir::BinaryOp::{Add, Sub};
use spiracl_ir::{Access, Compare, Op, Type, Value, Values};
use spirv::Scope;

use super::Site;

/// OpenCL C's word for each of SPIR-V's group operations.
const OPERATIONS: [&str; 4] = ["reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce"];

/// OpenCL C's word for what an instruction combines values with, and whether they are signed.
fn combination(name: &str) -> Option<(&'static str, bool)> {
    let word = match name.trim_end_matches("KHR") {
        "IAdd" | "FAdd" => "add",
        "IMul" | "FMul" => "mul",
        "SMin" | "UMin" | "FMin" => "min",
        "SMax" | "UMax" | "FMax" => "max",
        "BitwiseAnd" => "and",
        "BitwiseOr" => "or",
        "BitwiseXor" => "xor",
        "LogicalAnd" => "logical_and",
        "LogicalOr" => "logical_or",
        "LogicalXor" => "logical_xor",
        _ => return None,
    };
    Some((word, name.starts_with('S')))
}

impl Site<'_> {
    /// Gives `build` the word for the group that `execution` names. If only inlining will tell which, it builds both.
    pub(super) fn in_scope(
        &mut self,
        execution: Value,
        build: impl Fn(&mut Self, &str) -> Option<Value>,
    ) -> Option<Value> {
        let execution = self.index(execution, Type::I32)?;
        if let Some(known) = self.b.bits(execution) {
            return match Scope::from_u32(known as u32)? {
                // Clang 22 gives a barrier its memory scope here as well.
                Scope::Workgroup | Scope::Device | Scope::CrossDevice => build(self, "work_group"),
                Scope::Subgroup => build(self, "sub_group"),
                _ => None,
            };
        }
        let is_sub_group = self.b.compare_with(Compare::Eq, execution, Scope::Subgroup as i64);
        let label = self.b.begin_if(is_sub_group);
        let mut ty = Type::VOID;
        for group in ["sub_group", "work_group"] {
            if group == "work_group" {
                self.b.begin_else();
            }
            let value = Some(build(self, group)?)
                .filter(|&value| value != Value::NONE && self.b.ty(value) != Type::VOID);
            ty = value.map_or(ty, |value| self.b.ty(value));
            self.b.exit(label, value.as_slice());
        }
        Some(if ty == Type::VOID {
            self.b.end().first().copied().unwrap_or(Value::NONE)
        } else {
            self.b.end_with(ty)
        })
    }

    /// Calls a builtin that gives the type of `value`. Where there is no such overload, it goes a lane at a time, and
    /// with booleans and narrow integers in 32 bits.
    fn collective(&mut self, name: &str, signed: bool, value: Value, rest: &[Value]) -> Option<Value> {
        let ty = self.b.ty(value);
        let args: Values = [value].iter().chain(rest).copied().collect();
        if let Some(direct) = self.call(name, signed, &args, ty) {
            return Some(direct);
        }
        match ty {
            _ if ty.is_vector() => {
                self.each_lane(value, |site, lane| site.collective(name, signed, lane, rest))
            }
            Type::BOOL => {
                let word = self.predicate(value)?;
                let word = self.collective(name, signed, word, rest)?;
                self.truth(word, ty)
            }
            // Only the bitwise functions lack these, and their bits do not mix.
            Type::I64 => {
                let halves = self.b.bitcast(value, Type::I32.with_lanes(2));
                let halves = self.collective(name, signed, halves, rest)?;
                Some(self.b.bitcast(halves, ty))
            }
            Type::I8 | Type::I16 => {
                let word = self.b.resize(value, Type::I32, signed);
                let mut word = self.collective(name, signed, word, rest)?;
                if signed {
                    // An exclusive scan starts from the narrow type's extreme.
                    let largest = (ty.lane_mask() / 2) as i64;
                    let args = [word, self.b.int(Type::I32, !largest), self.b.int(Type::I32, largest)];
                    word = self.call("clamp", true, &args, Type::I32)?;
                }
                Some(self.b.resize(word, ty, false))
            }
            _ => None,
        }
    }

    /// The instructions that every work-item of the group must reach.
    pub(super) fn group(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (&execution, args) = args.split_first()?;
        self.in_scope(execution, |site, group| match (name, args) {
            ("All" | "Any", &[predicate]) => {
                let predicate = site.predicate(predicate)?;
                site.test(&format!("{group}_{}", name.to_lowercase()), &[predicate], result)
            }
            ("Broadcast", &[value, source]) => {
                let ty = if group == "sub_group" { Type::I32 } else { site.size };
                let source = site
                    .b
                    .lanes(source)
                    .into_iter()
                    .map(|id| site.index(id, ty))
                    .collect::<Option<Values>>()?;
                site.collective(&format!("{group}_broadcast"), false, value, &source)
            }
            ("WaitEvents", _) => site.call("wait_group_events", true, args, Type::VOID),
            (_, &[operation, value]) => {
                let (operation, (word, signed)) =
                    (OPERATIONS.get(site.b.bits(operation)? as usize)?, combination(name)?);
                if group == "sub_group" && !["add", "min", "max"].contains(&word) {
                    return site.non_uniform(name, &[execution, args[0], value], result);
                }
                let name = format!("{group}_{operation}_{}", word.trim_start_matches("logical_"));
                site.collective(&name, signed, value, &[])
            }
            _ => None,
        })
    }

    /// The instructions for those work-items of a sub-group that are active.
    pub(super) fn non_uniform(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (&execution, args) = args.split_first()?;
        if self.b.bits(execution).is_some_and(|scope| scope != Scope::Subgroup as u64) {
            return None;
        }
        let moving = match (name, args) {
            ("Elect", []) => return self.test("sub_group_elect", &[], result),
            ("All" | "Any", &[predicate]) => {
                let predicate = self.predicate(predicate)?;
                return self.test(
                    &format!("sub_group_non_uniform_{}", name.to_lowercase()),
                    &[predicate],
                    result,
                );
            }
            ("AllEqual", &[value]) => {
                let lanes = self.each_lane(value, |site, lane| {
                    let lane = if site.b.ty(lane).is_bool() { site.predicate(lane)? } else { lane };
                    site.test("sub_group_non_uniform_all_equal", &[lane], Type::BOOL)
                })?;
                return self.numeric("All", &[lanes], result);
            }
            ("Ballot", &[predicate]) => {
                let predicate = self.predicate(predicate)?;
                return self.call("sub_group_ballot", true, &[predicate], result);
            }
            ("InverseBallot", _) => return self.test("sub_group_inverse_ballot", args, result),
            ("BallotBitExtract", &[mask, bit]) => {
                let bit = self.index(bit, Type::I32)?;
                return self.test("sub_group_ballot_bit_extract", &[mask, bit], result);
            }
            ("BallotBitCount", &[operation, mask]) => {
                let word =
                    ["bit_count", "inclusive_scan", "exclusive_scan"].get(self.b.bits(operation)? as usize)?;
                return self.ballot_number(word, mask, result);
            }
            ("BallotFindLSB", &[mask]) => return self.ballot_number("find_lsb", mask, result),
            ("BallotFindMSB", &[mask]) => return self.ballot_number("find_msb", mask, result),
            ("Broadcast", _) => "sub_group_non_uniform_broadcast",
            ("BroadcastFirst", _) => "sub_group_broadcast_first",
            ("Shuffle", _) => "sub_group_shuffle",
            ("ShuffleXor", _) => "sub_group_shuffle_xor",
            ("ShuffleUp", _) => "sub_group_shuffle_up",
            ("ShuffleDown", _) => "sub_group_shuffle_down",
            ("RotateKHR", [_, _]) => "sub_group_rotate",
            ("RotateKHR", _) => "sub_group_clustered_rotate",
            (_, &[operation, value, ref cluster @ ..]) => {
                let (operation, (word, signed)) =
                    (OPERATIONS.get(self.b.bits(operation)? as usize)?, combination(name)?);
                let kind = if cluster.is_empty() { "non_uniform_" } else { "" };
                let cluster = self.words(cluster)?;
                return self.collective(
                    &format!("sub_group_{kind}{operation}_{word}"),
                    signed,
                    value,
                    &cluster,
                );
            }
            _ => return None,
        };
        let (&value, numbers) = args.split_first()?;
        let numbers = self.words(numbers)?;
        self.collective(moving, false, value, &numbers)
    }

    fn words(&mut self, integers: &[Value]) -> Option<Values> {
        integers.iter().map(|&integer| self.index(integer, Type::I32)).collect()
    }

    fn ballot_number(&mut self, word: &str, mask: Value, result: Type) -> Option<Value> {
        let number = self.call(&format!("sub_group_ballot_{word}"), false, &[mask], Type::I32)?;
        (result.is_int() && !result.is_vector()).then(|| self.b.resize(number, result, false))
    }

    /// The shuffles and block accesses of `cl_intel_subgroups`, which SYCL compilers use for any device.
    pub(super) fn intel_sub_group(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let id = self.call("get_sub_group_local_id", false, &[], Type::I32)?;
        let width = self.call("get_max_sub_group_size", false, &[], Type::I32)?;
        match (name, args) {
            ("Shuffle" | "ShuffleXor", &[value, number]) => {
                let execution = self.b.u32(Scope::Subgroup as u32);
                self.non_uniform(name, &[execution, value, number], result)
            }
            // The two values are the halves of one sequence, twice as long as the sub-group.
            ("ShuffleDown" | "ShuffleUp", &[low, high, distance]) if self.b.ty(low) == self.b.ty(high) => {
                let distance = self.index(distance, Type::I32)?;
                let distance =
                    if name == "ShuffleUp" { self.b.binary(Sub, width, distance) } else { distance };
                let place = self.b.binary(Add, id, distance);
                let (is_low, beyond) =
                    (self.b.compare(Compare::ULt, place, width), self.b.binary(Sub, place, width));
                let source = self.b.select(is_low, place, beyond);
                let [low, high] =
                    [low, high].map(|half| self.collective("sub_group_shuffle", false, half, &[source]));
                Some(self.b.select(is_low, low?, high?))
            }
            // Lane n of each work-item's value lies n sub-groups on.
            ("BlockRead" | "BlockWrite", &[pointer, ref data @ ..]) if self.b.ty(pointer).is_pointer() => {
                let ty = Some(data.first().map_or(result, |&data| self.b.ty(data)))
                    .filter(|ty| ty.is_int() || ty.is_float())?;
                let (size, mut lanes) = (ty.lane_bits() / 8, Values::new());
                let mut address = self.b.ptr_add(pointer, id, size);
                for lane in 0..ty.lanes {
                    match data.first() {
                        Some(&data) => {
                            let part = self.b.extract(data, lane);
                            self.b.store(address, part, Access::aligned(size));
                        }
                        None => lanes.push(self.b.load(ty.element(), address, Access::aligned(size))),
                    }
                    address = self.b.ptr_add(address, width, size);
                }
                Some(if lanes.is_empty() { Value::NONE } else { self.b.construct(&lanes) })
            }
            _ => None,
        }
    }

    /// The untyped instruction has the size of an element among its operands. The other has `pointee` in its name.
    pub(super) fn async_copy(&mut self, pointee: Pointee, args: &[Value]) -> Option<Value> {
        let (&[execution, to, from], rest) = args.split_first_chunk()?;
        let (element, &[count, stride, event]) = rest.split_last_chunk()?;
        self.b.bits(execution).filter(|&scope| scope == Scope::Workgroup as u64)?;
        self.pointee = match element.first() {
            Some(&size) => match self.b.bits(size).filter(|size| size.is_power_of_two())? {
                size @ ..=4 => Pointee::Number(Scalar::integer(size as u32 * 8, false), 1),
                size @ ..=64 => Pointee::Number(Scalar::UInt, size as u8 / 4),
                128 => Pointee::Number(Scalar::ULong, 16),
                _ => return None,
            },
            None => Some(pointee).filter(|&pointee| pointee != Pointee::Other)?,
        };
        let args = [to, from, self.index(count, self.size)?, self.index(stride, self.size)?, event];
        self.call("async_work_group_strided_copy", false, &args, self.b.ty(event))
    }

    /// As in the IR, the last two operands are the size and the alignment of a packet.
    pub(super) fn pipe(&mut self, name: &str, args: &[Value], result: Type) -> Option<Value> {
        let (args, packet) = args.split_last_chunk::<2>()?;
        let packet = self.words(packet)?;
        let word = match name.trim_start_matches("Group") {
            "ReadPipe" | "ReservedReadPipe" => "read_pipe",
            "WritePipe" | "ReservedWritePipe" => "write_pipe",
            "ReserveReadPipePackets" => "reserve_read_pipe",
            "ReserveWritePipePackets" => "reserve_write_pipe",
            "CommitReadPipe" => "commit_read_pipe",
            "CommitWritePipe" => "commit_write_pipe",
            "GetNumPipePackets" => "get_pipe_num_packets",
            "GetMaxPipePackets" => "get_pipe_max_packets",
            _ => return None,
        };
        let call = |site: &mut Self, name: &str, args: &[Value]| {
            let (overload, mut operands) = site.resolve(name, true, args, result)?;
            operands.extend_from_slice(&packet);
            Some(site.b.emit(Op::Builtin(overload), result, &operands))
        };
        if !name.starts_with("Group") {
            return call(self, word, args);
        }
        self.in_scope(*args.first()?, |site, group| call(site, &format!("{group}_{word}"), &args[1..]))
    }

    pub(super) fn clock(&mut self, scope: Value, result: Type) -> Option<Value> {
        let group = match Scope::from_u32(self.b.bits(scope)? as u32)? {
            Scope::Workgroup => "work_group",
            Scope::Subgroup => "sub_group",
            _ => "device",
        };
        self.call(
            &format!("clock_read_{}{group}", if result.is_vector() { "hilo_" } else { "" }),
            false,
            &[],
            result,
        )
    }
}
