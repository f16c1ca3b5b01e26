//! Masked accesses. Unless the target has them they go lane by lane, and a lane that is off accesses a stack slot
//! instead, which takes no branch. No pointer into a segment can name that slot, so there a branch skips the lane.

use gisel_mir::op::*;
use gisel_mir::{Align, MemAccess, Type};

use crate::{Op, Val, Values};

/// Calls `access` with each lane's number, address and memory access. Gives what it gives, or else `skipped`.
fn each_lane<'a, const N: usize>(
    op: &Op<'a>,
    ty: Type,
    [base, mask]: [Val<'a>; 2],
    skipped: [Val<'a>; N],
    access: impl Fn(u32, Val<'a>, MemAccess) -> [Val<'a>; N],
) -> Vec<[Val<'a>; N]> {
    let is_scattered = matches!(op.opcode, G_MASKED_GATHER | G_MASKED_SCATTER);
    if !ty.lane_bits().is_multiple_of(8) && !is_scattered {
        op.refuse();
        return vec![skipped; ty.lanes() as usize];
    }
    let bytes = ty.element().bytes();
    let (spare, mut next) = (op.cx.temporary(bytes.next_power_of_two()), base);
    let unaligned = MemAccess { align: Align::ONE, ..op.access() };
    let access_lane = |(lane, is_on): (u32, Val<'a>)| {
        let address = match op.opcode {
            _ if is_scattered => base.lane(lane),
            G_MASKED_LOAD | G_MASKED_STORE => base.offset(lane * bytes),
            _ => {
                let after = next.binary(G_PTR_ADD, is_on.unsigned(64) * bytes);
                std::mem::replace(&mut next, after)
            }
        };
        if is_on.is(0) || address.is_in_segment() {
            op.cx.when(is_on, skipped, || access(lane, address, unaligned))
        } else {
            access(lane, is_on.select(address.bitcast(Type::PTR), spare), unaligned)
        }
    };
    (0..).zip(mask.settled().each_lane()).map(access_lane).collect()
}

/// `value` is what a store writes, or what a load keeps in the other lanes.
fn by_target<'a>(op: &Op<'a>, [value, base, mask]: [Val<'a>; 3]) -> Option<Val<'a>> {
    let (cx, lowering) = (op.cx, op.cx.env.lowering);
    if !lowering.takes_mask_bits(&cx.func(), value.ty()) {
        return None;
    }
    let bits = mask.settled().bitcast(Type::int(mask.lanes())).low(64);
    cx.with_builder(|b| lowering.masked_access(b, op.opcode, value.reg, base.reg, bits.reg)).map(|reg| cx.val(reg))
}

pub(super) fn load<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, [base, mask, others]) = (op.cx, op.ty(), op.args());
    if let Some(loaded) = by_target(op, [others, base, mask]) {
        return loaded;
    }
    let load_lane = |_, address: Val<'a>, access| [address.load(ty.element(), access, 0)];
    let lanes = each_lane(op, ty, [base, mask], [cx.undef(ty.element())], load_lane);
    let loaded = cx.vector(&lanes.into_iter().flatten().collect::<Values>());
    if others.is_undef() { loaded } else { mask.settled().select(loaded, others) }
}

pub(super) fn store(op: &Op) {
    let [value, base, mask] = op.args();
    if by_target(op, [value, base, mask]).is_some() {
        return;
    }
    each_lane(op, value.ty(), [base, mask], [], |lane, address, access| {
        address.store(value.lane(lane), access, 0);
        []
    });
}
