//! Builds terms. Proofs rest on the identities here, so a test compares them with plain arithmetic.

use gisel_mir::IntPredicate::{self, *};
use gisel_mir::semantics::BitOp::{self, *};
use gisel_mir::semantics::{Bv, Count, Domain, FloatOp, Word};
use gisel_mir::{FloatFormat, low_mask};

use super::{Bits, Op, Term, model};

impl Domain for Term<'_> {
    fn width(self) -> u32 {
        self.graph.nodes.borrow()[self.id].0.width
    }

    fn constant(self, width: u32, bits: u128) -> Self {
        self.graph.constant(width, bits).0
    }

    fn binary(self, op: BitOp, other: Self) -> Self {
        build(Op::Binary(op), self.width(), &[self, other])
    }

    fn compare(self, predicate: IntPredicate, other: Self) -> Self {
        match predicate {
            Eq | Ult | Slt => build(Op::Compare(predicate), 1, &[self, other]),
            Ugt | Sgt => other.compare(predicate.swapped(), self),
            _ => (!Bv(self.compare(predicate.inverse(), other))).0,
        }
    }

    fn select(self, if_set: Self, if_clear: Self) -> Self {
        build(Op::Select, if_set.width(), &[self, if_set, if_clear])
    }

    fn resize(self, width: u32, signed: bool) -> Self {
        build(Op::Resize { signed: signed && width > self.width() }, width, &[self])
    }

    fn count(self, count: Count) -> Self {
        build(Op::Count(count), self.width(), &[self])
    }

    fn reverse(self, group: u32) -> Self {
        build(Op::Reverse(group), self.width(), &[self])
    }

    fn float(self, op: FloatOp, format: FloatFormat, others: &[Self]) -> Option<Self> {
        let width = if let FloatOp::ToInt { width, .. } = op { width } else { format.bits() };
        Some(build(Op::Float(op, format), width, &[&[self], others].concat()))
    }
}

/// `op` is not a leaf.
pub(super) fn build<'g>(op: Op, width: u32, args: &[Term<'g>]) -> Term<'g> {
    let graph = args[0].graph;
    if args.iter().all(|arg| arg.as_constant().is_some()) {
        let words: Vec<Word> = args.iter().filter_map(|arg| Some(Word::new(arg.width(), arg.as_constant()?))).collect();
        if let Some(bits) = model::compute(op, width, &words) {
            return graph.constant(width, bits).0;
        }
    }
    let commutes = matches!(op, Op::Binary(Add | Mul | UMulHigh | SMulHigh | And | Or | Xor) | Op::Compare(Eq));
    let rank = |term: Term| (term.as_constant().is_some(), term.id);
    if commutes && rank(args[0]) > rank(args[1]) {
        return build(op, width, &[args[1], args[0]]);
    }
    let simpler = match op {
        Op::Binary(op) => binary(op, Bv(args[0]), Bv(args[1])),
        Op::Compare(predicate) => compare(predicate, Bv(args[0]), Bv(args[1])),
        Op::Select => select(Bv(args[0]), Bv(args[1]), Bv(args[2])),
        Op::Resize { .. } if width < args[0].width() => narrow(args[0], width),
        Op::Resize { signed } => resize(Bv(args[0]), width, signed),
        Op::Float(FloatOp::Round(_), _) => rounded_again(op, Bv(args[0])),
        Op::Reverse(group) if group == width => Some(Bv(args[0])),
        _ => None,
    };
    simpler.map_or_else(|| graph.intern(op, width, args), |simpler| simpler.0)
}

/// At most this many low bits of the result can be set.
pub(super) fn active_bits(op: Op, args: &[Term]) -> u32 {
    let of = |index: usize| args[index].active_bits();
    match op {
        Op::Constant(bits) => u128::BITS - bits.leading_zeros(),
        Op::Binary(And) => of(0).min(of(1)),
        Op::Binary(Or | Xor) => of(0).max(of(1)),
        Op::Binary(Add) => of(0).max(of(1)) + 1,
        Op::Binary(LShr | URem) | Op::Resize { signed: false } => of(0),
        Op::Select => of(1).max(of(2)),
        Op::Count(_) => args[0].width().ilog2() + 1,
        _ => u32::MAX,
    }
}

fn negated_if<'g>(condition: Bits<'g>, value: Bits<'g>) -> Bits<'g> {
    condition.select(value.number(0) - value, value)
}

fn binary<'g>(op: BitOp, a: Bits<'g>, b: Bits<'g>) -> Option<Bits<'g>> {
    let zero = || a.number(0);
    let magnitude = |value: Bits<'g>| negated_if(value.is_negative(), value);
    let are_opposite = || a.0.as_inverse() == Some(b) || b.0.as_inverse() == Some(a);
    let active = a.0.active_bits().max(b.0.active_bits()).max(1);
    Some(match op {
        SDiv => negated_if(a.is_negative() ^ b.is_negative(), magnitude(a).apply(UDiv, magnitude(b))),
        SRem => negated_if(a.is_negative(), magnitude(a).apply(URem, magnitude(b))),
        SMulHigh => a.apply(UMulHigh, b) - a.is_negative().select(b, zero()) - b.is_negative().select(a, zero()),
        Add | Sub if a.width() == 1 => a ^ b,
        And | Or if a == b => a,
        Sub | Xor | URem if a == b => zero(),
        And if are_opposite() => zero(),
        Or | Xor if are_opposite() => !zero(),
        Shl | LShr | AShr | URem if a.0.as_constant() == Some(0) => a,
        UDiv if a.0.as_constant() == Some(0) => b.is_zero().sext(a.width()),
        URem if active < a.width() => a.zext(active).apply(URem, b.zext(active)).zext(a.width()),
        _ => return with_constant(op, a, b.0.as_constant()?),
    })
}

fn with_constant(op: BitOp, a: Bits, constant: u128) -> Option<Bits> {
    let (width, ones) = (u128::from(a.width()), low_mask(a.width()));
    let (negation, log) = (constant.wrapping_neg() & ones, u128::from(constant.trailing_zeros()));
    Some(match op {
        Add | Or | Xor | Shl | LShr | AShr if constant == 0 => a,
        And | Mul | UMulHigh if constant == 0 => a.number(0),
        And if constant == ones => a,
        Or if constant == ones => a.number(ones),
        Sub => a + a.number(negation),
        Shl if constant >= width => a.number(0),
        LShr if constant >= a.0.active_bits().into() => a.number(0),
        Mul if constant.is_power_of_two() => a << a.number(log),
        Mul if negation.is_power_of_two() => a.number(0) - (a << a.number(log)),
        UMulHigh if constant.is_power_of_two() => a >> a.number(width - log),
        UDiv if constant.is_power_of_two() => a >> a.number(log),
        URem if constant.is_power_of_two() => a & a.number(constant - 1),
        Add | And | Or | Xor if a.0.op() == Op::Binary(op) && a.0.arg(1).0.as_constant().is_some() => {
            a.0.arg(0).apply(op, a.0.arg(1).apply(op, a.number(constant)))
        }
        _ => return None,
    })
}

fn compare<'g>(predicate: IntPredicate, a: Bits<'g>, b: Bits<'g>) -> Option<Bits<'g>> {
    let exceeds = |large: Bits, small: Bits| large.0.as_constant() > Some(low_mask(small.0.active_bits()));
    let active = a.0.active_bits().max(b.0.active_bits()).max(1);
    Some(match predicate {
        _ if a == b => a.truth(predicate == Eq),
        Eq if a.width() == 1 => !(a ^ b),
        Eq | Ult if exceeds(b, a) => a.truth(predicate == Ult),
        Ult if exceeds(a, b) || b.0.as_constant() == Some(0) => a.truth(false),
        _ if active < a.width() => a.zext(active).compare(predicate.unsigned(), b.zext(active)),
        _ => return None,
    })
}

fn select<'g>(condition: Bits<'g>, if_set: Bits<'g>, if_clear: Bits<'g>) -> Option<Bits<'g>> {
    let truth = |arm: Bits| arm.0.as_constant().filter(|_| arm.width() == 1).map(|bits| bits != 0);
    Some(match (truth(condition), truth(if_set), truth(if_clear)) {
        (Some(true), ..) => if_set,
        (Some(false), ..) => if_clear,
        _ if if_set == if_clear => if_set,
        (_, Some(true), _) => condition | if_clear,
        (_, Some(false), _) => !condition & if_clear,
        (.., Some(true)) => !condition | if_set,
        (.., Some(false)) => condition & if_set,
        _ => condition.0.as_inverse()?.select(if_clear, if_set),
    })
}

/// A whole number stays as it is, however it is rounded.
fn rounded_again(op: Op, a: Bits) -> Option<Bits> {
    let Op::Float(_, format) = op else { return None };
    let is_whole = |value: Bits| matches!(value.0.op(), Op::Float(FloatOp::Round(_), own) if own == format);
    match a.0.op() {
        Op::Select if is_whole(a.0.arg(2)) => {
            Some(a.0.arg(0).select(Bv(build(op, a.width(), &[a.0.arg(1).0])), a.0.arg(2)))
        }
        _ => is_whole(a).then_some(a),
    }
}

/// The factors, if `a` is the product of two values of `width` bits, extended by their signs and shifted down by that.
fn signed_high_product(a: Bits, width: u32) -> Option<[Bits; 2]> {
    let is_high = a.width() == 2 * width && a.0.arg(1).0.as_constant() == Some(width.into());
    let product = Some(a.0.arg(0)).filter(|product| is_high && product.0.op() == Op::Binary(Mul))?;
    let narrow =
        |index| Some(product.0.arg(index)).filter(|it| it.0.op() == Op::Resize { signed: true }).map(|it| it.0.arg(0));
    Some([narrow(0)?, narrow(1)?]).filter(|factors| factors.iter().all(|factor| factor.width() == width))
}

fn narrow(term: Term, width: u32) -> Option<Bits> {
    let known = term.graph.narrowed.borrow().get(&(term.id, width)).copied();
    let id = known.unwrap_or_else(|| resize(Bv(term), width, false).map(|simpler| simpler.0.id));
    term.graph.narrowed.borrow_mut().insert((term.id, width), id);
    id.map(|id| Bv(Term { id, ..term }))
}

/// `signed` only if it widens.
fn resize(a: Bits, width: u32, signed: bool) -> Option<Bits> {
    let narrows = width < a.width();
    let low = |index| a.0.arg(index).zext(width);
    Some(match a.0.op() {
        _ if width == a.width() => a,
        _ if signed && a.0.active_bits() < a.width() => a.zext(width),
        Op::Resize { signed: inner } if narrows || inner == signed && a.0.arg(0).width() < a.width() => {
            Bv(a.0.arg(0).0.resize(width, inner))
        }
        Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)) if narrows => low(0).apply(op, low(1)),
        Op::Binary(Shl) if narrows => {
            let amount = a.0.arg(1).0.as_constant()?;
            if amount < width.into() { low(0) << low(0).number(amount) } else { a.constant(width, 0) }
        }
        Op::Binary(LShr) => signed_high_product(a, width).map(|[a, b]| a.apply(SMulHigh, b))?,
        Op::Select if narrows => a.0.arg(0).select(low(1), low(2)),
        _ => return None,
    })
}
