//! Quotients and remainders from each other, from libgcc, or bit by bit.

use gisel_mir::IntPredicate::Ne;
use gisel_mir::op::*;
use gisel_mir::{Opcode, Type};

use crate::{Op, Val, Values};

fn is_signed(opcode: Opcode) -> bool {
    matches!(opcode, G_SDIV | G_SREM | G_SDIVREM)
}

pub(super) fn lower<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, ty, [a, b]) = (op.cx, op.ty(), op.args());
    let (divide, both) = if is_signed(op.opcode) { (G_SDIV, G_SDIVREM) } else { (G_UDIV, G_UDIVREM) };
    if op.opcode != both && cx.handles(both, ty) {
        let results = Op::new(cx, both, &[ty, ty], &op.inputs).emit();
        return Some(results[usize::from(op.opcode != divide)].into());
    }
    let quotient = (op.opcode != divide).then(|| a.binary(divide, b))?;
    let remainder = a - quotient * b;
    Some(if op.opcode == both { Values::from_slice(&[quotient, remainder]) } else { remainder.into() })
}

pub(super) fn limbs<'a>(opcode: Opcode, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let wants_quotient = matches!(opcode, G_SDIV | G_UDIV);
    if a.ty() == Type::I128 {
        let (prefix, name) = (if is_signed(opcode) { "" } else { "u" }, if wants_quotient { "div" } else { "mod" });
        return a.cx.call(format!("__{prefix}{name}ti3"), Some(Type::I128), &[a, b])[0];
    }
    let magnitude = |x: Val<'a>| if is_signed(opcode) { x.unary(G_ABS) } else { x };
    let [quotient, remainder] = long_division(magnitude(a), magnitude(b));
    let (result, sign) = if wants_quotient { (quotient, a ^ b) } else { (remainder, a) };
    if !is_signed(opcode) {
        return result;
    }
    let sign = sign.sign();
    (result ^ sign) - sign
}

/// The dividend moves out at the top of `bits` as the quotient moves in.
fn long_division<'a>(a: Val<'a>, b: Val<'a>) -> [Val<'a>; 2] {
    let (cx, width) = (a.cx, a.lane_bits());
    let [quotient, remainder, _] = cx.repeat([a, a.like(0), cx.int(Type::I32, width.into())], |[bits, rest, count]| {
        let widened = rest << 1 | bits >> (width - 1);
        let (reduced, borrow) = widened.checked(G_USUBO, b, None);
        let (fits, count) = (!borrow | rest.is_negative(), count - 1);
        ([bits << 1 | fits.unsigned(width), fits.select(reduced, widened), count], count.cmp(Ne, 0))
    });
    [quotient, remainder]
}
