//! Operations on one vector register in terms of those that vector units commonly have.

use gisel_mir::op::*;
use gisel_mir::{IntPredicate, Props, Type, low_mask, operands};

use crate::{Op, Val, Values, float, integer};

/// `None` if going lane by lane is no worse.
pub(super) fn lower<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, ty, a, b) = (op.cx, op.ty(), op.arg(0), || op.arg(1));
    let (int, width) = (ty.as_int(), ty.lane_bits());
    let handles = |opcode| cx.handles(opcode, int);
    if op.opcode.desc().props.intersects(Props::FLOAT_USES | Props::FLOAT_RESULT) {
        let unsigned = || float::lower_with_signed(op);
        return if ty.is_float() && width == 16 { None } else { float::lower(op).or_else(unsigned).map(Values::from) };
    }
    let value = match op.opcode {
        G_SELECT if handles(G_AND) => blend(a, b().to_int(), op.arg(2).to_int()).bitcast(ty),
        G_SHL | G_LSHR | G_ASHR => shift(op)?,
        G_MUL if width == 8 && cx.handles(G_MUL, pairs(ty)) => {
            let (a, b) = (a.bitcast(pairs(ty)), b().bitcast(pairs(ty)));
            ((a * b) & 0xff | ((a >> 8) * (b & 0xff00))).bitcast(ty)
        }
        G_ICMP if op.int_predicate().is_equality() && width == 64 => equal_by_halves(op)?,
        G_UMIN if handles(G_USUBSAT) && !handles(G_UMIN) => a - a.binary(G_USUBSAT, b()),
        G_UMAX if handles(G_USUBSAT) && !handles(G_UMAX) => a.binary(G_USUBSAT, b()) + b(),
        G_BSWAP if width > 16 && handles(G_SHUFFLE_VECTOR) => {
            let halves = a.bitcast(Type::I16.with_lanes(ty.bits() / 16)).unary(G_BSWAP);
            let reversed: Vec<i32> = (0..halves.lanes()).map(|lane| (lane ^ (width / 16 - 1)) as i32).collect();
            halves.shuffle(halves, &reversed).bitcast(ty)
        }
        G_UMULH | G_SMULH if width == 64 => return None,
        G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => return None,
        G_ROTL | G_ROTR | G_FSHL | G_FSHR if op.values().last()?.constant().is_none() && !handles(G_SHL) => {
            return None;
        }
        G_PTRTOINT | G_INTTOPTR | G_ADDRSPACE_CAST => return None,
        _ => return if handles(G_ADD) { integer::lower(op) } else { None },
    };
    Some(value.into())
}

fn blend<'a>(mask: Val<'a>, if_set: Val<'a>, if_clear: Val<'a>) -> Val<'a> {
    // A select ignores poison in the lane that it does not choose, and bitwise operations do not.
    let [if_set, if_clear] = [if_set, if_clear].map(|arm| if arm.is_constant() { arm } else { arm.unary(G_FREEZE) });
    match () {
        () if if_clear.is(0) => if_set & mask,
        () if if_set.is(0) => if_clear & !mask,
        () if if_set.is(-1) => if_clear | mask,
        () => if_set & mask | if_clear & !mask,
    }
}

/// A vector of bytes as lanes of two.
fn pairs(bytes: Type) -> Type {
    Type::I16.with_lanes(bytes.lanes() / 2)
}

fn shift<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, ty, [value, amounts]) = (op.cx, op.ty(), op.args());
    let width = ty.lane_bits();
    let Some(amount) = amounts.constant().map(|amount| amount as u32 % width) else {
        if op.opcode != G_SHL || !amounts.is_constant() || !cx.handles(G_MUL, ty) {
            return None;
        }
        let factors = amounts.each_lane().map(|amount| amount.like(1) << amount);
        return Some(value * cx.vector(&factors.collect::<Values>()));
    };
    match op.opcode {
        G_ASHR if amount == width - 1 && width == 8 => Some(value.is_negative().signed(width)),
        G_ASHR => {
            let sign = cx.sign_bit(ty) >> amount;
            Some((value >> amount ^ sign) - sign)
        }
        _ if width == 8 && cx.handles(op.opcode, pairs(ty)) => {
            let kept = cx.bits(ty, low_mask(8)).binary(op.opcode, amount);
            Some(value.bitcast(pairs(ty)).binary(op.opcode, amount).bitcast(ty) & kept)
        }
        _ => None,
    }
}

/// Two 64-bit lanes are equal if both of their halves are.
fn equal_by_halves<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (cx, halves) = (op.cx, Type::I32.with_lanes(op.ty().lanes() * 2));
    if !cx.handles(G_ICMP, halves) {
        return None;
    }
    let [a, b] = op.args().map(|value| value.bitcast(halves));
    let equal = cx.value(G_ICMP, halves, operands![IntPredicate::Eq, a, b]);
    let swapped: Vec<i32> = (0..halves.lanes() as i32).map(|lane| lane ^ 1).collect();
    let both = (equal & equal.shuffle(equal, &swapped)).bitcast(op.ty());
    Some(if op.int_predicate() == IntPredicate::Eq { both } else { !both })
}
