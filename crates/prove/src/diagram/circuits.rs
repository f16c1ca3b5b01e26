//! Integer operations, bit by bit. A number is its bits, the lowest first.

use gisel_mir::IntPredicate;
use gisel_mir::semantics::{BitOp, Count};

use super::nodes::{Bit, FALSE, Nodes, TRUE};
use crate::term::Op;

fn constant(width: usize, bits: u128) -> Vec<Bit> {
    (0..width).map(|index| if bits.unbounded_shr(index as u32) & 1 == 0 { FALSE } else { TRUE }).collect()
}

fn resized(a: &[Bit], width: usize, fill: Bit) -> Vec<Bit> {
    a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn sign(a: &[Bit]) -> Bit {
    a[a.len() - 1]
}

impl Nodes {
    /// `None` for a variable, and for an operation that has no circuit here.
    pub fn apply(&mut self, op: Op, width: usize, args: &[&[Bit]]) -> Option<Vec<Bit>> {
        Some(match op {
            Op::Constant(bits) => constant(width, bits),
            Op::Binary(op) => self.binary(op, args[0], args[1])?,
            Op::Compare(predicate) => vec![self.compare(predicate, args[0], args[1])],
            Op::Select => self.choose(args[0][0], args[1], args[2]),
            Op::Resize { signed } => resized(args[0], width, if signed { sign(args[0]) } else { FALSE }),
            Op::Count(count) => self.count(count, args[0]),
            Op::Reverse(group) => args[0].chunks(group as usize).rev().flatten().copied().collect(),
            Op::Variable(_) | Op::Float(..) => return None,
        })
    }

    fn binary(&mut self, op: BitOp, a: &[Bit], b: &[Bit]) -> Option<Vec<Bit>> {
        let width = a.len();
        Some(match op {
            BitOp::And => self.each(a, b, Nodes::and),
            BitOp::Or => self.each(a, b, Nodes::or),
            BitOp::Xor => self.each(a, b, Nodes::xor),
            BitOp::Add => self.add(a, b, FALSE),
            BitOp::Sub => self.subtract(a, b),
            BitOp::Shl | BitOp::LShr | BitOp::AShr => self.shift(op, a, b),
            BitOp::Mul => self.multiply(a, b),
            BitOp::UMulHigh => self.multiply(&resized(a, 2 * width, FALSE), b).split_off(width),
            BitOp::UDiv => self.divide(a, b).0,
            BitOp::URem => self.divide(a, b).1,
            BitOp::SMulHigh | BitOp::SDiv | BitOp::SRem => return None,
        })
    }

    fn each(&mut self, a: &[Bit], b: &[Bit], gate: fn(&mut Nodes, Bit, Bit) -> Bit) -> Vec<Bit> {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    fn choose(&mut self, test: Bit, if_set: &[Bit], if_clear: &[Bit]) -> Vec<Bit> {
        if_set.iter().zip(if_clear).map(|(&a, &b)| self.select(test, a, b)).collect()
    }

    fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Vec<Bit> {
        let mut sum = Vec::new();
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.select(differ, carry, a);
        }
        sum
    }

    fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let inverse: Vec<Bit> = b.iter().map(|&bit| self.not(bit)).collect();
        self.add(a, &inverse, TRUE)
    }

    /// The highest bit at which the two differ decides.
    fn compare(&mut self, predicate: IntPredicate, a: &[Bit], b: &[Bit]) -> Bit {
        let mut holds = if predicate == IntPredicate::Eq { TRUE } else { FALSE };
        for index in 0..a.len() {
            let verdict = match predicate {
                IntPredicate::Eq => FALSE,
                IntPredicate::Slt if index == a.len() - 1 => a[index],
                _ => b[index],
            };
            let differ = self.xor(a[index], b[index]);
            holds = self.select(differ, verdict, holds);
        }
        holds
    }

    fn shift(&mut self, op: BitOp, a: &[Bit], amount: &[Bit]) -> Vec<Bit> {
        let (width, fill) = (a.len(), if op == BitOp::AShr { sign(a) } else { FALSE });
        let (near, far) = amount.split_at(width.next_power_of_two().ilog2() as usize);
        let mut value = a.to_vec();
        for (log, &bit) in near.iter().enumerate() {
            let moved = match op {
                BitOp::Shl => resized(&[&vec![FALSE; 1 << log], &value[..]].concat(), width, fill),
                _ => resized(&value[1 << log..], width, fill),
            };
            value = self.choose(bit, &moved, &value);
        }
        let is_far = far.iter().fold(FALSE, |any, &bit| self.or(any, bit));
        self.choose(is_far, &vec![fill; width], &value)
    }

    fn multiply(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let mut product = constant(a.len(), 0);
        for (place, &bit) in b.iter().enumerate() {
            let row: Vec<Bit> = a.iter().map(|&digit| self.and(digit, bit)).collect();
            let high = self.add(&product[place..], &row, FALSE);
            product[place..].copy_from_slice(&high);
        }
        product
    }

    /// Long division. As in SMT-LIB, a divisor of zero gives all ones and leaves the dividend.
    fn divide(&mut self, a: &[Bit], b: &[Bit]) -> (Vec<Bit>, Vec<Bit>) {
        let (width, divisor) = (a.len(), resized(b, a.len() + 1, FALSE));
        let (mut quotient, mut remainder) = (constant(width, 0), constant(width, 0));
        for place in (0..width).rev() {
            remainder.insert(0, a[place]);
            let is_less = self.compare(IntPredicate::Ult, &remainder, &divisor);
            let reduced = self.subtract(&remainder, &divisor);
            remainder = self.choose(is_less, &remainder[..width], &reduced);
            quotient[place] = self.not(is_less);
        }
        (quotient, remainder)
    }

    fn count(&mut self, count: Count, a: &[Bit]) -> Vec<Bit> {
        let (width, size) = (a.len(), a.len().ilog2() as usize + 1);
        let mut total = constant(size, if count == Count::Ones { 0 } else { width as u128 });
        for (index, zeros) in (0..width).zip((0..width).rev()) {
            total = match count {
                Count::Ones => self.add(&total, &constant(size, 0), a[index]),
                Count::LeadingZeros => self.choose(a[index], &constant(size, zeros as u128), &total),
                Count::TrailingZeros => self.choose(a[zeros], &constant(size, zeros as u128), &total),
            };
        }
        resized(&total, width, FALSE)
    }
}
