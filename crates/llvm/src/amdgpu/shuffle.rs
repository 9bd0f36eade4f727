//! Sub-group shuffles, which the device libraries lack. `ds_bpermute` fetches one word from another lane.

use spiracl_builtins::Collective;
use spiracl_ir as ir;

use crate::model::{BinaryOp, CastOp, FastMath, Value};
use crate::translate::{Builder, Site};

/// The value of `op`, if it is a shuffle.
pub(super) fn shuffle(b: &mut Builder, op: Collective, site: Site) -> Option<Value> {
    let step = match op {
        Collective::Shuffle => None,
        Collective::ShuffleXor => Some(BinaryOp::Xor),
        Collective::ShuffleUp => Some(BinaryOp::Sub),
        Collective::ShuffleDown => Some(BinaryOp::Add),
        _ => return None,
    };
    let lane = step.map_or(site.operands[1], |step| {
        let own = own_lane(b);
        b.binary(step, own, site.operands[1])
    });
    let word_size = b.int(32, 4);
    let address = b.binary(BinaryOp::Mul, lane, word_size);
    let [word, int, ty] = [ir::Type::I32, site.inst.ty.as_int(), site.inst.ty].map(|ty| b.ty(ty));
    let fetch = |b: &mut Builder, bits: Value| {
        let (to_word, back) = if site.inst.ty.lane_bits() < 32 {
            (CastOp::ZExt, CastOp::Trunc)
        } else {
            (CastOp::Trunc, CastOp::ZExt)
        };
        let own = b.cast(to_word, bits, word);
        let fetched = b.intrinsic("amdgcn.ds.bpermute", &[], word, FastMath::empty(), &[address, own]);
        b.cast(back, fetched, int)
    };
    let bits = b.cast(CastOp::BitCast, site.operands[0], int);
    let mut fetched = fetch(b, bits);
    if site.inst.ty.lane_bits() == 64 {
        let half = b.int(64, 32);
        let high = b.binary(BinaryOp::LShr, bits, half);
        let high = fetch(b, high);
        let high = b.binary(BinaryOp::Shl, high, half);
        fetched = b.binary(BinaryOp::Or, fetched, high);
    }
    Some(b.cast(CastOp::BitCast, fetched, ty))
}

/// The number of lanes below this one, counted in each half of a full mask.
fn own_lane(b: &mut Builder) -> Value {
    let (word, every_lane, none) = (b.ty(ir::Type::I32), b.int(32, u64::MAX), b.int(32, 0));
    ["amdgcn.mbcnt.lo", "amdgcn.mbcnt.hi"]
        .into_iter()
        .fold(none, |count, name| b.intrinsic(name, &[], word, FastMath::empty(), &[every_lane, count]))
}
