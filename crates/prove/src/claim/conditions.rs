//! The language of conditions and computed constants, as terms.

use gisel_mir::semantics::{BitOp, Bv, Count, Domain, convert_float};
use gisel_mir::{Flags, FloatFormat, FloatPredicate, IntPredicate, Type};
use gisel_rules::combine::{BinaryOp, Condition, CountOp, Number, Predicate, Sort, Source, Term, ValueId};

use super::program::Side;
use super::{Encoder, Fact, type_of};
use crate::term::Bits;

impl<'g> Encoder<'g> {
    pub(super) fn condition(&mut self, condition: &Condition) -> Bits<'g> {
        let graph = self.graph;
        match condition {
            Condition::Compare(test, lhs, rhs) => {
                self.predicate(test).0.int_predicate_holds(self.number(lhs), self.number(rhs))
            }
            Condition::SamePredicate(first, second) => self.predicate(first).0.equals(self.predicate(second).0),
            Condition::HasFlags(inst, flags) => {
                let flags = Flags::from_bits_retain(*flags);
                self.flags(*inst, flags).has_all(flags)
            }
            Condition::NeverPoison(value) => {
                self.fact(Fact::NeverPoison(*value), 1) & !self.poison(*value) & !self.is_undef(*value)
            }
            Condition::NeverNan(value) => {
                let format = type_of(self.rule, self.types, *value).float_format();
                let is_nan = format.map_or(graph.truth(false), |format| self.seen(*value).is_nan(format));
                self.fact(Fact::NeverNan(*value), 1) & !is_nan & !self.is_undef(*value)
            }
            Condition::Unused(value) => self.fact(Fact::Unused(*value), 1),
            Condition::Hint(hint) => self.fact(Fact::Hint(hint.clone()), 1),
            Condition::Not(of) => !self.condition(of),
            Condition::All(parts) => graph.all(parts.iter().map(|part| self.condition(part))),
            Condition::Any(parts) => graph.any(parts.iter().map(|part| self.condition(part))),
        }
    }

    /// The predicate's index, and whether it is one of floats.
    pub(super) fn predicate(&mut self, predicate: &Predicate) -> (Bits<'g>, bool) {
        match predicate {
            Predicate::Int(index) => (self.graph.constant(4, (*index).into()), false),
            Predicate::Float(index) => (self.graph.constant(4, (*index).into()), true),
            Predicate::Value(value) => {
                (self.leaf(*value).value.bits, self.rule.values[*value].source == Source::FloatPredicate)
            }
            Predicate::Inverse(of) => mapped(self.predicate(of), IntPredicate::inverse, FloatPredicate::inverse),
            Predicate::Swapped(of) => mapped(self.predicate(of), IntPredicate::swapped, FloatPredicate::swapped),
            Predicate::Both(first, second) => (self.predicate(first).0 & self.predicate(second).0, true),
            Predicate::Either(first, second) => (self.predicate(first).0 | self.predicate(second).0, true),
        }
    }

    pub(super) fn number(&mut self, number: &Number) -> Bits<'g> {
        let ty = if let Sort::Lane(ty) = number.sort { self.types[ty] } else { Type::I128 };
        let (graph, width) = (self.graph, ty.bits());
        match &number.term {
            Term::Literal(value) => graph.constant(width, *value as u128),
            Term::Float(value) => {
                let convert = |format| convert_float(FloatFormat::Double, format, value.to_bits().into());
                graph.constant(width, ty.float_format().map_or(0, convert))
            }
            Term::Value(value) => self.leaf(*value).value.bits.zext(width),
            Term::Width(of) => graph.constant(width, self.types[*of].bits().into()),
            Term::KnownZeros(value) => self.claimed(Fact::Zeros(*value), *value) & !self.seen(*value),
            Term::KnownOnes(value) => self.claimed(Fact::Ones(*value), *value) & self.seen(*value),
            Term::SignBits(value) => self.sign_bits(*value).zext(width),
            Term::Binary(op, lhs, rhs) => binary(*op, self.number(lhs), self.number(rhs)),
            Term::Count(op, of) => {
                let count = match op {
                    CountOp::LeadingZeros => Count::LeadingZeros,
                    CountOp::TrailingZeros => Count::TrailingZeros,
                    CountOp::Ones => Count::Ones,
                };
                Bv(self.number(of).0.count(count)).zext(width)
            }
            Term::Unsigned(of) => self.number(of).zext(width),
            Term::Signed(of) => self.number(of).sext(width),
            Term::If(test, then, otherwise) => self.condition(test).select(self.number(then), self.number(otherwise)),
        }
    }

    fn is_leaf(&self, value: ValueId) -> bool {
        !matches!(self.rule.values[value].source, Source::Matched(_))
    }

    fn poison(&mut self, value: ValueId) -> Bits<'g> {
        if self.is_leaf(value) { self.leaf(value).value.poison } else { self.read(Side::New, value).poison }
    }

    fn is_undef(&mut self, value: ValueId) -> Bits<'g> {
        if self.is_leaf(value) { self.leaf(value).is_undef } else { self.graph.truth(false) }
    }

    /// The bits that analyses speak of. Those of an input that is poison are free already.
    fn seen(&mut self, value: ValueId) -> Bits<'g> {
        if self.is_leaf(value) {
            return self.leaf(value).value.bits;
        }
        let lane = self.read(Side::New, value);
        lane.poison.select(self.fact(Fact::Shadow(value), lane.bits.width()), lane.bits)
    }

    /// Any mask of the value's bits. Nothing is known of `undef`.
    fn claimed(&mut self, fact: Fact, value: ValueId) -> Bits<'g> {
        let mask = self.fact(fact, type_of(self.rule, self.types, value).bits());
        self.is_undef(value).select(mask.number(0), mask)
    }

    fn sign_bits(&mut self, value: ValueId) -> Bits<'g> {
        let bits = self.seen(value);
        let extra = self.fact(Fact::SignBits(value), bits.width().ilog2() + 1);
        let unsigned = bits ^ bits.is_negative().sext(bits.width());
        let holds = extra.below(Bv(unsigned.0.count(Count::LeadingZeros)).zext(extra.width())) & !self.is_undef(value);
        holds.select(extra + extra.number(1), extra.number(1))
    }
}

fn mapped<'g>(
    (index, is_float): (Bits<'g>, bool),
    int: fn(IntPredicate) -> IntPredicate,
    float: fn(FloatPredicate) -> FloatPredicate,
) -> (Bits<'g>, bool) {
    let table: Vec<u128> = match is_float {
        true => FloatPredicate::ALL.map(|predicate| float(predicate) as u128).into(),
        false => IntPredicate::ALL.map(|predicate| int(predicate) as u128).into(),
    };
    let entry = |rest, (from, to)| index.equals(index.number(from)).select(index.number(to), rest);
    ((0..).zip(table).fold(index, entry), is_float)
}

fn binary<'g>(op: BinaryOp, lhs: Bits<'g>, rhs: Bits<'g>) -> Bits<'g> {
    let amount = || rhs.is_at_least(lhs.width()).select(lhs.number(lhs.width().into()), rhs.zext(lhs.width()));
    match op {
        BinaryOp::Add => lhs + rhs,
        BinaryOp::Sub => lhs - rhs,
        BinaryOp::Mul => lhs * rhs,
        BinaryOp::UDiv => lhs.apply(BitOp::UDiv, rhs),
        BinaryOp::URem => lhs.apply(BitOp::URem, rhs),
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        BinaryOp::Shl => lhs << amount(),
        BinaryOp::LShr => lhs >> amount(),
        BinaryOp::AShr => lhs.ashr(amount()),
    }
}
