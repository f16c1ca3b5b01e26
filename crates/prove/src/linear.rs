//! Cancels what both sides of an equation add up, in whatever order. A solver is slow to see that wide sums associate.

use gisel_mir::semantics::BitOp;
use gisel_mir::{IntPredicate, low_mask};

use crate::decide::NARROW;
use crate::term::{Bits, Op};

/// A side with more terms than this is left alone.
const MOST_TERMS: usize = 32;

/// A constant, and a factor for each of some terms.
#[derive(Default)]
struct Sum<'g> {
    constant: u128,
    terms: Vec<(Bits<'g>, u128)>,
    steps: usize,
}

impl<'g> Sum<'g> {
    fn add(&mut self, term: Bits<'g>, factor: u128) {
        self.steps += 1;
        let known = || term.0.arg(1).0.as_constant();
        match term.0.op() {
            Op::Constant(bits) => self.constant = self.constant.wrapping_add(bits.wrapping_mul(factor)),
            Op::Binary(op @ (BitOp::Add | BitOp::Sub)) if self.steps < MOST_TERMS => {
                self.add(term.0.arg(0), factor);
                self.add(term.0.arg(1), if op == BitOp::Add { factor } else { factor.wrapping_neg() });
            }
            Op::Binary(BitOp::Mul) if known().is_some() => {
                self.add(term.0.arg(0), factor.wrapping_mul(known().unwrap_or(0)))
            }
            Op::Binary(BitOp::Shl) if known().is_some_and(|amount| amount < 128) => {
                self.add(term.0.arg(0), factor << known().unwrap_or(0));
            }
            _ => match self.terms.iter_mut().find(|known| known.0 == term) {
                Some(known) => known.1 = known.1.wrapping_add(factor),
                None => self.terms.push((term, factor)),
            },
        }
    }
}

pub fn cancel(formula: Bits) -> Bits {
    formula.0.rewrite(|part| {
        if part.0.op() != Op::Compare(IntPredicate::Eq) || part.0.arg(0).width() <= NARROW {
            return part;
        }
        let (mut difference, zero) = (Sum::default(), part.0.arg(0).number(0));
        difference.add(part.0.arg(0), 1);
        difference.add(part.0.arg(1), u128::MAX);
        let (mask, mut sides) = (low_mask(zero.width()), [zero.number(difference.constant), zero]);
        if difference.terms.iter().all(|(_, factor)| factor & mask != 0) {
            return part;
        }
        for (term, factor) in difference.terms {
            let is_negative = factor >> (zero.width() - 1) & 1 != 0;
            let side = &mut sides[usize::from(is_negative)];
            *side = *side + term * zero.number(if is_negative { factor.wrapping_neg() } else { factor });
        }
        sides[0].equals(sides[1])
    })
}
