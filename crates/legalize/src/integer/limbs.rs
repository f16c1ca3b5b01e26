//! Operations on integers of several whole limbs.

use gisel_mir::IntPredicate::{self, *};
use gisel_mir::op::*;
use gisel_mir::{Opcode, Type};

use super::{divide, multiply, shift};
use crate::layout::LIMB_BITS;
use crate::{Op, Val, Values};

/// `None` if a formula on the whole value serves.
pub(super) fn rewrite<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, ty, a, b) = (op.cx, op.ty(), op.arg(0), || op.arg(1));
    let zipped = |a: Val<'a>, b: Val<'a>, each: &dyn Fn(Val<'a>, Val<'a>) -> Val<'a>| {
        cx.assemble(ty, &a.parts().into_iter().zip(b.parts()).map(|(a, b)| each(a, b)).collect::<Values>())
    };
    let value = match op.opcode {
        G_AND | G_OR | G_XOR => zipped(a, b(), &|a, b| a.binary(op.opcode, b)),
        G_SELECT => zipped(b(), op.arg(2), &|if_true, if_false| a.select(if_true, if_false)),
        G_ADD | G_SUB | G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE => {
            let (limbs, overflow) = carry_chain(op.opcode, &a.parts(), &b().parts(), op.values().nth(2));
            return Some([cx.assemble(ty, &limbs), overflow].into_iter().take(op.types.len()).collect());
        }
        G_ICMP => compare(op.int_predicate(), a, b()),
        G_MUL => multiply::limbs(a, b()),
        G_SHL | G_LSHR | G_ASHR => shift::limbs(op.opcode, a, b().unsigned(LIMB_BITS)),
        G_SDIV | G_UDIV | G_SREM | G_UREM => divide::limbs(op.opcode, a, b()),
        G_SEXT_INREG => a.low(op.imm() as u32).signed(ty.bits()),
        G_BSWAP | G_BITREVERSE => {
            cx.assemble(ty, &a.parts().into_iter().rev().map(|limb| limb.unary(op.opcode)).collect::<Values>())
        }
        G_CTPOP => a.parts().into_iter().map(|limb| limb.unary(G_CTPOP)).reduce(|a, b| a + b)?.unsigned(ty.bits()),
        G_CTLZ | G_CTLZ_ZERO_UNDEF => count_zeros(op.opcode, G_CTLZ_ZERO_UNDEF, a.parts().into_iter())?,
        G_CTTZ | G_CTTZ_ZERO_UNDEF => count_zeros(op.opcode, G_CTTZ_ZERO_UNDEF, a.parts().into_iter().rev())?,
        _ => return None,
    };
    Some(value.into())
}

/// Adds or subtracts limb by limb. Also gives the overflow that `opcode` would.
pub(super) fn carry_chain<'a>(
    opcode: Opcode,
    a: &[Val<'a>],
    b: &[Val<'a>],
    mut carry: Option<Val<'a>>,
) -> (Values<'a>, Val<'a>) {
    let subtracts = matches!(opcode, G_SUB | G_USUBO | G_SSUBO | G_USUBE | G_SSUBE);
    let is_signed = matches!(opcode, G_SADDO | G_SSUBO | G_SADDE | G_SSUBE);
    let mut limbs = Values::new();
    for (index, (&lhs, &rhs)) in a.iter().zip(b).enumerate() {
        if carry.is_none() && (rhs.is(0) || lhs.is(0) && !subtracts) {
            limbs.push(lhs | rhs);
            continue;
        }
        let [first, later] = match (subtracts, is_signed && index == a.len() - 1) {
            (false, false) => [G_UADDO, G_UADDE],
            (false, true) => [G_SADDO, G_SADDE],
            (true, false) => [G_USUBO, G_USUBE],
            (true, true) => [G_SSUBO, G_SSUBE],
        };
        let (limb, overflow) = lhs.checked(if carry.is_some() { later } else { first }, rhs, carry);
        limbs.push(limb);
        carry = Some(overflow);
    }
    (limbs, carry.unwrap_or_else(|| a[0].cx.int(Type::I1, 0)))
}

fn compare<'a>(predicate: IntPredicate, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let (mut lhs, mut rhs) = (a.parts(), b.parts());
    let top = lhs.len() - 1;
    if predicate.is_equality() {
        let differences = lhs.iter().zip(rhs).fold(lhs[0].like(0), |all, (&lhs, rhs)| all | lhs ^ rhs);
        return differences.cmp(predicate, 0);
    }
    // Lower limbs at their least or greatest cannot change the outcome.
    let neutral = if matches!(predicate.unsigned(), Ult | Uge) { 0 } else { -1 };
    if rhs[..top].iter().all(|limb| limb.is(neutral)) {
        return lhs[top].cmp(predicate, rhs[top]);
    }
    if predicate.is_signed() {
        let sign = a.cx.sign_bit(Type::I64);
        (lhs[top], rhs[top]) = (lhs[top] ^ sign, rhs[top] ^ sign);
    }
    let is_below = |lhs: &Values<'a>, rhs| carry_chain(G_USUBO, lhs, rhs, None).1;
    match predicate.unsigned() {
        Ult => is_below(&lhs, &rhs),
        Ugt => is_below(&rhs, &lhs),
        Uge => !is_below(&lhs, &rhs),
        _ => !is_below(&rhs, &lhs),
    }
}

/// `limbs` starts with the limb that the count reaches last.
fn count_zeros<'a>(opcode: Opcode, of_nonzero: Opcode, mut limbs: impl Iterator<Item = Val<'a>>) -> Option<Val<'a>> {
    let (mut count, mut bits) = (limbs.next()?.unary(opcode), LIMB_BITS);
    for limb in limbs {
        let (past, within) = (count + LIMB_BITS, limb.unary(of_nonzero));
        count = limb.cmp(Eq, 0).select(past, within);
        bits += LIMB_BITS;
    }
    Some(count.unsigned(bits))
}
