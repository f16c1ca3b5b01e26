//! Integer operations in terms of simpler ones of the same type. Each formula also serves vectors.

use gisel_mir::IntPredicate::*;
use gisel_mir::op::*;
use gisel_mir::{Opcode, Type};

use super::{bits, divide, multiply, shift};
use crate::{Op, Val, Values};

/// `None` for the operations that the others are built from.
pub(crate) fn lower<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (a, b) = (op.arg(0), || op.arg(1));
    let pair = |(value, overflow)| Some(Values::from_slice(&[value, overflow]));
    let value = match op.opcode {
        G_SMIN => a.cmp(Slt, b()).select(a, b()),
        G_SMAX => a.cmp(Sgt, b()).select(a, b()),
        G_UMIN => a.cmp(Ult, b()).select(a, b()),
        G_UMAX => a.cmp(Ugt, b()).select(a, b()),
        G_ABS if a.ty().is_vector() || a.lane_bits() > 64 => {
            let sign = a.sign();
            (a ^ sign) - sign
        }
        G_ABS => {
            let negated = -a;
            a.is_negative().select(negated, a)
        }
        G_ABDS => a.binary(G_SMAX, b()) - a.binary(G_SMIN, b()),
        G_ABDU => a.binary(G_UMAX, b()) - a.binary(G_UMIN, b()),
        G_SCMP | G_UCMP => {
            let (greater, width) = (if op.opcode == G_SCMP { Sgt } else { Ugt }, op.ty().lane_bits());
            a.cmp(greater, b()).unsigned(width) - a.cmp(greater.swapped(), b()).unsigned(width)
        }
        G_SEXT_INREG => extend_sign(a, op.imm() as u32),
        G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE => {
            return pair(add_checked(op.opcode, a, b(), op.values().nth(2)));
        }
        G_UMULO | G_SMULO => return pair(multiply::checked(op.opcode == G_SMULO, a, b())),
        G_UMULH | G_SMULH => multiply::high(op.opcode == G_SMULH, a, b()),
        G_UADDSAT | G_USUBSAT | G_SADDSAT | G_SSUBSAT | G_USHLSAT | G_SSHLSAT => saturate(op.opcode, a, b()),
        G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => return divide::lower(op),
        G_ROTL | G_ROTR | G_FSHL | G_FSHR => shift::rotate_or_funnel(op),
        G_UBFX | G_SBFX => shift::extract_field(op),
        _ => bits::lower(op.opcode, a)?,
    };
    Some(value.into())
}

fn extend_sign(value: Val, bits: u32) -> Val {
    let (ty, unused) = (value.ty(), value.lane_bits().saturating_sub(bits));
    if value.cx.env.legality.is_legal(G_SEXT, ty, Type::int(bits)) {
        return value.low(bits).signed(ty.bits());
    }
    (value << unused).sar(unused)
}

/// The sum or difference, and whether it overflowed.
fn add_checked<'a>(opcode: Opcode, a: Val<'a>, b: Val<'a>, carry: Option<Val<'a>>) -> (Val<'a>, Val<'a>) {
    let subtracts = matches!(opcode, G_USUBO | G_SSUBO | G_USUBE | G_SSUBE);
    let step = if subtracts { G_SUB } else { G_ADD };
    let partial = a.binary(step, b);
    let result = carry.map_or(partial, |carry| partial.binary(step, carry.unsigned(a.lane_bits())));
    let overflow = match opcode {
        G_UADDO => result.cmp(Ult, a),
        G_USUBO => a.cmp(Ult, b),
        G_UADDE => partial.cmp(Ult, a) | result.cmp(Ult, partial),
        G_USUBE => a.cmp(Ult, b) | result.cmp(Ugt, partial),
        _ if subtracts => ((a ^ b) & (a ^ result)).is_negative(),
        _ => ((a ^ result) & (b ^ result)).is_negative(),
    };
    (result, overflow)
}

fn saturate<'a>(opcode: Opcode, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    // A signed result overflows in the direction of the first operand's sign.
    let limit = || a.sign() ^ !a.cx.sign_bit(a.ty());
    match opcode {
        G_UADDSAT => {
            let (sum, carry) = a.checked(G_UADDO, b, None);
            carry.select(a.like(-1), sum)
        }
        G_USUBSAT => {
            let (difference, borrow) = a.checked(G_USUBO, b, None);
            borrow.select(a.like(0), difference)
        }
        G_SADDSAT | G_SSUBSAT => {
            let limit = limit();
            let (result, overflow) = a.checked(if opcode == G_SADDSAT { G_SADDO } else { G_SSUBO }, b, None);
            overflow.select(limit, result)
        }
        _ => {
            let shifted = a << b;
            let (restored, limit) =
                if opcode == G_USHLSAT { (shifted >> b, a.like(-1)) } else { (shifted.sar(b), limit()) };
            restored.cmp(Eq, a).select(shifted, limit)
        }
    }
}
