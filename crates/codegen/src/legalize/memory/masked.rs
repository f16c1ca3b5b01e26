//! Masked accesses, lane by lane. A lane that is off accesses a stack slot instead, which takes no branch.

use gisel_mir::op::*;
use gisel_mir::{Align, MemAccess, Type};

use crate::legalize::{Op, Val, Values};

/// Calls `access` with each lane's number, address and memory access.
fn each_lane<'a>(op: &Op<'a>, ty: Type, base: Val<'a>, mask: Val<'a>, mut access: impl FnMut(u32, Val<'a>, MemAccess)) {
    let is_scattered = matches!(op.opcode, G_MASKED_GATHER | G_MASKED_SCATTER);
    if !ty.lane_bits().is_multiple_of(8) && !is_scattered {
        return drop(op.refuse());
    }
    let bytes = ty.element().bytes();
    let (spare, mut next) = (op.cx.temporary(bytes.next_power_of_two()), base);
    let unaligned = MemAccess { align: Align::ONE, ..op.access() };
    for (lane, is_on) in (0..).zip(mask.settled().each_lane()) {
        let address = match op.opcode {
            _ if is_scattered => base.lane(lane),
            G_MASKED_LOAD | G_MASKED_STORE => base.offset(lane * bytes),
            _ => {
                let after = next.binary(G_PTR_ADD, is_on.unsigned(64) * bytes);
                std::mem::replace(&mut next, after)
            }
        };
        if !is_on.is(0) {
            access(lane, is_on.select(address.bitcast(Type::PTR), spare), unaligned);
        }
    }
}

pub(super) fn load<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, [base, mask, others]) = (op.cx, op.ty(), op.args());
    let mut lanes = Values::from_elem(cx.undef(ty.element()), ty.lanes() as usize);
    each_lane(op, ty, base, mask, |lane, address, access| lanes[lane as usize] = address.load(ty.element(), access, 0));
    let loaded = cx.vector(&lanes);
    if others.is_undef() { loaded } else { mask.settled().select(loaded, others) }
}

pub(super) fn store(op: &Op) {
    let [value, base, mask] = op.args();
    each_lane(op, value.ty(), base, mask, |lane, address, access| address.store(value.lane(lane), access, 0));
}
