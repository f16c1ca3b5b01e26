//! Reductions, by combining the halves of a vector until the target can do the rest or one lane is left.

use gisel_mir::op::*;
use gisel_mir::{Flags, IntPredicate, Opcode, operands};

use super::mask;
use crate::layout::Layout;
use crate::{Op, Val};

impl<'a> Val<'a> {
    pub(super) fn reduce(self, opcode: Opcode) -> Val<'a> {
        if self.ty().is_vector() { self.cx.value(opcode, self.ty().element(), operands![self]) } else { self }
    }
}

fn step_of(opcode: Opcode) -> Opcode {
    match opcode {
        G_VECREDUCE_ADD => G_ADD,
        G_VECREDUCE_MUL => G_MUL,
        G_VECREDUCE_AND => G_AND,
        G_VECREDUCE_OR => G_OR,
        G_VECREDUCE_XOR => G_XOR,
        G_VECREDUCE_SMIN => G_SMIN,
        G_VECREDUCE_SMAX => G_SMAX,
        G_VECREDUCE_UMIN => G_UMIN,
        G_VECREDUCE_UMAX => G_UMAX,
        G_VECREDUCE_FADD | G_VECREDUCE_SEQ_FADD => G_FADD,
        G_VECREDUCE_FMUL | G_VECREDUCE_SEQ_FMUL => G_FMUL,
        G_VECREDUCE_FMIN => G_FMINNUM,
        G_VECREDUCE_FMAX => G_FMAXNUM,
        G_VECREDUCE_FMINIMUM => G_FMINIMUM,
        _ => G_FMAXIMUM,
    }
}

pub(crate) fn rewrite<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, step) = (op.cx, step_of(op.opcode));
    let flags = op.flags & (Flags::NNAN | Flags::NSZ);
    let combine = |a: Val<'a>, b: Val<'a>| Op { flags, ..Op::new(cx, step, &[a.ty()], operands![a, b]) }.value();
    if matches!(op.opcode, G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL) {
        return op.arg(1).each_lane().fold(op.arg(0), combine);
    }
    let mut vector = op.arg(0);
    if vector.layout() == Layout::Mask {
        return reduce_conditions(step, vector);
    }
    let mut leftover = None;
    while vector.ty().is_vector() {
        if vector.ty() != op.arg(0).ty() && cx.handles(op.opcode, vector.ty()) {
            vector = vector.reduce(op.opcode);
            break;
        }
        let half = vector.lanes() / 2;
        // Halves that do not start at a register would have to be shuffled into place.
        let kept = if vector.lanes().is_power_of_two() { half } else { vector.lanes().next_power_of_two() / 2 };
        if kept == half {
            vector = combine(vector.subvector(0, half), vector.subvector(half, half));
        } else {
            let rest = vector.subvector(kept, vector.lanes() - kept).reduce(op.opcode);
            (vector, leftover) = (vector.subvector(0, kept), Some(rest));
        }
    }
    leftover.map_or(vector, |rest| combine(vector, rest)).cast(G_ANYEXT, op.ty())
}

fn reduce_conditions(step: Opcode, conditions: Val) -> Val {
    let (needs_all, is_parity) = (matches!(step, G_AND | G_MUL | G_UMIN | G_SMAX), matches!(step, G_ADD | G_XOR));
    if let Some(bits) = mask::native_bits(conditions) {
        return match (needs_all, is_parity) {
            (_, true) => bits.unary(G_CTPOP).low(1),
            (true, _) => bits.cmp(IntPredicate::Eq, -1),
            _ => bits.cmp(IntPredicate::Ne, 0),
        };
    }
    let [native, bitwise] = match (needs_all, is_parity) {
        (_, true) => [G_VECREDUCE_ADD, G_VECREDUCE_XOR],
        (true, _) => [G_VECREDUCE_UMIN, G_VECREDUCE_AND],
        _ => [G_VECREDUCE_UMAX, G_VECREDUCE_OR],
    };
    let (cx, mask) = (conditions.cx, conditions.mask(mask::likely_width(conditions)));
    let is_native = cx.vector_part(mask.ty()).is_some_and(|part| cx.handles(native, part));
    mask.reduce(if is_native { native } else { bitwise }).low(1)
}
