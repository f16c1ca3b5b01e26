//! Two numbers differ if they differ at some position. Following that one position back through shifts leaves sums of
//! a few bits, where comparing whole numbers would make the solver try every pair of amounts.

use gisel_mir::IntPredicate;
use gisel_mir::low_mask;
use gisel_mir::semantics::{BitOp, Domain};

use crate::decide::{Applications, NARROW};
use crate::term::{Bits, Id, Op, Term};

/// Enough for the sum of two positions.
const POSITION_BITS: u32 = 8;

pub fn is_wide_shift(term: Term) -> bool {
    let is_shift = matches!(term.op(), Op::Binary(BitOp::Shl | BitOp::LShr | BitOp::AShr));
    // Predicates are looked up in tables of twice the narrow width.
    is_shift
        && term.arg(1).0.as_constant().is_none()
        && term.width() > NARROW << u32::from(term.arg(0).0.as_constant().is_some())
}

/// A formula that has a solution exactly if `formula` has, and whose solutions are those of `formula`.
pub fn compare_one_bit(formula: Bits) -> Bits {
    if !formula.0.parts().into_iter().any(is_wide_shift) {
        return formula;
    }
    let mut reads = Reads(Applications::default());
    let result = reads.rewrite(formula, true);
    reads.0.constrain(result)
}

struct Reads<'g>(Applications<'g, Id>);

impl<'g> Reads<'g> {
    /// `is_wanted` says whether making `truth` true helps to make the formula true.
    fn rewrite(&mut self, truth: Bits<'g>, is_wanted: bool) -> Bits<'g> {
        let term = truth.0;
        match (term.op(), term.as_inverse()) {
            (_, Some(inverse)) => !self.rewrite(inverse, !is_wanted),
            (Op::Binary(op @ (BitOp::And | BitOp::Or)), _) => {
                self.rewrite(term.arg(0), is_wanted).apply(op, self.rewrite(term.arg(1), is_wanted))
            }
            (Op::Compare(IntPredicate::Eq), _) if !is_wanted && term.parts().into_iter().any(is_wide_shift) => {
                let position = term.graph.variable(POSITION_BITS);
                let [lhs, rhs] = [0, 1].map(|index| self.bit(term.arg(index), position));
                position.is_at_least(term.arg(0).width()) | lhs.equals(rhs)
            }
            _ => truth,
        }
    }

    /// Means nothing unless `position` is less than the width.
    fn bit(&mut self, value: Bits<'g>, position: Bits<'g>) -> Bits<'g> {
        let (term, width) = (value.0, value.width());
        let top = |of: Bits| position.number((of.width() - 1).into());
        match term.op() {
            Op::Constant(bits) if bits == 0 || bits == low_mask(width) => value.zext(1),
            Op::Binary(op @ (BitOp::And | BitOp::Or | BitOp::Xor)) => {
                self.bit(term.arg(0), position).apply(op, self.bit(term.arg(1), position))
            }
            Op::Select => term.arg(0).select(self.bit(term.arg(1), position), self.bit(term.arg(2), position)),
            Op::Resize { signed } => {
                let (inner, is_above) = (term.arg(0), position.is_at_least(term.arg(0).width()));
                is_above.select(inner.is_negative() & value.truth(signed), self.bit(inner, position))
            }
            Op::Binary(op @ (BitOp::Shl | BitOp::LShr | BitOp::AShr)) => {
                let (inner, amount) = (term.arg(0), term.arg(1).zext(POSITION_BITS));
                let from = if op == BitOp::Shl { position - amount } else { position + amount };
                let is_outside = term.arg(1).is_at_least(width) | from.is_at_least(width);
                match op {
                    BitOp::AShr => self.bit(inner, is_outside.select(top(inner), from)),
                    _ => !is_outside & self.bit(inner, from),
                }
            }
            _ => self.0.apply(term.id, vec![position], || (value >> position.zext(width)).zext(1)),
        }
    }
}
