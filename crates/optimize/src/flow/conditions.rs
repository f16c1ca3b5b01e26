//! What a branch that was taken says about values, and which other compares that decides.

use gisel_mir::IntPredicate::{self, *};
use gisel_mir::{Function, Inst, Operand, Range, Reg, Type};

use crate::shape::logical_parts;

/// How deep a condition is taken apart.
const DEPTH: u32 = 3;

#[derive(Clone, Copy)]
pub enum Side {
    Value(Reg),
    Bits(u128),
}

/// `lhs` compares so with `rhs`.
#[derive(Clone, Copy)]
pub struct Fact {
    pub predicate: IntPredicate,
    pub lhs: Reg,
    pub rhs: Side,
}

impl Fact {
    pub fn new(func: &Function, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Fact {
        Fact { predicate, lhs, rhs: func.bits_of(rhs).map_or(Side::Value(rhs), Side::Bits) }
    }

    /// What a scalar `G_ICMP` tests.
    pub fn tested_by(func: &Function, inst: Inst) -> Option<Fact> {
        let &[Operand::IntPredicate(predicate), Operand::Reg(lhs, _), Operand::Reg(rhs, _)] = func.inputs(inst) else {
            return None;
        };
        (!func.ty(lhs).is_vector()).then(|| Fact::new(func, predicate, lhs, rhs))
    }

    /// The one value that it leaves. A pointer that equals another need not lead into the same object.
    pub fn constant(&self, func: &Function) -> Option<u128> {
        match (self.predicate, self.rhs) {
            (Eq, Side::Bits(bits)) if func.ty(self.lhs).is_int() || bits == 0 => Some(bits),
            _ => None,
        }
    }

    /// Whether `question`, which is about the same `lhs`, holds too.
    pub fn decides(&self, func: &Function, question: &Fact) -> Option<bool> {
        match (self.rhs, question.rhs) {
            (Side::Value(known), Side::Value(asked)) if known == asked => {
                let (known, asked) = (orders(self.predicate), orders(question.predicate));
                (known & !asked == 0 || known & asked == 0).then_some(known & asked != 0)
            }
            (Side::Bits(known), Side::Bits(asked)) if func.ty(self.lhs).bits() <= 64 => {
                let modulus = 1 << func.ty(self.lhs).bits();
                let known = Range::accepted_by(self.predicate, known, modulus);
                let asked = Range::accepted_by(question.predicate, asked, modulus);
                if asked.contains(known) { Some(true) } else { asked.complement().contains(known).then_some(false) }
            }
            // Nothing is below zero, so what is above another value is not zero.
            (Side::Value(_), Side::Bits(0)) if self.predicate == Ugt && question.predicate.is_equality() => {
                Some(question.predicate == Ne)
            }
            _ => None,
        }
    }
}

/// Two values are equal, or else each of the two orders has one of them first. This gives a bit for each of the five.
fn orders(predicate: IntPredicate) -> u8 {
    match predicate {
        Eq => 0b00001,
        Ult => 0b00110,
        Slt => 0b01010,
        Ule => orders(Ult) | orders(Eq),
        Sle => orders(Slt) | orders(Eq),
        _ => 0b11111 & !orders(predicate.inverse()),
    }
}

/// Reports what follows if `condition` is `truth`.
pub fn learn(func: &Function, condition: Reg, truth: bool, report: &mut impl FnMut(Fact)) {
    learn_within(func, condition, truth, DEPTH, report);
}

fn learn_within(func: &Function, condition: Reg, truth: bool, depth: u32, report: &mut impl FnMut(Fact)) {
    let Some(def) = func.def(condition).filter(|_| func.ty(condition) == Type::I1) else { return };
    report(Fact { predicate: Eq, lhs: condition, rhs: Side::Bits(truth.into()) });
    if let Some(tested) = Fact::tested_by(func, def) {
        let fact = Fact { predicate: if truth { tested.predicate } else { tested.predicate.inverse() }, ..tested };
        if !func.is_constant(fact.lhs) {
            report(fact);
        }
        if let Side::Value(other) = fact.rhs
            && !func.is_constant(other)
        {
            report(Fact::new(func, fact.predicate.swapped(), other, fact.lhs));
        }
    } else if let Some((first, second, is_and)) = logical_parts(func, def)
        && is_and == truth
        && depth > 0
    {
        [first, second].into_iter().for_each(|part| learn_within(func, part, truth, depth - 1, report));
    }
}
