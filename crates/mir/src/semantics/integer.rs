//! The meaning of integer and pointer opcodes.

use super::{BitOp, Bv, Computed, Context, Count, Domain, Operation};
use crate::op::*;
use crate::{Flags, Type, low_mask};

/// `c` is the last input, and missing inputs repeat others.
pub(super) fn evaluate<D: Domain>(
    operation: &Operation,
    [a, b, c]: [Bv<D>; 3],
    context: &mut impl Context<D>,
) -> Option<Computed<D>> {
    let width = operation.results[0].lane_bits();
    let value = Computed::value;
    let with_flag = |result, flag: Bv<D>| Computed::pair(result, boolean(operation.results[1], flag));
    let zero = a.number(0);
    let saturated = |is_negative: Bv<D>| is_negative.select(a.sign_bit(), !a.sign_bit());
    let opcode = operation.opcode;
    Some(match opcode {
        COPY | G_BITCAST | G_ADDRSPACE_CAST if a.width() == width => value(a),
        G_PTRTOINT | G_INTTOPTR => value(a.zext(width)),
        G_ADD => {
            value(a + b)
                .promising(context, Flags::NUW, || (a + b).below(a))
                .promising(context, Flags::NSW, || sum_overflows(a, b, a + b))
        }
        G_SUB => value(a - b)
            .promising(context, Flags::NUW, || a.below(b))
            .promising(context, Flags::NSW, || sum_overflows(a, !b, a - b)),
        G_MUL => value(a * b).promising(context, Flags::NUW, || unsigned_product_overflows(a, b)).promising(
            context,
            Flags::NSW,
            || signed_product_overflows(a, b),
        ),
        G_AND => value(a & b),
        G_OR => value(a | b).promising(context, Flags::DISJOINT, || !(a & b).is_zero()),
        G_XOR => value(a ^ b),
        G_UMULH => value(a.apply(BitOp::UMulHigh, b)),
        G_SMULH => value(a.apply(BitOp::SMulHigh, b)),
        G_SMIN => value(a.less(b).select(a, b)),
        G_SMAX => value(a.less(b).select(b, a)),
        G_UMIN => value(a.below(b).select(a, b)),
        G_UMAX => value(a.below(b).select(b, a)),
        G_ABS => value(a.is_negative().select(zero - a, a)),
        G_ABDS => value(a.less(b).select(b - a, a - b)),
        G_ABDU => value(a.below(b).select(b - a, a - b)),
        G_UADDSAT => value((a + b).below(a).select(!zero, a + b)),
        G_USUBSAT => value(a.below(b).select(zero, a - b)),
        G_SADDSAT => value(sum_overflows(a, b, a + b).select(saturated(a.is_negative()), a + b)),
        G_SSUBSAT => value(sum_overflows(a, !b, a - b).select(saturated(a.is_negative()), a - b)),

        G_UDIV => {
            value(a.apply(BitOp::UDiv, b)).promising(context, Flags::EXACT, || !a.apply(BitOp::URem, b).is_zero())
        }
        G_SDIV => {
            value(a.apply(BitOp::SDiv, b)).promising(context, Flags::EXACT, || !a.apply(BitOp::SRem, b).is_zero())
        }
        G_UREM => value(a.apply(BitOp::URem, b)),
        G_SREM => value(a.apply(BitOp::SRem, b)),
        G_UDIVREM => Computed::pair(a.apply(BitOp::UDiv, b), a.apply(BitOp::URem, b)),
        G_SDIVREM => Computed::pair(a.apply(BitOp::SDiv, b), a.apply(BitOp::SRem, b)),

        G_UADDO => with_flag(a + b, (a + b).below(a)),
        G_SADDO => with_flag(a + b, sum_overflows(a, b, a + b)),
        G_USUBO => with_flag(a - b, a.below(b)),
        G_SSUBO => with_flag(a - b, sum_overflows(a, !b, a - b)),
        G_UMULO => with_flag(a * b, unsigned_product_overflows(a, b)),
        G_SMULO => with_flag(a * b, signed_product_overflows(a, b)),
        G_UADDE | G_SADDE => {
            let (carry, sum) = (c.bit(0), a + b + c.bit(0).zext(width));
            let carries = sum.below(a) | carry & sum.equals(a);
            with_flag(sum, if opcode == G_UADDE { carries } else { sum_overflows(a, b, sum) })
        }
        G_USUBE | G_SSUBE => {
            let (borrow, difference) = (c.bit(0), a - b - c.bit(0).zext(width));
            let borrows = a.below(b) | borrow & a.equals(b);
            with_flag(difference, if opcode == G_USUBE { borrows } else { sum_overflows(a, !b, difference) })
        }

        G_SHL | G_LSHR | G_ASHR | G_USHLSAT | G_SSHLSAT => {
            let amount = b.zext(width);
            let loses_unsigned = || ((a << amount) >> amount).differs(a);
            let loses_signed = || (a << amount).ashr(amount).differs(a);
            let loses_low = || ((a >> amount) << amount).differs(a);
            match opcode {
                G_SHL => value(a << amount).promising(context, Flags::NUW, loses_unsigned).promising(
                    context,
                    Flags::NSW,
                    loses_signed,
                ),
                G_LSHR => value(a >> amount).promising(context, Flags::EXACT, loses_low),
                G_ASHR => value(a.ashr(amount)).promising(context, Flags::EXACT, loses_low),
                G_USHLSAT => value(loses_unsigned().select(!zero, a << amount)),
                _ => value(loses_signed().select(saturated(a.is_negative()), a << amount)),
            }
            .poison_if(b.is_at_least(width))
        }
        G_ROTL | G_ROTR | G_FSHL | G_FSHR => {
            let low = if matches!(opcode, G_ROTL | G_ROTR) { a } else { b };
            let amount = modulo(c, width).zext(width);
            let rest = a.number(width.into()) - amount;
            value(if matches!(opcode, G_ROTL | G_FSHL) { a << amount | low >> rest } else { a << rest | low >> amount })
        }
        G_UBFX | G_SBFX => {
            let (position, len) = (b.zext(width), c.zext(width));
            let above = a.number(width.into()) - position;
            let outside = b.is_at_least(width) | c.is_at_least(width + 1) | above.below(len);
            let field = extend_low(a >> position, len, opcode == G_SBFX);
            value(field).poison_if(if opcode == G_SBFX { outside | c.is_zero() } else { outside })
        }

        G_PTR_ADD => {
            let (offset, sum) = (b.sext(width), a + b.sext(width));
            // Adding a negative offset carries exactly when it does not wrap.
            value(sum).promising(context, Flags::NUW, || sum.below(a)).promising(
                context,
                Flags::NUSW | Flags::INBOUNDS,
                || sum.below(a) ^ offset.is_negative(),
            )
        }
        G_PTRMASK => value(a & b.zext(width)),
        G_ICMP => value(boolean(operation.results[0], a.int_predicate_holds(b, c))).promising(
            context,
            Flags::SAMESIGN,
            || (b ^ c).is_negative(),
        ),
        G_SCMP => value(b.less(a).zext(width) - a.less(b).zext(width)),
        G_UCMP => value(b.below(a).zext(width) - a.below(b).zext(width)),

        G_BSWAP => value(Bv(a.0.reverse(8))),
        G_BITREVERSE => value(Bv(a.0.reverse(1))),
        G_CTPOP => value(Bv(a.0.count(Count::Ones)).zext(width)),
        G_CTLZ => value(Bv(a.0.count(Count::LeadingZeros)).zext(width)),
        G_CTTZ => value(Bv(a.0.count(Count::TrailingZeros)).zext(width)),
        G_CTLZ_ZERO_UNDEF => value(Bv(a.0.count(Count::LeadingZeros)).zext(width)).poison_if(a.is_zero()),
        G_CTTZ_ZERO_UNDEF => value(Bv(a.0.count(Count::TrailingZeros)).zext(width)).poison_if(a.is_zero()),

        G_TRUNC => value(a.zext(width))
            .promising(context, Flags::NUW, || a.zext(width).zext(a.width()).differs(a))
            .promising(context, Flags::NSW, || a.zext(width).sext(a.width()).differs(a)),
        G_ZEXT => value(a.zext(width)).promising(context, Flags::NNEG, || a.is_negative()),
        G_SEXT => value(a.sext(width)),
        G_ANYEXT => value(a.zext(width) | context.choose(width) & a.constant(width, !low_mask(a.width()))),
        G_SEXT_INREG => value(extend_low(a, b.zext(width), true)),
        G_ASSERT_ZEXT | G_ASSERT_SEXT => {
            value(a).poison_if(extend_low(a, b.zext(width), opcode == G_ASSERT_SEXT).differs(a))
        }
        G_ASSERT_ALIGN => value(a).poison_if(!(a & (b - b.number(1)).zext(width)).is_zero()),
        _ => return None,
    })
}

/// A truth value as a result of type `ty`: one in a scalar, and all ones in a vector's lane.
pub(super) fn boolean<D: Domain>(ty: Type, truth: Bv<D>) -> Bv<D> {
    if ty.is_vector() { truth.sext(ty.lane_bits()) } else { truth.zext(ty.lane_bits()) }
}

/// Whether `sum`, of `a`, `b` and perhaps a carry, has overflowed as a signed number.
fn sum_overflows<D: Domain>(a: Bv<D>, b: Bv<D>, sum: Bv<D>) -> Bv<D> {
    ((sum ^ a) & (sum ^ b)).is_negative()
}

fn unsigned_product_overflows<D: Domain>(a: Bv<D>, b: Bv<D>) -> Bv<D> {
    !a.apply(BitOp::UMulHigh, b).is_zero()
}

fn signed_product_overflows<D: Domain>(a: Bv<D>, b: Bv<D>) -> Bv<D> {
    a.apply(BitOp::SMulHigh, b).differs((a * b).is_negative().sext(a.width()))
}

/// Extends the low `len` bits of `value` to its whole width.
fn extend_low<D: Domain>(value: Bv<D>, len: Bv<D>, signed: bool) -> Bv<D> {
    let unused = value.number(value.width().into()) - len;
    if signed { (value << unused).ashr(unused) } else { (value << unused) >> unused }
}

fn modulo<D: Domain>(amount: Bv<D>, width: u32) -> Bv<D> {
    match () {
        _ if u128::from(width) > low_mask(amount.width()) => amount,
        _ if width.is_power_of_two() => amount & amount.number((width - 1).into()),
        _ => amount.apply(BitOp::URem, amount.number(width.into())),
    }
}
