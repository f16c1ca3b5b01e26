//! Operations done in a wider type and truncated. The flags are dropped: most are false of the wider operation.

use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode};

use crate::{Op, Values};

/// `None` if the result depends on the width in a way that a formula handles better.
pub(crate) fn widen<'a>(op: &Op<'a>, bits: u32) -> Option<Values<'a>> {
    let (src, narrow) = (op.arg(0), op.ty().lane_bits());
    let on_extended = |extension: Opcode| {
        let wide = op.map(|ty| ty.with_int_lanes(bits), |value| value.resize(extension, bits));
        Some(Op { flags: Flags::empty(), ..wide }.emit().into_iter().map(|value| value.low(narrow)).collect())
    };
    let shift = |extension| src.resize(extension, bits).binary(op.opcode, op.arg(1).unsigned(bits));
    let added = bits.saturating_sub(narrow);
    let wide = match op.opcode {
        G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SEXT_INREG => return on_extended(G_ANYEXT),
        G_UDIV | G_UREM | G_UDIVREM | G_UMIN | G_UMAX | G_ABDU | G_USUBSAT | G_CTPOP => return on_extended(G_ZEXT),
        G_SDIV | G_SREM | G_SDIVREM | G_SMIN | G_SMAX | G_ABDS | G_ABS => return on_extended(G_SEXT),
        G_SHL => shift(G_ANYEXT),
        G_LSHR => shift(G_ZEXT),
        G_ASHR => shift(G_SEXT),
        G_ICMP => {
            let predicate = op.int_predicate();
            let extension = if predicate.is_signed() { G_SEXT } else { G_ZEXT };
            let [lhs, rhs] = op.args().map(|value| value.resize(extension, bits));
            return Some(lhs.cmp(predicate, rhs).into());
        }
        G_SELECT => src.select(op.arg(1).low(bits), op.arg(2).low(bits)),
        G_BSWAP | G_BITREVERSE => src.low(bits).unary(op.opcode) >> added,
        // A bit just past the value stops the count, so the wider operand is never zero.
        G_CTTZ => {
            let wide = src.low(bits);
            (wide | wide.like(1) << narrow).unary(G_CTTZ_ZERO_UNDEF)
        }
        G_CTLZ => {
            let wide = src.low(bits);
            (wide << added | wide.like(1) << (added - 1)).unary(G_CTLZ_ZERO_UNDEF)
        }
        G_CTTZ_ZERO_UNDEF => src.low(bits).unary(op.opcode),
        G_CTLZ_ZERO_UNDEF => (src.low(bits) << added).unary(op.opcode),
        _ => return None,
    };
    Some(wide.low(narrow).into())
}
