//! Folds what a rewrite asks for before it is written. Parts are often constants, such as the upper limb of a
//! zero-extension, and the formulas rely on this instead of having special cases.

use gisel_mir::op::*;
use gisel_mir::{Opcode, sign_extend};

use super::{Op, Val};

pub(super) fn simplify<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    match op.opcode {
        G_ADD | G_SUB | G_MUL | G_UMULH | G_UREM | G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR | G_PTR_ADD => {
            let [lhs, rhs] = op.args();
            fold(op.opcode, lhs, rhs).or_else(|| identity(op.opcode, lhs, rhs))
        }
        G_SELECT => {
            let [condition, if_true, if_false] = op.args();
            let chosen = condition.constant().map(|bits| if bits == 0 { if_false } else { if_true });
            chosen.or((if_true.reg == if_false.reg).then_some(if_true))
        }
        G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT | G_BITCAST => cast(op),
        _ => None,
    }
}

fn fold<'a>(opcode: Opcode, lhs: Val<'a>, rhs: Val<'a>) -> Option<Val<'a>> {
    let (a, b, width) = (lhs.constant()?, rhs.constant()?, lhs.lane_bits());
    let amount = b.min(127) as u32;
    let bits = match opcode {
        G_ADD => a.wrapping_add(b),
        G_SUB => a.wrapping_sub(b),
        G_MUL => a.wrapping_mul(b),
        G_UREM => a.checked_rem(b)?,
        G_AND => a & b,
        G_OR => a | b,
        G_XOR => a ^ b,
        G_SHL => a << amount,
        G_LSHR => a >> amount,
        G_ASHR => (sign_extend(a, width) >> amount) as u128,
        _ => return None,
    };
    Some(lhs.cx.bits(lhs.ty(), bits))
}

fn identity<'a>(opcode: Opcode, lhs: Val<'a>, rhs: Val<'a>) -> Option<Val<'a>> {
    match opcode {
        G_MUL | G_UMULH | G_AND if rhs.is(0) => Some(rhs),
        G_MUL | G_UMULH | G_AND | G_SHL | G_LSHR | G_ASHR if lhs.is(0) => Some(lhs),
        G_ADD | G_OR | G_XOR if lhs.is(0) => Some(rhs),
        G_UREM => None,
        _ if rhs.is(0) => Some(lhs),
        G_AND if rhs.is(-1) => Some(lhs),
        G_MUL if rhs.is(1) => Some(lhs),
        _ => None,
    }
}

fn cast<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, src, ty) = (op.cx, op.arg(0), op.ty());
    if src.is_undef() {
        return Some(if matches!(op.opcode, G_ZEXT | G_SEXT) { cx.int(ty, 0) } else { cx.undef(ty) });
    }
    let bits = src.constant().filter(|_| ty.lane_bits() <= 128)?;
    match op.opcode {
        G_BITCAST if ty.lanes() != src.lanes() && bits != 0 => None,
        G_SEXT | G_ANYEXT => Some(cx.bits(ty, sign_extend(bits, src.lane_bits()) as u128)),
        _ => Some(cx.bits(ty, bits)),
    }
}
